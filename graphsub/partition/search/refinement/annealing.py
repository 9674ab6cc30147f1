"""Simulated annealing of the cut, in which loads have prices."""

import copy
import math

import numpy as np

from graphsub.arrays import Floats
from graphsub.kernels.search import annealing as kernels
from graphsub.kernels.search.random_bits import RANDOM_BITS
from graphsub.kernels.search.state import EACH, State
from graphsub.partition.presets import ByInput, Effort
from graphsub.partition.search.level import Level, is_feasible
from graphsub.partition.search.refinement.refinement import Refinement

# The first temperature, in typical cut edges times the root of the mean degree.
HEAT, NETWORK_HEAT = 0.42, 0.16
# The last temperature, in typical cut edges and as a share of the heat.
COLD = 0.18
# Where coarse vertices differ in size, prices soften by this power, or the large could never move.
SOFTENING = ByInput(2, 2, 1)
# What the first vertex too many, or member too few, adds to a price, in first temperatures.
STIFFNESS, ROW_STIFFNESS = 0.7, 0.3
# The prices of several loads take so many times as long to settle.
DIVIDED_WORK = 3
# On nets the first temperature is this share of a vertex's mean link, and the last a share of that.
NET_HEAT, NET_COLD = 0.075, 0.22
# A sweep of the boundary of nets takes at least this share of a pass.
NET_SWEEP = 0.2
# Pressing aims at bounds that are drawn in by this share of the room, at most so many vertices.
PRESS_SHARE, PRESS_MARGIN = 0.6, 2
# The stiffness of its stages, their heat, and the sweeps of each.
PRESSURES, PRESS_HEAT, PRESS_SWEEPS = np.geomspace(1.5, 100, 30), 0.1, 4


def refine_by_annealing(partition: Refinement, effort: Effort) -> None:
    """Anneal for as long as `effort` says. The result may be worse, or break the loads."""
    level = partition.level
    partition.save()
    if level.nets is None:
        heat, cold = NETWORK_HEAT if level.skewed else HEAT, COLD
        heat *= partition.typical_cut_edge() / level.mean_weight  # heavy edges are seldom cut
        passes, sweeps = (
            effort.passes * (DIVIDED_WORK if level.has_divided_rows else 1),
            effort.sweeps,
        )
    else:
        root = math.sqrt(level.arcs / level.n)
        heat, cold = NET_HEAT * root, NET_COLD * root
        passes, sweeps = effort.net_passes, int(effort.net_passes / NET_SWEEP)
    sweeps = max(sweeps, int(effort.least_steps / level.work))
    work = max(passes * level.work, effort.least_steps)
    stiff = 1.0
    if level.coarse and not level.has_rows:
        stiff = (level.unit**2 / np.square(level.size).mean()) ** level.setting(SOFTENING)
    anneal(partition, heat * effort.heat, work, sweeps, cold / effort.heat, stiff)


def press(partition: Refinement) -> bool:
    """Anneal coldly with ever stiffer prices, until the loads hold. Return whether they do.

    Several loads need this: a move that mends one mostly breaks another, so greed gets stuck.
    """
    state, level = partition.state, partition.level
    if is_feasible(state):
        return True
    # A priced load hovers around its bound, so the bounds are drawn in.
    aiming = copy.copy(partition)
    aiming.state = _narrowed(level, state)
    for stiff in PRESSURES:
        anneal(aiming, PRESS_HEAT, np.inf, PRESS_SWEEPS, 0.5, stiff)
        if is_feasible(state):
            return True
    return False


def _narrowed(level: Level, state: State) -> State:
    def inward(least: Floats, most: Floats, held: Floats, unit: Floats | float) -> list[Floats]:
        mean = held.mean(axis=-1, keepdims=True)
        below = PRESS_SHARE * (mean - least.mean(axis=-1, keepdims=True))
        above = PRESS_SHARE * (most.mean(axis=-1, keepdims=True) - mean)
        margins = (np.clip(room, 0, PRESS_MARGIN * unit) for room in (below, above))
        return [least + next(margins) * (least > 0), most - next(margins) * (most > 0)]

    least, most = inward(state.least, state.most, state.load, level.unit)
    divided = (state.scope == EACH)[:, None] * 1.0
    held = state.held.reshape(len(divided), -1)
    row_least, row_most = inward(state.row_least, state.row_most, held, divided)
    return state._replace(least=least, most=most, row_least=row_least, row_most=row_most)


def anneal(
    partition: Refinement,
    heat: float,
    work: float,
    sweeps: int,
    cold: float = COLD,
    stiff: float = 1.0,
) -> None:
    """Cool down from `heat`, in about `work` steps and at most so many `sweeps`.

    A large `stiff` makes prices rise faster, until they are walls.
    """
    level, state, edge = partition.level, partition.state, partition.level.mean_weight
    hot, cold = heat * edge * math.sqrt(level.arcs / level.n), cold * heat * edge
    stiffness = stiff * STIFFNESS * hot / level.unit**2
    row_stiffness = stiff * ROW_STIFFNESS * hot * (level.n / max(level.count.sum(), 1.0)) ** 2
    progress = 0.0
    while progress < 1 and not partition.deadline.passed:
        progress = kernels.anneal(
            *(level.graph, level.nets, state, partition.links, *partition.prices),
            *(stiffness, row_stiffness, hot, cold, progress, 1 / sweeps, float(work)),
            *(kernels.LOSSES, int(partition.rng.random() * 2**RANDOM_BITS)),
        )
