"""Users' own solvers, as Python callables.

The callable itself comes to life only in a run's process, so that it cannot harm the others.
"""

import importlib
import importlib.machinery
import importlib.util
import inspect
import os
import pickle
import sys
import types
from collections.abc import Callable
from functools import partial, reduce
from pathlib import Path
from typing import Any

from graphsub.comparison.problem import Answer, Problem
from graphsub.comparison.running.tasks import Solver, Unsupported, file_hash, short_hash
from graphsub.comparison.solvers.fingerprints import description, is_users
from graphsub.errors import InputError

# What a callable may ask for by the names of its parameters. ``**options`` gets all but the extras.
OPTIONS = (
    *("k", "groups", "t", "group", "min_group_size", "imbalance", "min_size", "max_size"),
    *("vertex_weights", "source", "target", "seed", "time_limit"),
)
EXTRAS = ("f", "graph", "path", "threads")


def from_callable(name: str, function: Callable[..., Any]) -> Solver:
    """Return the solver that calls a copy of `function`."""
    cloudpickle = importlib.import_module("cloudpickle")  # only callables need it

    _parameters(function)
    inner = getattr(function, "func", function)
    home = getattr(inner, "__module__", None) or ""
    module = sys.modules.get(home)
    # The user's own module may not exist on a worker, so the code travels, and not just its name.
    travels = module is not None and is_users(module)
    if travels := travels and home not in cloudpickle.list_registry_pickle_by_value():
        cloudpickle.register_pickle_by_value(module)
    try:
        pickled = cloudpickle.dumps(function)
    except Exception as error:
        raise InputError(
            f"solver {name} cannot be sent to another process ({error}); "
            "put it in a file and name it as FILE.py:FUNCTION"
        ) from None
    finally:
        if travels:
            cloudpickle.unregister_pickle_by_value(module)
    fingerprint = short_hash(description(function))
    return Solver(name, partial(_prepare, partial(pickle.loads, pickled)), fingerprint=fingerprint)


def from_reference(name: str, reference: str, *, here: bool) -> Solver:
    """Return the solver that ``file.py:function`` or ``module:function`` names."""
    place, _, attribute = reference.rpartition(":")
    if not place or not all(part.isidentifier() for part in attribute.split(".")):
        raise InputError(f"expected FILE.py:FUNCTION or MODULE:FUNCTION, got {reference!r}")
    if place.endswith(".py"):
        path = Path(place).absolute()
        if not path.is_file():
            raise InputError(f"solver {name}: there is no file {place}")
        load, origin = partial(_from_source, path, path.read_bytes(), attribute), path
    else:
        load, origin = partial(_from_module, place, attribute), _module_file(name, place, here)
    fingerprint = short_hash(attribute, file_hash(origin) if origin.is_file() else place)
    return Solver(name, partial(_prepare, load), fingerprint=fingerprint)


def _module_file(name: str, module: str, here: bool) -> Path:
    """Find a module's file without importing it or its packages."""
    places, spec = [*sys.path, os.getcwd()], None
    for part in module.split("."):
        if (spec := importlib.machinery.PathFinder.find_spec(part, places)) is None:
            break
        places = list(spec.submodule_search_locations or ())
    if spec is None and here and importlib.util.find_spec(module.partition(".")[0]) is None:
        raise InputError(f"solver {name}: there is no module {module}")
    return Path(spec.origin or "") if spec else Path()


def _from_source(path: Path, source: bytes, attribute: str) -> Any:
    module = sys.modules["__solver__"] = types.ModuleType("__solver__")
    module.__file__ = str(path)
    sys.path.insert(0, str(path.parent))  # as for a script, its neighbours can be imported
    exec(compile(source, path, "exec"), vars(module))
    return reduce(getattr, attribute.split("."), module)


def _from_module(module: str, attribute: str) -> Any:
    return reduce(getattr, attribute.split("."), importlib.import_module(module))


def _prepare(load: Callable[[], Any], problem: Problem) -> Callable[[], Answer]:
    function = load()
    first, asked = _parameters(function)
    source, target = problem.terminals or (None, None)
    offered = problem.cluster_options() | {
        "k": problem.k,
        "source": source,
        "target": target,
        "time_limit": problem.limits.time_limit,
        "f": problem.f,
        "path": problem.path,
        "threads": problem.limits.threads,
    }
    if "graph" in (first, *asked):
        if not hasattr(problem.f, "graph"):
            raise Unsupported(f"takes graphs only, not a {type(problem.f).__name__}")
        offered["graph"] = problem.f.graph
    options = {name: offered[name] for name in asked}
    return lambda: problem.answer(function(offered[first], **options))


def _parameters(function: Callable[..., Any]) -> tuple[str, list[str]]:
    """Return what `function` is to get as its first argument, and what by keyword."""
    try:
        first, *others = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        raise InputError(
            f"a solver takes the instance as its first argument: {function!r}"
        ) from None
    asked: list[str] = []
    for parameter in others:
        if parameter.kind is parameter.VAR_KEYWORD:
            asked += OPTIONS
        elif parameter.name in OPTIONS + EXTRAS:
            asked.append(parameter.name)
        elif parameter.default is parameter.empty and parameter.kind != parameter.VAR_POSITIONAL:
            known = ", ".join(OPTIONS + EXTRAS)
            raise InputError(f"a solver cannot ask for {parameter.name!r}, only for {known}")
    fixed = getattr(function, "keywords", {})  # what a partial has set stays set
    return first.name if first.name in EXTRAS[:3] else "f", [n for n in asked if n not in fixed]
