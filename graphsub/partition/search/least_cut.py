"""The strategy for the least cut: bisect while uncoarsening, and refine by annealing and FM."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from graphsub.kernels.search.rows import Index
from graphsub.partition.search.coarsening import coarsen, v_cycle
from graphsub.partition.search.cores import core_image
from graphsub.partition.search.flows import refine_by_flows
from graphsub.partition.search.level import Level, Limits, is_feasible, no_rows
from graphsub.partition.search.refinement import Refiner
from graphsub.partition.search.repair import repair
from graphsub.partition.search.restarts import SMALL, Restarts
from graphsub.partition.search.splitting import Splitting
from graphsub.runtime import Deadline


@dataclass(frozen=True)
class Effort:
    """How much of each step a search makes. It never follows the clock, so results repeat."""

    starts: int
    cycles: int
    tries: int  # of each bisection
    sweeps: int  # of annealing on a level, at most
    work: float  # of annealing on a level, at most, in passes over its arcs
    floor: float  # steps of annealing that even a tiny level gets
    flows: bool = False


EFFORTS = {
    "fast": Effort(starts=1, cycles=0, tries=5, sweeps=30, work=1.5, floor=3000),
    "default": Effort(starts=4, cycles=1, tries=6, sweeps=70, work=3, floor=6000),
    "strong": Effort(starts=8, cycles=4, tries=8, sweeps=250, work=10, floor=30_000, flows=True),
}
# A block is bisected on the first level where each half gets this many vertices.
BLOCK_VERTICES = 12
# In a late run it waits for more of them, from this many blocks on.
LATE_BLOCKS = 8
# The first temperature of annealing, in edges of mean weight times the root of the mean degree.
HEAT, NETWORK_HEAT = 0.3, 0.12
# On a coarse level each cluster gets room for at least this many vertices of mean size.
LEEWAY = 1.4
# Flows pay only where less than this share of the vertices is on the boundary.
THIN = 0.35
FM_PASSES = 2
# A step on nets takes about this many times as long as one on edges.
NET_STEPS = 6


class LeastCut:
    """See `Strategy`.

    References
    ----------
    L. Gottesbüren, T. Heuer, P. Sanders, C. Schulz and D. Seemaier, "Deep multilevel graph
    partitioning", ESA (2021).
    """

    def __init__(self, effort: str, deadline: Deadline) -> None:
        self._effort, self._deadline = EFFORTS[effort], deadline
        self.starts, self.cycles = self._effort.starts, self._effort.cycles

    def cost(self, level: Level, labels: Index) -> float:
        return level.cut(labels)

    def start(self, level: Level, rng: np.random.Generator) -> Index:
        """Partition; under quotas, once more with the cores that a rough partition suggests."""
        if not len(level.quota):
            return self._partition(level, rng)
        if not level.quota.any():
            return self.refine(level, self._partition(self._mostly_untagged(level, rng), rng), rng)
        labels = LeastCut("fast", self._deadline)._partition(_untagged(level), rng)
        held = level.state(labels).held.reshape(len(level.quota), -1).max(axis=1)
        if (held >= level.quota).all():
            return self.recombine(level, [labels], rng)
        image, count = core_image(level, labels, rng)
        cores = level.contracted(image, count, coarse=count > SMALL)
        if count <= SMALL and (packed := self._packed(cores, rng)) is not None:
            return self.refine(level, packed[image], rng)
        labels = self._partition(self._mostly_untagged(cores, rng), rng)
        return self.refine(level, labels[image], rng)

    def recombine(self, level: Level, parents: list[Index], rng: np.random.Generator) -> Index:
        if len(parents) == 1:  # coarsening would lose what is good in a rough start
            parents = [self.refine(level, parents[0].copy(), rng)]
        refine, greedy = partial(self.refine, relax=False), level.skewed and rng.random() < 0.5
        labels = v_cycle(level, parents[:2], refine, rng, self._deadline, greedy=greedy)
        if self._effort.flows and level.nets is None:
            refiner = Refiner(level, labels, rng, self._deadline)
            if len(refiner.boundary) < THIN * level.n and is_feasible(refiner.state):
                refine_by_flows(level, labels, rng, self._deadline)
        return labels

    def refine(
        self, level: Level, labels: Index, rng: np.random.Generator, *, relax: bool = True
    ) -> Index:
        """Anneal, repair and run FM. Feasible labels stay so, and their cut does not rise."""
        if self._deadline.passed:
            return labels
        effort, level = self._effort, relaxed(level) if relax else level
        refiner = Refiner(level, labels, rng, self._deadline)
        before, cut = labels.copy(), refiner.cut() if is_feasible(refiner.state) else np.inf
        sweeps = max(effort.sweeps, int(effort.floor / level.work))
        heat = NETWORK_HEAT if level.skewed else HEAT
        work = max(effort.work * level.work, effort.floor)
        refiner.anneal(heat, work if level.nets is None else work / NET_STEPS, sweeps)
        feasible = refiner.rebalance()
        refiner.fm(FM_PASSES)
        if cut == np.inf or (feasible and refiner.cut() <= cut):
            return labels
        Refiner(level, before, rng, self._deadline).fm(1)
        return before

    def finish(self, level: Level, labels: Index, rng: np.random.Generator) -> Index | None:
        if is_feasible(level.state(labels)):
            return labels
        if (repaired := repair(level, labels, rng)) is not None:
            Refiner(level, repaired, rng, self._deadline).fm(FM_PASSES)
        return repaired

    def _mostly_untagged(self, level: Level, rng: np.random.Generator) -> Level:
        """Parting a pair is mostly cheaper among single vertices than among coarse ones."""
        return _untagged(level) if self.starts == 1 or rng.random() < 0.75 else level

    def _packed(self, cores: Level, rng: np.random.Generator) -> Index | None:
        """Return the best of some annealed restarts. A few heavy cores are a matter of packing."""
        restarts = Restarts("fast", self._deadline)
        tries = (
            restarts.finish(cores, restarts.start(cores, rng), rng)
            for _ in range(self._effort.tries)
        )
        return min((labels for labels in tries if labels is not None), key=cores.cut, default=None)

    def _partition(self, level: Level, rng: np.random.Generator) -> Index:
        greedy = level.skewed and (self.starts == 1 or rng.random() < 0.6)
        # A dense core shows only on fine levels, so some runs leave their last bisections to those.
        lateness = 1 / LATE_BLOCKS if level.skewed and not greedy else 0.0
        levels, images = coarsen(level, rng, 2 * BLOCK_VERTICES, greedy=greedy)
        splitting, depth = Splitting(level), 0
        labels = np.zeros(levels[-1].n, np.uint32)
        while levels:
            level = levels.pop()
            if depth:
                labels = self.refine(splitting.view(level, depth), labels[images.pop()], rng)
            while depth < splitting.depth:
                blocks = splitting.blocks(depth + 1)
                needed = BLOCK_VERTICES * blocks * max(1.0, lateness * blocks)
                if depth and levels and level.n < needed:
                    break
                # Where the coarsening stalled, a try is expensive.
                tries = min(self._effort.tries, 1 + 1_000_000 // level.work)
                labels = splitting.split(
                    level, labels, depth, 1 if self._deadline.passed else tries, rng
                )
                depth += 1
                labels = self.refine(splitting.view(level, depth), labels, rng)
        return labels


def _untagged(level: Level) -> Level:
    return replace(level, tags=no_rows(level.n), quota=np.empty(0))


def relaxed(level: Level) -> Level:
    """Widen bounds that leave a coarse level's heavy vertices no room to move."""
    if not level.coarse:
        return level
    least, most, fewest = level.limits
    total, used = level.unit * level.n, most > 0
    leeway, clusters = LEEWAY * level.unit, max(1, np.count_nonzero(used))
    above = max(0.0, leeway - (most.sum() - total) / clusters)
    below = max(0.0, leeway - (total - least.sum()) / clusters)
    if not (above or below):
        return level
    return replace(level, limits=Limits(least - below, most + above * used, fewest))
