import json
from pathlib import Path

import igraph
import pytest
from typer.testing import CliRunner

from graphsub.cli import app

CARRIERS = Path(__file__).parents[2] / "instances" / "cooperative" / "carriers.csv"
TRIANGLE = "source,target,weight,class\na,b,9,x\na,c,16,x\nb,c,30,\n"


def run(*arguments):
    return CliRunner().invoke(app, ["coopcut", *map(str, arguments)])


def answer(*arguments):
    result = run(*arguments, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def saved(tmp_path, text):
    (path := tmp_path / "graph.csv").write_text(text)
    return path


def test_the_example(tmp_path):
    ends = "-s", "depot", "-t", "port"
    found = answer(CARRIERS, *ends, "-o", tmp_path / "side.csv")
    assert (found["value"], found["side"], found["cut_edges"]) == (4, ["depot"], [0, 1, 2, 3])
    assert "depot,1\nnorth,0" in (tmp_path / "side.csv").read_text()
    assert "4, proved optimal" in run(CARRIERS, *ends).stdout
    assert "gap" in run(CARRIERS, *ends, "--method", "proximal").stdout


@pytest.mark.parametrize(
    ("options", "value"),
    [
        ([], 5),
        (["--concave", "labels"], 1),
        (["--concave", "two-piece:5:0.5"], 15),
        (["--directed"], 0),
        (["--directed", "-s", "b", "-t", "a"], 0),
        (["-s", "b", "-t", "c"], 33),
    ],
)
def test_options(tmp_path, options, value):
    assert answer(saved(tmp_path, TRIANGLE), *options)["value"] == value


def test_a_column_gives_each_class_its_shape(tmp_path):
    text = "source,target,weight,class,concave\na,b,9,1,sqrt\na,b,9,2,two-piece:1:0\na,b,7,1.0,\n"
    assert answer(saved(tmp_path, text))["value"] == 5


def test_numbered_classes_are_not_taken_for_weights(tmp_path):
    path = saved(tmp_path, "source,target,line\na,b,7\na,b,7\na,b,7\na,b,7\n")
    assert answer(path, "--classes", "line")["value"] == 2


@pytest.mark.parametrize("suffix", ["graphml", "gml"])
def test_attributes_and_direction_come_from_the_file(tmp_path, suffix):
    values = {"weight": [9, 16, 50, 2], "kind": [3, 3, 3, -1]}
    graph = igraph.Graph([(0, 1), (0, 1), (1, 0), (0, 1)], directed=True, edge_attrs=values)
    graph.vs["name"] = ["a", "b"]
    graph.write(path := str(tmp_path / f"graph.{suffix}"))
    assert answer(path, "--classes", "kind", "-s", "a", "-t", "b")["value"] == 7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-s", "a", "-t", "a"], "same vertex, 'a'"),
        (["-s", "a", "-t", "z"], "target 'z' is not a vertex"),
        (["-s", "a"], "both --source and --target"),
        (["--classes", "kind"], "no attribute or column 'kind'"),
        (["--concave", "square"], "unknown concave shape"),
        (["--concave", "two-piece:1:3"], "not concave"),
        (["--repeats", "once"], "keeps every listed edge"),
    ],
)
def test_bad_requests_are_named(tmp_path, options, message):
    result = run(saved(tmp_path, TRIANGLE), *options)
    assert result.exit_code == 2
    assert message in result.stderr


def test_the_cut_edges_are_listed_by_name_with_weights(tmp_path):
    path, out = saved(tmp_path, TRIANGLE), tmp_path / "edges.csv"
    ends = "-s", "c", "-t", "b"
    assert answer(path, *ends, "--edges", out)["edges"] == [["a", "b", 9], ["c", "b", 30]]
    assert out.read_text() == "source,target,weight\na,b,9\nc,b,30\n"
    assert "c -- b  30" in run(path, *ends).stdout
    for taken in ["--edges", path], ["--edges", out, "-o", out]:
        assert run(path, *taken).exit_code == 2
    assert path.read_text() == TRIANGLE
