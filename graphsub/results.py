"""What the algorithms return."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

import numpy as np

from graphsub.arrays import Ints
from graphsub.errors import InputError
from graphsub.names import check_distinct
from graphsub.rounding import relative_gap

if TYPE_CHECKING:
    import igraph


class Named(Protocol):
    """The part of a set function that results need."""

    @property
    def names(self) -> Sequence[Hashable]: ...


class Certified:
    """A result with a `value` and a `lower_bound` on any other feasible result's."""

    value: float
    lower_bound: float

    @property
    def gap(self) -> float:
        """1 - lower_bound / value."""
        return relative_gap(self.value, self.lower_bound)

    @property
    def optimal(self) -> bool:
        """Whether the bound proves that nothing feasible is cheaper."""
        return self.gap == 0.0


@dataclass(frozen=True, eq=False, repr=False)
class Solution(Certified):
    """A set and its value.

    Attributes
    ----------
    subset
        The chosen elements, as a sorted index array.
    value
        The objective, recomputed from `subset`.
    lower_bound
        No feasible set has a smaller value. It is ``-inf`` where the method gives no bound.
    history
        The objective after each step of an iterative method.
    """

    subset: Ints
    value: float
    lower_bound: float
    _function: Named
    history: tuple[float, ...] = ()

    @property
    def names(self) -> list[Hashable]:
        """The chosen elements, by the user's own names."""
        names = self._function.names
        return [names[element] for element in self.subset.tolist()]

    def __repr__(self) -> str:
        shown = self.subset.tolist() if len(self.subset) <= 10 else f"<{len(self.subset)} elements>"
        return f"Solution(subset={shown}, value={self.value:.12g})"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Partition(Certified):
    """A partition into `k` non-empty clusters.

    Attributes
    ----------
    labels
        The cluster of each element, 0..k-1.
    value
        The sum of f over the clusters, recomputed from `labels`.
    lower_bound
        No feasible partition into `k` clusters has a smaller `value`.
    cut_weight, cut_weight_bound
        The weight of the cut edges or hyperedges, and a lower bound on it. ``None`` for other
        functions.
    group, cluster, share
        The witness: `cluster` holds this `share` of `group`. ``None`` without groups.
    method
        The method that found it.
    """

    labels: Ints
    k: int
    value: float
    lower_bound: float
    cut_weight: float | None
    cut_weight_bound: float | None
    group: Hashable | None
    cluster: int | None
    share: float | None
    method: str
    _function: Named = field(repr=False)

    @property
    def sizes(self) -> list[int]:
        """The number of elements in each cluster."""
        return [int(size) for size in np.bincount(self.labels, minlength=self.k)]

    def to_dict(self) -> dict[Hashable, int]:
        """Return the cluster of each element, by name."""
        check_distinct(self._function.names)
        return dict(zip(self._function.names, self.labels.tolist(), strict=True))

    def to_sets(self) -> list[set[Hashable]]:
        """Return the clusters as sets of names, the form that networkx takes."""
        check_distinct(self._function.names)
        clusters: list[set[Hashable]] = [set() for _ in range(self.k)]
        for name, label in zip(self._function.names, self.labels.tolist(), strict=True):
            clusters[label].add(name)
        return clusters

    def to_vertex_clustering(self) -> igraph.VertexClustering:
        """Return the partition as igraph's type. The function must be a graph's cut."""
        import igraph

        graph = getattr(self._function, "graph", None)
        if graph is None:
            kind = type(self._function).__name__
            raise InputError(f"a {kind} has no graph to cluster; use to_sets() or labels")
        weights = {"weights": "weight"} if graph.is_weighted() else {}
        return igraph.VertexClustering(graph, self.labels.tolist(), modularity_params=weights)

    def __repr__(self) -> str:
        parts = [f"k={self.k}"]
        if self.k <= 10:
            parts.append(f"sizes={self.sizes}")
        # On a hypergraph, `optimal` speaks of the value and not of the cut weight.
        if self.cut_weight is None or getattr(self._function, "_largest_edge", 2) > 2:
            parts.append(f"value={self.value:.12g}")
        else:
            parts.append(f"cut_weight={self.cut_weight:.12g}")
        if self.share is not None:
            parts.append(f"group={self.group!r}, share={self.share:.3g}")
        return f"Partition({', '.join(parts)}, optimal={self.optimal})"
