"""The family of a graph's cuts, s-t or global, with a minimum cut as its linear solver."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from graphsub.arrays import Floats, Ids, Mask
from graphsub.errors import InfeasibleError, InputError
from graphsub.flows.max_flow import MaxFlow
from graphsub.functions.cooperative import crossing
from graphsub.functions.cut import CutFunction
from graphsub.functions.oracle import Subset, as_mask
from graphsub.graphs.conversion import convert, to_igraph
from graphsub.proximal.feasible.linear import LinearFamily
from graphsub.symmetric.queyranne import queyranne

Terminal = int | Subset | None


class Cuts(LinearFamily):
    """The sets of edges that leave a set of vertices, by the graph's own edge ids.

    With a `source` and a `target`, each a vertex index or several, the vertex set holds the first
    and not the second. Without them it is any non-empty proper subset. Weights must be at least 0.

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
        n, edges, _, directed, _, _ = convert(graph, None)
        self._hold(n, edges, directed, source, target)

    @classmethod
    def _from_edges(
        cls, n: int, edges: Ids, directed: bool, source: Terminal, target: Terminal
    ) -> Cuts:
        cuts = cls.__new__(cls)
        cuts._hold(n, edges, directed, source, target)
        return cuts

    def _hold(self, n: int, edges: Ids, directed: bool, source: Terminal, target: Terminal) -> None:
        super().__init__(len(edges))
        self._vertices, self._edges, self._directed = n, edges, directed
        self._global = source is None and target is None
        # By vertex: infinity ties it into the set, minus infinity outside, and 0 leaves it free.
        self._ties = np.zeros(n) if self._global else _terminal_ties(n, source, target)
        self._solves = 0
        if n < 2:
            raise InfeasibleError(f"a cut needs at least 2 vertices, got {n}")

    @cached_property
    def _flow(self) -> MaxFlow:
        return MaxFlow(self._vertices, self._edges, directed=self._directed)

    def _minimize(self, weights: Floats) -> Mask:
        if (negative := weights < -1e-9 * np.abs(weights).max(initial=0.0)).any():
            edge = int(negative.argmax())
            raise InputError(
                f"a minimum cut needs weights of at least 0, but edge {edge} got "
                f"{weights[edge]:g}; over cuts the objective must be monotone"
            )
        return crossing(self._edges, self._side(np.maximum(weights, 0.0)), self._directed)

    def _side(self, weights: Floats, pull: Floats | None = None) -> Mask:
        """Return the vertex set of a cut that has the least weight, less the `pull` it holds."""
        if self._global and not self._directed and pull is None:
            self._solves += 1
            f = CutFunction.from_edges(self._vertices, self._edges, weights)
            return as_mask(self._vertices, queyranne(f).subset)
        if self._global and pull is not None:
            side, _ = self._tied_cut(weights, pull, self._ties)
            if self._admits(side):
                return side
        cuts = (self._tied_cut(weights, pull, ties) for ties in self._cases(symmetric=False))
        return min(cuts, key=lambda cut: cut[1])[0]

    def _tied_cut(self, weights: Floats, pull: Floats | None, ties: Floats) -> tuple[Mask, float]:
        """Return the cheapest set that obeys `ties`, and its weight plus the pull it resists."""
        self._solves += 1
        if pull is None:
            return self._flow.minimum_cut(weights, ties)
        side, capacity = self._flow.minimum_cut(weights, ties + pull)
        resisted = (ties != 0) & (side != (pull > 0))
        return side, capacity + float(np.abs(pull[resisted]).sum())

    def _cases(self, *, symmetric: bool) -> Iterator[Floats]:
        """Yield ties that divide the feasible sets among them; if `symmetric`, up to complement."""
        if not self._global:
            yield self._ties
            return
        # Vertex v is the first to part from vertex 0. Ties only accumulate, so the flow is kept.
        for tie in [np.inf] if symmetric else [np.inf, -np.inf]:
            for v in range(1, self._vertices):
                ties = np.zeros(self._vertices)
                ties[:v], ties[v] = tie, -tie
                yield ties

    def _admits(self, side: Mask) -> bool:
        """Whether the vertex set `side` is feasible."""
        if self._global:
            return bool(side.any() and not side.all())
        return not (np.where(side, self._ties < 0, self._ties > 0)).any()

    def _contains(self, mask: Mask) -> bool:
        n, (tails, heads) = self._vertices, self._edges.T
        # Nodes v and n + v say "v is in the set" and "v is not", and arcs are implications. That
        # is 2-SAT: some set cuts exactly `mask` unless a statement and its denial imply each other.
        inside, outside = self._ties > 0, self._ties < 0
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


def _terminal_ties(n: int, source: Terminal, target: Terminal) -> Floats:
    inside, outside = _terminal(n, source, "source"), _terminal(n, target, "target")
    if (both := inside & outside).any():
        raise InputError(
            f"the source and the target are the same vertex, {both.argmax()}; they must differ"
        )
    return np.select([inside, outside], [np.inf, -np.inf])


def _terminal(n: int, given: Any, role: str) -> Mask:
    if given is None:
        raise InputError(f"the {role} is missing: give both terminals, or neither for a global cut")
    if isinstance(given, str | bool | float):
        raise InputError(
            f"unknown {role} {given!r}: terminals are vertex indices, "
            "and f.names.index(name) gives a name's index"
        )
    try:
        mask = as_mask(n, [int(given)] if isinstance(given, Integral) else given)
    except InputError as error:
        raise InputError(f"unknown {role}: {error}") from None
    if not mask.any():
        raise InputError(f"the {role} is empty; it needs at least one vertex")
    return mask
