"""Families of edge sets: spanning trees, paths, perfect matchings and edge covers.

The elements are the graph's edges, in its own order. Its weights are not read.
"""

from collections.abc import Hashable
from typing import Any

import numpy as np

from graphsub.arrays import Floats, Ids, Ints, Mask
from graphsub.errors import InfeasibleError, InputError
from graphsub.graphs.conversion import convert, to_igraph
from graphsub.names import NameIndex
from graphsub.proximal.feasible.linear import LinearFamily


class _EdgeFamily(LinearFamily):
    _signed = True

    def __init__(self, graph: Any) -> None:
        listed = convert(graph, None)
        super().__init__(len(listed.edges))
        self._vertices, self._edges, self._directed = listed.n, listed.edges, listed.directed
        self._names = listed.names or range(listed.n)

    def _mask(self, chosen: list[int] | Ints) -> Mask:
        mask = np.zeros(self.n, np.bool_)
        mask[chosen] = True
        return mask

    def _degrees(self, mask: Mask) -> Ints:
        return np.bincount(self._edges[mask].ravel(), minlength=self._vertices)


class SpanningTrees(_EdgeFamily):
    """The edge sets of the spanning trees of a connected graph. Directions are ignored.

    Examples
    --------
    >>> import igraph, graphsub as gs
    >>> gs.approximate_minimize(gs.Modular([1, 5, 2]), feasible=SpanningTrees(igraph.Graph.Ring(3)))
    Solution(subset=[0, 2], value=3)
    """

    def __init__(self, graph: Any) -> None:
        super().__init__(graph)
        self._graph = to_igraph(self._vertices, self._edges)
        if (parts := len(self._graph.connected_components())) != 1:
            raise InfeasibleError(
                f"the family has no feasible set: a graph of {parts} components has no spanning "
                "tree; take its largest component"
            )

    def _minimize(self, weights: Floats) -> Mask:
        return self._mask(self._graph.spanning_tree(weights.tolist(), return_tree=False))

    def _contains(self, mask: Mask) -> bool:
        size = int(np.count_nonzero(mask))
        return size == self._vertices - 1 and bool(
            to_igraph(self._vertices, self._edges[mask]).is_connected()
        )

    def _extends(self, mask: Mask) -> bool:
        size = int(np.count_nonzero(mask))
        return size < self._vertices and bool(
            to_igraph(self._vertices, self._edges[mask]).is_acyclic()
        )


class Paths(_EdgeFamily):
    """The edge sets of the simple paths between the vertices named `source` and `target`.

    Paths follow directions. With negative weights the shortest one is NP-hard, unless the graph is
    directed and acyclic. On other graphs a step counts them as 0, and is then a heuristic.
    """

    def __init__(self, graph: Any, source: Hashable, target: Hashable) -> None:
        super().__init__(graph)
        index = NameIndex(self._names)
        self._ends = first, last = index.find(source, "source"), index.find(target, "target")
        if first == last:
            raise InputError(f"source and target must be two different vertices, got {source!r}")
        self._graph = to_igraph(self._vertices, self._edges, directed=self._directed)
        if last not in self._graph.subcomponent(first, mode="out"):
            raise InfeasibleError(
                f"the family has no feasible set: no path leads from {source!r} to {target!r}"
            )
        self._signed = bool(self._graph.is_dag())

    def _minimize(self, weights: Floats) -> Mask:
        return self._mask(
            self._graph.get_shortest_path(*self._ends, weights=weights.tolist(), output="epath")
        )

    def _contains(self, mask: Mask) -> bool:
        degrees = self._degrees(mask)
        degrees[list(self._ends)] += 1
        if not np.isin(degrees, (0, 2)).all():
            return False
        chosen = to_igraph(self._vertices, self._edges[mask], directed=self._directed)
        reached = chosen.subcomponent(self._ends[0], mode="out")
        return len(reached) == int(chosen.ecount()) + 1


