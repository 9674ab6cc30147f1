"""The steps of the search on one partition: start, recombine, refine and finish."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple, Self

from graphsub.arrays import Index
from graphsub.partition.presets import DEFAULT, FAST, ByInput, Effort, Rounds
from graphsub.partition.search.coarsening import v_cycle
from graphsub.partition.search.level import Generator, Level, is_feasible, renumbered
from graphsub.partition.search.open_k import is_free, with_a_k
from graphsub.partition.search.refinement.connected import connect
from graphsub.partition.search.refinement.pieces import pieces
from graphsub.partition.search.refinement.refinement import Refinement
from graphsub.partition.search.refinement.repair import repair
from graphsub.runtime import Deadline

# Each yields some candidates, or none where it does not apply. They may break the loads, but keep
# fixed vertices in place.
Start = Callable[["Heuristic", Level, Generator], Iterator[Index]]
Crossover = Callable[["Heuristic", Level, list[Index], Generator], Iterator[Index]]
Refiner = Callable[[Refinement, Effort], None]
# This share of the varied starts is fast, and this number over k is a variation.
QUICK, VARIED = 0.7, 1.5
# The range of random temperatures, in usual ones.
COLDEST, HOTTEST = 0.4, 2.2
# About what half a dozen strong runs or children take, for each vertex and arc.
SECONDS_FOR_JOBS = 3e-6


class Plan(NamedTuple):
    """Which methods the steps use."""

    rounds: str  # its key in `Effort.rounds`
    starts: Sequence[Start]
    crossovers: Sequence[Crossover]
    refiners: Sequence[Refiner] = ()  # on every level
    finishers: Sequence[Refiner] = ()  # after a repair; they keep a partition feasible
    variations: Sequence[Start] = ()  # in place of the starts, for a search that has time to spare
    repeats_first_start: bool = False  # until there are `Effort.candidates`


@dataclass(frozen=True)
class Heuristic:
    """A plan at an effort. Threads share it, so no step depends on another.

    A run is `start`, then `finish`. A child is `recombine`, then `finish`.
    """

    plan: Plan
    effort: Effort
    deadline: Deadline
    cut_plan: Plan  # for the plain cut, from which other plans take starts
    misses: list[Index] = field(default_factory=list)  # where `finish` fell short, in any order

    @property
    def rounds(self) -> Rounds:
        return self.effort.rounds[self.plan.rounds]

    def for_plain_cut(self, effort: Effort) -> Self:
        return replace(self, plan=self.cut_plan, effort=effort)

    def reheated(self, rng: Generator) -> Self:
        """Return the same steps at a random temperature, as the best one varies between graphs."""
        heat = COLDEST * (HOTTEST / COLDEST) ** rng.random()
        return replace(self, effort=replace(self.effort, heat=heat))

    def unhurried(self, level: Level) -> Self:
        """Return the steps for a search that fills its time.

        The many borders of a mesh gain more from slow cooling than from further children.
        """
        affordable = self.deadline.remaining / (SECONDS_FOR_JOBS * level.work)
        times = level.setting(ByInput(max(1, min((level.k or 1) / 4, affordable)), 1, 1))
        passes, sweeps = times * self.effort.passes, int(times * self.effort.sweeps)
        return replace(self, effort=replace(self.effort, passes=passes, sweeps=sweeps))

    def varied(self, level: Level, rng: Generator) -> Index:
        """Return a start at a lower effort. With few clusters it is often one of the variations."""
        effort = FAST if rng.random() < QUICK else DEFAULT
        effort = replace(effort, communities=self.effort.communities, contest=ByInput(0, 0, 0))
        quick = replace(self, effort=effort).reheated(rng)
        if (variations := self.plan.variations) and rng.random() * (level.k or 1) < VARIED:
            return next(variations[int(rng.integers(len(variations)))](quick, level, rng))
        return quick.start(level, rng)

    def start(self, level: Level, rng: Generator) -> Index:
        """Return the best candidate of the starts."""
        found: list[Index] = []
        for start in self.plan.starts:
            found += start(self, level, rng) if not (found and self.deadline.passed) else ()
        for _ in range((self.effort.candidates - len(found)) * self.plan.repeats_first_start):
            found += self.plan.starts[0](self, level, rng) if not self.deadline.passed else ()
        return self._best(level, found, rng)

    def recombine(self, level: Level, parents: list[Index], rng: Generator) -> Index:
        """Improve on the first parent with the help of the others, if any. Change none."""
        found: list[Index] = []
        for cross in self.plan.crossovers:
            found += (
                cross(self, level, parents, rng) if not (found and self.deadline.passed) else ()
            )
        return self._best(level, found, rng)

    def refine(self, level: Level, labels: Index, rng: Generator, *, relax: bool = True) -> Index:
        """Run the refiners. Feasible labels stay so, and their cost does not rise."""
        if self.deadline.passed:
            return labels
        level = level.relaxed() if relax and level.k and not level.connected else level
        partition = self.refined(level, labels, rng, self.plan.refiners)
        if (saved := partition.better_saved()) is None:
            return labels
        return self.refined(level, saved, rng, self.plan.finishers).labels

    def refined(
        self, level: Level, labels: Index, rng: Generator, refiners: Sequence[Refiner]
    ) -> Refinement:
        partition = Refinement(level, labels, rng, self.deadline)
        for refiner in refiners:
            refiner(partition, self.effort)
        return partition

    def cycled(
        self, level: Level, parents: Sequence[Index], rng: Generator, *, greedy: bool = False
    ) -> Index:
        """Return the first parent after a V-cycle. A plain cut's annealing needs no leeway."""
        refine = partial(self.refine, relax=not level.is_plain_cut)
        return v_cycle(level, parents, refine, rng, self.deadline, greedy=greedy)

    def finish(self, level: Level, labels: Index, rng: Generator) -> Index | None:
        """Return labels on the finest level that meet every demand, or ``None``."""
        if level.is_plain_cut and is_feasible(level.state(labels)):
            return labels
        if is_free(level):
            if is_feasible(level.state(labels := renumbered(labels)[0])):
                return pieces(level, labels)[0]  # which never raises a quadratic cost
            return self.start(level, rng)
        for closed, tried in with_a_k(level, labels):
            if level.connected:
                found = connect(closed, tried, rng, self.effort, self.deadline)
            else:
                found = repair(closed, tried, rng, self.deadline)
            if found is not None and is_feasible(closed.state(found)):
                if self.plan.finishers:
                    self.refined(closed, found, rng, self.plan.finishers)
                return found if level.k else renumbered(found)[0]
            if found is not None and level.k:
                self.misses.append(found)
            if self.deadline.passed:
                break
        return None

    def _best(self, level: Level, found: list[Index], rng: Generator) -> Index:
        if len(found) == 1:
            return found[0]
        finished = (self.finish(level, labels, rng) for labels in found)
        return min((x for x in finished if x is not None), key=level.cost, default=found[0])
