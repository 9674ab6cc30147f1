"""Gusfield's step, which turns one minimum cut into one edge of a cut tree, and a run of them."""

import numpy as np

from graphsub.arrays import Floats, Ids, Ints
from graphsub.kernels.cuts.local_flow import BEGIN, END, WORK, Flow, send
from graphsub.kernels.heap import Index, pop, set_key
from graphsub.kernels.jit import kernel

# Rows of `tree`. A vertex hangs on a HOOK, which has an OWNER, its parent; and it has its OWN hook.
# So two vertices swap all their children in one step. Roots hang on the last hook, owned by -1.
HOOK, OWNER, OWN = range(3)
# Rows of `groups`: each node's GROUP, its NEXT member in a ring, the group's SIZE, and the PARTNER
# to which a vertex's minimum cut was taken.
GROUP, NEXT, SIZE, PARTNER = range(4)


@kernel
def plant_stars(tree: Ints, order: Index, block: Ids) -> int:
    """Hang each block on its first vertex in `order`. Keep the others there, and count them."""
    n, leaves = len(order), 0
    centre = tree[OWN]  # by block, until the stars stand
    for v in range(n):
        centre[v], tree[OWNER, v] = n, v
    for v in order:
        tree[HOOK, v] = centre[block[v]]
        if centre[block[v]] == n:
            centre[block[v]] = v
        else:
            order[leaves], leaves = v, leaves + 1
    for v in range(n):
        tree[OWN, v] = v
    tree[OWNER, n] = -1
    return leaves


@kernel
def split(tree: Ints, cost: Floats, s: int, side: Index, holds_s: bool, value: float) -> None:
    """Record a minimum cut between `s` and its parent, given by either `side`.

    The parent's other neighbours go with `s` if they lie on its side.
    """
    t = tree[OWNER, tree[HOOK, s]]
    above, old, new = tree[OWNER, tree[HOOK, t]], tree[OWN, t], tree[OWN, s]
    holds_above = False
    for v in side:
        holds_above |= v == above
        if v < len(cost) and tree[HOOK, v] == old:
            tree[HOOK, v] = new
    if not holds_s:
        tree[OWN, s], tree[OWNER, old], tree[OWN, t], tree[OWNER, new] = old, s, new, t
    tree[HOOK, s], cost[s] = tree[OWN, t], value
    if above >= 0 and holds_above == holds_s:
        tree[HOOK, s], tree[HOOK, t] = tree[HOOK, t], tree[OWN, s]
        cost[s], cost[t] = cost[t], value


@kernel
def split_by_flows(
    flow: Flow,
    tree: Ints,
    cost: Floats,
    order: Index,
    degree: Floats,
    groups: Ids,
    heap: Index,
    keys: Floats,
    place: Index,
    done: int,
    waiting: int,
    budget: int,
    patience: int,
) -> tuple[int, int, bool]:
    """Split off the vertices of `order`, by falling `degree`, until about `budget` arcs are read.

    No cut below the degree of s separates its parent from the vertices that earlier cuts have shown
    to be that well connected to it. So they all absorb its flow, which keeps paths short. The heap
    holds the `waiting` cuts that are too cheap to join two groups yet.

    Return how many vertices are done, `waiting`, and whether the next one's flow was given up after
    reading `patience` arcs.
    """
    group, queue, counters = groups[GROUP], flow.queue, flow.counters
    counters[WORK] = 0
    if done == 0:
        for v in range(len(group)):
            group[v], groups[NEXT, v], groups[SIZE, v] = v, v, 1
    for position in range(done, len(order)):
        if counters[WORK] > budget:
            return position, waiting, False
        s = np.int64(order[position])
        while waiting > 0 and keys[1] >= degree[s]:
            u = pop(heap, keys, place, waiting)
            waiting -= 1
            small, large = group[u], group[groups[PARTNER, u]]
            if groups[SIZE, small] > groups[SIZE, large]:
                small, large = large, small
            groups[SIZE, large] += groups[SIZE, small]
            v = small
            while group[v] != large:
                group[v], v = large, groups[NEXT, v]
            groups[NEXT, small], groups[NEXT, large] = groups[NEXT, large], groups[NEXT, small]
        t = groups[PARTNER, s] = tree[OWNER, tree[HOOK, s]]
        value = degree[s]
        missing = send(flow, group, np.int64(group[t]), s, t, value, patience)
        if missing < 0:
            return position, waiting, True
        if missing > 0:
            side, holds_s = queue[counters[BEGIN] : counters[END]], counters[BEGIN] == 0
            # Adding up the cut's own arcs keeps the digits that a heavy degree would cancel.
            value, stamp = 0.0, flow.seen[side[0]]
            for v in side:
                for arc in range(flow.start[v], flow.start[v + 1]):
                    if flow.seen[flow.head[arc]] != stamp:
                        value += flow.capacity[arc if holds_s else np.int64(flow.reverse[arc])]
        else:
            queue[0], side, holds_s = s, queue[:1], True
        split(tree, cost, s, side, holds_s, value)
        waiting = set_key(heap, keys, place, waiting, s, value)
    return len(order), waiting, False
