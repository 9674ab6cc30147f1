"""Local search on one level: FM passes and annealing."""

import math

import numpy as np

from graphsub.kernels.heap import new_heap
from graphsub.kernels.search.annealing import LOSSES, anneal
from graphsub.kernels.search.fm import Scratch, fm_pass
from graphsub.kernels.search.links import BOUNDARY_END, cut_weight, trim_boundary
from graphsub.kernels.search.rows import LONGEST_CALL, RANDOM_BITS, Index
from graphsub.partition.search.level import Level
from graphsub.partition.search.repair import rebalance
from graphsub.runtime import Deadline

# FM gives up after this many moves without gain, and a pass after so many sweeps' work.
LEAST_PATIENCE, MOST_PATIENCE, FM_WORK = 25, 100, 20
# A pass that gains less than this share of an edge for each boundary vertex is the last.
LEAST_GAIN = 0.002
# The last temperature, in edges of mean weight and as a share of the heat.
COLD = 0.25
# What the first vertex too many, or member too few, adds to a price, in first temperatures.
STIFFNESS, TAG_STIFFNESS = 0.7, 0.3


class Refiner:
    """A partition of one level under local search. It changes `labels` in place."""

    def __init__(
        self, level: Level, labels: Index, rng: np.random.Generator, deadline: Deadline
    ) -> None:
        self._level, self._rng, self._deadline = level, rng, deadline
        self.state = level.state(labels)
        self._links = level.links(len(self.state.load))
        trim_boundary(level.graph, labels, self._links)
        self._edge = level.mean_weight

    def cut(self) -> float:
        level = self._level
        if level.nets is not None:
            return level.cut(self.state.label)
        return cut_weight(level.graph, self.state.label, self.boundary)

    @property
    def boundary(self) -> Index:
        return self._links.boundary[: self._links.counters[BOUNDARY_END]]

    def rebalance(self) -> bool:
        """Mend what single moves can, and return whether the partition is feasible."""
        return rebalance(self._level, self.state, self._links, self._rng)

    def fm(self, passes: int) -> None:
        """Run FM from the whole boundary. The cut does not rise, and no demand suffers."""
        level, n = self._level, self._level.n
        heap, flags, space = (
            new_heap(n),
            np.empty((2, n), np.bool_),
            np.empty((4, n + 1), np.uint32),
        )
        last_parked = np.empty(len(self.state.load), np.uint32)
        scratch = Scratch(flags[0], flags[1], space[0], last_parked, space[1], space[2], space[3])
        for _ in range(passes):
            seeds = self._rng.permutation(self.boundary)
            if self._deadline.passed or not len(seeds):
                return
            flags[:] = False
            patience = min(max(len(seeds) // 5, LEAST_PATIENCE), MOST_PATIENCE)
            budget = min(FM_WORK * level.work + 100_000, 16 * LONGEST_CALL)
            arrays = level.graph, level.nets, self.state, self._links, heap, scratch
            if fm_pass(*arrays, seeds, patience, budget) <= LEAST_GAIN * self._edge * len(seeds):
                return

    def anneal(
        self, heat: float, work: float, most_sweeps: int, cold: float = COLD, stiff: float = 1.0
    ) -> None:
        """Cool down from `heat`, in about `work` steps. The result may break sizes and quotas.

        A large `stiff` makes prices rise faster, until they are walls.
        """
        level = self._level
        degree = len(level.graph.head) / level.n
        hot, cold = heat * self._edge * math.sqrt(degree), cold * heat * self._edge
        prices = np.zeros(len(self.state.load)), np.zeros(len(level.quota))
        stiffness = stiff * STIFFNESS * hot / level.unit**2
        tag_stiffness = stiff * TAG_STIFFNESS * hot * (level.n / max(level.count.sum(), 1.0)) ** 2
        progress = 0.0
        while progress < 1 and not self._deadline.passed:
            progress = anneal(
                *(level.graph, level.nets, self.state, self._links, *prices),
                *(stiffness, tag_stiffness, hot, cold, progress, 1 / most_sweeps, float(work)),
                *(LOSSES, int(self._rng.random() * 2**RANDOM_BITS)),
            )
