import logging
from itertools import product

import networkx as nx
import numpy as np
import pytest

import graphsub as gs
from graphsub.constraints.groups import resolve_quotas
from graphsub.constraints.sizes import resolve_sizes
from graphsub.partition.search import bounded_search, engine
from graphsub.partition.search.old_level import Level
from graphsub.partition.search.size_bounded import size_bounded
from graphsub.runtime import Deadline
from tests import reference
from tests.partition.bounded_reference import milp_optimum


def heuristic(f, k, groups=None, t=None, group=None, *, bounds, weights=None, seed=0):
    """The search alone, without the exact finish that `cluster` adds on tiny inputs."""
    quotas = resolve_quotas(f, groups, t, group)
    sizes = resolve_sizes(f, k, *bounds, weights, quotas)
    return size_bounded(f, k, quotas, sizes, Deadline(), seed)


def caves(count, size):
    """Cliques in a ring, each joined to the next by one edge."""
    graph = nx.ring_of_cliques(count, size)
    return graph.number_of_nodes(), np.array(graph.edges)


def is_feasible(labels, k, weights, least, most, groups, t):
    loads = [weights[labels == c].sum() for c in range(k)]
    shares = [np.mean(labels[groups == g] == c) for g in set(groups) for c in range(k)]
    return len(set(labels)) == k and least <= min(loads) <= max(loads) <= most and max(shares) >= t


@pytest.mark.parametrize("seed", range(36))
def test_matches_enumeration_on_the_optimum_and_on_infeasibility(seed):
    rng = np.random.default_rng(seed)
    n, k = 7, int(rng.integers(2, 4))
    f, value = reference.KINDS[["graph", "hypergraph"][seed % 2]](rng, n)
    weights = [np.ones(n), rng.integers(0, 6, n) + 0.0, rng.uniform(1, 3, n)][seed % 3]
    least, most = weights.sum() / k * rng.uniform([0.3, 1.0], [1.0, 1.6])
    groups, t = rng.integers(0, 2, n), rng.choice([0.1, 0.7, 1.0])
    everything = (np.array((0, *rest)) for rest in product(range(k), repeat=n - 1))
    feasible = [x for x in everything if is_feasible(x, k, weights, least, most, groups, t)]

    def cost(labels):
        return sum(value(np.flatnonzero(labels == c).tolist()) for c in range(k))

    if not feasible:
        with pytest.raises(gs.InfeasibleError):
            heuristic(f, k, groups, t, bounds=(None, least, most), weights=weights)
        return
    labels = heuristic(f, k, groups, t, bounds=(None, least, most), weights=weights)
    assert is_feasible(labels, k, weights, least, most, groups, t)
    assert cost(labels) == pytest.approx(min(map(cost, feasible)), rel=1e-12)


@pytest.mark.parametrize("bounds", [(0.03, None, None), (None, 5, None), (0.4, 4, None)])
def test_hits_the_integer_programs_optimum(bounds):
    f, groups = gs.CutFunction(nx.random_geometric_graph(20, 0.35, seed=1)), np.arange(20) % 3
    quotas = resolve_quotas(f, groups, 0.8, 1)
    best = milp_optimum(f, 3, resolve_sizes(f, 3, *bounds, None, quotas), quotas)
    assert f._cut_weight(heuristic(f, 3, groups, 0.8, 1, bounds=bounds)) == best
    exact = gs.cluster(
        f, 3, groups, 0.8, group=1, method="exact", imbalance=bounds[0], min_size=bounds[1]
    )
    assert (exact.cut_weight, exact.optimal) == (best, True)


@pytest.mark.parametrize("unit", [1e-9, 0.3, 1e7, 1e18])
def test_finds_planted_clusters_at_any_scale_of_weights(unit):
    n, edges = caves(40, 8)
    f = gs.CutFunction.from_edges(n, edges, np.full(len(edges), unit))
    result = gs.cluster(f, 4, imbalance=0, vertex_weights=np.full(n, unit))
    assert result.sizes == [80] * 4
    assert result.cut_weight == pytest.approx(4 * unit)
    assert result.lower_bound <= result.value


