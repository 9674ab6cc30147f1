"""Simulated annealing in which sizes and quotas have prices instead of walls.

A vertex may enter a full cluster, which raises the price until another leaves. That makes the
swaps that a search through feasible partitions cannot. The prices are the multipliers of an
augmented Lagrangian.
"""

import numpy as np

from graphsub.arrays import Floats
from graphsub.kernels.search.links import BOUNDARY_END, Links, Nets, link, relocate, trim_boundary
from graphsub.kernels.search.rows import LONGEST_CALL, Rows, below, loop, next_random, step
from graphsub.kernels.search.state import State

# Quantiles of the exponential distribution: a move is made if it loses less than one of them.
LOSSES = -np.log((np.arange(1024) + 0.5) / 1024)
# One proposal in this many, from a cluster under pressure, goes to any cluster at all.
JUMP = 8
TRIM_EVERY = 6


@step
def _pressure(state: State, price: Floats, stiffness: float, c: int, added: float) -> float:
    """Return what a unit of size costs in the cluster c. It is negative where size is lacking."""
    load = state.load[c] + added
    above = price[c] + stiffness * (load - state.most[c])
    return float(max(above, 0.0) + min(price[c] + stiffness * (load - state.least[c]), 0.0))


@step
def _tag_cost(state: State, price: Floats, stiffness: float, v: int, target: int) -> float:
    k, held, tags, cost = len(state.load), state.held, state.tags, 0.0
    for at in range(tags.start[v], tags.start[v + 1]):
        tag, members = tags.head[at], tags.weight[at]
        there = held[tag * k + target]
        if state.quota[tag] == 0:
            cost += np.inf if there else 0.0
        else:
            before = held[tag * k + state.host[tag]]
            after = max(before - members * (state.host[tag] == state.label[v]), there + members)
            missing = state.quota[tag] - (before + after) / 2
            cost += (before - after) * max(price[tag] + stiffness * missing, 0.0)
    return cost


@loop
def anneal(
    graph: Rows,
    nets: Nets | None,
    state: State,
    links: Links,
    price: Floats,
    tag_price: Floats,
    stiffness: float,
    tag_stiffness: float,
    hot: float,
    cold: float,
    progress: float,
    least_pace: float,
    budget: float,
    losses: Floats,
    bits: int,
) -> float:
    """Sweep the boundary while `progress` rises to 1 and the temperature falls to `cold`.

    A sweep adds its share of `budget` steps, and at least `least_pace`. Return the progress,
    which is below 1 if the call has been long. A vertex proposes the cluster of a random
    neighbour. Fixed vertices, `apart` and non-empty clusters always hold.
    """
    start, head, _ = graph
    label, k, spent, sweeps = state.label, len(state.load), 0, 0
    while progress < 1 and spent < LONGEST_CALL:
        temperature = hot + (cold - hot) * progress
        sweeps += 1
        if sweeps % TRIM_EVERY == 0:
            trim_boundary(graph, label, links)
        work = links.counters[BOUNDARY_END]
        for at in range(work):
            v = links.boundary[at]
            own = target = label[v]
            bits = next_random(bits)
            degree = int(np.int64(start[v + 1]) - np.int64(start[v]))
            if degree:
                target = label[head[np.uint64(start[v] + below(bits, degree))]]
            if target == own:
                if degree and (price[own] <= 0 or (bits >> 14) % JUMP):
                    continue
                bits = next_random(bits)
                target = np.uint32(below(bits, k))
            spare = state.population[own] - state.members[v] >= state.fewest[own]
            if target == own or state.fixed[v] >= 0 or not spare:
                continue
            row = link(graph, nets, label, links, v)[0]
            loss = links.table[np.uint64(row + own)] - links.table[np.uint64(row + target)]
            size = state.size[v]
            loss += size * _pressure(state, price, stiffness, target, size / 2)
            loss -= size * _pressure(state, price, stiffness, own, -size / 2)
            if len(tag_price):
                loss += _tag_cost(state, tag_price, tag_stiffness, v, target)
            bits = next_random(bits)
            work += 1
            if loss < temperature * losses[np.uint64(below(bits, len(losses)))]:
                relocate(graph, state, links, v, target)
                work += degree // 2
        for c in range(k):
            price[c] += (_pressure(state, price, stiffness, c, 0.0) - price[c]) / 2
        for tag in range(len(tag_price)):
            missing = state.quota[tag] - state.held[tag * k + state.host[tag]]
            tag_price[tag] = max(tag_price[tag] + tag_stiffness * missing / 2, 0.0)
        progress += max(work / budget, least_pace)
        spent += work
    return progress
