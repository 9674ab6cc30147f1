"""The family of a graph's cuts, s-t or global, with a minimum cut as its linear solver."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from graphsub.arrays import Floats, Ids, Mask
from graphsub.errors import InfeasibleError, InputError
from graphsub.flows.max_flow import MaxFlow
from graphsub.functions.cooperative import CooperativeCut, crossing
from graphsub.functions.cut import CutFunction
from graphsub.functions.oracle import as_mask
from graphsub.graphs.conversion import convert, to_igraph
from graphsub.names import NameIndex
from graphsub.proximal.feasible.linear import LinearFamily
from graphsub.symmetric.queyranne import queyranne

# A vertex's name, a list of names, or a boolean mask.
Terminal = Hashable | Iterable[Hashable]


class Cuts(LinearFamily):
    """The sets of edges that leave a set of vertices, by the graph's own edge ids.

    Parameters
    ----------
    graph
        An igraph or networkx graph. Its weights are not read.
    source, target
        A vertex's name each, or a list of names. The vertex set holds the first and not the
        second. Without them it is any non-empty proper subset.

    Notes
    -----
    Complexity: an s-t cut is one maximum flow, continued from the last one. A global cut is one
    run of `queyranne` on an undirected graph, and 2 (n - 1) flows on a directed one.

    Examples
    --------
    >>> import igraph
    >>> Cuts(igraph.Graph.Ring(5), source=0, target=2)
    Cuts(n=5)
    """

    def __init__(self, graph: Any, source: Terminal = None, target: Terminal = None) -> None:
        listed = convert(graph, None)
        self._hold(listed.names or range(listed.n), listed.edges, listed.directed, source, target)

    @classmethod
    def _of(cls, f: CooperativeCut, source: Terminal, target: Terminal) -> Cuts:
        cuts = cls.__new__(cls)
        cuts._hold(f.names, f._ends, f.directed, source, target)
        return cuts

    def _hold(
        self,
        names: Sequence[Hashable],
        edges: Ids,
        directed: bool,
        source: Terminal,
        target: Terminal,
    ) -> None:
        super().__init__(len(edges))
        n = self._vertices = len(names)
        self._edges, self._directed = edges, directed
        self._global = source is None and target is None
        # By vertex: infinity fixes it in the set, minus infinity outside, and 0 leaves it free.
        self._fixed = np.zeros(n) if self._global else fixed_terminals(names, source, target)
        self._solves = 0
        if n < 2:
            raise InfeasibleError(f"a cut needs at least 2 vertices, got {n}")

    @cached_property
    def _flow(self) -> MaxFlow:
        return MaxFlow(self._vertices, self._edges, directed=self._directed)

    def _minimize(self, weights: Floats) -> Mask:
        return crossing(self._edges, self._side(weights), self._directed)

    def _side(self, weights: Floats, unary: Floats | None = None) -> Mask:
        """Return the vertex set of a cut that has the least weight, with any `unary` terms."""
        if self._global and not self._directed and unary is None:
            self._solves += 1
            f = CutFunction.from_edges(self._vertices, self._edges, weights)
            return as_mask(self._vertices, queyranne(f).subset)
        if self._global and unary is not None:
            side, _ = self._fixed_cut(weights, unary, self._fixed)
            if self._admits(side):
                return side
        cuts = (self._fixed_cut(weights, unary, fixed) for fixed in self._cases(symmetric=False))
        return min(cuts, key=lambda cut: cut[1])[0]

    def _fixed_cut(
        self, weights: Floats, unary: Floats | None, fixed: Floats
    ) -> tuple[Mask, float]:
        """Return the cheapest set that obeys `fixed`, and its weight plus its unary terms."""
        self._solves += 1
        if unary is None:
            return self._flow.minimum_cut(weights, fixed)
        side, capacity = self._flow.minimum_cut(weights, fixed + unary)
        paid = (fixed != 0) & (side != (unary > 0))
        return side, capacity + float(np.abs(unary[paid]).sum())

    def _cases(self, *, symmetric: bool) -> Iterator[Floats]:
        """Yield fixed sides that divide up the feasible sets; if `symmetric`, up to complement."""
        if not self._global:
            yield self._fixed
            return
        # Vertex v is the first to part from vertex 0. They only accumulate, so the flow is kept.
        for side in [np.inf] if symmetric else [np.inf, -np.inf]:
            for v in range(1, self._vertices):
                fixed = np.zeros(self._vertices)
                fixed[:v], fixed[v] = side, -side
                yield fixed

    def _admits(self, side: Mask) -> bool:
        """Whether the vertex set `side` is feasible."""
        if self._global:
            return bool(side.any() and not side.all())
        return not (np.where(side, self._fixed < 0, self._fixed > 0)).any()

    def _contains(self, mask: Mask) -> bool:
        n, (tails, heads) = self._vertices, self._edges.T
        # Nodes v and n + v say "v is in the set" and "v is not", and arcs are implications. That
        # is 2-SAT: some set cuts exactly `mask` unless a statement and its denial imply each other.
        inside, outside = self._fixed > 0, self._fixed < 0
        if self._directed:
            inside[tails[mask]], outside[heads[mask]] = True, True
        forced = np.flatnonzero(np.r_[inside, outside])
        along = np.column_stack([tails, heads + n * mask])
        backward = along[:0] if self._directed else along[:, ::-1]
        arcs = np.vstack([along, backward, np.column_stack([(forced + n) % (2 * n), forced])])
        arcs = np.vstack([arcs, (arcs[:, ::-1] + n) % (2 * n)])
        graph = to_igraph(2 * n, arcs, directed=True)
        component = np.array(graph.connected_components("strong").membership)
        if self._global and not mask.any():
            return bool((component[:n] != component[0]).any())
        return bool((component[:n] != component[n:]).all())


def fixed_terminals(names: Sequence[Hashable], source: Terminal, target: Terminal) -> Floats:
    """Return, by vertex, infinity for a source, minus infinity for a target, and otherwise 0."""
    index, fixed = NameIndex(names), np.zeros(len(names))
    for role, given, side in ("source", source, np.inf), ("target", target, -np.inf):
        if given is None:
            raise InputError(f"the {role} is missing: give both terminals, or neither")
        if isinstance(given, np.ndarray) and given.dtype == np.bool_:
            found = np.flatnonzero(as_mask(len(names), given))
        else:
            found = index.find_all(given, role)
        if not len(found):
            raise InputError(f"the {role} is empty; it needs at least one vertex")
        if len(both := found[fixed[found] == -side]):
            raise InputError(
                f"the source and the target are the same vertex, {names[both[0]]!r}; "
                "they must differ"
            )
        fixed[found] = side
    return fixed
