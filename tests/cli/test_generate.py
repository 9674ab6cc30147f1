import json

import pytest
from typer.testing import CliRunner

import graphsub as gs
from graphsub.cli import app


@pytest.fixture
def generate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(app, ["generate", *words])


@pytest.mark.parametrize("suffix", ["graph", "csv", "txt.gz", "graphml"])
def test_the_groups_fit_the_graph_in_every_format(generate, suffix):
    result = generate("planted-groups", "-k", "2", "--size", "100", "-o", f"a.{suffix}", "--json")
    facts = json.loads(result.stdout)
    assert facts["files"] == [f"a.{suffix}", "a.groups.csv"]
    f, groups = gs.read_function(f"a.{suffix}"), gs.read_groups("a.groups.csv")
    made = gs.generate("planted-groups", 100, k=2)
    assert (f.n, f.m) == (facts["n"], facts["m"])
    assert f([groups[name] == "astride" for name in f.names]) == made.f(
        [group == "astride" for group in made.groups]
    )


def test_the_default_file_is_not_overwritten(generate):
    assert "0.09" in generate("counter-example").stdout
    again = generate("counter-example")
    assert (again.exit_code, "counter-example-0.csv exists" in again.stderr) == (2, True)


def test_list(generate):
    assert {"planted", "torus", "cooperative-labels"} <= set(generate("list").stdout.split())


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("nothing", "unknown family"),
        ("torus -k 3", "k belongs to"),
        ("torus --size 10", "at least 1000"),
        ("torus --size 99999999999", "at most 20,000,000"),
        ("planted -k 1", "at least 2"),
        ("counter-example --size 500", "fixed size"),
        ("counter-example -o a.graph", "whole"),
        ("torus -o missing/a.graph", "no folder"),
    ],
)
def test_bad_requests(generate, tmp_path, words, message):
    result = generate(*words.split())
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("family", ["planted-groups", "cycle"])
def test_a_group_file_is_neither_replaced_nor_left_stale(generate, tmp_path, family):
    (tmp_path / "a.groups.csv").write_text("mine\n")
    result = generate(family, "-o", "a.graph")
    assert (result.exit_code, "a.groups.csv exists" in result.stderr) == (2, True)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine\n"]


def test_groups_that_can_be_made_again_may_go(generate, tmp_path):
    for words in "", "--index", "--index --seed 1 -k 3":
        assert generate("planted-groups", "-o", "a.graph", *words.split()).exit_code == 0
    assert generate("cycle", "-o", "a.graph", "--index").exit_code == 0
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a.graph", "index.csv"]


def test_the_index_keeps_what_the_user_added(generate, tmp_path):
    generate("cycle", "-o", "a.csv", "--index")
    index = tmp_path / "index.csv"
    head, row = index.read_text().splitlines()
    index.write_text(f"{head},Remark\n{row},keep me\na.csv,cluster,2,,,,,2,,my notes,,,and me\n")
    for words in "ladder -o b.csv", "cycle -o a.csv", "torus -o a.csv":
        assert generate(*words.split(), "--index").exit_code == 0
        assert [index.read_text().count(text) for text in (",Remark\n", "keep me", "and me")] == [
            1
        ] * 3
    before = index.read_text()
    assert generate("cycle", "-o", "index.csv", "--index").exit_code == 2
    assert index.read_text() == before
