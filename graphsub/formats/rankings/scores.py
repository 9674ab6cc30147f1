"""Tables of scores: one row a voter, one column an item."""

import logging
import re
from typing import NamedTuple

import numpy as np

from graphsub.arrays import Floats
from graphsub.errors import warn
from graphsub.formats.files import PathLike, shown
from graphsub.formats.options import Options
from graphsub.formats.tables.fields import EMPTY, Column, Fields, is_number, marks_missing
from graphsub.formats.tables.splitting import split_table
from graphsub.formats.tables.table import Row, Table, find_table
from graphsub.formats.tables.titles import SUMMARY, means

logger = logging.getLogger(__name__)

_VOTER = "voter|user|judge|rater|respondent|participant|subject|student|person|customer|reviewer"
# Headings of a column of numbers that are no scores. Nothing else tells the two apart.
_RECORD = rf"(.*[ _.-])?id|({_VOTER})id"
_RECORD_HEADING = re.compile(rf"{_RECORD}|time ?stamp", re.IGNORECASE)
_ID_HEADING = re.compile(rf"|#|unnamed: 0|index|row|name|no\.?|{_VOTER}|{_RECORD}", re.IGNORECASE)
_COUNT = "counts?|voters|votes|freq(uency)?|weight"
_VALUE_HEADING = re.compile(r"rating|score|rank|value", re.IGNORECASE)
_SCORE_IN_WORDS = re.compile(r"[0-9.,]+ ?(stars?|points?|pts|/ ?[0-9]+)", re.IGNORECASE)


class Rankings(NamedTuple):
    """Voters' opinions of some items.

    Attributes
    ----------
    scores
        One row for each voter, or for each group that voted alike. Higher is better.
    counts
        How many voters each row stands for.
    items, rows
        The names of the columns and of the rows. Rows without names are numbered from 1.
    """

    scores: Floats
    counts: Floats
    items: list[str]
    rows: list[str]

    def __repr__(self) -> str:
        voters, items = self.counts.sum(), len(self.items)
        return f"Rankings(rows={len(self.rows)}, voters={voters:.12g}, items={items})"


def numbered(count: int) -> list[str]:
    """Return the names of things that have none: 1, 2, and so on."""
    return [str(number) for number in range(1, count + 1)]


def read_score_table(
    path: PathLike,
    text: str,
    *,
    header: bool | None = None,
    id_column: str | int | None = None,
    count_column: str | int | None = None,
    separator: str | None = None,
) -> Rankings:
    """Read a table whose columns are items, but for one of row names and one of counts."""
    fields, options = split_table(path, text, separator), Options(header=header)
    wanted = [None if column == "none" else column for column in (id_column, count_column)]
    table = find_table(fields, options, lambda row: all(map(_is_name, row)), _settle, wanted)
    if (
        table.header is None
        and header is None
        and len(fields) > 1
        and means(fields.row(0)[0], _VOTER, "name|id")
    ):
        table = Table(fields.row(0), fields[1:])  # the items are called by numbers
    body, titles = table.rows, table.header
    width = len(titles) if titles else int(body.widths[0])
    headings = titles or [""] * width
    counted = None if wanted[1] is None else table.find(wanted[1])
    named = None if wanted[0] is None else table.find(wanted[0])
    named = _id_column(body, titles) if id_column is None else named
    if count_column is None and (found := [t for t in headings if means(t, _COUNT)]):
        cause = f"{shown(found[0])} may count voters or be an item; say which with --count-column"
        raise fields.fault(0, f"{cause} {found[0]} or --count-column none")
    if named is not None:
        _refuse_one_score_a_row(fields, body.column(named), headings)
        body = table.without_summaries(named).rows
    others = (column for column in range(width) if column not in (named, counted))
    columns = [column for column in others if _is_item(body, column, headings[column])]
    if (uneven := (body.widths > width) | (body.widths <= max(columns, default=0))).any():
        row = int(uneven.argmax())
        raise body.fault(
            row,
            f"ragged row: it has {body.widths[row]} values and the first has {width}; "
            "every row needs a score for every item",
        )
    if len(columns) < 2:
        raise fields.fault(
            0,
            f"an order needs at least 2 columns of scores, found {len(columns)}; "
            "give each item a column of numbers",
        )
    items = numbered(len(columns)) if titles is None else [titles[column] for column in columns]
    _check_items(fields, items)
    scores = np.empty((len(body), len(columns)))
    for index, (column, item) in enumerate(zip(columns, items, strict=True)):
        scores[:, index] = _finite(body.column(column), f"the score of {shown(item)}")
    counts = np.ones(len(body)) if counted is None else _finite(body.column(counted), "the count")
    body.require(counts >= 0, "a count must not be negative")
    rows = numbered(len(body)) if named is None else body.column(named).texts()
    return Rankings(scores, counts, items, rows)


