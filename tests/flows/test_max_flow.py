from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

from graphsub.flows import max_flow
from graphsub.flows.max_flow import MaxFlow
from tests.reference import WEIGHTS


def exact_network(edges, capacities, terminal, directed):
    """The same network in networkx, in exact arithmetic. No capacity means an infinite one."""
    network = nx.DiGraph()
    network.add_nodes_from(["s", "t", *range(len(terminal))])
    arcs = [(u, v, c) for (u, v), c in zip(edges.tolist(), capacities, strict=True) if u != v]
    arcs += [] if directed else [(v, u, c) for u, v, c in arcs]
    arcs += [("s", v, c) if c > 0 else (v, "t", -c) for v, c in enumerate(terminal)]
    for u, v, c in arcs:
        before = network.get_edge_data(u, v, {}).get("capacity", 0)
        network.add_edge(u, v, **({} if c == np.inf else {"capacity": before + Fraction(c)}))
    return network


def check_cut(flow, edges, capacities, terminal, directed):
    side, value = flow.minimum_cut(capacities, terminal)
    network = exact_network(edges, capacities, terminal, directed)
    inside = {"s", *np.flatnonzero(side).tolist()}
    leaving = [c for u, v, c in network.edges(data="capacity") if u in inside and v not in inside]
    assert value == pytest.approx(float(sum(leaving)), rel=1e-12, abs=0)
    least = nx.maximum_flow_value(network, "s", "t")
    assert value == pytest.approx(float(least), rel=1e-11, abs=0)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("kind", WEIGHTS)
def test_cuts_agree_with_networkx_as_capacities_change(kind, directed):
    rng = np.random.default_rng(0)
    for trial in range(12):
        n = int(rng.integers(2, 25))
        edges = rng.integers(0, n, (rng.integers(0, 5 * n), 2)).astype(np.int32)
        flow = MaxFlow(n, edges, directed=directed)
        capacities, terminal = WEIGHTS[kind](rng, len(edges)), np.zeros(n)
        for _ in range(6):
            redrawn = rng.random(len(edges)) < rng.choice([0.1, 1])
            capacities = np.where(redrawn, WEIGHTS[kind](rng, len(edges)), capacities)
            if trial % 3:
                signed = WEIGHTS[kind](rng, n) * rng.choice([-3, 0, 3], n)
                terminal = np.where(rng.random(n) < 0.5, signed, terminal)
            if trial % 3 < 2:
                terminal[: n // 4 + 1], terminal[-(n // 4 + 1) :] = np.inf, -np.inf
            check_cut(flow, edges, capacities, terminal, directed)


def test_a_search_in_small_installments_crosses_a_grid(monkeypatch):
    monkeypatch.setattr(max_flow, "_BUDGET", 7)
    rng = np.random.default_rng(1)
    grid = nx.convert_node_labels_to_integers(nx.grid_2d_graph(14, 14))
    edges = np.array(grid.edges, np.int32)
    flow = MaxFlow(196, edges, directed=False)
    terminal = np.r_[np.full(14, np.inf), np.zeros(168), np.full(14, -np.inf)]
    for _ in range(4):
        check_cut(flow, edges, rng.random(len(edges)), terminal, False)


def test_the_flow_is_kept():
    edges = np.array([(0, 1), (1, 2), (2, 3)], np.int32)
    flow, terminal = MaxFlow(4, edges, directed=True), np.array([np.inf, 0, 0, -np.inf])
    augmentations = []
    for capacities in [5.0, 2.0, 5.0], [4.0, 2.0, 3.0]:
        assert flow.minimum_cut(np.array(capacities), terminal)[1] == 2
        augmentations.append(flow._forest.counters[2])
    assert augmentations == [1, 0]
