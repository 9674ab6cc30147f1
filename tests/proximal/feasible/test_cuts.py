from itertools import product

import igraph
import networkx as nx
import numpy as np
import pytest

import graphsub as gs
from graphsub.proximal.feasible.cuts import Cuts
from tests.reference import WEIGHTS, subsets


def boundaries(n, edges, directed, terminals):
    """Every member of the family, as a tuple of booleans."""
    sides = [s for s in subsets(n) if not terminals or (0 in s and n - 1 not in s)]
    if directed:
        return {tuple(u in s and v not in s for u, v in edges) for s in sides}
    return {tuple((u in s) != (v in s) for u, v in edges) for s in sides}


def family(n, edges, directed, terminals):
    return Cuts(igraph.Graph(n, edges, directed=directed), *((0, n - 1) if terminals else ()))


@pytest.mark.parametrize("terminals", [False, True])
@pytest.mark.parametrize("directed", [False, True])
def test_the_linear_solver_finds_the_lightest_member(directed, terminals):
    rng = np.random.default_rng(0)
    for _ in range(15):
        n = int(rng.integers(2, 9))
        edges = rng.integers(0, n, (rng.integers(0, 6 * n), 2)).tolist()
        members = boundaries(n, edges, directed, terminals)
        cuts = family(n, edges, directed, terminals)
        for draw in WEIGHTS.values():
            weights = draw(rng, len(edges))
            found = cuts._minimize(weights)
            assert tuple(found) in members
            least = min(weights[np.array(member, bool)].sum() for member in members)
            assert weights[found].sum() == pytest.approx(least, rel=1e-11, abs=0)


@pytest.mark.parametrize("terminals", [False, True])
@pytest.mark.parametrize("directed", [False, True])
def test_membership_agrees_with_enumeration(directed, terminals):
    rng = np.random.default_rng(1)
    for _ in range(20):
        n = int(rng.integers(2, 6))
        edges = rng.integers(0, n, (rng.integers(0, 7), 2)).tolist()
        members = boundaries(n, edges, directed, terminals)
        cuts = family(n, edges, directed, terminals)
        for mask in product([False, True], repeat=len(edges)):
            assert cuts._contains(np.array(mask, bool)) == (mask in members)


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        (1, 1, "same vertex, 1"),
        ([0, 2], [2, 3], "same vertex, 2"),
        (0, 4, "target '4' is not a vertex"),
        (-1, 2, "source '-1' is not"),
        ("a", 2, "source 'a' is not"),
        (0, None, "target is missing"),
        ([], 1, "source is empty"),
    ],
)
def test_bad_terminals_are_named(source, target, message):
    with pytest.raises(gs.InputError, match=message):
        Cuts(igraph.Graph.Ring(4), source, target)


def test_a_single_vertex_is_refused():
    with pytest.raises(gs.InfeasibleError, match="at least 2 vertices"):
        Cuts(igraph.Graph(1))


def test_terminals_are_names_and_never_positions():
    path = nx.path_graph([3, 1, 0, 2])
    f = gs.CooperativeCut(path, gs.ClassCost([5, 1, 7], [-1] * 3, "sqrt"))
    assert sorted(gs.cooperative_cut(f, 3, 2).names) == [1, 3]
    assert gs.cooperative_cut(f, ["3", 0], 2).cut_edges == [(0, 2, 7)]
    prices = gs.Modular([5, 1, 7])
    assert gs.approximate_minimize(prices, feasible=gs.Cuts(path, 0, 2)).value == 7
    assert gs.approximate_minimize(prices, feasible=gs.Paths(path, 3, 0)).value == 6
    with pytest.raises(gs.InputError, match="did you mean 'depot'"):
        gs.Paths(nx.path_graph(["depot", "port"]), "depo", "port")
