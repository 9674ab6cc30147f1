"""Seeded graph families that stress exact minimum cut algorithms.

Every generator takes ``size``, the approximate number of edges (1,000 or more), and
returns ``(n, edges, weights)`` for a connected graph without loops or parallel edges:
``edges`` has shape ``(m, 2)`` and both arrays are int64.
"""

import math
import random
from collections.abc import Callable

import igraph as ig
import numpy as np

from graphsub.arrays import Ints

Instance = tuple[int, Ints, Ints]


def distinct_pairs(pairs: Ints) -> Ints:
    """Return each pair of different vertices once, as sorted rows (u, v) with u < v."""
    pairs = np.sort(pairs[pairs[:, 0] != pairs[:, 1]], axis=1).astype(np.int64)
    span = pairs.max(initial=0) + 1
    keys = np.sort(pairs[:, 0] * span + pairs[:, 1])
    return np.column_stack(np.divmod(keys[np.diff(keys, prepend=-1) > 0], span))


def grid_edges(ids: Ints) -> Ints:
    """Return the pairs of entries that are neighbours in a column or a row of `ids`."""
    return np.vstack([np.column_stack([g[:-1].ravel(), g[1:].ravel()]) for g in (ids, ids.T)])


def _simple(n: int, pairs: Ints) -> Instance:
    edges = distinct_pairs(pairs)
    return n, edges, np.ones(len(edges), dtype=np.int64)


def _seeded_giant(seed: int, make: Callable[[], ig.Graph]) -> Instance:
    ig.set_random_number_generator(random.Random(seed))
    try:
        return _giant(make())
    finally:
        ig.set_random_number_generator(random)


def _giant(graph: ig.Graph) -> Instance:
    graph = graph.connected_components().giant()
    return _simple(graph.vcount(), np.array(graph.get_edgelist()))


def _join(a: Instance, b: Instance, links: int, rng: np.random.Generator) -> Instance:
    ends = [rng.choice(n, links, replace=False) for n in (a[0], b[0])]
    bridge = np.column_stack([ends[0], ends[1] + a[0]])
    return _simple(a[0] + b[0], np.vstack([a[1], b[1] + a[0], bridge]))


def _gnp(n: int, p: float, rng: np.random.Generator) -> Instance:
    return _simple(n, np.argwhere(np.triu(rng.random((n, n)) < p, 1)))


def two_clusters(size: int, seed: int = 0) -> Instance:
    """Two G(n, 1/2) graphs joined by 5 edges: the cut is below the minimum degree."""
    rng = np.random.default_rng(seed)
    n = math.isqrt(2 * size)
    return _join(_gnp(n, 0.5, rng), _gnp(n, 0.5, rng), 5, rng)


def powerlaw_core(size: int, seed: int = 0) -> Instance:
    """The 10-cores of two Chung-Lu graphs (exponent 2.5) joined by 7 edges."""
    rng = np.random.default_rng(seed)

    def core() -> Instance:
        n = size // 24
        p = np.arange(1, n + 1) ** (-2 / 3)
        pairs = rng.choice(n, (int(0.6 * size), 2), p=p / p.sum())
        graph = ig.Graph(n, distinct_pairs(pairs).tolist())
        return _giant(graph.induced_subgraph(np.flatnonzero(np.array(graph.coreness()) >= 10)))

    return _join(core(), core(), 7, rng)


def geometric(size: int, seed: int = 0) -> Instance:
    """Largest component of a random geometric graph of mean degree about 20."""
    n = size // 10
    return _seeded_giant(seed, lambda: ig.Graph.GRG(n, math.sqrt(20 / (math.pi * n))))


def _grid(size: int, wrap: bool) -> Instance:
    side = math.isqrt(size // 2)
    ids = np.arange(side * side).reshape(side, side)
    if wrap:
        ids = np.pad(ids, (0, 1), mode="wrap")
    return _simple(side * side, grid_edges(ids))


def _reweighted(graph: Instance, seed: int) -> Instance:
    n, edges, _ = graph
    return n, edges, np.random.default_rng(seed).integers(1, 101, len(edges))


def torus(size: int, seed: int = 0) -> Instance:
    """Square 2D torus with unit weights: every vertex is a minimum cut, of value 4."""
    return _grid(size, wrap=True)


def mesh(size: int, seed: int = 0) -> Instance:
    """Square 2D mesh with unit weights: every corner is a minimum cut, of value 2."""
    return _grid(size, wrap=False)


def weighted_torus(size: int, seed: int = 0) -> Instance:
    """The torus with integer weights uniform on 1..100."""
    return _reweighted(torus(size), seed)


def weighted_mesh(size: int, seed: int = 0) -> Instance:
    """The mesh with integer weights uniform on 1..100."""
    return _reweighted(mesh(size), seed)


def regular(size: int, seed: int = 0, degree: int = 8) -> Instance:
    """Random regular graph: an expander with next to no triangles."""
    return _seeded_giant(seed, lambda: ig.Graph.K_Regular(size // degree * 2, degree))


def cubic(size: int, seed: int = 0) -> Instance:
    """Random 3-regular graph, where augmenting paths are longest."""
    return regular(size, seed, degree=3)


def bipartite(size: int, seed: int = 0) -> Instance:
    """Complete bipartite graph with equal sides: dense, regular and free of triangles."""
    side = math.isqrt(size)
    return _simple(2 * side, np.argwhere(np.ones((side, side))) + np.array([0, side]))


def ladder(size: int, seed: int = 0) -> Instance:
    """Two long cycles joined by rungs: 3-regular, with a large diameter."""
    rungs, ring, _ = cycle(size // 3)
    steps = np.arange(rungs)[:, None] + [0, rungs]
    return _simple(2 * rungs, np.vstack([ring, ring + rungs, steps]))


def cycle(size: int, seed: int = 0) -> Instance:
    """One long cycle: every pair of edges is a minimum cut."""
    ids = np.arange(size)
    return _simple(size, np.column_stack([ids, np.roll(ids, -1)]))


def clique_ring(size: int, seed: int = 0) -> Instance:
    """A ring of 20-cliques, neighbours joined by 3 edges: the minimum cut is 6."""
    starts = 20 * np.arange(size // 193)[:, None, None]
    links = np.column_stack([np.arange(17, 20), np.arange(20, 23)])
    block = np.vstack([np.column_stack(np.triu_indices(20, 1)), links])
    n = 20 * len(starts)
    return _simple(n, (starts + block).reshape(-1, 2) % n)


def noi_dense(size: int, seed: int = 0) -> Instance:
    """Nagamochi-Ono-Ibaraki style: density 1/2, two groups, inner edges n times heavier."""
    rng = np.random.default_rng(seed)
    n, edges, _ = _gnp(2 * math.isqrt(size), 0.5, rng)
    group = rng.integers(0, 2, n)
    inner = group[edges[:, 0]] == group[edges[:, 1]]
    return n, edges, rng.integers(1, np.where(inner, 100 * n, 100), endpoint=True)


FAMILIES: dict[str, Callable[..., Instance]] = {
    f.__name__: f
    for f in (
        two_clusters,
        powerlaw_core,
        geometric,
        mesh,
        weighted_mesh,
        torus,
        weighted_torus,
        regular,
        cubic,
        bipartite,
        ladder,
        cycle,
        clique_ring,
        noi_dense,
    )
}
