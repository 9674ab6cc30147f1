"""Exact unconstrained minimization of a submodular function."""

import math
from typing import Any

import numpy as np

from graphsub.arrays import Floats, Mask
from graphsub.bregman.gradients import as_submodular
from graphsub.errors import InputError
from graphsub.flows.max_flow import MaxFlow
from graphsub.functions.combination import Combination
from graphsub.functions.cut import CutFunction
from graphsub.functions.oracle import SetFunction
from graphsub.proximal.lattice import NOT_SUBMODULAR, lattice_masks
from graphsub.proximal.min_norm_point import approach_origin
from graphsub.results import Solution
from graphsub.rounding import ROUNDING
from graphsub.runtime import Deadline

# Wolfe's algorithm starts afresh on the undecided elements once this share is decided. It would
# otherwise spend thousands of iterations on the large entries of x, whose signs are long known.
_RESTART_SHARE = 0.25


def minimize_submodular(f: Any, *, time_limit: float | None = None) -> Solution:
    """Minimize a submodular function over all subsets, the empty and the full one included.

    The elements that `minimizer_lattice` decides are fixed, and the Fujishige-Wolfe algorithm runs
    on the rest. Every point x of the base polytope bounds the minimum by the sum of its negative
    entries: that is `lower_bound`. An element whose entry exceeds the gap in size is decided, and
    leaves the problem. A cut function plus a modular one takes a single s-t cut.

    Notes
    -----
    Guarantee: exact if `optimal` is true. It is false only after a `time_limit`, or if rounding
    stalls the algorithm. Complexity: pseudo-polynomial; each iteration takes one pass of gains
    and O(n k) arithmetic, for k <= n vertices held in memory.

    References
    ----------
    S. Fujishige and S. Isotani, "A submodular function minimization algorithm based on the
    minimum-norm base", Pacific J. Optim. 7 (2011) 3-17.

    Examples
    --------
    >>> from graphsub import ConcaveOverModular
    >>> best = minimize_submodular(ConcaveOverModular([4, 4, 4, 4]) - [1.5, 1.5, 1.5, 0])
    >>> best.subset, round(best.value, 4), best.optimal
    (array([0, 1, 2]), -1.0359, True)
    """
    f = as_submodular(f, "minimize_submodular")
    mask, gap = minimizer(f, Deadline(time_limit))
    value = f._value(mask)
    return Solution(np.flatnonzero(mask), value, value - gap, f)


def minimizer(f: SetFunction, deadline: Deadline) -> tuple[Mask, float]:
    """Return the best set found, and by how much at most its value exceeds the minimum."""
    combination = Combination.of(f)
    terms = combination._terms
    cuts = {term: factor for term, factor in terms.items() if isinstance(term, CutFunction)}
    if cuts and len(cuts) == len(terms):
        return _minimum_cut(cuts, combination._weights), 0.0
    bottom, top = lattice_masks(f, deadline=deadline)
    if (bottom == top).all():
        return bottom, 0.0
    return _fujishige_wolfe(_Interval(f, bottom, top), deadline)


def _minimum_cut(cuts: dict[CutFunction, float], weights: Floats) -> Mask:
    listed = [(*cut._adjacency.edges(), factor) for cut, factor in cuts.items()]
    edges = np.concatenate([pairs for pairs, _, _ in listed])
    capacities = np.concatenate([factor * values for _, values, factor in listed])
    return MaxFlow(len(weights), edges, directed=False).minimum_cut(capacities, -weights)[0]


class _Interval:
    """The sets between two masks, among which a minimizer lies, and the best set seen so far.

    Attributes
    ----------
    free
        The elements that are not decided.
    best, least
        That set and its value.
    floor
        The value of the smallest set.
    scale
        The size of the numbers that went into the gains, which sets the size of their rounding.
    """

    def __init__(self, f: SetFunction, bottom: Mask, top: Mask) -> None:
        self._f, self._bottom, self.free = f, bottom, np.flatnonzero(top & ~bottom)
        self.floor = f._value(bottom)
        self.best, self.least = bottom.copy(), self.floor
        self.scale = float(np.abs(Combination.of(f)._weights[self.free]).sum())

    def lowest_vertex(self, x: Floats) -> Floats:
        """Return the vertex of the base polytope that minimizes the product with `x`."""
        order, fixed = np.argsort(x, kind="stable"), np.flatnonzero(self._bottom)
        gains = self._f._chain_gains(np.concatenate([fixed, self.free[order]]))[len(fixed) :]
        values = self.floor + np.cumsum(np.append(0.0, gains))
        self.scale = max(self.scale, float(np.abs(gains).sum()))
        if values[size := int(values.argmin())] < self.least:
            self.best, self.least = self._bottom.copy(), float(values[size])
            self.best[self.free[order[:size]]] = True
        vertex = np.empty(len(order))
        vertex[order] = gains
        return vertex

    def decide(self, decided: Mask, inside: Mask) -> None:
        """Fix the `decided` ones of the free elements: in the set if they are `inside`."""
        self._bottom[self.free[decided & inside]] = True
        self.free, self.floor = self.free[~decided], self._f._value(self._bottom)


def _fujishige_wolfe(interval: _Interval, deadline: Deadline) -> tuple[Mask, float]:
    direction, bound = np.zeros(len(interval.free)), -np.inf
    while True:
        for x in approach_origin(interval.lowest_vertex, direction):
            own_bound = interval.floor + float(np.minimum(x, 0.0).sum())
            bound = max(bound, own_bound)
            noise = ROUNDING * interval.scale + 4 * math.ulp(interval.floor)
            gap = interval.least - bound
            if gap < -1e-6 * (interval.scale + abs(interval.floor)):
                raise InputError(NOT_SUBMODULAR)
            if gap <= noise or deadline.passed:
                return interval.best, gap if gap > noise else 0.0
            # A set pays |x_j| above the bound for each element on the wrong side of x's sign.
            decided = np.abs(x) > interval.least - own_bound + noise
            if decided.mean() >= _RESTART_SHARE:
                break
        if not decided.any():
            return interval.best, gap
        interval.decide(decided, x < 0)
        direction = x[~decided]
