"""A graph or hypergraph with vertex sizes, as the size-bounded search coarsens and alters it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from graphsub.arrays import Floats, Ints, Mask
from graphsub.functions.cut import CutFunction
from graphsub.functions.hypergraph import HypergraphCut
from graphsub.functions.oracle import SetFunction
from graphsub.graphs.adjacency import Adjacency
from graphsub.graphs.incidence import Incidence, relabel_pins
from graphsub.kernels import adjacency as kernels
from graphsub.kernels.search.bounded_fm import Network


@dataclass(frozen=True, eq=False)
class Level:
    """Edges and nets (hyperedges) on the same vertices. Either may be empty."""

    edges: Adjacency
    nets: Incidence
    size: Floats
    members: Ints  # how many members of the group at hand each vertex stands for

    @classmethod
    def of(cls, f: SetFunction, size: Floats) -> Level:
        """Return the finest level of a graph's or hypergraph's cut function, without a group."""
        members = np.zeros(f.n, np.int64)
        if isinstance(f, HypergraphCut):
            edges = Adjacency(np.zeros(f.n + 1, np.int64), np.empty(0, np.int32), np.empty(0))
            return cls(edges, f._incidence, size, members)
        assert isinstance(f, CutFunction)
        return cls(f._adjacency, _no_nets(f.n), size, members)

    @property
    def n(self) -> int:
        return len(self.size)

    @property
    def volume(self) -> int:
        """The work of one sweep: vertices, arcs and pins."""
        return self.n + len(self.edges.head) + len(self.nets.pin)

    @cached_property
    def network(self) -> Network:
        return Network._make([*self.edges, *self.nets, self.size, self.members])

    def cost(self, labels: Ints, k: int) -> float:
        """Return half the sum of f over the blocks: on a graph, the cut weight."""
        cuts = np.zeros(k)
        kernels.add_cluster_cuts(*self.edges, labels, cuts)
        if self.nets.m:
            start, _, cut = relabel_pins(*self.nets[:2], labels.astype(np.int32), k)
            cuts[0] += (np.diff(start) * self.nets.weight[cut]).sum()
        return float(cuts.sum()) / 2

    def attachment(self, inside: Mask) -> Floats:
        """Return, by vertex, its weight of edges and its share of nets that reach `inside`."""
        edges, nets = self.edges, self.nets
        along_edges = np.bincount(edges.tails(), edges.weight * inside[edges.head], self.n)
        net = np.repeat(np.arange(nets.m), nets.sizes())
        others = np.bincount(net, inside[nets.pin], nets.m)[net] - inside[nets.pin]
        shares = others * (nets.weight / (nets.sizes() - 1))[net]
        return along_edges + nets.sum_at_vertices(shares)

    def contracted(self, bunch: Ints) -> tuple[Level, Ints]:
        """Merge the vertices of equal `bunch`. Return the level, and where each vertex went."""
        used = np.bincount(bunch) > 0
        image, count = (np.cumsum(used) - 1)[bunch], int(used.sum())
        ids = image.astype(np.int32)
        pairs, weights = self.edges.edges()
        coarse = Level(
            Adjacency.from_edges(count, ids[pairs], weights),
            self.nets.contracted(ids, count) if self.nets.m else _no_nets(count),
            np.bincount(image, self.size).astype(np.float64),
            np.bincount(image, self.members).astype(np.int64),
        )
        return coarse, image

    def with_hub(self, pull: float) -> Level:
        """Add a last vertex, of no size, with an edge of weight `pull` to every member."""
        pairs, weights = self.edges.edges()
        members = np.flatnonzero(self.members)
        spokes = np.column_stack([members, np.full(len(members), self.n)]).astype(np.int32)
        return Level(
            Adjacency.from_edges(
                self.n + 1, np.vstack([pairs, spokes]), np.append(weights, [pull] * len(members))
            ),
            self.nets._replace(start=np.append(self.nets.start, self.nets.start[-1])),
            np.append(self.size, 0.0),
            np.append(self.members, 0),
        )

    def clipped(self, heaviest: float) -> Level:
        """Return the level with no edge or net above `heaviest`."""
        if max(self.edges.weight.max(initial=0), self.nets.weight.max(initial=0)) <= heaviest:
            return self
        return replace(
            self,
            edges=self.edges._replace(weight=np.minimum(self.edges.weight, heaviest)),
            nets=self.nets._replace(weight=np.minimum(self.nets.weight, heaviest)),
        )


def _no_nets(n: int) -> Incidence:
    none = np.empty(0, np.int32)
    return Incidence(np.zeros(1, np.int64), none, np.empty(0), np.zeros(n + 1, np.int64), none)
