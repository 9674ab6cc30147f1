"""Describe a callable, so that an edited solver never gets the saved runs of the old one."""

import dis
import hashlib
import sys
import sysconfig
import types
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np


def is_users(module: types.ModuleType) -> bool:
    """Whether `module` is a source file that is not installed."""
    file = getattr(module, "__file__", None)
    if file is None or not file.endswith(".py") or module.__name__.split(".")[0] == "graphsub":
        return False
    installed = "site-packages" in Path(file).parts or "dist-packages" in Path(file).parts
    return not installed and not Path(file).is_relative_to(sysconfig.get_path("stdlib"))


def description(function: object) -> object:
    """Describe a callable by its code and all that it refers to, alike in every process.

    A library's function counts with its own code and closure, and its objects by type alone.
    """
    seen: dict[int, tuple[int, object]] = {}  # which holds each value, so that no id is reused

    def describe(value: object, depth: int) -> object:
        if value is None or isinstance(value, str | bytes | int | float | np.generic | Path):
            return repr(value)
        if id(value) in seen:
            return seen[id(value)][0]
        parts = _parts(value) if depth else []
        if parts and not isinstance(value, tuple):  # equal tuples may or may not be one object
            seen[id(value)] = len(seen), value
        return [type(value).__name__, *(describe(part, depth - 1) for part in parts)]

    return describe(function, 40)


def _parts(value: object) -> list[object]:
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, set | frozenset):  # whose order differs between processes
        return sorted(value, key=repr)
    if isinstance(value, dict):
        return [part for key in sorted(value, key=repr) for part in (key, value[key])]
    if isinstance(value, np.ndarray):
        content = value.tolist() if value.dtype.hasobject else _digest(value.tobytes())
        return [value.dtype.str, value.shape, content]
    if isinstance(value, types.CodeType):
        return [value.co_code, value.co_names, value.co_consts]
    if isinstance(value, types.FunctionType):
        return [value.__code__, value.__defaults__, value.__kwdefaults__, *_referents(value)]
    if isinstance(value, types.MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, types.ModuleType):
        source = Path(value.__file__ or "").read_bytes() if is_users(value) else b""
        return [value.__name__, _digest(source)]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, property):
        return [value.fget]
    if isinstance(value, type):
        members = vars(value).items() if _is_own(value) else ()
        # Python adds some of its own on first use, such as __slotnames__ when pickling.
        kept = {name: item for name, item in members if callable(item) or name[:1] != "_"}
        return [value.__name__, kept, value.__bases__]
    attributes = getattr(value, "__dict__", {})
    if _is_own(type(value)):
        return [type(value), attributes]
    if isinstance(value, staticmethod | classmethod):
        return [value.__func__]
    if "__wrapped__" in attributes:  # as by functools.cache and numba.njit
        return [attributes["__wrapped__"]]
    return [getattr(value, "__name__", None)] if callable(value) else []


def _referents(function: types.FunctionType) -> Iterator[object]:
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # a variable that has no value yet
            yield cell.cell_contents
    if _is_own(function):
        known = function.__globals__
        yield from (known[name] for name in _global_names(function.__code__) if name in known)


def _global_names(code: types.CodeType) -> Iterator[str]:
    """Yield the global names that `code` reads, also in its comprehensions and inner functions."""
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _global_names(constant)


def _is_own(definition: types.FunctionType | type) -> bool:
    module = sys.modules.get(definition.__module__)
    return module is None or module.__name__ == "__main__" or is_users(module)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
