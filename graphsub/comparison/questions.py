"""Check a comparison's parameters, and multiply them out."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from itertools import islice, product
from typing import Any, TypeVar

from graphsub.comparison.problem import COST_OPTIONS
from graphsub.comparison.running.tasks import Limits, Question
from graphsub.errors import InputError, check_choice, real_number, whole_number
from graphsub.formats.files import check_encoding
from graphsub.formats.options import Options
from graphsub.formats.registry import named_format
from graphsub.formats.tables.separators import named_separator
from graphsub.graphs.listing import check_repeats

Value = TypeVar("Value")

PROBLEMS = ("mincut", "cluster", "cooperative")
MAX_VALUES = 10_000
# The baselines take their seeds as 32-bit integers.
MAX_SEED = 2**31 - 1


def checked_questions(
    problem: str | None,
    k: Any,
    t: Any,
    imbalance: Any,
    group: str | None,
    min_group_size: int,
    min_size: float | None,
    max_size: float | None,
    vertex_weights: str | None,
    terminals: tuple[str | None, str | None],
) -> list[Question]:
    """Return a question for each k, t and imbalance."""
    source, target = (None if name is None else str(name) for name in terminals)
    problem = problem or ("cluster" if k is not None else "cooperative" if source else "mincut")
    check_choice(problem, "problem", PROBLEMS)
    if (source or target) and not (
        source and target and source != target and problem == PROBLEMS[2]
    ):
        raise InputError("source and target go together, differ, and belong to cooperative cuts")
    least = whole_number(min_group_size, "min_group_size", 1)
    shared: dict[str, Any] = {
        "group": None if group is None else str(group),
        "min_group_size": least if least > 1 else None,
        "min_size": None if min_size is None else real_number(min_size, "min_size", 0, 1e300),
        "max_size": None if max_size is None else real_number(max_size, "max_size", 0, 1e300),
        "vertex_weights": vertex_weights,
    }
    arguments = {"k": k, "t": t, "imbalance": imbalance} | shared
    given = [name for name, value in arguments.items() if value is not None]
    if problem != "cluster":
        if given:
            advice = "give k too" if k is None and problem == "mincut" else f"not to {problem}"
            raise InputError(f"{given[0]} belongs to clustering; {advice}")
        return [Question(problem, source=source, target=target)]
    if k is None:
        raise InputError("clustering needs k, the number of clusters")
    if t is None and (lone := {"group", "min_group_size"}.intersection(given)):
        raise InputError(f"{min(lone)} needs t, the share of a group that one cluster must hold")
    if vertex_weights is not None:
        if not isinstance(vertex_weights, str):
            raise InputError("vertex_weights must name a vertex attribute of the instances")
        if not {"imbalance", "min_size", "max_size"}.intersection(given):
            raise InputError("vertex_weights needs imbalance, min_size or max_size")
    grid = (
        _values(k, "k", lambda value: whole_number(value, "k", 1)),
        [None] if t is None else _values(t, "t", lambda value: real_number(value, "t", 0, 1)),
        [None]
        if imbalance is None
        else _values(imbalance, "imbalance", lambda value: real_number(value, "imbalance", 0, 1e9)),
    )
    if math.prod(map(len, grid)) > MAX_VALUES:
        raise InputError(f"k, t and imbalance make more than {MAX_VALUES:,} combinations")
    return [Question(problem, k, t, imbalance=eps, **shared) for k, t, eps in product(*grid)]


def checked_seeds(seeds: Any) -> list[int]:
    """Return the distinct seeds."""
    values = _values(seeds, "seeds", lambda value: whole_number(value, "a seed"))
    if max(values) > MAX_SEED:
        raise InputError(f"a seed must be at most {MAX_SEED}, got {max(values)}")
    return values


def checked_limits(time_limit: float | None, memory_limit: float | None, threads: int) -> Limits:
    """Return the limits, with ``None`` for an infinite one."""
    checked = []
    for name, limit in ("time_limit", time_limit), ("memory_limit", memory_limit):
        if limit is not None and real_number(limit, name) == 0:
            raise InputError(f"{name} must be above 0; inf is no limit")
        checked.append(None if limit is None or limit == math.inf else float(limit))
    return Limits(checked[0], checked[1], whole_number(threads, "threads", 1))


def checked_reading(options: Mapping[str, Any] | None, problem: str) -> dict[str, Any]:
    """Return the reading options, once they are known to suit the problem."""
    reading = {name: value for name, value in (options or {}).items() if value is not None}
    known = {"format", *(field.name for field in fields(Options))}
    known |= set(COST_OPTIONS) if problem == "cooperative" else {"repeats"}
    if unknown := reading.keys() - known:
        raise InputError(f"{min(unknown)} is no way to read instances of the problem {problem}")
    named_format("", reading.get("format"))
    check_repeats(reading.get("repeats", "auto"))
    named_separator(reading.get("separator", "space"))
    whole_number(reading.get("core", 0), "core")
    check_encoding(reading.get("encoding"))
    return reading


def _values(given: Any, name: str, check: Callable[[Any], Value]) -> list[Value]:
    several = isinstance(given, Iterable) and not isinstance(given, str)
    values = list(islice(given, MAX_VALUES + 1)) if several else [given]
    if not 0 < len(values) <= MAX_VALUES:
        raise InputError(f"{name} needs from 1 to {MAX_VALUES:,} values")
    return list(dict.fromkeys(map(check, values)))
