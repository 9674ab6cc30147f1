"""A symmetric submodular function whose elements have been merged into blocks."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import copy
from typing import NamedTuple, Self

import numpy as np

from graphsub.arrays import Floats, Ids, Ints, Mask
from graphsub.graphs.adjacency import Adjacency
from graphsub.graphs.incidence import Incidence
from graphsub.rounding import EXACT_INTEGERS, rounding_error


class Merge(NamedTuple):
    """A proposal to merge blocks."""

    labels: Ids  # the new block of each block, 0..remaining-1, each of them used
    remaining: int
    side: Mask | None = None  # a cheap, non-empty, proper set of the old blocks met on the way

    @classmethod
    def of(cls, together: Mask) -> Merge:
        """Merge the blocks marked `together`, at least one, into block 0. The rest keep order."""
        labels = np.cumsum(~together, dtype=np.int32)
        remaining = int(labels[-1]) + 1
        labels[together] = 0
        return cls(labels, remaining)


class Ordering(NamedTuple):
    """Blocks in order of attachment d(P, x) = (f(P) + f(x) - f(P + x)) / 2 to their prefix P."""

    blocks: Ints
    attachment: Floats  # by position; any value from the bound to the true one counts as the bound
    prefix: Floats  # by position, f of the prefix that ends there; only a hint, so it may be rough


class FlatMerges(NamedTuple):
    """A series of merges of flat pairs. Each new block is a run of one order of the old ones."""

    rank: Ints  # the position of each old block
    ends: Ids | Ints  # the first and the last old block of each new one but the loop
    scores: Floats


class Contraction(ABC):
    """The blocks 0..count-1 of a function, with f({}) subtracted from every value.

    A state never changes its blocks: `merged` returns a new one.
    """

    count: int
    edges: Adjacency | Incidence | None = None  # between the blocks, if the function has edges

    @property
    @abstractmethod
    def scores(self) -> Floats:
        """The value of each block."""

    @property
    def error(self) -> float:
        """How far rounding may have misled the orderings so far, beyond a share of the values.

        It is 0 for edges, whose weights are only added up.
        """
        return 0.0

    @property
    def is_exact(self) -> bool:
        """Whether an oracle has answered only with integers that leave its arithmetic exact."""
        return False

    def only(self, block: int) -> Mask:
        """Return the set of this one block."""
        side = np.zeros(self.count, np.bool_)
        side[block] = True
        return side

    @abstractmethod
    def value(self, side: Mask) -> float:
        """Return the value of a union of blocks."""

    @abstractmethod
    def merged(self, merge: Merge) -> Contraction:
        """Return the state after `merge`."""

    @abstractmethod
    def grown_from(self, first: int) -> Ints:
        """Return the blocks in a maximum adjacency ordering from `first`."""

    @abstractmethod
    def flat_pair(self) -> tuple[int, int]:
        """Return the last two blocks of an order by least f(x) + f(P + x).

        No extreme set of two or more blocks separates them.
        """

    def obvious_flat_pairs(self, loop: int | None) -> tuple[FlatMerges, Merge] | None:
        """Merge, one after another, whatever flat pairs show without an ordering, if there are any.

        The sets that hold the `loop` do not count as extreme.
        """
        return None

    @abstractmethod
    def inseparable(self, bound: float, first: int = 0) -> Merge:
        """Merge only blocks that no set cheaper than `bound` separates; perhaps none.

        The search starts from block `first`. Repeating it on the merged state may merge more.
        """

    @abstractmethod
    def reducible(self, bound: float, loop: int | None, *, free: bool) -> Merge:
        """Merge at least two blocks, and keep a minimizer if one is cheaper than `bound`.

        No block but `loop` may score below `bound`. If `free`, every proper set is feasible, and
        the returned side may itself be the minimizer that is kept. Otherwise the feasible sets
        form a hereditary family, which holds each block but `loop`.
        """


class OrderedContraction(Contraction):
    """A state whose merges all follow from one maximum adjacency ordering."""

    @abstractmethod
    def maximum_adjacency_order(self, bound: float, first: int) -> Ordering:
        """Order the blocks from `first`, each time taking the greatest min(attachment, bound)."""

    def grown_from(self, first: int) -> Ints:
        return self.maximum_adjacency_order(np.inf, first).blocks

    def inseparable(self, bound: float, first: int = 0) -> Merge:
        order = self.maximum_adjacency_order(bound, first)
        return _merge_runs(order.blocks, order.attachment >= bound)

    def reducible(self, bound: float, loop: int | None, *, free: bool) -> Merge:
        order = self.maximum_adjacency_order(bound, loop or 0)
        side = np.zeros(self.count, np.bool_)
        side[order.blocks[: order.prefix[:-1].argmin() + 1]] = True
        if free:
            bound = min(bound, self.value(side))
        joins = order.attachment >= bound
        joins[-1] = True  # the last block is the cheapest set that parts it from the one before
        return _merge_runs(order.blocks, joins)._replace(side=side)


def _merge_runs(blocks: Ints, joins_previous: Mask) -> Merge:
    labels = np.zeros(len(blocks), np.int32)
    labels[blocks[1:]] = np.cumsum(~joins_previous[1:])
    return Merge(labels, int(labels[blocks[-1]]) + 1)


class _Answers:
    """What an oracle has returned to a state, or to any state merged from it."""

    largest, integers = 0.0, True

    def note(self, value: float) -> float:
        self.largest = max(self.largest, abs(value))
        self.integers = self.integers and value % 1 == 0
        return value


class BlockContraction(OrderedContraction):
    """A state that keeps the block of each element, and asks the oracle for values."""

    def __init__(
        self, oracle: Callable[[Mask], float], block_of: Ints | Ids, count: int, offset: float
    ) -> None:
        self._oracle, self._block_of, self._offset = oracle, block_of, offset
        self._scores, self._answers = np.full(count, np.nan), _Answers()
        self._answers.note(offset)
        self.count = count

    @property
    def error(self) -> float:
        return 0.0 if self.is_exact else rounding_error(self._answers.largest)

    @property
    def is_exact(self) -> bool:
        return self._answers.integers and 8 * self._answers.largest < EXACT_INTEGERS

    def _ask(self, elements: Mask) -> float:
        return self._answers.note(self._oracle(elements)) - self._offset

    @property
    def scores(self) -> Floats:
        for block in np.flatnonzero(np.isnan(self._scores)):
            self._scores[block] = self.value(self.only(int(block)))
        return self._scores

    def value(self, side: Mask) -> float:
        return self._ask(side[self._block_of])

    def merged(self, merge: Merge) -> Self:
        state = copy(self)
        state._block_of, state.count = merge.labels[self._block_of], merge.remaining
        state._scores = np.full(state.count, np.nan)
        unchanged = np.bincount(merge.labels)[merge.labels] == 1
        state._scores[merge.labels[unchanged]] = self._scores[unchanged]
        return state


class OracleContraction(BlockContraction):
    """The state of a function that offers nothing but its values.

    After a small merge, an order repeats the one before it for most of its length. So a state
    remembers the values that it asked for, and the next state looks there first.
    """

    def __init__(
        self, oracle: Callable[[Mask], float], block_of: Ints | Ids, count: int, offset: float
    ) -> None:
        super().__init__(oracle, block_of, count, offset)
        # By a prefix's packed elements, then by a block's name: the value of their union.
        self._asked: dict[bytes, dict[int, float]] = {}
        self._inherited: dict[bytes, dict[int, float]] = {}

    def merged(self, merge: Merge) -> Self:
        state = super().merged(merge)
        state._asked, state._inherited = {}, self._asked
        return state

    def _block_names(self) -> list[int]:
        """Name each block by its size and least element, which only a merge into it changes."""
        _, least, size = np.unique(self._block_of, return_index=True, return_counts=True)
        names: list[int] = (size * len(self._block_of) + least).tolist()
        return names

    def _grower(self, prefix: Mask, names: list[int]) -> Callable[[int], float]:
        """Return the function that gives the value of `prefix` with one more block."""
        elements = prefix[self._block_of]
        key = np.packbits(elements).tobytes()
        asked, inherited = self._asked.setdefault(key, {}), self._inherited.get(key, {})

        def value_with(block: int) -> float:
            value = asked.get(names[block], inherited.get(names[block]))
            if value is None:
                value = self._ask(elements | (self._block_of == block))
            asked[names[block]] = value
            return value

        return value_with

    def maximum_adjacency_order(self, bound: float, first: int) -> Ordering:
        scores, names = self.scores.tolist(), self._block_names()
        prefix = self.only(first)
        blocks, attachments, values = [first], [0.0], [scores[first]]
        known = np.zeros(self.count)
        for _ in range(self.count - 1):
            waiting, value_with = np.flatnonzero(~prefix), self._grower(prefix, names)
            grown = {}
            # Attachments only grow, so the strongest so far are the likeliest to reach the bound,
            # and the first that does ends the search.
            for block in waiting[np.argsort(-known[waiting], kind="stable")].tolist():
                grown[block] = value_with(block)
                known[block] = (values[-1] + scores[block] - grown[block]) / 2
                if known[block] >= bound:
                    break
            best = max(grown, key=lambda block: known[block])
            prefix[best] = True
            blocks.append(best)
            attachments.append(known[best])
            values.append(grown[best])
        return Ordering(np.array(blocks), np.array(attachments), np.array(values))

    def flat_pair(self) -> tuple[int, int]:
        scores, names = self.scores.tolist(), self._block_names()
        prefix = np.zeros(self.count, np.bool_)
        # Ties go by name, so that they fall as they did in the order before.
        waiting = sorted(range(self.count), key=names.__getitem__)
        keys = [scores[block] for block in waiting]
        while len(waiting) > 2:
            prefix[waiting.pop(keys.index(min(keys)))] = True
            if len(waiting) > 2:
                value_with = self._grower(prefix, names)
                keys = [scores[block] + value_with(block) for block in waiting]
        return waiting[0], waiting[1]
