"""The paper's problem as a relaxation of any request for a least cut."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from graphsub.arrays import Ints
from graphsub.constraints.pairs import links
from graphsub.errors import warn
from graphsub.functions.cut import CutFunction
from graphsub.functions.hypergraph import HypergraphCut
from graphsub.functions.oracle import SetFunction
from graphsub.graphs.adjacency import Adjacency
from graphsub.partition.bounds.unbounded import graph_bound
from graphsub.partition.conflicts import Ties
from graphsub.partition.knapsack.extreme_knapsack import ExtremeKnapsack
from graphsub.partition.knapsack.improved import improve_on_knapsack, offer_gsa
from graphsub.partition.numbering import fitted
from graphsub.partition.problem import Options, Problem
from graphsub.partition.result import Incumbent

# Size bounds are loose, and the knapsack's partition may meet them, if one cluster may hold this
# share of the total.
LOOSE = 0.75


def further_demands(problem: Problem) -> list[str]:
    """Return the demands beyond the paper's, which is that some group meets its share."""
    further = [kind for kind in problem.demands if kind != "groups"]
    quotas = problem.quotas
    if quotas is not None and quotas.require_all and len(quotas.eligible) > 1:
        further.append("require='all'")
    return further


def offer_relaxation(
    best: Incumbent, options: Options, knapsack: ExtremeKnapsack | None = None
) -> Ints | None:
    """Solve the paper's problem, whose bound holds under any further demand, where that pays.

    Return its labels. If they meet the further demands, they keep the factor 2.
    """
    problem = best.problem
    f, k, sizes = problem.function, problem.k, problem.sizes
    if k is None or problem.objective.uses_volume:
        return None
    if sizes is not None and sizes.host_room(k) < LOOSE * sizes.weights.sum():
        return None
    quotas = problem.quotas and replace(problem.quotas, require_all=False)
    if further_demands(problem) and (tied := _tied(f, Ties(problem).sets)) is not f:
        f, knapsack = tied, None
    relaxed = _by_knapsack(Problem(f, k, quotas=quotas), knapsack)
    assert relaxed.labels is not None
    labels = fitted(problem, relaxed.labels)
    if best.offer(labels) and options.method != "knapsack":
        improve_on_knapsack(relaxed, options)
        improved = fitted(problem, relaxed.labels)
        labels = improved if best.offer(improved) else labels
    best.raise_bound(problem.objective.cost_bound(problem.function, k, relaxed.bound))
    return labels if problem.objective.value_per_cost(problem.function, k) else None


def _by_knapsack(problem: Problem, knapsack: ExtremeKnapsack | None) -> Incumbent:
    f, k = problem.function, problem.k
    assert k is not None
    labels, cost, bound = (knapsack or ExtremeKnapsack(f, k)).solve(problem.quotas)
    offset = k * f._empty_value()
    best = Incumbent(problem, labels, cost + offset, bound + offset)
    if not best.proved:
        best.raise_bound(graph_bound(f, k, bound) + offset)
    return best


def _tied(f: SetFunction, sets: Sequence[Ints]) -> SetFunction:
    """Join each set by edges so heavy that no partition within twice the optimum cuts one."""
    edges, pairs = f._edges(), np.column_stack(links(sets))
    if edges is None or not len(pairs):
        return f
    heavy = np.full(len(pairs), 2.0 ** math.frexp(2 * edges.degrees().sum())[1])
    if isinstance(edges, Adjacency):
        ends, weights = edges.edges()
        return CutFunction.from_edges(f.n, np.vstack([ends, pairs]), np.append(weights, heavy))
    starts = np.append(edges.pin_start, len(edges.pin) + 2 * np.arange(1, len(pairs) + 1))
    pins, weights = np.append(edges.pin, pairs), np.append(edges.weight, heavy)
    return HypergraphCut._from_arrays(f.n, starts, pins, weights)


def by_gsa(
    problem: Problem, options: Options, knapsack: ExtremeKnapsack | None
) -> tuple[Incumbent, str]:
    """Return the partition of GSA with the knapsack's bound, and the method that gave it."""
    fallback = _by_knapsack(problem, knapsack)
    best = Incumbent(problem, bound=fallback.bound)
    if offer_gsa(best, options) is not None:
        return best, "gsa"
    warn("the time ran out before gsa finished; this is knapsack's partition")
    return fallback, "knapsack"
