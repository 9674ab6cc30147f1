"""Demands that plainly contradict each other, refused before any search.

Every test here is a proof that no partition exists. Feasibility is NP-hard, so a request that
passes may still have none.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from graphsub.arrays import Floats, Ints, Mask
from graphsub.constraints.connectivity import pieces
from graphsub.constraints.groups import Quotas, check_k, cross_table
from graphsub.constraints.pairs import flattened, joined_blocks, joined_pair, separated_pair
from graphsub.constraints.sizes import SizeBounds, even_size, lightest_quotas
from graphsub.errors import InfeasibleError
from graphsub.names import label_text, some

if TYPE_CHECKING:
    from graphsub.partition.problem import Problem

# Which groups cannot meet their quota, and the words for one of them.
Obstacle = tuple[Mask, Callable[[int], str]]


def refuse_conflicts(problem: Problem) -> None:
    """Raise `InfeasibleError` with the first contradiction that is found."""
    check_k(problem.function.n, problem.k or 1, problem.quotas)
    ties = Ties(problem)
    for find in _in_pairs, _in_sizes, _in_components, _in_groups, _in_the_count:
        for conflict in find(problem, ties):
            raise InfeasibleError(conflict)


class Ties:
    """The sets of vertices that must share a cluster, for whatever reason."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self.sets = list(problem.together)
        self._reasons = ["must be together"] * len(self.sets)
        if problem.fixed is not None:
            for cluster, members in _classes(problem.fixed):
                self._add(members, f"are both fixed in cluster {problem.called(cluster)}")
        if (quotas := problem.quotas) is not None and quotas.binds_each:
            whole = quotas.eligible[quotas.budgets[quotas.eligible] == 0]
            kept = np.where(np.isin(quotas.group_of, whole), quotas.group_of, -1)
            for group, members in _classes(kept):
                name = label_text(quotas.labels[group])
                self._add(members, f"must be together to keep group {name!r} whole")

    def _add(self, members: Ints, reason: str) -> None:
        self.sets.append(members)
        self._reasons.append(reason)

    @cached_property
    def blocks(self) -> Ints:
        """By vertex, its block of the vertices that the sets join."""
        return joined_blocks(self._problem.function.n, self.sets)

    def why(self, first: int, last: int) -> str:
        """Return the shortest chain of demands that joins two vertices of a block."""
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import breadth_first_order

        n, name = self._problem.function.n, self._problem.name
        members, owner = flattened(self.sets)
        graph = coo_array((np.ones(len(owner)), (members, n + owner)), (n + len(self.sets),) * 2)
        toward = breadth_first_order(graph.tocsr(), last, directed=False)[1]
        links = []
        while first != last:
            tie, other = toward[first], toward[toward[first]]
            links.append(f"{name(first)} and {name(other)} {self._reasons[tie - n]}")
            first = other
        if len(links) > 6:
            links[4:-1] = [f"so on through {len(links) - 5} more demands"]
        return ", ".join(links)


def _classes(labels: Ints) -> Iterator[tuple[int, Ints]]:
    """Yield each label of at least 0 with the vertices that have it."""
    vertices = np.flatnonzero(labels >= 0)
    vertices = vertices[np.argsort(labels[vertices], kind="stable")]
    present, first = np.unique(labels[vertices], return_index=True)
    yield from zip(present.tolist(), np.split(vertices, first[1:]), strict=False)


def names_of(problem: Problem, vertices: Ints, most: int = 6) -> str:
    """Return the first few of the `vertices` for a message."""
    return some([problem.function.names[vertex] for vertex in vertices.tolist()], most)


def _in_pairs(problem: Problem, ties: Ties) -> Iterator[str]:
    name = problem.name
    if problem.apart and (pair := joined_pair(problem.apart, ties.blocks)):
        if pair[0] == pair[1]:
            yield f"{name(pair[0])} stands twice in one list of apart"
        why = ties.why(*pair)
        if why == f"{name(pair[0])} and {name(pair[1])} must be together":
            yield f"{why}, and apart"
        yield f"{why}, but {name(pair[0])} and {name(pair[1])} must be apart"
    if (fixed := problem.fixed) is not None:
        pinned = np.flatnonzero(fixed >= 0)
        pinned = pinned[np.argsort(ties.blocks[pinned], kind="stable")]
        differ = (np.diff(ties.blocks[pinned]) == 0) & (np.diff(fixed[pinned]) != 0)
        for at in np.flatnonzero(differ):
            u, v = pinned[at : at + 2]
            yield (
                f"{ties.why(u, v)}, but {name(u)} is fixed in cluster {problem.called(fixed[u])} "
                f"and {name(v)} in cluster {problem.called(fixed[v])}"
            )
    for members in problem.apart:
        if problem.k is not None and len(members) > problem.k:
            yield (
                f"{names_of(problem, members)} must all be apart, which needs {len(members)} "
                f"clusters, but k is {problem.k}"
            )


