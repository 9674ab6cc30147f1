"""The default method for the paper's problem: the knapsack and GSA, each after local search."""

import numpy as np

from graphsub.arrays import Ints
from graphsub.partition.actionable_gsa import split_for_groups
from graphsub.partition.greedy_splitting import greedy_bound, split_greedily
from graphsub.partition.knapsack.local_search import improve
from graphsub.partition.problem import Options
from graphsub.partition.result import Incumbent
from graphsub.partition.splits import split_work

# GSA follows as many diverging runs as this work pays for, and at least one.
GSA_WORK = 20_000_000
# By effort, the most work that one run of GSA may take.
GSA_MOST_WORK = {"fast": 0, "default": 100_000_000, "strong": float("inf")}


def improve_on_knapsack(best: Incumbent, options: Options) -> None:
    """Improve `best`, which holds the knapsack's partition, until it meets its bound."""
    problem, first = best.problem, best.labels
    assert first is not None
    assert problem.k is not None
    best.offer(improve(problem, first, best.bound, options.deadline))
    work = problem.k * split_work(problem.function)
    if best.proved or work > GSA_MOST_WORK[options.effort]:
        return
    greedy = offer_gsa(best, options, width=max(1, GSA_WORK // work))
    if greedy is not None and not best.proved and not _same_clusters(greedy, first, problem.k):
        best.offer(improve(problem, greedy, best.bound, options.deadline))


def offer_gsa(best: Incumbent, options: Options, width: int | None = None) -> Ints | None:
    """Offer the labels of GSA and return them, or ``None`` if the time runs out."""
    problem = best.problem
    f, k = problem.function, problem.k
    assert k is not None
    if problem.quotas is not None:
        labels = split_for_groups(f, k, problem.quotas, options.deadline, width)
    elif (labels := split_greedily(f, k, options.deadline)) is not None:
        best.raise_bound(greedy_bound(f, labels, k) + k * f._empty_value())
    best.offer(labels)
    return labels


def _same_clusters(labels: Ints, others: Ints, k: int) -> bool:
    renamed = np.empty(k, np.int64)
    renamed[labels] = others
    return np.array_equal(renamed[labels], others)
