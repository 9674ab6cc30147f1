"""The start for a plain cut: bisect each block as soon as uncoarsening gives it enough vertices."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from graphsub.arrays import Index
from graphsub.kernels.search.state import EACH
from graphsub.partition.presets import FAST
from graphsub.partition.search.coarsening import Hierarchy, coarsen
from graphsub.partition.search.heuristic import Heuristic
from graphsub.partition.search.initial.regions import regions
from graphsub.partition.search.initial.restarts import FEW, annealed_restart
from graphsub.partition.search.initial.splitting import Splitting
from graphsub.partition.search.initial.variations import in_slices
from graphsub.partition.search.level import Generator, Level, is_feasible
from graphsub.partition.search.quota_cores import core_image
from graphsub.partition.search.refinement.repair import repair
from graphsub.runtime import Deadline

# A block is bisected on the first level where each half gets this many vertices.
BLOCK_VERTICES = 12
# Nets keep this many for their first bisection, as fewer leave heavy cells no room to balance.
NET_COARSEST = 100
# In a late run it waits for more of them, from this many blocks on.
LATE_BLOCKS = 8
# Rivals start from a level with at least so many vertices a cluster.
CONTEST_VERTICES = 60
# This share of the runs keeps clusters from starving.
FED = 0.85
# On nets, coarsening goes on for so many seconds past a time limit.
GRACE = 0.4


class Contest(NamedTuple):
    share: float  # rivals start from the last level with this share of the vertices
    most_rivals: int


EVEN_CONTEST = Contest(share=1 / 15, most_rivals=8)
GREEDY_CONTEST = Contest(share=1 / 100, most_rivals=8)
NET_CONTEST = Contest(share=1 / 30, most_rivals=16)


def deep_multilevel(heuristic: Heuristic, level: Level, rng: Generator) -> Iterator[Index]:
    """Partition; under quotas, once more with the cores that a rough partition suggests.

    References
    ----------
    L. Gottesbüren, T. Heuer, P. Sanders, C. Schulz and D. Seemaier, "Deep multilevel graph
    partitioning", ESA (2021).
    """
    if not level.quota.any():
        simpler = _for_coarsening(heuristic, level, rng)
        fed = _is_only_run(heuristic) or rng.random() < FED
        labels = _partition(heuristic, simpler.fed() if fed else simpler, rng)
        yield labels if simpler is level else heuristic.refine(level, labels, rng)
        return
    labels = _partition(heuristic.for_plain_cut(FAST), _with_summable_rows(level), rng)
    if level.rows_met(labels, len(level.limits.most))[level.quota > 0].all():
        yield heuristic.recombine(level, [labels], rng)
        return
    image, count = core_image(level, labels, rng)
    cores = level.contracted(image, count, coarse=count > FEW)
    if count > FEW or (coarse := _packed(heuristic, cores, rng)) is None:
        coarse = _partition(heuristic, _for_coarsening(heuristic, cores, rng), rng)
    yield heuristic.refine(level, coarse[image], rng)


def from_edges(heuristic: Heuristic, level: Level, rng: Generator) -> Iterator[Index]:
    """Where the nets stem from a graph, its cut is near their cost and far quicker to lower."""
    for labels in deep_multilevel(heuristic, replace(level, nets=None), rng):
        effort = replace(heuristic.effort, net_passes=heuristic.effort.volume_passes)
        yield replace(heuristic, effort=effort).cycled(level, [labels], rng)


def _with_summable_rows(level: Level) -> Level:
    return level.with_rows(level.bounds.scope == EACH)


def _for_coarsening(heuristic: Heuristic, level: Level, rng: Generator) -> Level:
    """Parting a pair is mostly cheaper among single vertices than among coarse ones."""
    if level.has_rows and (_is_only_run(heuristic) or rng.random() < 0.75):
        return _with_summable_rows(level)
    return level


def _is_only_run(heuristic: Heuristic) -> bool:
    return heuristic.rounds.runs == 1


def _packed(heuristic: Heuristic, cores: Level, rng: Generator) -> Index | None:
    """Return the best of some annealed restarts. A few heavy cores are a matter of packing."""
    tries = range(heuristic.effort.bisection_tries)
    restarts = (next(annealed_restart(heuristic, cores, rng)) for _ in tries)
    found = (repair(cores, labels, rng, heuristic.deadline) for labels in restarts)
    return min(
        (labels for labels in found if is_feasible(cores.state(labels))),
        key=cores.cut,
        default=None,
    )


def _partition(heuristic: Heuristic, level: Level, rng: Generator) -> Index:
    """Coarsen, let rivals partition a level that is cheap, and refine the best of them."""
    effort, deadline, has_nets = heuristic.effort, heuristic.deadline, level.nets is not None
    greedy = level.skewed and not has_nets and (_is_only_run(heuristic) or rng.random() < 0.6)
    coarsest = NET_COARSEST if has_nets else 2 * _block_vertices(level)
    coarsened = partial(coarsen, rng=rng, fewest=coarsest, greedy=greedy)
    respects = rng.random() < level.setting(effort.communities)
    inside = regions(level, rng, deadline) if respects else None
    grace = Deadline(deadline.remaining + GRACE) if has_nets else Deadline()
    levels, images = coarsened(level, deadline=grace, communities=inside)
    if grace.passed or not levels[-1].has_time(grace):
        return Hierarchy(levels, images).finest_labels(
            in_slices(levels[-1], np.arange(levels[-1].n))
        )
    share, most_rivals = NET_CONTEST if has_nets else GREEDY_CONTEST if greedy else EVEN_CONTEST
    fewest = max(share * level.n, CONTEST_VERTICES * len(level.limits.most))
    at = max(sum(coarse.n >= fewest for coarse in levels) - 1, 0)
    rivals = min(int(level.setting(effort.contest) * level.work / levels[at].work), most_rivals)
    if not (at and rivals):
        return _split(heuristic, levels, images, greedy, rng)
    found = [_split(heuristic, levels[at:], images[at:], greedy, rng)]
    levels, images = levels[: at + 1], images[:at]
    inside = None if inside is None else Hierarchy(levels, images).coarsest_labels(inside)
    coarse = levels.pop()
    while len(found) <= rivals and not deadline.passed:
        own = coarsened(coarse, communities=inside if len(found) % 2 else None, greedy=False)
        found.append(_split(heuristic, *own, False, rng))
    labels = min(found, key=coarse.cut)
    while levels:
        labels = heuristic.refine(levels.pop(), labels[images.pop()], rng)
    return labels


def _block_vertices(level: Level) -> int:
    """Several loads take more vertices to divide evenly."""
    return BLOCK_VERTICES * (1 + level.has_divided_rows)


def _split(
    heuristic: Heuristic, levels: list[Level], images: list[Index], greedy: bool, rng: Generator
) -> Index:
    # A dense core shows only on fine levels, so some runs leave their last bisections to those.
    lateness = 1 / LATE_BLOCKS if levels[0].skewed and not (greedy or levels[0].nets) else 0.0
    splitting, depth = Splitting(levels[0]), 0
    labels = np.zeros(levels[-1].n, np.uint32)
    while levels:
        level = levels.pop()
        if depth:
            labels = heuristic.refine(splitting.view(level, depth), labels[images.pop()], rng)
        while depth < splitting.depth:
            blocks = splitting.blocks(depth + 1)
            needed = _block_vertices(level) * blocks * max(1.0, lateness * blocks)
            if depth and levels and level.n < needed:
                break
            # Where the coarsening stalled, a try is expensive.
            tries = min(heuristic.effort.bisection_tries, 1 + 1_000_000 // level.work)
            labels = splitting.split(
                level, labels, depth, 1 if heuristic.deadline.passed else tries, rng
            )
            depth += 1
            labels = heuristic.refine(splitting.view(level, depth), labels, rng)
    return labels
