"""Data tables: one row a sample, one column a variable."""

import logging
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphsub.arrays import Floats, Ints
from graphsub.formats.files import PathLike, shown
from graphsub.formats.graphs.options import Options
from graphsub.formats.tables.fields import EMPTY, Column, Fields, is_number, marks_missing
from graphsub.formats.tables.table import (
    find_column,
    note_title,
    split_table,
    unified,
    without_title,
)

logger = logging.getLogger(__name__)

_IDENTIFIER = re.compile(r"|id|index|row|sample|unnamed: 0", re.IGNORECASE)


class Samples(NamedTuple):
    """A table of measurements, or of categories as whole numbers."""

    values: NDArray[Any]
    names: list[str]


def read_samples(path: PathLike, text: str, options: Options, *, numeric: bool) -> Samples:
    """Read a table whose variables are all `numeric`, or all categories."""
    table = _below_title(without_title(split_table(path, text, options.separator)), numeric)
    titled = _has_header(table, numeric) if options.header is None else options.header
    header, rows = (table.row(0), table[1:]) if titled else (None, table)
    width = int(table.widths[0])
    if not len(rows):
        raise table.fault(0, "there is a header, but no sample")
    rows.require(rows.widths <= width, f"the first row has {width} columns")
    names = header or [str(column + 1) for column in range(width)]
    if options.columns is not None:
        chosen = [find_column(table, header, title) for title in options.columns]
    else:
        chosen = list(range(width))
        if header and _IDENTIFIER.fullmatch(header[0]) and _all_differ(rows.column(0)):
            logger.info("the first column, %r, names the samples and is no variable", header[0])
            del chosen[0]
    names = [names[column] for column in chosen]
    if not names or "" in names or len(set(names)) < len(names):
        raise table.fault(
            0, "each variable needs a name of its own; --columns picks some by number"
        )
    read = _measurements if numeric else _categories
    columns = [read(rows.column(at), name) for at, name in zip(chosen, names, strict=True)]
    return Samples(np.column_stack(columns), names)


def _all_differ(column: Column) -> bool:
    return len(set(column.texts())) == len(column.codes) and not any(
        re.search(r"\d[.,]\d", text) for text in column.texts()
    )


def _below_title(table: Fields, numeric: bool) -> Fields:
    """Skip the rows of words above a header that is as wide as the samples."""
    at = int((table.widths[:10] == table.widths[-1]).argmax())
    above = [table.row(row) for row in range(at)]
    if not at or any(map(is_number, [*table.row(at), *(row[0] for row in above)])):
        return table
    if not numeric and 1 < len(above[-1]) == table.widths[at] - 1:  # R's header over row names
        return table
    if not numeric and max(map(len, above)) > table.widths[at]:  # a header over an empty column
        return table
    note_title(table, at)
    return table[at:]


def _has_header(table: Fields, numeric: bool) -> bool:
    row, below = table.row(0), table[1:]
    line = shown(" ".join(row))
    ambiguous = table.fault(0, f"{line} may be a header or a sample; use --header or --no-header")
    if not row[0] and all(row[1:]):  # the unnamed index column of pandas and R
        return True
    recurs = [cell in below.column(column).texts() for column, cell in enumerate(row)]
    if all(is_number(cell) or marks_missing(cell) for cell in row):
        steps = set(np.diff([int(cell) for cell in row if cell.isdecimal() and len(cell) < 9]))
        counting = steps == {1} and all(map(str.isdecimal, row))
        if counting and not all(recurs):
            raise ambiguous
        return False
    if numeric:
        return True
    if all(recurs):
        return False
    if any(recurs) or len(set(row)) < len(row):
        raise ambiguous
    logger.info("%s, line %d: read %s as a header", table.path, table.lines[0], line)
    return True


def _refuse_gaps(column: Column, name: str, gaps: Sequence[bool]) -> None:
    if any(gaps):
        cause = f"{shown(name)} is missing or not finite; fill or drop the row, or use --columns"
        raise column.fault(list(gaps).index(True), cause)


def _measurements(column: Column, name: str) -> Floats:
    if (at := column.first_text()) is not None:
        raise column.fault(
            at,
            f"expected a number as {shown(name)}, found {shown(column.text(at))}; "
            "--columns picks the variables, and --format discrete reads categories",
        )
    values = column.numbers(shown(name))
    _refuse_gaps(column, name, (~np.isfinite(values)).tolist())
    return values


def _categories(column: Column, name: str) -> Ints:
    _refuse_gaps(column, name, (column.codes == EMPTY).tolist())
    if column.codes.min() >= 0:
        return column.codes
    if column.first_text() is None:  # 1 and 1.0 are one category
        return np.unique(column.numbers(shown(name)), return_inverse=True)[1]
    index: dict[str, int] = {}
    texts = unified(column.texts(), "categories")
    return np.array([index.setdefault(text, len(index)) for text in texts])
