"""Components and cores, taken in arrays."""

import logging
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from graphsub.arrays import Ids, Ints, Mask
from graphsub.errors import InfeasibleError
from graphsub.formats.graphs.listed import Listed, ListedHypergraph, NumberNames
from graphsub.graphs.adjacency import Adjacency
from graphsub.graphs.listing import is_mirrored

logger = logging.getLogger(__name__)


def components(n: int, edges: Ids) -> Ids:
    """Return the number of each vertex's component."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    matrix = coo_array((np.ones(len(edges), np.bool_), (edges[:, 0], edges[:, 1])), shape=(n, n))
    return np.asarray(connected_components(matrix, directed=False)[1], np.int32)


def pin_chains(start: Ints, pins: Ids) -> Ids:
    """Return edges that connect what the hyperedges connect."""
    firsts = np.repeat(start[:-1], np.diff(start))
    return np.column_stack([pins[firsts], pins])


def core_mask(graph: Adjacency, k: int) -> Mask:
    """Return the k-core: what is left once vertices of fewer than k neighbours are peeled off."""
    degrees = np.diff(graph.start)
    alive = np.ones(graph.n, np.bool_)
    peeled = np.flatnonzero(degrees < k)
    while len(peeled):
        alive[peeled] = False
        begins = graph.start[peeled]
        counts = graph.start[peeled + 1] - begins
        arcs = np.arange(counts.sum()) + np.repeat(begins - np.cumsum(counts) + counts, counts)
        touched = graph.head[arcs]
        np.subtract.at(degrees, touched, 1)
        peeled = np.unique(touched[alive[touched] & (degrees[touched] < k)])
    return alive


def largest_part(listed: Listed | ListedHypergraph, core: int | None) -> Ints:
    """Return the vertices of the largest component, of the whole graph or of its `core`-core."""
    if not listed.n:
        return np.arange(0)
    alive = np.ones(listed.n, np.bool_)
    if isinstance(listed, ListedHypergraph):
        edges = pin_chains(listed.start, listed.pins)
    elif core is None:
        edges = listed.edges
    else:
        graph = Adjacency.from_edges(listed.n, listed.edges, np.ones(len(listed.edges)))
        alive = core_mask(graph, core)
        if not alive.any():
            cores = range(min(core, listed.n) + 1)
            deepest = bisect_left(cores, True, key=lambda k: not core_mask(graph, k).any()) - 1
            raise InfeasibleError(f"the {core}-core is empty; the deepest is the {deepest}-core")
        edges = listed.edges[alive[listed.edges].all(axis=1)]
    component = components(listed.n, edges)
    members = np.flatnonzero(component == np.bincount(component[alive]).argmax())
    part = "largest component" + ("" if core is None else f" of the {core}-core")
    logger.info("kept the %s: %d of %d vertices", part, len(members), listed.n)
    return members


def restricted(listed: Listed | ListedHypergraph, members: Ints) -> Listed | ListedHypergraph:
    """Return what lies inside `members`, with its names and attributes."""
    if len(members) == listed.n:
        return listed
    position = np.full(listed.n, -1, np.int32)
    position[members] = np.arange(len(members))
    if isinstance(listed, ListedHypergraph):
        sizes, pins = np.diff(listed.start), position[listed.pins]
        kept = np.flatnonzero(pins[listed.start[:-1]] >= 0)
        start = np.concatenate([[0], np.cumsum(sizes[kept])])
        listed = replace(listed, start=start, pins=pins[pins >= 0])
    else:
        edges, (tails, heads) = position[listed.edges], listed.edges.T
        kept = np.flatnonzero((edges[:, 0] >= 0) & (edges[:, 1] >= 0))
        source, sink = position[list(listed.terminals)].tolist() if listed.terminals else (-1, -1)
        listed = replace(
            listed,
            edges=edges[kept],
            # Whether u-v and v-u count once depends on the whole file, not on the part kept.
            oriented=listed.oriented and is_mirrored(tails, heads, listed.weights),
            edge_attributes=_all_taken(listed.edge_attributes, kept),
            terminals=(source, sink) if min(source, sink) >= 0 else None,
        )
    return replace(
        listed,
        n=len(members),
        weights=None if listed.weights is None else listed.weights[kept],
        names=_taken(listed.names, members),
        attributes=_all_taken(listed.attributes, members),
    )


def _taken(values: Sequence[Any], chosen: Ints) -> Sequence[Any]:
    if isinstance(values, NumberNames):
        return NumberNames(values.numbers[chosen])
    return [values[at] for at in chosen.tolist()]


def _all_taken(columns: Mapping[str, Sequence[Any]], chosen: Ints) -> dict[str, Sequence[Any]]:
    return {name: _taken(values, chosen) for name, values in columns.items()}
