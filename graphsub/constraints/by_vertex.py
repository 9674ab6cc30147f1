"""Arguments that give each vertex a value: groups, vertex weights and partitions."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, ValuesView
from inspect import isroutine
from typing import Any

from graphsub.arrays import Floats
from graphsub.errors import InputError
from graphsub.functions.oracle import SetFunction
from graphsub.graphs.listing import checked_weights
from graphsub.names import check_distinct, hint, label_text, some

ABSENT = object()


def as_mapping(f: SetFunction, values: Any, what: str) -> dict[Any, Any]:
    """Return a mapping, or a pandas Series, that gives vertices their `what`, as a dict by name.

    Unnamed vertices are row numbers. After a shuffle or ``dropna()`` a Series' index no longer
    says which row is meant, so beside them any index but 0..n-1 is refused.
    """
    pairs = list(values.items())
    mapping = dict(pairs)
    if isinstance(values, Mapping):
        return mapping
    keys = [key for key, _ in pairs]
    if f.names == range(f.n) and keys != list(f.names):
        raise InputError(
            f"the vertices have no names, and the index of the Series of {what}s is not "
            f"0..{f.n - 1} in order, so it could mean two things; pass series.to_numpy() to match "
            "by position, or series.to_dict() if the index holds vertex numbers"
        )
    if len(mapping) < len(pairs):
        repeated = Counter(keys).most_common(1)[0][0]
        raise InputError(f"the index of the Series of {what}s holds {label_text(repeated)!r} twice")
    return mapping


def keys_by_vertex(f: SetFunction, mapping: Mapping[Any, Any]) -> list[Any]:
    """Return each vertex's key in `mapping`, or `ABSENT`."""
    check_distinct(f.names)
    found = [name if name in mapping else ABSENT for name in f.names]
    if not any(key is ABSENT for key in found):
        return found
    # Files give names as text, so 7 finds "7" where no key matches as it is.
    taken = set(found)
    by_text = {label_text(key): key for key in mapping if key not in taken}
    return [
        by_text.get(label_text(name), ABSENT) if key is ABSENT else key
        for name, key in zip(f.names, found, strict=True)
    ]


def in_element_order(f: SetFunction, by_name: Any, what: str) -> list[Any]:
    """Return the values of a mapping or a pandas Series, which must give each element a `what`."""
    mapping = as_mapping(f, by_name, what)
    found = keys_by_vertex(f, mapping)
    if absent := [name for name, key in zip(f.names, found, strict=True) if key is ABSENT]:
        raise InputError(
            f"{len(absent)} of {f.n} vertices have no {what}: {some(absent)}; "
            f"the names given are {some(list(mapping))}"
        )
    return [mapping[key] for key in found]


def attribute(f: SetFunction, name: str) -> Sequence[Any]:
    """Return the vertex attribute `name`."""
    if name not in f._attributes:
        advice = hint(name, f._attributes) or f"; there are {list(f._attributes) or 'none'}"
        raise InputError(f"no vertex attribute is called {name!r}{advice}")
    return f._attributes[name]


def instance_weights(f: SetFunction) -> str | None:
    """Return the attribute that holds the vertex weights of the file behind `f`."""
    names = f._instance_weights
    if len(names) > 1:
        raise InputError(
            f"the file gives each vertex {len(names)} weights, and only one can count; choose "
            f"one of {', '.join(names)} as vertex_weights, or turn vertex weights off"
        )
    return names[0] if names else None


def resolve_vertex_weights(f: SetFunction, vertex_weights: Any) -> Floats:
    """Return each vertex's size, in any form that `cluster` takes. ``None`` gives all 1."""
    if vertex_weights is False:
        vertex_weights = None
    weights = checked_weights(listed_weights(f, vertex_weights), f.n, "vertex")
    if f.n and not weights.any():
        raise InputError("every vertex weight is 0, so there is nothing to weigh")
    return weights


def listed_weights(f: SetFunction, given: Any) -> Any:
    """Return an attribute, a mapping or a graph's degrees as a list by vertex, unchecked."""
    if isinstance(given, str):
        given = attribute(f, given)
    elif hasattr(given, "items"):
        given = in_element_order(f, given, "weight")
    elif callable(given) and isinstance(given, Iterable):  # networkx's G.degree
        given = in_element_order(f, dict(given), "weight")
    elif isroutine(given):  # igraph's
        given = given()
    elif isinstance(given, ValuesView | Iterator):
        given = list(given)
    return given
