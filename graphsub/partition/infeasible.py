"""What to say when no partition was found: that there is none, and why, or only that."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from graphsub.errors import InfeasibleError, InputError
from graphsub.partition.bounds.exact import check_exact_size, solve_exactly
from graphsub.partition.conflicts import Ties, names_of
from graphsub.partition.problem import Options, Problem
from graphsub.runtime import Deadline

# The seconds that may go into settling feasibility, and then into narrowing a conflict down.
SETTLING_SECONDS, NARROWING_SECONDS = 10.0, 2.0
# The colouring is tried on at most this many blocks, which also limits its recursion.
MOST_BLOCKS = 500


def is_within_reach(problem: Problem) -> bool:
    """Whether the exact methods take `problem`."""
    try:
        check_exact_size(problem)
    except InputError:
        return False
    return True


def there_is_none(problem: Problem, deadline: Deadline) -> InfeasibleError:
    """Return the error for a problem proved infeasible, less the demands that play no part."""
    options = Options(deadline=Deadline(min(NARROWING_SECONDS, deadline.remaining)))

    def narrowed(smaller: Problem) -> Problem:
        if options.deadline.passed or not is_within_reach(smaller):
            return problem
        labels, bound = solve_exactly(smaller, options, None, -math.inf)
        return smaller if labels is None and bound == math.inf else problem

    for kind in problem.demands:
        problem = narrowed(problem.without(kind))
    for sets in problem.together:
        problem = narrowed(replace(problem, together=_but(problem.together, sets)))
    for sets in problem.apart:
        problem = narrowed(replace(problem, apart=_but(problem.apart, sets)))
    clusters = "clusters" if problem.k is None else f"{problem.k} clusters"
    demands = "; ".join(_in_words(problem)) or "each with a vertex that has edges"
    return InfeasibleError(f"there is no way to pack the vertices into {clusters} with: {demands}")


def _but(sets: tuple[np.ndarray, ...], dropped: np.ndarray) -> tuple[np.ndarray, ...]:
    return tuple(one for one in sets if one is not dropped)


def _in_words(problem: Problem) -> Iterator[str]:
    if (quotas := problem.quotas) is not None:
        yield f"{'every' if quotas.require_all else 'some'} group's share in one cluster"
    if (sizes := problem.sizes) is not None:
        span = f"sizes from {sizes.least.min():.12g} to {sizes.most.max():.12g}"
        span = span if sizes.uniform else "the sizes given for each cluster"
        yield span + f", where the vertices weigh {sizes.weights.sum():.12g}" * sizes.weighted
    for word, sets in ("together", problem.together), ("apart", problem.apart):
        yield from (f"{names_of(problem, members)} {word}" for members in sets[:6])
        if len(sets) > 6:
            yield f"{len(sets) - 6} more lists {word}"
    if problem.fixed is not None:
        yield f"{names_of(problem, np.flatnonzero(problem.fixed >= 0))} fixed"
    if problem.connected:
        yield "every cluster connected"


def refuse_uncolourable(problem: Problem, deadline: Deadline) -> None:
    """Refuse by name vertices that k clusters cannot keep apart, if a short search proves it."""
    if problem.k is None or not problem.apart:
        return
    sets = list(problem.apart)
    if problem.fixed is not None:  # one vertex fixed in each cluster: these are apart too
        clusters, first = np.unique(problem.fixed, return_index=True)
        sets.append(first[clusters >= 0])
    if sum(len(members) ** 2 for members in sets) > MOST_BLOCKS**2:
        return
    blocks, neighbours = Ties(problem).blocks, defaultdict[int, set[int]](set)
    for members in sets:
        for u, v in combinations(blocks[members].tolist(), 2):
            neighbours[u].add(v)
            neighbours[v].add(u)
    colouring = _Colouring(neighbours, problem.k, min(NARROWING_SECONDS, deadline.remaining))
    if not colouring.is_impossible(core := colouring.core(set(neighbours))):
        return
    for block in sorted(core):
        if block in core and colouring.is_impossible(smaller := colouring.core(core - {block})):
            core = smaller
    named = np.unique(np.concatenate(sets))
    names = names_of(problem, named[np.isin(blocks[named], list(core))], 12)
    raise InfeasibleError(
        f"there is no way to keep {names} apart as demanded with only {problem.k} clusters; "
        "raise k, or drop one of these demands"
    )


class _Colouring:
    """Backtracking that colours the most constrained block first."""

    def __init__(self, neighbours: dict[int, set[int]], k: int, seconds: float) -> None:
        self._neighbours, self._k, self._deadline = neighbours, k, Deadline(seconds)

    def core(self, blocks: set[int]) -> set[int]:
        """Drop the blocks with fewer than k neighbours, which can always be coloured last."""
        blocks, waiting = set(blocks), list(blocks)
        while waiting:
            block = waiting.pop()
            if block in blocks and len(around := self._neighbours[block] & blocks) < self._k:
                blocks.remove(block)
                waiting += around
        return blocks

    def is_impossible(self, blocks: set[int]) -> bool:
        """Whether it is proved that k colours do not suffice for `blocks`."""
        return len(blocks) <= MOST_BLOCKS and not self._may_extend({}, blocks)

    def _may_extend(self, colour: dict[int, int], left: set[int]) -> bool:
        if not left or self._deadline.passed:
            return True
        taken = {b: {colour[u] for u in self._neighbours[b] if u in colour} for b in left}
        block = max(left, key=lambda b: len(taken[b]))
        if not taken[block]:  # what is left does not touch what is coloured
            colour = {}
        tried = range(min(self._k, max(colour.values(), default=-1) + 2))
        return any(
            self._may_extend(colour | {block: c}, left - {block})
            for c in tried
            if c not in taken[block]
        )
