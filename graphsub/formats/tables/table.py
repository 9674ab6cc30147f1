"""Tables in text: fields between commas, semicolons, tabs, bars or blanks."""

import csv
import functools
import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np

from graphsub.formats.files import PathLike, read_text, refusal, shown, write_lines
from graphsub.formats.tables.fields import Fields, is_number
from graphsub.formats.tables.separators import QUOTED, ROW, find_separator, named_separator

logger = logging.getLogger(__name__)

_QUOTE_IN_ROW = re.compile(r'^(?![#%]).*"', re.MULTILINE)
_BETWEEN_BLANKS = re.compile(rf"{QUOTED.pattern}(?![^ \t])|([^ \t]+)")
# A spreadsheet runs a cell that opens with one of these, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*\s*[-=+@]")
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))


def read_table(path: PathLike, encoding: str | None = None, separator: str | None = None) -> Fields:
    """Read a table's rows, the header among them, without comments, blank rows and a title.

    ``table.row(i)`` is a row's text, ``table[1:].column(j).numbers("a score")`` a column below
    the header as floats, and ``table.fault(i, cause)`` an error that names file and line.
    """
    return without_title(split_table(path, read_text(path, encoding), separator))


def split_table(path: PathLike, text: str, separator: str | None = None) -> Fields:
    """Split `text` into rows, without comments and blank rows."""
    if declared := re.match(r'"?sep=([,;|\t])"?[,;\t]*(?=\n)', text):  # as Excel reads it
        text, separator = text[declared.end() :], separator or declared[1]
    between = find_separator(path, text) if separator is None else named_separator(separator)
    text = _quote_marked_names(path, text, between)
    # Quotes in comments should not cost a large file its speed.
    if _QUOTE_IN_ROW.search(text, 0, text.rfind('"') + 1):
        table = Fields.from_rows(path, _quoted_rows(path, text, between))
    else:
        table = Fields.split(path, text, marks="#%", separator=between)
    if between and "'" in text:
        table.words[:] = [
            word[1:] if word[:1] == "'" and _FORMULA.match(word) else word for word in table.words
        ]
    table = table.filled()
    if not len(table):
        raise refusal(path, 1, "the file is empty, or holds only comments")
    return table


def without_title(table: Fields) -> Fields:
    """Drop the leading rows of a single field from a table that has more columns."""
    wide = table.widths[:20] > 1
    title = int(wide.argmax())
    if title and 2 * np.count_nonzero(table.widths[title:] > 1) > len(table) - title:
        note_title(table, title)
        return table[title:]
    return table


def note_title(table: Fields, rows: int) -> None:
    """Say that the first `rows` rows are skipped."""
    for row in range(rows):
        title = shown(" ".join(table.row(row)))
        logger.info("%s, line %d: skipped %s as a title", table.path, table.lines[row], title)


def find_column(table: Fields, header: Sequence[str] | None, wanted: str | int) -> int:
    """Return the index of the column with this name in `header`, or this number from 1."""
    name, width = str(wanted).strip(), int(table.widths.max(initial=len(header or ())))
    for spelling in str, str.casefold:
        found = [i for i, title in enumerate(header or ()) if spelling(title) == spelling(name)]
        if len(found) > 1:
            raise refusal(table.path, None, f"two columns are called {name!r}; give a number")
        if found and not isinstance(wanted, int):
            return found[0]
    if name.isdecimal() and len(name) < 10 and 1 <= int(name) <= width:
        return int(name) - 1
    columns = ", ".join(map(shown, header[:30])) if header else f"numbered 1 to {width}"
    raise refusal(table.path, None, f"there is no column {name!r}; the columns are {columns}")


def unified(texts: list[str], things: str) -> list[str]:
    """Give one spelling to texts that Unicode holds equal, and warn of others that look alike."""
    spelling: dict[str, str] = {}
    first = {
        t: spelling.setdefault(unicodedata.normalize("NFC", t), t) for t in dict.fromkeys(texts)
    }
    seen: dict[str, str] = {}
    for text in spelling.values():
        key = unicodedata.normalize("NFKC", text if text.isascii() else text.translate(_INVISIBLE))
        key = key.casefold().strip().removesuffix(".")
        if key[:1].isdigit() and (number := re.fullmatch(r"(\d+)(\.0*)?", key)):
            key = number[1].lstrip("0") or "0"
        if seen.setdefault(key, text) != text:
            logger.warning("%r and %r are read as two different %s", seen[key], text, things)
            break
    return texts if len(first) == len(spelling) else [first[text] for text in texts]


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
        logger.warning("%s: lines that open with %s are comments; quote such names", path, name[0])
        return name

    return re.sub(rf"^{marked}(?=[{gap}])", protected, part, flags=re.MULTILINE) + text[end:]


def _quoted_rows(path: PathLike, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    lines = enumerate(text.split("\n"), 1)
    for number, line in lines:
        line = line.strip(" ")
        if line.lstrip().startswith(("#", "%")):
            continue
        if not separator:
            yield number, _split_at_blanks(path, number, line)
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


def _split_at_blanks(path: PathLike, number: int, line: str) -> list[str]:
    """Split line `number` at blanks, but not inside double quotes."""
    fields = _BETWEEN_BLANKS.findall(line)
    if any(bare.startswith('"') for _, bare in fields):
        raise refusal(path, number, f"a quote does not close in {shown(line)}")
    return [bare or inside.replace('""', '"') for inside, bare in fields]


def quoted(text: str) -> str:
    """Return `text` in double quotes, with its own doubled."""
    return '"' + text.replace('"', '""') + '"'


def write_table(
    path: PathLike, header: Sequence[str], rows: Iterable[Sequence[object]], separator: str = ","
) -> None:
    """Write a CSV file atomically. No cell runs as a formula in a spreadsheet.

    Text that would gets an apostrophe in front, which `read_table` takes off. ``None`` is empty.
    """
    write_lines(path, (separator.join(map(_cell, row)) for row in chain([header], rows)))


def _cell(value: object) -> str:
    text = "" if value is None else str(value)
    if _FORMULA.match(text) and not (is_number(text) and text[0] == "-" and text[-1].isdigit()):
        text = "'" + text
    # csv.writer would leave bare what reads back as a comment, a separator or padding.
    unsafe = re.search(r'[",;|\t\r\n]|^[\s#%]|\s$', text)
    return quoted(text) if unsafe or (" " in text and all(map(is_number, text.split()))) else text
