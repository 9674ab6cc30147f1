"""Bunch the vertices of a partitioned graph or hypergraph, for a V-cycle to contract."""

import numpy as np
from numpy.typing import NDArray

from graphsub.kernels.jit import kernel

Ints = NDArray[np.int64]
Ids = NDArray[np.int32]
Floats = NDArray[np.float64]

# A larger net says little about which pins belong together, and rating it would be quadratic.
LARGE_NET = 100


@kernel
def gather(
    start: Ints,
    head: Ids,
    weight: Floats,
    pin_start: Ints,
    pins: Ids,
    net_weight: Floats,
    net_start: Ints,
    nets: Ids,
    size: Floats,
    label: Ints,
    order: Ints,
    heaviest: float,
    bunch: Ints,
    load: Floats,
    link: Floats,
    linked: Ints,
) -> None:
    """One round of label propagation inside blocks: each vertex joins its closest bunch.

    `load` holds the bunches' sizes, which stay within `heaviest`. `link` is n zeros.
    """
    for v in order:
        found = 0
        for arc in range(start[v], start[v + 1]):
            u = head[arc]
            if label[u] == label[v] and weight[arc] > 0:
                if link[bunch[u]] == 0:
                    linked[found] = bunch[u]
                    found += 1
                link[bunch[u]] += weight[arc]
        for i in range(net_start[v], net_start[v + 1]):
            begin, end = pin_start[nets[i]], pin_start[nets[i] + 1]
            share = net_weight[nets[i]] / (end - begin - 1)
            if end - begin > LARGE_NET or share == 0:
                continue
            for j in range(begin, end):
                u = pins[j]
                if u != v and label[u] == label[v]:
                    if link[bunch[u]] == 0:
                        linked[found] = bunch[u]
                        found += 1
                    link[bunch[u]] += share
        best, closest = 0.0, bunch[v]
        load[closest] -= size[v]
        for j in range(found):
            other = linked[j]
            if link[other] > best and load[other] + size[v] <= heaviest:
                best, closest = link[other], other
            link[other] = 0.0
        bunch[v] = closest
        load[closest] += size[v]
