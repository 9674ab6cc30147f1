"""A partition and the demands on it, whatever the objective.

Quotas and `apart` share one mechanism. A tag is a set of original vertices, and ``held[tag, c]``
counts those in cluster c. A tag with a quota needs that many in one cluster, its host. A tag with
quota 0 allows no two in one cluster.
"""

from typing import NamedTuple

from graphsub.arrays import Floats, Ids
from graphsub.kernels.search.rows import Entry, Index, Rows, loop, step


class State(NamedTuple):
    """Labels, what they must satisfy, and the sums that `move` keeps true."""

    label: Index  # by vertex, like the next four
    size: Floats
    members: Floats  # how many original vertices it has that keep a cluster from being empty
    fixed: Ids  # its cluster, or -1
    tags: Rows
    least: Floats  # by cluster, like the next four
    most: Floats
    fewest: Floats
    load: Floats  # the sum of `size`, which must be from `least` to `most`
    population: Floats  # the sum of `members`, which must be at least `fewest`
    quota: Floats  # by tag, like the next two
    host: Index
    held: Ids  # at tag * k + cluster


@loop
def tally(state: State) -> None:
    """Fill in the sums, which begin as zeros. A tag's host is the cluster that holds most of it."""
    k, held, tags = len(state.load), state.held, state.tags
    for v in range(len(state.label)):
        c = state.label[v]
        state.load[c] += state.size[v]
        state.population[c] += state.members[v]
        for at in range(tags.start[v], tags.start[v + 1]):
            tag = tags.head[at]
            held[tag * k + c] += int(tags.weight[at])
            if held[tag * k + c] > held[tag * k + state.host[tag]]:
                state.host[tag] = c


@step
def move(state: State, v: Entry, target: Entry) -> None:
    """Put `v` into `target`, whether or not it may go there."""
    k, held, tags = len(state.load), state.held, state.tags
    source = state.label[v]
    state.label[v] = target
    state.load[source] -= state.size[v]
    state.load[target] += state.size[v]
    state.population[source] -= state.members[v]
    state.population[target] += state.members[v]
    if len(held):
        for at in range(tags.start[v], tags.start[v + 1]):
            tag = tags.head[at]
            held[tag * k + source] -= int(tags.weight[at])
            held[tag * k + target] += int(tags.weight[at])
            if held[tag * k + target] > held[tag * k + state.host[tag]]:
                state.host[tag] = target


@step
def tag_change(state: State, v: Entry, target: Entry) -> tuple[float, bool]:
    """Return the change in members missing from quotas and in pairs not apart, if `v` moves.

    The second value says whether any one tag would be worse off.
    """
    k, held, tags = len(state.load), state.held, state.tags
    change, harms = 0.0, False
    if len(held):
        source = state.label[v]
        for at in range(tags.start[v], tags.start[v + 1]):
            tag, members = tags.head[at], tags.weight[at]
            quota, there = state.quota[tag], held[tag * k + target]
            if quota == 0:
                worse = members * (there + members - held[tag * k + source])
                harms |= there > 0
            else:
                before = held[tag * k + state.host[tag]]
                after = max(before - members * (state.host[tag] == source), there + members)
                worse = min(before, quota) - min(after, quota)
                harms |= worse > 0
            change += worse
    return change, harms


@step
def may_leave(state: State, v: Entry) -> bool:
    """Whether `v` is free, and its cluster is large enough without it."""
    source = state.label[v]
    return bool(
        state.fixed[v] < 0
        and state.load[source] - state.size[v] >= state.least[source]
        and state.population[source] - state.members[v] >= state.fewest[source]
    )


@step
def may_enter(state: State, v: Entry, target: Entry) -> bool:
    """Whether `target` has room for `v`, and no quota or pair suffers."""
    fits = state.load[target] + state.size[v] <= state.most[target]
    return bool(fits and not tag_change(state, v, target)[1])


@step
def may_move(state: State, v: Entry, target: Entry) -> bool:
    """Whether moving `v` to another cluster, `target`, keeps a feasible partition feasible."""
    return may_leave(state, v) and may_enter(state, v, target)


@step
def _excess(state: State, c: Entry, added: float) -> float:
    load = state.load[c] + added
    return float(max(load - state.most[c], state.least[c] - load, 0.0))


@step
def breach_change(state: State, v: Entry, target: Entry) -> tuple[float, float]:
    """Return what a move changes: in vertices owed to tags and empty clusters, and in size."""
    source, size, count = state.label[v], state.size[v], state.members[v]
    spare = max(state.population[source] - state.fewest[source], 0.0)
    lacking = max(state.fewest[target] - state.population[target], 0.0)
    owed = tag_change(state, v, target)[0] + max(count - spare, 0.0) - min(count, lacking)
    leaving = _excess(state, source, -size) - _excess(state, source, 0.0)
    return owed, leaving + _excess(state, target, size) - _excess(state, target, 0.0)
