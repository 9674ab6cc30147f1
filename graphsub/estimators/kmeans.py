"""What the k-means classes share: restarts, and scikit-learn's conventions without importing it."""

import inspect
import logging
from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from graphsub.arrays import Floats, Ints
from graphsub.errors import InfeasibleError, InputError, whole_number
from graphsub.estimators.lloyd import Assignment, Centres, Data, restarts
from graphsub.functions.information.samples import variable_names
from graphsub.functions.numbers import checked_numbers
from graphsub.graphs.listing import checked_weights
from graphsub.proximal.iteration import improves

logger = logging.getLogger(__name__)

RandomState = int | np.random.Generator | np.random.RandomState | None


class KMeansEstimator(ABC):
    """Constructors only store their arguments; `fit` checks them.

    Attributes
    ----------
    labels_
        The cluster of each row: the first of those whose centre is nearest.
    inertia_
        The weighted sum of the rows' divergences from their centres.
    history_
        The inertia after seeding and after each iteration, in the restart that won.
    n_iter_
        The iterations of that restart.
    """

    n_clusters: int
    n_init: int
    max_iter: int
    random_state: RandomState

    @abstractmethod
    def _data(self, rows: Floats, weights: Floats) -> Data:
        """Return checked rows under this estimator's divergence."""

    @abstractmethod
    def _keep(self, data: Data, best: Assignment) -> None:
        """Set the attributes that describe the centres."""

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of `X`, each counted `sample_weight` times. `y` is ignored."""
        k = whole_number(self.n_clusters, "n_clusters", 1)
        n_init = whole_number(self.n_init, "n_init", 1)
        max_iter = whole_number(self.max_iter, "max_iter", 1)
        rows, weights = _rows_and_weights(X, sample_weight)
        if k > (counted := np.count_nonzero(weights)):
            which = "rows" if counted == len(rows) else "rows of positive weight"
            raise InfeasibleError(
                f"k = {k} clusters is above the number of {which}, {counted}; ask for fewer"
            )
        data, rng = self._data(rows, weights), _generator(self.random_state)
        runs = restarts(data, rng.random((n_init, k)), max_iter)
        best, history = next(runs)
        for run in runs:
            if improves(run[0].inertia, best.inertia):
                best, history = run
        if (used := np.count_nonzero(best.masses)) < k:
            logger.warning("only %d of the %d clusters are used: more would fit no better", used, k)
        self.labels_, self.inertia_ = best.labels, best.inertia
        self.history_, self.n_iter_ = tuple(history), len(history) - 1
        self.n_features_in_, self._columns = rows.shape[1], variable_names(X, None)
        self._centres: Centres = best.centres
        self._keep(data, best)
        return self

    def _new_data(self, X: ArrayLike, sample_weight: ArrayLike | None = None) -> Data:
        if not hasattr(self, "labels_"):
            raise InputError(f"this {type(self).__name__} is not fitted; call fit first")
        rows, weights = _rows_and_weights(X, sample_weight)
        if rows.shape[1] != self.n_features_in_:
            raise InputError(f"X has {rows.shape[1]} columns, but fit saw {self.n_features_in_}")
        if self._columns and (variable_names(X, None) or self._columns) != self._columns:
            raise InputError(f"X must have the columns that fit saw, in order: {self._columns}")
        return self._data(rows, weights)

    def predict(self, X: ArrayLike) -> Ints:
        """Return the nearest cluster of each row."""
        return self._new_data(X).assign(self._centres).labels

    def transform(self, X: ArrayLike) -> Floats:
        """Return the divergence of each row from each centre."""
        return self._new_data(X).divergences(self._centres)

    def score(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """Return minus the inertia of `X` under the fitted centres."""
        return -self._new_data(X, sample_weight).assign(self._centres).inertia

    def fit_predict(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Ints:
        """Fit, and return `labels_`."""
        return self.fit(X, y, sample_weight).labels_

    def fit_transform(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Floats:
        """Fit, and return ``transform(X)``."""
        return self.fit(X, y, sample_weight).transform(X)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the constructor's arguments."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        """Change some of the constructor's arguments."""
        if unknown := params.keys() - self.get_params():
            raise InputError(
                f"unknown parameter {min(unknown)!r}; there are {', '.join(self.get_params())}"
            )
        vars(self).update(params)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags, TransformerTags  # only scikit-learn calls this

        return Tags("clusterer", TargetTags(required=False), TransformerTags())

    def __repr__(self) -> str:
        return f"{type(self).__name__}(n_clusters={self.n_clusters})"


def _rows_and_weights(X: ArrayLike, sample_weight: ArrayLike | None) -> tuple[Floats, Floats]:
    rows = checked_numbers(X, "the data", (2,))
    if not rows.size:
        raise InputError(f"the data need at least one row and one column, got shape {rows.shape}")
    return rows, checked_weights(sample_weight, len(rows), "row")


def _generator(state: RandomState) -> np.random.Generator:
    if isinstance(state, np.random.RandomState):
        state = state.randint(2**31 - 1)
    if state is None or isinstance(state, np.random.Generator):
        return np.random.default_rng(state)
    return np.random.default_rng(whole_number(state, "the seed"))
