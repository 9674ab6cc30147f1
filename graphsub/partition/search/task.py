"""A model as the search's finest level, and the way between their labels."""

import math
from dataclasses import fields, replace

import numpy as np

from graphsub.arrays import Index, Ints
from graphsub.constraints.pairs import flattened
from graphsub.graphs.adjacency import Adjacency
from graphsub.graphs.incidence import Incidence
from graphsub.kernels.search.state import SOME, RowBounds
from graphsub.partition.cost import Shape
from graphsub.partition.loads import Limits, Loads
from graphsub.partition.model import Model
from graphsub.partition.search.coarsening import carried_up
from graphsub.partition.search.components import Filler
from graphsub.partition.search.hypergraphs import as_nets, neighbourhoods
from graphsub.partition.search.level import Level, renumbered


class Task:
    """`whole` under one `alternative` or none, after merging sets and setting filler aside."""

    def __init__(
        self, model: Model, whole: Level, alternative: int | None = None, *, hurried: bool = False
    ) -> None:
        level = chosen(model, whole, alternative)
        self._image: Index | None = None
        if (model.merged or level.has_fixed) and not model.connected:
            home = np.full(level.n, -1)  # by block; the blocks fixed to one cluster merge as well
            home[model.blocks[level.fixed >= 0]] = level.fixed[level.fixed >= 0]
            home = home[model.blocks]
            self._image, count = renumbered(np.where(home >= 0, level.n + home, model.blocks))
            level = level.contracted(self._image, count)
        self._filler = Filler.of(level) if level.is_plain_cut and not hurried else None
        self._merged = level.n
        self.level = level if self._filler is None else self._filler.rest

    def inward(self, labels: Ints) -> Index:
        """Return the level's labels nearest to the model's `labels`."""
        inner = labels.astype(np.uint32)
        if self._image is not None:
            inner = carried_up(inner, self._image, self._merged)
        if self._filler is not None:
            inner = carried_up(inner, self._filler.image, self.level.n)
        return np.where(self.level.fixed >= 0, self.level.fixed, inner).astype(np.uint32)

    def outward(self, labels: Index) -> Ints:
        """Return the model's labels for the level's."""
        if self._filler is not None:
            labels = self._filler.filled(labels)
        return (labels if self._image is None else labels[self._image]).astype(np.int64)


def whole_level(model: Model) -> Level:
    """Return the level of the model's own vertices."""
    cost, (least, most, fewest) = model.cost, model.loads.limits
    edges, nets = model.function._require_edges("the search"), None
    if isinstance(edges, Incidence):
        nets, edges = as_nets(edges, cost.once, cost.each), Adjacency.empty(model.n)
        if isinstance(paths := model.paths, Adjacency):  # the nets were derived from it
            edges = paths._replace(weight=np.ones(len(paths.head)))
        elif model.connected:
            edges = neighbourhoods(paths)
    if model.connected and not (weight := edges.weight).all():  # weight 0 connects all the same
        faint = 1e-12 * min(weight[weight > 0].min(initial=1.0), 1.0) / len(weight)
        edges = edges._replace(weight=np.where(weight == 0, faint, weight))
    graph = edges.canonical()
    mass, factor = graph.degrees() if cost.shape is Shape.LINEAR else cost.mass, 1.0
    if cost.shape is Shape.QUADRATIC and len(graph.weight):  # tolerances take masses for weights
        total = np.maximum(graph.weight, 0).sum() or -graph.weight.max()
        factor = 2.0 ** round(math.log2(total / mass.sum()))
    loads = {item.name: getattr(model.loads, item.name) for item in fields(Loads)}
    # Prices square the sizes, so extreme ones are scaled by a power of 2, which is exact.
    power = -64 * round(math.frexp(model.loads.size.mean())[1] / 64)
    least, most = np.ldexp([least - model.slack / 2, most + model.slack / 2], power)
    size = np.ldexp(model.loads.size, power) if power else model.loads.size
    loads |= {"size": size, "limits": Limits(least, most, fewest)}
    level = Level(graph=graph, mass=mass * factor, nets=nets, connected=model.connected, **loads)
    return replace(level, shape=cost.shape, penalty=cost.penalty / factor**2)


def chosen(model: Model, whole: Level, alternative: int | None) -> Level:
    """Return `whole` with the rows that must hold, and that of one `alternative`."""
    kept = ~model.alternatives | (np.arange(len(model.alternatives)) == alternative)
    level = whole.with_rows(kept & (whole.quota != 1))  # some cluster always holds one member
    if not (model.connected and model.merged):
        return level
    # A merged block would pass for connected, so each set is a quota of all its members instead.
    members, row = flattened(model.merged)
    least = np.bincount(row).astype(np.float64)[:, None]
    bounds = RowBounds(np.full(len(least), SOME, np.uint8), least, least * np.inf)
    return level.with_sets(members, row, np.ones(len(row)), bounds)
