"""The least budget of moves with which the other demands can be met."""

from collections.abc import Callable
from dataclasses import replace

from graphsub.arrays import Ints
from graphsub.errors import InfeasibleError, NoneFoundError
from graphsub.partition.demands.moves import Moves
from graphsub.partition.presets import FAST, Options
from graphsub.partition.problem import Problem
from graphsub.partition.search.undoing import without_needless_moves

Find = Callable[[Problem, Options], Ints]


def with_fewest_moves(problem: Problem, options: Options, find: Find) -> tuple[Problem, list[Ints]]:
    """Return `problem` with a number in place of ``max_moves="fewest"``, and labels that meet it.

    The lower bound on the moves is tried first, and mostly suffices. Else a bisection follows.

    Notes
    -----
    Guarantee: the budget is feasible. It is the least if ``Moves.is_least`` says so, and otherwise
    a heuristic's. Cost: O(log n) fast searches.
    """
    moves = problem.demand(Moves)
    if moves is None or moves.budget is not None:
        return problem, []
    probe = replace(FAST, retries=0)  # a budget that fails is only raised
    options = replace(options, effort=probe, progress=None, method="auto").sharing(0.5)
    proved = least = moves.needed(problem.model, problem.ties)[0]
    best: Ints | None = None
    budget, most, growth = least, problem.function.n, 2
    while best is None or (least < most and not options.deadline.passed):
        tried = problem.demanding(replace(moves, budget=budget))
        try:
            found = find(tried, options.sharing(0.5))
        except InfeasibleError as error:
            if budget >= problem.function.n:
                raise
            least = budget + 1
            proved = proved if isinstance(error, NoneFoundError) else least
        else:
            best = without_needless_moves(tried.model, found, moves.start, options.deadline)
            most = moves.made(best)
        budget = min(growth * budget + 1, most) if best is None else (least + most) // 2
        growth *= 4 if options.deadline.passed else 1  # so that few searches start late
    return problem.demanding(replace(moves, budget=most, is_least=most <= proved)), [best]
