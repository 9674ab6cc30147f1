"""Merge the vertices of a hypergraph by local flows, where orders stall."""

import numpy as np

from graphsub.arrays import Floats, Ids
from graphsub.contraction.state import Merge
from graphsub.graphs.incidence import Incidence
from graphsub.kernels.cuts import directed_cores as kernels
from graphsub.runtime import interruptible

# How often one call may scan the network. Meshes need less; expanders take several calls.
SCANS = 100
LONG_WORK = 30_000_000
# A flow of fractions may miss the bound by this share, as sums in another order would.
ROUNDING = 1e-14


def merge_cores(hypergraph: Incidence, bound: float, *, depth_first: bool) -> Merge:
    """Merge vertices between which a flow of `bound` fits, starting from the lowest numbers."""
    nodes, tail, capacity = _lawler_network(hypergraph)
    np.minimum(capacity, bound, out=capacity)  # so that rounding stays small beside the bound
    *_, start, arcs = Incidence.from_pins(nodes, np.arange(len(tail) + 1), tail, capacity)
    heavy = hypergraph.degrees() >= bound
    exact = bound < 2**50 and not np.fmod(capacity, 0.5).any()
    slack = 0.0 if exact else ROUNDING * bound
    residual, owner = np.empty_like(capacity), np.full(len(tail) // 2, -1, np.int32)
    network = start, arcs, tail, capacity, residual, owner
    marks, work = np.full((kernels.MARKS, nodes), -1), SCANS * len(tail)
    interruptible(
        lambda: kernels.grow_cores(*network, marks, heavy, float(bound), slack, work, depth_first),
        long=work > LONG_WORK,
    )
    vertices = np.arange(hypergraph.n)
    seed_of = marks[kernels.CORE, : hypergraph.n]
    leader = np.where(seed_of < 0, vertices, seed_of)
    number = np.cumsum(leader == vertices, dtype=np.int32)
    return Merge(number[leader] - 1, int(number[-1]))


def _lawler_network(hypergraph: Incidence) -> tuple[int, Ids, Floats]:
    """Return a network with the hypergraph's cuts: its node count, and each arc's tail and room.

    A hyperedge is an arc between two new nodes, entered from each pin and left to each pin
    (Lawler, 1973). With only two pins it is a plain edge. Arc a ^ 1 is the reverse of arc a.
    """
    sizes, pin, weight = hypergraph.sizes(), hypergraph.pin, hypergraph.weight
    wide = sizes > 2
    in_wide = np.repeat(wide, sizes)
    entrance = hypergraph.n + 2 * np.arange(np.count_nonzero(wide), dtype=np.int32)
    pin_entrance, pin_weight = (np.repeat(x, sizes[wide]) for x in (entrance, weight[wide]))
    ends = np.vstack(
        [
            pin[~in_wide].reshape(-1, 2),
            np.column_stack([entrance, entrance + 1]),
            np.column_stack([pin[in_wide], pin_entrance]),
            np.column_stack([pin_entrance + 1, pin[in_wide]]),
        ]
    )
    capacity = np.zeros(ends.shape)
    capacity[:, 0] = np.concatenate([weight[~wide], weight[wide], pin_weight, pin_weight])
    capacity[: np.count_nonzero(~wide), 1] = weight[~wide]
    return hypergraph.n + 2 * len(entrance), ends.ravel(), capacity.ravel()
