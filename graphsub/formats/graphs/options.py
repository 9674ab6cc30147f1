"""What the readers of graphs share: their options, and the checks of counts and weights."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphsub.arrays import Floats
from graphsub.formats.tables.fields import EMPTY, Column, Fields
from graphsub.graphs.listing import MAX_EDGES, MAX_TOTAL_WEIGHT, MAX_VERTICES

logger = logging.getLogger(__name__)

# A header may claim this many vertices beyond what its file could mention.
MAX_UNLISTED_VERTICES = 10_000_000


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to read a file. `read_function` explains the fields."""

    unweighted: bool = False
    absolute: bool = False
    largest_component: bool = False
    core: int | None = None
    encoding: str | None = None
    separator: str | None = None
    header: bool | None = None
    source_column: str | int | None = None
    target_column: str | int | None = None
    weight_column: str | int | None = None
    columns: Sequence[str | int] | None = None
    shrinkage: float | None = None


def find_attribute(attributes: Mapping[str, Any], wanted: str) -> str | None:
    """Return the attribute called `wanted`, or else the first that differs only in letter case."""
    if wanted in attributes:
        return wanted
    return next((key for key in attributes if key.casefold() == wanted.casefold()), None)


def check_claim(header: Fields, size: int, n: int, m: int, item: str = "edges") -> None:
    """Refuse a header that claims more than the limits, or than `size` characters can hold."""
    if n > MAX_VERTICES or m > MAX_EDGES:
        raise header.fault(
            0,
            f"the header claims {n:,} vertices and {m:,} {item}, past the limit of "
            f"{MAX_VERTICES:,} vertices and {MAX_EDGES:,} {item}",
        )
    if m > size or n > size + MAX_UNLISTED_VERTICES:
        raise header.fault(
            0,
            f"the header claims {n:,} vertices and {m:,} {item}, "
            f"more than a file of {size:,} characters can hold",
        )


def check_count(rows: Fields, announced: int, items: str) -> None:
    """Refuse `rows` unless there are as many as the header announces."""
    if len(rows) != announced:
        relation = "fewer" if len(rows) < announced else "more"
        cause = f"{relation} {items} than the header announces: {len(rows):,} for {announced:,}"
        raise rows.fault(announced, cause)


def read_weights(column: Column, options: Options) -> Floats | None:
    """Return a column of weights, checked, or ``None`` if it has none or none are wanted."""
    missing = int(np.count_nonzero(column.codes == EMPTY))
    if options.unweighted or missing == len(column.codes):
        return None
    weights = column.numbers("a weight", missing=1.0)
    if options.absolute:
        np.abs(weights, out=weights)
    with np.errstate(over="ignore", invalid="ignore"):
        valid = weights.min() >= 0 and weights.sum() <= MAX_TOTAL_WEIGHT
    if not valid:
        for kind, bad, advice in (
            ("NaN", np.isnan(weights), "--unweighted ignores weights"),
            ("infinite", np.isinf(weights), "--unweighted ignores weights"),
            ("negative", weights < 0, "use --absolute or --unweighted"),
        ):
            if bad.any():
                at = int(bad.argmax())
                cause = f"{kind} weight ({column.text(at)}): weights must be finite and at least 0"
                raise column.fault(at, f"{cause}; {advice}")
        cause = f"the weights add up to more than {MAX_TOTAL_WEIGHT:g}; scale them down"
        raise column.fault(int(weights.argmax()), cause)
    if missing:
        logger.warning("edges without a weight, which weigh 1: %d", missing)
    return weights
