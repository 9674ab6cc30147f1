"""Clusters within size bounds, with or without the group constraint."""

import logging
import math
import time
from collections.abc import Callable
from weakref import WeakKeyDictionary

import numpy as np

from graphsub.arrays import Ints
from graphsub.constraints.groups import Quotas
from graphsub.constraints.sizes import SizeBounds, fitting_groups
from graphsub.errors import InfeasibleError
from graphsub.functions.oracle import SetFunction
from graphsub.partition.search.bounded_search import Search, cap_profiles
from graphsub.partition.search.old_level import Level
from graphsub.partition.search.packing import pack
from graphsub.runtime import Deadline, parallel_map

logger = logging.getLogger(__name__)

# Up to this many vertices, refinement from many random starts does better than the engine.
SMALL = 64
# The hub's pull on each member, in mean degrees, is bisected between these powers of two.
WEAKEST_PULL, STRONGEST_PULL = -4.0, 2.0
NOTE_SECONDS = 10.0
PACKING_SECONDS = 10.0

# The latest partition of each function without groups. The constrained search begins with it, and
# whoever then asks what the constraint cost needs the very same one.
_latest: WeakKeyDictionary[SetFunction, tuple[object, Ints]] = WeakKeyDictionary()


def size_bounded(
    f: SetFunction,
    k: int,
    quotas: Quotas | None,
    sizes: SizeBounds,
    deadline: Deadline,
    seed: int,
    progress: Callable[[float, float | None], None] | None = None,
) -> Ints:
    """Return the labels of k clusters within `sizes` that meet `quotas`, at a low cut.

    Mt-KaHyPar partitions without the groups, and FM passes with V-cycles enforce what it cannot.
    If no group then reaches its quota, the nearest groups are repaired, and the cheapest is also
    tied to a hub, and merged, for the engine to partition anew.

    Notes
    -----
    Guarantee: none on the cut; this is a heuristic. The bounds and the quota always hold.
    Complexity: at most 8 engine calls, fewer on larger inputs, and near-linear refinement.
    The first feasible partition is found whatever the `deadline`.

    References
    ----------
    L. Gottesbüren et al., "Scalable high-quality hypergraph partitioning", ACM Trans. Algorithms
    20 (2024). C. Fiduccia and R. Mattheyses, "A linear-time heuristic for improving network
    partitions", Design Automation Conference (1982).

    Examples
    --------
    >>> import graphsub as gs
    >>> ring = gs.CutFunction.from_edges(6, [(v, (v + 1) % 6) for v in range(6)])
    >>> halves = SizeBounds(np.ones(6), least=3, most=3)
    >>> ring(size_bounded(ring, 2, None, halves, Deadline(), seed=0) == 0)
    2.0
    """
    if k == 1:
        return np.zeros(f.n, np.int64)
    run = _Run(Level.of(f, sizes.weights), k, sizes, deadline, progress)
    run.total = run.free_steps + (0 if quotas is None else run.group_steps)
    request = k, sizes.least, sizes.most, sizes.weights.tobytes(), seed
    known, labels = _latest.get(f, (None, np.empty(0, np.int64)))
    if known != request:
        labels = run.without_groups(np.random.default_rng([seed, 0]))
        if not run.cut_short:
            _latest[f] = request, labels
    if quotas is not None and quotas.witness(labels, k) is None:
        run.done = run.free_steps
        labels = run.with_groups(labels, quotas, np.random.default_rng([seed, 1]))
    if run.cut_short:
        logger.info("the time limit ended the search; this is the best partition found so far")
    if not sizes.holds(labels, k):
        raise RuntimeError("the size-bounded search broke a bound: this is a bug")
    if progress is not None:
        progress(run.total, run.total)
    return labels.copy()


