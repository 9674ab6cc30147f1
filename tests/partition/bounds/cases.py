"""Random small problems with every objective and demand, and their optima by enumeration."""

import itertools
import math
import warnings
from fractions import Fraction
from functools import cache

import numpy as np

import graphsub as gs
from graphsub.partition.problem import resolve_problem

GRAPH_OBJECTIVES = "cut", "cut", "cut-net", "normalized", "modularity", "modularity"


def random_weights(rng, count):
    kind = rng.integers(5)
    if kind == 0:
        return np.ones(count)
    if kind == 1:
        return rng.integers(0, 6, count).astype(float)
    if kind == 2:
        return rng.random(count) * 10.0 ** rng.integers(-9, 13)
    if kind == 3:
        return 10.0 ** rng.uniform(-9, 12, count)
    return rng.choice([1e-9, 1, 2, 3, 1e12], count)


def random_problem(seed, objectives=GRAPH_OBJECTIVES, *, hyper=False, sized=False, most=8):
    """Return a problem, feasible or not."""
    rng = np.random.default_rng(seed)
    while True:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return _draw(rng, objectives, hyper, sized, most)
        except gs.InputError:
            continue


def _draw(rng, objectives, hyper, sized, most):
    n, objective = int(rng.integers(4, most + 1)), str(rng.choice(objectives))
    k = int(rng.integers(2, 5))
    if hyper:
        edges = [rng.choice(n, rng.integers(2, 5), replace=False).tolist() for _ in range(n + 2)]
        f = gs.HypergraphCut(n, edges, random_weights(rng, len(edges)))
    else:
        side, density = rng.integers(k, size=n), rng.uniform(0.1, 0.8)
        pairs = itertools.combinations(range(n), 2)
        edges = [
            (u, v) for u, v in pairs if rng.random() < (0.8 if side[u] == side[v] else density)
        ]
        f = gs.CutFunction.from_edges(n, edges, random_weights(rng, len(edges)))
    asked = {"objective": objective}
    if objective == "modularity":
        asked["resolution"] = float(rng.choice([1, 1, 0, 0.3, 2.5]))
        k = k if rng.random() < 0.5 else None
    if sized or rng.random() < 0.5:
        weights = random_weights(rng, n) if rng.random() < 0.4 else None
        asked["vertex_weights"] = weights
        loads = np.bincount(rng.permutation(n) % (k or 2), weights).tolist()
        asked |= [
            {"imbalance": float(rng.choice([0, 0.03, 0.3]))} if k else {"max_size": max(loads)},
            {"min_size": min(loads)},
            {"min_size": min(loads), "max_size": max(loads)},
            {"max_size": loads, "min_size": loads[:1] + [0] * (k - 1)} if k else {"min_size": 2},
        ][rng.integers(4)]
    if rng.random() < 0.4:
        asked["groups"] = rng.integers(3, size=n).tolist()
        shares = {g: float(rng.choice([0.3, 0.5, 0.7, 1])) for g in set(asked["groups"])}
        asked["t"] = shares if rng.random() < 0.5 else float(rng.choice([0.5, 0.7, 1]))
        asked["require"] = str(rng.choice(["any", "all"]))
    for name in "together", "apart":
        if rng.random() < 0.25:
            asked[name] = [rng.choice(n, rng.integers(2, 4), replace=False).tolist()]
    if rng.random() < 0.25:
        asked["fixed"] = {int(v): int(rng.integers(k or 2)) for v in rng.choice(n, 2)}
    return resolve_problem(f, k, connected=bool(rng.random() < 0.2), feasible=False, **asked)


@cache
def _partitions(n):
    rows = [(0,)]
    for _ in range(n - 1):
        rows = [(*row, label) for row in rows for label in range(max(row) + 2)]
    return np.array(rows)


def enumerated(problem):
    """Return the least cost and its labels, and some feasible labels that are worse if any are."""
    rows = _partitions(problem.function.n)
    rows = rows if problem.k is None else rows[rows.max(axis=1) == problem.k - 1]
    ranked = sorted(rows, key=problem.cost)
    best = next(_feasible(problem, ranked), None)
    if best is None:
        return math.inf, None, None
    return problem.cost(best), best, next(_feasible(problem, ranked[len(rows) // 8 :]), best)


def _feasible(problem, rows):
    unnumbered = problem.without("fixed", "sizes")
    for row in rows:
        if unnumbered.check(row):
            continue
        count = int(row.max()) + 1
        # Without k, only the clusters 0 and 1 have fixed vertices here.
        heads = itertools.permutations(range(count), min(count, problem.k or 2))
        for head in heads if problem.numbered else [()]:
            labels = np.argsort([*head, *(c for c in range(count) if c not in head)])[row]
            if not problem.check(labels):
                yield labels
                break


def exceeds(bound, optimum, problem):
    """Whether `bound` is above `optimum` by more than the last digits of a sum."""
    size = 1 + problem.objective.resolution if problem.objective.maximize else abs(optimum)
    return bound > optimum and (bound == math.inf or Fraction(bound - optimum) > 4e-15 * size)
