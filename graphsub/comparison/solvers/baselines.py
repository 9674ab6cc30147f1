"""Adapters for other libraries' solvers.

Each takes a `Problem`, builds the library's own graph, and returns the call to be timed:

>>> from graphsub import CutFunction
>>> path = CutFunction.from_edges(4, [(0, 1), (1, 2), (2, 3)], [5, 1, 5])
>>> call = igraph_cut(Problem(path))
>>> call().cost
1.0

Weights are never rounded or scaled: what a library cannot hold exactly raises `Unsupported`.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from graphsub.arrays import Floats, Ints
from graphsub.comparison.problem import Answer, Problem
from graphsub.comparison.running.tasks import Unsupported
from graphsub.constraints.sizes import even_size
from graphsub.functions.cut import CutFunction
from graphsub.functions.hypergraph import HypergraphCut
from graphsub.graphs.adjacency import Adjacency
from graphsub.graphs.conversion import to_igraph

# What the balanced partitioners get when the question bounds no size: their own usual setting.
USUAL_IMBALANCE = 0.03


def igraph_cut(problem: Problem) -> Callable[[], Answer]:
    """igraph's Stoer-Wagner."""
    adjacency = _cut_input(problem)
    edges, weights = adjacency.edges()
    graph = to_igraph(adjacency.n, edges)
    capacity = weights.tolist()  # igraph counts NumPy's numbers as 1

    def call() -> Answer:
        cut = graph.mincut(capacity=capacity)
        return _exact(cut.membership, cut.value)

    return call


def networkx_cut(problem: Problem) -> Callable[[], Answer]:
    """networkx's Stoer-Wagner."""
    import networkx

    adjacency = _cut_input(problem)
    graph = networkx.empty_graph(adjacency.n)
    graph.add_weighted_edges_from(_weighted_edges(adjacency))
    if not networkx.is_connected(graph):
        raise Unsupported("takes connected graphs only")

    def call() -> Answer:
        value, (side, _) = networkx.stoer_wagner(graph)
        return _exact(_side(adjacency.n, side), value)

    return call


def rustworkx_cut(problem: Problem) -> Callable[[], Answer]:
    """rustworkx's Stoer-Wagner."""
    import rustworkx

    adjacency = _cut_input(problem)
    graph = rustworkx.PyGraph()
    graph.add_nodes_from(range(adjacency.n))
    graph.add_edges_from(_weighted_edges(adjacency))

    def call() -> Answer:
        value, side = rustworkx.stoer_wagner_min_cut(graph, weight_fn=float)
        return _exact(_side(adjacency.n, side), value)

    return call


def viecut_cut(problem: Problem) -> Callable[[], Answer]:
    """VieCut's exact algorithm, through chszlablib."""
    import chszlablib

    adjacency = _cut_input(problem)
    weights = whole_weights(adjacency.weight, bits=32)
    graph = chszlablib.Graph.from_csr(adjacency.start, adjacency.head, edge_weights=weights)

    def call() -> Answer:
        cut = chszlablib.Decomposition.mincut(graph, "exact", problem.seed, problem.limits.threads)
        return _exact(cut.partition, cut.cut_value)

    return call


def metis_partition(problem: Problem) -> Callable[[], Answer]:
    """METIS through pymetis: recursive bisection up to k = 8, and k-way above."""
    import pymetis

    balance, adjacency = _balance(problem), plain_graph(problem)
    bits = 8 * np.dtype(pymetis.zero_copy_dtype()).itemsize
    sizes = whole_weights(balance.sizes, bits, "vertex")
    weights = whole_weights(adjacency.weight, bits)
    graph = pymetis.CSRAdjacency(adjacency.start, adjacency.head.astype(np.int64))
    # METIS measures from the exact mean, in thousandths.
    excess = int(1000 * (balance.cap * problem.k / sizes.sum() - 1))
    options = pymetis.Options(ufactor=max(1, excess), seed=problem.seed)

    def call() -> Answer:
        cut, labels = pymetis.part_graph(
            problem.k, graph, vweights=sizes, eweights=weights, options=options
        )
        return Answer(labels, cut, note=balance.note)

    return call


def kahip_partition(problem: Problem, preset: str = "ECO") -> Callable[[], Answer]:
    """KaHIP's KaFFPa."""
    import kahip

    balance, adjacency = _balance(problem), plain_graph(problem)
    arrays = (
        whole_weights(balance.sizes, 32, "vertex").tolist(),
        adjacency.start.tolist(),
        whole_weights(adjacency.weight, 32).tolist(),
        adjacency.head.tolist(),
    )
    mode = int(getattr(kahip, preset))

    def call() -> Answer:
        cut, labels = kahip.kaffpa(*arrays, problem.k, balance.imbalance, True, problem.seed, mode)
        return Answer(labels, cut, note=balance.note)

    return call


