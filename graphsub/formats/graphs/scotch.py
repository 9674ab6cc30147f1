"""Scotch: a version, ``vertices arcs``, ``base flags``, then each vertex on a line."""

import re

import numpy as np

from graphsub.formats.files import PathLike
from graphsub.formats.graphs.counts import check_claim, check_count
from graphsub.formats.graphs.metis import adjacency_lists, vertex_weights
from graphsub.formats.options import Options
from graphsub.formats.tables.fields import Fields
from graphsub.graphs.edge_list import EdgeList, NumberNames

BANNER = re.compile(r"\s*0[ \t]*\n\d+[ \t]+\d+[ \t]*\n[01][ \t]+[01]{3}[ \t]*\n")


def read_scotch(path: PathLike, text: str, options: Options) -> EdgeList:
    """Read a source graph. The flags announce labels, edge weights and vertex weights."""
    fields = Fields.split(path, text, marks="%#").filled()
    header, rows = fields[:3], fields[3:]
    if header.widths.tolist() != [1, 2, 2]:
        raise header.fault(0, "expected the lines '0', 'vertices arcs' and 'base flags'")
    _, n, arcs, base, flags = header.after(0).integers("a count").tolist()
    check_claim(header[1:], len(text), n, arcs // 2)
    check_count(rows, n, "vertex lines")
    labelled, weighted, loaded = (int(digit != "0") for digit in f"{flags:03}"[-3:])
    lead = labelled + loaded + 1
    degrees = rows.column(lead - 1).integers("a degree")
    rows.require(
        rows.widths == lead + degrees * (1 + weighted), "expected as many arcs as the degree"
    )
    if degrees.sum() != arcs:
        raise header.fault(
            1, f"the header announces {arcs:,} arcs, but {degrees.sum():,} are listed"
        )
    ids = rows.column(0).integers("a label") if labelled else np.arange(base, base + n)
    if len(np.unique(ids)) < n:
        raise rows.fault(0, "two vertices have the same label")
    edges, weights = adjacency_lists(rows, lead, weighted, options, ids, weight_first=True)
    loads = {"weight": vertex_weights(rows, labelled)} if loaded else {}
    names = NumberNames(ids)
    return EdgeList(n, edges, weights, names, False, False, loads, instance_weights=(*loads,))
