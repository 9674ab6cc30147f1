"""Cheapest splits of a cluster, computed once and shared by whoever asks."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace

import numpy as np

from graphsub.arrays import Ids, Ints, Mask
from graphsub.constraints.families import QuotaFamily
from graphsub.constraints.groups import Quotas
from graphsub.functions.oracle import SetFunction
from graphsub.symmetric.hereditary import cheapest_feasible
from graphsub.symmetric.queyranne import PRECISION

# Effort is counted, not timed, so that results repeat. Its unit is one edge of a minimum cut.
CALL_WORK = 100
# Below this much work, starting threads takes longer than it saves.
THREAD_WORK = 50_000


def split_work(f: SetFunction) -> int:
    """Return the rough effort of minimizing `f` once."""
    edges = f._edges()
    return CALL_WORK * f.n**2 if edges is None else f.n + edges.m


def pass_work(f: SetFunction) -> int:
    """Return the rough effort of finding the gain of every element once."""
    return CALL_WORK * f.n if f._edges() is None else split_work(f) // 4


def worth_threads(f: SetFunction) -> bool:
    return f._threaded and split_work(f) >= THREAD_WORK


def members_held(quotas: Quotas, elements: Ids | Ints) -> Ints:
    """Return, by group, how many of `elements` are its members."""
    return np.bincount(quotas.group_of[elements] + 1, minlength=len(quotas.sizes) + 1)[1:]


def reaching(quotas: Quotas, k: int) -> Quotas:
    """Keep eligible only the groups whose quota leaves an element for each other cluster."""
    room = len(quotas.group_of) - (k - 1)
    return replace(quotas, eligible=quotas.eligible[quotas.quotas[quotas.eligible] <= room])


@dataclass(eq=False)
class Split:
    """A cluster in two halves. `cost` is what that adds to a partition's value, less f({})."""

    cost: float
    halves: tuple[Cluster, ...] = ()


IMPOSSIBLE = Split(math.inf)


@dataclass(eq=False)
class Cluster:
    """A set of elements that remembers its splits."""

    f: SetFunction
    members: Ids
    _free: Split | None = None
    _held: Ints | None = None
    _by_group: dict[int, Split] = field(default_factory=dict)

    @classmethod
    def whole(cls, f: SetFunction) -> Cluster:
        return cls(f, np.arange(f.n, dtype=np.int32))

    @property
    def is_solved(self) -> bool:
        return self._free is not None

    def held(self, quotas: Quotas) -> Ints:
        """Return, by group, the members here. A cluster serves one `quotas` all its life."""
        if self._held is None:
            self._held = members_held(quotas, self.members)
        return self._held

    def free_split(self) -> Split:
        """Return the cheapest split."""
        if self._free is None:
            self._free = self._cheapest(None)
        return self._free

    def split_for_any(self, quotas: Quotas, groups: Ints) -> Split:
        """Return the cheapest split that leaves the quota of one of `groups` in one half."""
        free = self.free_split()
        if free is IMPOSSIBLE or _keeps(free, quotas, groups).any():
            return free
        group_of = quotas.group_of[self.members]
        here = replace(quotas, group_of=group_of, sizes=self.held(quotas), eligible=groups)
        return self._cheapest(QuotaFamily(here))

    def splits_for_each(self, quotas: Quotas, groups: Ints) -> list[tuple[Split, Ints]]:
        """Return the cheapest split that keeps each group's quota, with the groups that share it.

        The cheapest split for any of the groups is the cheapest for all those that it suits.
        """
        shared = []
        while len(groups):
            split = self._by_group.get(int(groups[0]))
            if split is not None:
                served = np.array([self._by_group.get(group) is split for group in groups.tolist()])
            else:
                split = self.split_for_any(quotas, groups)
                served = groups >= 0 if split is IMPOSSIBLE else _keeps(split, quotas, groups)
                if split is not self._free:
                    self._by_group.update(dict.fromkeys(groups[served].tolist(), split))
            shared.append((split, groups[served]))
            groups = groups[~served]
        return shared

    def _cheapest(self, family: QuotaFamily | None) -> Split:
        if len(self.members) < 2:
            return IMPOSSIBLE
        h = self.f
        if len(self.members) < h.n:
            h = h._split(self.members.astype(np.int64))
        side = cheapest_feasible(h, family)
        if side is None:
            return IMPOSSIBLE
        halves = Cluster(self.f, self.members[side]), Cluster(self.f, self.members[~side])
        return Split(2 * (h._value(side) - h._empty_value()), halves)


def _keeps(split: Split, quotas: Quotas, groups: Ints) -> Mask:
    most = np.maximum(*(half.held(quotas)[groups] for half in split.halves))
    return np.asarray(most >= quotas.quotas[groups])


def labels_of(clusters: list[Cluster]) -> Ints:
    """Return the partition into `clusters` as labels."""
    labels = np.empty(clusters[0].f.n, np.int64)
    for label, cluster in enumerate(clusters):
        labels[cluster.members] = label
    return labels


def partition_cost(f: SetFunction, labels: Ints, k: int) -> float:
    """Return the sum over the clusters of f(C) - f({})."""
    return float((f._cluster_values(labels, k) - f._empty_value()).sum())


def oracle_error(f: SetFunction, k: int) -> float:
    """Return how far rounding in the oracle may move the cost of k clusters. For cuts it is 0."""
    if f._edges() is not None:
        return 0.0
    return k * f._rounding_error(np.append(f._contraction().scores, f._empty_value()))


def widened(bound: float, error: float) -> float:
    """Return `bound` less `error`, which a heavy term in the oracle can make as large as it."""
    return bound if error <= PRECISION * bound else max(0.0, bound - error)
