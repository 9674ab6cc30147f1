"""Grow shortest-path trees whose inequalities the edge lengths violate, and lengthen their edges.

An edge has the length min(1, exp(level)). A push of z along a tree raises the level of each of its
edges by z times the edge's coefficient over its weight.
"""

import math

from graphsub.arrays import Floats, Ids, Ints
from graphsub.kernels.heap import Index, pop, set_key
from graphsub.kernels.jit import kernel

# Added to every length, so that the paths through unloaded edges have few edges.
SHORTEST = 1e-13
# A push overshoots by this factor, as other trees will soon shift the lengths again.
STEP = 1.8


@kernel
def grow_ball(
    start: Ints,
    head: Ids,
    edge: Ids,
    length: Floats,
    size: Floats,
    cap: float,
    root: int,
    heap: tuple[Index, Floats, Index],
    distance: Floats,
    parent_arc: Ids,
    tree: Ids,
) -> tuple[int, float]:
    """Run Dijkstra's search to the radius whose inequality is most violated.

    Write the arcs to `tree`. Return their number, and by how much the ball outweighs `cap`.
    """
    items, keys, place = heap
    for v in range(len(distance)):
        distance[v], place[v] = math.inf, 0
    distance[root] = 0.0
    v, queued, count = root, 0 * root, 0  # a literal would compile the heap twice
    excess, spread = size[root] - cap, 0.0
    while True:
        for arc in range(start[v], start[v + 1]):
            neighbor = head[arc]
            reach = distance[v] + length[edge[arc]] + SHORTEST
            if reach < distance[neighbor]:
                distance[neighbor], parent_arc[neighbor] = reach, arc
                queued = set_key(items, keys, place, queued, neighbor, -reach)
        radius = -keys[1]
        if queued == 0 or radius >= 1 or (excess > 0 and radius * excess >= spread):
            return count, excess
        v = pop(items, keys, place, queued)
        queued -= 1
        tree[count] = parent_arc[v]
        count += 1
        excess += size[v]
        spread += size[v] * radius


@kernel
def push(
    tail: Ids,
    head: Ids,
    edge: Ids,
    weight: Floats,
    size: Floats,
    tree: Ids,
    excess: float,
    level: Floats,
    length: Floats,
    below: Floats,
) -> tuple[float, float]:
    """Lengthen the edges of `tree` until its inequality about holds.

    Return the push, and the share of the right-hand side that was missing.
    """
    for arc in tree:
        below[head[arc]] = size[head[arc]]
    covered = slope = 0.0
    for at in range(len(tree) - 1, -1, -1):
        child, e = head[tree[at]], edge[tree[at]]
        below[tail[tree[at]]] += below[child]
        if below[child] > excess:
            below[child] = excess
        covered += below[child] * length[e]
        if length[e] < 1:
            slope += below[child] ** 2 * length[e] / weight[e]
    if covered >= excess:
        return 0.0, 0.0
    # One Newton step, cut short where a single edge would grow by much more than it predicts.
    amount = STEP * math.log(excess / covered) * covered / slope if slope > 0 else math.inf
    share = STEP * (excess - covered) / 4
    for arc in tree:
        coefficient, e = below[head[arc]], edge[arc]
        if coefficient * amount > weight[e] and length[e] < 1 and coefficient > share:
            room = math.log(share / coefficient) - level[e]
            allowed = (room if room > 1 else 1.0) * weight[e] / coefficient
            if allowed < amount:
                amount = allowed
    if amount == math.inf:
        return 0.0, 0.0
    for arc in tree:
        e = edge[arc]
        level[e] += amount * below[head[arc]] / weight[e]
        length[e] = math.exp(level[e]) if level[e] < 0 else 1.0
    return amount, 1 - covered / excess
