"""What the tests of the cuts share."""

import os

import networkx as nx
import numpy as np
import pytest

from tests import reference

# The suite tries a few cases of each kind. Set this variable for a longer search.
CASES = int(os.environ.get("GRAPHSUB_TEST_CASES", "25"))


def close(value):
    return pytest.approx(value, rel=1e-10, abs=1e-12)


def small_instances(kind, least=2):
    """Yield a generator, a function, and the value of each non-empty proper set."""
    for seed in range(CASES if kind.endswith("graph") else CASES // 4):
        rng = np.random.default_rng(seed)
        n = int(rng.integers(least, 9 if kind.endswith("graph") else 8))
        f, value = reference.KINDS[kind](rng, n)
        yield rng, f, {side: value(side) for side in reference.subsets(n)}


def between(cuts, inside, outside):
    return min(
        cut for side, cut in cuts.items() if set(inside) <= side and side.isdisjoint(outside)
    )


def planted(seed, parts=12, weights=(1, 2, 3)):
    """Dense parts, rings and trees, joined by few edges, with shuffled numbers."""
    rng = np.random.default_rng(seed)
    shapes = [nx.complete_graph(7), nx.cycle_graph(9), nx.path_graph(4), nx.grid_2d_graph(6, 7)]
    graph = nx.disjoint_union_all(shapes[i] for i in rng.integers(0, len(shapes), parts))
    pieces = [list(piece) for piece in nx.connected_components(graph)]
    for at in range(1, parts):
        for _ in range(rng.integers(1, 4)):
            graph.add_edge(*(int(rng.choice(pieces[i])) for i in (at, rng.integers(at))))
    number = rng.permutation(len(graph)).tolist()
    shuffled = nx.empty_graph(len(graph))
    shuffled.add_weighted_edges_from(
        (number[u], number[v], rng.choice(weights).item()) for u, v in graph.edges
    )
    return shuffled
