"""Score any partition: its cuts, its balance, and which groups it makes actionable."""

import math
from collections.abc import Hashable, Sequence, Set
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphsub.arrays import Floats, Ints, Mask
from graphsub.constraints.groups import GroupsLike, Quotas, in_element_order, resolve_quotas
from graphsub.constraints.sizes import even_size, size_bounds
from graphsub.errors import InputError
from graphsub.functions.cut import CutFunction, as_function
from graphsub.functions.hypergraph import HypergraphCut
from graphsub.functions.oracle import SetFunction
from graphsub.results import Partition
from graphsub.rounding import relative_gap


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PartitionReport:
    """The figures of one partition, all recomputed from its labels.

    Attributes
    ----------
    clusters
        The partition's own numbers for its non-empty clusters. Arrays by cluster follow them.
    sizes, weights, cuts
        By cluster: its vertices, their weight (``None`` without vertex weights), and f of it.
    conductances
        By cluster: its cut over the lesser of its volume and the rest's. NaN where that is 0,
        and ``None`` for a function without edges.
    value, cut_weight
        As in `Partition`.
    imbalance
        The largest cluster over the even size, less 1.
    within_bounds
        Whether the size bounds hold; ``None`` if none was given.
    groups, group_sizes, shares
        The groups from the largest down, their sizes, and the group-by-cluster table of shares.
    t, reaches
        The threshold, and by group whether one cluster holds that share. ``None`` without `t`.
    actionable, group, cluster, share
        Whether an eligible group reaches `t`, and the largest that does, with where and how far.
    unconstrained_value, unconstrained_cut_weight
        Those of the better of this partition and the one given as `unconstrained`.
    """

    clusters: Ints
    sizes: Ints
    weights: Floats | None
    cuts: Floats
    conductances: Floats | None
    value: float
    cut_weight: float | None
    imbalance: float
    within_bounds: bool | None
    groups: list[Hashable]
    group_sizes: Ints
    shares: Floats
    t: float | None
    reaches: Mask | None
    actionable: bool | None
    group: Hashable | None
    cluster: int | None
    share: float | None
    unconstrained_value: float | None
    unconstrained_cut_weight: float | None

    @property
    def k(self) -> int:
        """The number of non-empty clusters."""
        return len(self.clusters)

    @property
    def constraint_cost(self) -> float | None:
        """How far `value` lies above `unconstrained_value`, as a share of it; inf above 0."""
        free = self.unconstrained_value
        if free is None:
            return None
        if relative_gap(self.value, free) == 0:
            return 0.0
        return (self.value - free) / abs(free) if free else math.inf

    def __repr__(self) -> str:
        name = "value" if self.cut_weight is None else "cut_weight"
        return (
            f"PartitionReport(k={self.k}, {name}={getattr(self, name):.12g}, "
            f"imbalance={self.imbalance:.3g}, actionable={self.actionable})"
        )


def partition_report(
    f: Any,
    partition: Any,
    groups: GroupsLike | None = None,
    t: float | None = None,
    *,
    group: Hashable | None = None,
    min_group_size: int = 1,
    imbalance: float | None = None,
    min_size: float | None = None,
    max_size: float | None = None,
    vertex_weights: Any = None,
    unconstrained: Any = None,
) -> PartitionReport:
    """Score a partition, from this package or any other.

    Parameters
    ----------
    f
        A set function, or a graph for its cut function.
    partition
        A `Partition`, an igraph clustering, one whole number for each element, a mapping from
        name to whole number, or a list of sets of names, as networkx returns.
    groups, t, group, min_group_size, imbalance, min_size, max_size, vertex_weights
        As in `cluster`, but checked and not enforced. Without `t`, the shares are still listed.
    unconstrained
        A partition made without the groups, to price the constraint against.

    Examples
    --------
    >>> path = CutFunction.from_edges(4, [(0, 1), (1, 2), (2, 3)], [5, 1, 5])
    >>> report = partition_report(path, [0, 0, 1, 1], ["a", "a", "a", "b"], t=0.9, group="a")
    >>> report
    PartitionReport(k=2, cut_weight=1, imbalance=0, actionable=False)
    >>> report.groups, report.shares.round(2).tolist()
    (['a', 'b'], [[0.67, 0.33], [0.0, 1.0]])
    """
    f = as_function(f)
    clusters, labels = numbered_clusters(f, partition)
    k = len(clusters)
    bounds = size_bounds(f, k, imbalance, min_size, max_size, vertex_weights)
    bounded = any(bound is not None for bound in (imbalance, min_size, max_size))
    loads = np.bincount(labels, bounds.weights).astype(np.float64)
    cuts, cut_weight = f._cluster_values(labels, k), f._cut_weight(labels)
    value = float(cuts.sum())
    if groups is not None and t is None and (group is not None or min_group_size != 1):
        raise InputError("group and min_group_size need t, the share that one cluster must hold")
    listed_only = groups is not None and t is None
    quotas = resolve_quotas(f, groups, 1.0 if listed_only else t, group, min_group_size)
    free_value = free_cut_weight = None
    if unconstrained is not None:
        free_clusters, free = numbered_clusters(f, unconstrained)
        if len(free_clusters) != k:
            raise InputError(
                f"the unconstrained partition has {len(free_clusters)} clusters and this one {k}, "
                "so their costs do not compare"
            )
        free_value, free_cut_weight = float(f._cluster_values(free, k).sum()), f._cut_weight(free)
        if value <= free_value:
            free_value, free_cut_weight = value, cut_weight
    return PartitionReport(
        clusters=clusters,
        sizes=np.bincount(labels).astype(np.int64),
        weights=None if vertex_weights is None else loads,
        cuts=cuts,
        conductances=_conductances(f, labels, cuts),
        value=value,
        cut_weight=cut_weight,
        imbalance=max(0.0, float(loads.max()) / even_size(bounds.weights, k) - 1),
        within_bounds=bounds.holds(labels, k) if bounded else None,
        unconstrained_value=free_value,
        unconstrained_cut_weight=free_cut_weight,
        **_group_fields(quotas, labels, clusters, judged=t is not None),
    )


