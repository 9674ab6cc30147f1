"""Stand-ins for the search and the bounds, used only where those modules are still missing."""

import math
from dataclasses import replace
from inspect import signature
from types import SimpleNamespace

import numpy as np

from graphsub.errors import InfeasibleError, InputError
from graphsub.partition.bounds import exact
from graphsub.partition.knapsack.extreme_knapsack import Bounded


def _old(problem):
    return (
        problem.objective.name == "cut"
        and not problem.numbered
        and (
            set(problem.demands) <= {"groups", "sizes"}
            and not (problem.quotas and problem.quotas.require_all)
        )
    )


def _scalar(sizes):
    return sizes and replace(sizes, least=sizes.least[0], most=sizes.most[0])


try:
    from graphsub.partition.bounds.certify import lower_bound
except ImportError:

    def lower_bound(problem, options, labels, known):
        return SimpleNamespace(value=known, labels=None, interrupted=False)


if "problem" in signature(exact.solve_exactly).parameters:
    check_exact_size, solve_exactly = exact.check_exact_size, exact.solve_exactly
else:

    def check_exact_size(problem):
        if not _old(problem):
            raise InputError("method exact does not take these demands yet")
        exact.check_exact_size(problem.function, problem.k)

    def solve_exactly(problem, options, labels, bound):
        if not _old(problem):
            return labels, bound
        f, k = problem.function, problem.k
        offset = k * f._empty_value()
        cost = math.inf if labels is None else problem.cost(labels) - offset
        start = Bounded(
            np.empty(0, int) if labels is None else labels, cost, max(0, bound - offset)
        )
        try:
            best = exact.solve_exactly(
                f, k, problem.quotas, _scalar(problem.sizes), start, options.deadline
            )
        except InfeasibleError:
            return None, math.inf
        return (None if best.cost == math.inf else best.labels), best.bound + offset
