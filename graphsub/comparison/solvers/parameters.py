"""A solver's parameters, as in ``metis:ncuts=10:niter=20``."""

import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, Literal, NamedTuple, get_args, get_origin

from graphsub.errors import InputError
from graphsub.names import hint


class Spelled(NamedTuple):
    """The parts of ``[NAME=]SOLVER[:PARAMETER=VALUE]...``."""

    name: str
    solver: str
    parameters: dict[str, Any]


def split_solver(text: str) -> Spelled:
    """Take a solver's text apart. Without a name, it is called as written, less file or module.

    >>> split_solver("metis:ncuts=10")
    Spelled(name='metis:ncuts=10', solver='metis', parameters={'ncuts': 10})
    >>> split_solver("hot=mine.py:anneal:heat=0.5")
    Spelled(name='hot', solver='mine.py:anneal', parameters={'heat': 0.5})
    """
    name, equals, rest = text.partition("=")
    if not equals or ":" in name:
        name, rest = "", text
    parts = [part.strip() for part in rest.split(":")]
    first = next((at for at, part in enumerate(parts) if at and "=" in part), len(parts))
    parameters: dict[str, Any] = {}
    for part in parts[first:]:
        key, _, value = (piece.strip() for piece in part.partition("="))
        if not key or not value or key in parameters:
            raise InputError(
                f"solver {text}: give each parameter once, as NAME=VALUE; got {part!r}"
            )
        parameters[key] = _value(value)
    return Spelled(
        name.strip() or ":".join(parts[first - 1 :]), ":".join(parts[:first]), parameters
    )


def _value(text: str) -> object:
    for kind in int, float:
        with suppress(ValueError):
            return kind(text)
    return {"true": True, "false": False}.get(text.lower(), text)


def with_defaults(
    solver: str, adapter: Callable[..., Any], given: Mapping[str, Any]
) -> dict[str, Any]:
    """Check `given` against the adapter's annotated keywords, and fill in the others."""
    _, *keywords = inspect.signature(adapter).parameters.values()
    known = {keyword.name: keyword for keyword in keywords}
    for name, value in given.items():
        if name not in known:
            advice = hint(name, known) or f"; it has {', '.join([*known, 'objective'])}"
            raise InputError(f"solver {solver} has no parameter {name!r}{advice}")
        if expected := _mismatch(known[name].annotation, value):
            raise InputError(f"solver {solver}: {name} must be {expected}, got {value!r}")
    return {name: keyword.default for name, keyword in known.items()} | dict(given)


def _mismatch(kind: Any, value: Any) -> str | None:
    """Return what `kind` expects, if `value` is not that."""
    if get_origin(kind) is Literal:
        return None if value in get_args(kind) else f"one of {', '.join(get_args(kind))}"
    if get_args(kind):  # it may be left out
        return _mismatch(get_args(kind)[0], value)
    if kind is bool:
        return None if value in (True, False) else "true or false"
    if kind is int:
        return None if type(value) is int and abs(value) < 2**31 else "a whole number"
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return None if is_number and value > 0 else "a positive number"
