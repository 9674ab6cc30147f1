"""Log-determinants of the principal submatrices of positive definite matrices.

Each function takes one matrix or a stack of them, and adds up over the stack.
"""

import numpy as np

from graphsub.arrays import Floats, Ints, Mask


def submatrix(matrices: Floats, members: Ints) -> Floats:
    """Return the rows and columns `members`, in that order."""
    return matrices.take(members, axis=-2).take(members, axis=-1)


def inverse(matrices: Floats) -> Floats:
    """Return each inverse as a Gram matrix, which keeps it symmetric and positive definite."""
    root = np.linalg.inv(np.linalg.cholesky(matrices))
    return np.asarray(root.mT @ root, np.float64)


def log_det_chain(matrices: Floats, order: Ints) -> Floats:
    """Return, by position, what each element of `order` adds to the log-determinant."""
    pivots = np.linalg.cholesky(submatrix(matrices, order)).diagonal(axis1=-2, axis2=-1)
    return np.asarray(2 * np.log(np.atleast_2d(pivots)).sum(axis=0), np.float64)


def log_det(matrices: Floats, members: Ints) -> float:
    """Return the log-determinant on `members`, which is 0 for none."""
    return float(log_det_chain(matrices, members).sum())


def log_det_flips(matrices: Floats, mask: Mask) -> Floats:
    """Return, by element, the change in the log-determinant if it alone entered or left `mask`."""
    inside, outside = np.flatnonzero(mask), np.flatnonzero(~mask)
    root = np.linalg.inv(np.linalg.cholesky(submatrix(matrices, inside)))
    explained = ((root @ matrices.take(inside, axis=-2).take(outside, axis=-1)) ** 2).sum(axis=-2)
    ratios = np.empty(matrices.shape[:-1])
    ratios[..., inside] = (root**2).sum(axis=-2)
    ratios[..., outside] = matrices.diagonal(axis1=-2, axis2=-1)[..., outside] - explained
    return np.asarray(np.log(np.atleast_2d(ratios)).sum(axis=0), np.float64)
