"""The step that replaces both sides of a difference by modular bounds, and the orders it tries."""

from collections.abc import Iterator

import numpy as np

from graphsub.arrays import Floats, Ints, Mask
from graphsub.bregman.gradients import Supergradients, order_gains
from graphsub.functions.combination import Combination
from graphsub.functions.oracle import SetFunction
from graphsub.proximal.feasible.linear import LinearFamily
from graphsub.proximal.iteration import Step

# The orders tried at one set before a descent gives up.
_ORDERS = 16


def boundary_orders(flips: Floats, current: Mask) -> Iterator[Ints]:
    """Yield orders that list `current` first, each with other elements next to its boundary.

    The gains along an order are exact for the two elements there. `flips` is the change in the
    objective if one element moved, and the most promising elements get their turn first.
    """
    ranked = np.argsort(flips, kind="stable")
    inside, outside = ranked[current[ranked]], ranked[~current[ranked]]
    for turn in range(min(_ORDERS, max(len(inside), len(outside), 1))):
        yield np.concatenate([np.roll(inside, -turn)[::-1], np.roll(outside, -turn)])


def single_moves(flips: Floats, family: LinearFamily, current: Mask) -> Iterator[Mask]:
    """Yield the feasible sets one element away whose `flips` are negative, the best first."""
    for element in np.argsort(flips, kind="stable")[: np.count_nonzero(flips < 0)]:
        moved = current.copy()
        moved[element] = not current[element]
        if family._contains(moved):
            yield moved


def modular_step(objective: SetFunction, family: LinearFamily) -> Step:
    """Return the step under d2 or d1 of the added terms plus a lower form of the subtracted ones.

    Without constraints those proposals improve on any set that one element can improve. The single
    moves after them extend that to every family, and to terms that are not submodular.
    """
    whole = Combination.of(objective)
    added, subtracted = whole.part(+1), whole.part(-1)
    upper = Supergradients(added)
    maps = [upper.g2, upper.g1] if added._terms else [upper.g3]

    def step(current: Mask) -> Iterator[Mask]:
        flips = whole._flip_gains(current)
        bounds = [whole._weights + gradient(current) for gradient in maps]
        for order in boundary_orders(flips, current):
            gains = order_gains(subtracted, order)
            yield from (family._move(bound - gains, current) for bound in bounds)
            if not subtracted._terms:
                break
        yield from single_moves(flips, family, current)

    return step
