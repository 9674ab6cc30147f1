"""Prove connectivity by local flows, for graphs on which an order by attachment merges little."""

import numpy as np

from graphsub.arrays import Floats, Ids, Mask
from graphsub.contraction.state import Merge
from graphsub.graphs.adjacency import Adjacency
from graphsub.kernels.cuts import core_growth as kernels
from graphsub.runtime import interruptible

# Reading this many arcs in random order can take a noticeable part of a second.
_LONG_SEARCH = 20_000_000
# Flows in floats may miss the bound by this share of it.
_ROUNDING = 2.0**-44


class CoreSearch:
    """Finds sets of vertices that no cut below `bound` separates, reading about `budget` arcs."""

    def __init__(self, bound: float, budget: int) -> None:
        self._bound = bound
        self._tally = np.zeros(kernels.SIGN_WORK + 1, np.int64)
        self._tally[kernels.BUDGET] = budget

    def until_cut(self, graph: Adjacency, degree: Floats) -> tuple[Ids, Mask | None]:
        """Return each vertex's core, negative for none, and a cheap set if one ended the search."""
        core = self._grow(graph, degree, stop_at_cut=True)
        side = core == kernels.BARRED
        return core, side if side.any() else None

    def past_cuts(self, graph: Adjacency, degree: Floats, region: Ids | None) -> Ids:
        """Return each vertex's core, also behind cheap cuts. No core spans two of the regions."""
        core = np.full(graph.n, kernels.OPEN, np.int32)
        while self._tally[kernels.BUDGET] > 0:
            part, strength = graph, degree
            if region is not None:
                part = graph.within(region)
                strength = part.degrees()
            if strength.max() < self._bound:
                break
            self._tally[kernels.BUDGET] -= 2 * len(graph.head) + graph.n
            found = self._grow(part, strength, stop_at_cut=False)
            np.maximum(core, found, out=core)
            again = (found < 0) & (strength >= self._bound)
            # A few leftovers are cheaper to settle after the contraction than by another pass.
            if np.count_nonzero(again) <= max(1, graph.n // 16):
                break
            region = np.where(again, np.int32(0) if region is None else region, np.int32(-1))
        return core

    def _grow(self, graph: Adjacency, degree: Floats, *, stop_at_cut: bool) -> Ids:
        n, bound = graph.n, self._bound
        core, residual = np.full(n, kernels.OPEN, np.int32), np.minimum(graph.weight, bound)
        # Below 2^44 the slack is under 1, so sums of whole numbers are compared exactly anyway.
        exact = 1 / _ROUNDING <= bound <= 2.0**52 and np.array_equal(residual, np.floor(residual))
        slack, seed = 0.0 if exact else bound * _ROUNDING, int(degree.argmax())
        status, tree = np.zeros(n), np.empty((n + 1, 3), np.uint32)
        onward, waiting = np.zeros(n, np.uint32), np.empty(graph.m, np.uint32)
        arguments = *graph.unsigned(), degree, bound, slack, seed, stop_at_cut
        interruptible(
            lambda: kernels.grow_cores(
                *arguments, core, residual, status, onward, tree, waiting, self._tally
            ),
            long=int(self._tally[kernels.BUDGET]) > _LONG_SEARCH,
        )
        return core


def with_cores(merge: Merge, core: Ids) -> Merge:
    """Extend `merge` so that each block that meets a core joins one that it meets."""
    if core.min() == core.max() >= 0:
        return Merge(np.zeros(len(core), np.int32), 1, merge.side)
    members = np.flatnonzero(core >= 0)
    # A core goes by the block of its seed.
    target = np.arange(merge.remaining, dtype=np.int32)
    target[merge.labels[members]] = merge.labels[core[members]]
    used = np.zeros(merge.remaining, np.bool_)
    used[target] = True
    renumbered = np.cumsum(used, dtype=np.int32) - 1
    return Merge(renumbered[target][merge.labels], int(renumbered[-1]) + 1, merge.side)
