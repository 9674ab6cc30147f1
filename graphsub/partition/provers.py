"""The one table of provers: which runs at which stage, in what order, and with how much work."""

import contextlib
import math
from collections.abc import Callable
from os import PathLike
from typing import NamedTuple

import numpy as np

from graphsub.errors import InputError, warn
from graphsub.partition.bounds import (
    cycle_packing,
    one_pass,
    spanning_tree,
    spectral,
    tree_packing,
    triangles,
)
from graphsub.partition.bounds.tree_packing import THREADED_COST, TREES_A_ROUND, tree_cost
from graphsub.partition.cost import Shape
from graphsub.partition.exact import (
    branch_and_bound,
    branching,
    cut_enumeration,
    integer_program,
    packing,
    subset_dp,
)
from graphsub.partition.incumbent import Incumbent
from graphsub.partition.model import Feature, Model
from graphsub.partition.proofs.checker import MOST_DENSE_ROWS, MOST_LABELS, round_down
from graphsub.partition.proofs.files import save
from graphsub.partition.proofs.ledger import Ledger
from graphsub.partition.prover import Budget, OutOfTime, Prover, TooLarge
from graphsub.rounding import relative_gap
from graphsub.runtime import Deadline

SUBSETS, BRANCHING, LISTING = subset_dp.PROVER, branching.PROVER, cut_enumeration.PROVER
PROGRAM, PACKING, ONE_PASS = integer_program.PROVER, packing.PROVER, one_pass.PROVER
TREES, TRIANGLES, KNAPSACK = tree_packing.PROVER, triangles.PROVER, spanning_tree.PROVER
CYCLES = cycle_packing.PROVER
ROUGH_TREES, CASES = tree_packing.ROUGH, branch_and_bound.PROVER
# The limits of the exact methods.
MOST_ELEMENTS, MOST_BRANCHING_VERTICES, MOST_VARIABLES = 18, 64, 100_000


class Turn(NamedTuple):
    """`prover` runs on the models that it accepts, up to so many `vertices`, and `when` says so."""

    prover: Prover
    vertices: float = math.inf
    work: float | Callable[[Model], float] = math.inf
    share: float = 1.0  # of the time that is left
    when: Callable[[Model], bool] = lambda model: True
    until_time_limit: bool = False  # whether a time limit, if there is one, replaces the work

    def takes(self, model: Model) -> bool:
        return model.n <= self.vertices and self.prover.accepts(model) and self.when(model)


def _trees(work: float, fewest: int, most: int) -> Callable[[Model], float]:
    """Return `work`, or what the `fewest` or `most` trees over the whole graph take."""

    def clipped(model: Model) -> float:
        one = tree_cost(model.function._edges())
        return float(np.clip(work, fewest * one, most * one))

    return clipped


def _is_spread_out(model: Model) -> bool:
    """Whether a demand keeps vertices out of one cluster. If none does, the cheap cuts decide."""
    return bool(model.features & {Feature.SIZES, Feature.EACH, Feature.FIXED, Feature.HOME})


def _is_beyond_the_paper(model: Model) -> bool:
    return not model.is_papers


def _has_sizes(model: Model) -> bool:
    return model.loads.has_sizes


def _has_sizes_and_is_small(model: Model) -> bool:
    small = 3 * TREES_A_ROUND * tree_cost(model.function._edges()) <= 6e6
    return model.loads.has_sizes and (small or Feature.NETS in model.features)


def _is_signed(model: Model) -> bool:
    return Feature.SIGNED in model.features


def _is_ratio(model: Model) -> bool:
    return model.cost.shape is Shape.RATIO


def _has_few_flows(model: Model) -> bool:
    return model.n * tree_cost(model.function._edges()) < 6e8


def _has_few_variables(model: Model) -> bool:
    return integer_program.variable_count(model) <= MOST_VARIABLES


