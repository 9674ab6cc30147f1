"""Scotch, SIF, relations, counts in comments, names, and edges mixed with arcs."""

import networkx as nx
import pytest

import graphsub as gs
from graphsub.formats.graphs.cooperative import cooperative_from_listed
from graphsub.formats.reading import read_edges
from tests.formats.support import read, refused

RELATIONS = '*Vertices 3\n*Arcs :1 "helps"\n1 2\n*Edges :2 "avoids"\n1 2\n2 3\n'


@pytest.mark.parametrize("flags", ["000", "001", "010", "011", "100", "111"])
@pytest.mark.parametrize("base", [0, 1])
def test_every_scotch_flag(flags, base, file):
    labelled, weighted, loaded = map(int, flags)
    ids = [30, 10, 20] if labelled else [base, base + 1, base + 2]
    lines = ["0", "3 4", f"{base} {flags}"]
    for v, arcs in enumerate([[(5, 1)], [(5, 0), (7, 2)], [(7, 1)]]):
        cells = [ids[v]] * labelled + [v + 4] * loaded + [len(arcs)]
        cells += [x for w, u in arcs for x in [w] * weighted + [ids[u]]]
        lines.append("\t".join(map(str, cells)))
    for name in "g.grf", "g.txt":
        f = gs.read_function(file(name, "\n".join(lines)))
        assert f.names == [str(v) for v in ids]
        assert [f([0]), f([2])] == ([5, 7] if weighted else [1, 1])
        assert [f._attributes[key] for key in f._instance_weights] == [[4, 5, 6]] * loaded


def test_sif(file):
    path = file("g.sif", "a pp b c\nd\nb pd c\n")
    assert gs.read_function(path).names == ["a", "b", "c", "d"]
    assert read(path) == {"a-b": 1, "a-c": 1, "b-c": 1}
    assert read(path, relation="pd") == {"b-c": 1}


def test_relations_are_chosen_or_summed(file):
    path = file("g.net", RELATIONS)
    assert read(path, relation="helps") == read(path, relation=1) == {"1-2": 1}
    assert read(path, relation="sum") == {"1-2": 2, "2-3": 1}
    with refused(path, None, "no relation is called 'likes'"):
        read(path, relation="likes")


@pytest.mark.parametrize(
    ("name", "text", "line", "cause"),
    [
        ("g.grf", "0\n3 4\n0 000\n1 1\n2 0 2\n", 5, "fewer vertex lines"),
        ("g.grf", "0\n2 4\n0 000\n1 1\n1 0\n", 2, "announces 4 arcs"),
        ("g.grf", "0\n2 2\n0 000\n1 1\n1 5\n", 5, "no vertex has the id 5"),
        ("g.sif", "a pp b\nb c\n", 2, "a relation"),
        ("g.net", "*Vertices 3\n*Links 3\n1 2\n2 3\n", 4, "fewer edges"),
        ("g.txt", "# x\n# Nodes: 3 Edges: 1\n1 2\n2 3\n", 2, "counts 1 edges and the file lists 2"),
        ("g.txt", "# Nodes: 2 Edges: 2\n1 2\n2 3\n", 1, "counts 2 vertices"),
        ("out.g", "% bip unweighted\n% 3 2 2\n1 1\n2 2\n", 2, "counts 3 edges"),
        (
            "g.gml",
            "graph [ node [ id 1 ] edge [ source 1 target 1 value 2 count 3 ] ]",
            None,
            "each",
        ),
    ],
)
def test_refuses(name, text, line, cause, file):
    path = file(name, text)
    with refused(path, line, cause):
        gs.read_function(path)


def test_counts_that_fit(file):
    assert read(file("g.txt", "# Nodes: 2 Edges: 1\n1 2\n2 1\n")) == {"1-2": 1}
    assert read(file("out.g", "% asym positive\n% 2 2 2\n1 2\n2 1\n")) == {"1-2": 2}


def test_every_unused_number_and_merged_row_is_named(file, notes):
    read(file("g.csv", "source,target,weight,km,fare\na,b,1,2,3\n"))
    read(file("g.csv", "source,target\na,b\na,b\n"))
    assert "--weight-column can name 'km' or 'fare'" in notes.text
    assert "--repeats sum" in notes.text


