"""Any feasible partition, whatever it cuts: the last resort when the demands pack tightly."""

from typing import Any

import numpy as np

from graphsub.kernels.search.rows import Index
from graphsub.partition.search.level import Level, is_feasible, tails

MOST_VARIABLES = 20_000


def pack(
    level: Level, seconds: float, most_variables: int = MOST_VARIABLES, nodes: int | None = None
) -> tuple[Index | None, bool]:
    """Return labels that meet the demands of `level`, or ``None``, and whether that is settled.

    The integer program counts the vertices of each kind in each cluster, so few kinds make it
    small. It has a further variable for each cluster that may host each quota.
    """
    from scipy.optimize import Bounds, LinearConstraint, milp
    from scipy.sparse import csr_array, diags_array, hstack, identity, kron

    k, tags = level.k, len(level.quota)
    if k is None or not seconds or tags * max(k, level.n // 1000) > most_variables:
        return None, False
    members = np.zeros((level.n, tags))
    np.add.at(members, (tails(level.tags), level.tags.head), level.tags.weight)
    traits = np.column_stack([level.size, level.count > 0, level.fixed, members])
    kinds, kind, supply = np.unique(traits, axis=0, return_inverse=True, return_counts=True)
    if len(kinds) * k > most_variables:
        return None, False
    least, most, fewest = level.limits
    scale = 1e6 / min(most.max(), level.size.sum() or 1.0)  # HiGHS works to absolute tolerances

    def by_cluster(rows: Any, hosts: Any, low: Any, high: Any) -> LinearConstraint:
        return LinearConstraint(kron(hstack([rows, hosts], format="csr"), identity(k)), low, high)

    no_hosts, is_quota = csr_array(np.zeros((1, tags))), np.repeat(level.quota > 0, k)
    totals = np.append(supply, level.quota > 0)
    constraints = [
        LinearConstraint(kron(identity(len(totals)), np.ones((1, k))), totals, totals),
        by_cluster(csr_array(kinds[None, :, 0] * scale), no_hosts, least * scale, most * scale),
        by_cluster(csr_array(kinds[None, :, 1]), no_hosts, fewest, np.inf),
    ]
    if tags:
        held, needed = csr_array(kinds[:, 3:].T), diags_array(-level.quota)
        constraints.append(by_cluster(held, needed, 0, np.where(is_quota, np.inf, 1)))
    allowed = (kinds[:, 2, None] < 0) | (kinds[:, 2, None] == np.arange(k))
    result = milp(
        np.zeros(len(totals) * k),
        integrality=1,
        bounds=Bounds(0, np.append(allowed * supply[:, None], is_quota)),
        constraints=constraints,
        options={"time_limit": seconds, "node_limit": nodes, "presolve": False},
    )
    if result.x is None:
        return None, result.status == 2
    labels = np.empty(level.n, np.uint32)
    labels[np.argsort(kind.ravel(), kind="stable")] = np.repeat(
        np.tile(np.arange(k), len(kinds)), np.rint(result.x[: len(kinds) * k]).astype(np.int64)
    )
    return (labels, True) if is_feasible(level.state(labels)) else (None, False)
