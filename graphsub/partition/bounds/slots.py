"""The clusters that an exact method has to fill, and which of them are interchangeable."""

from typing import NamedTuple

import numpy as np

from graphsub.arrays import Floats, Ints
from graphsub.partition.problem import Problem


class Slots(NamedTuple):
    """One slot for each cluster. Where k is free there are n, and some may stay empty."""

    weights: Floats  # by vertex
    least: Floats  # by slot, widened by the rounding of sums like `most`
    most: Floats
    fixed: Ints  # by vertex; -1 for free
    kind: Ints  # by slot: the first slot that it can be swapped with, perhaps itself

    @classmethod
    def of(cls, problem: Problem) -> "Slots":
        n, sizes = problem.function.n, problem.sizes
        k = problem.k or n
        weights, least, most = np.ones(n), np.zeros(k), np.full(k, float(n))
        if sizes is not None:
            weights = sizes.weights
            least = np.broadcast_to(sizes.least - sizes.slack, k)
            most = np.broadcast_to(sizes.most + sizes.slack, k)
        fixed = np.full(n, -1) if problem.fixed is None else problem.fixed
        first: dict[object, int] = {}
        keys = [c if c in fixed else (least[c], most[c]) for c in range(k)]
        kind = np.array([first.setdefault(key, c) for c, key in enumerate(keys)])
        return cls(weights, least, most, fixed, kind)

    @property
    def k(self) -> int:
        return len(self.kind)


def without_gaps(labels: Ints) -> Ints:
    """Number the slots that are in use 0, 1, ..., in their order."""
    return np.unique(labels, return_inverse=True)[1].astype(np.int64)
