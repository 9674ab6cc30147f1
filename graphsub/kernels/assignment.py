"""The assignment step of k-means, for divergences that are linear in the data."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphsub.kernels.jit import kernel

Floats = NDArray[np.float64]

# Rows handled together, and columns added in one pass over them.
TILE, UNROLLED = 64, 4


class Rows(NamedTuple):
    """In cluster c, row i costs offsets[i] + biases[c] - (values[i] - origins[i]) . vectors[c]."""

    values: Floats
    origins: Floats
    offsets: Floats
    weights: Floats


@kernel(fastmath={"contract"})
def assign_rows(
    rows: Rows,
    vectors: Floats,
    biases: Floats,
    tolerance: float,
    labels: NDArray[np.int64],
    costs: Floats,
    sums: Floats,
    masses: Floats,
) -> float:
    """Give each row the first cluster of least cost, and return the weighted sum of those costs.

    Fills `labels` and `costs`, in which up to `tolerance` counts as 0. By cluster, it adds weight *
    (values - origin) to `sums` and the weight to `masses`. `vectors` has zeros appended, up to a
    multiple of `UNROLLED` columns.
    """
    n, inertia = rows.values.shape[1], 0.0
    # Rows are transposed into a tile, so that the loops vectorize across rows and reorder no sum.
    tile, trial = np.zeros((vectors.shape[1], TILE)), np.empty(TILE)
    best, chosen = np.empty(TILE), np.zeros(TILE, np.int64)
    for first in range(0, len(labels), TILE):
        run, origins = rows.values[first : first + TILE], rows.origins[first : first + TILE]
        for i in range(len(run)):
            row, origin = run[i], origins[i]
            for j in range(n):
                tile[j, i] = row[j] - origin
        for i in range(TILE):
            best[i] = np.inf
        for cluster in range(len(vectors)):
            vector, bias = vectors[cluster], biases[cluster]
            for i in range(TILE):
                trial[i] = bias
            for j in range(0, len(vector), UNROLLED):
                a, b, c, d = vector[j], vector[j + 1], vector[j + 2], vector[j + 3]
                w, x, y, z = tile[j], tile[j + 1], tile[j + 2], tile[j + 3]
                for i in range(TILE):
                    trial[i] = trial[i] - a * w[i] - b * x[i] - c * y[i] - d * z[i]
            for i in range(TILE):
                chosen[i] = cluster if trial[i] < best[i] else chosen[i]
                best[i] = min(trial[i], best[i])
        for i in range(len(run)):
            cost, weight = best[i] + rows.offsets[first + i], rows.weights[first + i]
            labels[first + i], costs[first + i] = chosen[i], cost if cost > tolerance else 0.0
            inertia += weight * costs[first + i]
            masses[chosen[i]] += weight
            total, row, origin = sums[chosen[i]], run[i], origins[i]
            for j in range(n):
                total[j] += weight * (row[j] - origin)
    return inertia
