"""Repair and improve a partition under size bounds and one group's quota."""

from collections.abc import Callable

import numpy as np

from graphsub.arrays import Ints
from graphsub.graphs.adjacency import LONG_PASS
from graphsub.kernels.search.bounded_fm import Blocks, Heaps, Rules, fm_pass
from graphsub.kernels.search.bunching import gather
from graphsub.partition.search.old_level import Level
from graphsub.runtime import Deadline, interruptible

MOST_PASSES = 12
PASS_WORK = 1_000_000  # arcs swept, after which passes on a feasible partition end
PATIENCE = 200  # moves that a pass goes on for after its last improvement
PASSED_OVER = 16  # blocked vertices that keep their place in a heap while a block is mended


class Refiner:
    """Runs FM passes on one level, and holds their working arrays."""

    def __init__(self, level: Level, k: int) -> None:
        n, pins = level.n, len(level.nets.pin)
        self._level = level
        self._blocks = Blocks(
            label=np.empty(n, np.int64),
            load=np.empty(k),
            vertices=np.empty(k, np.int64),
            held=np.empty(k, np.int64),
            spread=np.empty(level.nets.m, np.int32),
            met=np.empty(pins, np.int32),
            met_pins=np.empty(pins, np.int32),
            link=np.zeros(k),
            linked=np.empty(k + 1, np.int64),
        )
        self._heaps = Heaps(
            first=np.empty(k + 2, np.int64),
            item=np.empty(2 * n, np.int64),
            place=np.empty(2 * n, np.int64),
            key=np.empty(2 * n),
            passed=np.empty(PASSED_OVER, np.int64),
            passed_key=np.empty(PASSED_OVER),
        )
        self._origin, self._moved = np.empty((2, n), np.int64)

    def refine(
        self, labels: Ints, rules: Rules, rng: np.random.Generator, deadline: Deadline
    ) -> tuple[Ints, bool]:
        """Return labels that violate less or else cost no more, and whether they are feasible.

        Passes that may break a bound alternate with passes that may not, until both are idle.
        """
        self._blocks.label[:] = labels
        violation, idle = np.inf, 0
        for turn in range(MOST_PASSES):
            before = violation
            violation, gain = self._pass(rules, _shuffled(self._level.n, rng), turn % 2 == 0)
            idle = 0 if gain > 0 or violation < before < np.inf else idle + 1
            spent = turn % 2 == 1 and turn * self._level.volume > PASS_WORK
            if (idle >= 2 and turn > 1) or (violation == 0 and (spent or deadline.passed)):
                break
        return self._blocks.label.copy(), violation == 0

    def _pass(self, rules: Rules, order: Ints, strict: bool) -> tuple[float, float]:
        state = self._blocks, self._heaps, order, self._origin, self._moved
        return interruptible(
            lambda: fm_pass(self._level.network, rules, *state, strict, PATIENCE),
            long=self._level.volume * len(self._blocks.load) > LONG_PASS,
        )


def v_cycle(
    level: Level,
    labels: Ints,
    k: int,
    rules: Rules,
    rng: np.random.Generator,
    deadline: Deadline,
    shake: Callable[[Ints], Ints] | None = None,
) -> Ints | None:
    """Coarsen inside the blocks, then refine from the coarsest level down. ``None`` if infeasible.

    Coarse vertices carry their size and member count, so whole communities can change blocks.
    `shake` alters the coarsest labels, to leave a local optimum.
    """
    total = float(level.size.sum())
    smallest_block = float(np.bincount(labels, level.size, k).min())
    largest = rng.choice([smallest_block, total / k]) / rng.choice([2, 4, 8, 16])
    heaviest, finer = total / level.n, []
    while heaviest < largest and not deadline.passed:
        heaviest = min(heaviest * rng.uniform(2, 6), largest)
        coarse, image = level.contracted(_bunches(level, labels, heaviest, rng))
        if coarse.n < 0.95 * level.n:
            finer.append((level, image))
            coarse_labels = np.empty(coarse.n, np.int64)
            coarse_labels[image] = labels
            level, labels = coarse, coarse_labels
    if shake is not None:
        labels = shake(labels)
    while True:
        labels, feasible = Refiner(level, k).refine(labels, rules, rng, deadline)
        if not finer:
            return labels if feasible else None
        level, image = finer.pop()
        labels = labels[image]


def _bunches(level: Level, labels: Ints, heaviest: float, rng: np.random.Generator) -> Ints:
    n = level.n
    state = np.arange(n), level.size.copy(), np.zeros(n), np.empty(n, np.int64)
    arrays = level.network[:-1]
    for _ in range(2):
        interruptible(
            lambda: gather(*arrays, labels, _shuffled(n, rng), heaviest, *state),
            long=level.volume > LONG_PASS,
        )
    return state[0]


def _shuffled(n: int, rng: np.random.Generator) -> Ints:
    """Return 0..n-1 in random order: on large levels in runs, which spares the cache."""
    run = 1 + (n // 20_000) ** 2
    order = (run * rng.permutation(-(-n // run))[:, None] + np.arange(run)).ravel()
    return order[order < n]