def numbered_clusters(f: SetFunction, partition: Any) -> tuple[Ints, Ints]:
    """Return a partition's distinct cluster numbers, and each element's index into them."""
    if isinstance(partition, Partition):
        partition = partition.labels
    elif hasattr(partition, "items"):
        partition = in_element_order(f, partition, "cluster")
    elif isinstance(partition, list | tuple) and all(isinstance(c, Set) for c in partition):
        partition = in_element_order(f, _cluster_by_name(partition), "cluster")
    try:
        labels = np.asarray(getattr(partition, "membership", partition))
    except ValueError:
        labels = np.empty(0, object)
    if labels.dtype.kind == "f" and ((abs(labels) < 2**53) & (labels == labels.round())).all():
        labels = labels.astype(np.int64)  # as numpy.loadtxt reads a partition file
    if labels.shape != (f.n,) or labels.dtype.kind not in "biu" or not f.n:
        raise InputError(
            f"a partition is one whole number for each of the {f.n} vertices, or a list of sets "
            f"of names; got shape {labels.shape} and type {labels.dtype}"
        )
    clusters, index = np.unique(labels, return_inverse=True)
    return clusters.astype(np.int64), index.astype(np.int64)


def _cluster_by_name(clusters: Sequence[Set[Hashable]]) -> dict[Hashable, int]:
    found: dict[Hashable, int] = {}
    for number, names in enumerate(clusters):
        for name in names:
            if found.setdefault(name, number) != number:
                raise InputError(
                    f"vertices belong to one cluster each, but {name!r} is in the sets "
                    f"{found[name]} and {number}"
                )
    return found


def percent(share: float) -> str:
    """Return a share for people, rounded down so that it never seems to reach what it does not."""
    return "<0.1%" if 0 < share < 0.001 else f"{math.floor(1000 * share + 1e-9) / 10:g}%"


def _conductances(f: SetFunction, labels: Ints, cuts: Floats) -> Floats | None:
    if isinstance(f, CutFunction):
        volumes = np.bincount(labels[f._adjacency.tails()], f._adjacency.weight, len(cuts))
    elif isinstance(f, HypergraphCut):
        volumes = np.bincount(labels, f._incidence.degrees())
    else:
        return None
    # Only the largest can outweigh the rest, whose volume a subtraction would round away.
    largest = volumes.argmax()
    volumes[largest] = min(volumes[largest], np.delete(volumes, largest).sum())
    conductances: Floats = np.full(len(cuts), np.nan)
    np.divide(cuts, volumes, out=conductances, where=volumes > 0)
    return conductances


def _group_fields(
    quotas: Quotas | None, labels: Ints, clusters: Ints, *, judged: bool
) -> dict[str, Any]:
    k = len(clusters)
    fields: dict[str, Any] = dict.fromkeys(
        ["t", "reaches", "actionable", "group", "cluster", "share"]
    )
    if quotas is None:
        return fields | {
            "groups": [],
            "group_sizes": np.empty(0, np.int64),
            "shares": np.empty((0, k)),
        }
    order = np.argsort(-quotas.sizes, kind="stable")
    counts, sizes = quotas.counts(labels, k)[order], quotas.sizes[order]
    names = [quotas.labels[group] for group in order.tolist()]
    fields.update(groups=names, group_sizes=sizes, shares=counts / sizes[:, None])
    if judged:
        witness = quotas.witness(labels, k)
        reaches = counts.max(axis=1) >= quotas.quotas[order]
        fields.update(t=quotas.t, reaches=reaches, actionable=witness is not None)
        if witness is not None:
            group, cluster, share = witness
            fields.update(group=quotas.labels[group], cluster=int(clusters[cluster]), share=share)
    return fields
