"""Saved runs survive Ctrl-C and kill -9, and only what changed runs again."""

import json
import os
import shutil
import signal
import subprocess
import sys
from collections import Counter
from functools import partial
from pathlib import Path

import psutil
import pytest

import graphsub as gs
from graphsub.comparison.running.store import FORMAT_VERSION, Store
from graphsub.comparison.solvers.callables import from_callable
from graphsub.comparison.solvers.fingerprints import description
from tests.comparison.support import is_gone, read_rows, wait_for, write_dumbbell

# Notes each start, and waits for ever at the seed that the file `stall` names.
SOLVER = """
import pathlib, subprocess
def solve(f, seed, path):
    with open("starts", "a") as starts:
        print(path.name, seed, file=starts)
    if pathlib.Path("stall").read_text() == str(seed):
        helper = subprocess.Popen(["sleep", "600"])
        pathlib.Path("stalled").touch()
        helper.wait()
    return [0, 0, 0, 0, 1, 1, 1, 1]
"""


def test_the_same_command_resumes(tmp_path, dumbbell):
    (tmp_path / "solver.py").write_text(SOLVER)
    (tmp_path / "temporary").mkdir()
    command = [sys.executable, "-m", "graphsub", "compare", "dumbbell.txt", "--out", "out"]
    command += ["--solvers", "solver.py:solve", "--seeds", "0-5", "--time-limit", "inf"]
    environment = os.environ | {"TMPDIR": str(tmp_path / "temporary")}
    start = partial(subprocess.Popen, command, cwd=tmp_path, env=environment, process_group=0)

    for seed, stop, code in (2, signal.SIGKILL, -9), (4, signal.SIGINT, 130):
        (tmp_path / "stall").write_text(str(seed))
        (tmp_path / "stalled").unlink(missing_ok=True)
        with start() as process:
            try:
                wait_for((tmp_path / "stalled").exists)
                family = [child.pid for child in psutil.Process(process.pid).children(True)]
                with pytest.raises(gs.InputError, match="another comparison"):
                    Store(tmp_path / "out")
            finally:
                os.killpg(process.pid, stop)
        assert process.returncode == code
        assert len(family) >= 3
        assert wait_for(lambda family=family: all(map(is_gone, family)), 20)
        assert wait_for(lambda: not os.listdir(tmp_path / "temporary"), 20)
        assert len((tmp_path / "out/runs.jsonl").read_text().splitlines()) == seed
    assert len(read_rows(tmp_path / "out")) == 4

    (tmp_path / "stall").write_text("")
    assert start().wait() == 0
    starts = Counter(line.split()[1] for line in (tmp_path / "starts").read_text().splitlines())
    assert starts == {"0": 1, "1": 1, "2": 2, "3": 1, "4": 2, "5": 1}
    rows = read_rows(tmp_path / "out")
    assert [(row["seed"], row["status"]) for row in rows] == [(str(s), "ok") for s in range(6)]


def test_only_a_changed_instance_runs_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        "graphsub.comparison.reporting.report.plot_profiles", lambda *arguments: None
    )
    (tmp_path / "solver.py").write_text(SOLVER)
    (tmp_path / "stall").write_text("")
    (tmp_path / "suite").mkdir()
    for name in "a.txt", "b.txt":
        write_dumbbell(tmp_path / "suite" / name)
    (tmp_path / "suite/c.txt").write_text("0 1 -4\n")
    run = partial(gs.compare, solvers="solver.py:solve", out="out")

    first = run("suite")
    assert [row["status"] for row in first.rows] == ["ok", "ok", "error"]
    assert "c.txt, line 1: negative weight" in first.rows[2]["message"]
    assert run("suite").rows == first.rows

    write_dumbbell(tmp_path / "suite/b.txt", bridge=2)
    (tmp_path / "suite").rename(tmp_path / "moved")
    changed = run("moved")
    assert (changed.resumed, [row["cut_weight"] for row in changed.rows]) == (2, [1, 2, None])
    assert run("moved", retry=True).resumed == 2
    assert (tmp_path / "starts").read_text().split()[::2] == ["a.txt", "b.txt", "b.txt"]

    saved = json.loads((tmp_path / "out/runs.jsonl").read_text().splitlines()[0])
    assert saved["format_version"] == FORMAT_VERSION
    assert (len(saved["sha256"]), saved["time_limit"]) == (64, 60)
    assert {"graphsub", "python"} <= set(saved["versions"])


