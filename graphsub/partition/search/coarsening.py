"""Coarsening by heavy-edge clustering, freely or inside given partitions."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from graphsub.arrays import Index
from graphsub.graphs.adjacency import LONG_PASS, PART
from graphsub.kernels.search.coarsening import Clusters, cluster_vertices
from graphsub.partition.search.level import Level, renumbered
from graphsub.runtime import Deadline, interruptible, parallel_map

# One level shrinks by at most this factor, or by this power of its vertices, as large levels cost
# most and gain least. Greedily it may shrink so many times as much.
MOST_SHRINK, SHRINK_POWER, GREEDY_SHRINK = 3.7, 1 / 6, 1.6
# An even level's vertices weigh at most this many times their mean.
UNEVENNESS = 6.0
# No coarse vertex fills more than this share of a cluster.
HEAVIEST = 0.5
# A level that keeps more than this share of the vertices is not worth its time.
STALLED = 0.95
# Communities are dropped after a level that keeps more than this share.
EXHAUSTED = 0.7
# Vertices are visited in shuffled blocks of this many, which keeps memory access local.
BLOCK = 256
# At most this share of a sample of so many arcs runs between the slabs that threads cluster.
SEAMS, SAMPLED_ARCS, MOST_SLABS = 0.04, 2000, 32
# A V-cycle coarsens to this many vertices a cluster.
CYCLE_VERTICES = 4


class Hierarchy(NamedTuple):
    """Levels from fine to coarse. Vertex v of ``levels[i]`` is ``images[i][v]`` on the next."""

    levels: list[Level]
    images: list[Index]

    def coarsest_labels(self, labels: Index) -> Index:
        """Carry up labels that the coarsening stayed inside."""
        for level, image in zip(self.levels[1:], self.images, strict=True):
            labels = carried_up(labels, image, level.n)
        return labels.copy()

    def finest_labels(self, labels: Index) -> Index:
        for image in reversed(self.images):
            labels = labels[image]
        return labels


def coarsen(
    level: Level,
    rng: np.random.Generator,
    fewest: int,
    inside: Sequence[Index] = (),
    deadline: Deadline | None = None,
    *,
    greedy: bool = False,
    communities: Index | None = None,
) -> Hierarchy:
    """Contract until about `fewest` vertices remain, or no more can be merged.

    No coarse vertex spans two clusters of any partition in `inside`, mixes fixed vertices with
    others, or has two that must be apart. A passed `deadline` ends the coarsening early. Coarse
    vertices are of similar size, unless `greedy` lets hubs and dense cores grow as they will.
    In place of `inside`, `communities` are respected for as long as they leave enough to merge.

    Notes
    -----
    Complexity: O(n + m) a level, which has at most 0.95 times the vertices of the one before.
    """
    region = np.empty(0, np.uint32) if communities is None else communities
    for labels in inside:
        both = region.astype(np.int64) * (int(labels.max()) + 1) + labels if len(region) else labels
        region = renumbered(both)[0]
    hierarchy = Hierarchy([level], [])
    while level.n > fewest and (
        deadline is None or (not deadline.passed and level.has_time(deadline))
    ):
        shrink = max(MOST_SHRINK, level.n**SHRINK_POWER) * (GREEDY_SHRINK if greedy else 1)
        goal = max(fewest, int(level.n / shrink))
        image, count = _clustered(level, region, goal, greedy, rng, parted=bool(inside))
        if communities is not None and count > max(goal, EXHAUSTED * level.n):
            region, communities = region[:0], None
            if count > STALLED * level.n:
                continue
        if count > STALLED * level.n:
            break
        level = level.contracted(image, count, coarse=True)
        hierarchy.levels.append(level)
        hierarchy.images.append(image)
        if len(region):
            region = carried_up(region, image, count)
    return hierarchy


def v_cycle(
    level: Level,
    parents: Sequence[Index],
    refine: Callable[[Level, Index, np.random.Generator], Index],
    rng: np.random.Generator,
    deadline: Deadline,
    *,
    greedy: bool = False,
) -> Index:
    """Coarsen without merging across any parent's cut, and refine the first on the way back."""
    fewest = CYCLE_VERTICES * (int(parents[0].max()) + 1)
    levels, images = hierarchy = coarsen(level, rng, fewest, parents, deadline, greedy=greedy)
    labels = hierarchy.coarsest_labels(parents[0])
    labels = refine(levels.pop(), labels, rng)
    while levels:
        labels = refine(levels.pop(), labels[images.pop()], rng)
    return labels


