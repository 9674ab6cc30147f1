"""The optimal partition of a few elements, by dynamic programming over subsets."""

import numpy as np

from graphsub.arrays import Ints
from graphsub.constraints.groups import Quotas
from graphsub.constraints.sizes import SizeBounds
from graphsub.functions.oracle import SetFunction
from graphsub.kernels.bounds import subsets as kernels
from graphsub.runtime import Deadline

MOST_ELEMENTS = 18
SETS_A_CALL = 1 << 14


class OutOfTime(Exception):
    """The deadline passed before there was an answer."""


def optimal_labels(
    f: SetFunction, k: int, quotas: Quotas | None, sizes: SizeBounds | None, deadline: Deadline
) -> Ints | None:
    """Return an optimal partition into k >= 2 clusters, or ``None`` if none is feasible.

    Notes
    -----
    Guarantee: exact. Cost: 2^(n-1) oracle calls and O(k 3^n) steps.

    Examples
    --------
    >>> import graphsub as gs
    >>> path = gs.CutFunction.from_edges(4, [(0, 1), (1, 2), (2, 3)], [5, 1, 5])
    >>> optimal_labels(path, 2, None, None, Deadline())
    array([0, 0, 1, 1])
    """
    count = 1 << f.n
    masks = (np.arange(count)[:, None] >> np.arange(f.n) & 1).astype(np.bool_)
    cost, empty = np.empty(count), f._empty_value()
    for subset in range(count // 2):
        if deadline.passed:
            raise OutOfTime
        cost[subset] = cost[count - 1 - subset] = f._value(masks[subset]) - empty
    cost[0] = np.inf
    if sizes is not None:
        load = masks @ sizes.weights
        cost[(load < sizes.least - sizes.slack) | (load > sizes.most + sizes.slack)] = np.inf
    cheapest, parts = cost, []  # by set: its cheapest partition into 1, then 2, ... clusters
    for _ in range(k - 2):
        fewer, cheapest = cheapest, np.empty(count)
        parts.append(np.zeros(count, np.int32))
        for begin in range(0, count, SETS_A_CALL):
            if deadline.passed:
                raise OutOfTime
            end = min(begin + SETS_A_CALL, count)
            kernels.add_cluster(cost, fewer, cheapest, parts[-1], begin, end)
    total = cost + cheapest[::-1]  # by actionable cluster; reversing takes complements
    if quotas is not None:
        held = (masks[:, quotas.group_of == group].sum(axis=1) for group in quotas.eligible)
        met = [h >= quota for h, quota in zip(held, quotas.quotas[quotas.eligible], strict=True)]
        total[~np.any(met, axis=0)] = np.inf
    if total.min() == np.inf:
        return None
    rest = count - 1 - int(total.argmin())
    labels: Ints = masks[rest].astype(np.int64)
    for label, part in enumerate(reversed(parts), 2):
        rest ^= int(part[rest])
        labels[masks[rest]] = label
    return labels
