import numpy as np
import pytest

import graphsub as gs
from tests.reference import KINDS, subsets


def random_family(rng, n):
    """A family, and the same family as a plain test on sets."""
    b, weights = int(rng.integers(1, 4)), rng.integers(0, 5, n)
    budget, groups, t = int(rng.integers(1, 7)), rng.integers(0, 2, n), rng.choice([0.6, 0.9, 1])
    members = [set(np.flatnonzero(groups == g).tolist()) for g in set(groups)]
    banned = set(rng.choice(n, 2, replace=False).tolist())

    def apart(s):
        return not banned <= s

    choices = [
        (gs.Cardinality(b), lambda s: len(s) <= b),
        (gs.Knapsack(weights, budget), lambda s: weights[list(s)].sum() <= budget),
        (gs.GroupFamily(groups, t), lambda s: any(len(g - s) / len(g) >= t for g in members)),
        (gs.Predicate(apart), apart),
    ]
    (one, in_one), (other, in_other) = (choices[i] for i in rng.choice(4, 2, replace=False))
    return [
        (one, in_one),
        (in_one, in_one),
        (one | other, lambda s: in_one(s) or in_other(s)),
        (in_other & one, lambda s: in_one(s) and in_other(s)),
    ][rng.integers(4)]


@pytest.mark.parametrize("kind", [*KINDS, "flows"])
def test_matches_enumeration(kind, request):
    if kind == "flows":
        kind = "graph"
        request.getfixturevalue("eager_flows")
    binding = 0
    for seed in range(400 if kind == "graph" else 100):
        rng = np.random.default_rng(seed)
        n = int(rng.choice([2, 3, 5, 7, 8, 9]))
        f, value = KINDS[kind](rng, n)
        family, allowed = random_family(rng, n)
        values = {s: value(s) for s in subsets(n)}
        feasible = [v for s, v in values.items() if allowed(s)]
        if not feasible:
            with pytest.raises(gs.InfeasibleError, match="no single element"):
                gs.minimize_hereditary(f, family)
            continue
        result = gs.minimize_hereditary(f, family)
        chosen = frozenset(result.subset.tolist())
        slack = 1e-9 if kind == "gaussian" else 0
        assert allowed(chosen)
        assert result.value == pytest.approx(values[chosen], rel=1e-12, abs=slack)
        assert result.value == pytest.approx(min(feasible), rel=1e-12, abs=slack)
        binding += min(feasible) > min(values.values()) + slack
    assert binding >= 5


def test_rounding_does_not_keep_a_set_out_of_a_knapsack():
    path = gs.CutFunction.from_edges(7, [(v, v + 1) for v in range(6)], [5, 5, 1, 5, 5, 5])
    assert gs.minimize_hereditary(path, gs.Knapsack([0.1] * 7, 0.3)).value == 1
    assert gs.minimize_hereditary(path, gs.Knapsack([0.1] * 7, 0.2999999)).value == 5
    assert gs.minimize_hereditary(path, gs.Knapsack([1e15] * 7, 3e15 - 1)).value == 5


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: gs.Cardinality(-1), "whole number"),
        (lambda: gs.Knapsack([1, -1, 1], 2), "negative weight"),
        (lambda: gs.Knapsack([1, 1], 2), "2 weights for 3 elements"),
        (lambda: gs.Knapsack({0: 1, 1: 1, 2: 1}, 2), "in element order, got a dict"),
        (lambda: gs.GroupFamily([0, 0, 1], 1.5), "from 0 to 1"),
        (lambda: gs.Union(), "at least one family"),
        (lambda: 3, "a hereditary family is"),
    ],
)
def test_bad_families_are_named(make, message):
    path = gs.CutFunction.from_edges(3, [(0, 1), (1, 2)])
    with pytest.raises(gs.InputError, match=message):
        gs.minimize_hereditary(path, make())
