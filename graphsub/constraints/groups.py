"""Groups of elements, and the quotas that make a partition actionable."""

import logging
import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphsub.arrays import Ints
from graphsub.errors import InfeasibleError, InputError, real_number, whole_number
from graphsub.functions.oracle import SetFunction
from graphsub.names import label_text, some

logger = logging.getLogger(__name__)

# One label an element, a mapping from name to label, or the names of one or more attributes.
GroupsLike = Iterable[Any] | Mapping[Any, Any] | str
_ABSENT = object()


class LabelsByPosition(dict[Hashable, Hashable]):
    """Labels whose keys are the elements 0..n-1, and must not be taken for names."""


def quota(t: float, size: int) -> int:
    """Return the least r >= 1 with r / size >= t. ceil(t * size) rounds 0.55 x 100 up to 56."""
    r = max(1, math.floor(t * size) - 1)
    while r / size < t:
        r += 1
    return r


@dataclass(frozen=True, eq=False)
class Quotas:
    """The actionable constraint: some cluster holds the quota of some eligible group."""

    labels: Sequence[Hashable]  # the user's label of each group
    group_of: Ints  # by element; -1 for none
    sizes: Ints  # by group
    quotas: Ints  # by group
    eligible: Ints  # the groups that may serve as the witness
    t: float

    @property
    def budgets(self) -> Ints:
        """By group, how many members may lie outside the actionable cluster."""
        return self.sizes - self.quotas

    def counts(self, labels: Ints, k: int) -> Ints:
        """Return the whole group-by-cluster table of member counts. Searches use `occupied`."""
        return np.bincount(self._cells(labels, k), minlength=len(self.sizes) * k).reshape(-1, k)

    def occupied(self, labels: Ints, k: int) -> tuple[Ints, Ints, Ints]:
        """Return the group, cluster and count of each non-zero entry of `counts`, row by row."""
        if len(self.sizes) * k <= 4 * len(labels):
            table = self.counts(labels, k).ravel()
            cells, held = np.flatnonzero(table), table[table > 0]
        else:
            cells, held = np.unique(self._cells(labels, k), return_counts=True)
        return cells // k, cells % k, held

    def met(self, labels: Ints, k: int) -> tuple[Ints, Ints, Ints]:
        """Like `occupied`, but only where a cluster holds the quota of an eligible group."""
        groups, clusters, held = self.occupied(labels, k)
        needed = np.full(len(self.sizes), len(labels) + 1)
        needed[self.eligible] = self.quotas[self.eligible]
        enough = held >= needed[groups]
        return groups[enough], clusters[enough], held[enough]

    def witness(self, labels: Ints, k: int) -> tuple[int, int, float] | None:
        """Return (group, cluster, share) for the largest eligible group that meets its quota."""
        groups, clusters, held = self.met(labels, k)
        if not len(groups):
            return None
        group = int(groups[self.sizes[groups].argmax()])
        best = np.where(groups == group, held, 0).argmax()
        return group, int(clusters[best]), float(held[best] / self.sizes[group])

    def _cells(self, labels: Ints, k: int) -> Ints:
        grouped = self.group_of >= 0
        return self.group_of[grouped] * k + labels[grouped]


def resolve_quotas(
    f: SetFunction,
    groups: GroupsLike | None,
    t: float | None,
    group: Hashable | None = None,
    min_group_size: int = 1,
) -> Quotas | None:
    """Check a request's group arguments. Return ``None`` if it has no groups."""
    min_group_size = whole_number(min_group_size, "min_group_size", 1)
    if groups is None:
        if t is not None or group is not None or min_group_size > 1:
            given = "t" if t is not None else "group" if group is not None else "min_group_size"
            raise InputError(f"{given} was given without groups; say which group each vertex is in")
        return None
    if t is None:
        raise InputError("groups need t, the share of a group that one cluster must hold (0 to 1)")
    t = real_number(t, "t", 0, 1)
    labels, group_of = number_groups(f, groups)
    sizes = np.bincount(group_of[group_of >= 0]).astype(np.int64)
    asked = np.arange(len(labels)) if group is None else np.array([_find_group(labels, group)])
    eligible = asked[sizes[asked] >= min_group_size]
    if not len(eligible):
        which = "the largest group" if group is None else f"group {label_text(group)}"
        raise InfeasibleError(
            f"min_group_size is {min_group_size}, but {which} has {sizes[asked].max()} members"
        )
    quotas = np.array([quota(t, size) for size in sizes.tolist()], np.int64)
    return Quotas(labels, group_of, sizes, quotas, eligible, t)


def check_k(n: int, k: object, quotas: Quotas | None = None) -> int:
    """Return `k` if n elements have an actionable partition into that many clusters."""
    k = whole_number(k, "k", 1)
    least = 1 if quotas is None else int(quotas.quotas[quotas.eligible].min())
    if k > n - least + 1:
        why = f"there are {n} elements"
        if least > 1:
            why += f" and one cluster must hold {least} of them"
        raise InfeasibleError(
            f"k = {k} is infeasible: {why}; the largest feasible k is {n - least + 1}"
        )
    return k


