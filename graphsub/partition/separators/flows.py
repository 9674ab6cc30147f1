"""Improve a separator by minimum vertex cuts in a corridor round it.

References
----------
P. Sanders and C. Schulz, "Advanced multilevel node separator algorithms", SEA 2016. An unbalanced
cut is pierced as in M. Hamann and B. Strasser, "Graph bisection with Pareto optimization", ACM JEA
23 (2018).
"""

import numpy as np

from graphsub.arrays import Mask
from graphsub.flows.max_flow import MaxFlow
from graphsub.flows.shortest_paths import Paths
from graphsub.flows.split_network import REMOVED, Sides, neighbours, split_arcs
from graphsub.partition.separators.balance import Balance
from graphsub.runtime import Deadline

MOST_PIERCINGS = 24


def cut_in_corridor(
    balance: Balance, sides: Sides, share: float, deadline: Deadline, also: Mask | None = None
) -> tuple[Sides, int]:
    """Return a separator that is no heavier, and the arcs of the flows that it took.

    The nearest `share` of each side may change, and so may those marked `also`. While
    the minimum cut is unbalanced, its lighter side is fixed with a part of the cut, which pushes
    the next cut onward.
    """
    graph, weights, cap = balance
    loads, removed = balance.loads(sides), np.flatnonzero(sides == REMOVED)
    order = Paths.of(graph, weights, removed).order
    free, depth = sides == REMOVED, np.zeros(graph.n)
    for side in 0, 1:
        near = order[sides[order] == side]
        depth[near] = np.cumsum(weights[near]) * (2 * side - 1)
        free[near[np.abs(depth[near]) < share * loads[side]]] = True
    if also is not None:
        free |= also
    members = np.flatnonzero(free | neighbours(graph, free))
    n, own, depth = len(members), weights[members], depth[members]
    arcs, capacities = split_arcs(graph.induced(members), own)
    flow, terminal = MaxFlow(2 * n, arcs, directed=True), np.zeros((2, n))
    beyond = loads[:2] - np.bincount(sides[members] + 1, own, 3)[1:]
    # Side 0 holds a vertex by its exit, and side 1 by its entrance.
    held = [~free[members] & (sides[members] == side) for side in (0, 1)]
    for turn in range(1, MOST_PIERCINGS + 1):
        terminal[1, held[0]], terminal[0, held[1]] = np.inf, -np.inf
        source_side, value = flow.minimum_cut(capacities, terminal.ravel())
        if value >= loads[2] or deadline.passed:
            break
        ends = source_side.reshape(2, n)[::-1], flow.smallest_sink_side().reshape(2, n)
        near_loads = [beyond[side] + own[ends[side][0]].sum() for side in (0, 1)]
        side = int(near_loads[1] < near_loads[0])
        for near in side, 1 - side:
            inside, touched = ends[near]
            found = sides.copy()
            found[members] = np.where(inside, near, np.where(touched, REMOVED, 1 - near))
            if max(near_loads[near], loads.sum() - value - near_loads[near]) <= cap:
                return found if balance.allows(found) else sides, turn * len(arcs)
        inside, touched = ends[side]
        missing = loads.sum() - value - cap - near_loads[side]
        # Vertices that the other side neither holds nor reaches can be taken at no cost.
        open_ = np.flatnonzero(~inside & ~ends[1 - side][0] & ~ends[1 - side][1])
        if not len(open_):
            blocked = neighbours(graph.induced(members), held[1 - side]) | held[1 - side]
            open_ = np.flatnonzero(touched & ~inside & ~blocked)
            open_ = open_[np.argsort(depth[open_] * (1 - 2 * side))][: 1 + len(open_) // 16]
        else:
            open_ = open_[np.argsort(depth[open_] * (1 - 2 * side))]
            open_ = open_[: 1 + np.searchsorted(np.cumsum(own[open_]), missing)]
        if not len(open_):
            break
        held[side] = inside.copy()
        held[side][open_] = True
    return sides, turn * len(arcs)
