"""Grow sets of vertices that no cheap cut of a directed network separates.

Arc a leaves ``tail[a]``, its reverse is a ^ 1, and the arcs leaving v are
``arcs[start[v]:start[v + 1]]``. Cuts must have the same value in both directions.
"""

import numpy as np
from numpy.typing import NDArray

from graphsub.kernels.jit import kernel

Mask = NDArray[np.bool_]
Ints = NDArray[np.int64]
Ids = NDArray[np.int32]
Floats = NDArray[np.float64]

# The rows of the table `marks`, which has one column a node and starts as all -1.
CORE, MET, REFUSED, SEARCH, PARENT, QUEUE, FRONTIER = range(7)
MARKS = 7


@kernel
def _carry(
    start: Ints,
    arcs: Ids,
    tail: Ids,
    capacity: Floats,
    residual: Floats,
    owner: Ids,
    marks: Ints,
    source: int,
    seed: int,
    bound: float,
    slack: float,
    work: int,
) -> int:
    """Put `source` in the core of `seed` if shortest augmenting paths carry `bound` there.

    Return the `work` left. Only the arcs whose `owner` is the seed hold any flow.
    """
    core, search, parent, queue = marks[CORE], marks[SEARCH], marks[PARENT], marks[QUEUE]
    carried = 0.0
    while work > 0:
        stamp = work = work - 1  # the work left only falls, so it names this search
        search[source], queue[0] = stamp, source
        taken, reached, end = 0, 1, -1
        while taken < reached and end < 0:
            u = queue[taken]
            taken += 1
            for at in range(start[u], start[u + 1]):
                work -= 1
                arc = arcs[at]
                v = tail[arc ^ 1]
                if search[v] == stamp:
                    continue
                if owner[arc >> 1] != seed:
                    owner[arc >> 1] = seed
                    residual[arc], residual[arc ^ 1] = capacity[arc], capacity[arc ^ 1]
                if residual[arc] > slack:
                    search[v], parent[v], queue[reached] = stamp, arc, v
                    reached += 1
                    if core[v] == seed:
                        end = v
                        break
        if end < 0:
            for i in range(reached):
                marks[REFUSED, queue[i]] = seed
            break
        amount, v = bound, end
        while v != source:
            amount, v = min(amount, residual[parent[v]]), tail[parent[v]]
        enough = carried + amount >= bound - slack
        amount, v = min(amount, bound - carried), end
        while v != source:
            residual[parent[v]] -= amount
            residual[parent[v] ^ 1] += amount
            v = tail[parent[v]]
        carried += amount
        if enough:
            core[source] = seed
            break
    return work


@kernel
def grow_cores(
    start: Ints,
    arcs: Ids,
    tail: Ids,
    capacity: Floats,
    residual: Floats,
    owner: Ids,
    marks: Ints,
    heavy: Mask,
    bound: float,
    slack: float,
    work: int,
    depth_first: bool,
) -> None:
    """Grow a core around each vertex in turn that has none, until the `work` is spent.

    Only the first nodes, one for each entry of `heavy`, are vertices, and only `heavy` ones join.
    A core keeps its flow from one vertex to the next, which keeps paths short. That is safe:
    all flow ends in the core, so it leaves a cut that holds no core vertex no more room.
    Room of up to `slack` counts as rounding error.
    """
    core, met, frontier = marks[CORE], marks[MET], marks[FRONTIER]
    network = start, arcs, tail, capacity, residual, owner
    for seed in range(len(heavy)):
        if core[seed] >= 0 or not heavy[seed]:
            continue
        core[seed], met[seed], frontier[0] = seed, seed, seed
        taken, reached = 0, 1
        while taken < reached and work > 0:
            if depth_first:
                reached -= 1
                u = frontier[reached]
            else:
                u = frontier[taken]
                taken += 1
            if u < len(heavy):
                if heavy[u] and core[u] < 0 and marks[REFUSED, u] != seed:
                    work = _carry(*network, marks, u, seed, bound, slack, work)
                if core[u] != seed:
                    continue
            for at in range(start[u], start[u + 1]):
                work -= 1
                v = tail[arcs[at] ^ 1]
                if met[v] != seed and capacity[arcs[at]] > 0:
                    met[v], frontier[reached] = seed, v
                    reached += 1
