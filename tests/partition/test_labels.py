import igraph
import networkx as nx
import numpy as np
import pytest

import graphsub as gs
from graphsub.partition.labels import numbered_clusters

PATH = gs.CutFunction.from_edges(4, [(0, 1), (1, 2), (2, 3)], [5, 1, 4], names="wxyz")
BACKWARDS = igraph.Graph(4, vertex_attrs={"name": list("zyxw")})


@pytest.mark.parametrize(
    "partition",
    [
        [0, 0, 0, 1],
        np.array([0.0, 0, 0, 1]),
        ["0", "0", "0", "1"],
        [False, False, False, True],
        {"z": 1, "y": 0, "x": 0, "w": 0},
        [["w", "x", "y"], ["z"]],
        [[0, 1, 2], [3]],
        (set(side) for side in ("wxy", "z")),
        igraph.VertexClustering(igraph.Graph(4), [0, 0, 0, 1]),
        igraph.VertexClustering(BACKWARDS, [1, 0, 0, 0]),
    ],
)
def test_every_form_gives_the_same_labels(partition):
    clusters, labels = numbered_clusters(PATH, partition)
    assert (clusters, labels.tolist()) == ([0, 1], [0, 0, 0, 1])


def test_clusters_keep_their_names():
    assert numbered_clusters(PATH, ["10", "9", "9", "9"])[0] == [9, 10]
    assert numbered_clusters(PATH, ["west", "east", "east", "3"])[0] == ["west", "east", 3]


def test_a_result_for_another_vertex_order_is_matched_by_name():
    other = nx.Graph([("z", "y", {"weight": 1}), ("y", "x", {"weight": 5}), ("x", "w", {})])
    other["x"]["w"]["weight"] = 5
    assert numbered_clusters(PATH, gs.cluster(other, 2))[1].tolist() == [0, 0, 0, 1]


def test_members_that_are_no_vertices_are_pointed_out():
    with pytest.warns(UserWarning, match="1 members not in the graph: 'q'"):
        numbered_clusters(PATH, [set("wxq"), set("yz")])


@pytest.mark.parametrize(
    "labels",
    [
        [0, 1],
        [0.5] * 4,
        [0, None, 1, 1],
        [np.nan] * 4,
        [np.inf] * 4,
        [[0, 1], [2]],
        [0, [1], 1, 1],
        {"w": 0},
        None,
        "wxyz",
        [set("wxy"), set("yz")],
    ],
)
def test_what_is_no_partition_is_refused(labels):
    with pytest.raises(gs.InputError, match="vertices"):
        numbered_clusters(PATH, labels)
