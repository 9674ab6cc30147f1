"""Nagamochi's tree of extreme sets, by minimum degree orderings."""

import math
from typing import Any

import numpy as np

from graphsub.contraction.state import FlatMerges, Merge
from graphsub.functions.cut import as_symmetric
from graphsub.runtime import stop_if_abandoned
from graphsub.symmetric.extreme_tree import ExtremeTree, Region


def extreme_sets(f: Any) -> ExtremeTree:
    """Return the proper sets that cost strictly less than all their non-empty proper subsets.

    Any two of them are disjoint or nested, and each single element is one. Every non-empty set
    contains an extreme set that costs no more, so the tree holds the minimal minimizers of every
    hereditary family at once. Values that differ only by rounding count as equal.

    Parameters
    ----------
    f
        A symmetric submodular `SetFunction`, or a graph.

    Returns
    -------
    ExtremeTree
        It iterates as `Solution` objects, each after the sets inside it; ``parents`` links them.

    Notes
    -----
    Guarantee: exact. Cost: O(n^3) oracle calls, and O(n m log n) on a graph.

    References
    ----------
    H. Nagamochi, "Minimum degree orderings", ISAAC, LNCS 4835 (2007).

    Examples
    --------
    >>> import graphsub as gs
    >>> path = gs.CutFunction.from_edges(4, [(0, 1), (1, 2), (2, 3)], [5, 1, 5])
    >>> sorted((s.subset.tolist(), s.value) for s in gs.extreme_sets(path) if len(s.subset) > 1)
    [([0, 1], 1.0), ([2, 3], 1.0)]
    """
    function = as_symmetric(f, "extreme_sets")
    region = Region.whole(function, function._contraction())
    if function.n > 1:
        merge_obvious_pairs(region)
        merge_flat_pairs(region)
    return region.found.tree(math.inf)


def merge_flat_pairs(region: Region) -> None:
    """Add to the candidates every block that arises as flat pairs merge, until two are left."""
    state, loop = region.state, region.loop
    chains = [[block] for block in range(state.count)]  # the first blocks that each block holds
    # A candidate is a stretch of a chain, known by its ends: chains only ever join end to end.
    ends, costs = [], []
    while state.count > 2:
        stop_if_abandoned()
        kept, gone = sorted(state.flat_pair())
        labels = np.arange(state.count, dtype=np.int32)
        labels[gone:] -= 1
        labels[gone] = kept
        state = state.merged(Merge(labels, state.count - 1))
        chains[kept] += chains.pop(gone)
        loop = None if loop is None else int(labels[loop])
        if kept != loop:
            ends.append((chains[kept][0], chains[kept][-1]))
            costs.append(state.scores[kept])
    rank = np.argsort(np.concatenate(chains))
    region.record(FlatMerges(rank, np.array(ends, np.int64).reshape(-1, 2), np.array(costs)))


def merge_obvious_pairs(region: Region) -> None:
    """Do the same at once for the pairs that need no ordering, as on a graph's paths and rings."""
    if (found := region.state.obvious_flat_pairs(region.loop)) is not None:
        region.record(found[0])
        region.merge(found[1])
