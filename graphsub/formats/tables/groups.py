"""Group files: a name and a label on each line, a table with a header, or one label a line."""

import logging
import re
import unicodedata
from collections.abc import Hashable, Sequence

import numpy as np

from graphsub.constraints.groups import LabelsByPosition
from graphsub.errors import InputError
from graphsub.formats.files import PathLike, read_text, refusal, shown
from graphsub.formats.graphs.edge_header import plain
from graphsub.formats.tables.fields import EMPTY, Fields, is_number, marks_missing
from graphsub.formats.tables.table import (
    find_column,
    note_title,
    split_table,
    unified,
    without_title,
)

logger = logging.getLogger(__name__)

_NAME_TITLE = re.compile(r"(vertex|node)(id|name)?|id|name|variable")
_GROUP_TITLE = re.compile(
    r"(group|cluster|class|community|label|part|partition|block|category|target|department|"
    r"faction|membership|team|type)s?(id|name|label)?"
)


class LabelCountError(InputError):
    """A file with one label a line has too few or too many."""


def read_groups(
    path: PathLike,
    column: str | int | Sequence[str | int] | None = None,
    *,
    names: Sequence[Hashable] | None = None,
    encoding: str | None = None,
    separator: str | None = None,
) -> dict[Hashable, Hashable]:
    """Read the group of each vertex, as a mapping from name to label. Both are text.

    The file has a name and a label on each line, or is a table with a header, or has one label a
    line. A vertex whose label is empty has no group, and is left out.

    Parameters
    ----------
    column
        The column of the labels, by title or by number from 1. Several combine into tuples.
    names
        The vertices' names, ``f.names``. They settle whether the first line is a header. With one
        label a line, line i belongs to ``names[i]``; without `names` its key is the number i,
        from 0, so pass ``list(groups.values())`` on.
    encoding, separator
        As for `read_function`.
    """
    groups = read_labels(path, column, names, encoding, separator)
    for label in dict.fromkeys(groups.values()):
        for part in filter(marks_missing, label if isinstance(label, tuple) else [str(label)]):
            logger.warning("%s: %r is read as a group; for none, leave the label empty", path, part)
    return groups


def read_labels(
    path: PathLike,
    column: str | int | Sequence[str | int] | None,
    names: Sequence[Hashable] | None,
    encoding: str | None,
    separator: str | None = None,
) -> dict[Hashable, Hashable]:
    """Read a file of groups or of clusters. `read_groups` explains the arguments."""
    text = read_text(path, encoding)
    table = split_table(path, text, separator)
    wanted = [] if column is None else [column] if isinstance(column, str | int) else list(column)
    known = None if names is None else {str(name) for name in names}
    if known is not None and not text.isascii():
        _respell(table, known)
    if _has_one_column(table, text, known):
        return _by_position(table, text, names)
    header, rows = _split_header(without_title(table), wanted, known)
    if header is not None:
        if len(wanted) == 1 and str(wanted[0]) not in header and "," in str(wanted[0]):
            wanted = list(str(wanted[0]).split(","))
        rows.require(rows.widths <= len(header), f"the header has {len(header)} columns")
    label_columns = [find_column(rows, header, title) for title in wanted]
    name_column = _name_column(rows, header, label_columns, known)
    label_columns = label_columns or [_label_column(rows, header, name_column)]
    vertices = rows.column(name_column)
    rows.require(vertices.codes != EMPTY, "expected a vertex's name")
    if known is not None and (whole := vertices.as_whole()) is not vertices:
        vertices = max(vertices, whole, key=lambda found: len(known.intersection(found.texts())))

    groups: dict[Hashable, Hashable] = {}
    labels = zip(*(unified(rows.column(at).texts(), "groups") for at in label_columns), strict=True)
    for row, (name, parts) in enumerate(zip(vertices.texts(), labels, strict=True)):
        label = parts if len(parts) > 1 else parts[0]
        if all(parts) and groups.setdefault(name, label) != label:
            cause = f"{shown(name)} is in {groups[name]!r} and in {label!r}; it can be in only one"
            raise rows.fault(row, cause)
    if not groups:
        raise table.fault(0, "no vertex has a label")
    return groups


def _respell(table: Fields, known: set[str]) -> None:
    """Spell names as the graph does, where one has é and the other e and a combining accent."""
    spelling = {unicodedata.normalize("NFC", name): name for name in known}
    table.words[:] = [
        word if word in known else spelling.get(unicodedata.normalize("NFC", word), word)
        for word in table.words
    ]


def _has_one_column(table: Fields, text: str, known: set[str] | None) -> bool:
    """Whether the lines hold just a label each, which may have blanks in it."""
    firsts = table.column(0).texts()
    if known is not None and 2 * sum(name in known for name in firsts) > len(table):
        unlabelled = _titles(table.row(0)) and len(set(firsts)) == len(firsts)
        return not unlabelled and bool(table.widths[-max(len(table) - 1, 1) :].max() == 1)
    if 2 * np.count_nonzero(table.widths == 1) > len(table):
        return True
    if known is None or len(table) - len(known) not in (0, 1) or len(set(firsts)) == len(firsts):
        return False
    return not re.search(r"[,;|\t]", text) and known.isdisjoint(table.texts(table.codes))