def test_light_edges_still_count_beside_huge_ones():
    n, edges = caves(40, 8)
    weights = np.where(edges[:, 0] // 8 == edges[:, 1] // 8, 1e18, 1e-9)
    result = gs.cluster(gs.CutFunction.from_edges(n, edges, weights), 4, imbalance=0)
    assert result.cut_weight == pytest.approx(4e-9)


def test_a_group_of_two_far_caves_costs_two_more_edges():
    n, edges = caves(40, 8)
    groups = ["far" if v // 8 in (0, 20) else None for v in range(n)]
    result = gs.cluster(gs.CutFunction.from_edges(n, edges), 2, groups, 1.0, imbalance=0)
    assert (result.sizes, result.cut_weight, result.share) == ([160, 160], 4, 1.0)


def test_any_group_takes_the_cheapest_that_is_large_enough():
    n, edges = caves(40, 8)
    groups = np.full(n, None)
    groups[[3]], groups[4::40], groups[[*range(16, 22), *range(176, 182)]] = "one", "wide", "far"
    f = gs.CutFunction.from_edges(n, edges)
    result = gs.cluster(f, 2, groups, 1.0, min_group_size=2, imbalance=0)
    assert (result.group, result.cut_weight) == ("far", 4)


def test_a_minimum_size_alone_takes_whole_caves():
    result = gs.cluster(gs.CutFunction.from_edges(*caves(40, 8)), 5, min_size=20)
    assert min(result.sizes) >= 20
    assert result.cut_weight == 5


def test_hypergraphs_minimize_the_sum_of_cuts():
    inner = [[8 * c + (i + j) % 8 for j in range(4)] for c in range(40) for i in range(8)]
    joints = [[8 * c, 8 * c + 1, (8 * c + 8) % 320] for c in range(40)]
    groups = ["far" if v // 8 in (0, 20) else None for v in range(320)]
    f = gs.HypergraphCut(320, inner + joints)
    assert gs.cluster(f, 4, imbalance=0).value == 8
    assert gs.cluster(f, 2, groups, 1.0, imbalance=0).value == 8


@pytest.mark.parametrize("k", [1, 7, 60, 100])
@pytest.mark.parametrize("weight", [None, 0.0, 1.0])
def test_degenerate_graphs_and_large_k(k, weight):
    edges = [] if weight is None else [(0, v) for v in range(1, 100)]
    f = gs.CutFunction.from_edges(100, edges, [weight] * len(edges))
    sizes = np.bincount(heuristic(f, k, bounds=(0, 100 // k, None)))
    assert len(sizes) == k
    assert sizes.max() - sizes.min() <= 1


def test_weights_that_pack_in_few_ways_are_packed():
    weights = np.repeat([101, 67, 32], 30)
    f = gs.CutFunction.from_edges(90, [(v, v + 1) for v in range(89)])
    labels = heuristic(f, 30, bounds=(0, None, None), weights=weights)
    assert np.bincount(labels, weights).tolist() == [200] * 30


def test_the_seed_alone_decides_the_labels():
    graph, groups = nx.gnm_random_graph(300, 900, seed=0), np.arange(300) % 5
    runs = []
    for seed, threads in (1, 1), (1, 2), (2, 1):
        gs.set_threads(threads)
        runs.append(gs.cluster(graph, 3, groups, 0.9, imbalance=0.03, seed=seed).labels.tolist())
    gs.set_threads(None)
    assert runs[0] == runs[1] != runs[2]


def test_no_time_still_gives_a_feasible_partition_and_is_not_remembered(caplog):
    f, groups = gs.CutFunction(nx.gnm_random_graph(300, 900, seed=0)), np.arange(300) % 5
    steps = []
    with caplog.at_level(logging.INFO):
        hasty = gs.cluster(f, 3, groups, 0.9, min_size=90, time_limit=0)
    assert "time limit" in caplog.text
    assert hasty.share >= 0.9
    assert min(hasty.sizes) >= 90
    later = gs.cluster(f, 3, min_size=90, progress=lambda *step: steps.append(step))
    assert later.value < gs.cluster(f.graph, 3, min_size=90, time_limit=0).value
    assert len(steps) > 3
    assert steps == sorted(steps)
    assert steps[-1][0] == steps[-1][1]


def test_an_engine_that_ignores_the_bounds_is_repaired(monkeypatch):
    def lumped(level, *_, **__):
        return np.zeros(level.n, np.int64)

    monkeypatch.setattr(bounded_search, "multilevel_partition", lumped)
    labels = heuristic(gs.CutFunction.from_edges(*caves(40, 8)), 4, bounds=(0, None, None))
    assert np.bincount(labels).tolist() == [80] * 4


def test_the_engine_is_given_weights_that_it_can_add_up():
    n, edges = caves(40, 8)
    f = gs.CutFunction.from_edges(n, edges, np.full(len(edges), 1e7))
    level, rng = Level.of(f, np.full(n, 1e12)), np.random.default_rng(0)
    labels = engine.multilevel_partition(level, np.full(4, 82e12), rng, thorough=False)
    assert f._cut_weight(labels) <= 6e7
    assert np.bincount(labels).max() <= 82
