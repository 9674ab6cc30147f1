"""The arrays behind a cut function."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphsub.arrays import Floats, Ids, Ints, Mask
from graphsub.kernels import adjacency as kernels
from graphsub.runtime import interruptible

# From this many arcs on, one pass in random order can take a noticeable part of a second.
LONG_PASS = 4_000_000


class Adjacency(NamedTuple):
    """A simple undirected graph in CSR form, each edge stored as two arcs.

    Pass it to a kernel as ``*adjacency``.
    """

    start: Ints  # the arcs leaving v are start[v]:start[v + 1]
    head: Ids
    weight: Floats

    @classmethod
    def from_edges(cls, n: int, edges: Ids, weights: Floats, *, add: bool = True) -> "Adjacency":
        """Drop loops, and `add` repeats up or keep the first. The input must be valid."""
        ends, cursor = (
            np.ascontiguousarray(edges, np.int32).view(np.uint32),
            np.zeros(n + 2, np.uint32),
        )
        head, weight = np.empty(2 * len(edges), np.uint32), np.empty(2 * len(edges))
        # Scattering the weights is half the work, and equal ones need none.
        if len(weights) and weights[0] == weights[-1] and not (weights != weights[0]).any():
            weight.fill(weights[0])
            weights = weights[:0]

        def build() -> "Adjacency":
            is_simple = kernels.count_arcs(ends, cursor)
            kernels.fill_arcs(ends, weights, cursor[1:], head, weight)
            start, arcs = cursor[:-1].astype(np.int64), int(cursor[-1])
            if not is_simple:
                slot = np.full(n, -1, np.int32)
                arcs = kernels.merge_parallel_arcs(start, head, weight, add, slot)
            return cls(start, head.view(np.int32), weight).trimmed(arcs)

        return interruptible(build, long=len(head) > LONG_PASS)

    def trimmed(self, arcs: int) -> "Adjacency":
        """Keep the first `arcs` arcs, and free the rest where that is worth a copy."""
        head, weight = self.head[:arcs], self.weight[:arcs]
        if 3 * arcs < 2 * len(self.head):
            head, weight = head.copy(), weight.copy()
        return Adjacency(self.start, head, weight)

    @property
    def n(self) -> int:
        return len(self.start) - 1

    @property
    def m(self) -> int:
        return len(self.head) // 2

    def unsigned(self) -> tuple[Ints, NDArray[np.uint32], Floats]:
        """Return the arrays for the kernels that index by unsigned heads, which is faster."""
        return self.start, self.head.view(np.uint32), self.weight

    def tails(self) -> Ids:
        """Return the vertex that each arc leaves."""
        return np.repeat(np.arange(self.n, dtype=np.int32), np.diff(self.start))

    def edges(self) -> tuple[Ids, Floats]:
        """Return each edge once, as rows (u, v) with u < v, and the weights."""
        tails = self.tails()
        upward = tails < self.head
        return np.column_stack([tails[upward], self.head[upward]]), self.weight[upward]

    def cut(self, side: Mask) -> float:
        """Return the weight between `side` and the rest."""
        return kernels.cut_value(*self, side, bool(2 * np.count_nonzero(side) <= len(side)))

    def degrees(self) -> Floats:
        """Return the weight of the edges at each vertex."""
        degree = np.empty(self.n)
        kernels.add_up_degrees(self.start, self.weight, degree)
        return degree

    def within(self, region: Ids) -> "Adjacency":
        """Return the graph of the edges inside regions. A negative region has none."""
        part = Adjacency._make(np.empty_like(array) for array in self)
        arcs = interruptible(
            lambda: kernels.keep_inner_arcs(*self, region, *part), long=len(self.head) > LONG_PASS
        )
        return part.trimmed(arcs)

    def induced(self, members: Ints) -> "Adjacency":
        """Return the subgraph whose vertex i is ``members[i]``."""
        position = np.full(self.n, -1, np.int32)
        position[members] = np.arange(len(members), dtype=np.int32)
        room = int((self.start[members + 1] - self.start[members]).sum())
        sub = Adjacency(
            np.empty(len(members) + 1, np.int64), np.empty(room, np.int32), np.empty(room)
        )
        arcs = interruptible(
            lambda: kernels.induce(*self, members, position, *sub), long=room > LONG_PASS
        )
        return sub.trimmed(arcs)
