"""Read graphs of igraph, networkx and SciPy into arrays without importing them, and back."""

import sys
from collections.abc import Hashable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from graphsub.arrays import Floats, Ids, Ints
from graphsub.errors import InputError
from graphsub.graphs.listing import checked_edges, checked_weights


class Converted(NamedTuple):
    """A graph's edges in its own order, loops and repeats included."""

    n: int
    edges: Ids
    weights: Floats | None
    directed: bool
    names: Sequence[Hashable] | None
    attributes: dict[str, Sequence[Any]]


def is_instance(value: object, module: str, kind: str) -> bool:
    """Test against a library's class. A library that nobody imported has no instances."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], kind, ()))


def convert(graph: Any, weights: Any = ...) -> Converted:
    """Read `graph`. `weights` is as for `CutFunction`."""
    if is_instance(graph, "igraph", "Graph"):
        return _from_igraph(graph, weights)
    if is_instance(graph, "networkx", "Graph"):
        return _from_networkx(graph, weights)
    if hasattr(graph, "tocoo") or isinstance(graph, np.ndarray):
        return _from_matrix(graph, weights)
    raise InputError(
        "expected a set function, an igraph or networkx graph, or an adjacency matrix, got "
        f"{type(graph).__name__}; see read_function for files, CutFunction.from_edges for edge "
        "arrays and OracleFunction for callables"
    )


def to_igraph(n: int, edges: Ids | Ints, *, directed: bool = False) -> Any:
    """Return the igraph graph of `edges`, which keep their ids."""
    import igraph

    graph = igraph.Graph(n, directed=directed)
    graph.add_edges(edges)
    return graph


def _weight_attribute(weights: Any, available: Sequence[Hashable], m: int) -> str | None:
    """Return the edge attribute that `weights` names, if it names one."""
    if weights is ...:
        return "weight" if "weight" in available else None
    if not isinstance(weights, str):
        return None
    if m and weights not in available:
        raise InputError(
            f"no edge attribute is called {weights!r}; the graph has {list(available)}"
        )
    return weights if m else None


def _given_weights(weights: Any, m: int) -> Floats | None:
    if weights is ... or weights is None or isinstance(weights, str):
        return None
    return checked_weights(weights, m)


def _from_igraph(graph: Any, weights: Any) -> Converted:
    m = graph.ecount()
    edges = np.fromiter(chain.from_iterable(graph.get_edgelist()), np.int32, 2 * m).reshape(m, 2)
    if attribute := _weight_attribute(weights, graph.edge_attributes(), m):
        weights = graph.es[attribute]
    attributes = {name: graph.vs[name] for name in graph.vertex_attributes()}
    names = attributes.get("name", attributes.get("_nx_name"))
    directed = graph.is_directed()
    return Converted(graph.vcount(), edges, _given_weights(weights, m), directed, names, attributes)


def _from_networkx(graph: Any, weights: Any) -> Converted:
    names = list(graph)
    index = {name: i for i, name in enumerate(names)}
    listed = list(graph.edges(data=True))
    edges = checked_edges(len(names), [(index[u], index[v]) for u, v, _ in listed])
    available = list(dict.fromkeys(key for *_, data in listed for key in data))
    if attribute := _weight_attribute(weights, available, len(listed)):
        weights = [data.get(attribute) for *_, data in listed]
    nodes = [data for _, data in graph.nodes(data=True)]
    keys = dict.fromkeys(key for data in nodes for key in data if isinstance(key, str))
    attributes: dict[str, Sequence[Any]] = {key: [data.get(key) for data in nodes] for key in keys}
    values = _given_weights(weights, len(listed))
    return Converted(len(names), edges, values, graph.is_directed(), names, attributes)


def _from_matrix(matrix: Any, weights: Any) -> Converted:
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(
            f"an adjacency matrix must be square, got shape {matrix.shape}; "
            "for a list of edges use CutFunction.from_edges"
        )
    if weights is not ... and weights is not None:
        raise InputError("a matrix holds its own weights; pass weights=None to ignore them")
    if isinstance(matrix, np.ndarray):
        rows, columns = np.nonzero(matrix)
        entries = np.asarray(matrix)[rows, columns]
    else:
        # Repeated entries and stored zeros would make a symmetric matrix look one-sided.
        compressed = matrix.tocsr(copy=True)
        compressed.sum_duplicates()
        compressed.eliminate_zeros()
        listed = compressed.tocoo()
        rows, columns, entries = listed.row, listed.col, listed.data
    n = matrix.shape[0]
    values = None if weights is None else checked_weights(entries, len(entries), "entry")
    edges = checked_edges(n, np.column_stack([rows, columns]))
    if values is not None and entries.dtype.kind == "f":
        values = _without_rounding(edges, values, float(np.finfo(entries.dtype).eps))
    return Converted(n, edges, values, True, None, {})


def _without_rounding(edges: Ids, values: Floats, eps: float) -> Floats:
    """Even out the entries, listed by rows, of a matrix that is symmetric but for rounding.

    Computed similarities often are, and the weights of an asymmetric matrix would add up.
    """
    mirror = np.argsort(edges[:, 1], kind="stable")
    symmetric = np.array_equal(edges[mirror, ::-1], edges) and np.allclose(
        values, values[mirror], rtol=eps ** (2 / 3), atol=0
    )
    return np.maximum(values, values[mirror]) if symmetric else values
