"""KONECT: a banner ``% format weights``, then ``source target [weight [time]]`` on each line."""

import logging
import re
from dataclasses import replace

import numpy as np

from graphsub.arrays import Ids, Ints
from graphsub.formats.files import PathLike, line_at
from graphsub.formats.graphs.counts import check_totals
from graphsub.formats.options import Options
from graphsub.formats.tables.ends import number_ends, number_sides
from graphsub.formats.tables.fields import Fields
from graphsub.formats.tables.splitting import split_table
from graphsub.formats.tables.table import Table
from graphsub.formats.weights import table_weights
from graphsub.graphs.edge_list import EdgeList

logger = logging.getLogger(__name__)

BANNER = re.compile(
    r"""\s*"?%[ \t]*(sym|asym|bip)(?:[ \t,;]+(\w+))?[ \t,;"]*(?:\n|\Z)"""
    r"""(?:\s*"?%[ \t]*(\d{1,18})(?:[ \t,;]+(\d{1,18})[ \t,;]+(\d{1,18}))?[ \t,;"]*$)?""",
    re.IGNORECASE | re.MULTILINE,
)


def read_konect(path: PathLike, text: str, options: Options) -> EdgeList:
    """Read a KONECT file. The two sides of a bipartite graph are named L1, ... and R1, ..."""
    banner = BANNER.match(text)
    shape, weighting = (banner[1].lower(), (banner[2] or "").lower()) if banner else ("asym", "")
    rows = split_table(path, re.sub(r'\A(?:\s*"%.*)+', _as_comments, text), options.separator)
    rows.require((rows.widths >= 2) & (rows.widths <= 4), "expected 'u v [weight [time]]'")
    ends = rows.column(0), rows.column(1)
    for end in ends:
        end.integers("a vertex id")
    edges, names, *sides = (number_sides if shape == "bip" else number_ends)(*ends)
    listed = EdgeList(len(names), edges, None, names, one_way=shape == "asym")
    listed = replace(listed, attributes={"side": sides[0]}) if sides else listed
    if banner and banner[3]:
        n = banner[5] and int(banner[4]) + int(banner[5]) * (shape == "bip")
        check_totals(path, listed, line_at(text, banner.start(3)), n or None, int(banner[3]))
    if options.weight_column is None and weighting == "dynamic":
        return listed.select(_present(rows, edges if shape != "sym" else np.sort(edges)))
    if options.weight_column is None and weighting == "unweighted":
        third = rows.column(2)
        if (abs(third.codes) == 1).all() or third.holds_times():
            return listed
    weights = table_weights(Table(None, rows), [2, 3], options)[1]
    if weighting == "positive" or weighting.startswith("multi"):  # each line is an edge of its own
        counted = np.ones(len(edges)) if weights is None and not options.unweighted else weights
        return replace(listed, weights=counted, oriented=False)
    return replace(listed, weights=weights)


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
