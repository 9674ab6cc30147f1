"""One level of the search: a graph whose vertices carry the loads of those they stand for."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from graphsub.arrays import Floats, Index, Ints
from graphsub.graphs.adjacency import Adjacency, parts_of
from graphsub.kernels.search.links import (
    BOUNDARY_END,
    CACHED_FROM,
    CLUSTERS,
    TABLE_END,
    Links,
    cache_boundary,
    trim_boundary,
)
from graphsub.kernels.search.nets import Nets, PinCounts, cost_of_nets, count_pins
from graphsub.kernels.search.state import EACH, SOME, RowBounds, State, tally
from graphsub.partition.cost import Shape
from graphsub.partition.loads import Limits, Loads, added_up
from graphsub.partition.presets import ByInput
from graphsub.partition.search.hypergraphs import as_incidence, as_nets, neighbourhoods, stars
from graphsub.runtime import Deadline, parallel_map

Generator = np.random.Generator
# Degrees count as skewed if their root mean square is this many times their mean.
SKEWED = 1.2
# On a coarse level each cluster gets room for at least this many vertices of mean size.
LEEWAY = 1.4
# A cluster of a mesh may fall below its share by so many times its room above it.
FLOOR = 6
# A step of a pass takes at most about so long, and a pass may end so much past a time limit.
SECONDS_A_STEP, LATENESS = 3e-7, 0.3
# A vertex with so many edges or nets, and at least k / 4, keeps its links in a row.
CACHED_DEGREE, CACHED_NETS = 10, 4


@dataclass(frozen=True, eq=False, kw_only=True)
class Level(Loads):
    """A model on a graph without edges of weight 0. Under a quadratic cost some may be negative.

    Where `nets` give the cost, `graph` is the one that they stem from, or has the paths for
    `connected`. Else it has no edge.
    """

    graph: Adjacency
    mass: Floats  # under a linear cost, the weighted degrees of the original vertices
    shape: Shape = Shape.LINEAR
    penalty: float = 0.0
    nets: Nets | None = None
    connected: bool = False
    coarse: bool = False  # whether a finer level follows, on which loads can still be mended

    @property
    def is_plain_cut(self) -> bool:
        """Whether a move's gain and its feasibility depend on its two clusters' links and loads."""
        return self.shape is Shape.LINEAR and not self.connected

    def as_plain_cut(self) -> Self:
        if self.is_plain_cut:
            return self
        return replace(self, shape=Shape.LINEAR, penalty=0.0, connected=False)

    @property
    def work(self) -> int:
        """The steps of one sweep."""
        return self.n + self.arcs

    def has_time(self, deadline: Deadline, passes: float = 1.0) -> bool:
        """Whether so many passes, which cannot be stopped, would end soon after the `deadline`."""
        return passes * self.work * SECONDS_A_STEP < deadline.remaining + LATENESS

    @property
    def arcs(self) -> int:
        """The number of arcs, or of pins."""
        return len(self.graph.head if self.nets is None else self.nets.pin)

    @cached_property
    def arc_counts(self) -> Index:
        """By vertex, the number of its edges or nets."""
        return np.diff(self.graph.start if self.nets is None else self.nets.start)

    @cached_property
    def near(self) -> Adjacency:
        """A graph that says which vertices are close. Of nets it is a rough picture."""
        if self.nets is None or self.graph.m:
            return self.graph
        return neighbourhoods(as_incidence(self.nets))

    @cached_property
    def bulk(self) -> Floats:
        """By vertex, the room that it takes by all loads that are divided; 1 on average."""
        if not self.has_divided_rows:
            return self.size / self.unit
        divided = self.rows.weight * (self.bounds.scope == EACH)[self.rows.head]
        bulk = self.size * (self.count.sum() / self.n / self.unit)
        bulk = bulk + added_up(divided, self.rows.tails(), self.n)
        return np.asarray(bulk / (bulk.mean() or 1.0))

    @cached_property
    def has_divided_rows(self) -> bool:
        """Whether each cluster must hold a part of some row, as of a further weight."""
        return EACH in self.bounds.scope

    @cached_property
    def unit(self) -> float:
        """The mean size of a vertex."""
        return float(self.size.sum()) / self.n or 1.0

    @cached_property
    def mean_weight(self) -> float:
        """The mean weight of a sample of the edges, or 1 if there are none."""
        weight = self.graph.weight if self.nets is None else self.nets.weight
        sample = weight[:: 1 + len(weight) // 4096]
        sample = sample if self.nets is None else sample * (self.nets.once + self.nets.each)
        return float(np.abs(sample).sum()) / len(sample) if len(sample) else 1.0

    @cached_property
    def is_signed(self) -> bool:
        return bool(self.graph.weight.min(initial=0) < 0)

    @cached_property
    def degrees(self) -> Floats:
        return self.graph.degrees()

    @cached_property
    def skewed(self) -> bool:
        """Whether some vertices have far more neighbours than most, as in a social network."""
        degree = self.arc_counts.astype(np.float64)
        if self.has_fixed:  # those of one cluster have been merged into a hub
            degree = degree[self.fixed < 0]
        # Not a dot product: that wakes BLAS's threads, which then spin on the search's cores.
        return bool(len(degree) * np.square(degree).sum() > (SKEWED * degree.sum()) ** 2)

    def setting(self, by_input: ByInput) -> float:
        """Return the one of three settings that suits this level."""
        if self.nets is not None:
            return by_input.nets
        return by_input.networks if self.skewed else by_input.meshes

    def state(self, labels: Index, clusters: int | None = None) -> State:
        """Return the sums for `labels`, which it shares. An open k becomes `clusters`."""
        limits = self.limits
        if self.k is None:
            width = clusters or int(labels.max()) + 1
            limits = Limits._make(np.full(width, bound[0]) for bound in limits)
        k, rows = len(limits.most), len(self.bounds.scope)
        by_vertex = labels, self.size, self.count, self.fixed, self.rows
        by_cluster, by_row = (*limits, np.zeros(k), np.zeros(k)), np.zeros(rows, np.uint32)
        sums = by_row, np.zeros(rows * k), np.array([self.most_away])
        state = State._make([*by_vertex, *by_cluster, *self.bounds, self.home_of_row, *sums])
        tally(state)
        return state

    def links(self, state: State) -> Links:
        """Return the boundary, and a cache of links."""
        k = len(state.load)
        cached_degree = max(CACHED_DEGREE if self.nets is None else CACHED_NETS, k // 4)
        table = np.empty((1 + min(self.n, self.arcs // cached_degree)) * k)
        table[:k] = 0.0
        links = Links(
            table,
            np.zeros(self.n, np.int64),
            np.arange(2 * k + cached_degree, dtype=np.uint32),
            np.arange(self.n, dtype=np.uint32),
            np.ones(self.n, np.bool_),
            np.array([k, 0, self.n, cached_degree, k]),
            self._pin_counts(state.label),
        )
        if len(parts := parts_of((self.nets or self.graph).start)) == 1:
            trim_boundary(self.graph, self.nets, state.label, links)
        else:
            self._scan(parts, state.label, links)
        return links

    def _scan(self, parts: list[slice], labels: Index, links: Links) -> None:
        """Find the boundary and fill its rows on threads, each in a stretch of the table."""
        counters, degree = links.counters, self.arc_counts

        def trimmed(part: slice) -> tuple[Links, int]:
            own = links._replace(boundary=links.boundary[part], counters=counters.copy())
            own.counters[BOUNDARY_END] = len(own.boundary)
            trim_boundary(self.graph, self.nets, labels, own)
            own = own._replace(boundary=own.boundary[: own.counters[BOUNDARY_END]])
            return own, int(np.count_nonzero(degree[own.boundary] >= counters[CACHED_FROM]))

        found = parallel_map(trimmed, parts)
        for own, rows in found:
            own.counters[TABLE_END] = counters[TABLE_END]
            counters[TABLE_END] += rows * counters[CLUSTERS]
        pieces = [own for own, _ in found]
        parallel_map(partial(cache_boundary, self.graph, self.nets, labels), pieces)
        boundary = np.concatenate([own.boundary for own in pieces])
        links.boundary[: len(boundary)], counters[BOUNDARY_END] = boundary, len(boundary)

    def _pin_counts(self, labels: Index) -> PinCounts:
        if (nets := self.nets) is None:
            return PinCounts(labels[:0], labels[:0], labels[:0])
        counts = PinCounts(*map(np.empty_like, (nets.pin_start, nets.pin, nets.pin)))
        count_pins(nets, labels, counts)
        return counts

    def cut(self, labels: Index) -> float:
        """Return the weight of the edges between clusters, or the cost of the nets."""
        if self.nets is None:
            return self.graph.cut_weight(labels)
        return cost_of_nets(self.nets, self._pin_counts(labels))

    def cuts_and_masses(self, labels: Index, k: int) -> tuple[Floats, Floats]:
        return self.graph.cluster_cuts(labels, k), added_up(self.mass, labels, k)

    def cost(self, labels: Index) -> float:
        """Return what the search minimizes: the model's total, up to a factor."""
        if self.shape is Shape.LINEAR:
            return self.cut(labels)
        sums = self.cuts_and_masses(labels, int(labels.max()) + 1)
        return float(self.shape.of(*sums, self.penalty).sum())

    @cached_property
    def components(self) -> tuple[Index, int]:
        """Each vertex's component, and their number."""
        if self.nets is None or self.graph.m:
            return self.graph.components()
        component, count = stars(self.nets, self.nets.weight).components()
        return component[: self.n], count

    def contracted(self, image: Index, count: int, *, coarse: bool = False) -> Self:
        if (nets := self.nets) is not None:
            merged = as_incidence(nets).contracted(image.view(np.int32), count)
            nets = as_nets(merged, nets.once, nets.each)
        graph, mass = self.graph.contracted(image, count), added_up(self.mass, image, count)
        loads = super().contracted(image, count)
        return replace(loads, graph=graph, mass=mass, nets=nets, coarse=coarse)

    def fed(self, labels: Index | None = None) -> Self:
        """On a mesh, ask of each cluster nearly its share, or what it has under `labels`.

        Under caps alone small clusters wither, as each move out of one gains a little. That fills
        all others to their caps, where they cannot settle their borders, and the cut suffers.
        """
        least, most, fewest = self.limits
        if self.skewed or self.nets or self.has_rows or not (self.has_sizes and fewest.all()):
            return self
        shares = most * self.size.sum() / most.sum()
        floor = shares - FLOOR * np.maximum(most - shares, self.unit)
        if labels is not None:
            floor = np.minimum(floor, added_up(self.size, labels, len(most)))
        if (floor <= np.maximum(least, self.size.sum() - most.sum() + most)).all():
            return self
        return replace(self, limits=Limits(np.maximum(least, floor), most, fewest))

    def relaxed(self) -> Self:
        """Widen bounds that leave a coarse level's heavy vertices no room to move."""
        if not self.coarse:
            return self
        (least, most, fewest), level = self.limits, self
        if (divided := self.bounds.scope == EACH).any():
            entries = np.bincount(self.rows.head, minlength=len(divided))
            mean = added_up(self.rows.weight, self.rows.head, len(divided)) / np.maximum(entries, 1)
            scope, low, high = self.bounds
            room = divided[:, None] * np.maximum(LEEWAY * mean[:, None] - (high - low) / 2, 0)
            level = replace(level, bounds=RowBounds(scope, low - room, high + room * (high > 0)))
        total, used = self.unit * self.n, most > 0
        leeway, clusters = LEEWAY * self.unit, max(1, np.count_nonzero(used))
        above = max(0.0, leeway - (most.sum() - total) / clusters)
        below = max(0.0, leeway - (total - least.sum()) / clusters)
        if not (above or below):
            return level
        return replace(level, limits=Limits(least - below, most + above * used, fewest))


