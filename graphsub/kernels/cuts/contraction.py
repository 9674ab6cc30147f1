"""Merge the vertices of a graph that share a label."""

import numpy as np

from graphsub.arrays import Floats, Ids, Ints
from graphsub.kernels.heap import Index
from graphsub.kernels.jit import kernel


@kernel
def link_members(start: Ints, labels: Index, first: Ids, following: Ids, volume: Index) -> None:
    """Chain each block's members from `first`, which starts as -1, and add up their arc counts."""
    for v in range(len(labels) - 1, -1, -1):
        block = labels[v]
        following[v], first[block] = first[block], v
        volume[block] += start[v + 1] - start[v]


@kernel
def contract(
    start: Ints,
    head: Index,
    weight: Floats,
    labels: Index,
    first: Ids,
    following: Ids,
    giant: int,
    slot: Ids,
    new_start: Ints,
    new_head: Index,
    new_weight: Floats,
) -> int:
    """Write the graph of the blocks, and return its arc count. `slot` starts as -1.

    The members of `giant`, often most of the graph, are never read: its row mirrors the others.
    """
    count = len(first)
    kept = giant_arcs = 0
    for block in range(count):
        row = new_start[block] = kept
        v = first[block] if block != giant else -1
        while v >= 0:
            for arc in range(np.uint64(start[v]), np.uint64(start[v + 1])):
                other = labels[head[arc]]
                if other == block:
                    continue
                if slot[other] < row:
                    slot[other] = kept
                    new_head[np.uint64(kept)], new_weight[np.uint64(kept)] = other, weight[arc]
                    kept += 1
                else:
                    new_weight[np.uint32(slot[other])] += weight[arc]
            v = following[v]
        # `first` now tells where this block's arc to the giant is.
        first[block] = slot[giant] if slot[giant] >= row else -1
        giant_arcs += first[block] >= 0
    new_start[count] = kept

    gap = new_start[giant]
    for arc in range(kept - 1, gap - 1, -1):
        new_head[arc + giant_arcs], new_weight[arc + giant_arcs] = new_head[arc], new_weight[arc]
    for block in range(count):
        if block >= giant:
            new_start[block + 1] += giant_arcs
        if first[block] >= 0:
            new_head[gap] = block
            new_weight[gap] = new_weight[first[block] + (giant_arcs if block > giant else 0)]
            gap += 1
    return kept + giant_arcs
