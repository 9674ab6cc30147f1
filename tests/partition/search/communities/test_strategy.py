"""The search itself, without the exact finish that `cluster` gives small inputs."""

import itertools

import igraph as ig
import networkx as nx
import numpy as np
import pytest

import graphsub as gs
from graphsub.kernels.search.links import BOUNDARY_END
from graphsub.partition.problem import Options, resolve_problem
from graphsub.partition.search.communities import refinement
from graphsub.partition.search.multilevel import search


def searched(graph, *arguments, effort="default", **demands):
    return search(resolve_problem(graph, *arguments, **demands), Options(effort=effort)).labels


def clusters(labels):
    return [set(np.flatnonzero(np.equal(labels, c)).tolist()) for c in range(max(labels) + 1)]


def cost(graph, sets, objective):
    if objective == "modularity":
        return -nx.community.modularity(graph, sets)
    cuts = [nx.cut_size(graph, members, weight="weight") for members in sets]
    if objective == "cut":
        return sum(cuts)
    return sum(cut / nx.volume(graph, s, "weight") for cut, s in zip(cuts, sets, strict=True))


def partitions(n):
    found = [[0]]
    for _ in range(n - 1):
        found = [[*labels, c] for labels in found for c in range(max(labels) + 2)]
    return found


def holds(graph, sets, demands):
    sizes = list(map(len, sets))
    group = {v for v, label in enumerate(demands.get("groups", ())) if label}
    return (
        demands["k"] in (None, len(sets))
        and demands.get("min_size", 1) <= min(sizes)
        and max(sizes) <= demands.get("max_size", len(graph))
        and max(len(group & members) for members in sets) >= demands.get("t", 0) * len(group)
        and all(len(members & set(s)) < 2 for members in sets for s in demands.get("apart", ()))
        and all(any(set(s) <= members for members in sets) for s in demands.get("together", ()))
        and not (demands["connected"] and any(not nx.is_connected(graph.subgraph(s)) for s in sets))
    )


def random_request(seed, n=7):
    rng = np.random.default_rng(seed)
    graph = nx.compose(nx.random_labeled_tree(n, seed=seed), nx.gnp_random_graph(n, 0.2, seed))
    nx.set_edge_attributes(graph, {e: int(rng.integers(1, 9)) for e in graph.edges}, "weight")
    objective = ("modularity", "normalized", "cut")[seed % 3]
    optional = {
        "min_size": 2,
        "max_size": 4,
        "groups": [("g" if v < 3 else None) for v in rng.permutation(n)],
        "apart": [rng.choice(n, 2, replace=False).tolist()],
        "together": [rng.choice(n, 2, replace=False).tolist()],
    }
    demands = {name: value for name, value in optional.items() if rng.random() < 0.35}
    demands |= {"t": 1} if "groups" in demands else {}
    k = None if seed % 6 == 0 else int(rng.integers(2, 4))
    connected = objective == "cut" or rng.random() < 0.5
    return graph, objective, {"k": k, "connected": connected, **demands}


def outcome(seed, n=7):
    graph, objective, demands = random_request(seed, n)
    feasible = [sets for sets in map(clusters, partitions(n)) if holds(graph, sets, demands)]
    try:
        sets = clusters(searched(graph, objective=objective, **demands))
    except gs.InfeasibleError:
        return "missed" if feasible else "infeasible"
    assert holds(graph, sets, demands)
    optimum = min(cost(graph, other, objective) for other in feasible)
    return "optimal" if cost(graph, sets, objective) <= optimum + 1e-9 else "worse"


def test_demands_hold_and_most_answers_are_optimal():
    outcomes = [outcome(seed) for seed in range(45)]
    assert outcomes.count("missed") + outcomes.count("worse") <= 3
    assert outcomes.count("optimal") >= 30


def test_the_karate_club_reaches_its_published_modularity():
    graph = ig.Graph.Famous("Zachary")
    found = gs.cluster(graph, objective="modularity")
    assert found.score == pytest.approx(graph.modularity(found.labels))
    assert round(found.score, 4) == 0.4198


@pytest.mark.parametrize(
    ("file", "optimum"),
    [("dolphins.gml", 0.5285), ("polBooks.paj", 0.5272), ("football.gml", 0.6046)],
)
def test_published_optima(data, file, optimum):
    graph = gs.read_graph(data / file)
    assert round(graph.modularity(searched(graph, objective="modularity")), 4) == optimum


