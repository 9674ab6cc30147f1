"""Lower bounds on the value of k clusters, counted from k f({})."""

import math

import numpy as np

from graphsub.arrays import Floats, Ids
from graphsub.constraints.groups import Quotas
from graphsub.functions.cut import CutFunction
from graphsub.functions.oracle import SetFunction
from graphsub.graphs.adjacency import Adjacency
from graphsub.partition.knapsack.extreme_knapsack import ExtremeKnapsack
from graphsub.rounding import ROUNDING


def lower_bound(f: SetFunction, k: int, quotas: Quotas | None) -> float:
    """Return the larger of the knapsack bound and, on a graph, the spanning-tree bound."""
    return graph_bound(f, k, ExtremeKnapsack(f, k).solve(quotas).bound)


def graph_bound(f: SetFunction, k: int, known: float) -> float:
    """Return the bound `known`, or a better one if `f` is the cut of a graph."""
    if not isinstance(f, CutFunction) or k < 2:
        return known
    return rounded_up(f, max(known, 2 * spanning_tree_bound(f._adjacency, k, known / 2)))


def rounded_up(f: CutFunction, bound: float) -> float:
    """Return `bound`, raised to an even number if every weight is whole, as each value then is."""
    weight = f._adjacency.weight
    if not np.array_equal(weight, np.floor(weight)):
        return bound
    return max(bound, 2.0 * math.ceil(bound / 2 * (1 - ROUNDING)))


def spanning_tree_bound(graph: Adjacency, k: int, known: float = 0.0) -> float:
    """Return the weight of the k - 1 lightest edges of a maximum spanning tree.

    Any k clusters cut k - 1 edges of every spanning tree, so this bounds the cut weight.
    Components are joined by edges of weight 0. Where the answer cannot beat `known`, that is it.

    Examples
    --------
    >>> path = CutFunction.from_edges(5, [(0, 1), (1, 2), (2, 3)], [5, 1, 4])
    >>> spanning_tree_bound(path._adjacency, 4)
    5.0
    """
    connected = np.flatnonzero(np.diff(graph.start))
    heaviest = np.zeros(graph.n)
    heaviest[connected] = np.maximum.reduceat(graph.weight, graph.start[connected])
    # Root the tree anywhere: each other vertex has an edge of its own, no heavier than this.
    lightest = np.sort(np.partition(heaviest, k - 1)[:k])
    if lightest[:-1].sum() <= known:
        return known
    weights = _light_tree_weights(graph.n, *graph.edges(), float(lightest[-1]))
    return float(np.sort(weights)[: k - 1].sum())


def _light_tree_weights(n: int, edges: Ids, weights: Floats, limit: float) -> Floats:
    """Return the weights up to `limit` in a maximum spanning tree."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

    heavy = weights > limit
    ones = np.ones(np.count_nonzero(heavy), np.int8)
    count, part = connected_components(coo_array((ones, edges[heavy].T), (n, n)), directed=False)
    tail, head = part[edges.T]
    between = np.flatnonzero(tail != head)
    between = between[np.argsort(-weights[between], kind="stable")]
    # SciPy adds parallel edges up, takes 0 for no edge, and minimizes: give it the first of each
    # pair, with its rank from the heaviest down as the weight.
    tail, head = tail[between], head[between]
    first = np.unique(tail.astype(np.int64) * count + head, return_index=True)[1]
    ranks = coo_array((first + 1.0, (tail[first], head[first])), (count, count))
    taken = minimum_spanning_tree(ranks.tocsr()).data.astype(np.int64) - 1
    return np.concatenate([weights[between[taken]], np.zeros(count - 1 - len(taken))])
