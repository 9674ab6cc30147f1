"""The baselines' adapters, called in this process."""

import numpy as np
import pytest

import graphsub as gs
from graphsub.comparison.checking import check
from graphsub.comparison.problem import Contents, Problem, pose
from graphsub.comparison.running.tasks import Limits, Question, Unsupported
from graphsub.comparison.solvers.registry import BUILT_IN
from tests import reference

CUTS = ["igraph", "networkx", "rustworkx", "viecut"]
PARTITIONERS = ["metis", "kahip", "kahip-social", "mtkahypar"]


def adapter(name):
    prepare, package = BUILT_IN[name]
    pytest.importorskip(package)
    return prepare


def posed(f, groups=None, **question):
    return pose(Contents(f, None, groups, [], None), Question("cluster", **question), 0, Limits())


@pytest.mark.parametrize("name", CUTS)
def test_minimum_cuts_match_enumeration(name):
    prepare, solved = adapter(name), 0
    for seed in range(30):
        weights = ["ties", "integer", "float"][seed % 3]
        f, value = reference.graph(np.random.default_rng(seed), 7, weights)
        try:
            answer = prepare(Problem(f))().plain()
        except Unsupported:
            assert name in ("networkx", "viecut")
            continue
        row, solved = check(Problem(f), answer), solved + 1
        assert row["status"] == "ok"
        assert row["cost"] == pytest.approx(min(map(value, reference.subsets(7))))
    assert solved >= 10


@pytest.mark.parametrize("name", PARTITIONERS)
def test_partitioners_find_planted_parts(name):
    problem = posed(gs.generate("planted", 800, k=4).f, k=4, imbalance=0.03)
    row = check(problem, adapter(name)(problem)().plain())
    assert (row["status"], row["cost"], row["balance"]) == ("ok", 8, 1)


def test_mtkahypar_takes_hypergraphs():
    f = gs.HypergraphCut(6, [[0, 1, 2], [3, 4, 5], [2, 3]], [5, 5, 1])
    problem = posed(f, k=2, imbalance=0.0)
    row = check(problem, adapter("mtkahypar")(problem)().plain())
    assert (row["status"], row["cost"], row["cut_weight"]) == ("ok", 2, 1)


@pytest.mark.parametrize("name", ["viecut", *PARTITIONERS])
@pytest.mark.parametrize(
    ("weight", "why"), [(1.5, "whole edge weights"), (2.0**62, "bit integers")]
)
def test_weights_are_never_rounded(name, weight, why):
    f = gs.CutFunction.from_edges(4, [(0, 1), (1, 2), (2, 3)], [weight, 1, weight])
    with pytest.raises(Unsupported, match=why):
        adapter(name)(posed(f, k=2))


@pytest.mark.parametrize("name", CUTS + PARTITIONERS)
@pytest.mark.parametrize("constraint", [{"t": 1.0, "groups": list("abba")}, {"min_size": 2}])
def test_a_constraint_is_never_ignored(name, constraint):
    f = gs.CutFunction.from_edges(4, [(0, 1), (1, 2), (2, 3)])
    with pytest.raises(Unsupported):
        adapter(name)(posed(f, k=2, **constraint))
