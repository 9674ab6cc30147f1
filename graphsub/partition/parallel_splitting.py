"""Parallel splitting: minimal minimizers as clusters, with the guarantee of Lemma 1."""

import logging
from collections.abc import Hashable
from typing import Any

import numpy as np

from graphsub.arrays import Ints
from graphsub.constraints.families import QuotaFamily
from graphsub.constraints.groups import GroupsLike, Quotas, check_k, resolve_quotas
from graphsub.functions.cut import as_symmetric
from graphsub.functions.oracle import SetFunction
from graphsub.partition.bounds.unbounded import graph_bound
from graphsub.partition.result import certified
from graphsub.results import Partition
from graphsub.symmetric.minimal_minimizers import label_minimal_minimizers

logger = logging.getLogger(__name__)


def parallel_splitting(
    f: Any,
    k: int,
    groups: GroupsLike | None,
    t: float | None,
    *,
    group: Hashable | None = None,
    min_group_size: int = 1,
) -> Partition:
    """Make up to k - 1 minimal minimizers clusters of their own, and the rest the actionable one.

    There may be too few of them, or too few that fit one group's budget together. Then the result
    has as many clusters as they allow, its `k` says how many, and a warning is logged. The
    arguments are as for `cluster`.

    Notes
    -----
    Guarantee: with m clusters, at most 2 - 2/m times the optimum for m clusters.
    Cost: that of `minimal_minimizers`.

    References
    ----------
    "Symmetric submodular clustering with actionable constraint", section 3.2 and Lemma 1.

    Examples
    --------
    >>> import graphsub as gs
    >>> star = gs.CutFunction.from_edges(5, [(0, 1), (0, 2), (0, 3), (0, 4)])
    >>> gs.parallel_splitting(star, 3, ["a"] * 5, 0.6)
    Partition(k=3, sizes=[3, 1, 1], cut_weight=2, group='a', share=0.6, optimal=True)
    """
    function = as_symmetric(f, "parallel_splitting")
    quotas = resolve_quotas(function, groups, t, group, min_group_size)
    return split_in_parallel(function, check_k(function.n, k, quotas), quotas)


def split_in_parallel(f: SetFunction, k: int, quotas: Quotas | None) -> Partition:
    """Run `parallel_splitting` on a checked request."""
    if k == 1:
        return certified(f, np.zeros(f.n, np.int64), quotas, 0.0, "lemma1")
    set_of, costs = label_minimal_minimizers(f, None if quotas is None else QuotaFamily(quotas))
    if quotas is None:
        chosen = np.arange(len(costs) - bool((set_of >= 0).all()))[: k - 1]  # leave a rest
    else:
        chosen = _most_within_a_budget(set_of, len(costs), quotas, k - 1)
    reached = len(chosen) + 1
    if reached < k:
        logger.warning(
            "parallel splitting reaches only %d of %d clusters, as no more minimal minimizers fit "
            "together; the methods auto and knapsack always reach k",
            reached,
            k,
        )
    cluster_of = np.zeros(len(costs) + 1, np.int64)
    cluster_of[chosen] = np.arange(1, reached)
    # No cluster costs less than a minimizer, so this is also the knapsack bound.
    bound = graph_bound(f, reached, reached * float(costs.min()))
    return certified(f, cluster_of[set_of], quotas, bound, "lemma1")


def _most_within_a_budget(set_of: Ints, count: int, quotas: Quotas, wanted: int) -> Ints:
    """Return as many of the sets as one group can spare, up to `wanted`."""
    inside = np.flatnonzero(set_of >= 0)
    inside = inside[np.argsort(quotas.group_of[inside], kind="stable")]
    edges = np.searchsorted(quotas.group_of[inside], np.arange(len(quotas.sizes) + 1))
    budgets, best = quotas.budgets, np.empty(0, np.int64)
    for group in quotas.eligible.tolist():
        weight = np.bincount(set_of[inside[edges[group] : edges[group + 1]]], minlength=count)
        lightest = np.argsort(weight, kind="stable")[:wanted]
        best = max(best, lightest[np.cumsum(weight[lightest]) <= budgets[group]], key=len)
        if len(best) == min(wanted, count):
            break
    return best
