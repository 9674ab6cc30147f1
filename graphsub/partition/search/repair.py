"""Make given labels feasible, at a small loss in the cut."""

import numpy as np

from graphsub.kernels.heap import new_heap
from graphsub.kernels.search.links import Links
from graphsub.kernels.search.repair import repair_greedily
from graphsub.kernels.search.rows import Index
from graphsub.kernels.search.state import State
from graphsub.partition.search.coarsening import visiting_order
from graphsub.partition.search.level import Level, is_feasible

ROUNDS = 8


def rebalance(level: Level, state: State, links: Links, rng: np.random.Generator) -> bool:
    """Move single vertices for as long as that mends something. Return whether all holds."""
    for _ in range(ROUNDS):
        if is_feasible(state):
            return True
        heap, order = new_heap(level.n), visiting_order(level.n, rng)
        if not repair_greedily(level.graph, level.nets, state, links, heap, order, level.unit):
            return False
    return is_feasible(state)


def repair(level: Level, labels: Index, rng: np.random.Generator) -> Index | None:
    """Return feasible labels near `labels`, or ``None`` if this heuristic finds none."""
    labels = np.where(level.fixed >= 0, level.fixed, labels).astype(np.uint32)
    state = level.state(labels)
    return labels if rebalance(level, state, level.links(len(state.load)), rng) else None
