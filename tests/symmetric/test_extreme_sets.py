import networkx as nx
import numpy as np
import pytest

import graphsub as gs
from graphsub.symmetric import cheap_extreme_sets as threshold_form
from tests.reference import KINDS, graph, subsets
from tests.symmetric.cuts import CASES


def instance(kind, seed):
    """An instance whose sums are exact or free of ties, and its values by subset."""
    rng = np.random.default_rng(seed)
    n = int(rng.integers(2, 9))
    if kind == "graph":
        f, value = graph(rng, n, rng.choice(["ties", "unit", "integer", "float"]))
    else:
        f, value = KINDS[kind](rng, n)
    return rng, f, {subset: value(subset) for subset in subsets(n)}


def extreme(values):
    return {
        subset
        for subset, value in values.items()
        if all(value < other * (1 - 1e-12) for part, other in values.items() if part < subset)
    }


def as_sets(solutions):
    return [frozenset(solution.subset.tolist()) for solution in solutions]


@pytest.mark.parametrize("kind", KINDS)
def test_the_tree_is_every_extreme_set(kind):
    for seed in range(40):
        _, f, values = instance(kind, seed)
        tree = gs.extreme_sets(f)
        sets = as_sets(tree)
        assert sorted(sets, key=sorted) == sorted(extreme(values), key=sorted)
        assert [s.value for s in tree] == pytest.approx([values[s] for s in sets])
        for subset, parent in zip(sets, tree.parents, strict=True):
            smallest = min((s for s in sets if subset < s), key=len, default=None)
            assert smallest == (None if parent < 0 else sets[parent])


@pytest.mark.parametrize("flat_blocks", [2, 200])
@pytest.mark.parametrize("kind", KINDS)
def test_the_threshold_form_finds_the_cheap_feasible_ones(kind, flat_blocks, monkeypatch):
    monkeypatch.setattr(threshold_form, "FLAT_BLOCKS", flat_blocks)
    for seed in range(40):
        rng, f, values = instance(kind, seed)
        most, limit = int(rng.integers(1, f.n + 1)), rng.choice(list(values.values())) * 1.001
        family = gs.Cardinality(most) if most < f.n else None
        threshold = limit - f([])
        tree = threshold_form.cheap_extreme_sets(f, f._contraction(), threshold, family)
        expected = {s for s in extreme(values) if len(s) <= most and values[s] < limit}
        assert {s for s in as_sets(tree) if len(s) <= most} == expected


@pytest.mark.parametrize("flat_blocks", [2, 200])
@pytest.mark.parametrize("kind", KINDS)
def test_minimal_minimizers_match_enumeration(kind, flat_blocks, monkeypatch):
    monkeypatch.setattr(threshold_form, "FLAT_BLOCKS", flat_blocks)
    for seed in range(40):
        rng, f, values = instance(kind, seed)
        weights, budget = rng.integers(0, 4, f.n), int(rng.integers(3, 8))

        def light(subset, weights=weights, budget=budget):
            return weights[list(subset)].sum() <= budget

        family = [None, gs.Knapsack(weights, budget), light][seed % 3]
        feasible = {s: v for s, v in values.items() if family is None or light(s)}
        least = min(feasible.values())
        best = [s for s, value in feasible.items() if value <= least * (1 + 1e-12)]
        minimal = [s for s in best if not any(other < s for other in best)]
        found = gs.minimal_minimizers(f, family)
        assert as_sets(found) == sorted(minimal, key=min)
        assert all(s.optimal and s.value == pytest.approx(least) for s in found)


def test_ties_survive_rounding():
    f = gs.CutFunction.from_edges(4, [(0, 1), (0, 2), (1, 2), (2, 3)], [0.1, 0.2, 5, 0.3])
    assert as_sets(gs.minimal_minimizers(f)) == [{0}, {3}]


def test_independent_variables_are_the_minimizers():
    mixing = np.random.default_rng(0).normal(size=(9, 9)) * np.kron(np.eye(3), np.ones((3, 3)))
    found = gs.minimal_minimizers(gs.GaussianMutualInformation(mixing @ mixing.T + np.eye(9)))
    assert as_sets(found) == [{0, 1, 2}, {3, 4, 5}, {6, 7, 8}]


def test_every_clique_of_a_long_ring_is_a_minimizer():
    ring = nx.ring_of_cliques(500, 5)
    f = gs.CutFunction(ring)
    found = gs.minimal_minimizers(f)
    assert {frozenset(s.names) for s in found} == {
        frozenset(range(start, start + 5)) for start in range(0, 2500, 5)
    }
    assert all(nx.cut_size(ring, s.names) == s.value == 2 for s in found)


