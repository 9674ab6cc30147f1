from itertools import combinations

import networkx as nx
import numpy as np
import pytest

import graphsub as gs
from graphsub.generators.families import FAMILIES
from graphsub.symmetric import cut_tree
from tests import reference
from tests.symmetric.cuts import CASES, between, close, planted, small_instances


def sides_of_edges(tree):
    graph = tree.to_igraph().to_networkx()
    assert nx.is_tree(graph)
    for u, v, weight in list(graph.edges(data="weight")):
        graph.remove_edge(u, v)
        yield u, v, frozenset(nx.node_connected_component(graph, u)), weight
        graph.add_edge(u, v)


@pytest.mark.parametrize(
    ("kind", "setting"),
    [
        *((kind, None) for kind in reference.KINDS),
        ("graph", "FEW_VERTICES"),
        ("graph", "PATIENCE"),
        ("hypergraph", "PATIENCE"),
    ],
)
def test_every_pair_and_every_edge_agree_with_enumeration(kind, setting, monkeypatch):
    if setting:
        monkeypatch.setattr(cut_tree, setting, 0)
    for _, f, cuts in small_instances(kind):
        tree = gs.cut_tree(f)
        for u, v in combinations(range(f.n), 2):
            cut, least = tree.cut(u, v), between(cuts, [u], [v])
            assert (u in cut.subset, v in cut.subset) == (True, False)
            assert tree.value(u, v) == close(least)
            assert cuts[frozenset(cut.subset.tolist())] == close(least)
            assert cut.lower_bound == close(least)
        for u, v, side, weight in sides_of_edges(tree):
            assert weight == close(cuts[side]) == close(between(cuts, [u], [v]))


@pytest.mark.parametrize("weights", [(1,), (0, 1, 7), (0.1, 0.2, 0.3)])
def test_planted_cuts_agree_with_igraph(weights, monkeypatch):
    monkeypatch.setattr(cut_tree, "BUDGET", 500)
    for seed in range(CASES // 12):
        graph, calls = planted(seed, 10 + 8 * (seed % 2), weights), []
        f = gs.CutFunction(graph)
        tree = gs.cut_tree(f, progress=lambda *call, calls=calls: calls.append(call))
        for u, v, side, weight in sides_of_edges(tree):
            assert weight == close(f(side)) == close(f.graph.maxflow_value(u, v, "weight"))
        assert len(calls) > 2
        assert calls[-1][0] == calls[-1][1]


def test_the_weights_are_those_of_networkx():
    graph = planted(1, 5)
    theirs = nx.gomory_hu_tree(graph, "weight").edges(data="weight")
    assert sorted(gs.cut_tree(graph).to_igraph().es["weight"]) == sorted(w for *_, w in theirs)


def test_a_long_path_takes_linear_work():
    n, calls = 50_000, []
    f = gs.CutFunction.from_edges(n, np.arange(n - 1)[:, None] + [0, 1], np.arange(1, n))
    assert gs.cut_tree(f, progress=lambda *call: calls.append(call)).value(700, 40_000) == 701
    assert len(calls) == 1


def test_flows_stay_local_in_a_weighted_mesh():
    n, edges, weights = FAMILIES["weighted_mesh"](5000)
    f, calls = gs.CutFunction.from_edges(n, edges, weights), []
    tree = gs.cut_tree(f, progress=lambda *call: calls.append(call))
    assert len(calls) < 100  # each flow that falls back on the whole graph makes one call
    for u, v in np.random.default_rng(0).permutation(n)[:40].reshape(-1, 2).tolist():
        assert tree.value(u, v) == tree.cut(u, v).value == f.graph.maxflow_value(u, v, "weight")


def test_vertices_go_by_name():
    tree = gs.cut_tree(nx.path_graph(["a", "b", "c"]))
    assert tree.cut("c", "b").names == ["c"]
    assert tree.to_igraph().vs["name"] == ["a", "b", "c"]
    assert gs.cut_tree(nx.empty_graph(1)).to_igraph().vcount() == 1
    for pair, message in (("a", "a"), "'a' twice"), (("a", "z"), "'z' is not a vertex"):
        with pytest.raises(gs.InputError, match=message):
            tree.value(*pair)
