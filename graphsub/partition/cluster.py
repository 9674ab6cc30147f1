"""`cluster`: the arguments of a request, and what they mean."""

from dataclasses import replace
from typing import Any

from graphsub.constraints.groups import GroupsLike, SharesLike
from graphsub.constraints.sizes import SizesLike
from graphsub.functions.cut import as_symmetric
from graphsub.partition.problem import Progress, resolve_options, resolve_problem
from graphsub.partition.solve import solve
from graphsub.results import Partition
from graphsub.runtime import Deadline


def cluster(
    f: Any,
    k: int | None = None,
    groups: GroupsLike | None = None,
    t: SharesLike | None = None,
    *,
    group: Any = None,
    min_group_size: int = 1,
    require: str = "any",
    imbalance: float | None = None,
    min_size: SizesLike | None = None,
    max_size: SizesLike | None = None,
    vertex_weights: Any = None,
    together: Any = None,
    apart: Any = None,
    fixed: Any = None,
    connected: bool = False,
    objective: str = "cut",
    resolution: float = 1.0,
    method: str = "auto",
    effort: str = "default",
    start: Any = None,
    certify: bool = False,
    time_limit: float | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Partition:
    """Partition into `k` clusters that meet every demand, with the best score that is found.

    Parameters
    ----------
    f
        A symmetric submodular `SetFunction`, or a graph.
    k
        The number of clusters. Only the objective ``"modularity"`` can do without it.
    groups
        One label an element (``None`` for no group), a mapping from name to label, or the names of
        one or more vertex attributes.
    t
        The share of a group, from 0 to 1, that one cluster must hold. With a mapping from group to
        share, only its keys count.
    group, min_group_size
        Only this group or list of groups counts, or only groups of at least this size.
    require
        ``"any"``: some group must meet its share. ``"all"``: each must, in some cluster.
    imbalance, min_size, max_size
        Bounds on the size of clusters, for graphs and hypergraphs. `imbalance` caps them at
        floor((1 + imbalance) ceil(n / k)). The other two may list one size for each cluster.
    vertex_weights
        What each vertex adds to a size: numbers, a mapping by name, an attribute's name, or
        ``graph.degree``. By default those of a METIS or hMETIS file; ``False`` counts vertices.
    together, apart
        Lists of lists of names. Each list shares one cluster, or has no two in the same.
    fixed
        A mapping from name to cluster number, in 0..k-1.
    connected
        Whether each cluster must be connected.
    objective, resolution
        ``"cut"`` is the sum of f over the clusters. Graphs also take ``"normalized"`` and
        ``"modularity"``, with its `resolution`, and hypergraphs ``"cut-net"`` and ``"km1"``.
    method
        ``"auto"`` takes any request and is exact up to 12 elements. ``"exact"`` takes any request
        that is small enough. The rest solve the paper's problem only: ``"knapsack"`` within twice
        the optimum, ``"gsa"`` greedily, and ``"lemma1"`` perhaps with fewer clusters.
    effort
        ``"fast"``, ``"default"`` or ``"strong"``, which uses all of a `time_limit`.
    start
        A partition to improve on. Its cluster numbers are kept. If it meets the demands, the
        result is no worse.
    certify
        Whether to spend time on a better bound.
    time_limit
        Seconds after which the best partition so far is returned. The knapsack method and a
        minimization under way both run to their end.
    seed
        Seed of the multilevel search. The other methods make no random choice.
    progress
        Called as ``progress(done, total)`` during the search.

    Returns
    -------
    Partition
        Its `score_bound` is always valid, and `optimal` says whether the score meets it.

    Raises
    ------
    InfeasibleError
        If the demands contradict each other, or no partition that meets them was found. The
        message says which.

    Notes
    -----
    Guarantee: the demands always hold. With the objective ``"cut"`` and no demand but that some
    group meets its share, auto is within twice the optimum; on graphs and hypergraphs also with
    `together`, or with all groups kept whole. Otherwise it is a heuristic.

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
    problem = resolve_problem(
        as_symmetric(f, "cluster"),
        k,
        groups,
        t,
        group=group,
        min_group_size=min_group_size,
        require=require,
        imbalance=imbalance,
        min_size=min_size,
        max_size=max_size,
        vertex_weights=vertex_weights,
        together=together,
        apart=apart,
        fixed=fixed,
        connected=connected,
        objective=objective,
        resolution=resolution,
    )
    options = resolve_options(
        problem,
        method=method,
        effort=effort,
        start=start,
        certify=certify,
        seed=seed,
        progress=progress,
    )
    return solve(problem, replace(options, deadline=deadline))
