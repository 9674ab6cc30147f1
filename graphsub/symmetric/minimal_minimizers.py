"""All minimal minimizers under a hereditary family, read off the extreme sets."""

import math
from typing import Any

import numpy as np

from graphsub.arrays import Floats, Ints
from graphsub.constraints.families import Family, FamilyLike, as_family
from graphsub.functions.cut import as_symmetric
from graphsub.functions.oracle import SetFunction
from graphsub.results import Solution
from graphsub.rounding import EXACT_INTEGERS, ROUNDING
from graphsub.symmetric.cheap_extreme_sets import cheap_extreme_sets
from graphsub.symmetric.extreme_tree import first_descendants
from graphsub.symmetric.hereditary import hereditary_minimum


def minimal_minimizers(f: Any, family: FamilyLike | None = None) -> list[Solution]:
    """Return the cheapest non-empty proper sets of a family that contain no other such set.

    They are disjoint, and come in order of their first elements. Values that differ only by
    rounding count as equal.

    Parameters
    ----------
    f
        A symmetric submodular `SetFunction`, or a graph.
    family
        As for `minimize_hereditary`. By default every proper set is feasible.

    Returns
    -------
    list of Solution

    Notes
    -----
    Guarantee: exact. Cost: one minimization, then the extreme sets that cost no more than it:
    O(n^3) oracle calls at worst, and on a graph usually about two minimum cuts.

    References
    ----------
    M. Goemans and J. Soto, "Algorithms for symmetric submodular function minimization under
    hereditary constraints and generalizations", SIAM J. Discrete Math. 27 (2013).

    Examples
    --------
    >>> import graphsub as gs
    >>> path = gs.CutFunction.from_edges(5, [(0, 1), (1, 2), (2, 3), (3, 4)], [5, 1, 1, 5])
    >>> gs.minimal_minimizers(path)
    [Solution(subset=[0, 1], value=1), Solution(subset=[3, 4], value=1)]
    """
    function = as_symmetric(f, "minimal_minimizers")
    fitted = None if family is None else as_family(function, family)
    minimum = hereditary_minimum(function, fitted)
    set_of, costs = _label(function, fitted, minimum.value)
    values = (costs + function._empty_value()).tolist()
    elements = np.argsort(set_of, kind="stable")
    edges = np.cumsum(np.bincount(set_of + 1)).tolist()
    solutions = [
        Solution(elements[start:stop], value, min(value, minimum.lower_bound), function)
        for start, stop, value in zip(edges, edges[1:], values, strict=False)
    ]
    return sorted(solutions, key=lambda solution: int(solution.subset[0]))


def label_minimal_minimizers(f: SetFunction, family: Family | None) -> tuple[Ints, Floats]:
    """Return the minimizer that each element is in, or -1, and their costs less f({})."""
    return _label(f, family, hereditary_minimum(f, family).value)


def _label(f: SetFunction, family: Family | None, minimum: float) -> tuple[Ints, Floats]:
    state, least = f._contraction(), max(minimum - f._empty_value(), 0.0)
    # As for `relative_gap`, a difference of 1 is no rounding while integers are exact.
    tied = least + min(ROUNDING * least, 0.5 if least < EXACT_INTEGERS else math.inf)
    error = f._rounding_error(state.scores)
    tied += 0.0 if state.is_exact else error
    tree = cheap_extreme_sets(f, state, math.nextafter(tied, math.inf), family, floor=tied)
    # The subsets of a feasible set are feasible, so a minimal minimizer is a leaf.
    leaves = np.flatnonzero(first_descendants(tree._start, tree._stop) == np.arange(len(tree)))
    leaf_at = np.zeros(f.n + 1, np.int64)
    leaf_at[tree._start[leaves]] += np.arange(1, len(leaves) + 1)
    leaf_at[tree._stop[leaves]] -= np.arange(1, len(leaves) + 1)
    set_of = np.empty(f.n, np.int64)
    set_of[tree._order] = np.cumsum(leaf_at[:-1]) - 1
    if family is None:
        return set_of, tree._cost[leaves]
    feasible = family._allowed(set_of, len(leaves))
    renumbered = np.append(np.where(feasible, np.cumsum(feasible) - 1, -1), -1)
    return renumbered[set_of], tree._cost[leaves[feasible]]
