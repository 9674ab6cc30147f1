"""Make given labels feasible, at a small loss in the cut."""

import numpy as np

from graphsub.arrays import Index
from graphsub.kernels.heap import new_heap
from graphsub.kernels.search.random_bits import RANDOM_BITS
from graphsub.kernels.search.repair import repair_by_swaps, repair_greedily
from graphsub.partition.presets import Effort
from graphsub.partition.search.coarsening import carried_up, visiting_order
from graphsub.partition.search.level import Level, is_feasible
from graphsub.partition.search.quota_cores import core_image
from graphsub.partition.search.refinement.annealing import press
from graphsub.partition.search.refinement.refinement import Refinement
from graphsub.runtime import Deadline

ROUNDS = 8
# Tries at a swap: for each vertex, and in all.
SWAPS, MOST_SWAPS = 100, 200_000
# Among so few vertices, random swaps try nearly every pair.
SWAPS_SUFFICE = 64
# What a swap may add to the cut, round by round, in edges of mean weight.
SWAP_LOSSES = 0.0, 2.0, 4.0, 8.0, 32.0, np.inf, np.inf
# Where moves are scarce, mending a vertex's worth more outweighs so many edges.
THRIFT = 1e6
RETRY_WORK, MOST_RETRIES = 200_000, 12


def refine_by_rebalancing(partition: Refinement, effort: Effort) -> None:
    """Mend the loads as far as single moves and swaps can, unless those could disconnect."""
    level = partition.level
    if not level.k or level.connected:
        return
    if not level.has_divided_rows or not (level.coarse or press(partition)):
        rebalance(partition)


def rebalance(partition: Refinement, *, thrifty: bool = False, swaps: bool = True) -> bool:
    """Move vertices for as long as that mends something, then swap. Return whether all holds.

    The moves are those that cut least or, if `thrifty`, as few as it can find.
    """
    level, state, links, rng = partition.level, partition.state, partition.links, partition.rng
    thrift = THRIFT * level.mean_weight * thrifty
    for _ in range(ROUNDS):
        if is_feasible(state):
            return True
        heap, order = new_heap(level.n), visiting_order(level.n, rng)
        arrays = level.graph, level.nets, state, links, heap, order
        if not repair_greedily(*arrays, level.unit, thrift):
            break
    # Where all that is bounded in each cluster is a count, no swap mends anything.
    if swaps and not level.coarse and (np.ptp(level.size) or level.has_divided_rows):
        tries = min(SWAPS * level.n, MOST_SWAPS)
        for edges in SWAP_LOSSES:
            if is_feasible(state):
                break
            worst, bits = edges * level.mean_weight, int(rng.integers(2**RANDOM_BITS))
            repair_by_swaps(level.graph, level.nets, state, links, worst, tries, bits)
    return is_feasible(state)


def repair(level: Level, labels: Index, rng: np.random.Generator, deadline: Deadline) -> Index:
    """Return feasible labels near `labels` or, if this heuristic finds none, its first attempt.

    Where single moves get stuck, whole quotas move, and then some vertices at random. Past
    the `deadline`, only the first two are tried.
    """
    labels = np.where(level.fixed >= 0, level.fixed, labels).astype(np.uint32)
    k, first = level.k or int(labels.max()) + 1, None
    for attempt in range(int(np.clip(RETRY_WORK // level.work, 2, MOST_RETRIES))):
        if attempt >= 1 + level.quota.any() and deadline.passed:
            break
        if attempt > 1:
            shaken = (rng.random(level.n) < attempt / MOST_RETRIES) & (level.fixed < 0)
            labels[shaken] = rng.integers(k, size=int(shaken.sum()))
        if attempt % 2 and level.quota.any():
            image, count = core_image(level, labels, rng)
            cores, coarse = level.contracted(image, count), carried_up(labels, image, count)
            coarse = np.where(cores.fixed >= 0, cores.fixed, coarse).astype(np.uint32)
            rebalance(Refinement(cores, coarse, rng, Deadline()))
            labels = coarse[image]
        partition = Refinement(level, labels, rng, Deadline())
        presses = not attempt and level.has_divided_rows and level.n > SWAPS_SUFFICE
        if (presses and press(partition)) or rebalance(partition):
            return labels
        first = labels.copy() if first is None else first
    return labels if first is None else first
