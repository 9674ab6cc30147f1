"""The generalized Bregman divergence of a convex function."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from graphsub.arrays import Floats
from graphsub.errors import InputError
from graphsub.functions.numbers import checked_numbers
from graphsub.rounding import ROUNDING


def generalized_bregman(
    phi: Callable[[Floats], ArrayLike],
    subgradient: Callable[[Floats], ArrayLike],
    x: ArrayLike,
    y: ArrayLike,
) -> float | Floats:
    """Return phi(x) - phi(y) - <subgradient(y), x - y> (eq. 1 and 2 of Iyer and Bilmes).

    Parameters
    ----------
    phi, subgradient
        A convex function, and a map to its subgradients.
    x, y
        Vectors. Either may be a matrix if the callables work along the last axis.

    Returns
    -------
    float or numpy.ndarray
        One result for each row of a matrix.

    Notes
    -----
    Guarantee: at least 0 if `phi` is convex and `subgradient` gives subgradients of it.

    Examples
    --------
    >>> generalized_bregman(lambda v: v @ v, lambda v: 2 * v, [3, 4], [0, 0])
    25.0
    """
    first, second = checked_numbers(x, "x", (1, 2)), checked_numbers(y, "y", (1, 2))
    shared = min(first.ndim, second.ndim)
    if first.shape[-shared:] != second.shape[-shared:]:
        raise InputError(
            f"x has shape {first.shape} and y has {second.shape}; "
            "they must match, or one must be a vector as long as the other's rows"
        )
    at_x, at_y = (
        _answer(phi, first, "phi", first.shape[:-1]),
        _answer(phi, second, "phi", second.shape[:-1]),
    )
    slope = _answer(subgradient, second, "the subgradient", second.shape)
    divergence = at_x - at_y - np.vecdot(slope, first - second)
    error = ROUNDING * (np.abs(at_x) + np.abs(at_y))
    divergence = np.where(np.abs(divergence) <= error, 0.0, divergence)
    return divergence if divergence.ndim else float(divergence)


def _answer(
    function: Callable[[Floats], ArrayLike], point: Floats, name: str, shape: tuple[int, ...]
) -> Floats:
    answer = np.asarray(function(point), np.float64)
    if answer.shape != shape:
        raise InputError(
            f"{name} must return shape {shape} for input of shape {point.shape}, got {answer.shape}"
        )
    if not np.isfinite(answer).all():
        raise InputError(f"{name} is not finite there; x and y must lie inside the domain of phi")
    return answer
