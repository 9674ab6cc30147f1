"""Families of sets over which a modular function can be minimized."""

from abc import ABC, abstractmethod

import numpy as np

from graphsub.arrays import Floats, Mask


class LinearFamily(ABC):
    """The feasible subsets of the elements 0..n-1, with a solver for modular objectives.

    Attributes
    ----------
    n
        The number of elements. For a family on a graph they are its edges, by id.
    """

    # Whether `_minimize` takes negative weights. With them, cuts and paths are NP-hard.
    _signed = False

    def __init__(self, n: int) -> None:
        self.n = n

    def __repr__(self) -> str:
        return f"{type(self).__name__}(n={self.n})"

    @abstractmethod
    def _minimize(self, weights: Floats) -> Mask:
        """Return a new mask: a member of least total weight.

        Raise `InfeasibleError` if there is no member, and `InputError` for weights that the
        solver cannot take, such as negative ones on a cut.
        """

    @abstractmethod
    def _contains(self, mask: Mask) -> bool:
        """Whether `mask` is a member."""

    def _extends(self, mask: Mask) -> bool:
        """Whether `mask` is a subset of a member. Where that is hard to tell, it counts as one."""
        return True

    def _move(self, weights: Floats, current: Mask) -> Mask:
        """Return a proximal step's successor to `current`: a least member, where that is easy."""
        return self._minimize(weights if self._signed else np.maximum(weights, 0.0))


class AllSets(LinearFamily):
    """No constraint. An element whose weight is within `tolerance` of 0 stays where it is."""

    _signed = True

    def __init__(self, n: int, tolerance: float = 0.0) -> None:
        super().__init__(n)
        self._tolerance = tolerance

    def _minimize(self, weights: Floats) -> Mask:
        return weights < -self._tolerance

    def _contains(self, mask: Mask) -> bool:
        return True

    def _move(self, weights: Floats, current: Mask) -> Mask:
        return np.where(current, weights <= self._tolerance, self._minimize(weights))
