import logging
import time
from dataclasses import replace
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

import graphsub as gs
from graphsub.partition import provers
from graphsub.partition.presets import DEFAULT, EFFORTS, FAST, STRONG, Options
from graphsub.partition.problem import resolve_problem
from graphsub.partition.search import multilevel
from graphsub.runtime import Deadline
from tests.partition.search.integer_program import milp_optimum

pytestmark = pytest.mark.filterwarnings("ignore::graphsub.InputWarning")


def searched(f, k, *arguments, starts=(), options=None, **demands):
    """The search alone, without the exact finish that `cluster` adds on tiny inputs."""
    problem = resolve_problem(f, k, *arguments, **demands)
    return multilevel.search(problem.model, options or Options(), starts).labels


def caves(count, size):
    """Cliques in a ring, each joined to the next by one edge."""
    graph = nx.ring_of_cliques(count, size)
    return graph.number_of_nodes(), np.array(graph.edges)


def cave_ring():
    return gs.CutFunction.from_edges(*caves(40, 8))


@pytest.mark.parametrize("bounds", [{"imbalance": 0.03}, {"min_size": 5}])
def test_hits_the_integer_programs_optimum(bounds):
    f, groups = gs.CutFunction(nx.random_geometric_graph(20, 0.35, seed=1)), np.arange(20) % 3
    problem = resolve_problem(f, 3, groups, 0.8, group=1, **bounds)
    best = milp_optimum(f, 3, problem.sizes, problem.quotas)
    assert f._cut_weight(multilevel.search(problem.model, Options()).labels) == best


def test_a_minimum_size_alone_finds_the_lopsided_optimum_of_the_karate_club():
    f = gs.CutFunction.from_edges(34, list(nx.karate_club_graph().edges))
    assert f._cut_weight(searched(f, 4, min_size=4)) == 17


@pytest.mark.parametrize("unit", [1e-9, 0.3, 1e18])
@pytest.mark.parametrize("effort", ["default", "strong"])
def test_finds_planted_clusters_at_any_scale_of_weights(unit, effort):
    n, edges = caves(40, 8)
    f = gs.CutFunction.from_edges(n, edges, np.full(len(edges), unit))
    result = gs.cluster(f, 4, imbalance=0, vertex_weights=np.full(n, unit), effort=effort)
    assert result.sizes == [80] * 4
    assert result.cut_weight == pytest.approx(4 * unit)


def test_finds_planted_clusters_in_a_graph_that_gets_the_lighter_effort():
    f = gs.CutFunction.from_edges(*caves(320, 20))
    assert f.n + 2 * f.m > DEFAULT.plain_work
    assert gs.cluster(f, 8, imbalance=0.03).cut_weight == 8


