"""Starts for a least cut that coarsening tends to miss."""

import numpy as np

from graphsub.flows.blocks import Forest
from graphsub.kernels.heap import new_heap
from graphsub.kernels.search.growing import grow_clusters
from graphsub.kernels.search.rows import Index
from graphsub.partition.search.level import Level, tails


def core_first(level: Level) -> Index | None:
    """Grow one full cluster after another around the highest degrees, if degrees are skewed.

    In a network with a dense core, the least cut often parts the core from the periphery.
    Coarsening hides that cut, as it merges the periphery into the core.
    """
    if not level.skewed:
        return None
    least, most, _ = level.limits
    total, size = level.size.sum(), level.size + 1e-9 * level.unit
    # A cluster stops half a vertex short, and leaves the later ones their minimum.
    ends = np.minimum(np.cumsum(most), total - least.sum() + np.cumsum(least)) - level.unit / 2
    seeds = np.argsort(-level.volume / (size + 0.01 * level.unit), kind="stable").astype(np.uint32)
    labels = np.full(level.n, len(most) - 1, np.uint32)
    grow_clusters(level.graph, size, ends[:-1], seeds, new_heap(level.n), labels)
    return labels


def behind_bridges(level: Level) -> Index | None:
    """Make clusters of the parts that hang on the lightest bridges, and one of the rest.

    For two clusters of a connected graph, this is the lightest bridge that the sizes allow.
    """
    least, most = level.limits.least, np.minimum(level.limits.most, level.size.sum())
    forest = Forest.of(level.adjacency(), np.argsort(-level.volume, kind="stable"))
    order = forest.order()
    before = np.append(0.0, np.cumsum(level.size[order]))
    size = before[forest.stop] - before[forest.preorder]
    alone = np.bincount(forest.block)[forest.block] == 1
    smallest = max(least.min(), before[-1] - most.sum() + most.min())
    largest = min(most.max(), before[-1] - least.sum() + least.max())
    hanging = np.flatnonzero(alone & (size >= smallest) & (size <= largest))
    tail, weight = tails(level.graph), np.zeros(level.n)
    upward = level.graph.head == forest.parent[tail]
    weight[tail[upward]] = level.graph.weight[upward]

    rest = int(most.argmax())
    waiting = [c for c in range(len(most)) if c != rest]
    labels, left = np.full(level.n, rest, np.uint32), before[-1]
    for v in hanging[np.lexsort((size[hanging], weight[hanging]))][: 100 * len(most)].tolist():
        part = order[forest.preorder[v] : forest.stop[v]]
        c, others = waiting[-1], least[rest] + least[waiting[:-1]].sum()
        fits = least[c] <= size[v] <= most[c] and others <= left - size[v]
        if fits and left - size[v] <= most[rest] + most[waiting[:-1]].sum():
            if (labels[part] == rest).all() and len(part) < level.n:
                labels[part], left = waiting.pop(), left - size[v]
            if not waiting:
                break
    return labels if len(waiting) < len(most) - 1 else None