def _by_checked_steps(dense_rows: float, when: Callable[[Model], bool]) -> list[Turn]:
    """Go on to branch and bound once the trees stall, and back to them if that gives up."""
    return [
        Turn(ROUGH_TREES, work=_trees(2e9, 48, 4000), share=0.25, when=when),
        Turn(spectral.BALANCED, dense_rows, 600),
        Turn(ROUGH_TREES, work=_trees(7e9, 96, 20_000), when=when, until_time_limit=True),
        Turn(CASES, work=6e9, when=when, until_time_limit=True),
        Turn(TREES, work=_trees(7e9, 96, 20_000), when=when, until_time_limit=True),
    ]


STAGES = {
    # After the search.
    "finish": [Turn(SUBSETS, 12)],
    "exact": [
        Turn(SUBSETS, 15),
        Turn(BRANCHING, MOST_BRANCHING_VERTICES, 3e7),
        Turn(LISTING, work=2e8),
        Turn(SUBSETS, MOST_ELEMENTS),
        Turn(ONE_PASS),
        Turn(CYCLES, work=2e7),
        Turn(ROUGH_TREES, work=_trees(0, 8000, 8000), share=0.5, when=_is_spread_out),
        Turn(CASES, when=_is_spread_out),
        Turn(TRIANGLES, triangles.MOST_VERTICES, 1e5, until_time_limit=True),
        Turn(TREES, work=_trees(0, 50_000, 50_000), when=_is_spread_out),
        Turn(PROGRAM, when=_has_few_variables),
        Turn(BRANCHING, MOST_BRANCHING_VERTICES, when=_is_ratio),
        # This tells apart what HiGHS cannot, as where weights span many orders of magnitude.
        Turn(BRANCHING, MOST_BRANCHING_VERTICES, 1e9),
    ],
    # While no feasible partition is known.
    "settle": [
        Turn(SUBSETS, 12),
        Turn(PACKING, work=2e6),
        Turn(SUBSETS, MOST_ELEMENTS),
        Turn(BRANCHING, MOST_BRANCHING_VERTICES, 1e8),
        Turn(PROGRAM, work=3e6),
    ],
    # The bound, by effort or as certify asks.
    "fast": [Turn(ONE_PASS), Turn(CYCLES, work=3e5)],
    "default": [
        Turn(ONE_PASS),
        Turn(CYCLES, work=3e6),
        Turn(spectral.BY_MASS, 200),
        Turn(BRANCHING, 40, 2e6, 0.3, _is_beyond_the_paper),
        Turn(TREES, work=_trees(6e6, 0, 240), share=0.25, when=_is_spread_out),
        Turn(spectral.BALANCED, 200, 40),
        Turn(KNAPSACK, when=_has_sizes_and_is_small),
    ],
    "strong": [
        Turn(ONE_PASS),
        Turn(CYCLES, work=2e8),
        Turn(TRIANGLES, 100, 2e4, when=_is_signed),
        Turn(spectral.BY_MASS, 600),
        Turn(BRANCHING, 64, 1e7, 0.3, _is_beyond_the_paper),
        Turn(TREES, work=_trees(6e7, 96, 2000), share=0.25, when=_is_spread_out),
        Turn(spectral.BALANCED, 600, 120),
        Turn(KNAPSACK, when=_has_sizes),
    ],
    # What the command adds to those, unless it is told not to.
    "unasked": [
        Turn(spectral.BY_MASS, 1200),
        Turn(ROUGH_TREES, work=_trees(2e8, 0, 3000), when=_is_spread_out),
        Turn(spectral.BALANCED, 1200, 80),
        Turn(ROUGH_TREES, work=_trees(7.5e8, 0, 3000), when=_is_spread_out),
    ],
    "certify": [
        Turn(ONE_PASS),
        Turn(CYCLES, work=1e9),
        Turn(SUBSETS, 14),
        Turn(spectral.BY_MASS),
        Turn(TRIANGLES, work=1e5, until_time_limit=True),
        Turn(BRANCHING, 64, 2e8, 0.3),
        Turn(LISTING, work=2e8, when=_has_few_flows),
        *_by_checked_steps(math.inf, _is_spread_out),
        Turn(KNAPSACK, when=_has_sizes),
    ],
    # Only these leave steps that a proof file can hold.
    "proof": _by_checked_steps(MOST_DENSE_ROWS, lambda model: True),
}


