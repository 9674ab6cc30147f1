"""The graph that joins each record to its nearest neighbours."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

import numpy as np

from graphsub.arrays import Floats, Ints
from graphsub.errors import InputError, whole_number
from graphsub.estimators.records import EncodedRecords, encode_records
from graphsub.estimators.segments import Difference, describe_segments
from graphsub.functions.cut import CutFunction
from graphsub.graphs.adjacency import Adjacency
from graphsub.names import label_text
from graphsub.runtime import parallel_map, thread_count

Progress = Callable[[float, float], object]

MAX_NEIGHBOUR_PAIRS = 50_000_000
_QUERIES = 2_000  # rows between two reports of progress
# In a table of nearly all numbers, the share of a row's edge weight that ignores its categories.
_NUMBERS_ALONE = 0.36
_BRIDGE = 0.01  # the weight of the shortest edge between components; a neighbour's is up to 1


class SimilarityGraph(CutFunction):
    """The cut function that `similarity_graph` returns.

    Attributes
    ----------
    columns, left_out
        The titles of the columns that were used, and for each of the others the reason.
    incomplete
        The number of rows with missing values.
    """

    def __init__(self, records: EncodedRecords, adjacency: Adjacency) -> None:
        unused = {label_text(title): cells for title, cells in records.unused.items()}
        self._hold(adjacency, records.names, unused)
        self.records, self.columns = records, records.columns
        self.left_out, self.incomplete = records.left_out, records.incomplete

    def _describe_clusters(self, labels: Ints) -> list[list[Difference]]:
        return describe_segments(self.records, labels)


def similarity_graph(
    X: Any,
    n_neighbors: int = 10,
    *,
    columns: Iterable[Hashable] | None = None,
    scale: bool = True,
    progress: Progress | None = None,
) -> SimilarityGraph:
    """Join each row of a table to the rows that resemble it most.

    Parameters
    ----------
    X
        A matrix, a pandas or polars frame, or a mapping from title to column. Numbers and
        categories may mix. A row with missing values is placed by the values that it has.
    n_neighbors
        The neighbours of each row. Equal rows count as one, and are tied to each other.
    columns
        The titles of the columns to use. By default all but ids, free text and constants.
    scale
        Whether to give each number column a standard deviation of 1.
    progress
        Called as ``progress(done, total)`` during the search for neighbours.

    Returns
    -------
    CutFunction
        One vertex a row, named by the frame's index. Its `columns`, `left_out` and `incomplete`
        say what was used. The columns that were not are vertex attributes, and can give groups.

    Notes
    -----
    Guarantee: the graph is connected; components are joined by light edges, the nearest most
    firmly. Complexity: that of scikit-learn's exact search, at worst quadratic in the rows.

    Examples
    --------
    >>> table = {"id": [1, 2, 3, 4], "rent": [500, 520, 900, None], "zone": list("aabb")}
    >>> f = similarity_graph(table, 1)
    >>> f.columns, f.left_out, f.incomplete
    (['rent', 'zone'], {'id': 'ids'}, 1)
    """
    return neighbour_graph(encode_records(X, columns, scale=scale), n_neighbors, progress)


def neighbour_graph(
    records: EncodedRecords, n_neighbors: int = 10, progress: Progress | None = None
) -> SimilarityGraph:
    """Return the similarity graph of records that are already encoded."""
    n, count = len(records.features[0].values), whole_number(n_neighbors, "n_neighbors", 1)
    if n < count:
        raise InputError(f"{n} rows are fewer than the {count} neighbours of each; ask for fewer")
    if n * count > MAX_NEIGHBOUR_PAIRS:
        raise InputError(
            f"{count:,} neighbours for each of {n:,} rows pass the limit of "
            f"{MAX_NEIGHBOUR_PAIRS:,} pairs; ask for fewer"
        )
    # Equal rows would use up each other's neighbours, and form an island. Only the first of them
    # has neighbours, and the others hang on it.
    points, first, point_of = np.unique(
        records.points, axis=0, return_index=True, return_inverse=True
    )
    copies = np.setdiff1d(np.arange(n), first)
    edges, weights = (
        [np.column_stack([copies, first[point_of[copies]]])],
        [np.full(len(copies), count)],
    )
    if len(points) > 1:
        heads, closeness = neighbours(records, points, None, count, progress)
        pairs = np.column_stack([np.arange(len(points)).repeat(heads.shape[1]), heads.ravel()])
        bridges, light = _bridges(points, pairs)
        edges += [first[pairs], first[bridges]]
        weights += [closeness.ravel() / 2, light]
    listed = np.vstack(edges, dtype=np.int32), np.concatenate(weights, dtype=np.float64)
    return SimilarityGraph(records, Adjacency.from_edges(n, *listed))


def neighbours(
    records: EncodedRecords,
    points: Floats,
    queries: Floats | None,
    count: int,
    progress: Progress | None = None,
) -> tuple[Ints, Floats]:
    """Return, by query, its neighbours among the `points`, the nearest first, and their weights.

    Without `queries`, each of the points, which must be distinct, asks for the others.

    A row's nearest rows nearly always share its categories, so on their own they would let any
    category split the table for free. Lighter edges to the rows nearest in the numbers alone give
    such a split a price: it wins only where the numbers show no clear segments.
    """
    measured = np.array([not (column.categories or column.is_flag) for column in records.features])
    searches = [(np.ones(len(measured), np.bool_), 1.0)]
    if measured.any() and not measured.all():
        share = _NUMBERS_ALONE * float(measured.mean())
        searches = [(searches[0][0], 1 - share), (measured, share)]
    heads, weights = [], []
    for done, (columns, share) in enumerate(searches):

        def report(rows: float, total: float, done: int = done) -> None:
            if progress:
                progress(done * total + rows, len(searches) * total)

        axes = slice(None) if columns.all() else columns[records.owners]
        asking = None if queries is None else queries[:, axes]
        found, closeness = _nearest(points[:, axes], asking, count, report)
        heads.append(found)
        weights.append(share * closeness)
    return np.hstack(heads), np.hstack(weights)


def _nearest(
    points: Floats, queries: Floats | None, count: int, progress: Progress = lambda *_: None
) -> tuple[Ints, Floats]:
    """Return up to `count` of the `points` for each query, and their closeness, from 1/e to 1."""
    from scipy.spatial import KDTree
    from sklearn.neighbors import NearestNeighbors

    # In the order of a k-d tree's leaves, near points are near in memory: that halves the time.
    own, order = queries is None, KDTree(points, leafsize=64).indices
    points = points[order]
    asking = points if queries is None else queries
    index = NearestNeighbors(n_neighbors=min(count + own, len(points)), leaf_size=64).fit(points)
    parts = [asking[row : row + _QUERIES] for row in range(0, len(asking), _QUERIES)]
    found, batch = [], thread_count()
    for done in range(0, len(parts), batch):
        progress(done * _QUERIES, len(asking))
        found += parallel_map(index.kneighbors, parts[done : done + batch])
    progress(len(asking), len(asking))
    distances, heads = (np.vstack(part)[:, int(own) :] for part in zip(*found, strict=True))
    # Each row has its own scale, so that sparse regions hold together as well as dense ones.
    reach = np.maximum(distances[:, -1:], np.finfo(np.float64).tiny)
    rows = np.argsort(order) if own else slice(None)
    return order[heads[rows]], np.exp(-((distances / reach) ** 2))[rows]


def _bridges(points: Floats, pairs: Ints) -> tuple[Ints, Floats]:
    """Return light edges that join the components, by Borůvka's rounds on their central points.

    Without them every way to merge components would cost the same, 0.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    def components(n: int, edges: Ints) -> tuple[int, Ints]:
        matrix = coo_array((np.ones(len(edges), np.bool_), edges.T), shape=(n, n))
        return connected_components(matrix, directed=False)  # type: ignore[no-any-return]

    bridges = np.empty((0, 2), np.int64)
    count, part = components(len(points), pairs)
    while count > 1:
        centres = np.column_stack([np.bincount(part, x) / np.bincount(part) for x in points.T])
        by_centrality = np.lexsort((np.linalg.norm(points - centres[part], axis=1), part))
        central = by_centrality[np.searchsorted(part[by_centrality], np.arange(count))]
        links = np.column_stack([np.arange(count), _nearest(points[central], None, 1)[0]])
        bridges = np.vstack([bridges, central[links]])
        merged, into = components(count, links)
        if merged == count:  # points that only rounding tells apart
            break
        count, part = merged, into[part]
    bridges = np.unique(np.sort(bridges, axis=1), axis=0)
    lengths = np.linalg.norm(points[bridges[:, 0]] - points[bridges[:, 1]], axis=1) + 1e-150
    return bridges, _BRIDGE * np.maximum((lengths.min(initial=np.inf) / lengths) ** 2, 1e-6)