def test_names_come_from_an_attribute(file):
    nodes = 'node [ id 1 code "LAX" state "CA" ] node [ id 2 code "SFO" state "CA" ]'
    path = file("g.gml", f"graph [ {nodes} edge [ source 1 target 2 ] ]")
    assert read(path, names="code") == {"LAX-SFO": 1}
    with refused(path, None, "'2' shares 'CA' with '1'"):
        read(path, names="state")
    with refused(path, None, "no vertex attribute is called 'city'"):
        read(path, names="city")
    label = "<y:NodeLabel>Elm<y:LabelModel><y:Smart/></y:LabelModel>\n</y:NodeLabel>"
    node = f'<node id="n0"><data key="d">{label}</data></node>'
    text = f'<graphml><key id="d"/><graph>{node}</graph></graphml>'
    assert gs.read_function(file("g.graphml", text), names="label").names == ["Elm"]


def test_an_edge_among_arcs_carries_both_ways(file):
    listed = read_edges(file("g.net", "*Vertices 3\n*Edges\n2 1 4\n*Arcs\n2 3 9\n2 3 1\n"))
    arcs, weights = listed.capacities()
    assert (arcs.tolist(), weights.tolist()) == ([[0, 1], [1, 0], [1, 2]], [4, 4, 10])
    edge = '<edge source="{}" target="{}" directed="{}"><data key="c">{}</data></edge>'.format
    nodes = "".join(f'<node id="{name}"/>' for name in "sat")
    body = nodes + edge("a", "s", "false", "x") + edge("a", "t", "true", "y")
    text = f'<graphml><key id="c" attr.name="class"/><graph>{body}</graph></graphml>'
    f = cooperative_from_listed(read_edges(file("g.graphml", text)))
    assert [f([0]), f([0, 1]), f([2])] == [1, 1, 0]


@pytest.mark.parametrize(("title", "cell", "value"), [(",weight", ",9", 3), ("", "", 1)])
def test_mirrored_rows_count_once_in_an_undirected_cooperative_cut(title, cell, value, file):
    listed = read_edges(file("g.csv", f"source,target,class{title}\na,b,x{cell}\nb,a,x{cell}\n"))
    assert cooperative_from_listed(listed)([0]) == value
    assert cooperative_from_listed(listed, directed=True).m == 2


def test_graphml_keeps_all_attributes_and_replaces_none(tmp_path):
    graph = nx.MultiDiGraph()
    graph.add_nodes_from("abc", cluster="mine", group=7)
    graph.add_edges_from([("a", "b", {"km": 2.5, "cut": "no"}), ("a", "b", {"km": 1.0})])
    graph.add_edge("c", "b", km=4.0)
    nx.write_graphml(graph, tmp_path / "in.graphml")
    f = gs.read_function(tmp_path / "in.graphml", weight_column="km")
    gs.write_partition(path := tmp_path / "out.graphml", f, [0, 0, 1], groups=["x", None, "y"])
    back = nx.read_graphml(path)
    assert back.nodes["a"] == {"cluster": "mine", "group": 7, "group_2": "x", "cluster_2": 0}
    assert [*back.edges(data=True)] == [
        ("a", "b", {"km": 2.5, "cut": "no", "weight": 2.5, "cut_2": False}),
        ("a", "b", {"km": 1, "weight": 1, "cut_2": False}),
        ("c", "b", {"km": 4, "weight": 4, "cut_2": True}),
    ]
    assert read(path) == {"a-b": 3.5, "b-c": 4}
    assert gs.read_partition(path, f).tolist() == [0, 0, 1]


def test_graphml_keeps_weights_under_their_own_name_and_when_they_are_ignored(file, tmp_path):
    for title, options in ("value", {}), ("weight", {"unweighted": True}):
        f = gs.read_function(file("e.csv", f"source,target,{title}\na,b,7\n"), **options)
        gs.write_partition(tmp_path / "g.graphml", f, [0, 1])
        assert nx.read_graphml(tmp_path / "g.graphml").edges["a", "b"][title] == 7
