"""Tables of samples: one row an observation, one column a variable."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from graphsub.errors import InputError


def variable_names(table: Any, names: Sequence[Hashable] | None) -> list[Hashable] | None:
    """Return `names`, or else the column names of a data frame."""
    found = getattr(table, "columns", None) if names is None else names
    return None if found is None else list(found)


def as_table(table: Any, what: str, dtype: type | None = None) -> np.ndarray:
    """Return `table` as a two-dimensional array, or refuse it as `what`."""
    try:
        array: np.ndarray = np.asarray(table, dtype)
    except (TypeError, ValueError):
        raise InputError(f"{what} must be a table whose rows have one length") from None
    if array.ndim != 2 or not array.size:
        raise InputError(
            f"{what} must be a table of at least one row, with one column for each variable; "
            f"got shape {array.shape}"
        )
    return array


def as_numbers(table: Any, what: str) -> np.ndarray:
    """Return `table` as a two-dimensional array of finite floats."""
    array = as_table(table, what)
    try:
        if array.dtype.kind not in "biufO":
            raise TypeError
        array = array.astype(np.float64)
    except (TypeError, ValueError):
        raise InputError(
            f"{what} must hold real numbers; for categories use DiscreteMutualInformation"
        ) from None
    if not np.isfinite(array).all():
        row, column = np.argwhere(~np.isfinite(array))[0]
        raise InputError(
            f"{what} must hold finite numbers, but row {row}, column {column} is "
            f"{array[row, column]}; drop or fill in missing values first"
        )
    return array
