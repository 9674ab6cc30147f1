"""Independent runs on one level, and their recombination."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from graphsub.arrays import Index
from graphsub.partition.search.heuristic import Heuristic
from graphsub.partition.search.level import Level
from graphsub.runtime import parallel_map

# Below this many vertices and arcs, threads cost more than they save.
THREADED_WORK = 20_000
# A start that costs this many times the best after a V-cycle gets no other.
DISCARD_RATIO = 1.03
# While exploring, this share over the root of k are newcomers. One that is within the next share
# of the best cost gets a V-cycle.
NEWCOMERS, PROMISING = 0.85, 0.1
# Two partitions are alike if they differ in less than this share of so many sampled vertices.
ALIKE, SAMPLE = 0.01, 2000
# The population grows as the root of the rounds, within these limits on members and on labels.
LEAST_MEMBERS, MOST_MEMBERS, MOST_LABELS = 3, 30, 1e8


class Member(NamedTuple):
    """A feasible partition."""

    cost: float
    labels: Index


Job = Callable[[np.random.Generator], Member | None]


class Population:
    """The feasible partitions found so far, cheapest first.

    Each job has a generator of its own, and the jobs of a round do not see each other's results.
    So the outcome is the same on any number of threads.
    """

    def __init__(
        self,
        level: Level,
        heuristic: Heuristic,
        rng: np.random.Generator,
        advance: Callable[[int], None],
    ) -> None:
        self.level, self.heuristic, self._rng = level, heuristic, rng
        self._deadline, self._advance = heuristic.deadline, advance
        self.members: list[Member] = []
        self.runs: list[Index] = []
        self._explored = 0

    @property
    def cost(self) -> float:
        return self.members[0].cost if self.members else np.inf

    def add(self, labels: Index, *, cycles: int = 1) -> None:
        """Take in `labels`, repaired if need be, after up to so many V-cycles."""
        self._keep([self._improved(labels, cycles, self._rng)])

    def start(self, count: int, rough: Sequence[Index] = (), *, cycles: int = 1) -> None:
        """Make `count` independent runs, and beside them `add` each of the `rough` labels."""
        jobs: list[Job] = [partial(self._smoothed, labels, cycles) for labels in rough]
        found = self._all(jobs + [self._run] * count)
        self.runs += [member.labels for member in found[len(rough) :] if member is not None]
        self._keep(found)

    def recombine(self) -> None:
        """Breed two children. Each replaces its first parent unless it is worse.

        The best member meets the runner-up, and two others meet at random.
        """
        members = self.members
        second, mate = np.sort(self._rng.permutation(len(members))[[0, -1]]).tolist()
        if second == 0 and mate != 1 and len(members) > 2:
            second = 1
        pairs = [(0, min(1, len(members) - 1)), (second, mate)]
        jobs: list[Job] = []
        for pair in pairs:
            parents = dict.fromkeys([*pair, *self._rng.permutation(len(members)).tolist()])
            jobs.append(partial(self._recombined, [members[i].labels for i in parents]))
        for (parent, _), child in zip(pairs, self._all(jobs), strict=True):
            if child is not None and child.cost <= members[parent].cost:
                members[parent] = child
        self._keep([])

    def explore(self) -> None:
        """Make two newcomers or children. Each replaces the worse member that it resembles most.

        So the population stays varied, and it grows slowly for as long as this is called.
        """
        self._explored += 1
        members, jobs = self.members, list[Job]()
        for _ in range(2):
            if self._rng.random() < NEWCOMERS / math.sqrt(self.level.k or 1):
                jobs.append(self._newcomer)
                continue
            ranks = len(members) * self._rng.random(2) ** 2
            parents = dict.fromkeys(
                [*np.sort(ranks.astype(int)), *self._rng.permutation(len(members))]
            )
            jobs.append(partial(self._recombined, [members[i].labels for i in parents]))
        room = min(
            LEAST_MEMBERS + math.sqrt(self._explored),
            MOST_MEMBERS,
            MOST_LABELS / self.level.n,
        )
        for child in filter(None, self._all(jobs)):
            distances = [_distance(child.labels, member.labels) for member in members]
            nearest = int(np.argmin(distances))
            if distances[nearest] < ALIKE or len(members) >= room:
                worse = [at for at, member in enumerate(members) if member.cost >= child.cost]
                if not worse or (distances[nearest] < ALIKE and nearest not in worse):
                    continue
                del members[min(worse, key=distances.__getitem__)]
            self._keep([child])

    def _keep(self, found: Sequence[Member | None]) -> None:
        self.members += [member for member in found if member is not None]
        self.members.sort(key=lambda member: member.cost)

    def _all(self, jobs: Sequence[Job]) -> list[Member | None]:
        """Run the jobs, but none after the deadline once there is a partition to return."""
        answered = bool(self.members)

        def run(call: tuple[Job, np.random.Generator]) -> Member | None:
            nonlocal answered
            if answered and self._deadline.passed:
                return None
            if (found := call[0](call[1])) is not None:
                answered = True
            return found

        calls = zip(jobs, self._rng.spawn(len(jobs)), strict=True)
        threaded = self.level.work > THREADED_WORK
        return parallel_map(run, calls, threaded=threaded, on_result=lambda: self._advance(1))

    def _improved(self, labels: Index, cycles: int, rng: np.random.Generator) -> Member | None:
        fixed = self.level.fixed  # moves never touch these, so no later step would place them
        found = self._finished(np.where(fixed >= 0, fixed, labels).astype(np.uint32), rng)
        for _ in range(cycles):
            if found is None or self._deadline.passed:
                break
            cycled = self._recombined([found.labels], rng)
            found = cycled if cycled is not None and cycled.cost < found.cost else found
            if found.cost > DISCARD_RATIO * self.cost:
                break
        return found

    def _smoothed(self, rough: Index, cycles: int, rng: np.random.Generator) -> Member | None:
        if (found := self._improved(rough, cycles, rng)) is None or cycles:
            return found
        return self._finished(self.heuristic.refine(self.level, found.labels, rng), rng)

    def _finished(self, labels: Index, rng: np.random.Generator) -> Member | None:
        finished = self.heuristic.finish(self.level, labels, rng)
        if finished is None:
            return None
        return Member(self.level.cost(finished), finished)

    def _run(self, rng: np.random.Generator) -> Member | None:
        return self._finished(self.heuristic.start(self.level, rng), rng)

    def _newcomer(self, rng: np.random.Generator) -> Member | None:
        found = self._finished(self.heuristic.varied(self.level, rng), rng)
        if found is None or found.cost > self.cost + PROMISING * abs(self.cost):
            return found
        child = self._recombined([found.labels], rng)
        return child if child is not None and child.cost < found.cost else found

    def _recombined(self, parents: list[Index], rng: np.random.Generator) -> Member | None:
        heuristic = self.heuristic.reheated(rng) if self._explored else self.heuristic
        labels = heuristic.recombine(self.level, parents, rng)
        return None if self._deadline.passed else self._finished(labels, rng)


def _distance(one: Index, other: Index) -> float:
    """Return about what share of the vertices must move to turn one partition into the other."""
    step = 1 + len(one) // SAMPLE
    one, width = one[::step].astype(np.int64), int(other.max()) + 1
    cells, counts = np.unique(one * width + other[::step], return_counts=True)
    np.maximum.at(kept := np.zeros(one.max() + 1), cells // width, counts)
    return float(1 - kept.sum() / len(one))
