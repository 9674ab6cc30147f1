"""Several weights, `tolerance` and `targets`."""

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest

import graphsub as gs
from graphsub.partition.problem import resolve_problem
from tests.partition.planted import planted_mix

PATH = gs.CutFunction.from_edges(4, [(0, 1), (1, 2), (2, 3)], [5, 1, 5])
JOBS = {"cpu": [3, 3, 1, 1], "memory": [1, 1, 3, 3]}
ROWS = np.column_stack(list(JOBS.values()))


def with_attributes():
    graph = nx.path_graph(4)
    nx.set_edge_attributes(graph, {(0, 1): 5, (1, 2): 1, (2, 3): 5}, "weight")
    for name, values in JOBS.items():
        nx.set_node_attributes(graph, dict(enumerate(values)), name)
    return graph


@pytest.mark.parametrize(
    "weights",
    [
        *(list(JOBS), "cpu,memory", ROWS, ROWS.tolist(), pd.DataFrame(JOBS), pl.DataFrame(JOBS)),
        dict(enumerate(map(tuple, ROWS))),
    ],
    ids=lambda weights: type(weights).__name__,
)
def test_every_form_balances_both_weights(weights):
    result = gs.cluster(with_attributes(), 2, vertex_weights=weights, imbalance=0)
    assert result.cut_weight == 10
    assert [np.bincount(result.labels, own).tolist() for own in ROWS.T] == [[4, 4], [4, 4]]


@pytest.mark.parametrize("bounds", [{"cpu": 6, "memory": 6}, {0: 6, 1: 6}, {"cpu": 6}])
def test_each_weight_has_its_own_bound(bounds):
    asked = {"vertex_weights": list(JOBS), "max_size": bounds}
    assert gs.cluster(with_attributes(), 2, **asked).cut_weight == 1
    assert gs.cluster(with_attributes(), 2, **asked, imbalance={"memory": 0}).cut_weight == 10


def test_all_weights_of_a_metis_file_count(tmp_path):
    (path := tmp_path / "jobs.graph").write_text("4 3 10 2\n1 1 2\n1 1 1 3\n1 3 2 4\n1 3 3\n")
    f = gs.read_function(path)
    assert gs.cluster(f, 2, imbalance=0).cut_weight == 2
    assert gs.cluster(f, 2, imbalance=0, vertex_weights="weight").cut_weight == 1


@pytest.mark.parametrize(
    ("asked", "least", "most"),
    [
        ({"tolerance": 0.15}, [85, 85], [115, 115]),
        ({"tolerance": 0.005, "targets": [0.3, 0.7]}, [60, 140], [60, 140]),
        ({"tolerance": 0.1, "targets": {1: 0.25, 0: 0.75}}, [135, 45], [165, 55]),
        ({"imbalance": 0.1, "targets": [1 / 3, 2 / 3]}, [1, 1], [73, 147]),
        ({"tolerance": 0.1, "max_size": 104}, [90, 90], [104, 104]),
    ],
)
def test_the_bounds(asked, least, most):
    (column,) = resolve_problem(nx.path_graph(200), 2, **asked).sizes.columns
    assert (column.least.tolist(), column.most.tolist()) == (least, most)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"tolerance": 0.1, "targets": [0.5, 0.4]}, "targets must .* add up to 0.9"),
        ({"tolerance": 0.1, "targets": [0.5, 0.3, 0.2]}, "targets lists 3 shares.* k is 2"),
        ({"targets": [0.5, 0.5]}, "targets says what imbalance, tolerance and spread"),
        ({"vertex_weights": ["cpu", "disk"], "imbalance": 0}, "no vertex attribute .* 'disk'"),
        ({"vertex_weights": list(JOBS), "imbalance": {"disk": 0}}, "names the weight 'disk'"),
        ({"vertex_weights": ROWS.T, "imbalance": 0}, r"each of 4 vertices, got shape \(2, 4\)"),
        ({"vertex_weights": -ROWS, "imbalance": 0}, "the weight 0: negative weight on vertex 0"),
        ({"vertex_weights": list(JOBS), "max_size": {"memory": 3}}, "by weight 'memory', k = 2"),
        ({"tolerance": 0.01, "targets": [0.4, 0.6]}, "no whole size is near enough .* 1.6"),
    ],
)
def test_bad_input_is_named(asked, message):
    with pytest.raises(gs.InputError, match=message):
        gs.cluster(with_attributes(), 2, **asked)


def test_weights_that_lie_in_different_halves_are_both_divided():
    side = 40
    left = np.arange(side * side) % side < side // 2
    weights = np.column_stack([1 + 9 * left, 1 + 9 * ~left])
    grid = nx.convert_node_labels_to_integers(nx.grid_2d_graph(side, side))
    found = [gs.cluster(grid, 4, vertex_weights=weights, imbalance=0.03, seed=s) for s in range(5)]
    for result in found:
        for own in weights.T:
            assert np.bincount(result.labels, own).max() <= 1.03 * own.sum() / 4
    assert min(result.cut_weight for result in found) <= 3 * side  # four stripes across both halves


@pytest.mark.filterwarnings("ignore:vertices without a group")
@pytest.mark.parametrize(("seed", "effort"), [(0, "default"), (1, "default"), (8, "fast")])
def test_a_planted_mix_of_demands_is_solved(seed, effort):
    f, planted, asked = planted_mix(24, seed)
    assert not gs.partition_report(f, planted, **asked).violations
    labels = gs.cluster(f, effort=effort, **asked).labels
    assert not gs.partition_report(f, labels, **asked).violations


@pytest.mark.parametrize("unit", [1e-300, 1e-165, 1e155, 1e290])
def test_vertex_weights_of_any_scale_give_the_straight_cut(unit):
    grid = nx.convert_node_labels_to_integers(nx.grid_2d_graph(12, 12))
    assert gs.cluster(grid, 2, imbalance=0.03, vertex_weights=[unit] * 144).cut_weight == 12


def test_a_tolerance_that_cannot_hold_is_named():
    with pytest.raises(gs.InfeasibleError, match="hold 36 to 36 in all, but n is 35; raise toler"):
        gs.cluster(nx.cycle_graph(35), 3, tolerance=0.03)


@pytest.mark.filterwarnings("ignore:no partition with fewer")
def test_the_fewest_moves_stay_few_when_the_time_is_up():
    grid = nx.convert_node_labels_to_integers(nx.grid_2d_graph(30, 30))
    start, weights = np.arange(900) * 16 // 900, np.random.default_rng(0).integers(4, size=(900, 3))
    asked = {"vertex_weights": weights, "tolerance": 0.03, "max_moves": "fewest", "time_limit": 0}
    assert np.count_nonzero(gs.cluster(grid, start=start, **asked).labels != start) < 3 * 40
