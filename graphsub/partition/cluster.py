"""`cluster`, and the choice among the methods behind it."""

import logging
import math
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any

import numpy as np

from graphsub.arrays import Ints
from graphsub.constraints.groups import GroupsLike, Quotas, check_k, resolve_quotas
from graphsub.constraints.sizes import SizeBounds, resolve_sizes
from graphsub.errors import InfeasibleError, InputError, whole_number
from graphsub.functions.cut import as_symmetric
from graphsub.functions.oracle import SetFunction
from graphsub.partition.actionable_gsa import split_for_groups
from graphsub.partition.bounds.exact import check_exact_size, solve_exactly
from graphsub.partition.bounds.unbounded import graph_bound
from graphsub.partition.greedy_splitting import greedy_bound, split_greedily
from graphsub.partition.knapsack.extreme_knapsack import Bounded, ExtremeKnapsack
from graphsub.partition.local_search import improve
from graphsub.partition.parallel_splitting import split_in_parallel
from graphsub.partition.result import certified
from graphsub.partition.splits import partition_cost, split_work
from graphsub.results import Partition
from graphsub.runtime import Deadline

logger = logging.getLogger(__name__)

METHODS = "auto", "gsa", "knapsack", "lemma1", "exact"
Progress = Callable[[float, float | None], None]

# Auto finishes with the subset DP up to this many elements.
EXACT_FINISH = 12
# Auto follows as many diverging runs of GSA as this effort pays for, and at least one.
GSA_WORK = 20_000_000
# It leaves GSA out where both k and the effort of one run are larger than these.
GSA_MOST_K, GSA_MOST_WORK = 32, 100_000_000


