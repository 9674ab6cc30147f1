"""Decide where the edges of a list begin. No line is skipped or taken for an edge on a guess."""

import logging
import re
from collections.abc import Sequence

import numpy as np

from graphsub.formats.files import extension, shown
from graphsub.formats.graphs.options import Options
from graphsub.formats.tables.fields import Fields, is_number
from graphsub.formats.tables.table import find_column, note_title, without_title

logger = logging.getLogger(__name__)

MOST_TITLE_ROWS = 10
_NOUN = r"(node|vertex)?(id|name|label)?"
SOURCE = re.compile(rf"{_NOUN}(source|src|from|start|origin|tail|sender){_NOUN}")
TARGET = re.compile(
    rf"{_NOUN}(target|tgt|trg|dst|dest|destination|to|end|head|sink|receiver|recipient){_NOUN}"
)
_VERTEX_TITLE = re.compile(
    r"[uvij]|(node|vertex|id|name|first|second|left|right|ego|alter|parent|child|person|friend|"
    r"user|item|follower|followee|followed|citing|cited|caller|callee|author|coauthor|actor|"
    r"member|partner|neighbou?r|gene|protein|city|von|nach|quelle|ziel)(id|name)?"
)
_EITHER_WAY = "say which with --header or --no-header"


def plain(title: str) -> str:
    """Return a column's title in lower case, without punctuation and without a unit."""
    return re.sub(r"\(.*\)$|[\W_]", "", title.casefold())


def commented_header(text: str, table: Fields) -> list[str] | None:
    """Return the titles in a comment such as ``# source target time`` above the first row."""
    line = int(table.lines[0])
    above = "\n".join(text[:100_000].split("\n")[: line - 1]).strip().rpartition("\n")[2]
    titles = re.findall(r'[^\s,;|"]+', above.lstrip("#%"))
    if not above.startswith(("#", "%")) or ":" in above or len(titles) != table.widths[0]:
        return None
    # In prose, such as "edges from to", the words do not stand above their columns.
    certain = names_both_ends(titles[:2]) or "weight" in map(plain, titles)
    fits = len(titles) > 2 and len(titles) == table.widths.max()
    return titles if fits and certain and names_both_ends(titles) else None


def split_header(
    table: Fields, options: Options, commented: list[str] | None
) -> tuple[list[str] | None, Fields]:
    """Return the header, if there is one, and the rows of the edges."""
    if options.header is False:
        return None, table
    table = _below_title(without_title(table))
    columns = options.source_column, options.target_column, options.weight_column
    named = {name.casefold() for name in columns if isinstance(name, str) and not name.isdecimal()}
    if commented and named.isdisjoint(map(str.casefold, table.row(0))):
        named -= set(map(str.casefold, commented))
    if options.header or named or _is_header(table, options):
        return table.row(0), table[1:]
    return commented, table


def names_both_ends(row: Sequence[str]) -> bool:
    """Whether `row` has a title like "source" and one like "target"."""
    titles = [plain(title) for title in row]
    return any(map(SOURCE.fullmatch, titles)) and any(map(TARGET.fullmatch, titles))


def _below_title(table: Fields) -> Fields:
    """Skip the lines of words above a header, or above a list in which all ends are numbers."""
    rows = [table.row(row) for row in range(min(len(table), MOST_TITLE_ROWS + 1))]
    for at, row in enumerate(rows):
        if names_both_ends(row) and not any(map(is_number, row)):
            if at and not _recurs(table[at:], [*row, *(name for r in rows[:at] for name in r[:2])]):
                note_title(table, at)
                return table[at:]
            return table
    numeric = [all(map(is_number, row[:2])) and len(row) > 1 for row in rows]
    if True in numeric[1:] and not numeric[0]:
        at = numeric.index(True)
        above, below = rows[:at], table[at:]
        if _numeric_ends(below, [0, 1]):
            # An edge between names has at most a weight after them.
            prose = [len(row) > 2 and not is_number(row[2]) for row in above]
            at -= len(above[-1]) <= below.widths.max()  # which may be a header
            if at and all(prose[:at]):
                note_title(table, at)
                return table[at:]
    return table


def _numeric_ends(rows: Fields, ends: Sequence[int]) -> bool:
    return len(rows) > 0 and all(rows.column(end).first_text() is None for end in ends)


