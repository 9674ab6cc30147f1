"""The contraction loop of Queyranne, in the form that Goemans and Soto gave it for families."""

import math
from typing import Any

import numpy as np

from graphsub.arrays import Ids, Mask
from graphsub.constraints.families import Family, FamilyLike, as_family
from graphsub.contraction.state import Merge
from graphsub.errors import InfeasibleError
from graphsub.functions.cut import as_symmetric
from graphsub.functions.oracle import SetFunction
from graphsub.results import Solution
from graphsub.runtime import stop_if_abandoned


def minimize_hereditary(f: Any, family: FamilyLike) -> Solution:
    """Minimize a symmetric submodular function over the non-empty proper sets of a family.

    Parameters
    ----------
    f
        A symmetric submodular `SetFunction`, or a graph.
    family
        `Cardinality`, `Knapsack`, `GroupFamily`, a `Union` or `Intersection` of families, or a
        predicate on frozensets. Every subset of a feasible set must be feasible.

    Notes
    -----
    Guarantee: exact. Cost: O(n^3) oracle calls at worst, as for `queyranne`.

    References
    ----------
    M. Goemans and J. Soto, "Algorithms for symmetric submodular function minimization under
    hereditary constraints and generalizations", SIAM J. Discrete Math. 27 (2013).

    Examples
    --------
    >>> import graphsub as gs
    >>> path = gs.CutFunction.from_edges(4, [(0, 1), (1, 2), (2, 3)], [5, 1, 4])
    >>> gs.minimize_hereditary(path, gs.Cardinality(1))
    Solution(subset=[3], value=4)
    """
    function = as_symmetric(f, "minimize_hereditary")
    return proved_minimum(function, as_family(function, family))


def proved_minimum(f: SetFunction, family: Family | None) -> Solution:
    """Return `cheapest_feasible` as a result, or say why there is none."""
    if f.n < 2:
        raise InfeasibleError(f"a split needs at least 2 elements, got {f.n}")
    side = cheapest_feasible(f, family)
    if side is None:
        raise InfeasibleError("the family holds no single element, and so no set; loosen it")
    value = f._value(side)
    return Solution(np.flatnonzero(side), value, value, f)


def cheapest_feasible(f: SetFunction, family: Family | None) -> Mask | None:
    """Return a cheapest non-empty proper set of `family`, if it has one. ``None`` allows all."""
    if f.n < 2:
        return None
    state, blocks = f._contraction(), _Blocks(family)
    merge = Merge(np.arange(f.n, dtype=np.int32), f.n)
    bound, best = math.inf, None
    # No set costs less than the empty one, which scores 0.
    while bound > 0 and (merge := blocks.apply(merge)).remaining > 1:
        stop_if_abandoned()
        if merge.remaining < state.count:
            state = state.merged(merge)
        scores = state.scores
        if blocks.loop is not None:
            scores = scores.copy()
            scores[blocks.loop] = math.inf
        cheapest = int(scores.argmin())
        if scores[cheapest] < bound:
            side = np.zeros(state.count, np.bool_)
            side[cheapest] = True
            bound, best = float(scores[cheapest]), blocks.remember(side)
        if bound <= 0 or state.count == 2:
            break
        merge = state.reducible(bound, blocks.loop, free=family is None)
        found = None if merge.side is None else blocks.feasible_side(merge.side)
        if found is not None and (value := state.value(found)) < bound:
            bound, best = value, blocks.remember(found)
    return None if best is None else _Blocks.elements(*best)


class _Blocks:
    """Which elements the merges have put together, and which block is the infeasible loop."""

    def __init__(self, family: Family | None) -> None:
        self._family = family
        # Successive relabellings. Only a family needs them composed after every merge.
        self._steps: list[Ids] = []
        self.loop: int | None = None

    def apply(self, merge: Merge) -> Merge:
        """Record `merge`, extended so that it makes one block of all infeasible ones."""
        if self._family is None:
            self._steps.append(merge.labels)
            return merge
        if merge.remaining == 1:
            return merge
        block_of = merge.labels.take(self._steps[0]) if self._steps else merge.labels
        infeasible = ~self._family._allowed(block_of, merge.remaining)
        if self.loop is not None:
            infeasible[merge.labels[self.loop]] = True
        if np.count_nonzero(infeasible) > 1:
            labels, remaining, _ = Merge.of(infeasible)
            merge, block_of = Merge(labels.take(merge.labels), remaining), labels.take(block_of)
            self.loop = 0
        elif infeasible.any():
            self.loop = int(infeasible.argmax())
        self._steps = [block_of]
        return merge

    def feasible_side(self, side: Mask) -> Mask | None:
        """Return whichever of a set of blocks and its complement is feasible."""
        if self._family is None:
            return side
        outside, inside = self._family._allowed(side.astype(np.int32).take(self._steps[0]), 2)
        return side if inside else ~side if outside else None

    def remember(self, side: Mask) -> tuple[Mask, list[Ids]]:
        """Return what `elements` needs later, which is cheaper than calling it now."""
        return side, self._steps.copy()

    @staticmethod
    def elements(side: Mask, steps: list[Ids]) -> Mask:
        for labels in reversed(steps):
            side = side.take(labels)
        return side