class _Run:
    """One request: how much effort its size allows, and how much of that is spent."""

    def __init__(
        self,
        level: Level,
        k: int,
        sizes: SizeBounds,
        deadline: Deadline,
        progress: Callable[[float, float | None], None] | None,
    ) -> None:
        self.level, self.k, self.sizes, self.deadline = level, k, sizes, deadline
        self._progress = progress
        self.done = self.total = 0
        self.cut_short = False
        self._engine_seconds, self._last_note = 0.0, time.monotonic()

        # Effort follows the input alone, never the clock, so that results repeat.
        work = level.volume * math.log2(k)
        self.uses_engine = level.n > max(SMALL, 2 * k)
        self.thorough = work < 1e5
        self.cycles = 0 if level.n <= SMALL else 3 if work < 2e6 else 1
        self.starts = int(np.clip(4e5 // level.volume, 1, 400)) if level.n <= 4 * SMALL else 0
        self.profiles = cap_profiles(k, sizes)
        self.restarts = int(np.clip(3e5 // work, len(self.profiles) if work < 1e6 else 1, 3))
        self.hubs, self.merges = (3, 2) if work < 1e5 else (1, 1) if work < 3e6 else (0, 1)
        self.shakes = int(np.clip(1.2e6 // level.volume, 2, 20 if level.n <= SMALL else 60))
        self.repairs = int(np.clip(5e5 // level.volume, 3, 40))
        if not self.uses_engine:
            self.restarts = self.hubs = self.merges = 0
            self.starts = max(1, self.starts)
        self.free_steps = self.restarts + 1 + self.shakes
        self.group_steps = self.hubs + self.merges + 1 + self.shakes

    def _step(self, search: Search, *, engine: bool = False) -> bool:
        """Report progress, and return whether another step is of use and has time."""
        if self._progress is not None:
            self._progress(self.done, self.total)
        if time.monotonic() - self._last_note > NOTE_SECONDS and self.done:
            logger.info("size-bounded search: %d of %d steps done", self.done, self.total)
            self._last_note = time.monotonic()
        self.done += 1
        self._engine_seconds = max(self._engine_seconds, search.engine_seconds)
        if search.best is None:
            return True
        # The engine cannot be interrupted, so it is not started when it would overrun.
        late = self.deadline.remaining <= (self._engine_seconds if engine else 0)
        self.cut_short |= late and search.cost > 0
        return not late and search.cost > 0

    def without_groups(self, rng: np.random.Generator) -> Ints:
        search = Search(self.level, self.k, self.sizes, rng, self.deadline, self.cycles)
        for turn in range(self.restarts):
            if self._step(search, engine=True):
                search.try_engine(self.profiles[turn % len(self.profiles)], thorough=self.thorough)
        if self._step(search):
            search.try_random(self.starts)
        self._shake(search)
        return self._finished([search])

    def with_groups(self, free: Ints, quotas: Quotas, rng: np.random.Generator) -> Ints:
        groups = fitting_groups(self.k, self.sizes, quotas)
        owners, _, held = quotas.occupied(free, self.k)
        missing = quotas.quotas.copy()
        np.minimum.at(missing, owners, quotas.quotas[owners] - held)
        groups = groups[np.argsort(missing[groups], kind="stable")]

        def begin(group: int, rng: np.random.Generator) -> Search:
            member, quota = quotas.group_of == group, int(quotas.quotas[group])
            search = Search(
                self.level, self.k, self.sizes, rng, self.deadline, self.cycles, member, quota
            )
            search.adopt_shape(free)
            if group == groups[0] or not self.deadline.passed:
                search.offer(free, cycles=min(1, self.cycles))
                search.try_random(self.starts // (8 if len(groups) > 1 else 1))
            return search

        nearest = groups[: self.repairs].tolist()
        searches = parallel_map(
            lambda pair: begin(*pair),
            zip(nearest, rng.spawn(len(nearest)), strict=True),
            threaded=self.level.volume > 20_000,
        )
        if all(search.best is None for search in searches):
            for group in groups[self.repairs :].tolist():
                searches.append(begin(group, rng))
                if searches[-1].best is not None:
                    break
            self._finished(searches)
        searches.sort(key=lambda search: search.cost)
        if len(searches) > 1 and self._step(searches[0]):
            for search in searches[:3]:
                search.try_random(self.starts)
                for _ in range(self.shakes // 8):
                    search.try_shaking()
        self._deepen(min(searches, key=lambda search: search.cost))
        return self._finished(searches)

    def _deepen(self, search: Search) -> None:
        weak, strong = WEAKEST_PULL, STRONGEST_PULL
        for _ in range(self.hubs):
            if self._step(search, engine=True):
                pull = (weak + strong) / 2
                weak, strong = (weak, pull) if search.try_hub(2**pull) else (pull, strong)
        for _ in range(self.merges):
            if self._step(search, engine=True):
                search.try_affinity()
        self._shake(search)

    def _shake(self, search: Search) -> None:
        for _ in range(self.shakes):
            if self._step(search):
                search.try_shaking()

    def _finished(self, searches: list[Search]) -> Ints:
        """Return the best labels, and pack the vertex weights exactly if no search has any."""
        self.cut_short |= self.deadline.passed
        settled, patience = True, Deadline(PACKING_SECONDS)
        for search in searches:
            if any(other.best is not None for other in searches):
                break
            member = search.level.members > 0
            labels, decided = pack(self.k, self.sizes, member, search.quota, patience.remaining)
            settled &= decided
            if labels is not None:
                search.offer(labels)
        best = min(searches, key=lambda search: search.cost).best
        if best is None:
            verdict = "there is no way" if settled else "the search found no way"
            quota = " with a group's quota in one" if searches[0].quota else ""
            raise InfeasibleError(
                f"{verdict} to pack these vertex weights, {self.sizes.weights.sum():.12g} in all, "
                f"into {self.k} clusters of size {self.sizes.least:.12g} to {self.sizes.most:.12g}"
                f"{quota}; widen the bounds"
            )
        return best
