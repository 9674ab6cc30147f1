"""Lower bounds on a cooperative cut under any cost, and the exact search that they give.

The gains along any order of the edges add up to at most the cost, on every set of edges. So a
minimum cut under such a base vector, or under a mean of several, bounds the optimum from below.
"""

import heapq
from itertools import count

import numpy as np

from graphsub.arrays import Floats
from graphsub.base_polytope.fujishige_wolfe import are_exact
from graphsub.bregman.gradients import order_gains
from graphsub.cooperative.search import Cut, Search
from graphsub.proximal.iteration import improves
from graphsub.rounding import ROUNDING


def averaged_bound(search: Search, rounds: int) -> list[Cut]:
    """Raise the bound by averaging base vectors that list the most often cut edges first.

    Returns the cuts met on the way, which make good starts for a descent.
    """
    times_cut, total = search.best.edges.astype(np.float64), np.zeros(search.f.m)
    cuts: list[Cut] = []
    while len(cuts) < rounds and not search.finished:
        total += _base_vector(search, times_cut)
        mean = total / (len(cuts) + 1)
        cuts.append(cut := search.cut(mean))
        search.raise_bound(_modular_value(search, mean, cut))
        times_cut += cut.edges
    return cuts


def branch_on_vertices(search: Search) -> None:
    """Prove an optimum under any cost, by fixing one vertex after another to a side.

    A node's base vector lists first the edges that its fixed vertices already cut, and last those
    that they keep whole, so its bound is exact once every vertex is fixed.

    Notes
    -----
    Guarantee: exact when it ends; before that, the least bound of an open node is a lower bound.
    Complexity: m oracle calls and one flow a node, and up to 2^n nodes.
    """
    f, age = search.f, count(0, -1)
    cases = search.cuts._cases(symmetric=f.symmetric)
    nodes = [(search.bound, next(age), np.sign(fixed).astype(np.int8)) for fixed in cases]
    heapq.heapify(nodes)
    while not search.finished:
        inherited, _, sides = heapq.heappop(nodes)
        tail, head = sides[f._ends].T
        certain = tail - head == 2 if f.directed else tail * head == -1
        never = (tail == -1) | (head == 1) if f.directed else tail * head == 1
        at_fixed = (tail != 0) | (head != 0)
        weights = _base_vector(search, np.select([certain, never, at_fixed], [3.0, 0.0, 2.0], 1.0))
        cut = search.cut(weights, np.select([sides > 0, sides < 0], [np.inf, -np.inf]))
        search.offer(cut)
        bound = max(inherited, _modular_value(search, weights, cut))
        if not sides.all() and improves(bound, search.best.value):
            # The free vertex with the most edges to fixed ones settles the most.
            links = np.bincount(f._ends[at_fixed].ravel(), minlength=f.n)
            vertex = np.where(sides == 0, links, -1).argmax()
            for sign in 1, -1:
                child = sides.copy()
                child[vertex] = sign
                heapq.heappush(nodes, (bound, next(age), child))
        search.raise_bound(nodes[0][0] if nodes else search.best.value)


def _base_vector(search: Search, priority: Floats) -> Floats:
    search.charge(search.f.m)
    order = np.argsort(-priority, kind="stable")
    gains = order_gains(search.f.cost, order)
    # A gain is a difference of two values. Once they pass the best cut's, so does its rounding.
    values = search.f.cost._empty_value() + gains[order].cumsum()
    if not are_exact(values):
        gains[order] -= ROUNDING * np.maximum(values - abs(search.best.value), 0.0)
    return np.maximum(gains, 0.0)


def _modular_value(search: Search, weights: Floats, cut: Cut) -> float:
    vertices = search.f._vertex_cost(cut.side)
    return search.f.cost._empty_value() + float(weights[cut.edges].sum()) + vertices
