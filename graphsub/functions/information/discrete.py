"""Mutual information between discrete variables."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from graphsub.arrays import Floats, Ints, Mask
from graphsub.errors import warn
from graphsub.functions.information.entropy import encode_samples, joint_entropy, prefix_entropies
from graphsub.functions.information.samples import variable_names
from graphsub.functions.oracle import SetFunction


class DiscreteMutualInformation(SetFunction):
    """The information, in nats, that a set of discrete variables shares with the others.

    It is H(S) + H(V - S) - H(V) for the entropy H of the samples' own distribution. That estimate
    is only as good as the samples are many: once nearly all rows differ, any large set of
    variables seems to determine the rest.

    Parameters
    ----------
    samples
        One row an observation, one column a variable. Each distinct value is a category.
    names
        By default the columns of a data frame.

    Examples
    --------
    >>> f = DiscreteMutualInformation([[0, "a", 0], [0, "a", 1], [1, "b", 0], [1, "b", 1]])
    >>> round(f([0]), 4), round(f([0, 1]), 4)
    (0.6931, 0.0)
    """

    symmetric = True

    def __init__(self, samples: Any, *, names: Sequence[Hashable] | None = None) -> None:
        self._table = encode_samples(samples)
        n, rows = self._table.shape
        super().__init__(n, variable_names(samples, names))
        self._total = joint_entropy(self._table, np.arange(n))
        unique = np.flatnonzero(self._table.max(axis=1) == rows - 1)
        if len(unique) and rows > 2:
            warn(
                f"variable {self.names[unique[0]]!r} differs in every sample, so it determines all "
                "others; drop it if it is an identifier, and bin it if it is continuous"
            )

    def _value(self, mask: Mask) -> float:
        inside, outside = (joint_entropy(self._table, np.flatnonzero(s)) for s in (mask, ~mask))
        return max(0.0, inside + outside - self._total)

    def _empty_value(self) -> float:
        return 0.0

    def _chain_gains(self, order: Ints) -> Floats:
        rest = np.setdiff1d(np.arange(self.n), order)
        inside = prefix_entropies(self._table, order)
        outside = prefix_entropies(self._table, order[::-1], rest)[::-1]
        return np.diff(inside + outside)
