"""The one place that calls Mt-KaHyPar, and keeps from it what it cannot take.

It counts in 32-bit integers and overflows silently, hangs on k = 0, and may overfill or empty a
block. So weights are rescaled here, and callers treat its answer as a start to repair.
"""

import functools
import math
from typing import Any

import numpy as np

from graphsub.arrays import Floats, Ints
from graphsub.partition.search.old_level import Level
from graphsub.runtime import thread_count

# Totals stay this far below 2^31, as the engine doubles and adds them.
LARGEST_TOTAL = 2**28


@functools.cache
def _initializer() -> Any:
    import mtkahypar

    return mtkahypar.initialize(thread_count(), False)


def multilevel_partition(
    level: Level, caps: Floats, rng: np.random.Generator, *, thorough: bool
) -> Ints:
    """Return labels that aim to keep block b within ``caps[b]``, at a low cost.

    The deterministic presets ignore their seed, so `rng` shuffles the vertices instead.
    """
    import mtkahypar

    k = len(caps)
    if not 2 <= k <= level.n:
        return rng.integers(k, size=level.n)
    position = rng.permutation(level.n)
    sizes, limits = _whole_sizes(level.size, caps)
    pairs, edge_weights = level.edges.edges()
    pin_counts = np.append(np.full(len(pairs), 2), level.nets.sizes())
    weights = _whole_weights(np.append(edge_weights, level.nets.weight), pin_counts)
    links = position[pairs].tolist()
    pins, ends = position[level.nets.pin].tolist(), level.nets.pin_start.tolist()
    links += [pins[ends[net] : ends[net + 1]] for net in range(level.nets.m)]
    if not weights.all():
        links = [links[link] for link in np.flatnonzero(weights).tolist()]
    if not links:
        return rng.integers(k, size=level.n)

    engine, presets = _initializer(), mtkahypar.PresetType
    context = engine.context_from_preset(
        presets.DETERMINISTIC_QUALITY if thorough else presets.DETERMINISTIC
    )
    objective = mtkahypar.Objective.SOED if level.nets.m else mtkahypar.Objective.CUT
    context.set_partitioning_parameters(k, max(0.0, limits.sum() / sizes.sum() - 1), objective)
    context.set_individual_target_block_weights(limits.tolist())
    context.logging = False
    create = engine.create_hypergraph if level.nets.m else engine.create_graph
    shuffled_sizes = sizes[np.argsort(position)].tolist()
    graph = create(
        context, level.n, len(links), links, shuffled_sizes, weights[weights > 0].tolist()
    )
    del links
    return np.array(graph.partition(context).get_partition(), np.int64)[position]


def _whole_weights(weights: Floats, pin_counts: Ints) -> Ints:
    """Return integers in proportion to `weights`, positive where they are."""
    total = float((weights * pin_counts).sum())
    if total > LARGEST_TOTAL or not np.array_equal(weights, np.floor(weights)):
        weights = np.maximum(np.rint(weights / total * LARGEST_TOTAL), weights > 0)
    return weights.astype(np.int64)


def _whole_sizes(sizes: Floats, caps: Floats) -> tuple[Ints, Ints]:
    """Return integer sizes, and caps that hold their total and the largest of them."""
    total = max(float(sizes.sum()), float(caps.sum()))  # the engine adds the caps up too
    if total > LARGEST_TOTAL or not np.array_equal(sizes, np.floor(sizes)):
        sizes, caps = np.rint(sizes / total * LARGEST_TOTAL), caps / total * LARGEST_TOTAL
    limits = np.maximum(np.floor(caps), 1)
    limits[limits.argmax()] = max(limits.max(), sizes.max())
    limits += max(0, math.ceil((sizes.sum() - limits.sum()) / len(caps)))
    return sizes.astype(np.int64), limits.astype(np.int64)
