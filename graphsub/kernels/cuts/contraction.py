"""Merge the vertices of a graph: those that share a label, and flat pairs along its paths."""

import numpy as np

from graphsub.arrays import Floats, Ids, Ints
from graphsub.kernels.cuts.orderings import signed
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


@kernel
def merge_along_paths(
    start: Ints,
    head: Index,
    weight: Floats,
    loop: int,
    ends: Ids,
    weights: Floats,
    last: Ids,
    following: Ids,
    merges: Ids,
    costs: Floats,
) -> int:
    """Merge vertices of at most two edges, whenever one edge holds half the degree of both ends.

    Half the degree of one end is enough to merge it into the `loop`. Two blocks remain at least.
    A block goes by its first vertex, from which `following` chains the members; `last` is its last
    one, and -1 for the other vertices. Each row of `merges` gets the first and the last vertex of a
    new block other than the loop, and `costs` its degree. Return the number of rows.
    """
    n, rows = len(last), 0
    for v in range(n):
        last[v], following[v], ends[v], weights[v] = v, -1, -1, 0.0
        if start[v + 1] - start[v] <= 2 and v != loop:
            for arc in range(start[v], start[v + 1]):
                ends[v, arc - start[v]], weights[v, arc - start[v]] = head[arc], weight[arc]
    left = n
    # A merge changes only the merged block's heavier edge, so only that block is tried again.
    for tried in range(n):
        u = tried
        while last[u] >= 0 and left > 2:
            side = 0 if weights[u, 0] >= weights[u, 1] else 1
            v, heavy = ends[u, side], weights[u, side]
            if v < 0 or heavy == 0:
                break
            if v == loop:
                kept, gone, moved = v, np.int32(u), ends[u, 1 - side]
            elif ends[v].max() >= 0 and heavy >= weights[v].max():
                far = 1 if ends[v, 0] == u else 0
                kept, gone, moved = np.int32(u), v, ends[v, far]
                ends[u, side], weights[u, side] = moved, weights[v, far]
                if moved == u:  # they were a whole ring
                    ends[u], weights[u] = -1, 0.0
                merges[rows, 0], merges[rows, 1], costs[rows] = u, last[v], weights[u].sum()
                rows += 1
            else:
                break
            following[last[kept]], last[kept], last[gone], left = gone, last[gone], -1, left - 1
            if moved >= 0:
                for at in range(2):
                    if ends[moved, at] == gone:
                        ends[moved, at] = kept
                if kept == loop:
                    u = signed(moved)
    return rows


@kernel
def follow_chains(last: Ids, following: Ids, rank: Ints, labels: Ids) -> int:
    """Number the vertices block by block, and the blocks. Return how many there are."""
    position = blocks = 0
    for first in range(len(last)):
        v = first if last[first] >= 0 else -1
        while v >= 0:
            rank[v], labels[v], position = position, blocks, position + 1
            v = following[v]
        blocks += last[first] >= 0
    return blocks