def test_long_chains_do_not_take_quadratic_work(monkeypatch):
    sizes, merge_flat_pairs = [], threshold_form.merge_flat_pairs
    monkeypatch.setattr(
        threshold_form,
        "merge_flat_pairs",
        lambda region: (sizes.append(region.state.count), merge_flat_pairs(region)),
    )
    f = gs.CutFunction.from_edges(20_000, [(v, v + 1) for v in range(19_999) if v != 9_999])
    tree = threshold_form.cheap_extreme_sets(f, f._contraction(), 2.0, None)
    assert sorted(len(s.subset) for s in tree) == [1, 1, 1, 1, 10_000, 10_000]
    assert sum(sizes) <= 4 * threshold_form.FLAT_BLOCKS


def test_bad_input():
    assert len(gs.extreme_sets(nx.empty_graph(1))) == 0
    with pytest.raises(gs.InfeasibleError, match="no single element"):
        gs.minimal_minimizers(nx.path_graph(3), gs.Cardinality(0))
    for method in gs.extreme_sets, gs.minimal_minimizers:
        with pytest.raises(gs.InputError, match="symmetric=True"):
            method(gs.OracleFunction(3, len))


def thin_graph(rng, n):
    """Paths and rings, with a few chords."""
    edges = [(v, (v + 1) % n) for v in range(n) if rng.random() < 0.93]
    edges += rng.integers(0, n, (rng.integers(0, 4), 2)).tolist()
    weights = rng.choice([rng.integers(0, 5, len(edges)), rng.permutation(len(edges)) + 20])
    weights = np.sort(weights) if rng.random() < 0.3 else weights
    edges = rng.permutation(n)[np.array(edges, int).reshape(-1, 2)]
    return gs.CutFunction.from_edges(n, edges, weights)


def test_merging_along_paths_finds_the_sets_that_orderings_do(monkeypatch):
    monkeypatch.setattr("graphsub.symmetric.cheap_extreme_sets.FLAT_BLOCKS", 4)
    monkeypatch.setattr("graphsub.symmetric.hereditary.STALLED", 0)
    for seed in range(3 * CASES):
        rng = np.random.default_rng(seed)
        f = thin_graph(rng, int(rng.integers(2, 30)))
        family = gs.Knapsack(rng.random(f.n) < 0.2, int(rng.integers(0, 3)))
        threshold = float(rng.choice(f._contraction().scores)) + 1

        def sets(tree, family=family, threshold=threshold):
            feasible = (x for x in tree if family.weights[x.subset].sum() <= family.b)
            return sorted(x.subset.tolist() for x in feasible if x.value < threshold)

        monkeypatch.setattr("graphsub.contraction.graph.MANY_THIN", 100)
        plain = gs.extreme_sets(f)
        monkeypatch.setattr("graphsub.contraction.graph.MANY_THIN", 0)
        listed = (sorted(x.subset.tolist() for x in tree) for tree in (plain, gs.extreme_sets(f)))
        assert next(listed) == next(listed)
        assert gs.queyranne(f).value == min(x.value for x in plain)
        assert sets(
            threshold_form.cheap_extreme_sets(f, f._contraction(), threshold, family)
        ) == sets(plain)
        if feasible := [x.value for x in plain if family.weights[x.subset].sum() <= family.b]:
            assert gs.minimize_hereditary(f, family).value == min(feasible)


@pytest.mark.parametrize("m", [4999, 5000], ids=["path", "ring"])
@pytest.mark.parametrize("turn", [0, 2500.3])
def test_long_paths_and_rings_take_no_orderings_for_flat_pairs(m, turn, monkeypatch):
    monkeypatch.delattr("graphsub.kernels.cuts.orderings.peel_to_two")
    edges = (np.arange(m)[:, None] + [0, 1]) % 5000
    f = gs.CutFunction.from_edges(5000, edges, 1 + np.abs(np.arange(m) - turn) / m)
    assert len(gs.extreme_sets(f)) > 5000
    assert threshold_form.cheap_extreme_sets(f, f._contraction(), 2.1, None)._cost.min() < 2.01
    assert len(gs.minimize_hereditary(f, gs.Cardinality(700)).subset) <= 700


def test_a_difference_of_one_between_large_integers_is_no_tie():
    heavy = 2.0**50
    path = gs.CutFunction.from_edges(4, [(0, 1), (1, 2), (2, 3)], [heavy + 1, heavy, heavy + 1])
    assert [x.names for x in gs.minimal_minimizers(path)] == [[0, 1], [2, 3]]


@pytest.mark.parametrize("ring", [False, True])
@pytest.mark.parametrize("k", [2, 5])
def test_v_shaped_weights_take_few_rounds(ring, k, monkeypatch):
    contract, rounds = threshold_form.Region.contract, []
    monkeypatch.setattr(
        threshold_form.Region, "contract", lambda *given: rounds.append(1) or contract(*given)
    )
    n = 5000
    order, weights = np.random.default_rng(1).permutation(n), abs(4 * np.arange(n) - 2 * n + 1)
    edges, weights = np.c_[order, np.roll(order, -1)], weights + 20 * n
    f = gs.CutFunction.from_edges(n, edges[: n - 1 + ring], weights[: n - 1 + ring])
    assert gs.cluster(f, k).cut_weight_bound <= np.sort(weights)[: k - 1 + ring].sum()
    assert len(rounds) < 30
