"""Random graphs saved in the layouts that people have: each is read right, or refused."""

import random

import networkx as nx
import pytest

import graphsub as gs
from tests.formats.support import read, refused

WORDS = "ash birch cedar elm fir larch lime oak pine yew hazel rowan".split()  # noqa: SIM905
pytestmark = pytest.mark.filterwarnings("ignore::graphsub.errors.InputWarning")


def graphs(count, named):
    for seed in range(count):
        rng = random.Random(seed)
        n = rng.randint(7, 12)
        edges = list(nx.connected_watts_strogatz_graph(n, 4, 0.5, seed=seed).edges)
        names = rng.sample(WORDS, n) if named else [str(v + seed % 2) for v in range(n)]
        edges = [(names[u], names[v])[:: rng.choice([1, -1])] for u, v in edges]
        rng.shuffle(edges)
        yield rng, names, [(u, v, rng.randint(2, 12)) for u, v in edges]


def table(rng, header, row, edges, between):
    lines = [
        row.format(
            u=u, v=v, w=w, i=i, j=i + 1, t=20 * (i // 2) + 40,
            unix=1500000000 + rng.randrange(10**6),
            date=f"2021-03-{i % 28 + 1:02}", year=rng.randint(1999, 2020), x=rng.random(),
        )
        for i, (u, v, w) in enumerate(edges)
    ]  # fmt: skip
    return "\n".join([header, *lines]).replace(",", between).lstrip("\n") + "\n"


def expected(edges, weighted=True):
    return {"-".join(sorted(ends)): w if weighted else 1 for *ends, w in edges}


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", "{u},{v},{w}"),
        ("", "{u},{v},{w},{unix}"),
        ("time,node1,node2", "{t},{u},{v}"),
        ("V1,V2,V3", "{u},{v},{w}"),
        ("t,i,j", "{t},{u},{v}"),
        ("date,sender,receiver,count", "{date},{u},{v},{w}"),
        ("year,player_a,player_b", "{year},{u},{v}"),
        ("Unnamed:0,left,right,weight", "{i},{u},{v},{w}"),
        (",u,v,weight", "{i},{u},{v},{w}"),
        ("id,node1,node2,value", "{j},{u},{v},{w}"),
        ("edge_id,from_city,to_city,capacity", "{j},{u},{v},{w}"),
        ("id1,name1,id2,name2,weight", "{u},n{u},{v},n{v},{w}"),
        ("source_id,source_name,target_id,target_name,weight", "{u},n{u},{v},n{v},{w}"),
        ("weight,to,from", "{w},{u},{v}"),
        ("follower,followee", "{u},{v}"),
        ("user_id,friend_id,timestamp", "{u},{v},{unix}"),
        ("#node1,node2,evidence,weight", "{u},{v},assay,{w}"),
        ("# source,target,time", "{u},{v},{t}"),
        ("# time,source,target,weight", "{t},{u},{v},{w}"),
        ("# t,i,j", "{t},{u},{v}"),
        ('"from","to","weight"', '"{j}","{u}","{v}",{w}'),
        ("from,to,weight", "{j},{u},{v},{w}"),
        ("source,target,start,end", "{u},{v},{i},{j}"),
        ("source,target,type,weight,x", "{u},{v},road,{w},{x}"),
    ],
)
def test_layouts_that_show_their_ends(header, row, named, file):
    for seed, (rng, _, edges) in enumerate(graphs(8, named)):
        text = table(rng, header, row, edges, ",\t ;"[seed % 4])
        assert read(file("e.txt", text)) == expected(edges, "{w}" in row), text


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", "{unix},{u},{v}"),
        ("", "{date},{u},{v}"),
        ("", "{year},{u},{v}"),
        ("", "{t},{u},{v}"),
        ("", "{i},{u},{v}"),
        ("", "{j},{u},{v},{w}"),
        ("", "{u},{v},{unix}"),
        ("", "{u},{v},{unix}000"),
        ("", "{u},{unix},{v}"),
        ("", "{x},{u},{v}"),
        ("when,buyer,seller", "{t},{u},{v}"),
        ("n,buyer,seller", "{j},{u},{v}"),
        ("id,buyer,seller", "{j},{u},{v}"),
        ("round,winner,loser,margin", "{t},{u},{v},{w}"),
        ("home,away,goals1,goals2", "{u},{v},{w},{i}"),
        ("goals1,goals2,team1,team2", "{w},{i},{u},{v}"),
        ("boss,boss_name,aide,aide_name", "{u},n{u},{v},n{v}"),
        ("a,b,when", "{u},{v},{unix}"),
        ("SUID,name,weight", "3{i},{u}(pp){v},{w}"),
        ("name,interaction,weight", "{u}(pp){v},pp,{w}"),
        ("class,student,grade", "{u},{v},10{w}"),
        ("0,1,2", "{u}7,{v}7,{w}"),
    ],
)
def test_other_layouts_are_never_misread(header, row, named, file):
    for seed, (rng, _, edges) in enumerate(graphs(8, named)):
        path = file("e.txt", text := table(rng, header, row, edges, ",\t ;"[seed % 4]))
        try:
            outcome = read(path)
        except gs.InputError as error:
            outcome = str(error)
        settled = isinstance(outcome, str) and str(path) in outcome and " --" in outcome
        assert settled or outcome == expected(edges, weighted=False), text


