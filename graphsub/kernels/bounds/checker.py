"""The checker's pass over trees. It shares no code with the search that grew them."""

from graphsub.arrays import Floats, Ids, Ints
from graphsub.kernels.jit import kernel


@kernel
def add_tree_inequalities(
    tail: Ids,
    head: Ids,
    edge: Ids,
    size: Floats,
    cap: float,
    roots: Ints,
    tree_start: Ints,
    tree_arc: Ids,
    multipliers: Floats,
    owner: Ints,
    below: Floats,
    load: Floats,
) -> float:
    """Add each tree's coefficients, times its multiplier, to `load`; return the right-hand side.

    Tree t has the arcs ``tree_arc[tree_start[t]:tree_start[t + 1]]``, parents first. The result is
    -1 if one of them is no tree. `owner`, all -1, and `below` are scratch space by vertex.
    """
    demand = 0.0
    for tree in range(len(roots)):
        root = roots[tree]
        owner[root], below[root] = tree, size[root]
        excess = size[root]
        for at in range(tree_start[tree], tree_start[tree + 1]):
            arc = tree_arc[at]
            child = head[arc]
            if owner[tail[arc]] != tree or owner[child] == tree:
                return -1.0
            owner[child], below[child] = tree, size[child]
            excess += size[child]
        excess -= cap
        if excess > 0:
            demand += multipliers[tree] * excess
            for at in range(tree_start[tree + 1] - 1, tree_start[tree] - 1, -1):
                arc = tree_arc[at]
                weight = below[head[arc]]
                below[tail[arc]] += weight
                load[edge[arc]] += multipliers[tree] * (weight if weight < excess else excess)
    return demand
