import json
import shlex
import socket
from pathlib import Path

import pytest
from typer.testing import CliRunner

from graphsub.cli import app
from tests.comparison.support import read_rows

SUITE = Path(__file__).parents[2] / "instances"


@pytest.fixture
def compare(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(path, options):
        words = ["compare", str(SUITE / path), "--out", "out", *shlex.split(options)]
        return CliRunner().invoke(app, words)

    return run


def test_graphsub_against_igraph_on_the_suite(compare, tmp_path):
    result = compare("", "--solvers graphsub,igraph")
    assert result.exit_code == 0
    rows = read_rows(tmp_path / "out")
    assert len(rows) == 26
    for row in rows:
        assert (row["status"], row["cut_weight"]) == ("ok", row["optimum"])
        assert float(row["seconds"]) > 0
        assert row["instance"] in result.stdout
    assert "| karate.gml | 34 | 78 | 1 | 1 |" in (tmp_path / "out/results.md").read_text()
    assert (tmp_path / "out/profiles.png").read_bytes().startswith(b"\x89PNG")

    again = json.loads(compare("", "--solvers igraph --json").stdout)
    assert (again["runs"], again["resumed"], again["summary"][0]["best"]) == (13, 13, 13)


def test_the_counter_example_with_the_groups_beside_it(compare):
    options = "-k 10 -t 0.51 --solvers graphsub,paper=graphsub-gsa,igraph --json"
    ours, paper, igraph = json.loads(compare("counter-example.csv", options).stdout)["rows"]
    assert ours["cut_weight"] == pytest.approx(ours["optimum"]) == 0.09
    assert (ours["witness"], paper["solver"], igraph["status"]) == ("all", "paper", "unsupported")
    assert paper["cut_weight"] > 10_000


def test_a_grid_under_size_bounds(compare):
    options = "-k 2,40 -t 0.9 --groups faction --imbalance 0.03 --seeds 0-1 --json"
    rows = json.loads(compare("karate.gml", options).stdout)["rows"]
    found = [(row["k"], row["seed"], row["status"], row["largest"], row["cost"]) for row in rows]
    assert found[:2] == [(2, seed, "ok", 17, 10) for seed in (0, 1)]
    assert found[2:] == [(40, seed, "unsupported", None, None) for seed in (0, 1)]


def test_cooperative_cuts(compare):
    options = "--source s --target t --solvers graphsub,graphsub-proximal --json"
    ours, descent = json.loads(compare("cooperative/worst-case.csv", options).stdout)["rows"]
    assert ours["cost"] == pytest.approx(ours["optimum"])
    assert (descent["status"], descent["cost"] > 5 * ours["cost"]) == ("ok", True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--solvers graphsub,nothing", "unknown solver 'nothing'"),
        ("--solvers igraph,igraph", "two solvers"),
        ("--solvers missing.py:solve", "no file missing.py"),
        ("--solvers missing:solve", "no module missing"),
        ("--command 'a=./missing {output}'", "cannot find the program"),
        ("--command 'a=cat {ouptut}'", "unknown placeholder"),
        ("--command 'a=cat {input} > {output}'", "no shell"),
        ("--command cat", "NAME=PROGRAM"),
        ("-k two", "-k takes whole numbers"),
        ("-k 5-2", "rising ranges"),
        ("-k 0", "at least 1"),
        ("-k 2 -t 1.5", "from 0 to 1"),
        ("-t 0.5", "give k too"),
        ("-k 2 --groups faction", "groups need t"),
        ("-k 2 -t 0.5 --groups missing.csv", "no group file"),
        ("--source a", "go together"),
        ("--concave sqrt", "concave is no way"),
        ("--format nothing", "unknown format"),
        ("--separator dash", "the separator must be"),
        ("--encoding klingon", "unknown encoding"),
        ("--repeats twice", "repeats must be"),
        ("--seeds 0-99999999999", "10,000 values"),
        ("--time-limit 0", "above 0"),
        ("--time-limit nan", "time_limit"),
        ("--memory-limit lots", "--memory-limit takes"),
        ("--jobs 0", "jobs"),
        ("missing.graph", "no file or folder matches"),
    ],
)
def test_bad_requests_are_refused_before_any_work(compare, tmp_path, options, message):
    result = compare("karate.gml", options)
    assert result.exit_code == 2
    assert message in result.stderr
    assert not (tmp_path / "out").exists()


def test_a_scheduler_that_does_not_answer(compare, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("graphsub.comparison.running.dask_runner.CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        result = compare("karate.gml", f"--scheduler tcp://127.0.0.1:{silent.getsockname()[1]}")
    assert (result.exit_code, "cannot reach a Dask scheduler" in result.stderr) == (2, True)
