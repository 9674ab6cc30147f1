"""The best lower bound on a problem's cost that the options pay for."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from graphsub.arrays import Ints
from graphsub.errors import warn
from graphsub.graphs.adjacency import Adjacency
from graphsub.partition.bounds import branching, checker, unbounded
from graphsub.partition.bounds.subset_dp import OutOfTime, optimal_labels
from graphsub.partition.bounds.tree_packing import TREES_A_LANE, TreePacking
from graphsub.partition.objectives import Cut, Modularity
from graphsub.partition.problem import Options, Problem
from graphsub.rounding import relative_gap
from graphsub.runtime import Deadline, thread_count

# Inputs up to this size get the default effort's bound even when the time is up.
SMALL = 50_000
MOST_LANES = 8


class Budget(NamedTuple):
    """The work that each bound may do. It is counted, not timed, so that runs can be repeated."""

    subset_elements: int
    branching_vertices: int
    branching_work: float
    tree_work: float  # in the units of `_size`, for each tree
    fewest_trees: int
    eigenvalue_vertices: float
    eigenvalue_steps: int


BUDGETS = {
    "default": Budget(0, 40, 2e6, 1e6, 8, 250, 40),
    "strong": Budget(0, 64, 1e7, 2e7, 96, 600, 100),
    "certify": Budget(14, 64, 2e8, 7e9, 96, math.inf, 600),
}


@dataclass(frozen=True)
class Bound:
    """A lower bound on the cost of every feasible partition."""

    value: float
    method: str
    certificate: object = None  # what the checker accepted last
    note: str | None = None  # why the bound is weaker than it might be
    labels: Ints | None = None  # a better partition, if one turned up
    interrupted: bool = False


def lower_bound(problem: Problem, options: Options, labels: Ints, known: float) -> Bound:
    """Bound `problem.cost` from below, by at least `known`. Stop once that proves `labels` optimal.

    With `options.certify` this runs until the bound stalls or the deadline passes, and Ctrl-C
    returns the best bound so far. Without a deadline it does about half a minute's work at most.

    Examples
    --------
    >>> import igraph
    >>> from graphsub.partition.problem import resolve_problem
    >>> grid = resolve_problem(igraph.Graph.Lattice([8, 8], circular=False), 2, imbalance=0)
    >>> bound = lower_bound(grid, Options(), np.arange(64) // 32, 0.0)
    >>> bound.value, bound.method
    (16.0, 'trees')
    """
    certifier = Certifier(problem, options, labels, known)
    try:
        certifier.run()
    except KeyboardInterrupt:
        if not options.certify:
            raise
        note = "certifying was interrupted; this is the best bound so far"
        certifier.bound = replace(certifier.bound, note=note, interrupted=True)
    if certifier.bound.note and options.certify and not certifier.proved:
        warn(certifier.bound.note)
    return certifier.bound


class Certifier:
    """Runs the bounds that suit a problem, and keeps the best."""

    def __init__(self, problem: Problem, options: Options, labels: Ints, known: float) -> None:
        self._problem, self._options, self._labels = problem, options, labels
        self._edges, self._cost = problem.function._edges(), problem.cost(labels)
        self._budget = BUDGETS.get("certify" if options.certify else options.effort)
        self._deadline = options.deadline
        self.bound = Bound(known, "unbounded")
        self.packing: TreePacking | None = None

    @property
    def proved(self) -> bool:
        return not relative_gap(self._cost, self.bound.value)

    def run(self) -> None:
        problem, options = self._problem, self._options
        had_none = self.bound.value == -math.inf
        self._offer(unbounded.plain_bound(problem), "unbounded")
        if options.on_bound is not None and options.certify:
            options.on_bound(self._cost, self.bound.value)
        if self._budget is None:
            return
        steps: list[Callable[[], None]] = [self._by_subsets]
        if self._edges is not None and problem.objective.uses_volume:
            steps += [self._by_volumes, self.solve_triangles, self._by_branching]
        elif self._edges is not None and problem.sizes is not None:
            steps += [self._by_branching, self._by_sizes, *[self._by_knapsack] * had_none]
        elif options.certify or problem.demands not in ((), ("groups",)):
            steps += [self._by_branching]
        if self._edges is not None and self._size() <= SMALL and self._deadline.remaining < 0.1:
            self._budget, self._deadline = BUDGETS["default"], Deadline()
        for step in steps:
            if not self.proved and not self._deadline.passed:
                step()

    @property
    def _thorough(self) -> bool:
        return self._budget is BUDGETS["certify"]

    @property
    def _allowed(self) -> Budget:
        assert self._budget is not None
        return self._budget

    def _size(self) -> int:
        """Return about the time that one tree takes, in units of a few nanoseconds."""
        edges = self._edges
        assert edges is not None
        if isinstance(edges, Adjacency):
            return len(edges.head) + 12 * edges.n + 2000
        return 2 * len(edges.pin) + 12 * (edges.n + edges.m) + 2000

    def _offer(self, value: float, method: str, certificate: object = None) -> None:
        if value > self.bound.value:
            self.bound = replace(self.bound, value=value, method=method, certificate=certificate)
            if self._options.on_bound is not None and self._options.certify:
                self._options.on_bound(self._cost, value)

    def _offer_labels(self, labels: Ints | None) -> None:
        if labels is not None and (cost := self._problem.cost(labels)) < self._cost:
            self._labels, self._cost, self.bound = labels, cost, replace(self.bound, labels=labels)

    def _offer_cut(self, weight: float, method: str, certificate: object) -> None:
        """Take a bound on the weight of the edges that are cut."""
        assert self._edges is not None
        weight = checker.rounded_up(weight, self._edges.weight)
        self._offer(self._cost_per_weight * weight, method, certificate)

    @property
    def _cost_per_weight(self) -> int:
        """The least that a cut edge of weight 1 adds to the cost."""
        return 2 if isinstance(self._problem.objective, Cut) else 1

    def _by_subsets(self) -> None:
        f = self._problem.function
        if f.n <= self._allowed.subset_elements and f.symmetric:
            try:
                self._offer_labels(optimal_labels(self._problem, self._deadline))
            except OutOfTime:
                return
            self._offer(self._cost, "exact")

    def _by_branching(self) -> None:
        problem, budget = self._problem, self._allowed
        if problem.function.n <= budget.branching_vertices and branching.applies(problem):
            labels, value = branching.branch_and_bound(
                problem,
                self._labels,
                Deadline(0.3 * self._deadline.remaining),
                budget.branching_work,
            )
            self._offer_labels(labels)
            self._offer(value, "exact")

    def _by_knapsack(self) -> None:
        """Try the bound that ignores the sizes, unless the k lightest vertices show it is lower."""
        problem, k = self._problem, self._problem.k or 1
        assert self._edges is not None
        ceiling = float(np.partition(self._edges.degrees(), k - 1)[:k].sum())
        if problem.function.symmetric and self.bound.value < ceiling:
            value = unbounded.lower_bound(problem.function, k, problem.quotas)
            self._offer(problem.objective.cost_bound(problem.function, k, value), "unbounded")

    def _by_sizes(self) -> None:
        """Start with trees, turn to the eigenvalues, and give the trees the time that is left."""
        budget, timed = self._allowed, self._thorough and self._deadline.remaining < math.inf
        trees = max(budget.fewest_trees, int(budget.tree_work / self._size()))
        self.pack_trees(
            trees // 10 if self._thorough else trees, Deadline(0.1 * self._deadline.remaining)
        )
        if not self.proved and isinstance(self._edges, Adjacency):
            self._by_eigenvalues()
        if self._thorough:
            self.pack_trees(math.inf if timed else trees, self._deadline)

    def pack_trees(self, trees: float, deadline: Deadline) -> None:
        """Go on packing until there are this many `trees`, or the bound stalls."""
        if self.packing is None:
            # Without a time limit the result must not depend on the number of threads.
            lanes = min(thread_count(), MOST_LANES) if deadline.remaining < math.inf else 2
            lanes = lanes if self._thorough and self._size() > SMALL // 2 else 1
            scale = self._cost / self._cost_per_weight
            self.packing = TreePacking(checker.Network.of(self._problem), scale, lanes)
        packing, began, next_check = self.packing, self.packing.trees, 0.0
        deadline = deadline if self._thorough else self._deadline
        while not self.proved:
            done = packing.trees >= trees or packing.converged or deadline.passed
            if (
                packing.trees > began
                and (done or self._thorough)
                and (done or packing.trees >= next_check)
            ):
                inequality = packing.inequality()
                self._offer_cut(checker.cut_bound(packing.weight, inequality), "trees", inequality)
                next_check = min(1.1 * packing.trees, packing.trees + 2e8 / self._size())
            if done:
                return
            # Large inputs get short rounds, so that the first bound comes early.
            some = min(TREES_A_LANE, trees - packing.trees, max(4, 2e8 // self._size()))
            packing.round(deadline, int(some))

    def _by_eigenvalues(self) -> None:
        problem, budget = self._problem, self._allowed
        if problem.function.n > budget.eigenvalue_vertices or problem.k == 1:
            return
        from graphsub.partition.bounds.eigenvalues import TooLarge, balanced_bound

        scale, known = (value / self._cost_per_weight for value in (self._cost, self.bound.value))
        try:
            found = balanced_bound(problem, scale, known, budget.eigenvalue_steps, self._deadline)
        except TooLarge as error:
            self.bound = replace(self.bound, note=f"{error}, so the bound comes from trees alone")
        else:
            if found is not None:
                self._offer_cut(found[0], "eigenvalues", found[1])

    def _by_volumes(self) -> None:
        if self._problem.function.n > self._allowed.eigenvalue_vertices:
            return
        from graphsub.partition.bounds.eigenvalues import TooLarge, volume_bound

        try:
            found = volume_bound(self._problem, self._deadline)
        except TooLarge as error:
            self.bound = replace(self.bound, note=f"{error}, so the bound is a weak one")
        else:
            if found is not None:
                self._offer(found[0], "eigenvalues", found[1])

    def solve_triangles(self) -> None:
        objective, graph = self._problem.objective, self._edges
        if not (
            self._thorough and isinstance(objective, Modularity) and isinstance(graph, Adjacency)
        ):
            return
        from graphsub.partition.bounds.triangles import MOST_VERTICES, PairModel

        if graph.n > MOST_VERTICES:
            note = (
                f"the triangle bound takes at most {MOST_VERTICES} vertices, so this one is weaker"
            )
            self.bound = replace(self.bound, note=self.bound.note or note)
            return
        model = PairModel(graph, objective.resolution)
        for separated, rows in model.bounds(self._deadline):
            proved = model.proves(separated, self._labels)
            self._offer(self._cost if proved else model.cost_bound(separated), "triangles", rows)
            if proved:
                return