def test_small_weighted_graphs_are_read(file):
    for seed in range(300):
        rng = random.Random(seed)
        n = rng.randint(4, 9)
        graph = nx.gnm_random_graph(n, rng.randint(n, 2 * n), seed=seed)
        edges = [(str(u + 1), str(v + 1), rng.randint(1, 9)) for u, v in graph.edges]
        assert read(file("e.txt", table(rng, "", "{u} {v} {w}", edges, " "))) == expected(edges)


def test_a_relation_between_the_ends_is_no_vertex(file):
    with refused(file("e.txt", "a pp b\nb pp c\n"), 1, "column 3 names vertices too"):
        read(file("e.txt", "a pp b\nb pp c\n"), unweighted=True)


def test_paths_trees_and_rings_are_not_taken_for_counters(file):
    for graph in nx.path_graph(30), nx.cycle_graph(30), nx.star_graph(9), nx.grid_graph([30]):
        edges = [(str(u), str(v), 1 + (u * v) % 7) for u, v in graph.edges]
        assert read(file("e.txt", table(random, "", "{u} {v} {w}", edges, " "))) == expected(edges)


@pytest.mark.parametrize("empty", ["{u},,{v},{w}", ",{u},{v},{w}", "{u},{v},,{w}"])
def test_an_empty_column_is_passed_over(empty, file):
    for rng, _, edges in graphs(4, named=True):
        for header in "", empty.format(u="source", v="target", w="weight"):
            assert read(file("e.csv", table(rng, header, empty, edges, ","))) == expected(edges)


@pytest.mark.parametrize(
    "header", ["user_id,item_id,weight", "author,paper,n", "# userId movieId w"]
)
def test_two_kinds_of_numbered_things(header, file):
    rows = "\n1,1,5\n1,2,6\n2,1,7\n3,2,8\n"
    path = file("e.txt", header + (rows.replace(",", " ") if "#" in header else rows))
    with pytest.raises(gs.InputError, match=r"--bipartite.*--no-bipartite"):
        read(path)
    assert read(path, bipartite=True) == {"L1-R1": 5, "L1-R2": 6, "L2-R1": 7, "L3-R2": 8}
    assert read(path, bipartite=False) == {"1-2": 13, "2-3": 8}


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("corner", [None, "", "name", "R"])
@pytest.mark.parametrize(("above", "before"), [(1, 1), (1, 0), (0, 1), (0, 0)])
def test_matrices(named, corner, above, before, file):
    if (corner is None) == bool(above and before) or (before and not above and not named):
        return
    for seed, (rng, names, edges) in enumerate(graphs(8, named)):
        zero, diagonal = rng.choice(["0", "0.0"]), rng.choice(["0", "1", "-", "NA"])
        weight = expected(edges)
        columns = rng.sample(names, len(names)) if above and before else names
        rows = [
            [u] * before
            + [
                diagonal if u == v else str(weight.get("-".join(sorted([u, v])), zero))
                for v in columns
            ]
            for u in names
        ]
        top = [[corner] * (corner not in (None, "R")) + columns] * above
        text = "".join(",\t;"[seed % 3].join(row) + "\n" for row in top + rows)
        number = {name: name if above or before else str(at + 1) for at, name in enumerate(names)}
        found = read(file("m.csv", text))
        assert found == expected([(number[u], number[v], w) for u, v, w in edges]), text


def test_a_triangle_of_a_matrix_and_one_in_doubt(file):
    assert read(file("m.csv", ",a,b,c\na,,,\nb,2,,\nc,,3,\n")) == {"a-b": 2, "b-c": 3}
    path = file("m.csv", "0,1,2\n1,0,3\n2,3,0\n")
    with refused(path, 1, "--format matrix"):
        read(path)
    assert read(path, "matrix") == {"1-2": 1, "1-3": 2, "2-3": 3}
    with refused(file("m.csv", ",a,b\na,0,-1\nb,-1,0\n"), 2, "negative weight"):
        read(path)


def test_records_are_pointed_to_their_format(file):
    path = file("t.csv", "species,island,mass,sex\na,x,3.5,f\nb,y,4,m\n")
    with pytest.raises(gs.InputError, match=r"--format records.*--format gaussian.*its columns"):
        read(path)


def test_the_names_of_a_matrix_must_agree(file):
    assert read(file("m.csv", '"","X1","a.b"\n"1",0,4\n"a b",4,0\n')) == {"1-a b": 4}
    text = ",a,b,c,d\n" + "".join(f"{name},1,1,1,1\n" for name in "abce")
    with refused(file("m.csv", text), 1, "'d' names a row or a column, not both"):
        read(file("m.csv", text))
