"""KONECT: a banner ``% format weights``, then ``source target [weight [time]]`` on each line."""

import logging
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from graphsub.arrays import Ids, Ints
from graphsub.formats.files import PathLike
from graphsub.formats.graphs.edge_ends import number_ends
from graphsub.formats.graphs.options import Options, read_weights
from graphsub.formats.tables.fields import Fields
from graphsub.formats.tables.table import find_column, split_table
from graphsub.graphs.edge_list import EdgeList

logger = logging.getLogger(__name__)

BANNER = re.compile(
    r"""\s*"?%[ \t]*(sym|asym|bip)(?:[ \t,;]+(\w+))?[ \t,;"]*(?:\n|\Z)"""
    r"""(?:\s*"?%[ \t]*(\d{1,18})[ \t,;]+(\d{1,18})[ \t,;]+(\d{1,18}))?""",
    re.IGNORECASE,
)


def read_konect(path: PathLike, text: str, options: Options) -> EdgeList:
    """Read a KONECT file. The two sides of a bipartite graph are named L1, ... and R1, ..."""
    banner = BANNER.match(text)
    shape, weighting = (banner[1].lower(), (banner[2] or "").lower()) if banner else ("asym", "")
    rows = split_table(path, re.sub(r'\A(?:\s*"%.*)+', _as_comments, text), options.separator)
    rows.require((rows.widths >= 2) & (rows.widths <= 4), "expected 'u v [weight [time]]'")
    ends = rows.column(0), rows.column(1)
    ids = [end.integers("a vertex id") for end in ends]
    attributes: dict[str, Sequence[Any]] = {}
    names: Sequence[str]
    if shape == "bip":
        (left, u), (right, v) = (np.unique(side, return_inverse=True) for side in ids)
        edges = np.column_stack([u, v + len(left)]).astype(np.int32)
        names = [f"L{i}" for i in left.tolist()] + [f"R{i}" for i in right.tolist()]
        attributes["side"] = ["left"] * len(left) + ["right"] * len(right)
    else:
        edges, names = number_ends(*ends)
    if banner and banner[3]:
        m, n = int(banner[3]), int(banner[4]) + (int(banner[5]) if shape == "bip" else 0)
        if (m, n) != (len(rows), len(names)):
            logger.warning(
                "%s announces %d edges on %d vertices, but lists %d on %d; is it complete?",
                *(path, m, n, len(rows), len(names)),
            )

    weights = None
    if options.weight_column is not None:
        weights = read_weights(rows.column(find_column(rows, None, options.weight_column)), options)
    elif weighting == "dynamic":
        edges = edges[_present(rows, edges if shape != "sym" else np.sort(edges))]
    elif weighting != "unweighted" or (abs(rows.column(2).codes) != 1).any():
        weights = read_weights(rows.column(2), options)
    return EdgeList(len(names), edges, weights, names, shape == "asym", attributes=attributes)


def _as_comments(quoted_comments: re.Match[str]) -> str:
    return quoted_comments[0].replace('"', "")


def _present(rows: Fields, edges: Ids) -> Ints:
    """Return the rows that add an edge which no later row removes."""
    change = rows.column(2).numbers("a change", missing=1)
    rows.require(np.abs(change) == 1, "expected +1 or -1, for an edge added or removed")
    order = np.lexsort((rows.column(3).numbers("a time", missing=0), edges[:, 1], edges[:, 0]))
    last = order[np.append(np.diff(edges[order], axis=0).any(axis=1), True)]
    present: Ints = np.sort(last[change[last] > 0])
    logger.info("edges of the dynamic network that are present at its end: %d", len(present))
    return present
