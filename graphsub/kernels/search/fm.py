"""Fiduccia-Mattheyses refinement of k clusters, through feasible partitions only."""

from typing import NamedTuple

import numpy as np

from graphsub.arrays import Floats, Mask
from graphsub.kernels.heap import pop, set_key
from graphsub.kernels.search.links import Links, Nets, link, relocate
from graphsub.kernels.search.rows import Index, Rows, loop
from graphsub.kernels.search.state import State, may_enter, may_leave


class Scratch(NamedTuple):
    """By vertex or by move, but for `last_parked`, which is by cluster."""

    locked: Mask  # all false at first, like the next
    parked: Mask
    parked_next: Index  # the vertices that wait for room in a cluster form a ring
    last_parked: Index
    pending: Index  # n + 1 places for the vertices to rate
    moved: Index
    source: Index


@loop
def fm_pass(
    graph: Rows,
    nets: Nets | None,
    state: State,
    links: Links,
    heap: tuple[Index, Floats, Index],
    scratch: Scratch,
    seeds: Index,
    patience: int,
    budget: int,
) -> float:
    """Make the best move again and again, each vertex once, from `seeds` outward. Return the gain.

    After `patience` moves without a new best, or `budget` steps, those since the best are undone.
    """
    items, keys, place = heap
    locked, parked, parked_next, last_parked, pending, moved, source = scratch
    label, table, n, waiting = state.label, links.table, len(state.label), len(seeds)
    for at in range(waiting):
        pending[at] = seeds[at]
    for c in range(len(last_parked)):
        last_parked[c] = n
    size, moves, kept, gain, best_gain = 0, 0, 0, 0.0, 0.0
    while (waiting or size) and moves - kept < patience and budget > 0:
        popped = waiting == 0
        if popped:
            v = np.uint32(pop(items, keys, place, size))
            size -= 1
        else:
            waiting -= 1
            v = pending[waiting]
        if locked[v] or not may_leave(state, v):
            continue
        own = label[v]
        row, first, last = link(graph, nets, label, links, v)
        budget -= 8 + last - first
        best, target, blocked, wanted = 0.0, own, 0.0, own
        for at in range(first, last):
            c = links.cluster[at]
            strength = table[np.uint64(row + c)]
            if c == own or strength < best or (strength == 0 and nets is None):
                continue
            if not may_enter(state, v, c):
                if strength > blocked:
                    blocked, wanted = strength, c
            elif strength > best or target == own or state.load[c] < state.load[target]:
                best, target = strength, c
        # A vertex is first rated by its wish. When its turn comes, it waits for room there.
        key = best - table[row + own]
        if blocked > best and not parked[v]:
            if not popped:
                key, target = blocked - table[row + own], wanted
            else:
                parked[v], tail = True, last_parked[wanted]
                parked_next[v] = v if tail == n else parked_next[tail]
                if tail != n:
                    parked_next[tail] = v
                last_parked[wanted] = v
        if target == own:
            continue
        if not popped or (size and key < keys[1]):
            size = set_key(items, keys, place, size, int(np.int64(v)), key)
            continue

        relocate(graph, state, links, v, target)
        locked[v], moved[moves], source[moves] = True, v, own
        moves += 1
        gain += key
        if gain > best_gain:
            kept, best_gain = moves, gain
        tail = last_parked[own]
        if tail != n:
            pending[0], waiting = parked_next[tail], 1
            parked_next[tail] = parked_next[pending[0]]
            if pending[0] == tail:
                last_parked[own] = n
        for arc in range(graph.start[v], graph.start[v + 1]):
            u = graph.head[arc]
            budget -= 2
            if label[u] == target or locked[u]:
                continue
            if nets is None and place[u]:  # an upper bound will do, as a pop rates anew
                raised = keys[place[u]] + graph.weight[arc] * (1 + (label[u] == own))
                set_key(items, keys, place, size, int(np.int64(u)), raised)
            else:
                pending[waiting] = u
                waiting += 1
    for at in range(moves - 1, kept - 1, -1):
        relocate(graph, state, links, moved[at], source[at])
    for at in range(1, size + 1):
        place[items[at]] = 0
    return best_gain
