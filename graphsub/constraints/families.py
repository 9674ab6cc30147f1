"""Hereditary families: every subset of a feasible set is feasible.

Set families have two protocols. `Family`, here, tests membership for the hereditary minimizer.
`proximal.feasible.linear.LinearFamily` minimizes a modular function for the proximal methods.
`Cardinality`, `Knapsack` and `Matroid` serve both.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from graphsub.arrays import Ids, Ints, Mask
from graphsub.constraints.groups import GroupsLike, Quotas, resolve_quotas
from graphsub.errors import InputError, real_number, whole_number
from graphsub.functions.oracle import SetFunction
from graphsub.graphs.listing import checked_weights
from graphsub.rounding import ROUNDING, adds_exactly


class Family(ABC):
    """A hereditary family. ``a | b`` is the union of two, and ``a & b`` their intersection."""

    def __or__(self, other: FamilyLike) -> Union:
        return Union(self, other)

    def __and__(self, other: FamilyLike) -> Intersection:
        return Intersection(self, other)

    __ror__, __rand__ = __or__, __and__

    def _fitted(self, f: SetFunction) -> Family:
        """Return the family on the elements of `f`, checked against them."""
        return self

    @abstractmethod
    def _allowed(self, block_of: Ints | Ids, count: int) -> Mask:
        """Return which of `count` disjoint blocks are feasible. -1 marks elements in none."""


FamilyLike = Family | Callable[[frozenset[int]], bool]


class Cardinality(Family):
    """The sets of at most `b` elements."""

    def __init__(self, b: int) -> None:
        self.b = whole_number(b, "the cardinality bound")

    def __repr__(self) -> str:
        return f"Cardinality({self.b})"

    def _allowed(self, block_of: Ints | Ids, count: int) -> Mask:
        return np.bincount(block_of + 1, minlength=count + 1)[1:] <= self.b


class Knapsack(Family):
    """The sets whose `weights`, one non-negative number an element, add up to at most `b`.

    A sum of fractions may pass `b` by rounding, so that three weights of 0.1 fit into 0.3.
    """

    def __init__(self, weights: ArrayLike, b: float) -> None:
        if not np.iterable(weights) or isinstance(weights, Mapping):
            kind = type(weights).__name__
            raise InputError(f"a knapsack takes a list of weights in element order, got a {kind}")
        self.weights = checked_weights(weights, np.size(weights), "element").copy()
        self.b = real_number(b, "the knapsack's budget")
        self._most = self.b if adds_exactly(self.weights) else self.b * (1 + ROUNDING)

    def __repr__(self) -> str:
        return f"Knapsack(<{len(self.weights)} weights>, {self.b:g})"

    def _fitted(self, f: SetFunction) -> Family:
        if len(self.weights) != f.n:
            raise InputError(f"the knapsack has {len(self.weights)} weights for {f.n} elements")
        return self

    def _allowed(self, block_of: Ints | Ids, count: int) -> Mask:
        return np.bincount(block_of + 1, self.weights, count + 1)[1:] <= self._most


class GroupFamily(Family):
    """The sets that leave a share `t` of some group outside them (eq. 2 of the actionable paper).

    The arguments are as for `cluster`.
    """

    def __init__(
        self,
        groups: GroupsLike,
        t: float,
        *,
        group: Hashable | None = None,
        min_group_size: int = 1,
    ) -> None:
        self._request = groups, real_number(t, "t", 0, 1), group, min_group_size

    def __repr__(self) -> str:
        return f"GroupFamily(t={self._request[1]:g})"

    def _fitted(self, f: SetFunction) -> Family:
        quotas = resolve_quotas(f, *self._request)
        assert quotas is not None  # t is given
        return QuotaFamily(quotas)

    def _allowed(self, block_of: Ints | Ids, count: int) -> Mask:
        raise TypeError("a GroupFamily has no elements until it is fitted to a function")


class QuotaFamily(Family):
    """A `GroupFamily` whose groups are resolved."""

    def __init__(self, quotas: Quotas) -> None:
        self._members = np.flatnonzero(np.isin(quotas.group_of, quotas.eligible))
        self._group_of = np.searchsorted(quotas.eligible, quotas.group_of[self._members])
        self._budgets = quotas.budgets[quotas.eligible]

    def _allowed(self, block_of: Ints | Ids, count: int) -> Mask:
        blocks, groups = block_of[self._members] + 1, len(self._budgets)
        # A block fails only if it is over every budget, so few blocks need a count by group.
        suspect: Mask = np.bincount(blocks, minlength=count + 1) >= self._budgets.sum() + groups
        if groups > 1 and suspect.any():
            rows = np.cumsum(suspect) * suspect
            cells = rows[blocks] * groups + self._group_of
            held = np.bincount(cells, minlength=(rows.max() + 1) * groups).reshape(-1, groups)
            suspect[suspect] = (held[1:] > self._budgets).all(axis=1)
        return ~suspect[1:]


class Predicate(Family):
    """The sets, as frozensets of indices, that `test` accepts. It must accept their subsets too."""

    def __init__(self, test: Callable[[frozenset[int]], bool]) -> None:
        if not callable(test):
            raise InputError(
                "a hereditary family is a Cardinality, Knapsack, Matroid, GroupFamily, Union or "
                f"Intersection, or a predicate on frozensets, got {test!r}"
            )
        self._test = test

    def _allowed(self, block_of: Ints | Ids, count: int) -> Mask:
        blocks: list[list[int]] = [[] for _ in range(count + 1)]
        for element, block in enumerate(block_of.tolist()):
            blocks[block].append(element)
        return np.array([bool(self._test(frozenset(block))) for block in blocks[:-1]], np.bool_)


class _Combination(Family):
    def __init__(self, *families: FamilyLike) -> None:
        if not families:
            raise InputError(f"{type(self).__name__} needs at least one family")
        self._parts = [part if isinstance(part, Family) else Predicate(part) for part in families]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self._parts))})"

    def _fitted(self, f: SetFunction) -> Family:
        return type(self)(*(part._fitted(f) for part in self._parts))


class Union(_Combination):
    """The sets that are in any of the families."""

    def _allowed(self, block_of: Ints | Ids, count: int) -> Mask:
        return np.asarray(np.any([part._allowed(block_of, count) for part in self._parts], axis=0))


class Intersection(_Combination):
    """The sets that are in all of the families."""

    def _allowed(self, block_of: Ints | Ids, count: int) -> Mask:
        return np.asarray(np.all([part._allowed(block_of, count) for part in self._parts], axis=0))


def as_family(f: SetFunction, family: FamilyLike) -> Family:
    """Return a user's family, or predicate, fitted to the elements of `f`."""
    return (family if isinstance(family, Family) else Predicate(family))._fitted(f)
