"""Independent runs on one level, and their recombination."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from graphsub.kernels.search.rows import Index
from graphsub.partition.search.level import Level
from graphsub.partition.search.strategy import Strategy
from graphsub.runtime import Deadline, parallel_map, thread_count

# Below this many vertices and arcs, threads cost more than they save.
THREADED_WORK = 20_000
# A start that costs this many times the best after a V-cycle gets no other.
HOPELESS = 1.03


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
        strategy: Strategy,
        rng: np.random.Generator,
        deadline: Deadline,
        advance: Callable[[int], None],
    ) -> None:
        self.level, self._strategy, self._rng = level, strategy, rng
        self._deadline, self._advance = deadline, advance
        self.members: list[Member] = []
        self.runs: list[Index] = []

    @property
    def cost(self) -> float:
        return self.members[0].cost if self.members else np.inf

    def add(self, labels: Index, *, cycles: int = 1) -> None:
        """Take in `labels`, repaired if need be, after up to so many V-cycles."""
        found = self._finished(labels.copy(), self._rng)
        for _ in range(cycles):
            if found is None or self._deadline.passed:
                break
            cycled = self._recombined([found.labels], self._rng)
            found = cycled if cycled is not None and cycled.cost < found.cost else found
            if found.cost > HOPELESS * self.cost:
                break
        self._keep([found])

    def start(self, count: int) -> None:
        """Make `count` independent runs."""
        found = self._all([self._run] * count)
        self.runs += [member.labels for member in found if member is not None]
        self._keep(found)

    def recombine(self, *, fresh: bool = False) -> None:
        """Breed two children. Each replaces its first parent unless it is worse.

        The best member meets the runner-up or a `fresh` run, and two others meet at random.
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
        if fresh:
            jobs[0] = partial(self._refreshed, members[0])
        for (parent, _), child in zip(pairs, self._all(jobs), strict=False):
            if child is not None and child.cost <= members[parent].cost:
                members[parent] = child
        self._keep([])

    def _keep(self, found: Sequence[Member | None]) -> None:
        self.members += [member for member in found if member is not None]
        self.members.sort(key=lambda member: member.cost)

    def _all(self, jobs: Sequence[Job]) -> list[Member | None]:
        """Run the jobs, but none after the deadline once there is a partition to return."""
        calls = [
            partial(job, rng) for job, rng in zip(jobs, self._rng.spawn(len(jobs)), strict=True)
        ]
        width = thread_count() if self.level.work > THREADED_WORK else 1
        found: list[Member | None] = []
        for at in range(0, len(calls), width):
            if self._deadline.passed and (self.members or any(found)):
                break
            batch = calls[at : at + width]
            found += parallel_map(lambda call: call(), batch)
            self._advance(len(batch))
        return found

    def _finished(self, labels: Index, rng: np.random.Generator) -> Member | None:
        finished = self._strategy.finish(self.level, labels, rng)
        if finished is None:
            return None
        return Member(self._strategy.cost(self.level, finished), finished)

    def _run(self, rng: np.random.Generator) -> Member | None:
        return self._finished(self._strategy.start(self.level, rng), rng)

    def _refreshed(self, best: Member, rng: np.random.Generator) -> Member | None:
        if (run := self._run(rng)) is None:
            return None
        parents = sorted([best, run], key=lambda member: member.cost)
        child = self._recombined([parent.labels for parent in parents], rng)
        return child if child is not None and child.cost < run.cost else run

    def _recombined(self, parents: list[Index], rng: np.random.Generator) -> Member | None:
        labels = self._strategy.recombine(self.level, parents, rng)
        return None if self._deadline.passed else self._finished(labels, rng)
