"""What each level of actionability costs."""

import logging
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from graphsub.constraints.groups import GroupsLike, Quotas, check_k, resolve_quotas
from graphsub.constraints.sizes import resolve_sizes
from graphsub.errors import InfeasibleError, InputError, real_number, whole_number
from graphsub.functions.cut import as_symmetric
from graphsub.functions.oracle import SetFunction
from graphsub.partition.cluster import Chooser, Progress
from graphsub.partition.result import make_partition
from graphsub.results import Partition
from graphsub.runtime import Deadline

logger = logging.getLogger(__name__)

LEVELS = tuple(tenth / 10 for tenth in range(11))


def sweep(
    f: Any,
    k: int,
    groups: GroupsLike,
    ts: Iterable[float] = LEVELS,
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
) -> dict[float, Partition]:
    """Run `cluster` for each share in `ts`, and return the partitions by rising t.

    The levels share one tree of extreme sets, and a partition stays for as long as it is
    actionable. Neither values nor bounds fall as t rises. At t = 0 there is no constraint.

    A level without a partition into `k` clusters is left out, with a warning. `time_limit` is for
    the whole sweep, and `progress` counts levels. The other arguments are as for `cluster`, but for
    the method ``"lemma1"``, whose levels would differ in their number of clusters.

    Examples
    --------
    >>> import graphsub as gs
    >>> path = gs.CutFunction.from_edges(4, [(0, 1), (1, 2), (2, 3)], [5, 1, 4])
    >>> levels = gs.sweep(path, 2, ["a"] * 4, [0.5, 0.75])
    >>> {t: partition.cut_weight for t, partition in levels.items()}
    {0.5: 1.0, 0.75: 4.0}
    """
    deadline = Deadline(time_limit)
    function = as_symmetric(f, "sweep")
    if not isinstance(ts, Iterable) or not (
        levels := sorted({real_number(t, "t", 0, 1) for t in ts})
    ):
        raise InputError(f"ts must list at least one share from 0 to 1, got {ts!r}")
    if groups is None:
        raise InputError("a sweep over t needs groups; say which group each vertex is in")
    if method == "lemma1":
        raise InputError("a sweep needs k clusters at each level, which lemma1 may not reach")
    loosest = resolve_quotas(function, groups, levels[0], group, min_group_size)
    assert loosest is not None  # there are groups
    k = whole_number(k, "k", 1)
    chooser = Chooser(function, k, method, seed)
    found: list[tuple[Quotas, Partition]] = []
    for done, t in enumerate(levels):
        quotas = loosest.at(t)
        try:
            check_k(function.n, k, quotas)
            sizes = resolve_sizes(
                function, k, imbalance, min_size, max_size, vertex_weights, quotas
            )
            if found and quotas.witness(found[-1][1].labels, k) is not None:
                found.append((quotas, chooser.kept(found[-1][1], quotas)))
            else:
                share = deadline.remaining / (len(levels) - done)
                found.append((quotas, chooser.solve(quotas, sizes, Deadline(share))))
        except InfeasibleError as error:
            if not found:
                raise
            logger.warning("no partition from t = %g up: %s", t, error)
            break
        if progress is not None:
            progress(done + 1, len(levels))
    return _monotone(function, found)


def _monotone(f: SetFunction, found: list[tuple[Quotas, Partition]]) -> dict[float, Partition]:
    """Let each level use the partitions of those above it and the bounds of those below."""
    bounds = np.maximum.accumulate([partition.lower_bound for _, partition in found])
    best, levels = found[-1][1], {}
    for (quotas, own), bound in zip(reversed(found), bounds[::-1], strict=True):
        best = min(best, own, key=lambda partition: partition.value)
        levels[quotas.t] = make_partition(f, best.labels, quotas, bound, best.method)
    return dict(reversed(levels.items()))
