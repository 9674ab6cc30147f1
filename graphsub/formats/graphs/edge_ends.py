"""Turn an edge list's two columns of names into vertices, and notice what is no name."""

import logging
import math
import re
from collections.abc import Sequence

import numpy as np

from graphsub.arrays import Ids
from graphsub.formats.files import shown
from graphsub.formats.tables.fields import Column, is_number
from graphsub.formats.tables.table import unified
from graphsub.graphs.edge_list import NumberNames

logger = logging.getLogger(__name__)

# Two ends, joined by a newline, in which punctuation would pass for names or for parts of them.
_NOTATIONS = (
    (re.compile(r"[(\[{][^()\[\]{}]+\n(.*[)\]}],?|[^()\[\]{}]+)"), "without brackets"),
    (re.compile(r".+\n(<?[-=]+>?|[:\u2013\u2192])"), "with nothing between the ends"),
    (re.compile(r".+:\n.*[^:]"), "on a line of its own, without a colon"),
)
_TERMINALS = ("s", "t", "source", "sink", "target")


def refuse_notations(sources: Column, targets: Column) -> None:
    """Refuse lists such as ``(1, 2)``, ``1 -> 2`` and ``1: 2 3``."""
    firsts, seconds = (end.fields.texts(end.codes[:100]) for end in (sources, targets))
    for notation, advice in _NOTATIONS:
        if all(notation.fullmatch(f"{u}\n{v}") for u, v in zip(firsts, seconds, strict=True)):
            raise sources.fault(
                0,
                f"the ends would be {shown(firsts[0])} and {shown(seconds[0])}; write each edge "
                f"{advice}, or insist on these names with --source-column",
            )


def note_stray_name(*ends: Column) -> None:
    """Warn of a word among numbered vertices: a missing value, a remark or a row of totals."""
    spelled = [(end, np.flatnonzero(end.codes < 0)) for end in ends]
    if 2 * sum(len(rows) for _, rows in spelled) >= sum(len(end.codes) for end in ends):
        return
    for end, rows in spelled:
        for row in rows.tolist():
            name = end.text(row)
            if not name.removeprefix("-").isdecimal() and name.lower() not in _TERMINALS:
                cause = f"{shown(name)} is read as a vertex, though most ends are whole numbers"
                logger.warning("%s", end.fault(row, cause))
                return


def refuse_measurements(*ends: Column) -> None:
    """Refuse fractions as ends: the file holds samples or a matrix, or its columns are shifted."""
    for end in ends:
        texts = end.fields.texts(end.codes[:100])
        values = [float(text.replace(",", ".")) for text in texts if is_number(text)]
        fractions = [math.isfinite(value) and not value.is_integer() for value in values]
        if len(values) == len(texts) and any(fractions):
            at = fractions.index(True)
            raise end.fault(
                at,
                f"{texts[at]} looks like a measurement, not a vertex; use --format gaussian for a "
                "table of samples, or name the ends with --source-column and --target-column",
            )


def without_points(sources: Column, targets: Column) -> tuple[Column, Column]:
    """Read 7.0 as 7 if all ends are whole numbers, but some are written as floats."""
    ends = sources.as_whole(), targets.as_whole()
    return ends if min(end.codes.min() for end in ends) >= 0 else (sources, targets)


def number_ends(sources: Column, targets: Column) -> tuple[Ids, Sequence[str]]:
    """Return the edges between vertices numbered from 0, and the vertices' names."""
    ends = sources.codes, targets.codes
    edges = np.empty((len(sources.codes), 2), np.int32)
    if min(end.min(initial=0) for end in ends) < 0:
        index: dict[str, int] = {}
        texts = unified(sources.fields.texts(np.column_stack(ends).ravel()), "vertices")
        edges.reshape(-1)[:] = [index.setdefault(text, len(index)) for text in texts]
        return edges, list(index)
    top = int(max(end.max(initial=0) for end in ends))
    if top > 8 * len(edges):
        numbers, positions = np.unique(np.column_stack(ends), return_inverse=True)
        return positions.reshape(-1, 2).astype(np.int32), NumberNames(numbers)
    seen = np.zeros(top + 1, np.bool_)
    for end in ends:
        seen[end] = True
    numbers = np.flatnonzero(seen)
    if len(numbers) and len(numbers) == top + 1 - numbers[0]:  # no gaps
        for side, end in enumerate(ends):
            np.subtract(end, numbers[0], out=edges[:, side], casting="unsafe")
    else:
        position = np.cumsum(seen, dtype=np.int32) - 1
        for side, end in enumerate(ends):
            edges[:, side] = position[end]
    return edges, NumberNames(numbers)
