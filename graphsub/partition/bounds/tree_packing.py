"""The tree-packing bound on the cut of clusters that weigh at most U.

Take a tree that weighs U + x. The root's cluster holds at most U of it, and the rest hangs below
cut edges. With below(e) the weight under the edge e, every feasible partition therefore has

    sum over the cut edges e of min(below(e), x)  >=  x.

Add many such inequalities up, with multipliers, into one whose load on each edge is about that
edge's weight. Its right-hand side, less any overload, bounds the weight of the cut.

Any set of which a cluster holds a limited amount can stand in for the weight. For two vertices that
must be apart, the tree is a path between them.
"""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from graphsub.arrays import Floats, Ints
from graphsub.functions.oracle import Edges
from graphsub.graphs.adjacency import Adjacency
from graphsub.kernels.bounds.trees import UNREACHED, Ball, Lengths, Singles, Trees, pack
from graphsub.partition.bounds.landmarks import regions
from graphsub.partition.cost import Shape
from graphsub.partition.incumbent import Incumbent
from graphsub.partition.model import Feature, Model
from graphsub.partition.proofs.checker import (
    MOST_LABELS,
    POINT,
    REGISTERS,
    Inequality,
    longest_array,
)
from graphsub.partition.proofs.ledger import CUT_BITS, Held, Ledger
from graphsub.partition.prover import RESTRICTIONS, Budget, Prover
from graphsub.runtime import parallel_map, thread_count

# A lane's round takes the work of so many trees over the whole graph, or of this share of all work
# so far if that is more.
TREES_A_ROUND, ROUND_SHARE = 16, 0.02
# Weighing a round takes as long as some ten trees, so rounds soon grow by this factor.
LATER_ROUNDS = 3
MOST_TREES_A_ROUND, LONGEST_ROUND = 1024, 5e7
# The older inequalities are merged, so that this many keep a multiplier of their own.
KEPT_APART = 4
LAST_SHARPNESS = 3000.0
FIRST_MILESTONE = 500  # in trees over the whole graph; no earlier bound counts as stalled
REGIONS, MOST_CASE_VARIABLES = 15, 1_000_000
NEWTON_STEPS = 2
# A push overshoots by this factor, as other trees will soon shift the lengths again.
OVERSHOOT = 1.2
# While the lengths are blunt, a push ends when the root's edges are full. The root is then the
# roomiest of so many vertices. Later it is any vertex, lest some never get their turn.
CANDIDATES = 200
TOLL = 1.5  # branches are charged for a push of this many times the usual one
BUCKETS = 4  # times the root of a ball's size
# Trees that cost less than this are grown on one thread.
THREADED_COST, MOST_LANES = 100_000, 8


def tree_cost(edges: Edges | None) -> float:
    """Return about how long a tree over the whole graph takes, in units of about 3 nanoseconds."""
    if edges is None:
        return math.inf
    if isinstance(edges, Adjacency):
        return 3 * len(edges.head) + 40 * edges.n + 500
    return 6 * len(edges.pin) + 40 * (edges.n + edges.m) + 500


