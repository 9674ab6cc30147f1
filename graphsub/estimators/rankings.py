"""k-means under the Lovász-Bregman divergence: clusters of scores that share an order."""

from typing import Any

import numpy as np

from graphsub.arrays import Floats, Ints
from graphsub.bregman.gradients import as_submodular, order_gains
from graphsub.bregman.lovasz import decreasing_order, row_chunks, row_subgradients
from graphsub.errors import InputError
from graphsub.estimators.kmeans import KMeansEstimator
from graphsub.estimators.lloyd import Assignment, Data
from graphsub.estimators.validation import RandomState
from graphsub.functions.concave_over_modular import ConcaveOverModular
from graphsub.functions.oracle import SetFunction
from graphsub.kernels.assignment import Rows
from graphsub.rounding import ROUNDING


class _Scores(Data):
    """d(x || order) is the extension at x less x . (the gains along the order).

    A row's origin is its first score. Subtracting it changes no divergence, and keeps a large
    common level from swamping the differences.
    """

    def __init__(self, f: SetFunction, rows: Floats, weights: Floats) -> None:
        self._f, self.threaded = f, f._threaded
        origins, extensions, spread = rows[:, 0].copy(), np.empty(len(rows)), 0.0
        for chunk in row_chunks(rows):
            shifted = rows[chunk] - origins[chunk, np.newaxis]
            extensions[chunk] = f._extension(shifted)
            spread = max(spread, shifted.max(), -shifted.min())
        gains = float(np.abs(order_gains(f, np.arange(f.n))).sum())
        super().__init__(Rows(rows, origins, extensions, weights), ROUNDING / 100 * spread * gains)

    def linear_form(self, centres: Ints) -> tuple[Floats, Floats]:
        return row_subgradients(self._f, centres), np.zeros(len(centres))

    def own_centre(self, row: int) -> Ints:
        return decreasing_order(self.rows.values[row])

    def best_centre(self, mean: Floats, old: Ints) -> Ints:
        return decreasing_order(mean)


class LovaszKMeans(KMeansEstimator):
    """Cluster rows of scores by their order. A centre is an order of the columns.

    It follows scikit-learn's conventions, and works in its pipelines and searches. A higher score
    means a better place. In a tie the lower column, and the lower cluster, comes first. An empty
    cluster moves to the worst served row; it stays empty only if every row fits perfectly.

    Parameters
    ----------
    f
        A submodular function on the columns. The default, the square root of the size, tells all
        orders apart and weighs the top places most.
    n_init
        Restarts from k-means++ seeds; the least inertia wins.

    Attributes
    ----------
    orders_
        For each cluster, the columns from best to worst.
    cluster_centers_
        For each cluster, its mean scores, which its order sorts; NaN if it is empty.
    labels_, inertia_, history_, n_iter_
        Each row's cluster, the total divergence, its value after each iteration, and their number.

    Notes
    -----
    Guarantee: the inertia never rises, and the end is a local minimum.
    Complexity: O(m n k) time an iteration for m rows of n scores, and O(m + n k) more memory.

    References
    ----------
    R. Iyer and J. Bilmes, "Submodular-Bregman and the Lovász-Bregman divergences with
    applications", NIPS 2012, section 4.2.

    Examples
    --------
    >>> model = LovaszKMeans(2, random_state=0).fit([[1, 2, 3], [10, 50, 90], [3, 2, 1]])
    >>> model.orders_[model.labels_].tolist(), model.inertia_
    ([[2, 1, 0], [2, 1, 0], [0, 1, 2]], 0.0)
    """

    def __init__(
        self,
        n_clusters: int = 8,
        f: Any = None,
        random_state: RandomState = None,
        *,
        n_init: int = 10,
        max_iter: int = 300,
    ) -> None:
        self.n_clusters, self.f, self.random_state = n_clusters, f, random_state
        self.n_init, self.max_iter = n_init, max_iter

    def _data(self, rows: Floats, weights: Floats) -> Data:
        n = rows.shape[1]
        f = ConcaveOverModular(np.ones(n)) if self.f is None else as_submodular(self.f, repr(self))
        if f.n != n:
            raise InputError(f"f has {f.n} elements, but the rows have {n} scores; they must agree")
        return _Scores(f, rows, weights)

    def _keep(self, data: Data, best: Assignment) -> None:
        self.orders_: Ints = best.centres
        levels = np.bincount(best.labels, data.rows.weights * data.rows.origins, len(best.centres))
        masses = best.masses[:, np.newaxis]
        totals = best.sums + levels[:, np.newaxis]
        self.cluster_centers_: Floats = totals / np.where(masses > 0, masses, np.nan)
