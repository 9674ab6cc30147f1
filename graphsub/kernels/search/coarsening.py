"""Cluster the vertices along heavy edges, for the search to contract."""

from typing import NamedTuple

import numpy as np

from graphsub.arrays import CSR, Floats, Ids, Index, Ints
from graphsub.kernels.jit import loop, signed, step
from graphsub.kernels.search.nets import Nets, size_of

# A vertex rates at most so many pins of each of its nets.
RATED_PINS = 12


class Clusters(NamedTuple):
    """Each cluster is named after a vertex, its leader. The last four arrays are by leader."""

    leader: Index  # by vertex
    members: Index
    load: Floats
    fixed: Ids
    conflicts: Ints  # one bit for each exclusive row, modulo 63; both are empty if nothing is asked


@step
def _may_join(clusters: Clusters, v: int, other: int) -> bool:
    fixed, conflicts = clusters.fixed, clusters.conflicts
    if not len(fixed):
        return True
    return bool(fixed[v] == fixed[other] and not conflicts[v] & conflicts[other])


@step
def _join(clusters: Clusters, v: int, other: int) -> None:
    clusters.leader[v], clusters.members[v] = other, 0
    clusters.members[other] += 1
    clusters.load[other] += clusters.load[v]
    if len(clusters.fixed):
        clusters.conflicts[other] |= clusters.conflicts[v]


@loop
def cluster_vertices(
    graph: CSR,
    nets: Nets | None,
    offset: int,
    region: Index,
    order: Index,
    heaviest: float,
    greedy: bool,
    fewest: int,
    clusters: Clusters,
    link: Floats,
    linked: Index,
    favourite: Index,
) -> int:
    """Let each vertex that is still alone join a neighbour's cluster. Return how many remain.

    It takes the cluster of its `region` (empty: there is one) that stays within `heaviest` and has
    the best link / sqrt(load), or if `greedy` the best link. If that leaves many, lone vertices
    that favour the same cluster pair up, as stars would stall otherwise. At least `fewest`
    clusters remain. `link` is n zeros. A net links each two of its pins by weight / (pins - 1).

    `graph` may hold only the n rows from `offset` on. They are then numbered from 0 in all other
    arrays, and the arcs that leave them are passed over.
    """
    start, head, weight = graph
    leader, members, load = clusters.leader, clusters.members, clusters.load
    n = remaining = len(order)
    for v in order:
        if members[v] != 1:
            continue
        if remaining <= fewest:
            break
        found = np.uint32(0)
        if nets is not None:
            for place in range(nets.start[v], nets.start[v + 1]):
                net = nets.incident[place]
                size, first = size_of(nets, net), signed(nets.pin_start[net])
                share = nets.weight[net] / (size - 1)
                if size > RATED_PINS:
                    first += signed(v) * (size - RATED_PINS + 1) // n
                for pin in range(first, first + min(size, RATED_PINS)):
                    other = linked[found] = leader[nets.pin[np.uint64(pin)]]
                    found = np.uint32(found + (link[other] == 0))
                    link[other] += share
            link[v] = 0.0
        else:
            for arc in range(start[v], start[v + 1]):
                u = np.uint32(head[arc] - offset)
                if u < n:
                    other = linked[found] = leader[u]
                    found = np.uint32(found + (link[other] == 0))
                    link[other] += weight[arc]
        best, chosen, strongest, room = 0.0, v, 0.0, heaviest - load[v]
        favourite[v] = n
        for at in range(found):
            other = linked[at]
            strength, link[other] = link[other], 0.0
            if len(region) and region[other] != region[v]:
                continue
            if strength > strongest:
                strongest, favourite[v] = strength, other
            rating = strength if greedy else strength / np.sqrt(load[other])
            if rating > best and load[other] <= room and _may_join(clusters, v, other):
                best, chosen = rating, other
        if chosen != v:
            _join(clusters, v, chosen)
            remaining -= 1
    if remaining <= max(fewest, 0.6 * n):
        return remaining
    for at in range(n + 1):
        linked[at] = n  # two-hop clustering: by favourite, the cluster that is being filled
    for v in order:
        if members[v] == 1 and remaining > max(fewest, 0.5 * n):
            other = linked[favourite[v]]
            if (
                other < n
                and load[other] + load[v] <= heaviest
                and (len(region) == 0 or region[other] == region[v])
                and _may_join(clusters, v, other)
            ):
                _join(clusters, v, other)
                remaining -= 1
                linked[favourite[v]] = n
            else:
                linked[favourite[v]] = v
    return remaining
