"""Graphs in the forms in which people hold them in memory."""

import igraph as ig
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sp

import graphsub as gs

EDGES = [("a", "b", 4), ("b", "c", 4), ("a", "c", 4), ("c", "d", 3), ("d", "e", 5), ("e", "f", 5),
         ("d", "f", 5)]  # fmt: skip
SIDES = [["a", "b", "c"], ["d", "e", "f"]]  # the minimum cut, of weight 3
INCIDENCE = np.array([[1, 1, 1, 0, 0], [0, 0, 1, 1, 0], [0, 0, 0, 1, 1]])


def dumbbell(attribute="weight"):
    graph = nx.Graph()
    graph.add_weighted_edges_from(EDGES, weight=attribute)
    return graph


def matrix():
    return nx.to_numpy_array(dumbbell())


def in_polars(frame):
    return pl.DataFrame({title: column.tolist() for title, column in frame.items()})


def edge_table(*titles, mirrored=False):
    rows = EDGES + [(v, u, w) for u, v, w in EDGES if mirrored]
    return pd.DataFrame(rows, columns=titles)


ADJACENCY = nx.to_pandas_adjacency(dumbbell())
FRAMES = {
    "matrix": ADJACENCY,
    "columns in another order": ADJACENCY[list("fdbace")],
    "names in the first column": ADJACENCY.reset_index(),
    "polars matrix": in_polars(ADJACENCY),
    "polars with names": in_polars(ADJACENCY.reset_index()),
    "edges": edge_table("source", "target", "weight"),
    "edges, weight first": edge_table("From", "To", "weight")[["weight", "To", "From"]],
    "edges both ways": edge_table("source", "target", "weight", mirrored=True),
    "polars edges": in_polars(edge_table("source", "target", "weight")),
}


@pytest.mark.parametrize("kind", FRAMES)
def test_frames(kind):
    found = gs.queyranne(FRAMES[kind])
    assert found.value == 3
    assert sorted(found.names) in SIDES
    assert found.cut_edges in ([("c", "d", 3)], [("d", "c", 3)])


def test_a_frame_that_is_no_graph_is_refused():
    with pytest.raises(gs.InputError, match="similarity_graph"):
        gs.queyranne(edge_table("time", "name", "amount"))
    with pytest.raises(gs.InputError, match="row 1 lacks an end"):
        gs.queyranne(pd.DataFrame({"source": ["a", None], "target": ["b", "c"]}))


@pytest.mark.parametrize("attribute", ["capacity", "Weight"])
@pytest.mark.parametrize("form", [lambda g: g, ig.Graph.from_networkx, nx.to_pandas_edgelist])
def test_weights_under_another_name_are_pointed_out(attribute, form):
    graph = form(dumbbell(attribute))
    with pytest.warns(gs.InputWarning, match=attribute) as caught:
        assert gs.queyranne(graph).value == 1
    assert caught[0].filename == __file__
    assert gs.queyranne(gs.CutFunction(graph, attribute)).value == 3


@pytest.mark.parametrize("entry", [0, np.inf, np.nan, -1])
def test_the_diagonal_does_not_matter(entry):
    similarities = matrix()
    np.fill_diagonal(similarities, entry)
    assert gs.queyranne(similarities).value == gs.queyranne(similarities.tolist()).value == 3


def test_a_missing_entry_is_located():
    similarities = matrix()
    similarities[2, 5] = similarities[5, 2] = np.nan
    with pytest.raises(gs.InputError, match="row 2, column 5"):
        gs.queyranne(similarities)


@pytest.mark.parametrize("error", [1e-16, 1e-7, 1e-6])
@pytest.mark.parametrize("entry", [(0, 1), (0, 5)])
def test_rounding_does_not_double_a_symmetric_matrix(error, entry):
    similarities = matrix() / 10
    similarities[entry] += error
    assert gs.queyranne(similarities).value == pytest.approx(0.3, rel=1e-5)


@pytest.mark.parametrize(("scale", "error"), [(0.1, 0.05), (1e6, 1)])
def test_a_real_asymmetry_adds_up(scale, error):
    flows = matrix() * scale
    flows[0, 1] += error
    assert gs.queyranne(flows).value == pytest.approx(6 * scale)


def test_repeated_entries_of_a_narrow_type_do_not_wrap_around():
    pairs = np.repeat([(0, 1), (1, 2), (2, 3)], [258, 10, 40], axis=0)
    both = np.vstack([pairs, pairs[:, ::-1]])
    counts = sp.coo_array((np.ones(len(both), np.uint8), both.T), shape=(4, 4))
    assert gs.queyranne(counts).value == 10


@pytest.mark.parametrize(
    "form", [np.array, np.ndarray.tolist, sp.csr_array, sp.csc_matrix, pd.DataFrame, np.bool_]
)
def test_an_incidence_matrix_is_not_read_as_lists_of_vertices(form):
    assert gs.queyranne(gs.HypergraphCut(5, form(INCIDENCE), [5, 2, 4])).value == 2
    with pytest.raises(gs.InputError, match="transpose"):
        gs.HypergraphCut(5, form(INCIDENCE.T))


@pytest.mark.parametrize("names", [["x", "y", "x", "z"], ["x", "y", None, "z"]])
def test_names_that_would_lose_a_vertex_are_refused(names):
    found = gs.cluster(ig.Graph([(0, 1), (1, 2), (2, 3)], vertex_attrs={"name": names}), 2)
    for convert in found.to_dict, found.to_sets:
        with pytest.raises(gs.InputError, match="a name of its own"):
            convert()


def test_a_function_is_not_changed_by_later_edits_to_its_graph():
    graph = ig.Graph.Ring(4)
    functions = gs.CutFunction(graph), gs.CooperativeCut(graph, gs.LabelCount([0, 0, 1, 1]))
    graph.add_edge(0, 2)
    assert [f.graph.ecount() for f in functions] == [4, 4]
