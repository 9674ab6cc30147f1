"""Answers are judged by their labels alone."""

import math
from itertools import product

import numpy as np
import pytest

import graphsub as gs
from graphsub.comparison.checking import check
from graphsub.comparison.problem import Answer, Contents, Problem, pose
from graphsub.comparison.running.tasks import Limits, Question, WrongAnswer
from tests import reference

PATH = gs.CutFunction.from_edges(4, [(0, 1), (1, 2), (2, 3)], [5, 1, 5])


def verdict(problem, result):
    return check(problem, problem.answer(result).plain())


@pytest.mark.parametrize("kind", ["graph", "hypergraph"])
def test_every_labelling_gets_the_verdict_of_the_definition(kind):
    f, value = reference.KINDS[kind](np.random.default_rng(3), 6)
    groups = ["a", "a", "a", "b", "b", None]
    question = Question("cluster", 3, 1.0, min_group_size=3, max_size=3, min_size=1)
    problem = pose(Contents(f, None, groups, [], None), question, 0, Limits())
    statuses = set()
    for labels in product(range(3), repeat=6):
        clusters = [{v for v in range(6) if labels[v] == c} for c in range(3)]
        feasible = all(1 <= len(c) <= 3 for c in clusters) and len(set(labels[:3])) == 1
        row = verdict(problem, list(labels))
        statuses.add(row["status"])
        assert row["status"] == ("ok" if feasible else "wrong")
        if feasible:
            total = sum(map(value, clusters))
            assert row["cost"] == pytest.approx(total / 2 if kind == "graph" else total)
            assert (row["witness"], row["share"], row["balance"]) == ("a", 1, 1.5)
    assert statuses == {"ok", "wrong"}


@pytest.mark.parametrize(
    ("result", "message"),
    [
        ([0, 1], "each of 4 vertices, got 2"),
        ([0, 0, 0, 0], "2 non-empty clusters, got 1"),
        ([0, 0, -1, -1], "negative label"),
        (([0, 0, 1, 1], math.nan), "claims a cost of nan"),
        (([0, 0, 1, 1], 1.000001), "claims a cost of 1.000001"),
        ({"labels": [0, 0, 1, 1], "lower_bound": 2}, "lower bound of 2"),
    ],
)
def test_false_answers(result, message):
    row = verdict(Problem(PATH), result)
    assert row["status"] == "wrong"
    assert message in row["message"]


@pytest.mark.parametrize("labels", [[0.5, 0, 1, 1], "abab", {0, 1}, [[0, 1], [2]], [math.nan] * 4])
def test_what_is_no_list_of_labels(labels):
    with pytest.raises(WrongAnswer):
        Answer(labels).plain()


def test_the_forms_of_an_answer():
    solution = gs.Solution(np.array([0, 1]), 1.0, 1.0, PATH)
    forms = [[7, 7, 3, 3], np.arange(4) < 2, [0.0, 0.0, 1.0, 1.0], (0, 0, 1, 1), solution]
    for form in [*forms, ([0, 0, 1, 1], 1), PATH.graph.mincut(capacity="weight")]:
        row = verdict(Problem(PATH), form)
        assert (row["status"], row["cut_weight"]) == ("ok", 1)


def test_a_cooperative_cut_is_the_side_of_the_source():
    cost = gs.ClassCost([9, 16, 1], [0, 0, -1], "sqrt")
    f = gs.CooperativeCut.from_edges(3, [(0, 1), (0, 2), (1, 2)], cost, directed=True)
    problem = Problem(f, Question("cooperative"), terminals=(0, 2))
    assert [verdict(problem, labels)["cost"] for labels in ([1, 0, 0], [0, 1, 1])] == [5, 5]
    assert "same side" in verdict(problem, [0, 1, 0])["message"]