class PerfectMatchings(_EdgeFamily):
    """The edge sets of the perfect matchings of a bipartite graph. Directions are ignored."""

    def __init__(self, graph: Any) -> None:
        super().__init__(graph)
        undirected = to_igraph(self._vertices, self._edges)
        bipartite, sides = undirected.is_bipartite(return_types=True)
        if not bipartite:
            raise InputError("PerfectMatchings needs a bipartite graph; this one has an odd cycle")
        if 2 * (matched := len(undirected.maximum_bipartite_matching(sides))) != self._vertices:
            raise InfeasibleError(
                "the family has no feasible set: the graph has no perfect matching, as at most "
                f"{2 * matched} of its {self._vertices} vertices can be matched"
            )
        right, side = np.array(sides, np.bool_), self._vertices // 2
        place = np.where(right, np.cumsum(right) - 1, (np.cumsum(~right) - 1) * side)
        # For each edge, its cell in the flattened matrix of left by right vertices.
        self._cells: Ints = place[self._edges].sum(axis=1)

    def _minimize(self, weights: Floats) -> Mask:
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import min_weight_full_bipartite_matching

        side, by_weight = self._vertices // 2, np.argsort(weights, kind="stable")
        cells, first = np.unique(self._cells[by_weight], return_index=True)
        lightest = by_weight[first]  # of each bundle of parallel edges
        # SciPy takes a zero for no edge. On a square matrix it starts with an auction, which
        # nearly tied weights keep from ending; one empty column avoids that.
        costs = np.where(weights[lightest] == 0, np.finfo(np.float64).tiny, weights[lightest])
        matrix = csr_array((costs, np.divmod(cells, side)), shape=(side, side + 1))
        rows, columns = min_weight_full_bipartite_matching(matrix)
        return self._mask(lightest[np.searchsorted(cells, rows * side + columns)])

    def _contains(self, mask: Mask) -> bool:
        return bool((self._degrees(mask) == 1).all())

    def _extends(self, mask: Mask) -> bool:
        return bool((self._degrees(mask) <= 1).all())


class EdgeCovers(_EdgeFamily):
    """The edge sets that touch every vertex of a graph. Directions are ignored."""

    def __init__(self, graph: Any) -> None:
        super().__init__(graph)
        if not (degrees := self._degrees(np.ones(self.n, np.bool_))).all():
            raise InfeasibleError(
                f"the family has no feasible set: no edge covers vertex "
                f"{self._names[int(degrees.argmin())]!r}; remove the isolated vertices"
            )

    def _minimize(self, weights: Floats) -> Mask:
        # Every vertex takes its lightest edge, except where a matching serves two for less.
        mask, costs = weights < 0, np.maximum(weights, 0.0)
        by_cost = np.argsort(weights, kind="stable")
        lightest = by_cost[np.unique(self._edges[by_cost], return_index=True)[1] // 2]
        extra = costs - costs[lightest][self._edges].sum(axis=1)
        saving = np.flatnonzero((extra < 0) & (self._edges[:, 0] != self._edges[:, 1]))
        if len(saving):
            pairs = self._edges[saving]
            mask[saving] = _lightest_matching(self._vertices, pairs, extra[saving])
        mask[lightest[self._degrees(mask) == 0]] = True
        return mask

    def _contains(self, mask: Mask) -> bool:
        return bool(self._degrees(mask).all())


def _lightest_matching(vertices: int, edges: Ids, weights: Floats) -> Mask:
    """Solve the integer program, as neither igraph nor SciPy matches in general graphs."""
    from scipy.optimize import milp
    from scipy.sparse import csc_array

    m = len(edges)
    incidence = csc_array(
        (np.ones(2 * m), edges.ravel(), 2 * np.arange(m + 1, dtype=np.int32)), shape=(vertices, m)
    )
    # HiGHS works to absolute tolerances near 1e-6.
    scaled = weights / (np.abs(weights).max() or 1.0) * 1e7
    result = milp(
        scaled,
        integrality=np.ones(m),
        bounds=(0, 1),
        constraints=(incidence, 0, 1),
        options={"mip_rel_gap": 0},
    )
    return np.asarray(result.x > 0.5)
