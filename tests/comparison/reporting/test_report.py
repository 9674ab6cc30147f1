"""Tables and profiles, from rows that are made up."""

import math

import numpy as np
import pytest

from graphsub.comparison.reporting import report
from graphsub.plotting import profiles
from tests.comparison.support import read_rows


def run(instance, solver, cost, seconds=1.0, status="ok", **others):
    figures = {"cost": cost, "seconds": seconds, "n": 5, "seed": 0, "message": "why"}
    return {"instance": instance, "solver": solver, "status": status} | figures | others


ROWS = report.judged(
    [
        *(run("a", "x", 10, 1), run("a", "y", 20, 4)),
        *(run("b", "x", 80, 2), run("b", "y", 10, 1)),
        *(run("c", "x", 0, 1), run("c", "y", 0, 1)),
        *(run("d", "x", 5, 1), run("d", "y", 1, 0.1, "wrong")),
        *(run("unreadable", solver, None, None, "error", n=None) for solver in "xy"),
    ]
)


def test_the_summary():
    x, y = report.Comparison(ROWS).summary
    assert (x["ok"], x["error"], x["best"], y["ok"], y["wrong"], y["best"]) == (4, 1, 3, 3, 1, 2)
    assert (x["cost_ratio"], y["cost_ratio"]) == pytest.approx((8 ** (1 / 4), 2 ** (1 / 3)))
    assert (x["time_ratio"], y["time_ratio"]) == pytest.approx((2 ** (1 / 4), 4 ** (1 / 3)))


def test_the_curves_are_the_shares_within_each_factor(monkeypatch):
    pytest.importorskip("matplotlib")
    figures = []
    monkeypatch.setattr(profiles, "save_figure", lambda figure, path: figures.append(figure))
    profiles.plot_profiles(["_x", "$y$"], {"cost": report.ratios(ROWS, "cost")}, "unused.png")
    x, y = (np.array(line.get_data()) for line in figures[0].axes[0].lines)
    assert (x[0, :2].tolist(), x[1].tolist()) == ([1, 8], [0.75, 1, 1])
    assert (y[0, :2].tolist(), y[1].tolist()) == ([1, 2], [0.5, 0.75, 0.75])
    assert [text.get_text() for text in figures[0].legends[0].texts] == ["_x", r"\$y\$"]


def test_a_known_optimum_disproves_a_bound():
    rows = report.judged([run("a", "x", 10, lower_bound=10, optimum=9)])
    assert rows[0]["status"] == "wrong"


def test_medians_over_seeds():
    runs = [run("a", "x", cost, seed=cost) for cost in (1, 2, 9)]
    rows = report.judged([*runs, run("a", "x", None, status="timeout", seed=3)])
    assert report.case_table(rows)[1] == [["a", "5", "", "2 (3/4 ok)", "1.0"]]


def test_a_wide_table_is_split_between_solvers():
    table = report.case_table(ROWS)
    assert report.split_to_fit(table, 2, 80) == [table]
    parts = report.split_to_fit(table, 2, 40)
    assert [header[3:] for header, _ in parts] == [["x", "seconds"], ["y", "seconds"]]
    assert parts[1][1][0] == ["a", "5", "", "20", "4.0"]


def test_users_text_stays_text(tmp_path):
    name, solver = "=SUM(A1)|<b>*x*_y_\n[z](u)\x1b[31m.txt", r"@$\frac$"
    rows = report.judged([run(name, solver, 1), run(name, "b", math.pi, status="error")])
    report.write_reports(rows, tmp_path)
    first = read_rows(tmp_path)[0]
    assert (first["instance"], first["solver"]) == ("'" + name, "'" + solver)
    markdown_it = pytest.importorskip("markdown_it")
    text = (tmp_path / "results.md").read_text(encoding="utf-8")
    tokens = markdown_it.MarkdownIt().enable("table").parse(text)
    pieces = [piece for token in tokens for piece in token.children or []]
    assert {piece.type for piece in pieces} == {"text"}
    assert {repr(name)[1:-1], solver} <= {piece.content for piece in pieces}
