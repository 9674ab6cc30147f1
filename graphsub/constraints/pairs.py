"""Demands on particular vertices: together, apart, and fixed in a cluster."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from graphsub.arrays import Ints
from graphsub.constraints.by_vertex import as_mapping
from graphsub.errors import InputError, whole_number
from graphsub.functions.oracle import SetFunction
from graphsub.names import NameIndex, label_text


def resolve_sets(index: NameIndex, sets: Any, role: str) -> tuple[Ints, ...]:
    """Return the positions in each list of names. A list of fewer than two demands nothing."""
    if sets is None:
        return ()
    expected = f"{role} must be a list of lists of names, such as [['ann', 'bo']]"
    if isinstance(sets, str) or hasattr(sets, "items") or not isinstance(sets, Iterable):
        raise InputError(f"{expected}, got a {type(sets).__name__}")
    found = []
    for names in sets:
        if isinstance(names, str | bytes) or not isinstance(names, Iterable):
            raise InputError(f"{expected}, but it holds {names!r}")
        members = [index.find(name, f"in {role},") for name in names]
        # A vertex twice in `apart` is a contradiction, which must stay to be named.
        members = list(dict.fromkeys(members)) if role == "together" else members
        if len(members) > 1:
            found.append(np.array(members, np.int64))
    return tuple(found)


def resolve_fixed(f: SetFunction, index: NameIndex, fixed: Any, k: int | None) -> Ints | None:
    """Return each vertex's cluster, or -1 if it is free. Return ``None`` if all are."""
    if fixed is None:
        return None
    if not hasattr(fixed, "items"):
        raise InputError(f"fixed must map names to cluster numbers, got a {type(fixed).__name__}")
    clusters = np.full(f.n, -1, np.int64)
    for name, number in as_mapping(f, fixed, "fixed cluster").items():
        vertex, text = index.find(name, "in fixed,"), label_text(name)
        cluster = whole_number(number, f"the fixed cluster of {text!r}")
        if cluster >= (k or f.n):
            raise InputError(
                f"{text!r} is fixed in cluster {cluster}, but the clusters are 0..{(k or f.n) - 1}"
            )
        if clusters[vertex] not in (-1, cluster):
            raise InputError(f"{text!r} is fixed in clusters {clusters[vertex]} and {cluster}")
        clusters[vertex] = cluster
    used = np.unique(clusters[clusters >= 0])
    if k is None and len(used) and used[-1] >= len(used):
        raise InputError("without k, number the clusters in fixed 0, 1, 2 and so on, with no gap")
    return clusters if len(used) else None


def flattened(sets: Sequence[Ints]) -> tuple[Ints, Ints]:
    """Return the members of all `sets` in one array, and the set that each came from."""
    members = np.concatenate([np.empty(0, np.int64), *sets])
    return members, np.repeat(np.arange(len(sets)), [len(one) for one in sets])


def separated_pair(sets: Sequence[Ints], labels: Ints) -> tuple[int, int] | None:
    """Return two members of one of the `sets` that have different labels."""
    members, owner = flattened(sets)
    return _first(members, (np.diff(owner) == 0) & (np.diff(labels[members]) != 0))


def joined_pair(sets: Sequence[Ints], labels: Ints) -> tuple[int, int] | None:
    """Return two members of one of the `sets` that have the same label."""
    members, owner = flattened(sets)
    members = members[np.lexsort((labels[members], owner))]
    return _first(members, (np.diff(owner) == 0) & (np.diff(labels[members]) == 0))


def _first(members: Ints, follows: np.ndarray) -> tuple[int, int] | None:
    at = np.flatnonzero(follows)
    return (int(members[at[0]]), int(members[at[0] + 1])) if len(at) else None


def joined_blocks(n: int, sets: Sequence[Ints]) -> Ints:
    """Number the blocks 0, 1, ... that arise when the members of each set are merged."""
    return components(n, *links(sets))


def links(sets: Sequence[Ints]) -> tuple[Ints, Ints]:
    """Return the ends of the edges of a path through each set."""
    members, owner = flattened(sets)
    linked = np.diff(owner) == 0
    return members[:-1][linked], members[1:][linked]


def components(n: int, tails: np.ndarray, heads: np.ndarray) -> Ints:
    """Number the connected components of the graph with these edges, by vertex."""
    if not len(tails):
        return np.arange(n)
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(tails), np.bool_), (tails, heads)), (n, n))
    return np.asarray(connected_components(graph, directed=False)[1], np.int64)
