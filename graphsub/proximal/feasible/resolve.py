"""What users may pass as the feasible sets of a proximal method."""

from graphsub.constraints.families import Cardinality, Knapsack
from graphsub.errors import InputError
from graphsub.proximal.feasible.knapsack import Packings
from graphsub.proximal.feasible.linear import AllSets, LinearFamily
from graphsub.proximal.feasible.matroids import SizeRange

Feasible = LinearFamily | Cardinality | Knapsack | None


def as_linear_family(n: int, feasible: Feasible) -> LinearFamily:
    """Return the linear solver for `feasible` on `n` elements."""
    family: LinearFamily
    match feasible:
        case None:
            family = AllSets(n)
        case Cardinality():
            family = SizeRange(n, 0, feasible.b)
        case Knapsack():
            family = Packings(feasible)
        case LinearFamily():
            family = feasible
        case _:
            raise InputError(
                f"{feasible!r} has no linear solver; feasible must be a Cardinality, SizeRange, "
                "Knapsack, Matroid, SpanningTrees, Paths, Cuts, PerfectMatchings or EdgeCovers. "
                "Matroid(n, test) takes a predicate"
            )
    if family.n != n:
        raise InputError(
            f"the family {feasible!r} is on {family.n} elements, but the function has {n}; "
            "for a family on a graph, the elements are the edges"
        )
    return family
