import math
import os

import igraph
import networkx as nx
import numpy as np
import pytest

import graphsub as gs
from graphsub.partition.bounds.branching import branch_and_bound
from graphsub.partition.bounds.cheap_cuts import enumerate_partitions
from graphsub.partition.bounds.exact import solve_exactly
from graphsub.partition.bounds.milp import solve_program
from graphsub.partition.problem import Options, resolve_problem
from graphsub.runtime import Deadline
from tests.benchmarks.reporting import DATA
from tests.partition.bounds.cases import enumerated, exceeds, random_problem

# Set GRAPHSUB_TEST_CASES to 30 or so for thousands of cases.
TIMES = int(os.environ.get("GRAPHSUB_TEST_CASES", "1"))


def assert_solved(problem, labels, bound, optimum, seed):
    if optimum == math.inf:
        assert (labels, bound) == (None, math.inf), seed
        return
    assert not problem.check(labels), seed
    assert not exceeds(problem.cost(labels), optimum, problem), seed
    assert not exceeds(bound, optimum, problem), seed
    assert not exceeds(optimum, bound, problem), seed


def test_subsets_honour_every_objective_and_demand():
    feasible = 0
    for seed in range(80 * TIMES):
        problem = random_problem(seed, most=7)
        if seed % 4 == 0:
            problem = random_problem(seed, ("cut", "cut-net", "km1"), hyper=True, most=7)
        optimum = enumerated(problem)[0]
        assert_solved(problem, *solve_exactly(problem, Options(), None, -1.0), optimum, seed)
        feasible += optimum < math.inf
    assert 40 * TIMES < feasible < 78 * TIMES


def test_branching_agrees_with_the_subsets():
    for seed in range(80 * TIMES):
        problem = random_problem(seed, ("cut", "cut-net", "normalized"), most=10)
        optimum = solve_exactly(problem, Options(), None, -1.0)[1]
        assert_solved(problem, *branch_and_bound(problem, None, Deadline()), optimum, seed)
        assert not exceeds(branch_and_bound(problem, None, Deadline(), 4e4)[1], optimum, problem)


def test_the_program_proves_nothing_false():
    proved = 0
    for seed in range(30 * TIMES):
        problem = random_problem(seed, ("cut", "cut", "cut-net", "modularity"), most=6)
        optimum, _, worse = enumerated(problem)
        labels, bound = solve_program(problem, worse if seed % 2 else None, Deadline())
        assert not exceeds(bound, optimum, problem), seed
        assert labels is None or not problem.check(labels), seed
        proved += bound == (math.inf if labels is None else problem.cost(labels))
    assert proved > 22 * TIMES


def test_listing_cheap_cuts_reaches_the_optimum():
    for seed in range(40 * TIMES):
        problem = random_problem(seed, ("cut",), most=7).without("sizes", "fixed")
        optimum, _, worse = enumerated(problem)
        if worse is not None:
            labels, optimal = enumerate_partitions(problem, worse, Deadline())
            assert optimal
            assert_solved(problem, labels, optimum, optimum, seed)


def test_a_heavy_edge_that_must_be_cut_hides_no_lighter_ones():
    ring = [(v, (v + 1) % 20) for v in range(20)]
    weights = [1e12] + [5.0] * 19
    weights[7] = 4.0
    f = gs.CutFunction.from_edges(20, ring, weights)
    problem = resolve_problem(f, 2, apart=[[0, 1]])
    start = (np.arange(20) > 0).astype(np.int64)
    assert solve_program(problem, start, Deadline())[1] <= 2 * (1e12 + 4)
    labels, bound = solve_exactly(problem, Options(), start, 0.0)
    assert problem.cost(labels) == bound == 2 * (1e12 + 4)