def _is_score(text: str) -> bool:
    """Whether `text` is meant as a number, even if a unit keeps it from being read as one."""
    return is_number(text.strip("%$€£ ")) or _SCORE_IN_WORDS.fullmatch(text) is not None


def _is_name(text: str) -> bool:
    return not _is_score(text) and not marks_missing(text)


def _holds_names(column: Column) -> bool:
    """Whether more fields are text than numbers. A few among numbers are faulty scores."""
    sample = column.sample()
    return sum(map(_is_name, sample)) > sum(map(_is_score, sample))


def _settle(row: Row, below: Fields) -> bool | None:
    return None if row[0] == "0" or any(map(_is_name, row)) else False


def _id_column(body: Fields, titles: list[str] | None) -> int | None:
    """Return the column that names the rows: the first by its heading, or the first of text."""
    first = body.column(0)
    if not _holds_names(first) and (first.codes != EMPTY).any():
        if titles is not None and _ID_HEADING.fullmatch(titles[0]):
            logger.info("%s: the first column, %s, names the rows", body.path, shown(titles[0]))
            return 0
        if len(body) > 5 and first.codes[0] >= 0 and (np.diff(first.codes) == 1).all():
            cause = "the first column counts upward, so it may number the rows"
            raise body.fault(0, f"{cause}; if so use --id-column 1, and else --id-column none")
    width = len(titles) if titles else int(body.widths[0])
    return next((column for column in range(width) if _holds_names(body.column(column))), None)


def _is_item(body: Fields, index: int, heading: str) -> bool:
    """Whether a column holds an item's scores. Says why not, unless it is blank."""
    column, where = body.column(index), f"{body.path}: column {index + 1}"
    if _holds_names(column):
        warn(f"{where} holds text, and is left out")
        return False
    if means(heading, SUMMARY) or _RECORD_HEADING.fullmatch(heading):
        warn(f"{where}, {shown(heading)}, is left out; rename it if it is an item")
        return False
    return bool(heading or (column.codes != EMPTY).any())


def _refuse_one_score_a_row(fields: Fields, names: Column, headings: list[str]) -> None:
    """Refuse "voter, item, score", whose numbers would pass for the scores of a few items."""
    value = next(filter(_VALUE_HEADING.fullmatch, headings), None)
    if value is None or len(headings) > 5:
        return
    voters = names.texts()
    if len(set(voters)) < len(voters):
        raise fields.fault(
            0,
            f"voters repeat and one column is called {shown(value)}, so a row seems to hold one "
            "score; pivot the table to a row for each voter and a column for each item",
        )


def _check_items(fields: Fields, items: list[str]) -> None:
    seen: set[str] = set()
    for item in items:
        if not item or item in seen:
            fault = f"two columns are called {shown(item)}" if item else "a column has no name"
            raise fields.fault(0, f"{fault}; give each item a name of its own")
        seen.add(item)


def _finite(column: Column, what: str) -> Floats:
    values = column.numbers(what)
    if not (finite := np.isfinite(values)).all():
        row = int(finite.argmin())
        fault = "infinite" if np.isinf(values[row]) else "NaN" if column.text(row) else "missing"
        raise column.fault(row, f"{what} is {fault}; fill it in, or drop the row")
    return values