def _by_position(
    table: Fields, text: str, names: Sequence[Hashable] | None
) -> dict[Hashable, Hashable]:
    labels = unified([" ".join(table.row(row)) for row in range(len(table))], "groups")
    lines = table.lines.tolist()
    titled = labels[0] not in labels[1:] and not is_number(labels[0])
    if titled and len(labels) > 1:
        evident = all(map(is_number, labels[1:])) or _GROUP_TITLE.fullmatch(plain(labels[0]))
        if evident or (names is not None and len(labels) == len(names) + 1):
            logger.info("%s, line %d: read %s as a header", table.path, lines[0], shown(labels[0]))
            labels, lines = labels[1:], lines[1:]
    if names is None:
        gaps = [line for line in text.split("\n")[lines[0] : lines[-1]] if not line.strip()]
        if gaps:
            cause = "a blank line may be a vertex without a group; pass names= to settle it"
            raise table.fault(int((np.diff(lines) > 1).argmax()), cause)
        logger.info("%s has one label a line, for the vertices in their order", table.path)
        return LabelsByPosition(enumerate(labels))
    if len(labels) == len(names):
        order = ", ".join(str(name) for name in names[:3])
        logger.info("%s has one label a line, for the vertices %s, ...", table.path, order)
        return dict(zip(names, labels, strict=True))
    if lines[-1] - lines[0] + 1 == len(names):  # the blank lines are vertices without a group
        return {names[line - lines[0]]: label for line, label in zip(lines, labels, strict=True)}
    cause = f"with one label a line, {len(names):,} vertices need as many, not {len(labels):,}"
    raise LabelCountError(str(table.fault(len(names), cause)))


def _split_header(
    table: Fields, wanted: Sequence[str | int], known: set[str] | None
) -> tuple[list[str] | None, Fields]:
    for at in range(min(len(table), 10)):
        row = table.row(at)
        if known is not None and row[0] in known and not _titles(row):
            break
        if at and _titles(row) and not any(map(is_number, table[:at].column(0).texts())):
            note_title(table, at)
            table = table[at:]
            break
    row, below = table.row(0), table[1:]
    if any(isinstance(title, str) and not title.isdecimal() for title in wanted) or not row[0]:
        return row, below
    label_recurs = len(row) > 1 and row[1] in below.column(1).texts()
    if _titles(row) and not label_recurs:
        return row, below
    if (
        not len(below)
        or label_recurs
        or any(map(is_number, row))
        or (known is not None and row[0] in known)
    ):
        return None, table
    numeric = any(below.column(column).first_text() is None for column in range(len(row)))
    if numeric or known is not None or len(row) > 2:
        line = shown(" ".join(row))
        logger.info("%s, line %d: read %s as a header", table.path, table.lines[0], line)
        return row, below
    if not _NAME_TITLE.fullmatch(plain(row[0])) and not _GROUP_TITLE.fullmatch(plain(row[-1])):
        return None, table
    return row, below


def _titles(row: Sequence[str]) -> bool:
    titles = [plain(title) for title in row]
    if any(map(is_number, row)):
        return False
    return any(map(_NAME_TITLE.fullmatch, titles)) and any(map(_GROUP_TITLE.fullmatch, titles))


def _name_column(
    rows: Fields, header: list[str] | None, taken: Sequence[int], known: set[str] | None
) -> int:
    """Return the column that names the most vertices, or else the one that says it does."""
    if header is None:
        return next(column for column in range(len(taken) + 1) if column not in taken)
    free = [column for column in range(len(header)) if column not in taken]
    if not free:
        raise refusal(rows.path, None, "no column is left for the names of the vertices")

    def evidence(column: int) -> tuple[bool, int, bool, bool]:
        title = plain(header[column])
        named = len(known.intersection(rows.column(column).texts())) if known else 0
        says_so = _NAME_TITLE.fullmatch(title) is not None
        return says_so and named > 0, named, says_so, bool(title) or len(header) == 2

    return max(free, key=evidence)


def _label_column(rows: Fields, header: list[str] | None, name_column: int) -> int:
    if header is None:
        rows.require(
            rows.widths <= 2,
            "expected a name and a label (quote blanks in them, or choose with --group-column)",
        )
        return 1
    others = [column for column, title in enumerate(header) if column != name_column and title]
    if len(others) > 1:
        titled = [column for column in others if plain(header[column]) in ("group", "cluster")]
        others = titled if len(titled) == 1 else others
    if len(others) != 1:
        titles = ", ".join(shown(header[column]) for column in others)
        raise refusal(
            rows.path, None, f"choose the column of the labels with --group-column: {titles}"
        )
    return others[0]
