"""Split a table's text into fields, between commas, semicolons, tabs, bars or blanks."""

import csv
import functools
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from graphsub.errors import warn
from graphsub.formats.files import PathLike, line_at, refusal, shown
from graphsub.formats.tables.fields import Fields
from graphsub.formats.tables.separators import QUOTED, ROW, find_separator, named_separator
from graphsub.formats.tables.values import is_number

MAX_FIRST_LINE = 2_000_000  # characters
_QUOTE_IN_ROW = re.compile(r'^(?![#%]).*"', re.MULTILINE)
_BETWEEN_BLANKS = re.compile(rf"{QUOTED.pattern}(?![^ \t])|([^ \t]+)")
# A spreadsheet runs a cell that opens with one of these, unless an apostrophe comes first.
FORMULA = re.compile(r"'*\s*[-=+@]")


def split_table(
    path: PathLike, text: str, separator: str | None = None, *, comments: bool = True
) -> Fields:
    """Split `text` into rows that are not blank. Without `comments`, only leading ones are such."""
    if declared := re.match(r'"?sep=([,;|\t])"?[,;\t]*(?=\n)', text):  # as Excel reads it
        text, separator = text[declared.end() :], separator or declared[1]
    start = found.start() if (found := ROW.search(text)) else 0
    if separator is None and found and found.end() - start > MAX_FIRST_LINE:
        cause = f"this line is past the limit of {MAX_FIRST_LINE:,} characters"
        raise refusal(path, line_at(text, start), f"{cause}; each row needs a line of its own")
    above = text[:start].rstrip(" \t\n,;")
    is_quoted = text[start : start + 1] == '"'
    between = find_separator(path, text) if separator is None else named_separator(separator)
    if between in (",", ";") and (found := re.search(rf"^[#%]{between}[^\W\d].*\Z", above, re.M)):
        text, above = text.replace(found[0], f'"#"{found[0][1:]}', 1), ""  # a title of row numbers
    if not comments and between:
        marked = rf"\n([#%][^\n{re.escape(between)}]*)(?={re.escape(between)})"
        text = text[:start] + re.sub(marked, lambda cell: f"\n{quoted(cell[1])}", text[start:])
    text = _quote_marked_names(path, text, between)
    # Quotes in comments should not cost a large file its speed.
    if _QUOTE_IN_ROW.search(text, 0, text.rfind('"') + 1):
        table = Fields.from_rows(path, _quoted_rows(path, text, between))
    else:
        table = Fields.split(path, text, marks="#%", separator=between)
    if between and "'" in text:
        table.words[:] = [
            word[1:] if word[:1] == "'" and FORMULA.match(word) else word for word in table.words
        ]
    table = table.filled()
    if not len(table):
        raise refusal(path, 1, "the file is empty, or holds only comments")
    return replace(table, separator=between, comments=above, quoted=is_quoted)


def _quote_marked_names(path: PathLike, text: str, separator: str) -> str:
    """Quote the names that open with # or %, such as hashtags, where they would open a comment."""
    end = text.find("\n", max(text.rfind("#"), text.rfind("%"), 0)) + 1 or len(text)
    part, gap = text[:end], re.escape(separator) if separator else r" \t"
    if not re.search(r"\n[#%][^\s#%]", "\n" + part):
        return text
    marked = rf"[#%][^\s#%{gap}][^\n{gap}]*"
    later = re.findall(rf'^(?![#%][\s#%])[^\n{gap}]*[{gap}] *"?({marked})', part, re.MULTILINE)
    name_marks = {name[0] for name in later}
    first_row = found.start() if (found := ROW.search(text)) else end
    fields = functools.cache(lambda: set(re.split(rf"\s*[\n{gap}]\s*", text)))

    def protected(opening: re.Match[str]) -> str:
        name, rest = opening[0], opening[0][1:].strip()
        if name[0] in name_marks:
            return quoted(name.strip())
        if opening.start() < first_row:
            return name
        # CSV has no comments of its own, but people do switch rows off.
        if separator in (",", ";") and not is_number(rest) and rest not in fields():
            return quoted(name.strip())
        warn(f"{path}: lines that open with {name[0]} are comments; quote such names")
        return name

    return re.sub(rf"^{marked}(?=[{gap}])", protected, part, flags=re.MULTILINE) + text[end:]


def _quoted_rows(path: PathLike, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    lines = enumerate(text.split("\n"), 1)
    for number, line in lines:
        line = line.strip(" ")
        if line.lstrip().startswith(("#", "%")):
            continue
        if not separator:
            yield number, split_at_blanks(path, number, line)
            continue
        # Only a field that opens with a quote takes the reader on to further lines.
        padded = rf"({QUOTED.pattern})(?: +(?={re.escape(separator)}))?"
        record = re.sub(padded, r"\1", line) if '" ' in line else line
        source = chain([record + "\n"], (further + "\n" for _, further in lines))
        try:
            row = next(csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error as error:
            raise refusal(path, number, f"a quoted field does not close well: {error}") from None
        yield number, [cell if _is_quoted(cell, line) else cell.strip() for cell in row]


def _is_quoted(cell: str, line: str) -> bool:
    return "\n" in cell or quoted(cell) in line


def split_at_blanks(path: PathLike, number: int, line: str) -> list[str]:
    """Split line `number` at blanks, but not inside double quotes."""
    fields = _BETWEEN_BLANKS.findall(line)
    if any(bare.startswith('"') for _, bare in fields):
        raise refusal(path, number, f"a quote does not close in {shown(line)}")
    return [bare or inside.replace('""', '"') for inside, bare in fields]


def quoted(text: str) -> str:
    """Return `text` in double quotes, with its own doubled."""
    return '"' + text.replace('"', '""') + '"'
