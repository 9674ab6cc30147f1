"""The strategy for the least cut of a few vertices: many annealed restarts, and no levels.

It does better there than coarsening, and leaves most of the kernels uncompiled.
"""

import numpy as np

from graphsub.kernels.search.rows import Index
from graphsub.partition.search.level import Level
from graphsub.partition.search.refinement import Refiner
from graphsub.partition.search.repair import repair
from graphsub.runtime import Deadline

SMALL = 64
# By effort: the starts, and the rounds of two children.
COUNTS = {"fast": (6, 4), "default": (32, 45), "strong": (100, 200)}
SWEEPS, COLD = 100, 0.05
# Each run draws its heat and stiffness, as the right ones vary from case to case.
LEAST_HEAT, MOST_HEAT, LEAST_STIFF = 0.04, 0.6, 0.2
# It ends with a descent through feasible partitions.
QUENCH_HEAT, WALL = 0.01, 1e6


class Restarts:
    """See `Strategy`."""

    def __init__(self, effort: str, deadline: Deadline) -> None:
        self.starts, self.cycles = COUNTS[effort]
        self._deadline = deadline

    def cost(self, level: Level, labels: Index) -> float:
        return level.cut(labels)

    def start(self, level: Level, rng: np.random.Generator) -> Index:
        """Anneal random labels, or clusters grown from one vertex each."""
        k = len(level.limits.most)
        if rng.random() < 0.5:
            return self._annealed(level, rng.integers(k, size=level.n).astype(np.uint32), rng)
        labels = np.full(level.n, rng.integers(k), np.uint32)
        labels[rng.integers(level.n, size=k)] = np.arange(k)
        return self._annealed(level, labels, rng)

    def recombine(self, level: Level, parents: list[Index], rng: np.random.Generator) -> Index:
        """Merge one cluster into another, and put a random vertex or a mate's cluster there."""
        labels, mate = parents[0].copy(), parents[rng.integers(len(parents))]
        gone, heir = rng.integers(len(level.limits.most), size=2)
        labels[labels == gone] = heir
        seed = rng.integers(level.n)
        labels[mate == mate[seed] if rng.random() < 0.3 else seed] = gone
        return self._annealed(level, labels, rng)

    def finish(self, level: Level, labels: Index, rng: np.random.Generator) -> Index | None:
        return repair(level, labels, rng)

    def _annealed(self, level: Level, labels: Index, rng: np.random.Generator) -> Index:
        labels = np.where(level.fixed >= 0, level.fixed, labels).astype(np.uint32)
        refiner = Refiner(level, labels, rng, self._deadline)
        refiner.rebalance()
        heat = LEAST_HEAT * (MOST_HEAT / LEAST_HEAT) ** rng.random()
        refiner.anneal(heat, np.inf, SWEEPS, COLD, LEAST_STIFF ** rng.random())
        if refiner.rebalance():
            refiner.anneal(QUENCH_HEAT, np.inf, SWEEPS // 5, COLD, WALL)
        return labels
