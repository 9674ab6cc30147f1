"""The entropy of discrete variables, and the log-determinant, which is that of Gaussian ones."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from graphsub.arrays import Floats, Ints, Mask
from graphsub.contraction.log_determinant import log_det, log_det_chain, log_det_flips
from graphsub.errors import InputError, real_number
from graphsub.functions.information.entropy import (
    encode_samples,
    entropy,
    joint,
    joint_entropy,
    prefix_entropies,
)
from graphsub.functions.information.gaussian import INPUT_PRECISION, MAX_CONDITION
from graphsub.functions.information.samples import variable_names
from graphsub.functions.numbers import LARGEST, checked_numbers
from graphsub.functions.oracle import SetFunction


class Entropy(SetFunction):
    """The joint entropy, in nats, of the chosen columns of `samples`.

    Each row is an observation, and each distinct value a category. The function is monotone and
    submodular. `names` are by default the columns of a data frame.

    Examples
    --------
    >>> f = Entropy([[0, "a"], [0, "b"], [1, "a"], [1, "b"]])
    >>> round(f([0]), 4), round(f([0, 1]), 4)
    (0.6931, 1.3863)
    """

    def __init__(self, samples: Any, *, names: Sequence[Hashable] | None = None) -> None:
        self._table = encode_samples(samples)
        super().__init__(len(self._table), variable_names(samples, names))

    def _value(self, mask: Mask) -> float:
        return joint_entropy(self._table, np.flatnonzero(mask))

    def _chain_gains(self, order: Ints) -> Floats:
        return np.diff(prefix_entropies(self._table, order))

    def _flip_gains(self, mask: Mask) -> Floats:
        members, samples = np.flatnonzero(mask), self._table.shape[1]
        values = np.empty(self.n)
        # Without one member, the set is the members before it together with those after it.
        prefixes = [joint([], samples)]
        for member in members:
            prefixes.append(joint([prefixes[-1], self._table[member]], samples))
        whole, suffix = prefixes.pop(), joint([], samples)
        for member in members[::-1]:
            values[member] = entropy(joint([prefixes.pop(), suffix], samples))
            suffix = joint([suffix, self._table[member]], samples)
        for other in np.flatnonzero(~mask):
            values[other] = entropy(joint([whole, self._table[other]], samples))
        return values - entropy(whole)


class LogDeterminant(SetFunction):
    """The logarithm of the determinant of `matrix` + `ridge` I on the chosen rows and columns.

    That sum must be positive definite. The function is submodular and 0 at {}. It is monotone if
    no eigenvalue is below 1, as for a kernel matrix with ``ridge=1``.

    Examples
    --------
    >>> round(LogDeterminant([[2, 1], [1, 2]])([0, 1]), 4)
    1.0986
    """

    def __init__(
        self, matrix: ArrayLike, *, ridge: float = 0, names: Sequence[Hashable] | None = None
    ) -> None:
        given = checked_numbers(matrix, "the matrix", (2,))
        n = len(given)
        if given.shape != (n, n) or n == 0:
            raise InputError(f"the matrix must be square and not empty, got shape {given.shape}")
        super().__init__(n, variable_names(matrix, names))
        if np.abs(given - given.T).max() > INPUT_PRECISION * np.abs(given).max():
            raise InputError("the matrix must be symmetric; (M + M.T) / 2 is a symmetric form")
        self._matrix = (given + given.T) / 2 + real_number(ridge, "ridge", 0, LARGEST) * np.eye(n)
        if not _is_positive_definite(self._matrix):
            raise InputError(
                "the matrix is singular or not positive definite, so some log-determinant is "
                "undefined; raise ridge, which is added to the diagonal"
            )

    def _value(self, mask: Mask) -> float:
        return log_det(self._matrix, np.flatnonzero(mask))

    def _chain_gains(self, order: Ints) -> Floats:
        return log_det_chain(self._matrix, order)

    def _flip_gains(self, mask: Mask) -> Floats:
        return log_det_flips(self._matrix, mask)


def _is_positive_definite(matrix: Floats) -> bool:
    if matrix.diagonal().min() <= 0:
        return False
    scale = np.sqrt(matrix.diagonal())
    spectrum = np.linalg.eigvalsh(matrix / scale / scale[:, np.newaxis])
    return bool(spectrum[0] * MAX_CONDITION > spectrum[-1])
