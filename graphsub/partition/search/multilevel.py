"""The multilevel search: the best partition that it finds for a model."""

import itertools
import logging
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from graphsub.arrays import Index, Ints
from graphsub.partition.cost import Shape
from graphsub.partition.model import Model
from graphsub.partition.presets import FAST, Options, Rounds
from graphsub.partition.search import plans
from graphsub.partition.search.components import pack_components
from graphsub.partition.search.heuristic import Heuristic
from graphsub.partition.search.initial.bridges import behind_bridges
from graphsub.partition.search.initial.colouring import coloured, with_implied_sets
from graphsub.partition.search.initial.core_first import core_first
from graphsub.partition.search.initial.restarts import FEW
from graphsub.partition.search.level import Level
from graphsub.partition.search.population import Population
from graphsub.partition.search.task import Task, whole_level

logger = logging.getLogger(__name__)

# As many alternatives are tried as this much work pays for, from 2 to 40.
ALTERNATIVES_WORK = 300_000
# So many runs show whether any is feasible. Fewer come before a search that explores until the end.
FIRST_RUNS, EXPLORING_RUNS = 4, 2
# A cap of this many even shares is loose.
LOOSE = 1.5
# Recombination goes on past its rounds while each saves this share.
LEAST_ROUND_GAIN = 0.006
# After a search without its alternatives, each of them gets this share of the usual jobs.
ALTERNATIVE_SHARE = 8 / 13
# Sums lose edges that are lighter than the heaviest by much more than this.
WEIGHT_RANGE = 1e4


class Found(NamedTuple):
    """The best labels, if any are feasible, and those of the independent runs behind them."""

    labels: Ints | None
    runs: list[Ints]


def search(
    model: Model, options: Options, starts: Sequence[Ints] = (), *, fill_time: bool = True
) -> Found:
    """Return feasible labels of low cost, and of none above a feasible start's.

    Independent multilevel runs are recombined by coarsening inside two of them. If the model has
    alternatives, a search without them comes first, and shows which is nearest. An exhaustive
    effort goes on until the time limit, if there is one and `fill_time` is on.

    Notes
    -----
    Guarantee: none on the cost; this is a heuristic. The demands always hold.
    Complexity: near-linear in the edges, times a number of runs that follows the effort.
    The first run is finished, roughly, whatever the deadline.

    References
    ----------
    G. Karypis and V. Kumar, "Multilevel k-way partitioning scheme for irregular graphs", J.
    Parallel Distrib. Comput. 48 (1998). P. Sanders and C. Schulz, "Distributed evolutionary graph
    partitioning", ALENEX (2012).

    Examples
    --------
    >>> import graphsub as gs
    >>> from graphsub.partition.problem import resolve_problem
    >>> ring = gs.CutFunction.from_edges(6, [(v, (v + 1) % 6) for v in range(6)])
    >>> ring(search(resolve_problem(ring, 2, imbalance=0).model, Options()).labels == 0)
    2.0
    """
    run = _Search(with_implied_sets(model), options, starts, fill_time)
    if model.k == 1:
        run.offer(np.zeros(model.n, np.int64))
    elif model.alternatives.any():
        run.evolve_alternatives()
    else:
        run.evolve(None, starts, last=True)
    return run.result()


