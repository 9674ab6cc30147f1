"""Which starts, crossovers and refiners the search uses for which model."""

from functools import partial

from graphsub.partition.cost import Shape
from graphsub.partition.presets import Effort
from graphsub.partition.search import crossovers
from graphsub.partition.search.heuristic import Heuristic, Plan, Start
from graphsub.partition.search.initial import communities, homes, restarts, variations
from graphsub.partition.search.initial.deep_multilevel import deep_multilevel, from_edges
from graphsub.partition.search.initial.paths import along_paths
from graphsub.partition.search.level import Level
from graphsub.partition.search.open_k import is_free
from graphsub.partition.search.refinement.annealing import refine_by_annealing
from graphsub.partition.search.refinement.connected import refine_districts
from graphsub.partition.search.refinement.fm import refine_by_fm
from graphsub.partition.search.refinement.repair import refine_by_rebalancing
from graphsub.runtime import Deadline

CUT = Plan(
    "cut",
    starts=[deep_multilevel],
    crossovers=[crossovers.cut_cycle],
    refiners=[refine_by_annealing, refine_by_rebalancing, refine_by_fm],
    finishers=[refine_by_fm],
    variations=[variations.loosened, *[variations.by_distance] * 3],
)
NETS = CUT._replace(rounds="nets")
NETS_OF_A_GRAPH = CUT._replace(rounds="volume", starts=[from_edges])
CUT_OF_FEW = Plan("few", [restarts.annealed_restart], [restarts.regrown_cluster])
CONNECTED_CUT = Plan(
    "cut",
    starts=[
        along_paths,
        communities.unconnected_cut,
        restarts.random_labels,
        communities.modular_regions,
    ],
    crossovers=[crossovers.cycle, crossovers.cut_cycle],
    refiners=[refine_by_fm],
    finishers=[refine_by_fm, refine_districts],
)
# On a map of up to so many vertices and arcs, many short runs do better than a few long ones.
DISTRICTS, SMALL_MAP = CONNECTED_CUT._replace(rounds="districts"), 30_000
BY_MASS = Plan(
    "communities",
    starts=[communities.merged_communities, restarts.random_labels, communities.balanced_cut],
    crossovers=[crossovers.cycle, crossovers.split_and_merge],
    refiners=[refine_by_rebalancing, refine_by_fm],
    finishers=[refine_by_fm, refine_districts],
    repeats_first_start=True,
)
SIGNED = BY_MASS._replace(
    starts=[communities.camps, *BY_MASS.starts],
    crossovers=[crossovers.cycle, communities.recombined_camps],
    repeats_first_start=False,
)
LEIDEN = Plan("communities", [communities.leiden_ensemble], [crossovers.leiden_on_overlay])


def heuristic_for(level: Level, elements: int, effort: Effort, deadline: Deadline) -> Heuristic:
    """Return the steps for `level`, which stands for so many `elements`."""
    if level.shape is not Shape.LINEAR:
        plan = LEIDEN if is_free(level) else SIGNED if level.is_signed else BY_MASS
        effort = effort.scaled(effort.signed_work / level.work) if level.is_signed else effort
    elif level.connected:
        plan = DISTRICTS if level.work <= SMALL_MAP and level.has_sizes else CONNECTED_CUT
    elif elements <= restarts.FEW:
        plan = CUT_OF_FEW
    else:
        plan = CUT if level.nets is None else NETS_OF_A_GRAPH if level.graph.m else NETS
    is_plain = plan in (CUT, CONNECTED_CUT) and not (level.has_rows or level.has_fixed)
    if is_plain and level.work > effort.plain_work:
        effort = effort.lighter()
    if level.has_homes:
        starts: list[Start] = [homes.from_home, partial(homes.afresh, plan.starts)]
        mixing = [*plan.crossovers[:1], homes.partly_undone]
        plan = plan._replace(
            starts=starts, crossovers=mixing, variations=(), repeats_first_start=False
        )
    return Heuristic(plan, effort, deadline, CUT)
