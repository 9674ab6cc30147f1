"""How the edges of a graph or a hypergraph lie in and between the clusters."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, triu

from graphsub.arrays import Floats, Ids, Ints, Mask
from graphsub.graphs.adjacency import Adjacency
from graphsub.graphs.incidence import Incidence

# Hyperedges that each meet very many clusters join too many pairs to list.
MOST_PAIRS = 20_000_000


@dataclass(frozen=True, eq=False)
class Ties:
    """The edges under one labelling into k clusters. An edge is a hyperedge with two pins.

    An edge is *inside* if all its pins share a cluster, and else it is cut.
    """

    weight: Floats  # by edge
    edge: Ints  # by pin, rising
    vertex: Ids  # by pin
    labels: Ints
    k: int

    @classmethod
    def of(cls, edges: Adjacency | Incidence, labels: Ints, k: int) -> Ties:
        if isinstance(edges, Adjacency):
            ends, weight = edges.edges()
            return cls(weight, np.repeat(np.arange(edges.m), 2), ends.ravel(), labels, k)
        return cls(edges.weight, np.repeat(np.arange(edges.m), edges.sizes()), edges.pin, labels, k)

    @cached_property
    def first_pins(self) -> Ids:
        """By edge, one of its vertices."""
        return self.vertex[np.flatnonzero(np.diff(self.edge, prepend=-1))]

    @cached_property
    def is_cut(self) -> Mask:
        """By edge, whether it meets several clusters."""
        cut = np.zeros(len(self.weight), np.bool_)
        cut[self.edge[self.labels[self.vertex] != self.labels[self.first_pins][self.edge]]] = True
        return cut

    @cached_property
    def inside(self) -> Floats:
        """By vertex, the weight of its edges that are inside."""
        return self._at_vertices(self.weight * ~self.is_cut)

    @cached_property
    def outside(self) -> Floats:
        """By vertex, the weight of its edges that are cut."""
        return self._at_vertices(self.weight * self.is_cut)

    @cached_property
    def isolated(self) -> Mask:
        """By vertex, whether it has no edge."""
        return np.asarray(np.bincount(self.vertex, minlength=len(self.labels)) == 0)

    def internal_weights(self) -> Floats:
        """Return, by cluster, the weight of the edges inside it."""
        weights = np.bincount(self.labels[self.first_pins], self.weight * ~self.is_cut, self.k)
        return weights.astype(np.float64)

    def conductances(self, cuts: Floats) -> Floats:
        """Return each cluster's cut over the lesser of its volume and the rest's, or NaN."""
        volumes = np.bincount(self.labels, self.inside + self.outside, self.k)
        # Only the largest can outweigh the rest, whose volume a subtraction would round away.
        largest = volumes.argmax()
        volumes[largest] = min(volumes[largest], np.delete(volumes, largest).sum())
        return np.asarray(np.divide(cuts, volumes, out=np.full(self.k, np.nan), where=volumes > 0))

    def between(self) -> csr_array | None:
        """Return the upper triangle of the weight that joins each two clusters."""
        cut = self.is_cut[self.edge]
        cells = self.edge[cut], self.labels[self.vertex[cut]]
        meets = csr_array((np.ones(cut.sum()), cells), (len(self.weight), self.k)).sign()
        spans = np.diff(meets.indptr).astype(np.float64)
        if min(float(spans @ (spans - 1)), float(self.k) ** 2) / 2 > MOST_PAIRS:
            return None
        pairs = csr_array(triu(meets.T @ meets.multiply(self.weight[:, None]), 1))
        pairs.eliminate_zeros()
        return pairs

    def _at_vertices(self, by_edge: Floats) -> Floats:
        return np.bincount(self.vertex, by_edge[self.edge], len(self.labels)).astype(np.float64)
