"""Adapters for graphsub's own methods."""

from collections.abc import Callable
from functools import partial
from typing import Any

import graphsub as gs
from graphsub.comparison.problem import Answer, Problem
from graphsub.comparison.running.tasks import Unsupported
from graphsub.errors import InfeasibleError, InputError
from graphsub.functions.cooperative import CooperativeCut

# Our methods return their best answer shortly after their own time limit, so they get a lower one.
OWN_SHARE = 0.8


def own_method(problem: Problem, method: str = "auto") -> Callable[[], Answer]:
    """Return the call that solves `problem` by `method`."""
    f, question = problem.f, problem.question
    limit = problem.limits.time_limit and OWN_SHARE * problem.limits.time_limit
    options: dict[str, Any] = {"method": method, "time_limit": limit, "seed": problem.seed}
    solve: Callable[[], object]
    if isinstance(f, CooperativeCut):
        source, target = [f.names[v] for v in problem.terminals or ()] or (None, None)
        solve = partial(gs.cooperative_cut, f, source, target, **options)
    elif question.problem == "mincut" and method == "auto":
        solve = partial(gs.queyranne, f)
    else:
        solve = partial(gs.cluster, f, problem.k, **problem.cluster_options() | options)

    def call() -> Answer:
        try:
            result = solve()
        except InfeasibleError:
            raise  # the request passed its checks, so the search failed
        except InputError as refusal:
            raise Unsupported(refusal) from None
        if method == "lemma1" and isinstance(result, gs.Partition) and result.k < problem.k:
            raise Unsupported(f"the minimal minimizers make only {result.k} clusters here")
        return problem.answer(result)

    return call