def carried_up(labels: Index, image: Index, count: int) -> Index:
    """Give each coarse vertex the label of one of its members."""
    coarse = np.empty(count, np.uint32)
    coarse[image] = labels
    return coarse


def visiting_order(n: int, rng: np.random.Generator) -> Index:
    """Return 0..n-1, shuffled within blocks and block by block."""
    if n <= 4 * BLOCK:
        return rng.permutation(n).astype(np.uint32)
    blocks = rng.permutation(-(-n // BLOCK)).astype(np.uint32) * np.uint32(BLOCK)
    order: Index = (blocks[:, None] + rng.permutation(BLOCK).astype(np.uint32)).ravel()
    return order[order < n]


def _clustered(
    level: Level,
    region: Index,
    fewest: int,
    greedy: bool,
    rng: np.random.Generator,
    *,
    parted: bool,
) -> tuple[Index, int]:
    """If the regions are `parted`, they keep apart already what must be."""
    n = level.n
    fixed, conflicts = np.empty(0, np.int32), np.empty(0, np.int64)
    if level.has_fixed or (level.exclusive.any() and not parted):
        fixed, conflicts = level.fixed, np.zeros(n, np.int64)
        apart = level.exclusive[level.rows.head] & (not parted)
        bits = 1 << (level.rows.head[apart] % 63).astype(np.int64)
        np.bitwise_or.at(conflicts, level.rows.tails()[apart], bits)
    heaviest = HEAVIEST * min(float(level.limits.most.max()) / level.unit, n)
    heaviest = heaviest if greedy else min(heaviest, UNEVENNESS * n / fewest)
    bulk, degree = level.bulk, level.arc_counts if level.skewed else None

    def cluster(slab: slice, rng: np.random.Generator) -> Index:
        order = visiting_order(count := slab.stop - slab.start, rng)
        if (
            degree is not None
        ):  # low degrees first, so that they choose the hubs and not the reverse
            scale = np.log2(1 + degree[slab][order]).astype(np.uint8)
            order = order[np.argsort(scale, kind="stable")]
        leader, members = np.arange(count, dtype=np.uint32), np.ones(count, np.uint32)
        load = bulk[slab] + 0.01  # a vertex of size 0 must not attract all the others
        cluster_vertices(
            *(level.graph.rows(slab), level.nets, slab.start, region[slab], order, heaviest),
            *(
                greedy,
                fewest * count // n,
                Clusters(leader, members, load, fixed[slab], conflicts[slab]),
            ),
            *(np.zeros(count), np.empty(count + 1, np.uint32), np.empty(count, np.uint32)),
        )
        return leader

    return clustered_by_slab(level, cluster, rng)


def clustered_by_slab(
    level: Level, cluster: Callable[[slice, np.random.Generator], Index], rng: np.random.Generator
) -> tuple[Index, int]:
    """Let threads `cluster` runs of vertices that few edges join. Number and count the clusters.

    The runs depend on the level alone, so the threads do not change the result.
    """
    if len(slabs := _slabs(level, rng)) == 1:
        call = partial(cluster, slabs[0], rng)
        return renumbered(interruptible(call, long=level.work > LONG_PASS // 4))
    jobs = zip(slabs, rng.spawn(len(slabs)), strict=True)
    images, counts = zip(*parallel_map(lambda job: renumbered(cluster(*job)), jobs), strict=True)
    for image, first in zip(images[1:], accumulate(counts), strict=False):
        image += np.uint32(first)
    return np.concatenate(images), sum(counts)


def _slabs(level: Level, rng: np.random.Generator) -> list[slice]:
    """Return as many runs of vertices as the numbering allows, by a sample of the arcs."""
    (start, head, _), count = level.graph, min(level.arcs // PART, MOST_SLABS)
    count = 1 << max(count.bit_length() - 1, 0) if level.nets is None else 1
    while count > 1:
        # The seams shift from level to level, so that their edges get a turn.
        seams = (np.arange(1, count) + rng.uniform(-0.15, 0.15)) * len(head) / count
        ends = np.unique([0, *np.searchsorted(start, seams.astype(np.uint32)), level.n])
        arcs = rng.integers(len(head), size=SAMPLED_ARCS, dtype=np.uint32)
        near, far = (
            np.searchsorted(start[ends], arcs, "right"),
            np.searchsorted(ends, head[arcs], "right"),
        )
        if np.mean(near != far) <= SEAMS:
            return [slice(*pair) for pair in pairwise(ends.tolist())]
        count //= 2
    return [slice(0, level.n)]
