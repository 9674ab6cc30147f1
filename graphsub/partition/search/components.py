"""Whole components: packing them without a cut, and setting the small ones aside as filler."""

from __future__ import annotations

import contextlib
import math
from dataclasses import dataclass, replace

import numpy as np

from graphsub.arrays import Floats, Index, Ints, Mask
from graphsub.kernels.heap import new_heap
from graphsub.kernels.search.growing import fill_roomiest
from graphsub.partition.exact.packing import pack
from graphsub.partition.prover import Budget, OutOfTime
from graphsub.partition.search.level import Level, is_feasible, renumbered
from graphsub.partition.search.refinement.repair import repair
from graphsub.runtime import Deadline

# The integer program is only a first try here, so it is kept small and short.
PACKING_VARIABLES, PACKING_WORK = 2000, 1e5


def pack_components(level: Level, rng: np.random.Generator, deadline: Deadline) -> Index | None:
    """Return a feasible partition that cuts no edge, or ``None`` if none is found."""
    component, count = level.components
    least, most, fewest = level.limits
    if count < fewest.sum() or np.bincount(component, level.size).max() > most.max():
        return None
    whole = level.contracted(component, count)
    if ((level.fixed >= 0) & (level.fixed != whole.fixed[component])).any():
        return None
    # While some cluster is short of its minimum, the shortest comes first.
    goal = least if np.ptp(least) > 0 else np.minimum(most, level.size.sum())
    labels: Index | None
    labels = repair(whole, largest_first(whole.size, goal, fewest > 0), rng, deadline)
    if not is_feasible(whole.state(labels)):
        labels = None
        budget, optional = Budget(PACKING_WORK, deadline), np.zeros(len(whole.quota), np.bool_)
        with contextlib.suppress(OutOfTime):
            if (packed := pack(whole, optional, 0.0, budget, PACKING_VARIABLES)[0]) is not None:
                labels = packed.astype(np.uint32)
                labels = labels if is_feasible(whole.state(labels)) else None
    return None if labels is None else labels[component]


def largest_first(sizes: Floats, room: Floats, empty: Mask) -> Index:
    """Put each item, from the largest down, into an `empty` cluster or else the roomiest."""
    order, chosen = np.argsort(-sizes, kind="stable"), np.empty(len(sizes), np.uint32)
    first = np.lexsort((-room, ~empty))[: min(np.count_nonzero(empty), len(sizes))]
    chosen[: len(first)], room = first, room.copy()
    room[first] -= sizes[order[: len(first)]]
    fill_roomiest(sizes[order[len(first) :]], room, new_heap(len(room)), chosen[len(first) :])
    labels = np.empty(len(sizes), np.uint32)
    labels[order] = chosen
    return labels


@dataclass(frozen=True, eq=False)
class Filler:
    """Components so small that they fit wherever the others leave room.

    Without them the others have more room, and no search has to shuffle them out of the way.
    """

    rest: Level  # its last vertex, of no size, stands for all the filler
    image: Index
    vertices: Ints
    item: Index  # for each of `vertices`, its component
    sizes: Floats  # by item

    @classmethod
    def of(cls, level: Level) -> Filler | None:
        """Return the filler of `level`, if it has some and the caps force a cut."""
        component, count = level.components
        least, most, fewest = level.limits
        if count == 1 or least.max() > level.size.min() or most.min() < most.max():
            return None
        k, sizes = len(most), np.bincount(component, level.size).astype(np.float64)
        # The roomiest cluster always has this much room for the last item.
        fits = (most.sum() - sizes.sum()) / (k - 1)
        small = sizes <= (max(fits, 1.0) if (level.size == 1).all() else fits)
        small[component[(level.fixed >= 0) | (np.diff(level.rows.start) > 0)]] = False
        items = int(small.sum())
        if not items or sizes.max() <= most[0]:
            return None
        if math.ceil(sizes[~small].sum() / most[0]) + items < k:
            return None  # it may pay to split one of them
        aside = small[component]
        image, kept = renumbered(np.where(aside, level.n, np.arange(level.n)))
        spared = np.arange(k) >= max(1, k - items)
        limits = level.limits._replace(least=np.zeros(k), fewest=fewest * ~spared)
        rest = replace(level, size=level.size * ~aside, count=level.count * ~aside, limits=limits)
        item = renumbered(component[aside])[0]
        return cls(rest.contracted(image, kept), image, np.flatnonzero(aside), item, sizes[small])

    def filled(self, labels: Index) -> Index:
        """Extend the labels of `rest` to all vertices."""
        most = self.rest.limits.most
        room = most - np.bincount(labels, self.rest.size, len(most))
        empty = np.bincount(labels, self.rest.count, len(most)) == 0
        labels = labels[self.image]
        labels[self.vertices] = largest_first(self.sizes, room, empty)[self.item]
        return labels
