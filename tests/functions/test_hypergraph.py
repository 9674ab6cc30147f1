from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

import graphsub as gs
from graphsub.contraction.source_sets import SourceSets
from graphsub.flows.network import Network
from tests import reference
from tests.benchmarks.oracles import joined_copies, read_hyperedges
from tests.functions import hooks


def instance(rng, n):
    """A hypergraph with an exact evaluation, as the definition of a split subtracts values."""
    part = rng.integers(0, 2, n)
    edges = []
    for _ in range(rng.integers(0, 3 * n)):
        pool = np.arange(n) if rng.random() < 0.2 else np.flatnonzero(part == rng.choice(part))
        edges.append(rng.choice(pool, rng.integers(0, 7)).tolist())
    weights = reference.WEIGHTS[rng.choice(list(reference.WEIGHTS))](rng, len(edges))
    listed = [(set(edge), Fraction(weight)) for edge, weight in zip(edges, weights, strict=True)]

    def value(side):
        return sum(w for edge, w in listed if 0 < len(edge.intersection(side)) < len(edge))

    return gs.HypergraphCut(n, edges, weights), value, listed


@pytest.mark.parametrize("seed", range(60))
def test_hooks_match_the_definition(seed):
    rng = np.random.default_rng(seed)
    f, value, listed = instance(rng, 2 + seed % 6)
    hooks.check_values_and_gains(rng, f, value)
    hooks.check_splits(rng, f, value)
    hooks.check_contraction(rng, f, value)
    labels = rng.integers(0, 3, f.n)
    cut = sum(w for edge, w in listed if len({labels[v] for v in edge}) > 1)
    assert f._cut_weight(labels) == pytest.approx(float(cut), rel=1e-12, abs=0)
    assert f.m == sum(len(edge) > 1 for edge, _ in listed)
    assert f._largest_edge == max([2, *(len(edge) for edge, _ in listed)])


def test_a_hyperedge_that_leaves_the_cluster_costs_half_once():
    split = gs.HypergraphCut(4, [[0, 1], [0, 1, 2, 3]], [10, 2])._split(np.arange(3))
    assert split([0]) == 11
    assert split._split(np.arange(2))([0]) == 11


@pytest.mark.parametrize("seed", range(60))
def test_flows_merge_only_what_no_cheap_set_separates(seed):
    rng = np.random.default_rng(seed)
    f, value = reference.hypergraph(rng, 8)
    cost = {side: value(side) for side in reference.subsets(8)}
    least = min(cost.values())
    for bound in {least, *rng.choice(list(cost.values()), 2), f([0]), f([1])} - {0}:
        seeds = SourceSets(bound, 10**6).past_cuts(Network.of(f._incidence, bound))[:8]
        for side in (side for side in cost if cost[side] < bound * (1 - 1e-12)):
            inside = hooks.mask_of(8, side)
            assert not set(seeds[inside & (seeds >= 0)]) & set(seeds[~inside])
    if least > 0:
        search = SourceSets(least * (1 - 1e-9), 10**6)
        seeds = search.past_cuts(Network.of(f._incidence, least))[:8]
        assert seeds.min() == seeds.max() >= 0


def ring(n):
    return [[v, (v + 1) % n, (v + 2) % n] for v in range(n)]


def cells(width):
    corner = np.arange(width * width).reshape(width, width)
    shifted = [np.roll(corner, shift, (0, 1)) for shift in [(0, 0), (0, 1), (1, 0), (1, 1)]]
    return np.stack(shifted, axis=-1).reshape(-1, 4).tolist()


@pytest.mark.parametrize("weight", [1, 0.1])
@pytest.mark.parametrize(("edges", "degree"), [(ring(900), 3), (cells(30), 4)])
def test_regular_hypergraphs_take_few_rounds_and_keep_a_planted_cut(edges, degree, weight):
    both = [*edges, *(np.array(edges) + 900).tolist(), [5, 6, 1300], [400, 1000]]
    f = gs.HypergraphCut(1800, both, np.full(len(both), weight))
    state = f._contraction()
    bound = state.scores.min()
    assert bound == pytest.approx(degree * weight)
    for _ in range(6):
        state = state.merged(state.inseparable(bound))
    assert state.scores.tolist() == [2 * weight] * 2
    assert gs.queyranne(f).value == 2 * weight


