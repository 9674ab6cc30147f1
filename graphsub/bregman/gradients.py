"""Modular bounds on a submodular function that are tight at one set.

A gradient map takes the mask of that set and returns one weight for each element. Any such callable
serves, for example the slopes of a concave function of a modular one.
"""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from graphsub.arrays import Floats, Ints, Mask
from graphsub.errors import InputError
from graphsub.functions.cut import as_function
from graphsub.functions.numbers import checked_numbers
from graphsub.functions.oracle import SetFunction, Subset, as_mask

GradientMap = Callable[[Mask], Floats]


def order_gains(f: SetFunction, order: Ints) -> Floats:
    """Return, by element, the gains along `order`: a subgradient at each of its prefixes."""
    gains = np.empty(f.n)
    gains[order] = f._chain_gains(order)
    return gains


def members_first(mask: Mask, order: Ints | None = None) -> Ints:
    """Return `order`, by default 0..n-1, with the members of `mask` moved to the front."""
    order = np.arange(len(mask)) if order is None else order
    inside = mask[order]
    return np.concatenate([order[inside], order[~inside]])


def marginal_gains(f: SetFunction, mask: Mask) -> Floats:
    """Return f(j | X - j) for every element j, inside X = `mask` or not."""
    flips = f._flip_gains(mask)
    return np.where(mask, -flips, flips)


class Supergradients:
    """The three supergradient maps that every submodular function has.

    ====  ==============  ===========
    map   j in X          j outside X
    ====  ==============  ===========
    g1    f(j | X - j)    f(j)
    g2    f(j | V - j)    f(j | X)
    g3    f(j | V - j)    f(j)
    ====  ==============  ===========

    The gains that do not depend on X are computed once, when first needed.
    """

    def __init__(self, f: SetFunction) -> None:
        self._f = f

    @cached_property
    def first_gains(self) -> Floats:
        """f(j | {}), the most that each element can add."""
        return self._f._flip_gains(np.zeros(self._f.n, np.bool_))

    @cached_property
    def last_gains(self) -> Floats:
        """f(j | V - j), the least that each element can add."""
        return -self._f._flip_gains(np.ones(self._f.n, np.bool_))

    def g1(self, mask: Mask) -> Floats:
        return np.where(mask, -self._f._flip_gains(mask), self.first_gains)

    def g2(self, mask: Mask) -> Floats:
        return np.where(mask, self.last_gains, self._f._flip_gains(mask))

    def g3(self, mask: Mask) -> Floats:
        return np.where(mask, self.last_gains, self.first_gains)


def supergradient_map(f: SetFunction, kind: object) -> GradientMap:
    """Return the map that a user's `kind` names: 1, 2, 3, ``"concave"`` or a callable."""
    if callable(kind):
        return checked_map(f, kind, "the supergradient")
    if isinstance(kind, str) and kind == "concave":
        return f._slope_gradient
    if isinstance(kind, bool) or not isinstance(kind, int | np.integer) or not 1 <= kind <= 3:
        raise InputError(f"kind must be 1, 2 or 3 (or 'concave'), got {kind!r}")
    maps = Supergradients(f)
    return (maps.g1, maps.g2, maps.g3)[kind - 1]


def checked_map(f: SetFunction, gradient: Callable[[Mask], ArrayLike], name: str) -> GradientMap:
    """Wrap a user's gradient map, so that a wrong answer is refused by `name`."""
    if not callable(gradient):
        raise InputError(f"{name} must be a callable from a mask to weights, got {gradient!r}")

    def checked(mask: Mask) -> Floats:
        weights = checked_numbers(gradient(mask.copy()), name, (1,))
        if len(weights) != f.n:
            raise InputError(f"{name} needs {f.n} weights, one an element, got {len(weights)}")
        return weights

    return checked


def checked_order(n: int, order: Iterable[int], first: Mask | None = None) -> Ints:
    """Return `order` if it is a permutation of 0..n-1 that lists the members of `first` first."""
    listed = np.array(list(order) if isinstance(order, Iterable) else order)
    whole = listed.dtype.kind in "iu" or listed.size == 0
    if not whole or listed.shape != (n,) or (np.sort(listed) != np.arange(n)).any():
        shown = np.array2string(listed, threshold=12, separator=", ")
        raise InputError(f"an order must list each of the elements 0..{n - 1} once, got {shown}")
    listed = listed.astype(np.int64)
    if first is not None and not (leading := first[listed[: np.count_nonzero(first)]]).all():
        raise InputError(
            f"the order must list Y first, but element {listed[leading.argmin()]}, which is not "
            f"in Y, is among its first {len(leading)}; move the members of Y to the front"
        )
    return listed


def subgradient(f: Any, Y: Subset, order: Iterable[int] | None = None) -> Floats:
    """Return h with f(X) >= f(Y) + h(X) - h(Y) for all X: the gains along `order` (eq. 7).

    Parameters
    ----------
    f
        A submodular `SetFunction`, or a graph.
    Y
        The subset at which the bound is tight.
    order
        Lists Y first. By default it is Y, then the rest, each by index.

    Returns
    -------
    numpy.ndarray

    Examples
    --------
    >>> from graphsub import Coverage
    >>> subgradient(Coverage(["xy", "yz"]), [1])
    array([1., 2.])
    """
    f = as_submodular(f, "a subgradient")
    mask = as_mask(f.n, Y)
    return order_gains(f, members_first(mask) if order is None else checked_order(f.n, order, mask))


def supergradient(f: Any, X: Subset, kind: int | str = 1) -> Floats:
    """Return g with f(Y) <= f(X) + g(Y) - g(X) for all Y.

    Parameters
    ----------
    f
        A submodular `SetFunction`, or a graph.
    X
        The subset at which the bound is tight.
    kind
        1, 2 or 3, or ``"concave"`` for the slopes of concave functions of modular ones.

    Returns
    -------
    numpy.ndarray

    Examples
    --------
    >>> from graphsub import Coverage
    >>> supergradient(Coverage(["xy", "yz"]), [1], kind=3)
    array([2., 1.])
    """
    f = as_submodular(f, "a supergradient")
    return supergradient_map(f, kind)(as_mask(f.n, X))


def as_submodular(f: Any, method: str) -> SetFunction:
    """Like `as_function`, but refuse for `method` what is not flagged as submodular."""
    function = as_function(f)
    if not function.submodular:
        raise InputError(
            f"{method} needs a submodular function, and this {type(function).__name__} is not "
            "submodular; for a difference of two, see minimize_difference"
        )
    return function
