"""Optimal partitions: a MILP on graphs, and the subset DP for a few elements of any function."""

import math
from typing import Any

import numpy as np

from graphsub.arrays import Floats, Ids, Ints
from graphsub.constraints.groups import Quotas
from graphsub.constraints.sizes import SizeBounds
from graphsub.errors import InfeasibleError, InputError
from graphsub.functions.cut import CutFunction
from graphsub.functions.oracle import SetFunction
from graphsub.partition.bounds.subset_dp import MOST_ELEMENTS, OutOfTime, optimal_labels
from graphsub.partition.bounds.unbounded import rounded_up
from graphsub.partition.knapsack.extreme_knapsack import Bounded
from graphsub.partition.splits import partition_cost
from graphsub.runtime import Deadline

MOST_VARIABLES = 100_000
# Up to here the subset DP is quicker than the MILP on graphs too.
DP_VERTICES = 15
# HiGHS works to absolute tolerances, so the best cut known is scaled to this.
SCALED_CUT = 1e4
TOLERANCE = 1e-6
OPTIMAL, INFEASIBLE = 0, 2  # statuses of scipy.optimize.milp


def check_exact_size(f: SetFunction, k: int) -> None:
    """Refuse what the exact methods cannot take."""
    way_out = "; method auto gives a partition with a lower bound at any size"
    if isinstance(f, CutFunction):
        if (variables := (f.n + f.m) * k) > MOST_VARIABLES:
            raise InputError(
                f"method exact takes graphs with (n + m) k up to {MOST_VARIABLES:,}, and this "
                f"request has {variables:,}{way_out}"
            )
    elif f.n > MOST_ELEMENTS:
        raise InputError(
            f"method exact takes at most {MOST_ELEMENTS} elements unless the function is the cut "
            f"of a graph, and this {type(f).__name__} has {f.n}{way_out}"
        )


def solve_exactly(
    f: SetFunction,
    k: int,
    quotas: Quotas | None,
    sizes: SizeBounds | None,
    start: Bounded,
    deadline: Deadline,
) -> Bounded:
    """Improve `start` to an optimum, or as far as the time allows.

    A `start` of infinite cost stands for none. If the time runs out first, it comes back as it is.

    Notes
    -----
    Guarantee: exact; the MILP within HiGHS's tolerances, about a millionth of the cut weight.
    Cost: exponential. The MILP has (n + m) k variables, and Ctrl-C does not interrupt it.
    """
    if isinstance(f, CutFunction) and f.n > DP_VERTICES:
        return _solve_program(f, k, quotas, sizes, start, deadline)
    try:
        labels = optimal_labels(f, k, quotas, sizes, deadline)
    except OutOfTime:
        return start
    if labels is None:
        raise _infeasible(k, quotas)
    cost = partition_cost(f, labels, k)
    return Bounded(labels, cost, cost) if cost < start.cost else start._replace(bound=start.cost)


def _infeasible(k: int, quotas: Quotas | None) -> InfeasibleError:
    return InfeasibleError(
        f"no {k} clusters meet the size bounds{'' if quotas is None else ' and a quota'} with "
        "these vertex weights; loosen the bounds"
    )


def _solve_program(
    f: CutFunction,
    k: int,
    quotas: Quotas | None,
    sizes: SizeBounds | None,
    best: Bounded,
    deadline: Deadline,
) -> Bounded:
    from scipy.optimize import milp

    edges, weights = f._adjacency.edges()
    program = _Program(f.n, edges[weights > 0], k, quotas, sizes)
    weights = weights[weights > 0]
    while best.cost > best.bound and not deadline.passed:
        known = min(best.cost / 2, float(weights.sum())) or 1.0
        # No better partition cuts an edge heavier than the best cut, so clipping loses nothing.
        scaled = np.minimum(weights, 2 * known) / known * SCALED_CUT
        options = {"mip_rel_gap": 0.0, "time_limit": deadline.remaining}
        result = milp(program.objective(scaled), **program.arguments, options=options)
        if result.status == INFEASIBLE and best.cost == math.inf:
            raise _infeasible(k, quotas)
        if result.x is None:
            break
        labels = program.labels(result.x)
        # Within its tolerances HiGHS may overfill a cluster of weighted vertices.
        feasible = sizes is None or sizes.holds(labels, k)
        if feasible and (cost := partition_cost(f, labels, k)) < best.cost:
            best = best._replace(labels=labels, cost=cost)
        if best.cost / 2 < known / 10:
            continue  # at the old scale, the tolerances are too coarse for so small a cut
        proved = 2 * known * result.mip_dual_bound / SCALED_CUT
        if result.status == OPTIMAL and proved >= best.cost * (1 - TOLERANCE):
            return best._replace(bound=best.cost)
        proved = rounded_up(f, max(0.0, proved - 2 * known * TOLERANCE))
        return best._replace(bound=max(best.bound, proved))
    return best


