"""Any feasible partition, whatever it cuts: the last resort when vertex weights pack tightly."""

import numpy as np

from graphsub.arrays import Ints, Mask
from graphsub.constraints.sizes import SizeBounds

MOST_VARIABLES = 20_000


def pack(
    k: int, sizes: SizeBounds, member: Mask, quota: int, seconds: float
) -> tuple[Ints | None, bool]:
    """Return labels within `sizes` with `quota` members in block 0, or ``None``.

    The second value says whether the question was settled. The integer program counts the
    vertices of each kind (weight and membership) in each block, so few kinds make it small.
    """
    from scipy.optimize import LinearConstraint, milp
    from scipy.sparse import identity, kron

    kinds, kind, supply = np.unique(
        np.column_stack([sizes.weights, member]), axis=0, return_inverse=True, return_counts=True
    )
    if len(kinds) * k > MOST_VARIABLES or not seconds:
        return None, False
    scale = 1e6 / sizes.most  # HiGHS works to absolute tolerances

    def by_block(row: np.ndarray, least: object, most: float) -> LinearConstraint:
        return LinearConstraint(kron(row[None, :], identity(k)), least, most)

    result = milp(
        np.zeros(len(kinds) * k),
        integrality=1,
        constraints=[
            LinearConstraint(kron(identity(len(kinds)), np.ones((1, k))), supply, supply),
            by_block(
                kinds[:, 0] * scale,
                (sizes.least - sizes.slack) * scale,
                (sizes.most + sizes.slack) * scale,
            ),
            by_block(np.ones(len(kinds)), 1, np.inf),
            by_block(kinds[:, 1], quota * (np.arange(k) == 0), np.inf),
        ],
        options={"time_limit": seconds},
    )
    if result.x is None:
        return None, result.status == 2
    labels = np.empty(len(member), np.int64)
    labels[np.argsort(kind.ravel(), kind="stable")] = np.repeat(
        np.tile(np.arange(k), len(kinds)), np.rint(result.x).astype(np.int64)
    )
    return (labels, True) if sizes.holds(labels, k) else (None, False)
