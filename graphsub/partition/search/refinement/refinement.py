"""A partition of one level under local search, which the refiners share."""

import numpy as np

from graphsub.arrays import Index
from graphsub.kernels.search.links import BOUNDARY_END, trim_boundary
from graphsub.kernels.search.nets import cost_of_nets
from graphsub.partition.search.level import Generator, Level, is_feasible
from graphsub.runtime import Deadline

SAMPLE = 1000  # of the boundary's vertices


class Refinement:
    """The sums and links for labels, which refiners change in place."""

    def __init__(self, level: Level, labels: Index, rng: Generator, deadline: Deadline) -> None:
        self.level, self.labels, self.rng, self.deadline = level, labels, rng, deadline
        may_open = level.k is None and not level.limits.least.any()
        self.k = level.k or int(labels.max()) + 1 + may_open
        self.state = level.state(labels, self.k)
        self.links = level.links(self.state)
        self.prices = np.zeros(self.k), np.zeros(len(self.state.held) + 1)  # of the annealing
        self._saved: tuple[float, Index] | None = None

    @property
    def boundary(self) -> Index:
        return self.links.boundary[: self.links.counters[BOUNDARY_END]]

    def typical_cut_edge(self) -> float:
        """Return the geometric mean weight of a sample of the cut edges, or else of any edge."""
        (start, head, weight), step = self.level.graph, 1 + len(self.boundary) // SAMPLE
        vertices = self.boundary[::step][self.level.arc_counts[self.boundary[::step]] > 0]
        arcs = start[vertices] + np.arange(len(vertices)) % self.level.arc_counts[vertices]
        cut = weight[arcs[self.labels[head[arcs]] != self.labels[vertices]]]
        return float(np.exp(np.log(np.abs(cut)).mean())) if len(cut) else self.level.mean_weight

    def trim_boundary(self) -> None:
        trim_boundary(self.level.graph, self.level.nets, self.labels, self.links)

    def save(self) -> None:
        """Keep the labels if they are feasible. A refiner that may lose calls this first."""
        if is_feasible(self.state):
            self._saved = self._cut(), self.labels.copy()

    def better_saved(self) -> Index | None:
        """Return the saved labels, if those now are infeasible or cut more."""
        if self._saved is None or (is_feasible(self.state) and self._cut() <= self._saved[0]):
            return None
        return self._saved[1]

    def _cut(self) -> float:
        if self.level.nets is not None:
            return cost_of_nets(self.level.nets, self.links.counts)
        return self.level.graph.cut_weight(self.labels, self.boundary)
