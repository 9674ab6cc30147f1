"""Make every cluster connected, and then mend the other demands by moves that keep it so."""

import numpy as np

from graphsub.arrays import Floats, Index, Mask
from graphsub.kernels.search.connectivity import shift_branches
from graphsub.kernels.search.state import State
from graphsub.partition.presets import Effort
from graphsub.partition.search.level import Generator, Level, is_feasible, row_breach
from graphsub.partition.search.refinement.annealing import press
from graphsub.partition.search.refinement.districts import narrowness, rearrange
from graphsub.partition.search.refinement.fm import forest_of
from graphsub.partition.search.refinement.pieces import absorb_strays, bridge_strays
from graphsub.partition.search.refinement.refinement import Refinement
from graphsub.partition.search.refinement.repair import SWAPS_SUFFICE, rebalance, repair
from graphsub.runtime import Deadline

ATTEMPTS = 4
# Mending gives up after this many rounds that bring it no nearer.
PATIENCE = 5
# Then annealing gets so many passes, and the effort's work for each so many clusters.
MENDING_PASSES, MENDED_CLUSTERS = 100, 6
# Nearer means by this share of the size outside the bounds, before and after the deadline.
PROGRESS, LATE_PROGRESS = 1e-6, 0.2
LONGEST_BRANCH = 1000


def connect(
    level: Level, labels: Index, rng: Generator, effort: Effort, deadline: Deadline
) -> Index | None:
    """Return connected clusters near `labels`, as near to the other demands as they come, if any.

    A heuristic. The level must have a k.
    """
    labels, found = np.where(level.fixed >= 0, level.fixed, labels).astype(np.uint32), None
    for attempt in range(ATTEMPTS if level.has_rows or level.has_fixed else 1):
        if attempt or level.quota.any():
            labels = repair(level, labels, rng, deadline)
        else:  # swaps across the map would only be undone
            partition = Refinement(level, labels, rng, deadline)
            if not (level.has_divided_rows and level.n > SWAPS_SUFFICE and press(partition)):
                rebalance(partition, swaps=False)
        if (whole := absorb_strays(level, bridge_strays(level, labels, rng))) is None:
            break
        found = _matched_to_bounds(level, whole)
        if not _mend(level, found, rng, deadline):
            work = (
                effort.district_work * max(1, len(level.limits.most) / MENDED_CLUSTERS)
                + MENDING_PASSES * level.work
            )
            rearrange(
                Refinement(level, found, rng, deadline.extended(0.2)), work, until_feasible=True
            )
        if is_feasible(level.state(found)) or deadline.passed:
            break
        labels = found.copy()
    return found


def refine_districts(partition: Refinement, effort: Effort) -> None:
    """Anneal connected clusters, for as long as the bounds are narrow."""
    if partition.level.connected and (share := narrowness(partition.level)):
        rearrange(partition, share * effort.district_work)


def _matched_to_bounds(level: Level, labels: Index) -> Index:
    """Renumber the clusters so that they miss unequal size bounds by as little as they can."""
    least, most, _ = level.limits
    if np.ptp(least) == 0 and most.min() == most.max():
        return labels
    from scipy.optimize import linear_sum_assignment

    loads = np.bincount(labels, level.size, len(most))[:, None]
    outside = np.maximum(np.maximum(loads - most, least - loads), 0)
    free = np.setdiff1d(np.arange(len(most)), level.fixed)
    numbers = np.arange(len(most), dtype=np.uint32)
    numbers[free] = free[linear_sum_assignment(np.square(outside[np.ix_(free, free)]))[1]]
    return numbers[labels]


def _mend(level: Level, labels: Index, rng: np.random.Generator, deadline: Deadline) -> bool:
    """Shift the borders of connected clusters until all demands hold. Return whether they do."""
    graph = level.graph
    tail, branch = graph.tails(), np.empty(LONGEST_BRANCH, np.uint32)
    degree, in_rows = level.degrees, np.diff(level.rows.start) > 0
    filler = np.flatnonzero((degree == 0) & (level.count == 0))
    nearest, stalled = (np.inf, np.inf), 0
    # The loads are added up anew in each round, or their drift would pass for progress.
    while not is_feasible(state := level.state(labels)):
        breach, kept = _breach(state), 1 - (LATE_PROGRESS if deadline.passed else PROGRESS)
        is_nearer = breach < (nearest[0], kept * nearest[1])
        nearest, stalled = (breach, 0) if is_nearer else (nearest, stalled + 1)
        if stalled > PATIENCE:
            return False
        arcs = np.flatnonzero(labels[tail] != labels[graph.head])
        movers, targets = tail[arcs], labels[graph.head[arcs]]
        loss = degree[movers] - 2 * np.bincount(movers, graph.weight[arcs], level.n)[movers]
        # A hub has many arcs to each cluster, and every try reads them all.
        once = np.unique(movers * len(state.load) + targets, return_index=True)[1]
        order = once[np.lexsort((rng.random(len(once)), loss[once]))]
        if stalled % 3 < 2:  # else any way will do, as the shortest may be blocked
            useful = _is_downhill(state, labels[movers], targets) | in_rows[movers]
            order = order[useful[order]]
        tried = np.append(filler, movers[order]).astype(np.uint32)
        anywhere = rng.integers(len(state.load), size=len(filler), dtype=np.uint32)
        targets = np.append(anywhere, targets[order])
        shift_branches(graph, state, forest_of(level, labels, rng), tried, targets, branch)
    return True


def _breach(state: State) -> tuple[float, float]:
    """Return the amount that the rows lack, and the size outside the bounds."""
    outside = np.maximum(np.maximum(state.load - state.most, state.least - state.load), 0)
    return row_breach(state), float(outside.sum())


def _is_downhill(state: State, sources: Index, targets: Index) -> Mask:
    """Mark the moves that carry an excess toward room, or fill a lack from a surplus."""
    downhill = np.zeros(len(sources), np.bool_)
    if (state.load > state.most).any():
        hops = _hops(state.most - state.load, sources, targets)
        downhill |= hops[targets] < hops[sources]
    if (state.load < state.least).any():
        hops = _hops(state.load - state.least, sources, targets)
        downhill |= hops[sources] < hops[targets]
    return downhill


def _hops(spare: Floats, sources: Index, targets: Index) -> Floats:
    """Return how many borders lie between each cluster and the nearest with something to spare."""
    borders = np.unique(sources.astype(np.int64) * len(spare) + targets)
    one, other = np.divmod(borders, len(spare))
    hops = np.where(spare > 0, 0.0, np.inf)
    while True:
        before = hops.copy()
        np.minimum.at(hops, one, before[other] + 1)
        if np.array_equal(hops, before):
            return hops
