import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphsub as gs
from tests.reference import KINDS, edge_cut, planted_edges, subsets
from tests.stalling import SHAPES, WEIGHTINGS, joined_parts


@pytest.mark.parametrize("kind", [*KINDS, "flows"])
def test_matches_enumeration(kind, request):
    if kind == "flows":
        kind = "graph"
        request.getfixturevalue("eager_flows")
    planted = 0
    for seed in range(300 if kind == "graph" else 60):
        rng = np.random.default_rng(seed)
        n = int(rng.integers(2, 10))
        f, value = KINDS[kind](rng, n)
        optimum = min(map(value, subsets(n)))
        result = gs.queyranne(f)
        close = {"rel": 1e-12, "abs": 1e-9 if kind == "gaussian" else 0}
        assert 0 < len(result.subset) <= n / 2
        assert value(set(result.subset.tolist())) == pytest.approx(optimum, **close)
        assert result.value == pytest.approx(optimum, **close)
        assert result.optimal
        planted += optimum < min(map(value, subsets(n, 1, 1)))
    assert planted >= 5


@given(side=st.lists(st.booleans(), min_size=2, max_size=8), data=st.data())
def test_whole_weights_with_ties_and_zeros_are_exact(side, data):
    edges = list(nx.complete_graph(len(side)).edges)
    weights = [data.draw(st.integers(0, 9 if side[u] == side[v] else 1)) for u, v in edges]
    result = gs.queyranne(gs.CutFunction.from_edges(len(side), edges, weights))
    cut = edge_cut(edges, weights)
    assert result.value == cut(result.subset) == min(map(cut, subsets(len(side))))


@pytest.mark.parametrize("weighting", WEIGHTINGS)
@pytest.mark.parametrize("shape", SHAPES)
def test_planted_cuts_match_networkx(shape, weighting):
    for seed in range(4):
        graph = joined_parts(np.random.default_rng(seed), shape, weighting)
        result = gs.queyranne(graph)
        expected = pytest.approx(nx.stoer_wagner(graph)[0], rel=1e-12, abs=0)
        assert result.value == expected
        assert nx.cut_size(graph, result.names, weight="weight") == expected


@pytest.mark.parametrize("shape", SHAPES)
def test_a_size_limit_on_a_large_graph_finds_the_small_part(shape):
    rng = np.random.default_rng(0)
    graph = joined_parts(rng, shape, "unit", parts=3)
    # Five more vertices hang on a cut that is dearer than the ones between the parts.
    clique = [f"x{i}" for i in range(5)]
    graph.add_edges_from(nx.complete_graph(clique).edges, weight=9)
    dearer = min(degree for _, degree in graph.degree(weight="weight")) - 0.25
    graph.add_edge("x0", 0, weight=dearer)
    assert gs.queyranne(graph).value < dearer
    result = gs.minimize_hereditary(graph, gs.Cardinality(5))
    assert (sorted(result.names), result.value) == (clique, dearer)


def test_whole_weights_near_2_to_the_52_stay_exact():
    graph = nx.disjoint_union(*[nx.random_regular_graph(4, 30, seed=1)] * 2)
    nx.set_edge_attributes(graph, 2**48, "weight")
    graph.add_weighted_edges_from((v, 30 + v, 2**48 - (v == 0)) for v in range(4))
    assert gs.queyranne(graph).value == 2**50 - 1


def test_zero_weights_that_crash_igraph():
    for weights in [0, 1], [1, 0]:
        result = gs.queyranne(igraph.Graph([(0, 1), (1, 2)], edge_attrs={"weight": weights}))
        assert (result.subset.tolist(), result.value) == ([2 * weights.index(0)], 0)


@pytest.mark.parametrize("n", [0, 1])
def test_too_few_elements(n):
    with pytest.raises(gs.InfeasibleError, match="at least 2 elements"):
        gs.queyranne(gs.CutFunction.from_edges(n, []))


@pytest.mark.parametrize("heavy", [1e12, 1e18])
def test_a_heavy_term_in_an_oracle_widens_the_bound(heavy):
    missed = 0
    for seed in range(30):
        rng = np.random.default_rng(seed)
        edges, weights = planted_edges(rng, 7, "float")
        value = edge_cut([*edges, *rng.choice(7, (3, 2))], [*weights, *[heavy] * 3])
        f, least = gs.OracleFunction(7, value, symmetric=True), min(map(value, subsets(7)))
        results = gs.queyranne(f), gs.minimize_hereditary(f, gs.Cardinality(6))
        for result in *results, *gs.minimal_minimizers(f):
            assert result.lower_bound <= least * (1 + 1e-12)
            missed += result.value > least * (1 + 1e-12)
    assert missed or heavy < 1e18


def test_an_oracle_of_large_integers_stays_proved():
    value = edge_cut([(0, 1), (1, 2), (2, 3)], [1e14, 1, 1e14])
    assert gs.queyranne(gs.OracleFunction(4, value, symmetric=True)).optimal