def mtkahypar_partition(problem: Problem, preset: str = "DEFAULT") -> Callable[[], Answer]:
    """Mt-KaHyPar. On hypergraphs it minimizes the sum of external degrees, as graphsub does."""
    import mtkahypar

    balance, f = _balance(problem), problem.f
    sizes = whole_weights(balance.sizes, 32, "vertex").tolist()
    engine = mtkahypar.initialize(problem.limits.threads, False)
    if isinstance(f, HypergraphCut):
        nets = f._incidence
        weights = whole_weights(nets.weight, 32, copies=nets.sizes())
        links = [pins.tolist() for pins in np.split(nets.pin, nets.pin_start[1:])[:-1]]
        objective, create = mtkahypar.Objective.SOED, engine.create_hypergraph
    else:
        edges, edge_weights = plain_graph(problem).edges()
        weights, links = whole_weights(edge_weights, 32, copies=2), edges.tolist()
        objective, create = mtkahypar.Objective.CUT, engine.create_graph
    context = engine.context_from_preset(getattr(mtkahypar.PresetType, preset))
    context.set_partitioning_parameters(problem.k, balance.imbalance, objective)
    context.logging = False
    mtkahypar.set_seed(problem.seed)
    graph = create(context, f.n, len(links), links, sizes, weights.tolist())

    def call() -> Answer:
        found = graph.partition(context)
        cost = found.soed() if isinstance(f, HypergraphCut) else found.cut()
        return Answer(found.get_partition(), cost, note=balance.note)

    return call


def plain_graph(problem: Problem) -> Adjacency:
    """Return the problem's graph without its edges of weight 0, on which some baselines crash."""
    if not isinstance(problem.f, CutFunction):
        raise Unsupported(f"takes graphs only, not a {type(problem.f).__name__}")
    adjacency = problem.f._adjacency
    if adjacency.weight.all():
        return adjacency
    edges, weights = adjacency.edges()
    return Adjacency.from_edges(adjacency.n, edges[weights > 0], weights[weights > 0])


def whole_weights(weights: Floats, bits: int, item: str = "edge", copies: Ints | int = 1) -> Ints:
    """Return `weights` as integers, if they are whole and their sum fits a signed integer."""
    if not np.array_equal(weights, np.floor(weights)):
        raise Unsupported(f"takes whole {item} weights only")
    if (weights * copies).sum() >= 2 ** (bits - 1):
        raise Unsupported(f"the {item} weights add up past its {bits}-bit integers")
    return weights.astype(np.int64)


def _cut_input(problem: Problem) -> Adjacency:
    if problem.k != 2 or problem.quotas is not None or problem.sizes is not None:
        raise Unsupported("finds minimum cuts only: two clusters, no groups and no size bounds")
    return plain_graph(problem)


def _weighted_edges(adjacency: Adjacency) -> list[tuple[int, int, float]]:
    edges, weights = adjacency.edges()
    return list(zip(*edges.T.tolist(), weights.tolist(), strict=True))


def _side(n: int, members: Iterable[int]) -> Ints:
    labels = np.zeros(n, np.int64)
    labels[list(members)] = 1
    return labels


def _exact(labels: object, value: float) -> Answer:
    return Answer(labels, cost=value, lower_bound=value)


class _Balance(NamedTuple):
    sizes: Floats
    cap: float
    imbalance: float  # gives `cap` as floor((1 + imbalance) ceil(total / k))
    note: str | None


def _balance(problem: Problem) -> _Balance:
    if problem.question.problem != "cluster" or problem.k < 2:
        raise Unsupported("makes balanced partitions only: give k of 2 or more, and an imbalance")
    if problem.quotas is not None:
        raise Unsupported("has no group constraint")
    if (problem.question.min_size or 0) > (problem.question.vertex_weights is None):
        raise Unsupported("has no minimum size")
    if problem.sizes is None:
        sizes, note = np.ones(problem.f.n), f"kept to an imbalance of {USUAL_IMBALANCE}, unasked"
        return _Balance(
            sizes, (1 + USUAL_IMBALANCE) * even_size(sizes, problem.k), USUAL_IMBALANCE, note
        )
    sizes, cap = problem.sizes.weights, problem.sizes.most
    return _Balance(sizes, cap, (int(cap) + 0.01) / even_size(sizes, problem.k) - 1, None)
