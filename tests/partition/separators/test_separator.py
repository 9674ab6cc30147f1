import math

import networkx as nx
import numpy as np
import pytest

import graphsub as gs
from graphsub.partition.separators import separator as module
from tests.symmetric.vertex_cuts import all_labellings, checked, joined_blobs, small_cases


@pytest.mark.parametrize("enumerable", [18, 0])
def test_separators_and_bounds_agree_with_enumeration(enumerable, monkeypatch):
    monkeypatch.setattr(module, "MOST_VERTICES", enumerable)
    monkeypatch.setitem(module.EFFORTS, "fast", 0.02)
    missed = 0
    for case, (graph, weights) in enumerate(small_cases(90 if enumerable else 45, 1)):
        imbalance, rows, total = (0, 0.25, 0.5, 2)[case % 4], all_labellings(graph), weights.sum()
        cap = (1 + imbalance) * (total / 2 if total % 1 else math.ceil(total / 2))
        rows = rows[np.maximum((rows == 0) @ weights, (rows == 1) @ weights) <= cap]
        if not len(rows):
            with pytest.raises(gs.InfeasibleError, match="raise imbalance"):
                gs.separator(graph, imbalance, vertex_weights=weights)
            continue
        cut = gs.separator(graph, imbalance, vertex_weights=weights, effort="fast")
        least = ((rows == -1) @ weights).min()
        assert max(weights[cut.labels == side].sum() for side in (0, 1)) <= cap
        assert cut.lower_bound <= least + 1e-12
        assert cut.optimal or not enumerable
        missed += checked(cut, graph, weights) > least + 1e-12
    assert missed <= (0 if enumerable else 3)


def test_a_planted_separator_is_found_and_proved():
    graph = joined_blobs((240, 300), 4, 0)
    cut = gs.separator(graph, effort="fast")
    assert checked(cut, graph) == 4
    assert (cut.sizes, cut.optimal) == ([240, 300], True)


@pytest.mark.parametrize(("imbalance", "most"), [(0, 20), (0.2, 20), (0.7, 13)])
def test_a_grid_has_a_row_or_a_diagonal(imbalance, most):
    graph = nx.convert_node_labels_to_integers(nx.grid_2d_graph(20, 30))
    cut = gs.separator(graph, imbalance, effort="fast")
    assert most / 4 <= cut.lower_bound <= checked(cut, graph) <= most
    assert max(cut.sizes) <= (1 + imbalance) * 300


def test_pieces_are_dealt_to_both_sides():
    assert gs.separator(nx.star_graph(100), 0).names == [0]
    apart = gs.separator(nx.disjoint_union_all([nx.cycle_graph(10)] * 4), 0)
    assert (apart.value, apart.sizes, apart.optimal) == (0, [20, 20], True)


def test_a_hypergraph():
    nets = [range(first, first + 5) for first in range(0, 57, 3)]
    cut = gs.separator(gs.HypergraphCut(59, nets), effort="fast")
    assert cut.value == 2
    assert not any({0, 1} <= set(cut.labels[list(net)]) for net in nets)


def test_a_seed_repeats_and_no_time_still_gives_a_separator():
    graph = nx.gnm_random_graph(80, 240, seed=0)
    one, again = (gs.separator(graph, effort="fast", seed=3) for _ in range(2))
    assert one.labels.tolist() == again.labels.tolist()
    hasty = gs.separator(graph, time_limit=0)
    assert checked(hasty, graph) >= one.lower_bound
    assert max(hasty.sizes) <= 48


@pytest.mark.parametrize(
    ("graph", "options", "message"),
    [
        (nx.complete_graph(30), {}, "the graph is complete"),
        (nx.path_graph(5), {"imbalance": -1}, "imbalance must be a number"),
        (nx.path_graph(5), {"effort": "most"}, "effort must be one of"),
        (nx.path_graph(5), {"vertex_weights": [1, 2]}, "expected 5 weights"),
    ],
)
def test_refusals(graph, options, message):
    with pytest.raises(gs.InputError, match=message):
        gs.separator(graph, **options)


@pytest.mark.parametrize("seed", range(36, 48))
def test_no_edge_joins_the_sides_where_the_cheapest_cuts_are_lopsided(seed):
    for graph in nx.random_labeled_tree(20, seed=seed), nx.gnm_random_graph(50, 70, seed=seed):
        cut = gs.separator(graph, 0, effort="fast")
        assert cut.lower_bound <= checked(cut, graph)
        assert max(cut.sizes) <= len(graph) / 2