@pytest.mark.parametrize("scale", [1e-9, 1e18])
def test_the_program_does_not_depend_on_the_scale(scale):
    edges = np.array(nx.random_regular_graph(3, 12, seed=2).edges)
    weights = np.random.default_rng(0).random(len(edges))
    problem = resolve_problem(gs.CutFunction.from_edges(12, edges, weights * scale), 2, imbalance=0)
    optimum = solve_exactly(problem, Options(), None, 0.0)[1]
    assert_solved(problem, *solve_program(problem, None, Deadline()), optimum, scale)


def test_an_oracle_is_solved_like_its_graph():
    graph = gs.CutFunction(nx.petersen_graph())
    oracle = gs.OracleFunction(10, lambda s: graph(list(s)) + 3, symmetric=True)
    asked = {"groups": [0, 1] * 5, "t": 0.6, "require": "all", "apart": [[0, 2]]}
    plain, shifted = (
        solve_exactly(resolve_problem(f, 3, **asked), Options(), None, 0.0)[1]
        for f in (graph, oracle)
    )
    assert shifted == plain + 9


def test_the_published_modularity_of_karate_is_proved():
    problem = resolve_problem(igraph.Graph.Famous("Zachary"), objective="modularity")
    labels, bound = solve_exactly(problem, Options(), np.arange(34) // 17, -1.0)
    assert -bound == problem.score(labels) == pytest.approx(0.4198, abs=5e-5)


def test_size_bounds_through_cluster():
    result = gs.cluster(nx.ring_of_cliques(4, 5), 2, method="exact", imbalance=0)
    assert (result.sizes, result.cut_weight, result.optimal) == ([10, 10], 2, True)


@pytest.mark.parametrize("n", [14, 60])
def test_without_time_the_heuristic_and_its_bound_come_back(n):
    result = gs.cluster(nx.random_regular_graph(6, n, seed=0), 4, method="exact", time_limit=0)
    assert result.k == 4
    assert 0 < result.lower_bound < result.value <= 2 * result.lower_bound


@pytest.mark.parametrize("n", [10, 30])
def test_running_out_of_time_is_no_proof_that_there_is_none(n):
    problem = resolve_problem(nx.cycle_graph(n), 2, imbalance=0)
    assert solve_exactly(problem, Options(deadline=Deadline(0)), None, 0.0) == (None, 0.0)


def test_ctrl_c_keeps_the_partition_and_the_bound_and_ends_the_time():
    problem = resolve_problem(nx.random_regular_graph(5, 200, seed=0), 2, imbalance=0)
    start, whole, seen = np.arange(200) % 2, Deadline(), []

    def press(cost, bound):
        seen.append(bound)
        if bound > 0:
            raise KeyboardInterrupt

    options = Options(method="exact", deadline=whole.part(0.5), on_bound=press)
    with pytest.warns(gs.InputWarning, match="interrupted"):
        labels, bound = solve_exactly(problem, options, start, 0.0)
    assert (labels is start, whole.passed) == (True, True)
    assert bound == max(seen) > 0


def test_large_requests_are_refused_before_any_work():
    f = gs.OracleFunction(19, lambda s: len(s) * (19 - len(s)), symmetric=True)
    with pytest.raises(gs.InputError, match="at most 18 elements"):
        gs.cluster(f, 3, method="exact")
    assert f.calls < 19
    with pytest.raises(gs.InputError, match="up to 100,000"):
        gs.cluster(nx.path_graph(2000), 30, method="exact")
    with pytest.raises(gs.InputError, match="at most 64 vertices"):
        gs.cluster(nx.path_graph(65), 2, method="exact", objective="normalized")
    with pytest.raises(gs.InputError, match="up to 100,000"):
        gs.cluster(nx.path_graph(500), method="exact", objective="modularity")


@pytest.mark.skipif(not DATA.exists(), reason="the public data are absent")
@pytest.mark.parametrize(("k", "imbalance", "cut"), [(3, None, 15), (2, 0.03, 61)])
def test_football_is_proved(k, imbalance, cut):
    f = gs.read_function(DATA / "football.gml")
    result = gs.cluster(f, k, imbalance=imbalance, method="exact")
    assert (result.cut_weight, result.optimal) == (cut, True)