def test_light_edges_still_count_beside_huge_ones():
    n, edges = caves(40, 8)
    weights = np.where(edges[:, 0] // 8 == edges[:, 1] // 8, 1e18, 1e-9)
    result = gs.cluster(gs.CutFunction.from_edges(n, edges, weights), 4, imbalance=0)
    assert result.cut_weight == pytest.approx(4e-9)


def test_any_group_takes_the_cheapest_that_is_large_enough():
    groups = np.full(320, None)
    groups[[3]], groups[4::40], groups[[*range(16, 22), *range(176, 182)]] = "one", "wide", "far"
    result = gs.cluster(cave_ring(), 2, groups, 1.0, min_group_size=2, imbalance=0)
    assert (result.group, result.cut_weight) == ("far", 4)


@pytest.mark.parametrize("hypergraph", [False, True])
@pytest.mark.parametrize("effort", EFFORTS)
def test_a_planted_mix_of_all_demands_holds_on_every_level(effort, hypergraph):
    rng, n, k = np.random.default_rng(0), 600, 4
    planted = np.arange(n) % k
    edges = list(nx.random_geometric_graph(n, 0.07, seed=0).edges)
    nets = [list({u, v, (u + 1) % n}) for u, v in edges[::2]] if hypergraph else edges
    f = gs.HypergraphCut(n, nets) if hypergraph else gs.CutFunction.from_edges(n, nets)
    asked = {
        "k": k,
        "objective": "km1" if hypergraph else "cut",
        "vertex_weights": np.ones(n),
        "min_size": [140, 100, 150, 120],
        "max_size": [150, 170, 160, 155],
        "groups": np.where(rng.random(n) < 0.9, np.arange(n) % 20, rng.integers(20, size=n)),
        "t": 0.7,
        "require": "all",
        "together": [[v, v + k] for v in range(0, 100, 9)],
        "apart": [[v, v + 1, v + 2] for v in range(200, 300, 10)],
        "fixed": {v: int(planted[v]) for v in range(400, 410)},
    }
    labels = searched(f, options=Options(effort=EFFORTS[effort]), **asked)
    problem = resolve_problem(f, **asked)
    assert problem.check(labels) == problem.check(planted) == []
    assert problem.cost(labels) < problem.cost(planted)


def test_a_feasible_start_is_never_made_worse():
    start = np.arange(320) // 80
    options = Options(effort=FAST, deadline=Deadline(0))
    labels = searched(cave_ring(), 4, imbalance=0, starts=[start], options=options)
    assert cave_ring()._cut_weight(labels) == 4


@pytest.mark.parametrize("hypergraph", [False, True])
def test_cliques_that_pair_up_are_not_cut(hypergraph):
    sizes = [size for small in range(3, 15) for size in (small, 30 - small)]
    cliques = np.split(np.random.default_rng(0).permutation(360), np.cumsum(sizes)[:-1])
    edges = [pair for clique in cliques for pair in combinations(clique.tolist(), 2)]
    nets = [clique.tolist() for clique in cliques]
    f = gs.HypergraphCut(360, nets) if hypergraph else gs.CutFunction.from_edges(360, edges)
    assert gs.cluster(f, 12, imbalance=0, effort="fast").value == 0


def test_components_that_largest_first_cannot_pack_are_packed():
    graph = nx.disjoint_union_all(nx.cycle_graph(size) for size in (30, 30, 20, 20, 20))
    assert gs.cluster(graph, 2, imbalance=0, effort="fast").value == 0


def test_vertices_without_edges_fill_the_room_that_is_left():
    graph = nx.ring_of_cliques(3, 30)
    graph.add_nodes_from(range(90, 150))
    result = gs.cluster(graph, 5, imbalance=0)
    assert (result.sizes, result.cut_weight) == ([30] * 5, 3)


@pytest.mark.parametrize("effort", ["fast", "default"])
def test_a_minimum_size_alone_finds_a_bridge(effort):
    graph = nx.disjoint_union(nx.barabasi_albert_graph(3000, 2, seed=0), nx.cycle_graph(12))
    graph.add_edges_from([(0, 3000), *((v, 4000 + v) for v in range(300))])
    f = gs.CutFunction(graph)
    assert f._cut_weight(searched(f, 2, min_size=10, options=Options(effort=EFFORTS[effort]))) == 1


def test_a_minimum_size_alone_takes_whole_caves():
    result = gs.cluster(cave_ring(), 5, min_size=20)
    assert min(result.sizes) >= 20
    assert result.cut_weight == 5


def test_a_dense_core_is_parted_from_its_periphery():
    graph = nx.gnp_random_graph(200, 0.2, seed=0)
    graph.add_edges_from((v % 200, v) for v in range(200, 400))
    assert gs.cluster(graph, 2, imbalance=0, effort="fast").cut_weight == 200


@pytest.mark.parametrize(("objective", "best"), [("cut", 8), ("cut-net", 4), ("km1", 4)])
def test_hypergraphs_minimize_their_objective(objective, best):
    inner = [[8 * c + (i + j) % 8 for j in range(4)] for c in range(40) for i in range(8)]
    joints = [[8 * c, 8 * c + 1, (8 * c + 8) % 320] for c in range(40)]
    f = gs.HypergraphCut(320, inner + joints)
    assert gs.cluster(f, 4, imbalance=0, objective=objective).score == best


@pytest.mark.parametrize("k", [1, 7, 60, 100])
@pytest.mark.parametrize("weight", [None, 0.0, 1.0])
def test_degenerate_graphs_and_large_k(k, weight):
    edges = [] if weight is None else [(0, v) for v in range(1, 100)]
    f = gs.CutFunction.from_edges(100, edges, [weight] * len(edges))
    sizes = np.bincount(searched(f, k, imbalance=0, min_size=100 // k))
    assert len(sizes) == k
    assert sizes.max() - sizes.min() <= 1


def test_weights_that_pack_in_few_ways_are_packed():
    weights = np.repeat([101, 67, 32], 30)
    f = gs.CutFunction.from_edges(90, [(v, v + 1) for v in range(89)])
    labels = gs.cluster(f, 30, imbalance=0, vertex_weights=weights, effort="fast").labels
    assert np.bincount(labels, weights).tolist() == [200] * 30


def test_weights_that_leave_no_room_for_single_moves_are_swapped_into_place():
    weights = np.random.default_rng(0).integers(50, 100, 400)
    f = gs.CutFunction(nx.grid_2d_graph(20, 20))
    labels = searched(f, 20, imbalance=0, vertex_weights=weights, options=Options(effort=FAST))
    assert np.bincount(labels, weights).max() == -(-weights.sum() // 20)
    assert f._cut_weight(labels) < f.m / 2


def test_groups_that_fill_every_cluster_are_packed():
    groups = np.repeat(np.arange(12), [7, 11, 12, 5, 9, 16, 8, 9, 13, 6, 10, 14])
    labels = searched(gs.CutFunction(nx.cycle_graph(120)), 4, groups, 1, require="all", imbalance=0)
    assert np.bincount(labels).tolist() == [30] * 4
    assert len(set(zip(groups, labels, strict=True))) == 12


def test_demands_that_multiply_the_cut_get_fewer_runs():
    f, rng = gs.CutFunction(nx.grid_2d_graph(40, 40)), np.random.default_rng(0)
    runs = []
    for groups in np.arange(1600) // 20, rng.integers(80, size=1600):
        problem = resolve_problem(f, 4, groups, 0.9, require="all", imbalance=0.03)
        runs.append(len(multilevel.search(problem.model, Options()).runs))
    assert runs[0] == 4 > runs[1]


def test_a_failure_says_whether_it_is_proved(monkeypatch):
    f = gs.CutFunction(nx.path_graph(20))
    odd_cycle = [[v, (v + 1) % 5] for v in range(5)]
    assert searched(f, 2, apart=odd_cycle) is None
    with pytest.raises(gs.InfeasibleError, match="there is no way"):
        gs.cluster(f, 2, apart=odd_cycle, effort="fast")
    monkeypatch.setitem(provers.STAGES, "settle", [])
    with pytest.raises(gs.InfeasibleError, match="none was found"):
        gs.cluster(f, 2, apart=odd_cycle, effort="fast")


def test_a_large_cut_without_size_bounds_gets_fewer_runs():
    f, options = cave_ring(), Options(effort=replace(DEFAULT, work_without_sizes=10))
    models = (resolve_problem(f, 3, apart=[[1, 2]], **x).model for x in ({}, {"imbalance": 0.1}))
    runs = [len(multilevel.search(model, options).runs) for model in models]
    assert runs == [1, 4]


def test_the_seed_decides_the_labels_and_the_order_of_the_edges_does_not():
    edges = np.array(nx.gnm_random_graph(500, 2000, seed=0).edges)
    shuffled = np.random.default_rng(0).permutation(edges)[:, ::-1]
    runs = []
    for seed, order in (1, edges), (1, shuffled), (2, edges):
        f = gs.CutFunction.from_edges(500, order)
        runs.append(gs.cluster(f, 3, imbalance=0.03, seed=seed).labels.tolist())
    assert runs[0] == runs[1] != runs[2]


def test_no_time_still_gives_a_feasible_partition(caplog):
    f, groups = gs.CutFunction(nx.gnm_random_graph(300, 900, seed=0)), np.arange(300) % 5
    with caplog.at_level(logging.INFO):
        hasty = gs.cluster(f, 3, groups, 0.9, min_size=90, time_limit=0)
    assert "time limit" in caplog.text
    assert hasty.share >= 0.9
    assert min(hasty.sizes) >= 90


def test_progress_rises_to_its_total():
    steps = []
    searched(cave_ring(), 3, imbalance=0.1, options=Options(progress=lambda *s: steps.append(s)))
    assert len(steps) > 3
    assert steps == sorted(steps)
    assert steps[-1][0] == steps[-1][1]


def test_strong_uses_up_its_time_limit(monkeypatch):
    clock, rounds = [0.0], []
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])

    def progress(*_):
        rounds.append(None)
        clock[0] += 1

    options = Options(effort=STRONG, deadline=Deadline(30), progress=progress)
    searched(gs.CutFunction(nx.grid_2d_graph(10, 10)), 3, imbalance=0.03, options=options)
    assert len(rounds) >= 30
