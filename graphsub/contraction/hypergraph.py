"""The contraction state of a hypergraph's cut function."""

from functools import cached_property

import numpy as np

from graphsub.arrays import Floats, Mask
from graphsub.contraction.hypergraph_cores import merge_cores
from graphsub.contraction.state import Contraction, Merge, OrderedContraction, Ordering
from graphsub.graphs.incidence import Incidence
from graphsub.kernels.cuts import hypergraph_orders as kernels
from graphsub.runtime import interruptible

# From this many pins on, an order can take a noticeable part of a second.
LONG_ORDER = 1_000_000
# An order has stalled if it merges less than this share of the blocks that reach the bound.
STALL = 0.1


class HypergraphContraction(OrderedContraction):
    """A hypergraph whose vertices are the blocks.

    Blocks are ordered by maximum adjacency (Klimmek and Wagner, 1996): a hyperedge counts in full
    once it touches the prefix. That is up to twice the attachment of a general function and still
    a lower bound on every cut between a block and the one before it, so an order merges more.
    Where nearly every degree equals the bound, as on meshes, orders stall and local flows go on.
    """

    def __init__(self, incidence: Incidence) -> None:
        self._incidence = incidence
        self._long = len(incidence.pin) > LONG_ORDER
        self.count = incidence.n

    @cached_property
    def scores(self) -> Floats:
        return self._incidence.degrees()

    def value(self, side: Mask) -> float:
        return self._incidence.cut(side)

    def merged(self, merge: Merge) -> Contraction:
        labels = merge.labels.astype(np.int32, copy=False)
        return HypergraphContraction(self._incidence.contracted(labels, merge.remaining))

    def inseparable(self, bound: float, first: int = 0) -> Merge:
        return self._unstalled(super().inseparable(bound, first), bound)

    def reducible(self, bound: float, loop: int | None, *, free: bool) -> Merge:
        return self._unstalled(super().reducible(bound, loop, free=free), bound)

    def _unstalled(self, merge: Merge, bound: float) -> Merge:
        """Return an order's `merge`, followed by local flows if it has stalled."""
        heavy = np.count_nonzero(self.scores >= bound)
        # Paths stay short breadth first on meshes, and depth first on rings.
        for depth_first in False, True:
            if heavy < 2 or self.count - merge.remaining >= STALL * heavy:
                break
            hypergraph = self._incidence.contracted(merge.labels, merge.remaining)
            cores = merge_cores(hypergraph, bound, depth_first=depth_first)
            merge = Merge(cores.labels[merge.labels], cores.remaining, merge.side)
        return merge

    def attachment_order(self, bound: float, first: int) -> Ordering:
        heap = np.arange(self.count)
        heap[0], heap[first] = first, 0
        place, key, sizes = heap.copy(), np.zeros(self.count), self._incidence.sizes()
        order, prefix = np.empty_like(heap), np.empty(self.count)
        interruptible(
            lambda: kernels.maximum_adjacency_order(
                *self._incidence, float(bound), heap, place, key, sizes, order, prefix
            ),
            long=self._long,
        )
        return Ordering(order, -key[order], prefix)

    def flat_pair(self) -> tuple[int, int]:
        heap = np.argsort(self.scores, kind="stable")
        place = np.empty_like(heap)
        place[heap] = np.arange(self.count)
        key, summed, sizes = self.scores.copy(), self.scores.copy(), self._incidence.sizes()
        interruptible(
            lambda: kernels.peel_to_flat_pair(*self._incidence, heap, place, key, summed, sizes),
            long=self._long,
        )
        return int(heap[0]), int(heap[1])
