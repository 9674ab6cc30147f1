"""One level of the search: a graph whose vertices carry the demands of those they stand for."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from graphsub.arrays import Floats, Ids, Ints
from graphsub.graphs.adjacency import Adjacency
from graphsub.graphs.incidence import Incidence
from graphsub.kernels.search import rows as kernels
from graphsub.kernels.search.links import Links, Nets, cut_weight
from graphsub.kernels.search.rows import Index, Rows
from graphsub.kernels.search.state import State, tally

# Degrees count as skewed if their root mean square is this many times their mean.
SKEWED = 1.2


class Limits(NamedTuple):
    """What each cluster must hold. If `fewest` is 0 and there is one entry, k is open."""

    least: Floats
    most: Floats
    fewest: Floats


@dataclass(frozen=True, eq=False)
class Level:
    """A graph of positive weights, and the demands on its partition. See `State` for the fields.

    On a hypergraph `nets` gives the cost, and `graph` only says which vertices are close.
    """

    graph: Rows
    size: Floats
    count: Floats
    volume: Floats  # the weighted degrees of the original vertices, added up
    fixed: Ids
    tags: Rows
    quota: Floats
    limits: Limits
    nets: Nets | None = None
    coarse: bool = False  # whether a finer level follows, on which sizes can still be mended

    @classmethod
    def plain(cls, graph: Rows, k: int | None) -> Level:
        """Return the level that asks only for k non-empty clusters, or for nothing."""
        n, width = len(graph.start) - 1, k or 1
        limits = Limits(np.zeros(width), np.full(width, np.inf), np.full(width, float(bool(k))))
        free, volume = np.full(n, -1, np.int32), row_sums(graph)
        return cls(graph, np.ones(n), np.ones(n), volume, free, no_rows(n), np.empty(0), limits)

    @property
    def n(self) -> int:
        return len(self.size)

    @cached_property
    def k(self) -> int | None:
        return len(self.limits.fewest) if self.limits.fewest.any() else None

    @property
    def work(self) -> int:
        """The steps of one sweep."""
        return self.n + len(self.graph.head)

    @cached_property
    def unit(self) -> float:
        """The mean size of a vertex."""
        return float(self.size.sum()) / self.n or 1.0

    @cached_property
    def mean_weight(self) -> float:
        """The mean weight of a sample of the edges, or 1 if there are none."""
        sample = self.graph.weight[:: 1 + len(self.graph.weight) // 4096]
        return float(sample.sum()) / len(sample) if len(sample) else 1.0

    @cached_property
    def has_fixed(self) -> bool:
        return bool(self.fixed.max() >= 0)

    @cached_property
    def skewed(self) -> bool:
        """Whether some vertices have far more neighbours than most, as in a social network."""
        degree = np.diff(self.graph.start).astype(np.float64)
        if self.has_fixed:  # those of one cluster have been merged into a hub
            degree = degree[self.fixed < 0]
        # Not a dot product: that wakes BLAS's threads, which then spin on the search's cores.
        return bool(len(degree) * np.square(degree).sum() > (SKEWED * degree.sum()) ** 2)

    def adjacency(self) -> Adjacency:
        start, head, weight = self.graph
        return Adjacency(start.astype(np.int64), head.view(np.int32), weight)

    def state(self, labels: Index, clusters: int | None = None) -> State:
        """Return the sums for `labels`, which it shares. An open k becomes `clusters`."""
        limits = self.limits
        if self.k is None:
            width = clusters or int(labels.max()) + 1
            limits = Limits._make(np.full(width, bound[0]) for bound in limits)
        k, tags = len(limits.most), len(self.quota)
        by_vertex = labels, self.size, self.count, self.fixed, self.tags
        by_tag = self.quota, np.zeros(tags, np.uint32), np.zeros(tags * k, np.int32)
        state = State(*by_vertex, *limits, np.zeros(k), np.zeros(k), *by_tag)
        tally(state)
        return state

    def links(self, k: int) -> Links:
        """Return an empty cache of links, with every vertex on the boundary."""
        cached_degree = max(10, k // 4)
        rows = 1 + min(self.n, len(self.graph.head) // cached_degree)
        table = np.empty(rows * k)
        table[:k] = 0.0
        return Links(
            table,
            np.zeros(self.n, np.int64),
            np.arange(2 * k + 1, dtype=np.uint32),
            np.zeros(k, np.int64),
            np.arange(self.n, dtype=np.uint32),
            np.ones(self.n, np.bool_),
            np.array([k, 0, self.n, cached_degree]),
        )

    def cut(self, labels: Index) -> float:
        """Return the weight of the edges between clusters, or the cost of the nets."""
        if (nets := self.nets) is None:
            return cut_weight(self.graph, labels, np.arange(self.n, dtype=np.uint32))
        k = int(labels.max()) + 1
        net = np.repeat(np.arange(len(nets.weight)), np.diff(nets.pin_start))
        cells = np.sort(net * k + labels[nets.pin])
        met = np.bincount(cells[np.diff(cells, prepend=-1) > 0] // k, minlength=len(nets.weight))
        return float((nets.weight * ((met > 1) * nets.once + (met - 1) * nets.each)).sum())

    @cached_property
    def components(self) -> tuple[Index, int]:
        """Each vertex's component, and their number."""
        component = np.full(self.n, self.n, np.uint32)
        return component, kernels.number_components(self.graph, component, np.empty_like(component))

    def contracted(self, image: Index, count: int, *, coarse: bool = False) -> Level:
        """Return the level on which vertex v has become ``image[v]``, one of 0..count-1.

        Vertices that are fixed to different clusters must not be merged.
        """
        first, following = np.full(count, self.n, np.uint32), np.empty(self.n, np.uint32)
        kernels.chain_members(image, first, following)

        def merged(rows: Rows, rename: Index, names: int, loops: bool) -> Rows:
            start = np.empty(count + 1, np.uint32)
            out = Rows(start, np.empty_like(rows.head), np.empty_like(rows.weight))
            slot = np.zeros(names, np.uint32)
            kept = kernels.merge_rows(rows, first, following, rename, loops, slot, out)
            return Rows(start, out.head[:kept], out.weight[:kept])

        index, fixed = image.astype(np.intp), np.full(count, -1, np.int32)
        if self.has_fixed:
            fixed[index[self.fixed >= 0]] = self.fixed[self.fixed >= 0]
        tags, nets = no_rows(count), self.nets
        if names := len(self.quota):
            tags = merged(self.tags, np.arange(names, dtype=np.uint32), names, True)
        if nets is not None:
            nets = Nets(*Incidence(*nets[:5]).contracted(image.view(np.int32), count), *nets[5:])
        size, members, volume = (
            np.bincount(index, values, count).astype(np.float64, copy=False)
            for values in (self.size, self.count, self.volume)
        )
        graph = merged(self.graph, image, count, False)
        demands = fixed, tags, self.quota, self.limits
        return Level(graph, size, members, volume, *demands, nets, coarse)