def _in_the_count(problem: Problem, ties: Ties) -> Iterator[str]:
    k, quotas, blocks = problem.k or 1, problem.quotas, ties.blocks
    if ties.sets and k > (count := int(blocks.max()) + 1):
        yield (
            f"k = {k} is infeasible: the vertices that must share a cluster leave only {count} "
            "separate pieces"
        )
    if quotas is not None and quotas.require_all:
        count = len(blocks) - int((quotas.quotas[quotas.eligible] - 1).sum())
        if k > count:
            yield (
                f"k = {k} is infeasible: with every group's share in one cluster, the largest "
                f"feasible k is {count}"
            )
    if problem.objective.uses_volume and k > 1:
        degrees = problem.function._require_graph("volume").degrees()
        if k > (count := int(np.count_nonzero(np.bincount(blocks, degrees)))):
            yield (
                f"k = {k} is infeasible: under the objective {problem.objective.name} each cluster "
                f"needs a vertex with edges, and there are enough for only {count}"
            )


def _in_sizes(problem: Problem, ties: Ties) -> Iterator[str]:
    if (sizes := problem.sizes) is None:
        return
    yield from _in_the_total(sizes, problem.k)
    k, weights = problem.k or 1, sizes.weights
    if weights.max() > sizes.host_room(k) + sizes.slack:
        heaviest = problem.function.names[int(weights.argmax())]
        yield f"vertex {heaviest!r} weighs {weights.max():.12g}, but {_room(sizes, k)}"
    if not ties.sets:
        return
    loads = np.bincount(ties.blocks, weights)
    if problem.fixed is not None and problem.k is not None:
        for cluster, members in _classes(problem.fixed):
            if (load := loads[ties.blocks[members[0]]]) > sizes.rooms(k)[cluster] + sizes.slack:
                yield (
                    f"the vertices fixed in cluster {problem.called(cluster)} need {load:.12g} "
                    f"places, but {_room(sizes, k, cluster)}"
                )
    if problem.together and loads.max() > sizes.host_room(k) + sizes.slack:
        yield (
            f"{names_of(problem, np.flatnonzero(ties.blocks == loads.argmax()))} must be together "
            f"and need {loads.max():.12g} places, but {_room(sizes, k)}"
        )


def _in_the_total(sizes: SizeBounds, k: int | None) -> Iterator[str]:
    total, least, most = float(sizes.weights.sum()), sizes.least, sizes.most
    whole = f"{'the vertices weigh' if sizes.weighted else 'n is'} {total:.12g}"
    if k is None:
        fewest = math.ceil((total - sizes.slack) / (most[0] + sizes.slack)) if most[0] else math.inf
        if fewest * (least[0] - sizes.slack) > total or not most[0]:
            yield f"no number of clusters of size {_sizes(least)} to {_sizes(most)} fits: {whole}"
        return
    if least.sum() > total + k * sizes.slack:
        yield (
            f"k = {k} clusters of min_size {_sizes(least)} need {least.sum():.12g}, but {whole}; "
            "lower k or min_size"
        )
    if most.sum() < total - k * sizes.slack:
        enough = f" to at least {even_size(sizes.weights, k):.12g}" if sizes.uniform else ""
        yield (
            f"k = {k} clusters of size at most {_sizes(most)} hold {most.sum():.12g}, but {whole}; "
            f"raise k, or max_size{enough}"
        )
    for cluster in np.flatnonzero(least > most + 2 * sizes.slack):
        yield (
            f"cluster {cluster} must have a size of at least {least[cluster]:.12g}, and of at "
            f"most {most[cluster]:.12g}"
        )


def _sizes(bounds: Floats) -> str:
    shown = bounds[:1] if np.ptp(bounds) == 0 else bounds
    return ", ".join(f"{bound:.12g}" for bound in shown[:8]) + ", ..." * (len(shown) > 8)


def _room(sizes: SizeBounds, k: int, cluster: int | None = None) -> str:
    cluster = int(sizes.rooms(k).argmax()) if cluster is None else cluster
    if (room := sizes.rooms(k)[cluster]) < sizes.most[cluster]:
        return (
            f"the other {k - 1} of min_size {_sizes(np.delete(sizes.least, cluster))} leave a "
            f"cluster at most {room:.12g}; lower k or min_size"
        )
    return f"a cluster's size is capped at {room:.12g}; raise imbalance or max_size"


