"""Local search on one level: FM passes and annealing."""

import numpy as np

from graphsub.kernels.heap import new_heap
from graphsub.kernels.search.annealing import LOSSES, anneal
from graphsub.kernels.search.fm import Scratch, fm_pass
from graphsub.kernels.search.links import BOUNDARY_END, trim_boundary
from graphsub.kernels.search.rows import RANDOM_BITS, Index
from graphsub.partition.search.level import Level
from graphsub.partition.search.repair import rebalance
from graphsub.runtime import Deadline

T = dict(stiff=0.3, tstiff=0.3, cold=0.25, pat=200, budget=20, hotexp=0.5, lpat=20, lb=8)
# No kernel call takes more than about this many steps, so that Ctrl-C and time limits are heard.
LONGEST_CALL = 10_000_000


class Refiner:
    """A partition of one level under local search. It changes `labels` in place."""

    def __init__(
        self, level: Level, labels: Index, rng: np.random.Generator, deadline: Deadline
    ) -> None:
        self._level, self._rng, self._deadline = level, rng, deadline
        self.state = level.state(labels)
        self._links = level.links(len(self.state.load))
        self._trim()

    def _trim(self) -> None:
        self._cut = trim_boundary(self._level.graph, self.state.label, self._links)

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
            budget = min(T["budget"] * level.work + 100_000, 8 * LONGEST_CALL)
            arrays = level.graph, level.nets, self.state, self._links, heap, scratch
            if fm_pass(*arrays, seeds, batch, patience, budget) <= 0.002 * self._cut:
                return

    def anneal(self, heat: float, work: float, most_sweeps: int) -> None:
        """Cool down from `heat`, in about `work` steps. The result may break sizes and quotas."""
        level, boundary = self._level, self.boundary
        if not len(boundary):
            return
        graph = level.graph
        degree = float(np.mean(graph.start[boundary + 1] - graph.start[boundary]))
        edge = float(graph.weight[:: 1 + len(graph.weight) // 4096].mean())
        hot = heat * edge * degree ** T["hotexp"]
        cold = T["cold"] * heat * edge
        price, tag_price = np.zeros(len(self.state.load)), np.zeros(len(level.quota))
        stiffness = T["stiff"] * hot / level.unit**2
        tag_stiffness = T["tstiff"] * hot * (level.n / level.count.sum()) ** 2
        done, sweep_work = 0.0, 3.0 * len(boundary)
        while done < 1 and not self._deadline.passed:
            pace = max(sweep_work / work, 1 / most_sweeps)
            sweeps = int(
                min(max(0.1 / pace, 4), 1 + LONGEST_CALL / sweep_work, 1 + (1 - done) / pace)
            )
            temperatures = hot + (cold - hot) * np.minimum(
                done + pace * np.arange(1, sweeps + 1), 1
            )
            steps = anneal(
                *(graph, level.nets, self.state, self._links, price, tag_price),
                *(stiffness, tag_stiffness, temperatures, LOSSES),
                int(self._rng.integers(2**RANDOM_BITS)),
            )
            done, sweep_work = done + sweeps * pace, steps / sweeps + 1
            self._trim()
