"""Queyranne's minimization, which on a graph is the global minimum cut."""

import math
from typing import Any

import numpy as np

from graphsub.arrays import Ids, Mask
from graphsub.contraction.state import Contraction
from graphsub.errors import InfeasibleError
from graphsub.functions.cut import as_symmetric
from graphsub.functions.oracle import SetFunction
from graphsub.results import Solution
from graphsub.runtime import stop_if_abandoned

# An oracle's minimum is exact to this share of it. A larger rounding error is left as a gap.
PRECISION = 1e-10


def queyranne(f: Any) -> Solution:
    """Minimize a symmetric submodular function over the non-empty proper subsets.

    Each round takes a maximum adjacency ordering of the blocks, then merges the last two and every
    other pair that no set cheaper than the best one so far separates.

    Parameters
    ----------
    f
        A symmetric submodular `SetFunction`, or a graph.

    Returns
    -------
    Solution
        The smaller side of a cheapest split.

    Notes
    -----
    Guarantee: exact, up to the rounding of sums. Where an oracle's other values are so large that
    their rounding passes 1e-10 of the minimum, `lower_bound` gives that error away.
    Cost: O(n^3) oracle calls at worst, and usually a few orderings of O(n^2). On a graph a round
    takes O(m log n), and there are usually a few.

    References
    ----------
    M. Queyranne, "Minimizing symmetric submodular functions", Math. Program. 82 (1998).

    H. Nagamochi, T. Ono and T. Ibaraki, "Implementing an efficient minimum capacity cut
    algorithm", Math. Program. 67 (1994).

    Examples
    --------
    >>> import graphsub as gs
    >>> edges = [(0, 1), (1, 2), (2, 3), (3, 4)]
    >>> gs.queyranne(gs.CutFunction.from_edges(5, edges, [5, 1, 5, 5]))
    Solution(subset=[0, 1], value=1)
    """
    function = as_symmetric(f, "queyranne")
    state = splittable(function)
    side = cheapest_split(state)
    return proved_minimum(function, state, smaller_side(side))


def cheapest_split(state: Contraction) -> Mask:
    """Return a cheapest non-empty proper set of two or more blocks."""
    merges: list[Ids] = []
    bound = math.inf
    while True:
        stop_if_abandoned()
        if state.scores[block := int(state.scores.argmin())] < bound:
            bound, best, rounds = float(state.scores[block]), state.only(block), len(merges)
        if bound <= 0 or state.count == 2:  # no set costs less than the empty one
            break
        merge = state.reducible(bound, None, free=True)
        if merge.side is not None and (value := state.value(merge.side)) < bound:
            bound, best, rounds = value, merge.side, len(merges)
        if bound <= 0 or merge.remaining == 1:
            break
        merges.append(merge.labels)
        state = state.merged(merge)
    for labels in reversed(merges[:rounds]):
        best = best.take(labels)
    return best


def splittable(f: SetFunction) -> Contraction:
    """Return the contraction state of `f`, or refuse a function that has no split."""
    if f.n < 2:
        raise InfeasibleError(f"a split needs at least 2 elements, got {f.n}")
    return f._contraction()


def smaller_side(side: Mask) -> Mask:
    return side if 2 * np.count_nonzero(side) <= len(side) else ~side


def proved_minimum(f: SetFunction, state: Contraction, side: Mask) -> Solution:
    """Return `side`, which the merges of `state` have shown to be cheapest, as a result."""
    value = bound = f._value(side)
    if state.error > PRECISION * abs(value):
        bound = min(value, max(value - state.error, f._empty_value()))
    return Solution(np.flatnonzero(side), value, bound, f)