class _Program:
    """The variables, in order: x[v, c], vertex v is in cluster c; y[e, c], the tail of edge e is
    in c and its head is not; z[g], cluster 0 holds the quota of group g.
    """

    def __init__(
        self, n: int, edges: Ids, k: int, quotas: Quotas | None, sizes: SizeBounds | None
    ) -> None:
        from scipy import sparse
        from scipy.optimize import Bounds, LinearConstraint

        self._n, self._k = n, k
        m = len(edges)
        self._groups = groups = 0 if quotas is None else len(quotas.eligible)

        def rows(x: Any, y: Any = None, z: Any = None) -> Any:
            y = sparse.coo_array((x.shape[0], m * k)) if y is None else y
            z = sparse.coo_array((x.shape[0], groups)) if z is None else z
            return sparse.hstack([sparse.coo_array(block) for block in (x, y, z)], format="csr")

        vertices, clusters = sparse.eye_array(n, format="csr"), sparse.eye_array(k)
        incidence = vertices[edges[:, 0]] - vertices[edges[:, 1]]
        constraints = [
            LinearConstraint(rows(sparse.kron(vertices, np.ones((1, k)))), 1, 1),
            LinearConstraint(rows(sparse.kron(np.ones((1, n)), clusters)), 1),
            LinearConstraint(
                rows(sparse.kron(incidence, clusters), -sparse.eye_array(m * k)), ub=0
            ),
        ]
        if sizes is not None:
            unit = sizes.weights.max()
            loads = rows(sparse.kron(sizes.weights[None] / unit, clusters))
            constraints.append(LinearConstraint(loads, sizes.least / unit, sizes.most / unit))
        if quotas is not None:
            # The row after the groups' own takes the vertices without one.
            cells = quotas.group_of % (len(quotas.sizes) + 1), np.arange(n)
            member = sparse.csr_array((np.ones(n), cells))[quotas.eligible]
            needed = sparse.diags_array(-quotas.quotas[quotas.eligible].astype(float))
            constraints += [
                LinearConstraint(rows(sparse.kron(member, np.eye(1, k)), z=needed), 0),
                LinearConstraint(rows(np.zeros((1, n * k)), z=np.ones((1, groups))), 1, 1),
            ]
        # Interchangeable clusters are numbered by their first vertex, in order of falling degree.
        rank = np.argsort(np.argsort(-np.bincount(edges.ravel(), minlength=n), kind="stable"))
        allowed = np.arange(k) <= rank[:, None] + (quotas is not None)
        self.arguments = {
            "constraints": constraints,
            "integrality": np.concatenate([np.ones(n * k), np.zeros(m * k), np.ones(groups)]),
            "bounds": Bounds(0, np.concatenate([allowed.ravel(), np.ones(m * k + groups)])),
        }

    def objective(self, weights: Floats) -> Floats:
        """Return the coefficients that give the cut weight: a cut edge has one y at 1."""
        x, z = np.zeros(self._n * self._k), np.zeros(self._groups)
        return np.concatenate([x, np.repeat(weights, self._k), z])

    def labels(self, solution: Floats) -> Ints:
        return np.asarray(solution[: self._n * self._k].reshape(self._n, self._k).argmax(axis=1))
