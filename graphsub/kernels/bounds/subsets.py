"""Dynamic programming over subsets, which are bit masks."""

import numpy as np

from graphsub.arrays import Floats
from graphsub.kernels.jit import kernel


@kernel
def add_cluster(
    cost: Floats, fewer: Floats, more: Floats, interchangeable: bool, begin: int, end: int
) -> None:
    """For the sets begin..end-1, find the cheapest partition with one cluster `more`.

    `fewer` holds each set's cheapest partition so far, and `cost` the new cluster's cost by set.
    If the clusters are `interchangeable`, the new one is the one with the set's lowest element.
    """
    for whole in range(begin, end):
        free = whole & (whole - 1) if interchangeable else whole
        best, rest = np.inf, free
        while True:
            total = fewer[rest] + cost[whole ^ rest]
            if total < best:
                best = total
            if rest == 0:
                break
            rest = (rest - 1) & free
        more[whole] = best
