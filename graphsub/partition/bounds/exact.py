"""Optimal partitions: which exact method takes which problem."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from graphsub.arrays import Ints
from graphsub.errors import InputError, warn
from graphsub.graphs.adjacency import Adjacency
from graphsub.partition.bounds import branching, cheap_cuts
from graphsub.partition.bounds.certify import Certifier
from graphsub.partition.bounds.subset_dp import MOST_ELEMENTS, OutOfTime, optimal_labels
from graphsub.partition.objectives import Modularity, NormalizedCut
from graphsub.partition.problem import Options, Problem
from graphsub.rounding import relative_gap

MOST_VARIABLES, MOST_BRANCHING_VERTICES = 100_000, 64
# Up to here the subset DP is the quickest method for the cut of a graph too.
DP_VERTICES = 15
# What the methods that may fail get before the next one is tried: each some seconds at most.
BRANCHING_WORK, LISTING_WORK, TIE_WORK = 3e7, 2e8, 1e9
FEWEST_TREES, TREES_A_VERTEX = 2000, 100

Outcome = tuple[Ints | None, float]


def check_exact_size(problem: Problem) -> None:
    """Refuse what the exact methods cannot take."""
    f, way_out = problem.function, "; method auto gives a partition with a bound at any size"
    if f.n <= MOST_ELEMENTS:
        return
    if not isinstance(f._edges(), Adjacency):
        raise InputError(
            f"method exact takes at most {MOST_ELEMENTS} elements unless the function is the cut "
            f"of a graph, and this {type(f).__name__} has {f.n}{way_out}"
        )
    if isinstance(problem.objective, NormalizedCut):
        if f.n > MOST_BRANCHING_VERTICES:
            raise InputError(
                f"method exact takes at most {MOST_BRANCHING_VERTICES} vertices for the normalized "
                f"cut, and this graph has {f.n}{way_out}"
            )
        return
    from graphsub.partition.bounds.milp import variable_count

    if (variables := variable_count(problem)) > MOST_VARIABLES:
        size = "k n (n - 1) / 2" if isinstance(problem.objective, Modularity) else "(n + m) k"
        raise InputError(
            f"method exact takes graphs with {size} up to {MOST_VARIABLES:,}, and this request "
            f"has {variables:,}{way_out}"
        )


def solve_exactly(problem: Problem, options: Options, labels: Ints | None, bound: float) -> Outcome:
    """Improve feasible `labels`, if any, and a `bound` on the cost until they meet or time is up.

    No labels with an infinite bound prove that there is no feasible partition. With a finite bound
    they say only that none was found in time. Under the method ``"exact"``, Ctrl-C acts as the time
    limit once there are labels.

    Notes
    -----
    Guarantee: exact, for every objective and demand. Cost: exponential.

    Examples
    --------
    >>> import graphsub as gs
    >>> path = gs.CutFunction.from_edges(4, [(0, 1), (1, 2), (2, 3)], [5, 1, 5])
    >>> solve_exactly(Problem(path, 2), Options(), None, 0.0)
    (array([1, 1, 0, 0]), 2.0)
    """
    f = problem.function
    is_cut = isinstance(f._edges(), Adjacency) and not problem.objective.uses_volume
    if f.n <= (DP_VERTICES if is_cut else MOST_ELEMENTS):
        methods = [_by_subsets]
    elif isinstance(problem.objective, NormalizedCut):
        methods = [_by_branching]
    else:
        methods = [_by_brief_branching, _by_listing] if is_cut else []
        methods += [_by_program, _among_near_ties]
    cost = math.inf if labels is None else problem.cost(labels)
    if options.method != "exact" or labels is None:
        options = replace(options, method="auto", on_bound=None)
    for method in methods:
        if bound == math.inf or (labels is not None and not relative_gap(cost, bound)):
            break
        with _until_interrupted(options):
            if options.on_bound is not None and not options.deadline.passed:
                options.on_bound(cost, bound)
            found, proved = method(problem, options, labels)
            if found is not None and (value := problem.cost(found)) < cost:
                labels, cost = found, value
            bound = max(bound, proved)
    return labels, min(bound, cost)


@contextmanager
def _until_interrupted(options: Options) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        if options.method != "exact":
            raise
        options.deadline.cancel()
        warn("the exact method was interrupted; this is the best partition and bound so far")


def _by_subsets(problem: Problem, options: Options, labels: Ints | None) -> Outcome:
    try:
        found = optimal_labels(problem, options.deadline)
    except OutOfTime:
        return None, -math.inf
    if found is None:
        return None, math.inf
    # Two optima may differ in how their sums are rounded.
    cost = problem.cost(found)
    return found, cost if labels is None else min(cost, problem.cost(labels))


def _by_branching(
    problem: Problem, options: Options, labels: Ints | None, work: float = math.inf
) -> Outcome:
    if problem.function.n > MOST_BRANCHING_VERTICES or not branching.applies(problem):
        return None, -math.inf
    return branching.branch_and_bound(problem, labels, options.deadline, work)


def _by_brief_branching(problem: Problem, options: Options, labels: Ints | None) -> Outcome:
    return _by_branching(problem, options, labels, BRANCHING_WORK)


def _among_near_ties(problem: Problem, options: Options, labels: Ints | None) -> Outcome:
    """Tell apart what HiGHS cannot, as where the weights span many orders of magnitude."""
    if problem.function.n <= MOST_ELEMENTS:
        return _by_subsets(problem, options, labels)
    return _by_branching(problem, options, labels, TIE_WORK)


def _by_listing(problem: Problem, options: Options, labels: Ints | None) -> Outcome:
    if labels is None or not cheap_cuts.applies(problem):
        return None, -math.inf
    found, optimal = cheap_cuts.enumerate_partitions(
        problem, labels, options.deadline, LISTING_WORK
    )
    return found, problem.cost(found) if optimal else -math.inf


def _by_program(problem: Problem, options: Options, labels: Ints | None) -> Outcome:
    """Certify first. That may be a proof, and otherwise it gives the program its best rows."""
    from graphsub.partition.bounds.milp import solve_program

    if labels is None or not (problem.sizes or problem.objective.uses_volume):
        return solve_program(problem, labels, options.deadline)
    certifier = Certifier(problem, replace(options, certify=True), labels, -math.inf)
    found, proved = None, -math.inf
    with _until_interrupted(options):
        if problem.objective.uses_volume:
            certifier.solve_triangles()
            rows = certifier.bound.certificate or ()
        else:
            trees = max(FEWEST_TREES, TREES_A_VERTEX * problem.function.n)
            certifier.pack_trees(trees, options.deadline.part(0.8))
            rows = certifier.packing.parts if certifier.packing else ()
        if not certifier.proved:
            found, proved = solve_program(problem, labels, options.deadline, rows)
    return found, max(proved, certifier.bound.value)
