"""Few vertices whose removal leaves two sides of bounded size."""

import contextlib
import math
from fractions import Fraction
from typing import Any

import numpy as np

from graphsub.arrays import Floats
from graphsub.errors import InfeasibleError, check_choice, real_number, whole_number
from graphsub.flows.split_network import REMOVED, Sides, neighbours
from graphsub.functions.cut import as_function
from graphsub.partition.separators.annealing import repacked
from graphsub.partition.separators.balance import Balance
from graphsub.partition.separators.congestion import congestion_bound
from graphsub.partition.separators.enumeration import MOST_VERTICES, enumerated
from graphsub.partition.separators.search import CALL_WORK, Search
from graphsub.rounding import adds_exactly, relative_gap
from graphsub.runtime import Deadline, Progress
from graphsub.symmetric.vertex_connectivity import lightest_vertex_cut, weight_around
from graphsub.symmetric.vertex_cut import (
    VertexCut,
    require_incomplete,
    smaller_first,
    weighted_vertices,
)

EFFORTS = {"fast": 0.15, "default": 1.0, "strong": 10.0}
# The default's work, in steps of annealing: for any graph, for each arc, and for each arc at the
# first separator. Past so many of these, it grows more slowly or not at all.
LEAST_WORK, ARC_WORK, REMOVED_WORK = 18_000_000, 1100, 64_000
MANY_ARCS, LARGE_ARC_WORK, MANY_REMOVED = 200_000, 150, 3_000
# The bound's share of it, and what one of its trees takes for each vertex and arc.
BOUND_SHARE, TREE_WORK = 0.2, 4


def separator(
    f: Any,
    imbalance: float = 0.2,
    *,
    vertex_weights: Any = None,
    effort: str = "default",
    seed: int = 0,
    time_limit: float | None = None,
    progress: Progress | None = None,
) -> VertexCut:
    """Find few vertices whose removal leaves two sides of bounded size, which no edge joins.

    No side has more than floor((1 + imbalance) ceil(n / 2)) vertices. A side need not be connected,
    but neither is empty, so a complete graph raises `InfeasibleError`. Edge weights play no part.

    Parameters
    ----------
    f
        A graph or a hypergraph. A hyperedge joins those of its vertices that remain.
    imbalance
        The share by which a side may exceed half of all vertices.
    vertex_weights
        As for `vertex_cut`. They count in the sides' sizes too.
    effort
        ``"fast"``, ``"default"`` or ``"strong"``: 0.15, 1 or 10 times the work.
    seed
        Of the random choices.
    time_limit
        Seconds after which the best separator so far is returned.
    progress
        Called with the work done and the total.

    Returns
    -------
    VertexCut
        Its `lower_bound` holds for every separator within the imbalance.

    Notes
    -----
    Guarantee: exact up to 18 vertices. Otherwise a heuristic, as the problem is NP-hard: multilevel
    bisections of the edges give starts, which annealing and vertex flows improve. The bound is
    that of the minimum vertex cut, or of paths that every separator must meet.
    Cost: near-linear in the edges.

    References
    ----------
    P. Sanders and C. Schulz, "Advanced multilevel node separator algorithms", SEA 2016.

    Examples
    --------
    >>> import graphsub as gs
    >>> gs.separator(gs.CutFunction.from_edges(7, [(v, v + 1) for v in range(6)]), 0).value
    1.0
    """
    check_choice(effort, "effort", list(EFFORTS))
    rng, deadline = np.random.default_rng(whole_number(seed, "seed")), Deadline(time_limit)
    function = as_function(f)
    graph, weights = weighted_vertices(function, vertex_weights, "a separator")
    cap = side_cap(weights, imbalance)
    require_incomplete(graph)
    balance = Balance(graph.canonical(), weights, cap)
    first = _first_separator(balance)
    if graph.n <= MOST_VERTICES:
        sides, bound = enumerated(balance), math.inf
    else:
        search = Search(balance, rng, deadline)
        search.offer(first)
        bound = _improve(search, balance, EFFORTS[effort], rng, deadline, progress)
        sides = search.best
    if not balance.allows(sides) or (sides[neighbours(graph, sides == 0)] == 1).any():
        raise RuntimeError("the search's answer is no balanced separator, which is a bug")
    return VertexCut._of(function, weights, smaller_first(sides), bound)


def side_cap(weights: Floats, imbalance: float) -> float:
    """Return the most that a side may weigh."""
    # Read as the decimal that was typed, so that 1.15 x 100 is 115.
    factor = 1 + Fraction(str(min(real_number(imbalance, "imbalance"), 2.0)))
    total = float(weights.sum())
    if adds_exactly(weights):
        return float(math.floor(factor * -(-int(total) // 2)))
    return float(factor) * total / 2


def _first_separator(balance: Balance) -> Sides:
    """Return a separator whose side 0 is one vertex, or refuse a request that has none."""
    graph, weights, cap = balance
    fits = (weights <= cap).astype(np.float64)
    has_partner = (fits > 0) & (weight_around(graph, fits) < fits.sum() - 1)
    if not has_partner.any():
        raise InfeasibleError(
            f"no two vertices that are not adjacent weigh at most {cap:.12g} each, the most that a "
            "side may; raise imbalance"
        )
    lone = (
        np.arange(graph.n) == np.where(has_partner, weight_around(graph, weights), np.inf).argmin()
    )
    rest = np.flatnonzero((fits > 0) & ~lone & ~neighbours(graph, lone))
    sides = np.where(lone, 0, REMOVED).astype(np.int8)
    sides[rest[np.cumsum(weights[rest]) <= cap]] = 1
    return sides


def _improve(
    search: Search,
    balance: Balance,
    effort: float,
    rng: np.random.Generator,
    deadline: Deadline,
    progress: Progress | None,
) -> float:
    """Let the search spend its work, unless it meets the bound first. Return the bound."""
    graph, weights, _ = balance
    search.offer(repacked(balance, np.zeros(graph.n, np.int8)))
    if not balance.cost(search.best):
        return 0.0
    search.step()
    arcs, removed = len(graph.head), int(np.diff(graph.start)[search.best == REMOVED].sum())
    total = LEAST_WORK + ARC_WORK * min(arcs, MANY_ARCS) + LARGE_ARC_WORK * max(0, arcs - MANY_ARCS)
    total = int(effort * (total + REMOVED_WORK * min(removed, MANY_REMOVED)))
    trees = math.ceil(BOUND_SHARE * total / (TREE_WORK * (graph.n + arcs) + CALL_WORK))
    bound = congestion_bound(balance, trees, balance.cost(search.best), rng, deadline.part(0.3))
    # No vertex cut outweighs the lightest neighbourhood, so only a low bound can gain by one.
    if bound < weight_around(graph, weights).min() and not deadline.passed:
        with contextlib.suppress(TimeoutError):
            search.offer(lightest := lightest_vertex_cut(graph, weights, None, deadline.part(0.3)))
            bound = max(bound, balance.cost(lightest))
    while (
        search.work < total
        and relative_gap(balance.cost(search.best), bound)
        and not deadline.passed
    ):
        if progress is not None:
            progress(search.work, total)
        search.step()
    return bound