def canonical_rows(edges: Adjacency) -> Rows:
    """Return the positive edges, each row by rising head, so that their input order is lost."""
    start, head, weight = edges.start.astype(np.uint32), edges.head.view(np.uint32), edges.weight
    if len(weight) and weight.min() == 0:
        positive = weight > 0
        start = np.append(0, np.cumsum(positive))[start].astype(np.uint32)
        head, weight = head[positive], weight[positive]
    rows = Rows(start, np.empty(len(head), np.uint32), np.empty(len(head)))
    kernels.sort_rows(Rows(start, head, weight), start.copy(), rows.head, rows.weight)
    return rows


def no_rows(n: int) -> Rows:
    return Rows(np.zeros(n + 1, np.uint32), np.empty(0, np.uint32), np.empty(0))


def tails(rows: Rows) -> Ints:
    """Return the row of each entry."""
    return np.repeat(np.arange(len(rows.start) - 1), np.diff(rows.start))


def row_sums(rows: Rows) -> Floats:
    sums, filled = np.zeros(len(rows.start) - 1), rows.start[1:] > rows.start[:-1]
    sums[filled] = np.add.reduceat(rows.weight, rows.start[:-1][filled].astype(np.intp))
    return sums


def renumbered(names: Ints | Index) -> tuple[Index, int]:
    """Return `names` as 0..count-1 in the same order, and the count."""
    if (largest := int(names.max())) > 8 * len(names) + 1024:
        distinct, image = np.unique(names, return_inverse=True)
        return image.astype(np.uint32), len(distinct)
    used = np.zeros(largest + 1, np.uint32)
    used[names] = 1
    rank = used.cumsum(dtype=np.uint32)
    return rank.take(names) - np.uint32(1), int(rank[-1])


def is_feasible(state: State) -> bool:
    """Whether the sizes, the quotas and the pairs all hold. Moves never touch fixed vertices."""
    fits = (state.least <= state.load) & (state.load <= state.most)
    if not (fits & (state.population >= state.fewest)).all():
        return False
    if not len(state.quota):
        return True
    fullest = state.held.reshape(len(state.quota), -1).max(axis=1)
    return bool(np.where(state.quota > 0, fullest >= state.quota, fullest <= 1).all())