def cluster(
    f: Any,
    k: int,
    groups: GroupsLike | None = None,
    t: float | None = None,
    *,
    group: Hashable | None = None,
    min_group_size: int = 1,
    method: str = "auto",
    imbalance: float | None = None,
    min_size: float | None = None,
    max_size: float | None = None,
    vertex_weights: Any = None,
    time_limit: float | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Partition:
    """Partition into `k` clusters of least total value, one of which holds a share `t` of a group.

    Parameters
    ----------
    f
        A symmetric submodular `SetFunction`, or a graph.
    groups
        One label an element (``None`` for no group), a mapping from name to label, or the names of
        one or more vertex attributes. Without groups there is no constraint.
    t
        The share of some group, from 0 to 1, that one cluster must hold.
    group, min_group_size
        Only this group, or only groups of at least this size, may meet the constraint.
    method
        ``"knapsack"`` is within twice the optimum. ``"gsa"`` is the paper's greedy method.
        ``"auto"`` is the better of the two after local search, and exact up to 12 elements.
        ``"lemma1"`` is `parallel_splitting`, which may reach fewer clusters. ``"exact"`` takes
        graphs with (n + m) k up to 100,000, and other functions of up to 18 elements.
    imbalance, min_size, max_size
        Bounds on the size of clusters, for graphs and hypergraphs under auto or exact. `imbalance`
        caps them at floor((1 + imbalance) ceil(n / k)). With them, auto is a heuristic.
    vertex_weights
        What each vertex adds to a size: numbers, a mapping by name, or an attribute's name.
    time_limit
        Seconds after which the best partition so far is returned. The knapsack method, which gives
        the bound, and a minimization under way both run to their end.
    seed
        Seed of the size-bounded search. The other methods make no random choice.
    progress
        Called as ``progress(done, total)`` during the size-bounded search.

    Returns
    -------
    Partition
        Its `lower_bound` is always valid, and `optimal` says whether the value meets it.

    Examples
    --------
    >>> import graphsub as gs
    >>> path = gs.CutFunction.from_edges(5, [(0, 1), (1, 2), (2, 3), (3, 4)], [5, 1, 4, 2])
    >>> gs.cluster(path, 3)
    Partition(k=3, sizes=[2, 2, 1], cut_weight=3, optimal=True)
    >>> gs.cluster(path, 3, [None, "a", "a", None, None], t=1.0)
    Partition(k=3, sizes=[3, 1, 1], cut_weight=6, group='a', share=1, optimal=True)
    """
    deadline = Deadline(time_limit)
    function = as_symmetric(f, "cluster")
    quotas = resolve_quotas(function, groups, t, group, min_group_size)
    k = check_k(function.n, k, quotas)
    chooser = Chooser(function, k, method, seed, progress)
    sizes = resolve_sizes(function, k, imbalance, min_size, max_size, vertex_weights, quotas)
    return chooser.solve(quotas, sizes, deadline)


class Chooser:
    """Runs one method for one function and k. Successive requests share a tree: t must not fall."""

    def __init__(
        self, f: SetFunction, k: int, method: str, seed: int, progress: Progress | None = None
    ) -> None:
        if method not in METHODS:
            raise InputError(f"unknown method {method!r}; the methods are {', '.join(METHODS)}")
        if progress is not None and not callable(progress):
            raise InputError(f"progress must be a callable that takes (done, total): {progress!r}")
        if method == "exact":
            check_exact_size(f, k)
        self._f, self._k, self._method = f, k, method
        self._seed, self._progress = whole_number(seed, "seed"), progress

    @cached_property
    def _knapsack(self) -> ExtremeKnapsack:
        return ExtremeKnapsack(self._f, self._k)

    def solve(
        self, quotas: Quotas | None, sizes: SizeBounds | None, deadline: Deadline
    ) -> Partition:
        f, k, method = self._f, self._k, self._method
        if sizes is not None and method not in ("auto", "exact"):
            raise InputError(
                f"method {method} cannot bound the size of clusters; use auto or exact, or drop "
                "imbalance, min_size and max_size"
            )
        if method == "lemma1":
            return split_in_parallel(f, k, quotas)
        best = self._knapsack.solve(quotas)
        if not self._is_proved(best):
            best = best._replace(bound=graph_bound(f, k, best.bound))
        if sizes is not None:
            best = self._within_sizes(best, quotas, sizes, deadline)
        elif method == "gsa":
            if (greedy := self._greedy(best.bound, quotas, deadline)) is None:
                logger.warning("the time ran out before gsa finished; this is knapsack's partition")
                method = "knapsack"
            best = greedy or best
        elif method != "knapsack":
            best = self._searched(best, quotas, deadline)
        finish = method == "exact" or (method == "auto" and f.n <= EXACT_FINISH)
        if finish and not self._is_proved(best):
            best = solve_exactly(f, k, quotas, sizes, best, deadline)
        if best.cost == math.inf:
            raise InfeasibleError(
                "no partition within the size bounds was found in time; loosen them or allow longer"
            )
        return certified(f, best.labels, quotas, best.bound, method)

    def kept(self, earlier: Partition, quotas: Quotas) -> Partition:
        """Return a partition that is still actionable under `quotas`, with their bound."""
        if earlier.optimal:
            return earlier
        f, k = self._f, self._k
        bound = graph_bound(f, k, self._knapsack.solve(quotas).bound)
        return certified(f, earlier.labels, quotas, bound, earlier.method)

    def _is_proved(self, best: Bounded) -> bool:
        return best.cost < math.inf and self._knapsack.meets(best.cost, best.bound)

    def _bounded(self, labels: Ints, bound: float) -> Bounded:
        return Bounded(labels, partition_cost(self._f, labels, self._k), bound)

    def _greedy(
        self, bound: float, quotas: Quotas | None, deadline: Deadline, width: int | None = None
    ) -> Bounded | None:
        f, k = self._f, self._k
        if quotas is not None:
            labels = split_for_groups(f, k, quotas, deadline, width)
        elif (labels := split_greedily(f, k, deadline)) is not None:
            bound = graph_bound(f, k, max(bound, greedy_bound(f, labels, k)))
        return None if labels is None else self._bounded(labels, bound)

    def _searched(self, start: Bounded, quotas: Quotas | None, deadline: Deadline) -> Bounded:
        """Return the better of `start` and GSA, each after local search."""
        best = self._polished(start, quotas, deadline)
        work = self._k * split_work(self._f)
        if self._is_proved(best) or (self._k > GSA_MOST_K and work > GSA_MOST_WORK):
            return best
        greedy = self._greedy(best.bound, quotas, deadline, max(1, GSA_WORK // work))
        if greedy is None:
            return best
        best = best._replace(bound=greedy.bound)
        if self._is_proved(best) or _same_clusters(greedy.labels, start.labels, self._k):
            return best
        return min(best, self._polished(greedy, quotas, deadline), key=lambda found: found.cost)

    def _polished(self, start: Bounded, quotas: Quotas | None, deadline: Deadline) -> Bounded:
        def is_optimal(cost: float) -> bool:
            return self._knapsack.meets(cost, start.bound)

        found = improve(self._f, start.labels, self._k, quotas, is_optimal, deadline)
        return Bounded(*found, start.bound)

    def _within_sizes(
        self, unbounded: Bounded, quotas: Quotas | None, sizes: SizeBounds, deadline: Deadline
    ) -> Bounded:
        """Return the size-bounded heuristic's partition. A bound without sizes holds with them."""
        from graphsub.partition.search.size_bounded import size_bounded

        f, k = self._f, self._k
        fallback = unbounded._replace(cost=math.inf)
        if sizes.holds(unbounded.labels, k):  # the bounds are so loose that they may not bind
            searched = self._searched(unbounded, quotas, deadline)
            fallback = searched if sizes.holds(searched.labels, k) else unbounded
            if self._is_proved(fallback):
                return fallback
        try:
            labels = size_bounded(f, k, quotas, sizes, deadline, self._seed, self._progress)
        except InfeasibleError:
            if fallback.cost == math.inf and self._method == "auto" and f.n > EXACT_FINISH:
                raise
            return fallback
        return min(self._bounded(labels, fallback.bound), fallback, key=lambda found: found.cost)


def _same_clusters(labels: Ints, others: Ints, k: int) -> bool:
    renamed = np.empty(k, np.int64)
    renamed[labels] = others
    return np.array_equal(renamed[labels], others)
