"""The tree of extreme sets, and the bookkeeping that both of its builders share."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from graphsub.arrays import Floats, Ids, Ints, Mask
from graphsub.contraction.state import Contraction, FlatMerges, Merge
from graphsub.functions.oracle import SetFunction
from graphsub.results import Solution
from graphsub.rounding import relative_gap

# A round of contraction that keeps more than this share of the blocks is the last.
STALLED = 0.98


def first_descendants(start: Ints, stop: Ints) -> Ints:
    """For nested runs in postorder: the runs inside run i are ``first[i]:i``."""
    return np.searchsorted(stop, start, side="right")


class ExtremeTree:
    """Extreme sets, each listed after the sets inside it.

    Iterating or indexing gives them as `Solution` objects.

    Attributes
    ----------
    parents
        By set, the index of the smallest listed set that contains it, or -1.
    """

    def __init__(
        self, f: SetFunction, order: Ints, start: Ints, stop: Ints, cost: Floats, threshold: float
    ) -> None:
        self._f = f
        # Set i is order[start[i]:stop[i]]. Its cost, less f({}), is below the threshold.
        self._order, self._start, self._stop, self._cost = order, start, stop, cost
        self._threshold = threshold

    def __len__(self) -> int:
        return len(self._cost)

    def __getitem__(self, index: int) -> Solution:
        subset = np.sort(self._members(operator.index(index)))
        return Solution(subset, self._f(subset), -np.inf, self._f)

    def __iter__(self) -> Iterator[Solution]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        return f"ExtremeTree(<{len(self)} sets of {self._f.n} elements>)"

    @cached_property
    def parents(self) -> Ints:
        parents = np.full(len(self), -1)
        orphans: list[int] = []
        for index, first in enumerate(first_descendants(self._start, self._stop).tolist()):
            while orphans and orphans[-1] >= first:
                parents[orphans.pop()] = index
            orphans.append(index)
        return parents

    def _members(self, index: int) -> Ints:
        return self._order[self._start[index] : self._stop[index]]


class Candidates:
    """Nested sets, as runs of one order of the elements, among which the extreme ones are."""

    def __init__(self, f: SetFunction, state: Contraction) -> None:
        self._f, self._state = f, state
        self.order = np.arange(f.n)
        nothing = np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0)
        self._runs, self._moving = [nothing], [nothing]

    def add(self, start: Ints, stop: Ints, cost: Floats) -> None:
        """Add runs that stay where they are, though their elements may change places."""
        self._runs.append((start, stop, cost))

    def add_moving(self, start: Ints, stop: Ints, cost: Floats) -> None:
        """Add runs that may move as a whole."""
        self._moving.append((self.order[start], stop - start, cost))

    def tree(self, threshold: float) -> ExtremeTree:
        """Keep the sets cheaper than `threshold` and than every candidate inside them."""
        position = np.empty_like(self.order)
        position[self.order] = np.arange(len(position))
        moved = [(position[at], position[at] + size, cost) for at, size, cost in self._moving]
        start, stop, cost = map(np.concatenate, zip(*self._runs, *moved, strict=True))
        cheap = np.flatnonzero(cost < threshold)
        cheap = cheap[np.lexsort((-start[cheap], stop[cheap]))]
        start, stop, cost = start[cheap], stop[cheap], cost[cheap]
        first = first_descendants(start, stop)
        keep = first == np.arange(len(cost))
        firsts, least, error = first.tolist(), cost.tolist(), self._state.error
        for index in np.flatnonzero(~keep).tolist():
            inside, child = np.inf, index - 1
            while child >= firsts[index]:
                inside, child = min(inside, least[child]), firsts[child] - 1
            keep[index] = relative_gap(inside, least[index] + error) > 0
            least[index] = min(least[index], inside)
        return ExtremeTree(self._f, self.order, start[keep], stop[keep], cost[keep], threshold)


@dataclass
class Region:
    """A run of the candidates' order in which sets are still sought.

    Every element outside it belongs to one block, the loop, which no sought set touches.
    """

    found: Candidates
    state: Contraction
    block_of: Ids  # by position in the run
    begin: int = 0
    loop: int | None = None

    @classmethod
    def whole(cls, f: SetFunction, state: Contraction) -> Region:
        return cls(Candidates(f, state), state, np.arange(f.n, dtype=np.int32))

    @property
    def elements(self) -> Ints:
        return self.found.order[self.begin : self.begin + len(self.block_of)]

    @property
    def live(self) -> Mask:
        """Which blocks are not the loop."""
        live = np.ones(self.state.count, np.bool_)
        if self.loop is not None:
            live[self.loop] = False
        return live

    def arrange(self, positions: Ints) -> None:
        """Put the elements in the order of `positions`."""
        self.elements[:] = self.elements[positions]
        self.block_of = self.block_of[positions]

    def merge(self, merge: Merge) -> None:
        if merge.remaining < self.state.count:
            self.state, self.block_of = self.state.merged(merge), merge.labels[self.block_of]
            if self.loop is not None:
                self.loop = int(merge.labels[self.loop])
                self._cut_off(self.block_of == self.loop)

    def record(self, merges: FlatMerges) -> None:
        """Make a candidate of each block, and of each that arises in `merges`."""
        place, live = merges.rank[self.block_of], self.live
        self.arrange(np.argsort(place, kind="stable"))
        edges = self.begin + np.append(0, np.bincount(place, minlength=len(live)).cumsum())
        first, last = (np.append(merges.rank[live], merges.rank[end]) for end in merges.ends.T)
        scores = np.append(self.state.scores[live], merges.scores)
        self.found.add_moving(edges[first], edges[last + 1], scores)

    def contract(self, threshold: float) -> bool:
        """Merge blocks that no set cheaper than `threshold` separates. Return if that stalled."""
        count = self.state.count
        if count > 1 and threshold < np.inf:
            self.merge(self.state.inseparable(threshold, self.loop or 0))
        return self.state.count > STALLED * count

    def discard(self, blocks: Mask) -> None:
        """Merge `blocks` into the loop."""
        if (blocks & self.live).any():
            self._cut_off(blocks[self.block_of])
            together = blocks | ~self.live
            self.loop = int(together.argmax())
            self.merge(Merge.of(together))

    def retire(self, blocks: Mask) -> None:
        """Make each of `blocks` a candidate, and seek no set that contains one."""
        blocks = blocks & self.live
        if blocks.any():
            # Sorted by block, the elements of each lie together at the front.
            chosen = blocks[self.block_of]
            front = np.flatnonzero(chosen)
            front = front[np.argsort(self.block_of[front], kind="stable")]
            sizes = np.bincount(self.block_of[front], minlength=len(blocks))[blocks]
            self.arrange(np.concatenate([front, np.flatnonzero(~chosen)]))
            stop = self.begin + np.cumsum(sizes)
            self.found.add(stop - sizes, stop, self.state.scores[blocks])
            self.discard(blocks)

    def split_off(self, blocks: Mask) -> Region:
        """Return `blocks` as a region of their own, and keep the rest."""
        other, before = replace(self), self.block_of
        self.discard(blocks)
        other.block_of = before[blocks[before]]
        outside = Merge.of(~blocks)
        other.loop = int(blocks.argmin())
        other.merge(outside)
        return other

    def _cut_off(self, leaving: Mask) -> None:
        if gone := int(np.count_nonzero(leaving)):
            self.arrange(np.concatenate([np.flatnonzero(leaving), np.flatnonzero(~leaving)]))
            self.begin, self.block_of = self.begin + gone, self.block_of[gone:]
