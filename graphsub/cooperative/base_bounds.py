"""Lower bounds on a cooperative cut under any cost, and the exact search that they give.

The gains along any order of the edges add up to at most the cost, on every set of edges. So a
minimum cut under such a base vector, or under a mean of several, bounds the optimum from below.
"""

import heapq
from itertools import count

import numpy as np

from graphsub.arrays import Floats
from graphsub.bregman.gradients import order_gains
from graphsub.cooperative.search import Cut, Search
from graphsub.proximal.iteration import improves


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
    """Prove an optimum under any cost, by tying one vertex after another to a side.

    A node's base vector lists first the edges that its ties already cut, and last those that they
    keep whole, so its bound is exact once every vertex is tied.

    Notes
    -----
    Guarantee: exact when it ends; before that, the least bound of an open node is a lower bound.
    Complexity: m oracle calls and one flow a node, and up to 2^n nodes.
    """
    f, age = search.f, count(0, -1)
    cases = search.cuts._cases(symmetric=f.symmetric)
    nodes = [(search.bound, next(age), np.sign(ties).astype(np.int8)) for ties in cases]
    heapq.heapify(nodes)
    while not search.finished:
        inherited, _, signs = heapq.heappop(nodes)
        tail, head = signs[f._ends].T
        certain = tail - head == 2 if f.directed else tail * head == -1
        never = (tail == -1) | (head == 1) if f.directed else tail * head == 1
        at_tied = (tail != 0) | (head != 0)
        weights = _base_vector(search, np.select([certain, never, at_tied], [3.0, 0.0, 2.0], 1.0))
        cut = search.cut(weights, np.select([signs > 0, signs < 0], [np.inf, -np.inf]))
        search.offer(cut)
        bound = max(inherited, _modular_value(search, weights, cut))
        if not signs.all() and improves(bound, search.best.value):
            # The free vertex with the most edges to tied ones settles the most.
            links = np.bincount(f._ends[at_tied].ravel(), minlength=f.n)
            vertex = np.where(signs == 0, links, -1).argmax()
            for sign in 1, -1:
                child = signs.copy()
                child[vertex] = sign
                heapq.heappush(nodes, (bound, next(age), child))
        search.raise_bound(nodes[0][0] if nodes else search.best.value)


def _base_vector(search: Search, priority: Floats) -> Floats:
    search.charge(search.f.m)
    return order_gains(search.f.cost, np.argsort(-priority, kind="stable"))


def _modular_value(search: Search, weights: Floats, cut: Cut) -> float:
    vertices = search.f._vertex_cost(cut.side)
    return search.f.cost._empty_value() + float(weights[cut.edges].sum()) + vertices