def number_groups(f: SetFunction, groups: GroupsLike) -> tuple[list[Hashable], Ints]:
    """Return the distinct labels in order of appearance, and each element's index into them."""
    listed = _element_labels(f, groups)
    try:
        labels = [label for label in dict.fromkeys(listed) if not _is_missing(label)]
    except TypeError as error:
        raise InputError(f"a group label must be a name, a number or a tuple: {error}") from None
    if not labels:
        raise InputError("no vertex has a group: every label is missing")
    index = {label: i for i, label in enumerate(labels)}
    group_of = np.fromiter((index.get(label, -1) for label in listed), np.int64, f.n)
    if ungrouped := int(np.count_nonzero(group_of < 0)):
        logger.warning("vertices without a group: %d of %d", ungrouped, f.n)
    return [label.item() if isinstance(label, np.generic) else label for label in labels], group_of


def _is_missing(label: Any) -> bool:
    if isinstance(label, tuple):
        return any(_is_missing(part) for part in label)
    try:
        return label is None or bool(label != label) or (isinstance(label, str) and not label)
    except TypeError:  # pandas.NA will not say whether it equals itself
        return True


def _element_labels(f: SetFunction, groups: GroupsLike) -> Sequence[Any]:
    if isinstance(groups, str):
        return _attribute(f, groups)
    if isinstance(groups, LabelsByPosition):
        return _one_each(f, list(groups.values()))
    if hasattr(groups, "items"):  # a mapping, or a pandas Series with the names as its index
        return _by_name(f, dict(groups.items()))
    if not isinstance(groups, Iterable):
        raise InputError(f"groups must be labels, a mapping or an attribute's name, got {groups!r}")
    if isinstance(groups, set | frozenset):
        raise InputError(
            "a set has no order, so it cannot label the vertices; for one group of "
            "vertices, pass a mapping such as dict.fromkeys(names, 'chosen')"
        )
    listed: list[Any] = groups.tolist() if isinstance(groups, np.ndarray) else list(groups)
    named = all(isinstance(item, str) and item in f._attributes for item in listed)
    if listed and named and len(set(listed)) == len(listed):
        columns = [_attribute(f, name) for name in listed]
        return columns[0] if len(columns) == 1 else list(zip(*columns, strict=True))
    if _are_named_pairs(f, listed):
        return _by_name(f, dict(listed))
    return _one_each(f, listed)


def _are_named_pairs(f: SetFunction, listed: list[Any]) -> bool:
    """Whether `listed` is like ``graph.nodes(data="club")``: as labels, all groups of one."""
    if not listed or not all(isinstance(item, tuple) and len(item) == 2 for item in listed):
        return False
    keys = {label_text(key) for key, _ in listed}
    names = {label_text(name) for name in f.names}
    return len(keys) == len(listed) and (keys <= names or names <= keys)


def _one_each(f: SetFunction, listed: list[Any]) -> list[Any]:
    if len(listed) != f.n:
        raise InputError(
            f"expected {f.n} group labels, one for each vertex (None for no group), got "
            f"{len(listed)}; the vertex attributes to combine are {list(f._attributes)}"
        )
    return listed


def _attribute(f: SetFunction, name: str) -> Sequence[Any]:
    if name not in f._attributes:
        raise InputError(f"no vertex attribute is called {name!r}; there are {list(f._attributes)}")
    column = f._attributes[name]
    return column.tolist() if isinstance(column, np.ndarray) else column


def _keys_by_element(f: SetFunction, mapping: Mapping[Any, Any]) -> list[Any]:
    # Files give names as text, so 7 finds "7" where no key matches as it is.
    keys = {label_text(key): key for key in mapping}
    return [name if name in mapping else keys.get(label_text(name), _ABSENT) for name in f.names]


def in_element_order(f: SetFunction, by_name: Any, what: str) -> list[Any]:
    """Return the values of a mapping or a pandas Series, which must give each element a `what`."""
    mapping = dict(by_name.items())
    found = _keys_by_element(f, mapping)
    if absent := [name for name, key in zip(f.names, found, strict=True) if key is _ABSENT]:
        raise InputError(
            f"{len(absent)} of {f.n} vertices have no {what}: {some(absent)}; "
            f"the names given are {some(list(mapping))}"
        )
    return [mapping[key] for key in found]


def _by_name(f: SetFunction, groups: Mapping[Any, Any]) -> list[Any]:
    found = _keys_by_element(f, groups)
    used = {key for key in found if key is not _ABSENT}
    if not used:
        raise InputError(
            f"the groups match no vertex: they name {some(list(groups))}, "
            f"and the vertices are {some(f.names)}"
        )
    if len(used) < len(groups):
        logger.warning(
            "group labels without a vertex: %d of %d", len(groups) - len(used), len(groups)
        )
    return [None if key is _ABSENT else groups[key] for key in found]


def _find_group(labels: list[Hashable], group: Hashable) -> int:
    if group in labels:
        return labels.index(group)
    texts = [label_text(label) for label in labels]
    if label_text(group) not in texts:
        raise InputError(f"unknown group {label_text(group)!r}; the groups are {some(labels, 12)}")
    return texts.index(label_text(group))