def _recurs(table: Fields, names: Sequence[str], ends: Sequence[int] = (0, 1)) -> bool:
    """Whether any of `names` is an end below the first row."""
    wanted = set(names)
    codes = [~at for at, word in enumerate(table.words) if word in wanted]
    codes += [int(name) for name in wanted if name.isdecimal() and len(name) <= 18]
    return any(np.isin(table[1:].column(end).codes, codes).any() for end in ends)


def _is_header(table: Fields, options: Options) -> bool:
    row, below = table.row(0), table[1:]
    ends = [
        find_column(table, None, column) if column else default
        for default, column in enumerate([options.source_column, options.target_column])
    ]
    names = [row[end] if end < len(row) else "" for end in ends]
    line, place = shown(" ".join(row)), f"{table.path}, line {table.lines[0]}"
    has_number = any(map(is_number, row))
    if not row[0] and len(row) > 2:  # the unnamed index column of pandas and R
        return True
    if all(map(is_number, names)):
        _check_numbers(table, row, ends)
        return False
    if names_both_ends(row) and not has_number:
        if len(row) > 2 or not _recurs(table, names, ends):
            return True
        raise table.fault(0, f"{line} may be a header, or an edge, as it recurs; {_EITHER_WAY}")
    titles_numbers = not has_number and any(
        below.widths.max(initial=0) > column and below.column(column).first_text() is None
        for column in range(min(len(row), 100))
    )
    if titles_numbers and "weight" in map(plain, row[2:]):
        return True
    if not all(names) or _recurs(table, [name for name in names if not is_number(name)], ends):
        return False

    # Nothing below mentions these names, so as an edge they would be a component of their own.
    alike = _alike(names, below)
    titles = all(_VERTEX_TITLE.fullmatch(plain(name)) for name in names) and not has_number
    if titles_numbers or (not alike and (titles or _numbered_pair(names, below))):
        logger.info("%s: read %s as a header", place, line)
        return True
    if has_number and len(below) > 2 and _numeric_ends(below, ends):
        raise table.fault(0, f"{line} may be a title or an edge; {_EITHER_WAY}")
    in_table = extension(table.path) in (".csv", ".tsv")
    if len(below) and not has_number and in_table and (titles or not alike):
        cause = f"{line} may be a header, or an edge between names that do not recur"
        raise table.fault(0, f"{cause}; {_EITHER_WAY}")
    if not (alike and has_number):
        logger.warning("%s: read %s as an edge; --header skips it", place, line)
    return False


def _numbered_pair(names: Sequence[str], below: Fields) -> bool:
    """Whether the names are like gene1 and gene2, and no vertex is called gene-something."""
    first, second = map(plain, names)
    stem = first[:-1]
    if len(stem) < 2 or stem != second[:-1] or first[-1] + second[-1] not in ("12", "ab", "01"):
        return False
    return not any(plain(name).startswith(stem) for name in below[:100].column(0).texts())


def _alike(names: Sequence[str], below: Fields) -> bool:
    """Whether the names are single letters, or letters and a number, like those below."""
    shapes = {
        "letter" if len(name) == 1 else re.sub(r"\d+", "0", name)
        for name in [*names, *below[:100].column(0).texts()]
    }
    return len(shapes) == 1 and len(below) > 0


def _check_numbers(table: Fields, row: Sequence[str], ends: Sequence[int]) -> None:
    """Refuse a first row of numbers that may count the vertices and edges, or number columns."""
    below, line = table[1:], shown(" ".join(row))
    if len(below) < 2:
        return
    if list(row) == [str(column) for column in range(len(row))]:
        named = not any(is_number(name) for end in ends for name in below[:20].column(end).texts())
        if named and not _recurs(table, row[:2]):
            raise table.fault(0, f"{line} may number the columns or be an edge; {_EITHER_WAY}")
    if len(row) > 3 or row[-1] != str(len(below)) or not row[0].isdecimal() or len(row[0]) > 18:
        return
    if len(row) == 3 and (row[0] != row[1] or below.widths.max() > 3):
        return
    n = int(row[0])
    ids = np.concatenate([below.column(0).codes, below.column(1).codes])
    if ids.min() < 0 or not n - 1 <= ids.max() <= n:
        return
    cause = f"{line} may count the vertices and edges, or be an edge"
    if len(below) > n or len(row) != below.widths.max():
        raise table.fault(0, f"{cause}; {_EITHER_WAY}")
    logger.warning(
        "%s, line %d: %s; it is read as an edge, and --header skips it",
        *(table.path, table.lines[0], cause),
    )