def test_a_record_cut_short_is_dropped(tmp_path):
    with Store(tmp_path) as store:
        store.add("a", {"status": "ok"})
        store.add("b", {"status": "ok"})
    path = tmp_path / "runs.jsonl"
    whole = path.read_bytes()
    for missing, kept in (10, ["a"]), (1, ["a", "b"]):
        path.write_bytes(whole[:-missing])
        with Store(tmp_path) as store:
            store.add("c", {"status": "ok"})
        with Store(tmp_path) as store:
            assert list(store.records) == [*kept, "c"]


@pytest.mark.parametrize(
    ("line", "message"), [('{"format_version": 2}', "format version 2"), ("[]", "line 1 of")]
)
def test_a_store_that_cannot_be_read_is_left_alone(tmp_path, line, message):
    (tmp_path / "runs.jsonl").write_text(line + "\n")
    with pytest.raises(gs.InputError, match=message):
        Store(tmp_path)
    assert (tmp_path / "runs.jsonl").read_text() == line + "\n"


def test_a_store_of_version_1_resumes(tmp_path, monkeypatch):
    """The sample was written by graphsub 0.1.0. Never write it anew: users' stores are like it."""
    monkeypatch.setattr(
        "graphsub.comparison.reporting.report.plot_profiles", lambda *arguments: None
    )
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("store_v1"), tmp_path / "sample"))
    saved = Path("runs.jsonl").read_bytes()
    solvers = [f"solvers.py:{name}" for name in ("halves", "boastful", "broken", "choosy")]
    run = partial(gs.compare, "path.txt", solvers, out=".")
    cuts = run()
    clusters = run(k=2, t=1, imbalance=0, seeds=7, read_options={"unweighted": True})
    for result, cost in (cuts, 2), (clusters, 1):
        assert result.resumed == 4
        outcomes = [(row["status"], row["cut_weight"]) for row in result.rows]
        assert outcomes == [("ok", cost), ("wrong", cost), ("error", None), ("unsupported", None)]
    assert read_rows(Path())[0]["witness"] == "left"
    assert Path("runs.jsonl").read_bytes() == saved


def test_someone_elses_results_are_not_overwritten(tmp_path, dumbbell):
    (tmp_path / "results.csv").write_text("precious")
    with pytest.raises(gs.InputError, match="would be overwritten"):
        gs.compare(dumbbell, out=tmp_path)
    (tmp_path / "runs.jsonl").write_text("precious")
    with pytest.raises(gs.InputError, match="not a saved run"):
        gs.compare(dumbbell, out=tmp_path)
    assert (tmp_path / "runs.jsonl").read_text() == "precious"


def test_a_changed_callable_is_another_solver():
    def closing_over(value):
        return lambda f: [value] * f.n

    def with_option(f, rounds=1):
        return rounds

    def fingerprint(function):
        return from_callable("mine", function).fingerprint

    different = [closing_over(1), closing_over(2), lambda f: 1, lambda f: 2]
    different += [partial(with_option, rounds=2), partial(with_option, rounds=3)]
    assert len(set(map(fingerprint, different))) == len(different)
    assert fingerprint(closing_over(1)) == fingerprint(closing_over(1))


NOTEBOOK = """
import functools
import numpy as np
TABLE = np.array([1, 2])
WORDS = {"one", "two", "three"}
def helper(v):
    return v % 3 + (v in {10, 20})
@functools.cache
def cached():
    return 4
class Search:
    rounds = 5
    def run(self):
        return 6
def solve(f):
    return [helper(v) + TABLE[0] + cached() + Search().run() for v in range(len(WORDS))], KNOWN
KNOWN = {solve}
"""


def test_an_edit_to_anything_that_a_callable_uses_is_noticed():
    def fingerprint(source):
        exec(source, names := {"__name__": "__main__"})
        return repr(description(names["solve"]))

    edits = [NOTEBOOK.replace(old, old + "9") for old in ("[1", "3", "20", "4", "5", "6", "two")]
    assert len(set(map(fingerprint, [NOTEBOOK, NOTEBOOK + "unused = 1", *edits]))) == 8
