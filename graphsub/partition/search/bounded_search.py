"""The best size-bounded partition so far, for one group or none, and the ways to better it."""

import math
import time
from dataclasses import replace

import numpy as np

from graphsub.arrays import Floats, Ints, Mask
from graphsub.constraints.sizes import SizeBounds
from graphsub.kernels.search.bounded_fm import Rules
from graphsub.partition.search.bounded_refinement import Refiner, v_cycle
from graphsub.partition.search.engine import multilevel_partition
from graphsub.partition.search.old_level import Level
from graphsub.runtime import Deadline

# The engine needs some room to move vertices, even where the bounds leave none.
ENGINE_ROOM = 0.03


class Search:
    """Turns starts into feasible partitions, and keeps the cheapest as `best`."""

    def __init__(
        self,
        level: Level,
        k: int,
        sizes: SizeBounds,
        rng: np.random.Generator,
        deadline: Deadline,
        cycles: int,
        member: Mask | None = None,
        quota: int = 0,
    ) -> None:
        if member is not None:
            level = replace(level, members=member.astype(np.int64))
        self.level, self.k, self.sizes, self.quota = level, k, sizes, quota
        self.best: Ints | None = None
        self.cost = math.inf
        self.engine_seconds = 0.0
        self._rng, self._deadline, self._cycles = rng, deadline, cycles
        self._caps = np.full(k, sizes.host_room(k))

    def offer(self, labels: Ints, *, cycles: int | None = None) -> None:
        """Repair and refine `labels`, and keep them if they are the best."""
        rules, level, rng, deadline = self._rules(labels), self.level, self._rng, self._deadline
        labels, feasible = Refiner(level, self.k).refine(labels, rules, rng, deadline)
        if not feasible:
            return
        self._keep(labels)
        for _ in range(self._cycles if cycles is None else cycles):
            if deadline.passed or self.cost == 0:
                break
            if (cycled := v_cycle(level, labels, self.k, rules, rng, deadline)) is not None:
                labels = cycled
                self._keep(labels)

    def _rules(self, labels: Ints) -> Rules:
        return Rules(
            least=self.sizes.least - self.sizes.slack / 2,
            most=self.sizes.host_room(self.k) + self.sizes.slack / 2,
            host=int(self._held(labels).argmax()),
            quota=self.quota,
            unit=float(self.level.size.mean()),
        )

    def _held(self, labels: Ints) -> Floats:
        return np.bincount(labels, self.level.members, self.k).astype(np.float64)

    def _keep(self, labels: Ints) -> None:
        cost = self.level.cost(labels, self.k)
        if cost >= self.cost or not self.sizes.holds(labels, self.k):
            return
        self.best, self.cost = labels, cost
        if cost > 0:
            # No better partition cuts a heavier edge, and rounding now spares the light ones.
            self.level = self.level.clipped(2 * cost)

    def _partition(self, level: Level, caps: Floats, *, thorough: bool = False) -> Ints:
        started = time.monotonic()
        labels = multilevel_partition(level, caps, self._rng, thorough=thorough)
        self.engine_seconds = time.monotonic() - started
        return labels

    def adopt_shape(self, labels: Ints) -> None:
        """Have the engine aim at blocks like those of `labels`, if it would leave some too small.

        It knows no minimum size, but caps that add up to little more than the total imply one.
        """
        sizes = self.sizes
        leftover = sizes.weights.sum() - (self.k - 1) * sizes.most
        if sizes.least > max(leftover, sizes.weights.min()):
            loads = np.bincount(labels, sizes.weights, self.k)
            self._caps = np.minimum(loads * (1 + ENGINE_ROOM) + sizes.weights.mean(), sizes.most)

    def try_engine(self, caps: Floats, *, thorough: bool) -> None:
        """Partition with no regard to the group, then repair."""
        self.offer(self._partition(self.level, caps, thorough=thorough))

    def try_hub(self, strength: float) -> bool:
        """Tie the members to a hub by `strength` mean degrees. Return whether the quota held."""
        degree = self.level.attachment(np.ones(self.level.n, np.bool_)).mean()
        labels = self._partition(self.level.with_hub(strength * degree), self._caps)[:-1]
        self.offer(labels)
        return bool(self._held(labels).max() >= self.quota)

    def try_affinity(self) -> None:
        """Merge the quota of members most attached to the best host block, and partition anew."""
        assert self.best is not None
        level, members = self.level, np.flatnonzero(self.level.members)
        host = self.best == self._held(self.best).argmax()
        affinity = (level.attachment(host) - level.attachment(~host))[members]
        ranks = np.lexsort((self._rng.random(len(members)), -affinity, ~host[members]))
        bunch = np.arange(level.n)
        bunch[members[ranks[: self.quota]]] = members[ranks[0]]
        merged, image = level.contracted(bunch)
        self.offer(self._partition(merged, self._caps)[image])

    def try_shaking(self) -> None:
        """Run a V-cycle on the best, disturbed at its coarsest level."""
        if self.best is not None and not self._deadline.passed:
            rules, rng = self._rules(self.best), self._rng
            labels = v_cycle(
                self.level, self.best, self.k, rules, rng, self._deadline, self._shaken
            )
            if labels is not None:
                self._keep(labels)

    def _shaken(self, labels: Ints) -> Ints:
        """Scatter one block, or a few vertices from all over."""
        rng, n = self._rng, len(labels)
        if rng.random() < 0.5:
            scattered = labels == rng.integers(self.k)
        else:
            scattered = rng.random(n) < rng.uniform(0.02, 0.3)
        return np.where(scattered, rng.integers(self.k, size=n), labels)

    def try_random(self, count: int) -> None:
        """Refine `count` starts, by turns drawn afresh and shaken out of the best."""
        rng, n, k = self._rng, self.level.n, self.k
        for turn in range(count):
            if self.best is not None and (self._deadline.passed or self.cost == 0):
                return
            if self.best is None or turn % 3 < 2:
                shares = rng.dirichlet(np.full(k, rng.choice([1, 30])))
                labels = rng.choice(k, n, p=shares)
            else:
                labels = self._shaken(self.best)
            self.offer(labels, cycles=int(turn % 20 == 19))


def cap_profiles(k: int, sizes: SizeBounds) -> list[Floats]:
    """Return the caps to give the engine, the most promising first.

    Equal caps serve unless they let a block starve. Then the cheapest partitions tend to have
    blocks at the two bounds, so caps of that shape are tried, and even ones too.
    """
    total, least, most = float(sizes.weights.sum()), sizes.least, sizes.host_room(k)
    equal = np.full(k, most)
    if total - (k - 1) * most >= least or k * most <= (1 + 2 * ENGINE_ROOM) * total + k:
        return [equal]
    room = most - least
    extreme = least + np.clip(total - k * least - room * np.arange(k), 0, room)
    shapes = extreme, np.full(k, total / k)
    unit = float(sizes.weights.mean())
    first, even = (np.minimum(shape * (1 + ENGINE_ROOM) + unit, most) for shape in shapes)
    return [first, equal, even]
