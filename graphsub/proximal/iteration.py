"""Algorithm 1 of Iyer and Bilmes: X <- argmin over feasible X of F(X) + lambda d(X, T).

A divergence and a family together make a *step*, which maps the current set T to the next.
`descend` repeats steps, and every proximal method of the package is a choice of them.
"""

import math
from collections.abc import Callable, Iterable
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from graphsub.arrays import Floats, Mask
from graphsub.base_polytope.fujishige_wolfe import are_exact
from graphsub.functions.oracle import SetFunction
from graphsub.proximal.feasible.linear import LinearFamily
from graphsub.results import Solution
from graphsub.rounding import relative_gap, rounding_error
from graphsub.runtime import Deadline

# A mask, or anything else that stands for a set, such as a cut together with its side.
State = TypeVar("State")
# Proposes feasible successors of the current set, in the order in which to try them.
Step = Callable[[Mask], Iterable[Mask]]


class Descent(NamedTuple, Generic[State]):
    """Where a descent ended, and the objective at each feasible set on the way."""

    state: State
    history: tuple[float, ...]

    @property
    def value(self) -> float:
        return self.history[-1]


def improves(new: float, old: float) -> bool:
    """Whether `new` lies below `old` by more than rounding."""
    return new < old and (math.isinf(old) or relative_gap(old, new) > 0)


def widened(bound: float, *terms: float) -> float:
    """Lower a `bound` by the rounding error of its `terms`, if they cancel past its last digits."""
    cancelled = math.ulp(max(map(abs, terms))) > rounding_error(bound)
    return bound - rounding_error(terms) if cancelled and not are_exact(bound, terms) else bound


def descend(
    objective: Callable[[State], float],
    step: Callable[[State], Iterable[State]],
    start: State,
    *,
    feasible: bool = True,
    deadline: Deadline | None = None,
) -> Descent[State]:
    """Move to the first proposal of `step` that lowers `objective`, until there is none.

    Proposals are drawn one at a time, so a generator computes only those that are needed. From a
    `start` that is not `feasible`, the first proposal is taken whatever its value and the time.

    Notes
    -----
    Guarantee: the objective falls strictly from the first feasible set on, so the descent ends.
    Complexity: one evaluation of the objective for each proposal. Sets are never copied.

    References
    ----------
    R. Iyer and J. Bilmes, "Submodular-Bregman and the Lovász-Bregman divergences with
    applications", NIPS 2012, Algorithm 1.

    Examples
    --------
    >>> descend(lambda x: abs(x - 2), lambda x: [x - 1, x + 1], 0)
    Descent(state=2, history=(2, 1, 0))
    """
    deadline = deadline or Deadline()
    current = start if feasible else next(iter(step(start)))
    history = [objective(current)]
    while not deadline.passed:
        for proposal in step(current):
            if improves(value := objective(proposal), history[-1]):
                current = proposal
                history.append(value)
                break
            if deadline.passed:
                return Descent(current, tuple(history))
        else:
            break
    return Descent(current, tuple(history))


def linear_step(family: LinearFamily, *gradients: Callable[[Mask], Floats]) -> Step:
    """Return the step that minimizes a gradient at the current set, trying `gradients` in turn.

    This is the step at lambda = 1, where the divergence cancels all of F that is not modular.
    """
    return lambda current: (family._move(gradient(current), current) for gradient in gradients)


def as_solution(f: SetFunction, descent: Descent[Mask], lower_bound: float = -math.inf) -> Solution:
    """Return the end of a descent over the subsets of `f`'s elements."""
    subset = np.flatnonzero(descent.state)
    return Solution(subset, descent.value, min(lower_bound, descent.value), f, descent.history)
