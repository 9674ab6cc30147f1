"""The optimal partition into a few clusters, by listing the cheap cuts of a graph.

The clusters' cuts add up to twice the cut weight, so the cheapest of k clusters has at most 2 / k
of it. List every cut that is cheap enough to be that cluster, and split the rest in the same way.
"""

import heapq
import itertools
import math
from collections.abc import Iterator

import numpy as np

from graphsub.arrays import Floats, Ints, Mask
from graphsub.flows.max_flow import MaxFlow
from graphsub.graphs.adjacency import Adjacency
from graphsub.partition.bounds.checker import common_divisor
from graphsub.partition.problem import Problem
from graphsub.runtime import Deadline

# Flows are exact only up to rounding, so cuts this much above a limit are listed too.
MARGIN = 1 + 1e-9
EDGES_A_CALL = 1000  # what a flow costs before its first edge


class _Spent(Exception):
    """The work or the time is used up."""


def applies(problem: Problem) -> bool:
    """Whether `problem` asks for the cut of a graph, into interchangeable clusters of any size."""
    is_cut = isinstance(problem.function._edges(), Adjacency) and not problem.objective.uses_volume
    return is_cut and problem.sizes is None and not problem.numbered


def enumerate_partitions(
    problem: Problem, labels: Ints, deadline: Deadline, work: float = math.inf
) -> tuple[Ints, bool]:
    """Improve `labels`, and say whether the result is optimal.

    Notes
    -----
    Guarantee: exact, unless the time or the `work`, in edges of flow problems, runs out. Cost: n
    maximum flows for each cut listed. Demands only reject partitions, so tight ones make it slow.

    References
    ----------
    V. Vazirani and M. Yannakakis, "Suboptimal cuts: their enumeration, weight and number", ICALP
    1992.

    Examples
    --------
    >>> import graphsub as gs
    >>> path = gs.CutFunction.from_edges(5, [(0, 1), (1, 2), (2, 3), (3, 4)], [5, 1, 4, 2])
    >>> enumerate_partitions(Problem(path, 3), np.array([0, 1, 2, 2, 2]), Deadline())
    (array([2, 2, 0, 0, 1]), True)
    """
    search = _Search(problem, labels, deadline, work)
    try:
        search.split(np.zeros(len(labels), np.int64), problem.k or 1, 0.0)
    except _Spent:
        return search.labels, False
    return search.labels, True


class _Search:
    def __init__(self, problem: Problem, labels: Ints, deadline: Deadline, work: float) -> None:
        self._problem, self._deadline, self._work = problem, deadline, work
        graph = problem.function._require_graph("listing cuts")
        self._edges, self._weights = graph.edges()
        self._unit = common_divisor(self._weights)
        self._flow = MaxFlow(graph.n, self._edges, directed=False)
        self._order = np.argsort(-graph.degrees(), kind="stable")
        self.labels, self._best = labels, self._cut(labels)

    def split(self, labels: Ints, k: int, spent: float) -> None:
        """Split cluster 0 of `labels`, whose other clusters cut `spent`, into k."""
        if k == 1:
            if (cut := self._cut(labels)) < self._best and not self._problem.check(labels):
                self.labels, self._best = labels, cut
            return
        rest = labels == 0
        for side, weight in self._cuts(rest):
            if weight > (self._best * MARGIN - self._unit - spent) * 2 / k:
                return
            for cluster in (rest & ~side, side)[: 1 if k == 2 else 2]:
                if np.count_nonzero(rest & ~cluster) >= k - 1:
                    self.split(np.where(cluster, k - 1, labels), k - 1, spent + weight)

    def _cuts(self, inside: Mask) -> Iterator[tuple[Mask, float]]:
        """Yield the cuts of the subgraph on `inside`, cheapest first.

        An entry of the queue is the cheapest cut that places the first vertices in a given way.
        """
        order = self._order[inside[self._order]]
        capacities = self._weights * inside[self._edges].all(axis=1)
        queue: list[tuple[float, int, int, Mask]] = []
        ticket = itertools.count()
        placed, side = 1, inside
        while True:
            ends = np.zeros(len(inside))
            ends[order[:placed]] = np.where(side[order[:placed]], np.inf, -np.inf)
            for depth in range(placed, len(order)):
                # The other cuts agree with `side` up to some vertex, and differ there.
                vertex = order[depth]
                ends[vertex] = -np.inf if side[vertex] else np.inf
                other, weight = self._minimum_cut(capacities, ends)
                if weight <= self._best * MARGIN:
                    heapq.heappush(queue, (weight, next(ticket), depth + 1, other & inside))
                ends[vertex] *= -1
            if not queue:
                return
            weight, _, placed, side = heapq.heappop(queue)
            yield side, weight

    def _minimum_cut(self, capacities: Floats, ends: Floats) -> tuple[Mask, float]:
        self._work -= len(capacities) + EDGES_A_CALL
        if self._work < 0 or self._deadline.passed:
            raise _Spent
        return self._flow.minimum_cut(capacities, ends)

    def _cut(self, labels: Ints) -> float:
        return float(self._weights[labels[self._edges[:, 0]] != labels[self._edges[:, 1]]].sum())
