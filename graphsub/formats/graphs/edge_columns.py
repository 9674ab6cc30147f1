"""Decide which columns of an edge list hold the ends and the weights."""

import logging
import re
from collections.abc import Sequence

from graphsub.errors import InputError
from graphsub.formats.files import refusal
from graphsub.formats.graphs.edge_header import SOURCE, TARGET, plain
from graphsub.formats.graphs.options import Options
from graphsub.formats.tables.fields import Fields, is_number
from graphsub.formats.tables.table import find_column

logger = logging.getLogger(__name__)

_WEIGHT_TITLES = (r"(edge)?(weights?|wt|w)", r"capacity|strength|value|count|.*weight.*")
_NOT_A_WEIGHT = re.compile(
    r".*(time|date|year|stamp).*|ts?|day|month|(edge)?(id|key|index)|class|type|kind|label|"
    r"group|colou?r|layer|sign|category|relation"
)


def end_columns(rows: Fields, header: list[str] | None, options: Options) -> tuple[int, int]:
    """Return the columns of the two ends: those named, those so titled, or the first two."""
    titles = [plain(title) for title in header or ()]
    chosen: list[int | None] = [
        None if wanted is None else find_column(rows, header, wanted)
        for wanted in (options.source_column, options.target_column)
    ]
    matches = [[i for i, t in enumerate(titles) if end.fullmatch(t)] for end in (SOURCE, TARGET)]
    if chosen == [None, None] and all(matches):
        # Beside "source" and "target", "start" and "end" are times.
        source, target = (
            min(found, key=lambda i: titles[i] in ("start", "end")) for found in matches
        )
        return source, target
    taken = set(chosen)
    if options.weight_column is not None:
        taken.add(find_column(rows, header, options.weight_column))
    if len(titles) > 2:
        taken.update(i for i, t in enumerate(titles) if t in ("", "weight", "index", "edgeid"))
        taken.update([0] if titles[0] in ("id", "edge", "no", "row") else [])
    free = (column for column in range(len(titles) + 5) if column not in taken)
    source, target = (next(free) if column is None else column for column in chosen)
    if source == target:
        raise InputError("the two ends of an edge need two different columns")
    if header is not None and max(source, target) >= len(header):
        raise refusal(rows.path, None, f"the header {header} has no two columns for the ends")
    if header is not None and len(header) > 2 and None in chosen:
        if chosen == [None, None] and len(header) > 3 and _all_alike(titles, source):
            raise refusal(
                rows.path,
                None,
                f"which of the {len(header)} columns are the ends of an edge? Name them with "
                "--source-column and --target-column; for a table of samples use --format "
                "gaussian or --format discrete",
            )
        logger.info("the ends are read from the columns %r and %r", header[source], header[target])
    return source, target


def _all_alike(titles: Sequence[str], source: int) -> bool:
    """Whether nothing in a header sets two columns apart as the ends of an edge."""
    if "weight" in titles or titles[source : source + 2] in (["u", "v"], ["i", "j"]):
        return False
    stems = [title[:-1] for title in titles[source:]]
    return not (stems[0] == stems[1] and stems.count(stems[0]) == 2)


def weight_column(
    rows: Fields, header: list[str] | None, others: list[int], options: Options
) -> int | None:
    """Return which of the `others` holds the weights, if any does."""
    if options.weight_column is not None:
        return find_column(rows, header, options.weight_column)
    if header is None or all(map(is_number, header)):
        return _unnamed_weight_column(rows, others, options)
    others = [column for column in others if header[column]]
    if options.unweighted:
        return None
    for pattern in _WEIGHT_TITLES:
        found = [column for column in others if re.fullmatch(pattern, plain(header[column]))]
        if len(found) > 1:
            titles = " and ".join(repr(header[column]) for column in found)
            cause = f"{titles} may each be the weight; choose one with --weight-column"
            raise refusal(rows.path, None, cause)
        if found:
            if pattern != _WEIGHT_TITLES[0]:
                logger.info("the weights are read from the column %r", header[found[0]])
            return found[0]
    numeric = [column for column in others if any(map(is_number, rows[:9].column(column).texts()))]
    if numeric == others == [2] and not _NOT_A_WEIGHT.fullmatch(plain(header[2])):
        logger.warning("the weights are read from the column %r; see --unweighted", header[2])
        return 2
    if numeric := [column for column in numeric if plain(header[column]) != "class"]:
        logger.warning(
            "no column is called 'weight', so edges weigh 1; --weight-column can name %s",
            " or ".join(repr(header[column]) for column in numeric[:10]),
        )
    return None


def _unnamed_weight_column(rows: Fields, others: list[int], options: Options) -> int | None:
    if len(others) > 1 and options.source_column is None:
        stamped = rows.widths.min() == 4 == rows.widths.max() and rows.column(3).codes.min() > 1e8
        if not stamped:
            rows.require(
                rows.widths <= 3,
                "expected 'u v' or 'u v weight' (for more columns, choose with --weight-column or "
                "--source-column; for another kind of file, use --format)",
            )
    if not others:
        return None
    if options.unweighted:
        # A word in the third column of only some rows is the rest of a name with a blank in it.
        if rows.widths.min() < rows.widths.max():
            rows.column(others[0]).numbers("a weight")
        return None
    if len(others) > 1:
        logger.info("the weights are read from column %d, and later ones ignored", others[0] + 1)
    codes = rows.column(others[0]).codes
    if codes.min() > 6e8 and codes.max() < 2.2e9:
        logger.warning("the weights look like times; if they are, use --unweighted")
    return others[0]
