"""Every bound against enumeration, with weights from 1e-9 to 1e12 in one instance."""

import os
from itertools import combinations, product

import numpy as np
import pytest

import graphsub as gs

CASES = int(os.environ.get("GRAPHSUB_TEST_CASES", "25"))
LAST_DIGITS = 1e-13


def spread(rng, size):
    """Weights of a few very different sizes, with many ties."""
    levels = rng.choice([1e-9, 1e-3, 1.0, 1.0, 1e6, 1e12], 3)
    return rng.choice(levels, size) * rng.choice([0.5, 1, 1, rng.random() + 0.5], size)


def masks(n):
    return np.array(list(product((False, True), repeat=n)))


def check(found, least):
    slack = LAST_DIGITS * abs(least)
    assert found.lower_bound <= least + slack
    assert found.value <= least + slack or not found.optimal


def random_edges(rng, n, m):
    pairs = np.array(list(combinations(range(n), 2)))
    return pairs[rng.choice(len(pairs), m, replace=False)]


def test_one_heavy_edge_hides_no_minimum():
    heavy = gs.CutFunction.from_edges(5, [(2, 1)], [1e12])
    f = gs.Coverage(["d", "a", "ad", "b", "b"]) + heavy - [0, 1, 0.5, 0.5, 1]
    found = gs.minimize_submodular(f)
    assert found.value == found.lower_bound == -0.5


@pytest.mark.parametrize("kind", ["cut", "mixed", "oracle"])
def test_submodular_minimization(kind):
    for seed in range(CASES):
        rng = np.random.default_rng(seed)
        f = gs.CutFunction.from_edges(6, random_edges(rng, 6, 5), spread(rng, 5))
        if kind != "cut":
            f = f + spread(rng, 1)[0] * gs.ConcaveOverModular(spread(rng, 6))
        f = f + spread(rng, 6) * rng.choice([-1, -1, 1], 6)
        least = min(map(f, masks(6)))
        found = gs.minimize_submodular(gs.OracleFunction(6, f) if kind == "oracle" else f)
        check(found, least)
        assert found.optimal
        check(gs.minimize_submodular(f, time_limit=0), least)
        check(gs.approximate_minimize(f), least)


def test_rounding_that_cannot_be_resolved_stays_a_gap():
    rng = np.random.default_rng(0)
    cut = gs.CutFunction.from_edges(40, [(v, v + 1) for v in range(39)], rng.random(39))
    weights = rng.random(40)
    zero = gs.minimize_submodular(gs.ConcaveOverModular(weights, lambda z: z) - weights)
    assert -1e-10 < zero.lower_bound < zero.value <= 0
    assert gs.minimize_submodular(gs.OracleFunction(40, cut)).optimal


@pytest.mark.parametrize("family", [gs.PerfectMatchings, gs.EdgeCovers, gs.SpanningTrees])
def test_bounds_and_factors_over_families(family):
    import igraph

    feasible = family(igraph.Graph.Full_Bipartite(3, 3))
    members = [mask for mask in masks(9) if feasible._contains(mask)]
    for seed in range(CASES):
        rng = np.random.default_rng(seed)
        f = gs.Modular(spread(rng, 9))
        if seed % 2:
            f = f + gs.ClassCost(spread(rng, 9), rng.integers(-1, 2, 9), "sqrt")
        least, found = min(map(f, members)), gs.approximate_minimize(f, feasible=feasible)
        check(found, least)
        assert found.value <= gs.curvature_bound(f) * least * (1 + 1e-9)


@pytest.mark.parametrize("oracle", [False, True])
@pytest.mark.parametrize("method", ["proximal", "exact"])
def test_cooperative_cuts(oracle, method):
    for seed in range(CASES):
        rng = np.random.default_rng(seed)
        shape = ["sqrt", "log1p", gs.TwoPiece(spread(rng, 1)[0], 0.1)][seed % 3]
        cost = gs.ClassCost(spread(rng, 10), rng.integers(-1, 2, 10), shape)
        prices = spread(rng, 6) * rng.choice([-1, 1], 6) if seed % 4 == 0 else None
        f = gs.CooperativeCut.from_edges(
            6,
            random_edges(rng, 6, 10),
            gs.OracleFunction(10, cost) if oracle else cost,
            prices,
            directed=seed % 5 == 0,
        )
        ends = (0, 5) if seed % 2 else ()
        sides = [x for x in masks(6)[1:-1] if not ends or (x[0] and not x[5])]
        found = gs.cooperative_cut(f, *ends, method=method)
        check(found, min(map(f, sides)))
        assert found.optimal or method != "exact" or prices is not None


def test_a_gain_behind_a_heavy_edge_is_not_rounded_up_into_a_proof():
    cost = gs.LabelCount([0, 1, 1, 2], [1e12, 7e-5, 9e-5])
    f = gs.CooperativeCut.from_edges(
        4, [(1, 2), (0, 1), (0, 1), (2, 3)], gs.OracleFunction(4, cost)
    )
    check(gs.cooperative_cut(f, 0, 3, method="proximal"), 7e-5)
    assert gs.cooperative_cut(f, 0, 3).value == 7e-5