@pytest.mark.parametrize("effort", ["fast", "default"])
@pytest.mark.parametrize(
    ("objective", "k"), [("modularity", None), ("modularity", 6), ("normalized", 6)]
)
def test_planted_communities_are_found_beside_vertices_without_edges(objective, k, effort):
    graph = nx.planted_partition_graph(6, 25, 0.5, 0.01, seed=1)
    planted = graph.graph["partition"]
    graph.add_nodes_from(range(150, 160))
    found = clusters(searched(graph, k, objective=objective, effort=effort)[:150])
    assert {frozenset(s) for s in found if s} == set(map(frozenset, planted))


def test_a_component_that_is_one_coarse_vertex_is_on_the_boundary_once(monkeypatch):
    refine_once = refinement.refine_once

    def checked(graph, nets, state, links, *rest):
        boundary = links.boundary[: links.counters[BOUNDARY_END]]
        assert len(set(boundary)) == len(boundary)  # else the kernel writes past its end
        return refine_once(graph, nets, state, links, *rest)

    monkeypatch.setattr(refinement, "refine_once", checked)
    graph = nx.disjoint_union_all([nx.ring_of_cliques(40, 6), *[nx.path_graph(2)] * 5])
    assert np.bincount(searched(graph, 2, objective="modularity", imbalance=0.2)).max() <= 150


def test_communities_far_below_the_least_size_are_not_merged_into_one():
    ring = nx.ring_of_cliques(100, 5)
    arcs = nx.community.modularity(ring, clusters(np.arange(500) // 100))
    labels = searched(ring, objective="modularity", min_size=100)
    assert nx.community.modularity(ring, clusters(labels)) >= arcs - 0.01


def test_the_resolution_sets_the_size_of_communities():
    ring = nx.ring_of_cliques(30, 5)
    counts = [searched(ring, objective="modularity", resolution=r).max() + 1 for r in (0, 1, 3)]
    assert counts == [1, 15, 30]


@pytest.mark.parametrize("objective", ["cut", "normalized", "modularity"])
def test_connected_clusters_of_even_size_around_distant_demands(objective):
    grid = nx.convert_node_labels_to_integers(nx.grid_2d_graph(14, 14))
    demands = {"together": [[0, 195]], "fixed": {13: 1, 182: 2}, "apart": [[90, 91]]}
    labels = searched(grid, 4, objective=objective, imbalance=0.03, connected=True, **demands)
    assert all(nx.is_connected(grid.subgraph(s)) and len(s) <= 50 for s in clusters(labels))
    assert (labels[0], labels[13], labels[182]) == (labels[195], 1, 2)
    assert labels[90] != labels[91]


@pytest.mark.parametrize("objective", ["cut", "modularity"])
def test_connected_clusters_reach_a_pair_that_is_apart_deep_inside_one(objective):
    graph = nx.convert_node_labels_to_integers(nx.grid_2d_graph(20, 20))
    pairs = [[42, 43], [356, 357]]
    labels = searched(graph, 2, objective=objective, connected=True, apart=pairs, effort="fast")
    assert all(nx.is_connected(graph.subgraph(s)) for s in clusters(labels))
    assert all(labels[u] != labels[v] for u, v in pairs)


def test_each_component_gets_the_clusters_that_its_size_needs():
    graph = nx.disjoint_union_all([nx.cycle_graph(n) for n in (60, 38, 20, 3)])
    labels = searched(graph, 7, max_size=20, connected=True)
    assert all(nx.is_connected(graph.subgraph(s)) and len(s) <= 20 for s in clusters(labels))


def test_connected_clusters_of_a_hypergraph():
    nets = [list(range(first, first + 3)) for first in range(38)]
    labels = searched(gs.HypergraphCut(40, nets), 4, imbalance=0, connected=True)
    assert [len(list(run)) for _, run in itertools.groupby(labels)] == [10] * 4


def test_the_labels_do_not_depend_on_the_threads():
    graph = nx.powerlaw_cluster_graph(3000, 4, 0.3, seed=0)
    found = []
    for threads in 1, 2:
        gs.set_threads(threads)
        found.append(searched(graph, objective="modularity").tolist())
    gs.set_threads(None)
    assert found[0] == found[1]
