"""How hard to try: the efforts as data, and the options of one run."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import NamedTuple, Self

from graphsub.arrays import Ints
from graphsub.errors import InputError, check_choice, flag, whole_number
from graphsub.partition.problem import Problem
from graphsub.partition.proofs.files import refuse_unprovable
from graphsub.runtime import Deadline

METHODS = "auto", "gsa", "knapsack", "lemma1", "exact"
Progress = Callable[[float, float | None], None]


class Rounds(NamedTuple):
    """The independent runs of a search, and the rounds of two children that follow."""

    runs: int
    least: int = 0
    most: int = 0  # under a linear cost, and for as long as each gains


class ByInput(NamedTuple):
    """A setting for graphs of even degrees, for those of skewed degrees, and for hypergraphs."""

    meshes: float
    networks: float
    nets: float


@dataclass(frozen=True)
class Effort:
    """How much of each step is done. All of it is counted and none timed, so results repeat."""

    name: str
    rounds: Mapping[str, Rounds]  # by plan of the search
    bisection_tries: int
    sweeps: int  # of annealing on a level, at most
    passes: float  # over a level's arcs that its annealing may take
    net_passes: float  # the same over pins, of whose moves many change nothing
    volume_passes: float  # in their place, for the one V-cycle on nets that stem from a graph
    least_steps: float  # of annealing, which even a tiny level gets
    district_work: float  # of annealing connected clusters within narrow bounds
    candidates: int  # from Leiden, for one run
    mutants: int  # in one recombination of Leiden's partitions
    rough_ratio: float  # a rough start is refined if it cuts less than this times the best
    rough_cycles: int  # V-cycles for each; with none it is refined on the finest level
    whole_gsa_work: float  # up to this, GSA runs on the whole graph and not a contracted one
    communities: ByInput  # the share of runs that coarsen inside them
    contest: ByInput  # the work of a run's rivals on a coarse level, in finest levels
    heat: float = 1.0  # times the usual first temperature
    flows: bool = False
    # A run's time grows about as the root of its cut. So where demands multiply a mesh's cut by r,
    # there are at most this many runs and children over the root of r.
    jobs_under_demands: float = math.inf
    # Without size bounds a least cut peels off single vertices, and further runs gain little.
    # Together they get this much work, in vertices and arcs.
    work_without_sizes: float = math.inf
    # On a signed graph of more vertices and arcs than this, the runs and children get fewer.
    signed_work: float = math.inf
    # A larger graph under size bounds alone gets the `lighter` effort.
    plain_work: float = math.inf
    retries: int = 3  # while nothing feasible is known; each works twice as hard on narrow bounds
    exhaustive: bool = False  # whether to search even after the knapsack, and until a time limit

    def lighter(self) -> Self:
        """Return two shorter runs and two children, which on a large graph lose about 1%."""
        return replace(
            self,
            rounds={**self.rounds, "cut": Rounds(2, 1, 1)},
            passes=0.6 * self.passes,
            sweeps=int(0.6 * self.sweeps),
            contest=ByInput._make(work / 2 for work in self.contest),
            rough_cycles=1,
        )

    def scaled(self, share: float) -> Self:
        """Return the effort with this share of its runs and rounds, and at last of one run."""
        if share >= 1:
            return self
        rounds = {
            plan: Rounds(max(1, int(share * runs)), int(share * least), int(share * most))
            for plan, (runs, least, most) in self.rounds.items()
        }
        return replace(self, rounds=rounds, candidates=self.candidates if share > 1 / 6 else 1)


FAST = Effort(
    "fast",
    {"few": Rounds(6, 4, 12)}
    | dict.fromkeys(["cut", "nets", "volume", "districts", "communities"], Rounds(1)),
    bisection_tries=5,
    sweeps=40,
    passes=1.5,
    net_passes=22,
    volume_passes=22,
    least_steps=3000,
    district_work=5e6,
    candidates=1,
    mutants=0,
    rough_ratio=1.15,
    rough_cycles=0,
    whole_gsa_work=0,
    communities=ByInput(0, 1, 1),
    contest=ByInput(0, 0, 1),
)
DEFAULT = Effort(
    "default",
    {
        "few": Rounds(32, 45, 135),
        "cut": Rounds(4, 1, 3),
        "nets": Rounds(2, 1, 1),
        "volume": Rounds(1),
        "districts": Rounds(14, 2, 6),
        "communities": Rounds(4, 2),
    },
    bisection_tries=6,
    sweeps=120,
    passes=4,
    net_passes=9,
    volume_passes=36,
    least_steps=6000,
    district_work=3e6,
    candidates=3,
    mutants=2,
    rough_ratio=2,
    rough_cycles=3,
    whole_gsa_work=4e6,
    communities=ByInput(0, 1, 1),
    contest=ByInput(0.4, 0.4, 0.4),
    plain_work=1e5,
    jobs_under_demands=13,
    work_without_sizes=2e6,
    signed_work=1.5e5,
)
STRONG = Effort(
    "strong",
    {
        "few": Rounds(100, 200, 600),
        "cut": Rounds(8, 4, 12),
        "nets": Rounds(8, 4, 12),
        "volume": Rounds(8, 4, 12),
        "districts": Rounds(16, 10, 30),
        "communities": Rounds(16, 20),
    },
    bisection_tries=8,
    sweeps=350,
    passes=12,
    net_passes=30,
    volume_passes=160,
    least_steps=30_000,
    district_work=6e6,
    candidates=4,
    mutants=4,
    rough_ratio=2,
    rough_cycles=3,
    whole_gsa_work=math.inf,
    communities=ByInput(0.4, 0.75, 0.75),
    contest=ByInput(0.5, 0.5, 1),
    flows=True,
    retries=4,
    exhaustive=True,
)
EFFORTS = {effort.name: effort for effort in (FAST, DEFAULT, STRONG)}


@dataclass(frozen=True, eq=False)
class Options:
    """How hard to try, and from where."""

    method: str = "auto"
    effort: Effort = DEFAULT
    seed: int = 0
    deadline: Deadline = field(default_factory=Deadline)
    progress: Progress | None = None
    certify: bool = False
    start: Ints | None = None  # labels in 0..k-1, which may break demands and leave clusters empty
    on_bound: Callable[[float, float], None] | None = None  # hears (cost, bound) while certifying
    proof: PathLike[str] | str | None = None  # where to write one; it comes with `certify`
    seeks_bound: bool = False  # whether to spend a little on the bound even without `certify`
    on_miss: Callable[[Ints], None] | None = None  # hears the labels that a failed search came to

    def searching(self) -> Self:
        """Return the options for the search, which leaves some of the time to the bound."""
        return self.sharing(0.5 if self.certify else 0.85 if self.seeks_bound else 1)

    def sharing(self, share: float) -> Self:
        """Return the options with this share of the time that is left."""
        return replace(self, deadline=self.deadline.part(share))


def resolve_options(
    problem: Problem,
    *,
    method: str = "auto",
    effort: str = "default",
    seed: int = 0,
    time_limit: float | None = None,
    progress: Progress | None = None,
    certify: bool | None = False,
    proof: PathLike[str] | str | None = None,
) -> Options:
    """Check the arguments of `cluster` that say how to solve `problem`.

    With ``certify=None`` the bound gets a small amount of work, unless the effort is fast.
    """
    if method not in METHODS:
        raise InputError(f"unknown method {method!r}; the methods are {', '.join(METHODS)}")
    check_choice(effort, "effort", list(EFFORTS))
    if progress is not None and not callable(progress):
        raise InputError(f"progress must be a callable that takes (done, total): {progress!r}")
    if proof is not None:
        refuse_unprovable(problem, proof)
    return Options(
        method,
        EFFORTS[effort],
        whole_number(seed, "seed"),
        Deadline(time_limit),
        progress,
        (certify is not None and flag(certify, "certify")) or proof is not None,
        problem.setting.start,
        proof=proof,
        seeks_bound=certify is None and effort != "fast",
    )
