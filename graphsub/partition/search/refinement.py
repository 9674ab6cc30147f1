"""Local search on one level: FM passes and annealing."""

import numpy as np

from graphsub.kernels.heap import new_heap
from graphsub.kernels.search.annealing import LOSSES, anneal
from graphsub.kernels.search.fm import Scratch, fm_pass
from graphsub.kernels.search.links import BOUNDARY_END, cut_weight, trim_boundary
from graphsub.kernels.search.rows import LONGEST_CALL, RANDOM_BITS, Index
from graphsub.partition.search.level import Level
from graphsub.partition.search.repair import rebalance
from graphsub.runtime import Deadline

T = dict(stiff=0.7, tstiff=0.3, cold=0.25, pat=100, budget=20, hotexp=0.5, lpat=20, lb=8, mingain=2)


class Refiner:
    """A partition of one level under local search. It changes `labels` in place."""

    def __init__(
        self, level: Level, labels: Index, rng: np.random.Generator, deadline: Deadline
    ) -> None:
        self._level, self._rng, self._deadline = level, rng, deadline
        self.state = level.state(labels)
        self._links = level.links(len(self.state.load))
        trim_boundary(level.graph, labels, self._links)
        weight = level.graph.weight[:: 1 + len(level.graph.weight) // 4096]
        self._edge = float(weight.sum()) / max(len(weight), 1)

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

    def fm(self, passes: int, *, local: bool = False) -> None:
        """Run FM from the whole boundary at once, or from a few of its vertices at a time."""
        level, n = self._level, self._level.n
        heap, space = new_heap(n), np.empty((6, n + 1), np.uint32)
        last_parked = np.empty(len(self.state.load), np.uint32)
        scratch = Scratch(space[0], space[1], space[2], last_parked, space[3], space[4], space[5])
        for _ in range(passes):
            seeds = self._rng.permutation(self.boundary)
            if self._deadline.passed or not len(seeds):
                return
            space[:2] = 0
            batch, patience = n, min(max(len(seeds) // 5, 25), T["pat"])
            if local:
                batch, patience = T["lb"], T["lpat"]
            budget = min(T["budget"] * level.work + 100_000, 16 * LONGEST_CALL)
            arrays = level.graph, level.nets, self.state, self._links, heap, scratch
            if fm_pass(*arrays, seeds, batch, patience, budget) <= T['mingain'] * 1e-3 * self._edge * len(seeds):
                return

    def anneal(self, heat: float, work: float, most_sweeps: int) -> None:
        """Cool down from `heat`, in about `work` steps. The result may break sizes and quotas."""
        level = self._level
        degree = len(level.graph.head) / level.n
        hot, cold = heat * self._edge * degree ** T["hotexp"], T["cold"] * heat * self._edge
        prices = np.zeros(len(self.state.load)), np.zeros(len(level.quota))
        stiffness = T["stiff"] * hot / level.unit**2
        tag_stiffness = T["tstiff"] * hot * (level.n / level.count.sum()) ** 2
        progress = 0.0
        while progress < 1 and not self._deadline.passed:
            progress = anneal(
                *(level.graph, level.nets, self.state, self._links, *prices),
                *(stiffness, tag_stiffness, hot, cold, progress, 1 / most_sweeps, float(work)),
                *(LOSSES, int(self._rng.random() * 2**RANDOM_BITS)),
            )
