"""scikit-learn's checks of an estimator's input, with this package's errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError

from graphsub.errors import InputError, whole_number

RandomState = int | np.random.Generator | np.random.RandomState | None


class _NotFitted(InputError, NotFittedError):  # type: ignore[misc]
    pass


@contextmanager
def input_errors() -> Iterator[None]:
    """Raise scikit-learn's refusals as `InputError`."""
    try:
        yield
    except InputError:
        raise
    except ValueError as error:
        raise InputError(str(error)) from None


def require_fitted(estimator: Any) -> None:
    if not hasattr(estimator, "labels_"):
        raise _NotFitted(f"this {type(estimator).__name__} is not fitted; call fit first")


def generator(state: RandomState) -> np.random.Generator:
    """Return the generator for an estimator's `random_state`."""
    if isinstance(state, np.random.RandomState):
        state = state.randint(2**31 - 1)
    if state is None or isinstance(state, np.random.Generator):
        return np.random.default_rng(state)
    return np.random.default_rng(whole_number(state, "the seed"))