def renumbered(names: Ints | Index) -> tuple[Index, int]:
    """Return `names` as 0..count-1 in the same order, and the count."""
    if (largest := int(names.max())) > 8 * len(names) + 1024:
        distinct, image = np.unique(names, return_inverse=True)
        return image.astype(np.uint32), len(distinct)
    used = np.zeros(largest + 1, np.uint32)
    used[names] = 1
    rank = used.cumsum(dtype=np.uint32)
    return rank.take(names) - np.uint32(1), int(rank[-1])


def row_breach(state: State) -> float:
    """Return the amount by which the rows miss their bounds."""
    if not len(state.scope):
        return 0.0
    held, hosted = state.held.reshape(len(state.scope), -1), state.scope == SOME
    short = state.row_least[hosted, 0] - held[hosted].max(axis=1)
    outside = np.maximum(held - state.row_most, state.row_least - held)[~hosted]
    moves = max(-state.spare_moves[0], 0.0)
    return float(np.maximum(short, 0).sum() + np.maximum(outside, 0).sum() + moves)


def is_feasible(state: State) -> bool:
    """Whether the sizes and the rows all hold. Moves never touch fixed vertices."""
    fits = (state.least <= state.load) & (state.load <= state.most)
    return bool((fits & (state.population >= state.fewest)).all()) and not row_breach(state)
