"""Dynamic programming over subsets, which are bit masks."""

import numpy as np
from numpy.typing import NDArray

from graphsub.kernels.jit import kernel

Floats = NDArray[np.float64]


@kernel
def add_cluster(
    cost: Floats, fewer: Floats, more: Floats, part: NDArray[np.int32], begin: int, end: int
) -> None:
    """For the sets begin..end-1, find the cheapest partition with one cluster `more`.

    `fewer` holds each set's cheapest partition so far. `part` receives the new cluster, which is
    the one with the set's lowest element.
    """
    for whole in range(begin, end):
        others = whole & (whole - 1)
        best, rest = np.inf, others
        while rest:
            total = fewer[rest] + cost[whole ^ rest]
            if total < best:
                best, part[whole] = total, whole ^ rest
            rest = (rest - 1) & others
        more[whole] = best
