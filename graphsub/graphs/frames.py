"""pandas and polars frames, read without importing either."""

import sys
from collections.abc import Hashable
from typing import Any

import numpy as np


def is_instance(value: object, module: str, kind: str) -> bool:
    """Test against a library's class. A library that nobody imported has no instances."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], kind, ()))


def is_frame(value: object) -> bool:
    """Whether `value` is a pandas or a polars DataFrame."""
    return any(is_instance(value, library, "DataFrame") for library in ("pandas", "polars"))


def frame_columns(frame: Any) -> list[tuple[Hashable, np.ndarray]]:
    """Return each column's title and values."""
    if is_instance(frame, "polars", "DataFrame"):
        return [(column.name, column.to_numpy()) for column in frame.get_columns()]
    return [(title, column.to_numpy()) for title, column in frame.items()]


def row_names(frame: Any) -> list[Hashable] | None:
    """Return a frame's index, unless it only counts the rows."""
    names = frame.index.tolist() if is_instance(frame, "pandas", "DataFrame") else None
    return None if names == list(range(len(frame))) else names
