"""What the algorithms return."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, Self

import numpy as np

from graphsub.arrays import Floats, Ints, Mask
from graphsub.errors import InputError
from graphsub.names import check_distinct, label_text, some
from graphsub.rounding import relative_gap
from graphsub.tables import Table

if TYPE_CHECKING:
    import igraph

CutEdge = tuple[Hashable, Hashable, float]
_ROWS_SHOWN = 30


class Named(Protocol):
    """The part of a set function that results need."""

    @property
    def names(self) -> Sequence[Hashable]: ...


class _Holding(NamedTuple):
    group: Hashable
    cluster: int
    share: float


class Witness(_Holding):
    """`cluster` holds this `share` of `group`. It unpacks as these three.

    `lift` is that share over the cluster's share of all vertices: about 1 for a random group.
    """

    lift: float

    def __new__(
        cls, group: Hashable, cluster: int, share: float, lift: float = float("nan")
    ) -> Self:
        witness = super().__new__(cls, group, cluster, share)
        witness.lift = lift
        return witness

    def as_dict(self) -> dict[str, Any]:
        return self._asdict() | {"lift": self.lift}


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
        return bool(self.gap == 0.0)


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
    upper_bound
        Of a maximization: no feasible set has a greater value, and `gap` and `optimal` speak of
        this bound. Otherwise ``None``.
    """

    subset: Ints
    value: float
    lower_bound: float
    _function: Named
    history: tuple[float, ...] = ()
    upper_bound: float | None = None

    @property
    def gap(self) -> float:
        """1 - lower_bound / value, or of a maximization 1 - value / upper_bound."""
        if self.upper_bound is None:
            return super().gap
        finite = math.isfinite(self.upper_bound)
        return relative_gap(self.upper_bound, self.value) if finite else math.inf

    @property
    def names(self) -> list[Hashable]:
        """The chosen elements, by the user's own names."""
        names = self._function.names
        return [names[element] for element in self.subset.tolist()]

    @cached_property
    def cut_edges(self) -> list[CutEdge] | None:
        """For a graph's cut, each cut edge as (name inside, name outside, weight)."""
        if (listing := getattr(self._function, "_cut_edges", None)) is None:
            return None
        mask: Mask = np.zeros(len(self._function.names), np.bool_)
        mask[self.subset] = True
        edges: list[CutEdge] | None = listing(mask)
        return edges

    def _repr_html_(self) -> str:
        rows = [
            ("value", f"{self.value:.12g}"),
            ("lower bound", f"{self.lower_bound:.12g}")
            if self.upper_bound is None
            else ("upper bound", f"{self.upper_bound:.12g}"),
            ("optimal", "proved" if self.optimal else "not proved"),
            ("elements", some(self.names, _ROWS_SHOWN)),
        ]
        return Table((), rows).html()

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
    clusters
        What those clusters are called: as in `start`, or else by their numbers. `to_dict` and
        `to_frame` use these names.
    value
        The sum of f over the clusters, recomputed from `labels`.
    lower_bound
        No feasible partition into `k` clusters has a smaller `value`.
    cut_weight, cut_weight_bound
        The weight of the cut edges or hyperedges, and a lower bound on it. ``None`` for other
        functions.
    objective, score, score_bound
        The objective that was asked for, its value, and a bound that no feasible partition beats:
        from above if it is maximized, else from below. `gap` and `optimal` speak of these.
    group, cluster, share
        The witness: `cluster` holds this `share` of `group`. ``None`` without groups.
    witnesses
        The same three for each group that meets its share, each with its `lift`.
    absent
        By group, how many of its members are not in the graph. Shares leave them out.
    stability
        By element, the share of the search's starts in which it stayed with its cluster.
        ``None`` where no search made several starts.
    method
        The method that found it.
    """

    labels: Ints
    k: int
    clusters: Sequence[Hashable]
    value: float
    lower_bound: float
    cut_weight: float | None
    cut_weight_bound: float | None
    group: Hashable | None
    cluster: int | None
    share: float | None
    method: str
    objective: str = "cut"
    score: float = math.nan
    score_bound: float = math.nan
    witnesses: Sequence[Witness] = ()
    absent: Mapping[Hashable, int] = field(default_factory=dict)
    stability: Floats | None = None
    _function: Named
    _problem: object = None  # the request that it answers
    _groups: Sequence[Hashable] | None = None  # by element, its label or None

    @property
    def gap(self) -> float:
        """The distance between the score and its bound, as a share of the larger."""
        if math.isnan(self.score):
            return super().gap
        return relative_gap(*sorted([self.score, self.score_bound], reverse=True))

    @property
    def sizes(self) -> list[int]:
        """The number of elements in each cluster."""
        return [int(size) for size in np.bincount(self.labels, minlength=self.k)]

    def to_dict(self) -> dict[Hashable, Hashable]:
        """Return the cluster of each element, by name."""
        check_distinct(self._function.names)
        return dict(zip(self._function.names, self._called(), strict=True))

    def _called(self) -> list[Hashable]:
        return [self.clusters[label] for label in self.labels.tolist()]

    def to_sets(self) -> list[set[Hashable]]:
        """Return the clusters as sets of names, the form that networkx takes."""
        check_distinct(self._function.names)
        clusters: list[set[Hashable]] = [set() for _ in range(self.k)]
        for name, label in zip(self._function.names, self.labels.tolist(), strict=True):
            clusters[label].add(name)
        return clusters

    def to_frame(self) -> Any:
        """Return a pandas DataFrame, indexed by name: cluster, and group and stability if known."""
        import pandas

        columns = {"cluster": self._called(), "group": self._groups, "stability": self.stability}
        names = pandas.Index(self._function.names, name="vertex", tupleize_cols=False)
        known = {title: values for title, values in columns.items() if values is not None}
        return pandas.DataFrame(known, index=names)

    def to_vertex_clustering(self) -> igraph.VertexClustering:
        """Return the partition as igraph's type. The function must be a graph's cut."""
        import igraph

        graph = getattr(self._function, "graph", None)
        if graph is None:
            kind = type(self._function).__name__
            raise InputError(f"a {kind} has no graph to cluster; use to_sets() or labels")
        weights = {"weights": "weight"} if graph.is_weighted() else {}
        return igraph.VertexClustering(graph, self.labels.tolist(), modularity_params=weights)

    def _headline(self) -> tuple[str, float, float]:
        """Return the name of the figure that `optimal` speaks of, the figure, and its bound."""
        if self.objective != "cut":
            return self.objective, self.score, self.score_bound
        has_nets = getattr(self._function, "_largest_edge", 2) > 2
        if self.cut_weight is None or self.cut_weight_bound is None or has_nets:
            return "value", self.value, self.lower_bound
        return "cut_weight", self.cut_weight, self.cut_weight_bound

    def _repr_html_(self) -> str:
        held: dict[int, list[str]] = {}
        for group, cluster, share in self.witnesses:
            held.setdefault(cluster, []).append(f"{label_text(group)} ({share:.3g})")
        sizes = self.sizes[:_ROWS_SHOWN]
        names = map(label_text, self.clusters)
        clusters = [(next(names), str(x), ", ".join(held.get(i, ()))) for i, x in enumerate(sizes)]
        header = ("cluster", "size", "groups that meet their share")[: 2 + bool(held)]
        name, figure, bound = self._headline()
        summary = [
            ("clusters", str(self.k)),
            (name.replace("_", " "), f"{figure:.12g}"),
            ("bound", f"{bound:.12g}"),
            ("optimal", "proved" if self.optimal else "not proved"),
        ]
        return (
            Table((), summary).html() + Table(header, [r[: len(header)] for r in clusters]).html()
        )

    def __repr__(self) -> str:
        parts = [f"k={self.k}"]
        if self.k <= 10:
            parts.append(f"sizes={self.sizes}")
        name, figure, _ = self._headline()
        parts.append(f"{name}={figure:.{12 if self.objective == 'cut' else 6}g}")
        if self.share is not None:
            parts.append(f"group={self.group!r}, share={self.share:.3g}")
        return f"Partition({', '.join(parts)}, optimal={self.optimal})"