def _components(problem: Problem) -> Ints:
    """Return each vertex's component, or -1 for filler that may join any cluster."""
    edges = problem.function._require_edges("connected")
    component = pieces(edges, np.zeros(edges.n, np.int64))
    if problem.objective.uses_volume:
        component[np.diff(edges.start) == 0] = -1
    return component


def _in_components(problem: Problem, ties: Ties) -> Iterator[str]:
    if not problem.connected:
        return
    component, k, sizes = _components(problem), problem.k, problem.sizes
    counted = component >= 0
    present = np.unique(component[counted])
    if k is not None and len(present) > k:
        yield (
            f"the graph has {len(present)} components, so connected clusters need k of at least "
            f"{len(present)}, but k is {k}; raise k, or keep only the largest component"
        )
    tied = np.where(counted & (np.bincount(ties.blocks)[ties.blocks] > 1), ties.blocks, -1)
    if pair := separated_pair([members for _, members in _classes(tied)], component):
        yield (
            f"{ties.why(*pair)}, but no path joins {problem.name(pair[0])} and "
            f"{problem.name(pair[1])}, so their cluster cannot be connected"
        )
    if sizes is None:
        return
    loads = np.bincount(component[counted], sizes.weights[counted])[present]
    if loads.min() + sizes.weights[~counted].sum() < sizes.least.min() - sizes.slack:
        yield (
            f"the component of {problem.name(int((component == present[loads.argmin()]).argmax()))}"
            f" has size {loads.min():.12g}, too small for a connected cluster of min_size "
            f"{sizes.least.min():.12g}"
        )
    needed = int(np.maximum(1, np.ceil(loads / (sizes.most.max() + 2 * sizes.slack))).sum())
    if k is not None and needed > k:
        yield (
            f"the graph's {len(present)} components need {needed} connected clusters of size at "
            f"most {sizes.most.max():.12g}, but k is {k}"
        )


def _in_groups(problem: Problem, ties: Ties) -> Iterator[str]:
    if (quotas := problem.quotas) is None:
        return
    obstacles = list(_obstacles(problem, quotas))
    blocked = np.zeros(len(quotas.sizes), np.bool_)
    for groups, _ in obstacles:
        blocked |= groups
    stuck = quotas.eligible[blocked[quotas.eligible]]
    if len(stuck) < (1 if quotas.require_all else len(quotas.eligible)):
        return
    needs = quotas.quotas[stuck]
    group = int(stuck[needs.argmax() if quotas.binds_each else needs.argmin()])
    which = "group" if quotas.binds_each else "no group can meet its share: even the smallest,"
    why = next(words for groups, words in obstacles if groups[group])(group)
    yield (
        f"at t = {quotas.shares[group]:g}, {which} {label_text(quotas.labels[group])!r} needs "
        f"{quotas.quotas[group]} of its {quotas.sizes[group]} members in one cluster, {why}"
    )


def _obstacles(problem: Problem, quotas: Quotas) -> Iterator[Obstacle]:
    k, count = problem.k or 1, len(quotas.sizes)
    if (sizes := problem.sizes) is not None:
        needs = lightest_quotas(sizes, quotas)
        weighing = "which weigh at least {:.12g}, " if sizes.weighted else ""
        yield (
            needs > sizes.host_room(k) + sizes.slack,
            lambda group: f"{weighing.format(needs[group])}but {_room(sizes, k)}, or lower t",
        )

    def beyond_the_fullest(places: Ints, why: str) -> Obstacle:
        """Members in different `places` cannot share a cluster. Those at -1 can go anywhere."""
        placed = (places >= 0) & (quotas.group_of >= 0)
        groups, _, held = cross_table(quotas.group_of[placed], places[placed], count, len(places))
        most = np.zeros(count, np.int64)
        np.maximum.at(most, groups, held)
        most += quotas.sizes - np.bincount(quotas.group_of[placed], minlength=count)
        return most < quotas.quotas, lambda group: f"but {why} at most {most[group]}"

    if problem.fixed is not None:
        yield beyond_the_fullest(problem.fixed, "its fixed members allow")
    if problem.connected:
        yield beyond_the_fullest(_components(problem), "a connected cluster can hold")
    members, owner = flattened(problem.apart)
    grouped = quotas.group_of[members] >= 0
    table = cross_table(
        quotas.group_of[members[grouped]], owner[grouped], count, len(problem.apart)
    )
    crowd = np.zeros(count, np.int64)
    np.maximum.at(crowd, table[0], table[2])
    yield crowd - 1 > quotas.budgets, lambda group: f"but {crowd[group]} of them must be apart"
