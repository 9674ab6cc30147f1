"""The search for a small separator: a pool of them, and five steps that share the work."""

from collections.abc import Callable

import numpy as np

from graphsub.arrays import Floats, Mask
from graphsub.errors import InfeasibleError
from graphsub.flows.shortest_paths import Paths
from graphsub.flows.split_network import REMOVED, Sides
from graphsub.functions.cut import CutFunction
from graphsub.partition.presets import FAST, Options
from graphsub.partition.problem import resolve_problem
from graphsub.partition.search.multilevel import search
from graphsub.partition.separators.annealing import annealed, repacked
from graphsub.partition.separators.balance import Balance
from graphsub.partition.separators.flows import cut_in_corridor
from graphsub.runtime import Deadline

POOL, BALLS = 6, 4
# Of the work, for the five steps. Each gain adds 1 to its step's.
SHARES = 3, 1, 4, 2, 3
# Two separators are alike if they share this much. One is promising within this factor of the best.
ALIKE, PROMISING = 0.6, 1.3
# Two are mated if less than this share of all vertices differs.
MOST_DIFFERING = 0.25
# Work is counted in steps of annealing. A bisection, a ball and a flow take so many for each arc,
# and the Python round a pass over the graph is worth so many arcs.
BISECTION_WORK, BALL_WORK, FLOW_WORK, CALL_WORK = 35, 3, 12, 20_000
# The sweeps and the first heat of the annealing that tries a start, settles one, and shakes one.
TRYING, SETTLING, SHAKING = (150, 0.4), (600, 0.4), (2500, 1.2)
# The shares of a side in a narrow and in a wide corridor, and the most arcs in one.
NARROW, WIDE, CORRIDOR_ARCS = 0.08, 0.5, 130_000
# In a guided bisection, an edge at a removed vertex counts so much.
GUIDANCE = 0.25


