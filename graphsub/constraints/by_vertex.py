"""Arguments that give each vertex a value: groups, vertex weights and partitions."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from typing import Any

import numpy as np

from graphsub.arrays import Ints
from graphsub.errors import InputError
from graphsub.functions.oracle import SetFunction
from graphsub.names import NameIndex, check_distinct, hint, label_text, some
from graphsub.results import Partition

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
        advice = hint(name, f._attributes) or f"; there are {list(f._attributes)}"
        raise InputError(f"no vertex attribute is called {name!r}{advice}")
    return f._attributes[name]


def numbered_clusters(f: SetFunction, partition: Any) -> tuple[list[Any], Ints]:
    """Return a partition's own names for its clusters, sorted, and each vertex's index into them.

    It may be a `Partition`, an igraph clustering, one label for each vertex, a mapping or a Series
    from name to label, or collections of names. A label is a whole number or a text.

    >>> from graphsub.functions.cut import CutFunction
    >>> path = CutFunction.from_edges(3, [(0, 1), (1, 2)], names="abc")
    >>> numbered_clusters(path, [["c"], ["a", "b"]]), numbered_clusters(path, ["7", "10", "7"])
    (([0, 1], array([1, 1, 0])), ([7, 10], array([0, 1, 0])))
    """
    listed = _label_of_each(f, partition)
    try:
        labels = np.asarray(listed)
        if labels.dtype.kind == "O":
            labels = np.asarray(labels.tolist())
    except ValueError:
        labels = np.empty(0, object)
    if labels.dtype.kind == "U" and labels.shape == (f.n,):
        for name, label in zip(f.names, listed, strict=True):
            if label != label or label == "":
                raise InputError(f"vertex {label_text(name)!r} has no cluster")
        if all(text.isascii() and text.removeprefix("-").isdecimal() for text in set(labels.flat)):
            labels = labels.astype(np.float64)
    if labels.dtype.kind == "f" and ((abs(labels) < 2**53) & (labels == labels.round())).all():
        labels = labels.astype(np.int64)  # as numpy.loadtxt reads a partition file
    if labels.shape != (f.n,) or labels.dtype.kind not in "biuU" or not f.n:
        raise InputError(
            f"a partition is one whole number for each of the {f.n} vertices, or a list of sets "
            f"of names; got shape {labels.shape} and type {labels.dtype}"
        )
    clusters, index = np.unique(labels + 0 if labels.dtype == bool else labels, return_inverse=True)
    return clusters.tolist(), index.astype(np.int64)


def _label_of_each(f: SetFunction, partition: Any) -> Any:
    if isinstance(partition, Partition):
        return _reordered(f, partition._function.names, partition.labels)
    if hasattr(partition, "membership"):
        graph = getattr(partition, "graph", None)
        named = graph is not None and "name" in graph.vs.attributes()
        return _reordered(f, graph.vs["name"] if graph and named else None, partition.membership)
    if hasattr(partition, "items"):
        return in_element_order(f, partition, "cluster")
    if isinstance(partition, np.ndarray | str) or not isinstance(partition, Iterable):
        return partition
    listed = list(partition)
    if listed and all(isinstance(item, Set | list | tuple | range | np.ndarray) for item in listed):
        return _from_members(f, listed)
    return listed


def _reordered(f: SetFunction, names: Sequence[Hashable] | None, labels: Any) -> Any:
    """Match `labels`, which follow `names`, by name where both sides have names."""
    if names is None or names is f.names or range(f.n) in (names, f.names):
        return labels
    if list(names) == list(f.names):
        return labels
    check_distinct(names)
    return in_element_order(f, dict(zip(names, labels, strict=True)), "cluster")


def _from_members(f: SetFunction, clusters: list[Any]) -> Ints:
    index, labels = NameIndex(f.names), np.full(f.n, -1)
    for number, names in enumerate(clusters):
        for name in names:
            vertex = index.find(name, "the partition's member")
            if labels[vertex] not in (-1, number):
                raise InputError(
                    f"vertices belong to one cluster each, but {name!r} is in the sets "
                    f"{labels[vertex]} and {number}"
                )
            labels[vertex] = number
    if left := [f.names[vertex] for vertex in np.flatnonzero(labels < 0).tolist()]:
        raise InputError(f"{len(left)} of {f.n} vertices have no cluster: {some(left)}")
    return labels
