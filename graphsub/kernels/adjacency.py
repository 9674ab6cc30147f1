"""Build and read a graph in CSR form.

The arcs leaving v are ``start[v]:start[v + 1]``, and each edge is stored as two arcs.
"""

import numpy as np

from graphsub.arrays import Floats, Ids, Ints, Mask
from graphsub.kernels.heap import Index
from graphsub.kernels.jit import kernel


@kernel
def count_arcs(edges: Index, start: Index) -> bool:
    """Make ``start[v + 1]`` the beginning of row v, from n + 2 zeros. Loops get no arcs.

    Return whether the edges are sorted and all point the same way, which rules out repeats.
    """
    previous, is_sorted, rising = np.int64(-1), True, 0
    for e in range(len(edges)):
        u, v = edges[e, 0], edges[e, 1]
        key = np.int64(u) << 32 | np.int64(v)
        previous, is_sorted, rising = key, is_sorted & bool(key > previous), rising + (u < v)
        start[np.uint64(u) + np.uint64(2)] += u != v
        start[np.uint64(v) + np.uint64(2)] += u != v
    total = np.uint32(0)
    for i in range(2, len(start)):
        total = start[i] = total + start[i]
    return is_sorted and (rising == 0 or rising == len(edges))


@kernel
def fill_arcs(edges: Index, weights: Floats, cursor: Index, head: Index, weight: Floats) -> None:
    """Sort `edges` into the rows that begin at `cursor`, which ends where the rows do.

    Without `weights`, `weight` is left alone.
    """
    weighted = len(weights) > 0
    for e in range(len(edges)):
        u, v = edges[e, 0], edges[e, 1]
        if u != v:
            out, back = cursor[u], cursor[v]
            cursor[u], cursor[v], head[out], head[back] = out + 1, back + 1, v, u
            if weighted:
                weight[out] = weight[back] = weights[e]


@kernel
def merge_parallel_arcs(start: Ints, head: Index, weight: Floats, add: bool, slot: Ids) -> int:
    """Merge repeats in place, adding their weights or keeping the first. Return the arcs left.

    `slot` holds n times -1. Nothing is written before the first repeat.
    """
    kept = begin = 0
    for u in range(len(start) - 1):
        row, end = kept, start[u + 1]
        for arc in range(np.uint64(begin), np.uint64(end)):
            v = head[arc]
            if slot[v] < row:
                slot[v] = kept
                if kept != np.int64(arc):
                    head[np.uint64(kept)], weight[np.uint64(kept)] = v, weight[arc]
                kept += 1
            elif add:
                weight[slot[v]] += weight[arc]
        begin, start[u + 1] = end, kept
    return kept


@kernel
def pair_arcs(
    start: Ints, head: Index, reverse: Index, cursor: Ints, arc_from: Index, entering: Index
) -> None:
    """Find each arc's reverse. `cursor` starts as a copy of `start`; the other two are scratch."""
    for v in range(len(cursor)):
        # The lower vertices have left their arcs into v in v's rows of `entering`.
        for row in range(np.uint64(start[v]), np.uint64(cursor[v])):
            arc_from[entering[row, 0]] = entering[row, 1]
        for arc in range(np.uint64(start[v]), np.uint64(start[v + 1])):
            u = head[arc]
            if u < v:
                reverse[arc], reverse[arc_from[u]] = arc_from[u], arc
            else:
                entering[np.uint64(cursor[u]), 0], entering[np.uint64(cursor[u]), 1] = v, arc
                cursor[u] += 1


@kernel
def induce(
    start: Ints,
    head: Ids,
    weight: Floats,
    members: Ints,
    position: Ids,
    new_start: Ints,
    new_head: Ids,
    new_weight: Floats,
) -> int:
    """Write the subgraph on `members`, where `position` is -1 outside. Return its arc count."""
    kept = 0
    for i in range(len(members)):
        new_start[i] = kept
        for arc in range(start[members[i]], start[members[i] + 1]):
            v = position[np.uint32(head[arc])]
            if v >= 0:
                new_head[kept], new_weight[kept] = v, weight[arc]
                kept += 1
    new_start[len(members)] = kept
    return kept


@kernel
def keep_inner_arcs(
    start: Ints,
    head: Ids,
    weight: Floats,
    region: Ids,
    new_start: Ints,
    new_head: Ids,
    new_weight: Floats,
) -> int:
    """Write the arcs whose ends share a region of 0 or more, and return their count."""
    kept = 0
    for u in range(len(region)):
        new_start[u] = kept
        if region[u] >= 0:
            for arc in range(np.uint64(start[u]), np.uint64(start[u + 1])):
                if region[np.uint32(head[arc])] == region[u]:
                    new_head[np.uint64(kept)], new_weight[np.uint64(kept)] = head[arc], weight[arc]
                    kept += 1
    new_start[len(region)] = kept
    return kept


@kernel
def add_up_degrees(start: Ints, weight: Floats, degree: Floats) -> None:
    for v in range(len(degree)):
        total = 0.0
        for arc in range(np.uint64(start[v]), np.uint64(start[v + 1])):
            total += weight[arc]
        degree[v] = total


@kernel
def cut_value(start: Ints, head: Ids, weight: Floats, side: Mask, inside: bool) -> float:
    """Return the weight that leaves the vertices whose `side` equals `inside`."""
    total = 0.0
    for u in range(len(side)):
        if side[u] == inside:
            for arc in range(np.uint64(start[u]), np.uint64(start[u + 1])):
                if side[np.uint32(head[arc])] != inside:
                    total += weight[arc]
    return total


@kernel
def add_cluster_cuts(start: Ints, head: Ids, weight: Floats, labels: Ints, cuts: Floats) -> None:
    """Add to `cuts` the weight that leaves each cluster."""
    for u in range(len(labels)):
        for arc in range(np.uint64(start[u]), np.uint64(start[u + 1])):
            if labels[np.uint32(head[arc])] != labels[u]:
                cuts[labels[u]] += weight[arc]


@kernel
def chain_gains(
    start: Ints, head: Ids, weight: Floats, order: Ints, joined: Mask, gains: Floats
) -> None:
    """Add to `gains` the change in the cut as each vertex of `order` joins."""
    for i, v in enumerate(order):
        for arc in range(start[v], start[v + 1]):
            gains[i] += -weight[arc] if joined[head[arc]] else weight[arc]
        joined[v] = True


@kernel
def flip_gains(start: Ints, head: Ids, weight: Floats, side: Mask, gains: Floats) -> None:
    """Add to `gains` the change in the cut if each vertex alone changed sides."""
    for v in range(len(side)):
        for arc in range(start[v], start[v + 1]):
            gains[v] += weight[arc] if side[head[arc]] == side[v] else -weight[arc]
