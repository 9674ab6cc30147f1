"""Graphs built around their optimal clusterings, so that each optimum has a short proof."""

from typing import NamedTuple

import numpy as np

from graphsub.arrays import Floats, Ints
from graphsub.generators.families import distinct_pairs

# Each part holds the ring in which a vertex meets the next three. That ring is 6-edge-connected
# (Harary, 1962), so splitting a part cuts at least 6 of its edges.
REACH = 3
SMALLEST_PART = 8


class Optimum(NamedTuple):
    """The least cost of one problem on an instance, and how it is known."""

    problem: str  # "mincut", "cluster" or "cooperative"
    cost: float
    proof: str
    k: int | None = None
    t: float | None = None
    imbalance: float | None = None


class Planted(NamedTuple):
    """A graph on the vertices 0..n-1, its groups, and its optima."""

    n: int
    edges: Ints
    weights: Floats
    groups: list[str] | None
    optima: list[Optimum]


def planted(size: int, seed: int, k: int) -> Planted:
    """k equal parts in a ring, neighbours joined by two edges."""
    rng = np.random.default_rng(seed)
    parts = _parts(size, k, rng)
    links = np.column_stack([parts[:, :2].ravel(), np.roll(parts, -1, axis=0)[:, 2:4].ravel()])
    why = "by construction: splitting a part costs more than all the edges between parts"
    optima = [Optimum("mincut", 4.0, f"{why}, and a cut crosses the ring of parts twice")]
    optima += [Optimum("cluster", 2.0 * k, why, k, imbalance=eps) for eps in (None, 0.0, 0.03)]
    return Planted(parts.size, *_joined(parts, links, np.ones(2 * k), rng), None, optima)


def planted_groups(size: int, seed: int, k: int) -> Planted:
    """k + 1 parts in a chain, with links of weights 1 to k and a group astride the lightest.

    A clustering that splits no part leaves one link uncut. Without groups that is the heaviest;
    at t = 0.9 it must be the lightest, as no two parts hold more than 3/4 of the other group.
    """
    rng = np.random.default_rng(seed)
    parts = _parts(size, k + 1, rng)
    weights = rng.permutation(k).astype(np.float64) + 1
    links = np.column_stack([parts[:-1, 0], parts[1:, 1]])
    groups = np.full(parts.size, "rest", dtype=object)
    lightest = int(weights.argmin())
    groups[rng.permuted(parts[lightest : lightest + 2], axis=1)[:, ::2]] = "astride"
    why, total = "by construction: splitting a part costs more than all links", float(weights.sum())
    optima = [
        Optimum("mincut", 1.0, why),
        Optimum("cluster", total - k, f"{why}; the heaviest link stays uncut", k),
        Optimum("cluster", total - 1, f"{why}; the group keeps the lightest link uncut", k, 0.9),
    ]
    return Planted(parts.size, *_joined(parts, links, weights, rng), groups.tolist(), optima)


def counter_example(seed: int) -> Planted:
    """A heavy 49-clique beside a light random tree on 51 vertices, all in one group.

    It is the example in section 3.1.4 of the actionable clustering paper, with epsilon = 0.01. At
    k = 10 and t = 0.51, greedy splitting first parts the two, and must then cut the clique.
    """
    clique, tree, epsilon = 49, 51, 0.01
    children = np.arange(1, tree)
    branches = clique + np.column_stack([np.random.default_rng(seed).integers(children), children])
    edges = np.vstack([np.column_stack(np.triu_indices(clique, 1)), branches])
    weights = np.where(edges[:, 0] < clique, 1 / epsilon, epsilon)
    optima = [
        Optimum("mincut", 0.0, "by construction: the graph is disconnected"),
        Optimum("cluster", 0.08, "by construction: the clique, and the tree in 9 pieces", 10),
        Optimum(
            "cluster",
            0.09,
            "by construction: the clique needs a piece of the tree to reach 51 vertices, "
            "so the tree is in 10 pieces",
            10,
            0.51,
        ),
    ]
    return Planted(clique + tree, edges, weights, ["all"] * (clique + tree), optima)


def _parts(size: int, count: int, rng: np.random.Generator) -> Ints:
    """Return the vertices in random order, a row a part. Rows are of even length."""
    length = max(SMALLEST_PART, size // (count * (REACH + 1)) // 2 * 2)
    return rng.permutation(count * length).reshape(count, length)


def _joined(
    parts: Ints, links: Ints, link_weights: Floats, rng: np.random.Generator
) -> tuple[Ints, Floats]:
    """Return `links`, and inside each part edges that cost more to cut than all of those."""
    neighbours = [np.roll(parts, step, axis=1) for step in range(1, REACH + 1)]
    neighbours.append(rng.permuted(parts, axis=1))
    pairs = np.vstack([np.column_stack([parts.ravel(), other.ravel()]) for other in neighbours])
    inner = distinct_pairs(pairs)
    weight = link_weights.sum() // (2 * REACH) + 1
    return np.vstack([inner, links]), np.append(np.full(len(inner), weight), link_weights)
