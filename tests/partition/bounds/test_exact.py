import networkx as nx
import numpy as np
import pytest

import graphsub as gs
from graphsub.constraints.groups import resolve_quotas
from graphsub.constraints.sizes import SizeBounds
from graphsub.partition.bounds import exact
from graphsub.partition.knapsack.extreme_knapsack import Bounded
from graphsub.partition.splits import partition_cost
from graphsub.runtime import Deadline
from tests.partition.enumeration import elements, request


def test_exact_is_optimal():
    for seed in range(80):
        asked = request(seed)
        result = gs.cluster(*asked.arguments, group=asked.group, method="exact")
        asked.check(result, asked.optimum())
        assert result.optimal


@pytest.mark.parametrize(("kind", "dp_vertices"), [("graph", 0), ("hypergraph", 15)])
def test_both_solvers_reach_the_optimum_from_nothing(kind, dp_vertices, monkeypatch):
    monkeypatch.setattr(exact, "DP_VERTICES", dp_vertices)
    for seed in range(45):
        asked, rng = request(seed, kind=kind), np.random.default_rng(seed)
        f, k, sizes, fits = asked.f, asked.k, None, None
        if seed % 2:
            weights = rng.integers(1, 4, f.n).astype(float)
            sizes = SizeBounds(weights, 2, np.ceil(1.4 * weights.sum() / k))
            loads = np.array([weights[elements(bits)].sum() for bits in range(1 << f.n)])
            fits = (sizes.least <= loads) & (loads <= sizes.most)
        quotas = resolve_quotas(f, asked.groups, asked.t, asked.group)
        arguments = f, k, quotas, sizes, Bounded(np.empty(0, int), np.inf, 0.0), Deadline()
        if (optimum := asked.optimum(fits=fits)) == np.inf:
            with pytest.raises(gs.InfeasibleError, match="size bounds"):
                exact.solve_exactly(*arguments)
            continue
        labels, cost, bound = exact.solve_exactly(*arguments)
        assert cost == bound == partition_cost(f, labels, k)
        assert cost == pytest.approx(optimum, rel=1e-6, abs=0)
        assert sizes is None or sizes.holds(labels, k)
        assert quotas is None or quotas.witness(labels, k)


@pytest.mark.parametrize("scale", [1e-9, 1e18])
def test_the_program_does_not_depend_on_the_scale(scale):
    edges = np.array(nx.random_regular_graph(3, 16, seed=2).edges)
    weights = np.random.default_rng(0).random(len(edges))
    plain, scaled = (
        gs.cluster(gs.CutFunction.from_edges(16, edges, weights * by), 3, method="exact")
        for by in (1, scale)
    )
    assert scaled.optimal
    assert scaled.value / scale == pytest.approx(plain.value)


def test_size_bounds_through_cluster():
    result = gs.cluster(nx.ring_of_cliques(4, 5), 2, method="exact", imbalance=0)
    assert (result.sizes, result.cut_weight, result.optimal) == ([10, 10], 2, True)


@pytest.mark.parametrize("n", [14, 60])
def test_without_time_the_heuristic_and_its_bound_come_back(n):
    result = gs.cluster(nx.random_regular_graph(6, n, seed=0), 4, method="exact", time_limit=0)
    assert result.k == 4
    assert 0 < result.lower_bound < result.value <= 2 * result.lower_bound


def test_large_requests_are_refused_before_any_work():
    f = gs.OracleFunction(19, lambda s: len(s) * (19 - len(s)), symmetric=True)
    with pytest.raises(gs.InputError, match="at most 18 elements"):
        gs.cluster(f, 3, method="exact")
    assert f.calls < 19
    with pytest.raises(gs.InputError, match="up to 100,000"):
        gs.cluster(nx.path_graph(2000), 30, method="exact")
