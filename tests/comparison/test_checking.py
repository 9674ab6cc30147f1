"""Answers are judged by their labels alone."""

import math
from itertools import product

import numpy as np
import pytest

import graphsub as gs
from graphsub.comparison.checking import check
from graphsub.comparison.job import Answer
from graphsub.comparison.running.tasks import WrongAnswer
from tests import reference
from tests.comparison.support import posed

PATH = gs.CutFunction.from_edges(4, [(0, 1), (1, 2), (2, 3)], [5, 1, 5])


def verdict(job, result):
    return check(job, job.answer(result).plain())


@pytest.mark.filterwarnings("ignore:vertices without a group")
@pytest.mark.parametrize("kind", ["graph", "hypergraph"])
def test_every_labelling_gets_the_verdict_of_the_definition(kind):
    f, value = reference.KINDS[kind](np.random.default_rng(3), 6)
    groups = ["a", "a", "a", "b", "b", None]
    job = posed(f, k=3, t=1.0, min_group_size=3, max_size=3, attached={"groups": groups})
    statuses = set()
    for labels in product(range(3), repeat=6):
        clusters = [{v for v in range(6) if labels[v] == c} for c in range(3)]
        actionable = all(clusters) and len(set(labels[:3])) == 1
        fits = max(map(len, clusters)) <= 3
        row = verdict(job, list(labels))
        statuses.add(row["status"])
        assert row["status"] == ("wrong" if not actionable else "ok" if fits else "imbalanced")
        if actionable:
            total = sum(map(value, clusters))
            assert row["cost"] == pytest.approx(total / 2 if kind == "graph" else total)
            assert (row["witness"], row["share"], row["balance"]) == ("a", 1, 1.5 if fits else 2)
    assert statuses == {"ok", "imbalanced", "wrong"}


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
    row = verdict(posed(PATH, "mincut"), result)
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
        row = verdict(posed(PATH, "mincut"), form)
        assert (row["status"], row["cut_weight"]) == ("ok", 1)


@pytest.mark.parametrize(
    ("demand", "message"),
    [
        ({"attached": {"together": [[1, 2]]}}, "together"),
        ({"attached": {"apart": [[0, 1]]}}, "apart"),
        ({"attached": {"fixed": {0: 1}}}, "fixed"),
        ({"attached": {"groups": list("abba")}, "t": 1.0, "require": "all"}, "share"),
    ],
)
def test_a_broken_demand_is_wrong(demand, message):
    row = verdict(posed(PATH, k=2, **demand), [0, 0, 1, 1])
    assert (row["status"], message in row["message"]) == ("wrong", True)


def test_a_false_claim_is_not_excused_as_imbalance():
    job = posed(PATH, k=2, imbalance=0.0)
    over = verdict(job, ([0, 1, 1, 1], 5))
    assert (over["status"], over["cut_weight"], over["balance"]) == ("imbalanced", 5, 1.5)
    assert verdict(job, ([0, 1, 1, 1], 1))["status"] == "wrong"


def test_modularity_is_claimed_and_scored_as_igraph_has_it():
    expected = PATH.graph.modularity([0, 0, 1, 1], "weight", resolution=0.5)
    job = posed(PATH, objective="modularity", resolution=0.5, connected=True)
    row = verdict(job, ([0, 0, 1, 1], expected))
    assert (row["status"], row["clusters"], row["cut_weight"]) == ("ok", 2, 1)
    assert row["score"] == -row["cost"] == pytest.approx(expected)
    assert "claims a modularity of 0.9" in verdict(job, ([0, 0, 1, 1], 0.9))["message"]
    assert "not connected" in verdict(job, [0, 1, 1, 0])["message"]


def test_a_cooperative_cut_is_the_side_of_the_source():
    cost = gs.ClassCost([9, 16, 1], [0, 0, -1], "sqrt")
    f = gs.CooperativeCut.from_edges(3, [(0, 1), (0, 2), (1, 2)], cost, directed=True)
    job = posed(f, "cooperative", source="0", target="2")
    assert [verdict(job, labels)["cost"] for labels in ([1, 0, 0], [0, 1, 1])] == [5, 5]
    assert "same side" in verdict(job, [0, 1, 0])["message"]
