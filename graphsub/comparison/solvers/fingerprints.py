"""Describe a callable, so that an edited solver does not get the saved runs of the old one."""

import hashlib
import inspect
import re
import sys
import sysconfig
import types
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np


def is_users(module: types.ModuleType | None) -> bool:
    """Whether `module` is a source file that is not installed."""
    file = getattr(module, "__file__", None)
    if module is None or not file or not file.endswith(".py"):
        return False
    installed = {"site-packages", "dist-packages"}.intersection(Path(file).parts)
    standard = Path(file).is_relative_to(sysconfig.get_path("stdlib"))
    return not (installed or standard or module.__name__.split(".")[0] == "graphsub")


def description(value: Any, above: tuple[int, ...] = ()) -> object:
    """Describe a callable by its source and its arguments, alike in every process.

    The arguments are its defaults, what a partial or a closure binds, and the global names that
    its source mentions. A library's objects count by their names alone.
    """
    if value is None or isinstance(value, str | bytes | int | float | np.generic | Path):
        return repr(value)
    parts = [] if id(value) in above else _parts(value)
    return [type(value).__name__, *(description(part, (*above, id(value))) for part in parts)]


def _parts(value: Any) -> list[object]:
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, set | frozenset | dict):
        return sorted(value.items() if isinstance(value, dict) else value, key=repr)
    if isinstance(value, np.ndarray):
        plain = not value.dtype.hasobject
        return [value.shape, hashlib.sha256(value.tobytes()).digest() if plain else value.tolist()]
    if isinstance(value, types.CodeType):
        return [value.co_code, value.co_names, value.co_consts]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, types.MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, types.ModuleType):
        return [inspect.getsource(value) if is_users(value) else value.__name__]
    if isinstance(function := inspect.unwrap(value), types.FunctionType):
        return _source_and_arguments(function)
    if isinstance(value, type) and _is_own(value):
        members = vars(value).items()
        return [value.__bases__, {name: x for name, x in members if callable(x) or name[0] != "_"}]
    if _is_own(type(value)):
        return [type(value), getattr(value, "__dict__", None)]
    return [getattr(value, "__name__", None)]


def _source_and_arguments(function: types.FunctionType) -> list[object]:
    source = repr(description(function.__code__))  # all that a lambda or a prompt leaves us
    if function.__name__ != "<lambda>":
        with suppress(OSError):
            source = inspect.getsource(function)
    parts: list[object] = [source, function.__defaults__, function.__kwdefaults__]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # a variable that has no value yet
            parts.append(cell.cell_contents)
    if _is_own(function):
        words = set(re.findall(r"(?<![\w.])[^\W\d_]\w*", source))
        parts.append({name: x for name, x in function.__globals__.items() if name in words})
    return parts


def _is_own(definition: types.FunctionType | type) -> bool:
    module = sys.modules.get(definition.__module__)
    return module is None or module.__name__ == "__main__" or is_users(module)
