"""The s-t hook: a cheapest set between two given ones, by a flow or by the oracle."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from graphsub.arrays import Mask
from graphsub.base_polytope.fujishige_wolfe import minimize_between
from graphsub.flows.network import Network
from graphsub.flows.push_relabel import smallest_source_side
from graphsub.functions.oracle import Edges, SetFunction
from graphsub.rounding import adds_exactly
from graphsub.runtime import Deadline


class Separation(NamedTuple):
    side: Mask
    value: float
    lower_bound: float


class Separator(ABC):
    """Answers many such questions about one submodular function."""

    @abstractmethod
    def __call__(self, inside: Mask, outside: Mask) -> Separation:
        """Return a cheapest set that holds `inside` and avoids `outside`. Neither is empty."""

    def movable(self, inside: Mask, outside: Mask, side: Mask) -> Mask:
        """Return at least the elements in which another cheapest set differs from the one found."""
        return ~(inside | outside)


class OracleSeparator(Separator):
    def __init__(self, f: SetFunction) -> None:
        self._f = f

    def __call__(self, inside: Mask, outside: Mask) -> Separation:
        side, bound = minimize_between(self._f, inside, ~outside, Deadline())
        return Separation(side, self._f._value(side), bound)


class FlowSeparator(Separator):
    """Of several cheapest sets, it returns the smallest."""

    def __init__(self, edges: Edges) -> None:
        self._edges, self.network = edges, Network.of(edges).digraph()

    def __call__(self, inside: Mask, outside: Mask) -> Separation:
        n = self._edges.n
        ends = np.zeros((2, self.network.n), np.bool_)
        ends[:, :n] = inside, outside
        side = smallest_source_side(self.network, *ends)[:n]
        value = self._edges.cut(side)
        return Separation(side, value, value)

    def movable(self, inside: Mask, outside: Mask, side: Mask) -> Mask:
        if not adds_exactly(2 * self._edges.weight):  # rounding may break a tie
            return super().movable(inside, outside, side)
        return ~(side | self(outside, inside).side)


def separator(f: SetFunction) -> Separator:
    return OracleSeparator(f) if (edges := f._edges()) is None else FlowSeparator(edges)
