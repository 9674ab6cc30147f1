"""Modular functions, and sums, scalings and differences of set functions."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from graphsub.arrays import Floats, Ints, Mask
from graphsub.errors import InputError, real_number
from graphsub.functions.numbers import LARGEST, checked_numbers
from graphsub.functions.oracle import SetFunction
from graphsub.functions.walk import Walk
from graphsub.rounding import ROUNDING


class Combination(SetFunction):
    """constant + weights(X) + the sum of factor * term(X), as the operators build it.

    Terms are told apart by identity, so f - f has none. That is how a proximal step learns that
    its divergence has cancelled the hard part of the objective.
    """

    def __init__(
        self,
        terms: Mapping[SetFunction, float],
        weights: Floats,
        constant: float = 0.0,
        names: Sequence[Hashable] | None = None,
    ) -> None:
        super().__init__(len(weights), names)
        self._terms, self._weights, self._constant = terms, weights, constant
        self.submodular = all(term.submodular and factor > 0 for term, factor in terms.items())
        self.symmetric = all(term.symmetric for term in terms) and not weights.any()
        self._threaded = all(term._threaded for term in terms)

    @staticmethod
    def of(f: SetFunction) -> Combination:
        """Return `f` as a combination, of one term if it is none."""
        if isinstance(f, Combination):
            return f
        return Combination({f: 1.0}, np.zeros(f.n), 0.0, f.names)

    def plus(self, other: Any) -> Combination:
        """Return the sum with a set function, a vector of weights or a number."""
        if isinstance(other, Real):
            other = Modular(np.zeros(self.n), float(other))
        added = Combination.of(other) if isinstance(other, SetFunction) else Modular(other)
        if added.n != self.n:
            raise InputError(
                f"cannot combine functions of {self.n} and {added.n} elements; "
                "both must have the same ground set"
            )
        terms = dict(self._terms)
        for term, factor in added._terms.items():
            terms[term] = terms.get(term, 0.0) + factor
            if abs(terms[term]) <= ROUNDING * abs(factor):
                del terms[term]
        names = added.names if isinstance(self.names, range) else self.names
        return Combination(
            terms, self._weights + added._weights, self._constant + added._constant, names
        )

    def times(self, factor: float) -> Combination:
        """Return the product with a number."""
        factor = real_number(factor, "a function's factor", -LARGEST, LARGEST)
        terms = {term: factor * own for term, own in self._terms.items() if factor}
        return Combination(terms, factor * self._weights, factor * self._constant, self.names)

    def part(self, sign: int) -> Combination:
        """Return the terms whose factors have this `sign`, with the factors made positive."""
        terms = {term: abs(factor) for term, factor in self._terms.items() if sign * factor > 0}
        return Combination(terms, np.zeros(self.n))

    def _sum(self, modular: Floats, hook: Callable[[SetFunction], Floats]) -> Floats:
        return sum((factor * hook(term) for term, factor in self._terms.items()), modular)

    def _value(self, mask: Mask) -> float:
        terms = sum(factor * term._value(mask) for term, factor in self._terms.items())
        return float(self._constant + self._weights[mask].sum() + terms) + 0.0  # never -0.0

    def _chain_gains(self, order: Ints) -> Floats:
        return self._sum(self._weights[order], lambda term: term._chain_gains(order))

    def _row_gains(self, orders: Ints) -> Floats:
        return self._sum(self._weights[orders], lambda term: term._row_gains(orders))

    def _extension(self, rows: Floats) -> Floats:
        return self._sum(rows @ self._weights, lambda term: term._extension(rows))

    def _flip_gains(self, mask: Mask) -> Floats:
        modular = np.where(mask, -self._weights, self._weights)
        return self._sum(modular, lambda term: term._flip_gains(mask))

    def _slope_gradient(self, mask: Mask) -> Floats:
        return self._sum(self._weights.copy(), lambda term: term._slope_gradient(mask))

    def _walk(self, mask: Mask) -> Walk:
        return _CombinedWalk(self, mask)

    def _symmetry_advice(self) -> str:
        return "; a sum is both only if its terms are, with positive factors and no modular part"


class _CombinedWalk(Walk):
    def __init__(self, f: Combination, mask: Mask) -> None:
        super().__init__(mask)
        self._weights = f._weights
        self._walks = [(factor, term._walk(mask)) for term, factor in f._terms.items()]

    def change(self, element: int) -> float:
        weight = float(self._weights[element])
        terms = sum(factor * walk.change(element) for factor, walk in self._walks)
        return terms + (-weight if self.mask[element] else weight)

    def flip(self, element: int) -> None:
        for _, walk in self._walks:
            walk.flip(element)
        super().flip(element)


class Modular(Combination):
    """The sum of the chosen elements' `weights`, of any sign, plus a `constant`.

    Examples
    --------
    >>> f = Modular([3, -1, 2])
    >>> f([0, 1]), (2 * f - [1, 1, 1] + 10)([0, 1])
    (2.0, 12.0)
    """

    def __init__(
        self, weights: ArrayLike, constant: float = 0.0, *, names: Sequence[Hashable] | None = None
    ) -> None:
        super().__init__(
            {},
            checked_numbers(weights, "the weights", (1,)).copy(),
            real_number(constant, "the constant", -LARGEST, LARGEST),
            None if names is None else list(names),
        )
