import igraph
import networkx as nx
import numpy as np
import pytest

import graphsub as gs
from graphsub.functions.oracle import SetFunction

EDGES = [(2, 0), (0, 1), (1, 1), (0, 1), (1, 2)]


@pytest.mark.parametrize(("directed", "cut"), [(False, [0, 1, 3]), (True, [1, 3])])
def test_edges_keep_their_ids(directed, cut):
    graph = igraph.Graph(EDGES, directed=directed, vertex_attrs={"name": list("abc")})
    f = gs.CooperativeCut(graph, lambda edges: sum(2**e for e in edges), [0.5, 0, 0])
    assert f.graph.get_edgelist() == graph.get_edgelist()
    assert list(f.names) == list("abc")
    assert f.cut_edges([0]).tolist() == cut
    assert f([0]) == sum(2**e for e in cut) + 0.5


def test_networkx_edges_are_numbered_in_their_order():
    graph = nx.MultiDiGraph([("x", "y"), ("y", "x"), ("x", "y")])
    f = gs.CooperativeCut(graph, gs.ClassCost([1, 3, 50], [0, 0, 0], "sqrt"))
    assert f([f.names.index("x")]) == 2
    assert f.graph.get_edgelist() == [(0, 1), (0, 1), (1, 0)]


@pytest.mark.parametrize("directed", [False, True])
def test_vertex_flips_agree_with_the_oracle(directed):
    rng = np.random.default_rng(0)
    for m in range(25):
        cost = gs.ClassCost(rng.random(m), rng.integers(-1, 3, m), "log1p")
        edges, unary = rng.integers(0, 7, (m, 2)), rng.normal(size=(7, 2))
        f = gs.CooperativeCut.from_edges(7, edges, cost, unary, directed=directed)
        mask = rng.random(7) < 0.5
        assert f._flip_gains(mask) == pytest.approx(SetFunction._flip_gains(f, mask))


def test_symmetric_algorithms_refuse_it_by_name():
    f = gs.CooperativeCut(igraph.Graph(EDGES), len)
    with pytest.raises(gs.InputError, match=r"CooperativeCut is not submodular.*cooperative_cut"):
        gs.queyranne(f)


@pytest.mark.parametrize(
    ("cost", "vertex_costs", "message"),
    [
        (gs.LabelCount([0, 1]), None, "covers 2 edges, but the graph has 5"),
        ([1, 1, 1, 1, 1], None, "use ClassCost"),
        (gs.OracleFunction(5, len, submodular=False), None, "must be submodular"),
        (len, [1, 2], "vertex_costs has the wrong length"),
        (len, [1, np.nan, 2], "vertex 1 costs nan"),
    ],
)
def test_bad_costs_are_named(cost, vertex_costs, message):
    with pytest.raises(gs.InputError, match=message):
        gs.CooperativeCut(igraph.Graph(EDGES), cost, vertex_costs)
