"""Exactly k actionable clusters within twice the optimum, and a lower bound."""

import math
from typing import NamedTuple

import numpy as np

from graphsub.arrays import Floats, Ids, Ints, Mask
from graphsub.constraints.families import QuotaFamily
from graphsub.constraints.groups import Quotas
from graphsub.functions.oracle import SetFunction
from graphsub.partition.knapsack.tree_knapsack import TreeKnapsack
from graphsub.partition.splits import (
    oracle_error,
    partition_cost,
    pass_work,
    reaching,
    split_work,
    widened,
)
from graphsub.rounding import ROUNDING, relative_gap
from graphsub.runtime import stop_if_abandoned
from graphsub.symmetric.cheap_extreme_sets import cheap_extreme_sets
from graphsub.symmetric.extreme_tree import ExtremeTree

# Up to this effort the whole tree is built where it could raise the bound.
WHOLE_TREE_WORK = 1_000_000
# The effort that filling up may spend on keeping its prices exact.
PRICING_WORK = 500_000


class Bounded(NamedTuple):
    """A partition, its cost, and a lower bound on any other's. Both count from k f({})."""

    labels: Ints
    cost: float
    bound: float


class ExtremeKnapsack:
    """The knapsack on the tree of extreme sets, for one function and one k.

    For each group, choose k - 1 disjoint extreme sets of least total cost D that fit its budget.
    They are k - 1 clusters, and the rest is the actionable one. Only the sets cheaper than a
    threshold are listed; each missing one is charged the threshold, and replaced by a cheap vertex
    or block. The threshold rises until the partition is within twice the bound.

    Notes
    -----
    Guarantee: with L the cheapest feasible set, the least D + L over the groups is a lower bound,
    and the partition costs at most twice that. It is exact for k = 2. Cost: one tree, which on a
    graph usually takes about as long as a minimum cut, and O(n^3) oracle calls at worst. A group
    whose budget B binds adds a table of O(k B) entries for each set of the tree.

    References
    ----------
    The proof is in docs/actionable-clustering.md.

    Examples
    --------
    >>> import graphsub as gs
    >>> path = gs.CutFunction.from_edges(4, [(0, 1), (1, 2), (2, 3)], [5, 1, 5])
    >>> ExtremeKnapsack(path, 2).solve(None)[1:]
    (2.0, 2.0)
    """

    def __init__(self, f: SetFunction, k: int) -> None:
        self._f, self._k = f, k
        self._state = f._contraction()
        self._scores = self._state.scores
        self._error = oracle_error(f, k)
        self._grown: tuple[ExtremeTree, _Fillers] | None = None

    def _meets(self, cost: float, bound: float) -> bool:
        """Whether `cost` exceeds `bound` by so little that looking further is futile."""
        return relative_gap(cost, bound + self._error) == 0

    def solve(self, quotas: Quotas | None) -> Bounded:
        """Return a partition and a bound. Later calls reuse the tree, so t must not fall."""
        f, k = self._f, self._k
        if k in (1, f.n):  # there is only one partition
            labels = np.arange(f.n) % k
            cost = partition_cost(f, labels, k)
            return Bounded(labels, cost, cost)
        best = self._search(self._anchor() if quotas is None else reaching(quotas, k))
        # For k = 2 the method is exact, and the two differ only in how they were added up.
        return best._replace(bound=widened(best.cost if k == 2 else best.bound, self._error))

    def _search(self, quotas: Quotas) -> Bounded:
        f, k = self._f, self._k
        family = QuotaFamily(quotas)
        if self._grown is None:
            fillers = _Fillers(quotas, k - 1)
            tree = cheap_extreme_sets(f, self._state, math.inf, family, lowered=fillers.threshold)
        else:
            tree, fillers = self._grown
        best = Bounded(np.empty(0, np.int64), math.inf, 0.0)
        while True:
            self._grown = tree, fillers
            knapsack = TreeKnapsack(tree, quotas, k - 1)
            group, choice = knapsack.best()
            best = best._replace(bound=max(best.bound, choice.bound))
            best = self._improved(best, quotas, group, choice.sets)
            if len(choice.sets) == k - 1 or self._meets(best.cost, best.bound):
                return best
            # The group that set the threshold is known to have enough fillers.
            other = fillers.group if fillers.group in quotas.eligible else group
            if other != group:
                best = self._improved(best, quotas, other, knapsack.for_group(other).sets)
            promised = best.bound * (2 if k > 2 else 1)
            if not self._meets(best.cost, promised):  # the sets may have spent the fillers' budget
                best = self._improved(best, quotas, other, choice.sets[:0])
            if not self._meets(best.cost, promised):
                threshold = self._raised(tree._threshold, quotas.group_of != group)
            elif f.n * split_work(f) <= WHOLE_TREE_WORK and not self._meets(best.cost, best.bound):
                threshold = math.inf
            else:
                return best
            tree = cheap_extreme_sets(f, self._state, threshold, family)

    def _anchor(self) -> Quotas:
        """Without groups, call the cluster of the most expensive element the actionable one."""
        group_of = np.full(self._f.n, -1)
        group_of[self._scores.argmax()] = 0
        one = np.ones(1, np.int64)
        return Quotas([None], group_of, one, one, one - 1, np.ones(1))

    def _raised(self, threshold: float, outsiders: Mask) -> float:
        """Return a threshold that twice as many elements are within."""
        scores = np.sort(self._scores)
        within = int(np.count_nonzero(scores <= threshold))
        if within == len(scores):
            return math.inf
        raised = float(scores[min(2 * max(within, self._k), len(scores) - 1)])
        # With k - 1 cheap elements outside the group, filling up cannot fail.
        enough = np.sort(self._scores[outsiders])[self._k - 2 :]
        return min(raised, float(enough[0])) if len(enough) and enough[0] > threshold else raised

    def _improved(self, best: Bounded, quotas: Quotas, group: int, sets: Ints) -> Bounded:
        """Return `best`, or the partition that `sets` and fillers make if that is cheaper."""
        assert self._grown is not None
        tree, fillers = self._grown
        peeled = _Peeling(self._k, quotas.group_of == group, int(quotas.budgets[group]))
        for index in sets.tolist():
            peeled.take(tree._members(index))
        if peeled.missing:
            for block in fillers.blocks():
                peeled.take(block)
        self._fill_with_elements(peeled)
        cost = partition_cost(self._f, peeled.labels, self._k)
        return Bounded(peeled.labels, cost, best.bound) if cost < best.cost else best

    def _fill_with_elements(self, peeled: "_Peeling") -> None:
        """Make the missing clusters of the elements that add least: at most twice their score."""
        scores = self._scores
        batch = -(-peeled.missing // max(1, PRICING_WORK // max(1, pass_work(self._f))))
        while peeled.missing:
            stop_if_abandoned()
            rest = peeled.labels == 0
            # The margin keeps cancellation from making an expensive element look cheap.
            exact = (1 + ROUNDING) * scores + self._f._flip_gains(rest)
            price = np.where(rest, np.minimum(exact, 2 * scores), 2 * scores)
            movable = np.flatnonzero(peeled.movable())
            for element in movable[_cheapest(price[movable], batch)]:
                peeled.take(np.array([element]))


class _Peeling:
    """Clusters taken one at a time from the rest, which is cluster 0, or from one another."""

    def __init__(self, k: int, member: Mask, budget: int) -> None:
        self.labels, self.missing = np.zeros(len(member), np.int64), k - 1
        self._sizes = np.zeros(k, np.int64)
        self._sizes[0] = len(member)
        self._member, self._budget = member, budget

    def take(self, elements: Ints) -> None:
        """Make `elements` a cluster, if one is missing and they are a part that can be spared."""
        hosts = self.labels[elements]
        host = hosts[0]
        spent = 0 if host else int(np.count_nonzero(self._member[elements]))
        is_part = (hosts == host).all() and len(elements) < self._sizes[host]
        if self.missing and is_part and spent <= self._budget:
            self.labels[elements], self._sizes[self.missing] = self.missing, len(elements)
            self._sizes[host] -= len(elements)
            self._budget -= spent
            self.missing -= 1

    def movable(self) -> Mask:
        """Return which single elements `take` would accept."""
        spare = (self._sizes > 1)[self.labels]
        return spare if self._budget else spare & ~(self._member & (self.labels == 0))


class _Fillers:
    """The cheapest disjoint blocks seen so far that together fit a group's budget."""

    def __init__(self, quotas: Quotas, wanted: int) -> None:
        # Two groups suffice: an element is a member of at most one of them.
        roomiest = quotas.eligible[np.argsort(-quotas.budgets[quotas.eligible], kind="stable")[:2]]
        self._groups = [
            (group, np.flatnonzero(quotas.group_of == group), int(quotas.budgets[group]))
            for group in roomiest.tolist()
        ]
        self._wanted, self._highest = wanted, math.inf
        self.group: int = self._groups[0][0]
        self._block_of, self._chosen = np.empty(0, np.int32), np.empty(0, np.int64)

    def threshold(self, block_of: Ids, scores: Floats) -> float:
        """Look at the blocks of one round. Return the score of the most expensive filler."""
        cheap = np.flatnonzero(scores < self._highest)
        for group, members, budget in self._groups:
            weight = np.bincount(block_of[members] + 1, minlength=len(scores) + 1)[1:]
            free, spending = cheap[weight[cheap] == 0], cheap[weight[cheap] > 0]
            spending = spending[_cheapest(scores[spending], self._wanted)]
            fitting = np.concatenate([free, spending[np.cumsum(weight[spending]) <= budget]])
            chosen = fitting[_cheapest(scores[fitting], self._wanted)]
            if len(chosen) == self._wanted and scores[chosen[-1]] < self._highest:
                self._highest, self.group = float(scores[chosen[-1]]), group
                self._block_of, self._chosen = block_of, chosen
        return self._highest

    def blocks(self) -> list[Ints]:
        """Return the fillers of several elements; single ones are better chosen by price."""
        elements = np.flatnonzero(np.isin(self._block_of, self._chosen))
        elements = elements[np.argsort(self._block_of[elements], kind="stable")]
        blocks = np.split(elements, np.flatnonzero(np.diff(self._block_of[elements])) + 1)
        return [block for block in blocks if len(block) > 1]


def _cheapest(values: Floats, count: int) -> Ints:
    """Return the positions of the `count` least values, from the least up; ties by position."""
    if len(values) <= count:
        return np.argsort(values, kind="stable")
    within = np.flatnonzero(values <= np.partition(values, count - 1)[count - 1])
    return within[np.argsort(values[within], kind="stable")[:count]]