@pytest.mark.parametrize("seed", range(4))
def test_minimum_cut_matches_flows_in_networkx(seed):
    rng = np.random.default_rng(seed)
    edges = [(rng.choice(15, 4, replace=False) + 15 * (e % 2)).tolist() for e in range(70)]
    edges += [rng.choice(30, 5, replace=False).tolist() for _ in range(3)]
    weights = rng.integers(1, 9, len(edges))
    network = nx.DiGraph()
    for e, edge in enumerate(edges):
        network.add_edge(("in", e), ("out", e), capacity=weights[e])
        network.add_edges_from(arc for v in edge for arc in [(v, ("in", e)), (("out", e), v)])
    expected = min(nx.maximum_flow_value(network, 0, v) for v in range(1, 30))
    assert gs.queyranne(gs.HypergraphCut(30, edges, weights)).value == expected


def test_light_hyperedges_survive_beside_heavy_ones():
    edges = [[0, 1, 2], [3, 4, 5], [2, 3], [1, 4, 5], [5, 6]]
    f = gs.HypergraphCut(7, edges, [1e18, 1e18, 1e-9, 1e-9, 3e-9])
    minimum = gs.queyranne(f)
    assert (minimum.subset.tolist(), minimum.value) == ([0, 1, 2], 2e-9)


def test_flat_pairs_under_weights_of_very_different_size():
    edges = [[0, 2], [1, 3], [2, 4], [3, 4], [4, 5], [5, 6], [2, 7], [7, 8]]
    for seed in range(30):
        rng = np.random.default_rng(seed)
        weights = rng.choice([1e18, 1e-9, 2e-9, 9e-9], len(edges))
        value = reference.edge_cut(edges, weights)
        u, v = gs.HypergraphCut(9, edges, weights)._contraction().flat_pair()
        scores = [value({x}) for x in range(9)]
        for side in reference.subsets(9, 2, 4):
            if (u in side) != (v in side):
                assert min(scores[x] for x in side) <= value(side) * (1 + 1e-12)


def test_joined_copies_of_a_circuit(data):
    n, edges = read_hyperedges(data / "ISPD98_ibm01.hgr")
    minimum = gs.queyranne(joined_copies(n, edges))
    assert (len(minimum.subset), minimum.value) == (n, 0.5)


def test_hyperedges_come_in_any_collection():
    forms = [
        [(0, 1, 2), (1, 2, 3)],
        [{0, 1, 2}, range(1, 4)],
        np.array([[0, 1, 2], [1, 2, 3]], np.uint8),
        (iter(edge) for edge in [[0.0, 1.0, 2.0], [1, 2, 3, 3]]),
    ]
    for edges in forms:
        f = gs.HypergraphCut(4, edges, names="abcd")
        assert (f([0]), f([1]), f.m, f.names) == (1, 2, 2, list("abcd"))


def test_arrays_keep_weights_with_their_hyperedges():
    f = gs.HypergraphCut._from_arrays(
        3, [0, 1, 1, 4], [2, 0, 1, 2], [9, 8, 7], None, {"a": [1] * 3}
    )
    assert (f([2]), f.m, list(f._attributes)) == (7, 1, ["a"])


@pytest.mark.parametrize(
    ("edges", "weights", "message"),
    [
        ([[0, 1], [1, 3]], None, r"hyperedge 1 holds 3, but the vertices are 0\.\.2"),
        ([[], [-1, 0]], None, "hyperedge 1 holds -1"),
        ([["a", "b"]], None, "whole vertex indices"),
        ([[0, 1.5]], None, "whole vertex indices"),
        ([0, 1], None, "collections of vertex indices"),
        ([([0, 1], 2.0)], None, "collections of vertex indices"),
        ({"e": [0, 1]}, None, r"values\(\)"),
        ([[0, 1]], [1, 2], "expected 1 weights, one for each hyperedge"),
        ([[0, 1]], [-1], "negative weight on hyperedge 0"),
        ([[0, 1]], [np.nan], "NaN"),
    ],
)
def test_bad_hypergraphs_are_refused(edges, weights, message):
    with pytest.raises(gs.InputError, match=message):
        gs.HypergraphCut(3, edges, weights)