def bound_by_trees(best: Incumbent, budget: Budget, least_gain: float = 1e-3) -> None:
    """Pack until the bound stalls, or all turns have done the work, in units of `tree_cost`.

    It has stalled when twice the work adds less than the share `least_gain`.
    """
    if budget.work < TREES_A_ROUND * tree_cost(best.model.function._edges()):
        return  # so few would give next to nothing
    if not best.total:  # the packing is scaled by the cut, and no cut is below 0
        best.close()
        return
    if "trees" not in best.certificates:
        lanes, region = _lanes(best.model, budget), None
        if budget.threaded and takes_cases(best.model):
            count = min(REGIONS, 1 + best.model.n // 8, (REGISTERS - 2) // (KEPT_APART + lanes + 2))
            region = regions(Ledger.of(best).claim.graph, count)
        best.certificates["trees"] = TreePacking(best, lanes, region)
    best.certificates["trees"].run(budget, least_gain)


def takes_cases(model: Model) -> bool:
    """Whether branch and bound may follow, which weighs the trees of each region anew."""
    edges, k = model.function._edges(), model.k or 1
    small = isinstance(edges, Adjacency) and k * (edges.n + edges.m) <= MOST_CASE_VARIABLES
    return small and k <= MOST_LABELS


def _lanes(model: Model, budget: Budget) -> int:
    """Without a time limit the result must not depend on the number of threads."""
    if not budget.threaded or tree_cost(model.function._edges()) <= THREADED_COST:
        return 1
    return min(thread_count(), MOST_LANES) if budget.deadline.remaining < math.inf else 2


PROVER = Prover(
    "trees",
    bound_by_trees,
    {Shape.LINEAR, Feature.GRAPH, Feature.NETS, *RESTRICTIONS},
    lambda model: (model.k or 1) > 1,
    needs_partition=False,
)
ROUGH = replace(PROVER, method=partial(bound_by_trees, least_gain=0.015))


class Part(NamedTuple):
    """A sum of trees, in units of a good cut and but for its multiplier, and as it was checked."""

    fill: Singles  # by edge: its load over its weight
    demand: float
    held: list[Held]  # by the region of the trees' roots


class _Lane(NamedTuple):
    checked: list[tuple[Inequality, bytes]]  # by region
    row: Ints  # by tree, like the next two
    push: Floats
    violation: Floats
    work: float


class TreePacking:
    """Packs trees by multiplicative weights, one `round` after another.

    An edge has the length min(1, exp(sharpness x (load / weight - 1))). Each lane of a round grows
    shortest-path trees whose inequalities these lengths violate, on a thread of its own. The
    checker turns them into one inequality, and Newton's method weighs it against the earlier ones.
    The trees are added up by the `region` of their roots, where one is given.

    Notes
    -----
    Guarantee: every bound is checked. Cost: the edges of its ball a tree, and O(m) memory a lane.

    References
    ----------
    The inequalities strengthen those of G. Even, J. Naor, S. Rao and B. Schieber, "Fast approximate
    graph partitioning algorithms", SIAM J. Comput. 28 (1999).

    Examples
    --------
    >>> import graphsub as gs
    >>> from graphsub.partition.problem import resolve_problem
    >>> from graphsub.runtime import Deadline
    >>> ring = gs.CutFunction.from_edges(12, [(v, (v + 1) % 12) for v in range(12)])
    >>> best = Incumbent(resolve_problem(ring, 2, imbalance=0).model)
    >>> best.offer(np.arange(12) // 3 % 2), TreePacking(best).run(Budget(1e5, Deadline()))
    (True, None)
    >>> best.total / 2, best.bound / 2
    (4.0, 2.0)
    """

    def __init__(self, best: Incumbent, lanes: int = 1, region: Ints | None = None) -> None:
        self._best, self._ledger = best, Ledger.of(best)
        claim = self._claim = self._ledger.claim
        self._region = np.zeros(best.model.n, np.int64) if region is None else region
        self._regions, self._rng = int(self._region.max()) + 1, np.random.default_rng(0)
        # Weights far from the cut change the bound by little, and would only spoil the steps.
        m = max(1, len(claim.weights))
        self._weight = np.clip(np.ldexp(claim.weights, -CUT_BITS), 1e-4 / m, 2).astype(np.float32)
        self._ease = np.append(1 / self._weight, np.float32(0))
        self._one_tree = tree_cost(best.model.function._edges())
        first, _, amount, cap = claim.rows
        totals = np.diff(np.append(0, np.cumsum(amount))[first])
        self._promise = 1.0 * (totals > cap)  # by row: how much its trees have lacked of late
        self._promise[1] *= not self._promise[0]  # the sizes say more than that no cluster is empty
        self._share, self._push = (
            np.sqrt(np.diff(first)) * self._promise,
            np.zeros((lanes, len(cap))),
        )
        ball = len(claim.network[0]) * min(1, 2 * cap[0] / totals[0])
        self._candidates = min(CANDIDATES, ball / 8)
        self._balls = [
            _ball(claim.network, int(BUCKETS * math.sqrt(ball)) + 1) for _ in range(lanes)
        ]
        # At first the unloaded edges, weighed by their lengths, add up to a part of the cut.
        cut = min(1, best.total / self._ledger.per_weight * float(claim.scale / 2**CUT_BITS))
        self._first_sharpness = self._sharpness = 2 + math.log(max(1, self._weight.sum() / cut))
        self._fill = np.zeros_like(self._weight)
        self._parts: list[Part] = []
        self._shares: Floats = np.empty(0)
        self.work, self._idle_rounds = 0.0, 0
        self._milestone, self._gain = (FIRST_MILESTONE * self._one_tree, 0.0), math.inf

    def run(self, budget: Budget, least_gain: float = 0.0) -> None:
        def goes_on(until: float) -> bool:
            stalled = self._gain < least_gain or self._idle_rounds > 20 or not self._share.any()
            return self.work < until and not (stalled or budget.deadline.passed)

        while goes_on(budget.work) and not self._best.proved:
            # Finding the best scale sorts the edges, so it is done only now and then.
            due = min(budget.work, self.work + min(max(self.work, 1), 4 * LONGEST_ROUND))
            while goes_on(due):
                self.round()
            self._conclude()

    def round(self) -> None:
        """Grow trees in each lane, and choose all multipliers anew."""
        odds = self._share * (self._promise + 0.05 * self._promise.max() + 1e-9)
        shape = len(self._balls), MOST_TREES_A_ROUND
        # Changing the row takes a pass over its vertices, so four trees in turn share one.
        rows = self._rng.choice(len(odds), (shape[0], shape[1] // 4), p=odds / odds.sum()).repeat(
            4, 1
        )
        seeds = self._rng.integers(1, 2**31 - 1, shape)
        lanes = parallel_map(
            lambda x: self._lane(*x), zip(self._balls, self._push, rows, seeds, strict=True)
        )
        self.work += sum(lane.work for lane in lanes) + self._one_tree
        row, push, violation = (np.concatenate([lane[i] for lane in lanes]) for i in (1, 2, 3))
        for one in np.unique(row):
            self._promise[one] = (self._promise[one] + violation[row == one].mean()) / 2
        if not push.any():
            self._idle_rounds += 1
            self._sharpness += not self._parts
            return
        self._idle_rounds = 0
        for lane in lanes:
            self._add([self._ledger.hold(*checked) for checked in lane.checked], 1 / len(lanes))
        blur = self._reweigh()
        # Sharp lengths lose less to blur but allow smaller pushes, so keep the two losses level.
        self._sharpness *= float(np.clip(0.8 * blur / (violation.mean() + 1e-9), 1, 3)) ** 0.25
        self._sharpness = min(self._sharpness, LAST_SHARPNESS)

    def inequalities(self) -> list[Held]:
        """Return the sum of the trees of each region, at the scale that gives the best bound."""
        fill = self._fill
        if not fill.any():
            return []
        # Scaling up pays until the overloaded edges carry the whole demand.
        rank = (2048 * (np.log(fill.max()) - np.log(fill + 1e-9 * fill.max()))).astype(np.int64)
        carried = np.cumsum(np.bincount(rank, fill * self._weight))
        demand = float(self._shares @ [part.demand for part in self._parts])
        last = np.searchsorted(carried, min(demand, carried[-1]) * (1 - 1e-6))
        scale = min(1 / float(fill[rank == last].max()), 16 / max(demand, 1e-3))
        by_region = zip(*(part.held for part in self._parts), strict=True)
        return [self._ledger.sum(held, scale * self._shares) for held in by_region]

    def _conclude(self) -> None:
        if not (held := self.inequalities()):
            return
        if len(held) > 1:
            held.append(self._ledger.sum(held, np.ones(len(held))))
        self._ledger.release(held)
        load, demand = held[-1].inequality
        value = demand - np.maximum(load - self._claim.weights, 0).sum(dtype=float)
        if self.work >= self._milestone[0]:
            self._gain = 1 - self._milestone[1] / max(value, 1)
            self._milestone = 1.8 * self.work, value
        self._ledger.conclude(held[-1])

    def _lane(self, ball: Ball, expected: Floats, rows: Ints, roots: Ints) -> _Lane:
        level = np.append(np.float32(self._sharpness) * (self._fill - 1), np.float32(-np.inf))
        length = np.exp(np.clip(level, -40, 0))
        length[-1] = 0
        graph = Lengths(*self._claim.network, self._ease, level, length)
        least, so_far = TREES_A_ROUND * self._one_tree, self.work / len(self._balls)
        work = max(min(least + so_far / 4, LATER_ROUNDS * least), ROUND_SHARE * so_far, 2e5)
        work = max(min(work, LONGEST_ROUND), 4 * self._one_tree)
        room = min(int(work / 40) + 2 * len(ball.key), longest_array(self._claim.graph))
        push, violation = np.empty((2, len(rows)))
        arcs, (parent, slot) = np.empty_like(roots), np.empty((2, room), np.int64)
        trees = Trees(rows, roots, push, arcs, violation, parent, slot)
        candidates = 1 + int(self._candidates * (self._first_sharpness / self._sharpness) ** 10)
        count, work = pack(
            graph, self._claim.rows, ball, candidates, trees, expected, OVERSHOOT, TOLL, work
        )
        multiplier = np.ldexp(push[:count] / self._sharpness, CUT_BITS + POINT)
        heads = rows[:count], roots[:count], np.minimum(multiplier, 2**32 - 1).astype(np.int64)
        by_tree, used = (*heads, arcs[:count]), arcs[:count].sum()
        checked = []
        for region in range(self._regions):
            own = (self._region[roots[:count]] == region) & (push[:count] > 0)
            kept = own.repeat(arcs[:count]) if self._regions > 1 else slice(None)
            by_arc = parent[:used][kept], slot[:used][kept]
            checked.append(self._ledger.check_trees(*(x[own] for x in by_tree), *by_arc))
        return _Lane(checked, rows[:count], push[:count], violation[:count], work)

    def _add(self, held: list[Held], share: float) -> None:
        load, demand = (sum(x.inequality[i] for x in held) for i in (0, 1))
        fill = np.asarray(load, np.float32) * np.float32(2.0**-CUT_BITS) * self._ease[:-1]
        self._parts.append(Part(fill, float(demand) / 2**CUT_BITS + 1e-30, held))
        self._shares = np.append(self._shares, share)

    def _reweigh(self) -> float:
        """Maximize the bound, with its kinks smoothed, over the multipliers of the parts.

        Return the share of the bound that smoothing costs.
        """
        weight, sharpness, shares = self._weight, self._sharpness, self._shares
        fills = np.array([part.fill for part in self._parts])
        demands = np.array([part.demand for part in self._parts])

        def smoothed(shares: Floats) -> tuple[float, Singles]:
            level = (sharpness * shares).astype(np.float32) @ fills - np.float32(sharpness)
            length = np.exp(np.clip(level, -40, 0))
            loss = (weight * (length + np.maximum(level, 0))).sum() / sharpness
            return shares @ demands - float(loss), length

        value, length = smoothed(shares)
        for _ in range(NEWTON_STEPS):
            slope = demands - fills @ (weight * length)
            curve = sharpness * ((fills * (weight * length * (length < 1))) @ fills.T).astype(float)
            curve += np.diag(1e-3 * np.diag(curve) + np.abs(slope) / shares + 1e-9 * demands)
            step = np.linalg.solve(curve, slope)
            for stride in 1, 0.3, 0.1, 0.03:
                tried = np.clip(shares + stride * step, shares / 8 + 1e-9, 8 * shares)
                if (found := smoothed(tried))[0] > value:
                    shares, (value, length) = tried, found
                    break
        self._shares, self._fill = shares, shares.astype(np.float32) @ fills
        while len(self._parts) > KEPT_APART:
            self._merge()
        return float(length @ (weight * np.maximum(1 - self._fill, 0)) / (length @ weight))

    def _merge(self) -> None:
        """Join the two neighbouring parts that matter least."""
        parts, shares = self._parts, self._shares
        demands = shares * [part.demand for part in parts]
        at = int(np.argmin(demands[1:] + demands[:-1]))
        (one, other), (a, b) = parts[at : at + 2], shares[at : at + 2].tolist()
        held = []
        for pair in zip(one.held, other.held, strict=True):
            held.append(self._ledger.sum(pair, shares[at : at + 2]))
            self._ledger.release(pair)
        parts[at : at + 2] = [Part(a * one.fill + b * other.fill, demands[at : at + 2].sum(), held)]
        self._shares = np.concatenate([shares[:at], [1], shares[at + 2 :]])


def _ball(network: tuple[np.ndarray, ...], buckets: int) -> Ball:
    n, entries = len(network[0]) - 1, buckets + len(network[1])
    entry, node, via, branch = np.empty((4, n), np.uint32)
    distance, toll, toll_step = np.empty((3, n), np.float32)
    by_node = np.zeros(n), np.full(n, UNREACHED, np.float32), entry
    by_place = node, via, np.empty(n), distance, branch, toll, toll_step
    queue = np.empty(buckets, np.uint32), *np.empty((5, entries), np.uint32)
    return Ball._make([*by_node, *by_place, *queue])
