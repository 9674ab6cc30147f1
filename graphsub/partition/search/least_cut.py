"""The strategy for the least cut: bisect while uncoarsening, and refine by annealing and FM."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from graphsub.kernels.search.rows import Index
from graphsub.partition.search.coarsening import coarsen, v_cycle
from graphsub.partition.search.cores import core_image
from graphsub.partition.search.level import Level, Limits, is_feasible, no_rows
from graphsub.partition.search.refinement import Refiner
from graphsub.partition.search.repair import repair
from graphsub.partition.search.splitting import Splitting
from graphsub.runtime import Deadline

T = dict(C=25, relax=0.7, heat=0.3, small=100, fm=2, lfm=0, revert=2, rheat=1, rrelax=0)


@dataclass(frozen=True)
class Effort:
    """How much of each step a search makes. It follows the input alone, so results repeat."""

    starts: int
    cycles: int
    tries: int  # of each bisection
    sweeps: int  # of annealing on a level, at most
    work: float  # of annealing on a level, at most, in passes over its arcs
    flows: bool = False


EFFORTS = {
    "fast": Effort(starts=1, cycles=0, tries=4, sweeps=30, work=1.5),
    "default": Effort(starts=4, cycles=1, tries=4, sweeps=100, work=5),
    "strong": Effort(starts=12, cycles=8, tries=8, sweeps=300, work=20, flows=True),
}


class LeastCut:
    """See `Strategy`."""

    def __init__(self, effort: str, deadline: Deadline) -> None:
        self._effort, self._deadline = EFFORTS[effort], deadline
        self.starts, self.cycles = self._effort.starts, self._effort.cycles

    def cost(self, level: Level, labels: Index) -> float:
        return level.cut(labels)

    def start(self, level: Level, rng: np.random.Generator) -> Index:
        if not level.quota.any():
            return self._partition(level, rng)
        free = replace(level, tags=no_rows(level.n), quota=np.empty(0))
        labels = self._partition(free, rng)
        if is_feasible(level.state(labels)):
            return labels
        image, count = core_image(level, labels, rng)
        labels = self._partition(level.contracted(image, count), rng)[image]
        return self.refine(level, labels, rng)

    def _partition(self, level: Level, rng: np.random.Generator) -> Index:
        levels, images = coarsen(level, rng, 2 * T["C"])
        splitting, depth = Splitting(level), 0
        labels = np.zeros(levels[-1].n, np.uint32)
        while levels:
            level = levels.pop()
            if depth:
                labels = self.refine(splitting.view(level, depth), labels[images.pop()], rng)
            while depth < splitting.depth and (
                not (depth and levels) or level.n >= T["C"] * splitting.blocks(depth + 1)
            ):
                tries = 1 if self._deadline.passed else self._effort.tries
                labels = splitting.split(level, labels, depth, tries, rng)
                depth += 1
                labels = self.refine(splitting.view(level, depth), labels, rng)
        return labels

    def recombine(self, level: Level, parents: list[Index], rng: np.random.Generator) -> Index:
        return v_cycle(level, parents[:2], partial(self.refine, again=True), rng, self._deadline)

    def refine(self, level: Level, labels: Index, rng: np.random.Generator, again: bool = False) -> Index:
        if self._deadline.passed:
            return labels
        effort = self._effort
        if T["rrelax"] or not again:
            level = relaxed(level)
        refiner = Refiner(level, labels, rng, self._deadline)
        before = None
        if T["revert"] > (not again) and is_feasible(refiner.state):
            before = refiner.cut(), labels.copy()
        if effort.sweeps:
            refiner.anneal(T["heat"] * (T["rheat"] if again else 1), effort.work * level.work, effort.sweeps)
        feasible = refiner.rebalance()
        refiner.fm(T["fm"])
        if T["lfm"]:
            refiner.fm(T["lfm"], local=True)
        if before is not None and (not feasible or refiner.cut() > before[0]):
            labels = before[1]
            Refiner(level, labels, rng, self._deadline).fm(1)
        return labels

    def finish(self, level: Level, labels: Index, rng: np.random.Generator) -> Index | None:
        if is_feasible(level.state(labels)):
            return labels
        if (repaired := repair(level, labels, rng)) is not None:
            Refiner(level, repaired, rng, self._deadline).fm(2)
        return repaired


def relaxed(level: Level) -> Level:
    """Widen bounds that leave a coarse level's heavy vertices no room to move."""
    if not level.coarse:
        return level
    least, most, fewest = level.limits
    total, used = level.size.sum(), most > 0
    above = max(0.0, 2 * T["relax"] * level.unit - (most.sum() - total) / used.sum())
    below = max(0.0, 2 * T["relax"] * level.unit - (total - least.sum()) / used.sum())
    return replace(level, limits=Limits(least - below, most + above * used, fewest))
