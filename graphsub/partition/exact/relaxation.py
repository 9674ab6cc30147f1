"""Find the flows, prices and multipliers that bound one case of branch and bound."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from graphsub.arrays import Floats, Ints
from graphsub.kernels.bounds.flows import Point, Relaxation, Steps, ascend
from graphsub.kernels.bounds.trees import Singles
from graphsub.partition.proofs.checker import POINT, Cases, Choices, Inequality

STEPS = Steps(
    inner=4, window=8, primal=2.0, price=1.5, multiplier=0.2, excess=0.2, patience=5.0, windows=60
)
# Those suit a graph of up to so many vertices. A step carries a change one edge on, so a wider one
# takes more and longer ones before its prices move.
NARROW = 256
LONGEST_SOLVE = 2e8  # in work, so that Ctrl-C and time limits are heard
# Rounding the flows to whole numbers may cost this share of the distance between bound and goal.
ROUNDING_LOSS = 0.2


class Solution(NamedTuple):
    """The `bound` is an estimate, in units of the mean weight. The rest is a record of a proof."""

    bound: float
    goal: float
    share: Singles  # by label and node
    work: float
    multipliers: Ints
    prices: Ints
    shift: int
    flows: Ints


class Relaxer:
    """The numbers that all cases of a search share, in units of the mean weight of an edge.

    Notes
    -----
    Guarantee: none, as the checker judges what it finds. Cost: O(k (n + m)) a step.

    References
    ----------
    A. Chambolle and T. Pock, "A first-order primal-dual algorithm for convex problems with
    applications to imaging", J. Math. Imaging Vis. 40 (2011).
    """

    def __init__(self, choices: Choices, trees: Sequence[Inequality]) -> None:
        weights = choices.claim.weights
        self.unit = max(1.0, float(weights.mean())) if len(weights) else 1.0
        self._weight = np.maximum(weights / self.unit, 1e-6).astype(np.float32)
        loads = np.array([x.load for x in trees]).reshape(len(trees), len(weights))
        self._load = (loads / self.unit).astype(np.float32)
        self._demand = np.array([x.demand for x in trees], float) / self.unit
        squares = np.bincount(choices.which, choices.amount.astype(float) ** 2, len(choices.limit))
        self._norm, self._limit = np.sqrt(squares) + 1, choices.limit
        width = math.sqrt(max(choices.claim.graph.n / NARROW, 1))
        self._steps = STEPS._replace(
            inner=round(STEPS.inner * width),
            window=max(3, round(STEPS.window / width**0.5)),
            primal=STEPS.primal * width**0.4,
        )

    def first_point(self, cases: Cases) -> Point:
        labels, m = len(cases.open), len(self._weight)
        return Point(
            (cases.open / cases.open.sum(axis=0).clip(1)).astype(np.float32),
            np.zeros((1 if labels == 2 else labels, m), np.float32),
            np.zeros(m, np.float32),
            np.full(len(self._demand), 0.8),
            np.zeros(len(self._norm)),
        )

    def solve(self, cases: Cases, point: Point) -> tuple[Solution, Point]:
        """Go on from `point`. Return the best bound on the present case, and the last point."""
        lp, nodes, free = self._restricted(cases)
        share, flow, excess, multiplier, price = point
        now = Point(
            share.take(nodes, 1), flow.take(free, 1), excess[free], multiplier.copy(), price.copy()
        )
        best = Point._make(map(np.zeros_like, now))
        goal = cases.short / self.unit
        a_step = len(flow) * (len(lp.weight) + 3 * len(nodes)) + 200
        windows = LONGEST_SOLVE / (a_step * self._steps.inner * self._steps.window)
        allowed = self._steps._replace(windows=int(np.clip(windows, 4, STEPS.windows)))
        bound, steps = ascend(lp, now, best, allowed, goal + 1e-4 * abs(goal))
        point = Point(cases.open.astype(np.float32), flow.copy(), excess.copy(), *now[3:])
        mean = point.share.copy()
        point.share[:, nodes], mean[:, nodes] = now.share, best.share
        point.flow[:, free], point.excess[free] = now.flow, now.excess

        flows = -2 * best.flow if len(flow) == 1 else best.flow[1:] - best.flow[0]
        finest = ROUNDING_LOSS * abs(bound - goal) * self.unit / (len(free) + 1)
        shift = min(max(math.frexp(finest)[1], 12), 30)
        solution = Solution(
            bound,
            goal,
            mean,
            (steps + 30) * a_step + 2e5,
            _whole(best.multiplier.clip(0, 16)),
            _whole(best.price * self.unit / self._norm),
            shift,
            np.rint(flows * (self.unit / 2**shift)).astype(np.int64).ravel(),
        )
        return solution, point

    def _restricted(self, cases: Cases) -> tuple[Relaxation, Ints, Ints]:
        """Return the relaxation on the undecided nodes, those nodes, and the edges between them."""
        decided, u, v, label = cases.decided, cases.u, cases.v, cases.open.argmax(axis=0)
        nodes, free, place = np.flatnonzero(~decided), cases.free_edges(), np.cumsum(~decided) - 1
        at_u, at_v = decided[u], decided[v]
        mixed, cut = (
            np.flatnonzero(at_u != at_v),
            np.flatnonzero(at_u & at_v & (label[u] != label[v])),
        )
        known = np.where(at_u[mixed], u[mixed], v[mixed])
        edges, amount = np.concatenate([free, mixed]), cases.amount / self._norm[cases.which]
        row, node = np.divmod(cases.cell, len(decided))
        possible, settled = cases.open.ravel()[cases.cell], decided[node]
        used = np.bincount(cases.which, amount * (possible & settled), len(self._norm))
        kept = np.flatnonzero(possible & ~settled)
        lp = Relaxation(
            cases.open.take(nodes, 1),
            place[np.concatenate([u[free], u[mixed] + v[mixed] - known])].astype(np.uint32),
            np.concatenate([place[v[free]], label[known]]).astype(np.uint32),
            self._weight[edges],
            self._load.take(edges, 1),
            self._demand - self._load[:, cut].sum(axis=1),
            self._demand,
            float(self._weight[cut].sum()),
            cases.which[kept].astype(np.uint32),
            (row[kept] * len(nodes) + place[node[kept]]).astype(np.uint32),
            amount[kept].astype(np.float32),
            self._limit / self._norm - used,
        )
        return lp, nodes, free


def _whole(multipliers: Floats) -> Ints:
    return np.minimum(np.ldexp(multipliers, POINT), 2**40 - 1).astype(np.int64)
