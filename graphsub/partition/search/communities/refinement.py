"""Costs that add up a function of each cluster's cut and volume, and local search on them."""

from dataclasses import dataclass

import numpy as np

from graphsub.arrays import Floats
from graphsub.kernels.communities.connectivity import Forest, plant_forest
from graphsub.kernels.communities.refinement import (
    NORMALIZED,
    NOWHERE,
    Pass,
    Sums,
    add_up_cuts,
    refine_once,
)
from graphsub.kernels.heap import new_heap
from graphsub.kernels.search.links import BOUNDARY_END, trim_boundary
from graphsub.kernels.search.rows import Index
from graphsub.partition.search.coarsening import visiting_order
from graphsub.partition.search.level import Level, row_sums
from graphsub.runtime import Deadline

PASSES = 6
# A pass that gains less than this share of the cost is the last.
CONVERGED = 1e-4
LEAST_PATIENCE, MOST_PATIENCE = 20, 300


@dataclass(frozen=True)
class ClusterCost:
    """cut + resolution x volume^2 / total volume, or cut / volume if `resolution` is ``None``.

    Added up over the clusters, the first is (1 - modularity) x total volume, and at resolution 0
    twice the cut. The second is the normalized cut.
    """

    resolution: float | None

    def penalty(self, level: Level) -> float:
        """Return the cost as the kernels take it."""
        if self.resolution is None:
            return NORMALIZED
        return self.resolution and self.resolution / float(level.volume.sum())

    def of(self, level: Level, cuts: Floats, volumes: Floats) -> Floats:
        """Return the cost of each cluster."""
        if self.resolution is None:
            return cuts / np.where(volumes > 0, volumes, np.inf)
        return cuts + self.penalty(level) * volumes * volumes

    def total(self, level: Level, labels: Index) -> float:
        """Return the cost of a partition."""
        return float(self.of(level, *cuts_and_volumes(level, labels, int(labels.max()) + 1)).sum())


def cuts_and_volumes(level: Level, labels: Index, k: int) -> tuple[Floats, Floats]:
    cuts = np.zeros(k)
    add_up_cuts(level.graph, labels, cuts)
    return cuts, np.bincount(labels, level.volume, k).astype(np.float64)


def forest_of(level: Level, labels: Index, rng: np.random.Generator) -> Forest:
    """Return a forest with a random root in each connected piece of a cluster."""
    forest = Forest(np.full(level.n, -1, np.int32), np.empty(level.n, np.int32))
    plant_forest(level.graph, labels, visiting_order(level.n, rng), forest, np.empty_like(labels))
    return forest


def refine(
    level: Level,
    labels: Index,
    cost: ClusterCost,
    rng: np.random.Generator,
    deadline: Deadline,
    *,
    connected: bool,
) -> None:
    """Lower the cost of `labels` by passes of single moves. No demand that holds is broken."""
    n, may_open = level.n, level.k is None and not level.limits.least.any()
    k = level.k or int(labels.max()) + 1 + may_open
    state, links, degree = level.state(labels, k), level.links(k), row_sums(level.graph)
    forest = Forest(np.empty(0, np.int32), np.empty(0, np.int32))
    # Under modularity a vertex may gain by going to the smallest cluster, linked to it or not.
    roams = bool(cost.resolution) and not connected
    for _ in range(PASSES):
        if deadline.passed:
            return
        trim_boundary(level.graph, labels, links)
        end = int(links.counters[BOUNDARY_END])
        sums = Sums(cost.penalty(level), degree, level.volume, *cuts_and_volumes(level, labels, k))
        before = float(cost.of(level, sums.cut, sums.volume).sum())
        if connected:
            forest = forest_of(level, labels, rng)
        work = Pass(*new_heap(n), np.zeros(n, np.bool_), *np.empty((2, n), np.uint32))
        spare = int(sums.volume.argmin()) if roams else NOWHERE
        patience = min(max(end // 10, LEAST_PATIENCE), MOST_PATIENCE)
        arrays = level.graph, level.nets, state, links, sums, forest, work
        if refine_once(*arrays, spare, patience, 1e-11 * before) <= CONVERGED * before:
            return