class Search:
    """Keeps the lightest separators so far. `work` is what it has spent."""

    def __init__(self, balance: Balance, rng: np.random.Generator, deadline: Deadline) -> None:
        self._balance, self._rng, self._deadline = balance, rng, deadline
        self._pool: list[Sides] = []
        self._newest = np.empty(0, np.int8)
        self._widened: set[bytes] = set()
        self._steps: list[Callable[[], None]] = [
            self._start,
            self._grow,
            self._widen,
            self._shake,
            self._cross,
        ]
        self._spent, self._gains = np.zeros((2, len(self._steps)))
        self._pass = balance.graph.n + len(balance.graph.head) + CALL_WORK
        self._least_by_way = np.zeros(2)  # of weighing edges; 0 until it has been tried
        self.work = 0

    @property
    def best(self) -> Sides:
        return self._pool[0]

    def offer(self, sides: Sides | None) -> None:
        """Keep a feasible separator if it is among the lightest, and new."""
        if sides is None or not self._balance.allows(sides):
            return
        self._newest = sides
        # Of two that share most vertices only the better stays, so that the pool keeps its variety.
        removed, cost = sides == REMOVED, self._balance.cost
        others = []
        for other in self._pool:
            if np.count_nonzero(other[removed] == REMOVED) <= ALIKE * np.count_nonzero(removed):
                others.append(other)
            elif cost(other) < cost(sides):
                return
        self._pool = sorted([sides, *others], key=cost)[:POOL]

    def step(self) -> None:
        """Take the step that has had the least work, for the times that it has gained."""
        turn, before = int((self._spent / (SHARES + self._gains)).argmin()), self.work
        cost = self._balance.cost(self.best)
        best = self.best
        self._steps[turn]()
        self._mate(*sorted([best, self._newest], key=self._balance.cost))
        self._gains[turn] += self._spent.any() and self._balance.cost(self.best) < cost
        self._spent[turn] += self.work - before

    def _mate(self, better: Sides, other: Sides) -> None:
        """Let one flow take the better parts of two good separators that mostly agree."""
        turned = np.where(other == REMOVED, other, 1 - other)
        differing = min(better != other, better != turned, key=lambda mask: mask.sum())
        cost = self._balance.cost
        if 0 < differing.mean() < MOST_DIFFERING and cost(other) <= PROMISING * cost(better):
            self.offer(self._cut(better, NARROW, differing))

    def _grow(self) -> None:
        """Start from the best of some balls round random vertices, which vary more than cuts."""
        graph, rng, grown = self._balance.graph, self._rng, []
        order = rng.permutation(graph.n).astype(np.uint32)
        for ball in range(BALLS):
            if ball % 2:  # a plain ball round the far end of the last, such as a grid's corner
                lengths, roots = np.ones(graph.n), order[::-1].astype(np.int64)
            else:
                lengths = (1 + np.diff(graph.start)) ** rng.uniform(-1, 1.5) * (
                    1 + rng.random(graph.n)
                )
                roots = rng.permutation(graph.n)
            order = Paths.of(graph, lengths, roots, in_turn=True).order
            self.work += BALL_WORK * self._pass
            if (sides := self._balance.swept(order)) is not None:
                grown.append(self._anneal(sides, *TRYING))
        if grown:
            self.offer(
                self._cut(self._anneal(min(grown, key=self._balance.cost), *SETTLING), NARROW)
            )

    def _start(self) -> None:
        self._bisect(np.ones(self._balance.graph.n))

    def _cross(self) -> None:
        """Bisect anew, where the edges at two good separators are cheap."""
        self._bisect(
            np.where((self._parent() == REMOVED) | (self._parent() == REMOVED), GUIDANCE, 1)
        )

    def _widen(self) -> None:
        """Cut the best separator that has not had it in a wide corridor."""
        for sides in self._pool:
            if self._balance.cost(sides) > PROMISING * self._balance.cost(self.best):
                break
            if (key := np.flatnonzero(sides == REMOVED).tobytes()) not in self._widened:
                self._widened.add(key)
                self.offer(self._cut(sides, WIDE * self._rng.uniform(0.9, 1.4)))
                return
        self._shake()

    def _shake(self) -> None:
        sides = self._parent()
        self.offer(self._cut(self._anneal(sides, *SHAKING), NARROW))

    def _parent(self) -> Sides:
        return self._pool[int(self._rng.integers(len(self._pool), size=2).min())]

    def _bisect(self, price: Floats) -> None:
        """Start from a cut of edges, which weigh as the lower `price` of their ends.

        Removing a vertex cuts all its edges at once, so they may share its weight. That helps on
        networks and hurts on some meshes, so the way that has done better is mostly taken.
        """
        graph, weights, cap = self._balance
        rng, total = self._rng, float(weights.sum())
        way = int((self._least_by_way * rng.uniform(1, 1.1, 2)).argmin())
        shared = np.maximum(np.diff(graph.start), 1) ** way
        price = price * np.maximum(weights / weights.mean(), 1e-3) / shared
        edges = graph._replace(weight=np.minimum(price[graph.tails(np.int32)], price[graph.head]))
        most = max(total / 2 + weights.max(), cap)
        options = Options(effort=FAST, seed=int(rng.integers(1 << 31)), deadline=self._deadline)
        self.work += BISECTION_WORK * self._pass
        # In units of the mean weight, so that the size limit may be rounded up.
        unit = float(weights.mean())
        try:
            f = CutFunction._from_adjacency(edges)
            problem = resolve_problem(
                f, 2, vertex_weights=weights / unit, max_size=np.ceil(most / unit)
            )
            labels = search(problem.model, options).labels
        except InfeasibleError:  # the other starts need no bisection
            return
        if labels is not None:
            lighter = labels == np.bincount(labels, weights).argmin()
            order = Paths.of(graph, weights, np.flatnonzero(lighter)).order
            order = np.append(order, np.flatnonzero(np.bincount(order, minlength=graph.n) == 0))
            if (sides := self._balance.swept(order)) is not None:
                self.offer(sides := self._cut(self._anneal(sides, *SETTLING), NARROW))
                cost = self._balance.cost(sides)
                self._least_by_way[way] = min(self._least_by_way[way] or cost, cost)

    def _anneal(self, sides: Sides, sweeps: int, heat: float) -> Sides:
        for _ in range(2):
            sides, steps = annealed(
                self._balance,
                sides,
                sweeps,
                heat * self._rng.uniform(0.6, 1.4),
                self._rng,
                self._deadline,
            )
            self.work += steps + 2 * self._pass
            if self._balance.allows(even := repacked(self._balance, sides)):
                sides = even
        return sides

    def _cut(self, sides: Sides, share: float, also: Mask | None = None) -> Sides:
        """Move the separator to lighter cuts in its corridor, for as long as there are any."""
        share = min(share, share / WIDE * CORRIDOR_ARCS / self._pass)
        while not self._deadline.passed:
            found, arcs = cut_in_corridor(self._balance, sides, share, self._deadline, also)
            self.work += FLOW_WORK * arcs + 5 * self._pass
            if found is sides:
                break
            sides, also = found, None
        return sides
