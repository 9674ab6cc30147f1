"""hMETIS: a header ``hyperedges vertices [fmt]``, then each hyperedge's vertices on a line."""

from collections.abc import Iterator

import numpy as np

from graphsub.formats.files import PathLike
from graphsub.formats.graphs.counts import check_claim, check_count, split_header
from graphsub.formats.graphs.metis import (
    vertex_weight_columns,
    vertex_weights,
    whole_weights,
)
from graphsub.formats.options import Options
from graphsub.formats.tables.fields import Fields
from graphsub.formats.weights import read_weights
from graphsub.functions.cut import CutFunction
from graphsub.functions.hypergraph import HypergraphCut
from graphsub.graphs.edge_list import HyperedgeList, NumberNames


def read_hmetis(path: PathLike, text: str, options: Options) -> HyperedgeList:
    """Read an hMETIS file. With fmt 1 a weight opens each line; with 10 vertex weights follow."""
    fields = Fields.split(path, text, marks="%#").filled()
    header, rows = split_header(fields, "hyperedges vertices [fmt]", 3)
    m, n, code = [*header.after(0).integers("a count").tolist(), 0][:3]
    check_claim(header, len(text), n, m, "hyperedges")
    if code not in (0, 1, 10, 11):
        raise header.fault(0, f"fmt must be 0, 1, 10 or 11, found {code}")
    vertex_weighted, weighted = divmod(code, 10)
    if vertex_weighted:
        check_count(rows, m + n, "lines of hyperedges and vertex weights")
        rows[m:].require(rows.widths[m:] == 1, "expected one vertex weight")
    else:
        check_count(rows, m, "hyperedges")
    attributes = {"weight": vertex_weights(rows[m:], 0)} if vertex_weighted else {}
    rows = rows[:m]
    rows.require(rows.widths > weighted, "expected vertices after the hyperedge's weight")
    start = np.concatenate([[0], np.cumsum(rows.widths - weighted)])
    pins = rows.after(weighted).vertices(n)
    weights = read_weights(rows.column(0), options) if weighted else None
    return HyperedgeList(
        n, start, pins, weights, NumberNames.from_one(n), attributes, (*attributes,)
    )


def hmetis_lines(f: CutFunction | HypergraphCut) -> Iterator[str]:
    """Yield the lines of the hMETIS file of `f`. A graph's edges become hyperedges of two."""
    if isinstance(f, CutFunction):
        edges, weights = f._adjacency.edges()
        start, pins = 2 * np.arange(f.m + 1), edges.ravel()
    else:
        start, pins, weights = f._incidence.pin_start, f._incidence.pin, f._incidence.weight
    trailing = vertex_weight_columns(f._attributes, "hMETIS")[:1]
    leading = [whole_weights(weights, "hMETIS", 1).tolist()] if (weights != 1).any() else []
    code = 10 * len(trailing) + len(leading)
    yield f"{f.m} {f.n}" + (f" {code}" if code else "")
    bounds, ids = start.tolist(), pins + 1
    for e in range(f.m):
        row = [column[e] for column in leading] + ids[bounds[e] : bounds[e + 1]].tolist()
        yield " ".join(map(str, row))
    for column in trailing:
        yield from map(str, column.tolist())
