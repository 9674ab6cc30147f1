"""The two vertex orders of a hypergraph, on the arrays of `Incidence`.

Both keep the waiting vertices in a binary heap by least key; `place` is -1 for the others.
"""

import numpy as np
from numpy.typing import NDArray

from graphsub.kernels.jit import kernel

Ints = NDArray[np.int64]
Ids = NDArray[np.int32]
Floats = NDArray[np.float64]


@kernel
def _rise(heap: Ints, place: Ints, key: Floats, at: int) -> None:
    """Move the vertex at position `at` up as far as its key allows."""
    v = heap[at]
    while at > 0 and key[heap[(at - 1) >> 1]] > key[v]:
        heap[at] = heap[(at - 1) >> 1]
        place[heap[at]] = at
        at = (at - 1) >> 1
    heap[at], place[v] = v, at


@kernel
def _pop(heap: Ints, place: Ints, key: Floats, size: int) -> int:
    """Remove and return the top of a heap of `size` vertices."""
    top, last = heap[0], heap[size - 1]
    at, child = 0, 1
    while child < size - 1:
        if child + 2 < size and key[heap[child + 1]] < key[heap[child]]:
            child += 1
        if key[heap[child]] >= key[last]:
            break
        heap[at] = heap[child]
        place[heap[at]] = at
        at, child = child, 2 * child + 1
    heap[at], place[last] = last, at
    place[top] = -1
    return int(top)


@kernel
def maximum_adjacency_order(
    pin_start: Ints,
    pin: Ids,
    weight: Floats,
    start: Ints,
    incident: Ids,
    bound: float,
    heap: Ints,
    place: Ints,
    key: Floats,
    waiting_pins: Ints,
    order: Ints,
    prefix: Floats,
) -> None:
    """Take each time the vertex whose hyperedges into the prefix weigh most, up to `bound`.

    `key` starts as zeros and ends as minus that weight; `prefix` gets each prefix's cut, roughly.
    `heap` starts with the first vertex, and `waiting_pins` as the size of each hyperedge.
    """
    n = len(order)
    cut = 0.0
    for i in range(n):
        v = order[i] = _pop(heap, place, key, n - i)
        for e in incident[start[v] : start[v + 1]]:
            if waiting_pins[e] == pin_start[e + 1] - pin_start[e]:
                cut += weight[e]
                for u in pin[pin_start[e] : pin_start[e + 1]]:
                    if place[u] >= 0 and -key[u] < bound:
                        key[u] = max(key[u] - weight[e], -bound)
                        _rise(heap, place, key, place[u])
            waiting_pins[e] -= 1
            if waiting_pins[e] == 0:
                cut -= weight[e]
        prefix[i] = cut


@kernel
def peel_to_flat_pair(
    pin_start: Ints,
    pin: Ids,
    weight: Floats,
    start: Ints,
    incident: Ids,
    heap: Ints,
    place: Ints,
    key: Floats,
    summed: Floats,
    waiting_pins: Ints,
) -> None:
    """Remove the vertex of least remaining degree until `heap` starts with the last two.

    A hyperedge counts in full while it has all its pins, half until only one is left, and then
    not at all. `key` and `summed` start as the degrees; `heap` as the vertices sorted by them.
    """
    for size in range(len(heap), 2, -1):
        v = _pop(heap, place, key, size)
        for e in incident[start[v] : start[v + 1]]:
            waiting_pins[e] -= 1
            opened = waiting_pins[e] + 1 == pin_start[e + 1] - pin_start[e]
            closed = waiting_pins[e] == 1
            if not (opened or closed):
                continue
            for u in pin[pin_start[e] : pin_start[e + 1]]:
                if place[u] < 0:
                    continue
                before = key[u]
                key[u] -= weight[e] if opened and closed else weight[e] / 2
                # What a heavy hyperedge leaves behind is rounding error, so add up afresh.
                if key[u] < summed[u] / 16:
                    total = 0.0
                    for d in incident[start[u] : start[u + 1]]:
                        if waiting_pins[d] == pin_start[d + 1] - pin_start[d]:
                            total += weight[d]
                        elif waiting_pins[d] > 1:
                            total += weight[d] / 2
                    key[u] = summed[u] = min(total, before)
                _rise(heap, place, key, place[u])