def prove(best: Incumbent, stage: str, deadline: Deadline) -> None:
    """Give each prover of `stage` its turn, until `best` is proved or, to settle, feasible.

    Ctrl-C acts as the time limit while a partition is being certified or proved optimal.
    """
    asked, model, limits = stage in ("certify", "exact", "proof"), best.model, []
    try:
        for turn in STAGES[stage]:
            if best.proved or (stage == "settle" and best.labels is not None):
                break
            ready = best.labels is not None or not turn.prover.needs_partition
            in_time = turn.prover in (ONE_PASS, CYCLES) or not deadline.passed
            if not (ready and in_time and turn.takes(model)):
                continue
            work = turn.work(model) if callable(turn.work) else turn.work
            work = math.inf if turn.until_time_limit and deadline.remaining < math.inf else work
            try:
                with contextlib.suppress(OutOfTime):
                    turn.prover.run(best, Budget(work, deadline.part(turn.share), asked))
            except TooLarge as limit:
                limits.append(limit)
    except KeyboardInterrupt:
        if not (asked or stage == "unasked") or best.labels is None:
            raise
        deadline.cancel()
        what = "the exact method" if stage == "exact" else "certifying"
        warn(f"{what} was interrupted; this is the best partition and bound so far")
    if asked and limits and not best.proved:
        warn(f"{limits[0]}, so this input gets a weaker bound")


def bound(best: Incumbent, stage: str, deadline: Deadline) -> None:
    """Like `prove`. A small input's default bound takes milliseconds, so no time limit stops it."""
    small = tree_cost(best.model.function._edges()) <= THREADED_COST
    if small and stage != "fast" and deadline.remaining < 0.1:
        stage, deadline = "default", Deadline()
    prove(best, stage, deadline)


def write_proof(best: Incumbent, path: PathLike[str] | str, deadline: Deadline) -> None:
    """Write the steps so far. Where other provers did better, first catch up with them."""
    ledger, known = Ledger.of(best), best.bound
    best.bound = ledger.per_weight * round_down(ledger.bound)
    if best.bound < known:
        prove(best, "proof", deadline)
    if relative_gap(known, best.bound) > 1e-6:
        warn(
            f"the proof shows a cut weight of at least {round_down(ledger.bound):.12g}; the bound "
            "that is reported comes from a method that a proof cannot hold"
        )
    best.raise_bound(known)
    save(ledger, path)


def check_exact_size(model: Model) -> None:
    """Refuse what no exact method of unlimited work takes."""
    exact = SUBSETS, BRANCHING, PROGRAM, CASES
    if any(x.prover in exact and x.work == math.inf and x.takes(model) for x in STAGES["exact"]):
        return
    if PROGRAM.accepts(model) and model.cost.shape is Shape.LINEAR and _is_spread_out(model):
        limit = (
            f"graphs with (n + m) k up to {MOST_VARIABLES:,}, or up to "
            f"{tree_packing.MOST_CASE_VARIABLES:,} with k up to {MOST_LABELS}, and this request "
            f"has {integer_program.variable_count(model):,}"
        )
    elif PROGRAM.accepts(model):
        size = "k n (n - 1) / 2" if model.cost.shape is Shape.QUADRATIC else "(n + m) k"
        variables = integer_program.variable_count(model)
        limit = f"graphs with {size} up to {MOST_VARIABLES:,}, and this request has {variables:,}"
    elif BRANCHING.accepts(model):
        limit = (
            f"at most {MOST_BRANCHING_VERTICES} vertices for this objective, and this graph has "
            f"{model.n}"
        )
    else:
        limit = (
            f"at most {MOST_ELEMENTS} elements for this function and objective, and there are "
            f"{model.n}"
        )
    raise InputError(
        f"method exact takes {limit}; method auto gives a partition with a bound at any size"
    )