class _Search:
    """One model, and the feasible partitions that have turned up for it."""

    def __init__(
        self, model: Model, options: Options, starts: Sequence[Ints], fill_time: bool
    ) -> None:
        self._model, self._options, self._starts = model, options, starts
        self._effort, self._deadline = options.effort, options.deadline
        self._rng, self._whole = np.random.default_rng(options.seed), whole_level(model)
        self._fills_time = (
            fill_time and self._effort.exhaustive and self._deadline.remaining < math.inf
        )
        self._feasible: list[Ints] = []
        self._runs: tuple[float, list[Ints]] = math.inf, []  # with the best cost that they led to
        runs, rounds, _ = self._heuristic(self._whole).rounds
        self._done, self._total = 0, runs + 2 * rounds
        for labels in starts:
            self.offer(labels)

    def offer(self, labels: Ints) -> bool:
        """Keep `labels` if they are feasible, and return whether they are."""
        if feasible := self._model.admits(labels):
            self._feasible.append(labels)
        return feasible

    def result(self) -> Found:
        if self._deadline.passed:
            logger.info("the time limit ended the search; this is the best partition found so far")
        if not (found := self._feasible):
            return Found(None, [])
        self._advance(self._total)
        best = min(found, key=self._model.cost.total) if len(found) > 1 else found[0]
        return Found(best.copy(), self._runs[1])

    def evolve_alternatives(self) -> None:
        """Search without the alternatives, and then, unless one is met, for the cheapest."""
        model, loads = self._model, self._model.loads
        self._total *= 2
        free = self.evolve(None, self._starts, last=False)
        if free is None and not self._starts:
            return
        free = self._starts[-1] if free is None else free
        row, _, amount = loads.held(free, int(free.max()) + 1)
        np.maximum.at(fullest := np.zeros(len(loads.quota)), row, amount)
        rows = np.flatnonzero(model.alternatives & (loads.quota <= model.n - (model.k or 1) + 1))
        if loads.has_sizes:
            rows = rows[loads.lightest_quotas()[rows] <= loads.rooms().max() + model.slack]
        nearest = rows[np.argsort((loads.quota - fullest)[rows], kind="stable")].tolist()
        if model.admits(free):
            if self._fills_time and not self._deadline.passed:
                self.evolve(nearest[0], [free], last=True)
            return
        wanted = int(np.clip(ALTERNATIVES_WORK // self._whole.work, 2, 40))
        repaired = self._repaired(free, nearest, wanted) if len(nearest) > 1 else []
        finalists = repaired[: 1 + wanted // 20] or [(row, free) for row in nearest[:3]]
        for rank, (alternative, labels) in enumerate(finalists):
            self.evolve(alternative, [labels, *self._starts], last=rank == len(finalists) - 1)

    def evolve(self, alternative: int | None, starts: Sequence[Ints], *, last: bool) -> Ints | None:
        """Return the best labels under one `alternative` or none, and offer them."""
        if self._feasible and self._deadline.passed:
            return self._feasible[0]
        hurried = not self._whole.has_time(self._deadline, 2)
        task = Task(self._model, self._whole, alternative, hurried=hurried)
        level, population = task.level, self._population(task.level)
        packs = level.is_plain_cut and not hurried
        if packs and (packed := pack_components(level, self._rng, self._deadline)) is not None:
            population.add(packed, cycles=0)
        rounds = population.heuristic.rounds
        if (endless := last and self._fills_time) and population.heuristic.plan.variations:
            rounds = Rounds(EXPLORING_RUNS)
            population.heuristic = population.heuristic.unhurried(level)
        runs, jobs = rounds.runs, math.inf  # the runs that are due, and the most runs and children
        if not _is_perfect(population):
            if self._has_costly_demands(population):
                population.start(1)
                jobs = self._jobs_for(population) - 1
                runs = int(min(runs - 1, jobs))
            for labels in map(task.inward, starts):
                population.add(labels, cycles=int(jobs > runs))
            # The first runs show which rough starts are worth refining beside the others.
            population.start(first := min(max((runs + 1) // 2, 2), FIRST_RUNS, runs))
            rough = self._rough_starts(population) if jobs > runs else []
            # If none was feasible, the provers may have a better use for the time.
            others = runs - first if population.members else min(runs - first, FIRST_RUNS // 2)
            population.start(others, rough, cycles=population.heuristic.effort.rough_cycles)
        if not population.members and level.exclusive.any():
            population.add(coloured(level, self._rng))
        while _lighten_heavy_edges(population):
            population.start(rounds.runs)
        self._breed(population, rounds, (jobs - runs) / 2, endless=endless)
        if not population.members:
            for labels in sorted(population.heuristic.misses, key=np.ndarray.tobytes):
                if self._options.on_miss is not None:
                    self._options.on_miss(task.outward(labels))
            return None
        best = task.outward(population.members[0].labels)
        if self.offer(best) and population.cost < self._runs[0]:
            self._runs = population.cost, [task.outward(labels) for labels in population.runs]
        return best

    def _repaired(self, free: Ints, rows: list[int], wanted: int) -> list[tuple[int, Ints]]:
        """Make `free` meet each of the first `wanted` of `rows`. The cheapest comes first."""
        found: list[tuple[float, int, Ints]] = []
        for tried, row in enumerate(rows):
            if tried >= (wanted if found else 10 * wanted) or (found and self._deadline.passed):
                break
            task = Task(self._model, self._whole, row)
            population = self._population(task.level)
            population.add(task.inward(free), cycles=int(wanted > 2))
            if population.members:
                labels = task.outward(population.members[0].labels)
                if self.offer(labels):
                    found.append((population.cost, row, labels))
        return [entry[1:] for entry in sorted(found, key=lambda entry: entry[0])]

    def _heuristic(self, level: Level) -> Heuristic:
        return plans.heuristic_for(level, self._model.n, self._effort, self._deadline)

    def _population(self, level: Level) -> Population:
        return Population(level, self._heuristic(level), self._rng, self._advance)

    def _has_costly_demands(self, population: Population) -> bool:
        """Whether the effort limits the jobs here. See `Effort` for the two reasons."""
        level, effort = population.level, self._effort
        demanding = level.has_rows or level.has_fixed or self._model.merged
        if population.heuristic.plan is not plans.CUT:
            return False
        if not level.has_sizes and effort.work_without_sizes < 4 * self._whole.work:
            return True
        return bool(demanding and effort.jobs_under_demands < math.inf and not self._whole.skewed)

    def _jobs_for(self, population: Population) -> float:
        """Return how many runs and children fit the effort, judged by the first run."""
        cost, whole, effort = population.cost, self._whole, self._effort
        if cost == math.inf or self._deadline.passed:
            return math.inf
        if not whole.has_sizes and (jobs := effort.work_without_sizes // whole.work) < 4:
            return max(1, jobs)
        free = whole.with_rows(np.zeros(len(whole.quota), np.bool_))
        free = replace(free, fixed=np.full(whole.n, -1, np.int32))
        least = free.cut(population.heuristic.for_plain_cut(FAST).start(free, self._rng))
        least = max(least, math.sqrt(free.n) * free.mean_weight)  # a run's fixed cost
        share = ALTERNATIVE_SHARE if self._model.alternatives.any() else 1
        return max(1, int(share * effort.jobs_under_demands * math.sqrt(least / max(cost, least))))

    def _breed(self, population: Population, rounds: Rounds, most: float, *, endless: bool) -> None:
        """Make the `rounds` of recombination, and a few more for as long as they gain."""
        before, linear = math.inf, population.level.shape is Shape.LINEAR
        for done in itertools.count():
            if not population.members or _is_perfect(population) or self._deadline.passed:
                return
            gains = population.cost < (1 - LEAST_ROUND_GAIN) * before
            gains &= linear and done < rounds.most
            if done + 1 > most or (done >= rounds.least and not (gains or endless)):
                return
            before = population.cost
            (population.explore if done >= rounds.least and not gains else population.recombine)()

    def _rough_starts(self, population: Population) -> list[Index]:
        """Return the starts that coarsening tends to miss, if they are near the best."""
        level = population.level
        if level.shape is not Shape.LINEAR or _is_perfect(population) or not level.arcs:
            return []
        most, total, few = level.limits.most, level.size.sum(), level.n <= FEW
        loose = most.max() >= (total if few else LOOSE * total / len(most))
        methods = [core_first] * (not few) + [behind_bridges] * bool(
            loose and (level.has_sizes or not few)
        )
        found = (method(level) for method in methods if not self._deadline.passed)
        limit = self._effort.rough_ratio * population.cost
        return [labels for labels in found if labels is not None and level.cut(labels) < limit]

    def _advance(self, steps: int) -> None:
        self._done = min(self._done + steps, self._total - (steps < self._total))
        if self._options.progress is not None:
            self._options.progress(self._done, self._total)


def _is_perfect(population: Population) -> bool:
    return population.level.shape is Shape.LINEAR and population.cost == 0


def _lighten_heavy_edges(population: Population) -> bool:
    """Lighten edges that no better partition cuts, if they drown the others. Return whether."""
    level, heaviest = population.level, 2 * population.cost
    if level.shape is not Shape.LINEAR or level.nets is not None:
        return False
    if not 0 < WEIGHT_RANGE * heaviest < level.graph.weight.max(initial=0):
        return False
    graph = level.graph._replace(weight=np.minimum(level.graph.weight, heaviest))
    population.level = replace(level, graph=graph)
    return True
