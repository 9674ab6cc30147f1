"""Random mixes of demands on up to 9 vertices, judged by listing every partition.

Nothing here calls the package's own scores or checks. Clusters are bit masks.
"""

import math
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

import graphsub as gs
from tests.partition.enumeration import elements, partitions

OBJECTIVES = {
    "graph": ["cut", "cut", "normalized", "modularity"],
    "hypergraph": ["cut", "cut-net", "km1"],
    "oracle": ["cut"],
}


@cache
def labellings(n, k):
    """Every partition into the numbered clusters 0..k-1."""
    return np.vstack([partitions(n, k)[:, order] for order in permutations(range(k))])


def mask_of(vertices):
    return sum(1 << int(v) for v in set(vertices))


class Mix(NamedTuple):
    n: int
    kind: str
    edges: list  # bit masks
    weights: list
    arguments: dict

    @property
    def function(self):
        listed = [elements(edge) for edge in self.edges]
        if self.kind == "hypergraph":
            return gs.HypergraphCut(self.n, listed, self.weights)
        cut = gs.CutFunction.from_edges(self.n, listed, self.weights)
        return gs.OracleFunction(self.n, cut, symmetric=True) if self.kind == "oracle" else cut

    def costs(self, rows):
        """The score of each row of clusters, negated for modularity."""
        masks = np.arange(1 << self.n)
        objective = self.arguments["objective"]
        cut, volume, spread = np.zeros(len(masks)), np.zeros(len(masks)), np.zeros(len(rows))
        for edge, weight in zip(self.edges, self.weights, strict=True):
            cut += weight * (((masks & edge) != 0) & ((masks & edge) != edge))
            volume += weight * np.bitwise_count(masks & edge).astype(float)
            if objective in ("cut-net", "km1"):
                extra = np.count_nonzero(rows & edge, axis=1) - 1
                spread += weight * (extra if objective == "km1" else extra > 0)
        if objective == "normalized":
            cut = np.divide(cut, volume, out=np.zeros(len(masks)), where=volume > 0)
        if objective == "modularity":
            share = volume / volume[-1]
            cut = self.arguments["resolution"] * share**2 - share + cut / volume[-1]
        return spread if objective in ("cut-net", "km1") else cut[rows].sum(axis=1)

    def feasible(self, rows, *, numbered=True):
        asked, k = self.arguments, rows.shape[1]
        ok = (rows != 0).all(axis=1)
        touched = mask_of(v for edge in self.edges for v in elements(edge))
        by_volume = asked["objective"] in ("normalized", "modularity")
        if by_volume and asked["k"] is not None:
            ok &= ((rows & touched) != 0).all(axis=1)
        if asked.get("connected"):
            counted = np.arange(1 << self.n) & (touched if by_volume else -1)
            reached = counted & -counted
            for edge in self.edges * self.n:
                reached |= np.where(reached & edge, edge & counted, 0)
            ok &= (reached == counted)[rows].all(axis=1)
        for members in asked.get("together", ()):
            ok &= ((rows & mask_of(members)) == mask_of(members)).any(axis=1)
        for members in asked.get("apart", ()):
            ok &= (np.bitwise_count(rows & mask_of(members)) <= 1).all(axis=1)
        fixed = asked.get("fixed", {})
        for u, v in combinations(fixed, 2):
            ok &= (np.bitwise_count(rows & mask_of([u, v])) == 2).any(axis=1) == (
                fixed[u] == fixed[v]
            )
        for v, cluster in fixed.items() if numbered else ():
            ok &= (rows[:, cluster] >> v & 1) == 1
        weights = np.array(asked.get("vertex_weights", np.ones(self.n)))
        loads = ((np.arange(1 << self.n)[:, None] >> np.arange(self.n) & 1) @ weights)[rows]
        ok &= ((asked.get("min_size", 0) <= loads) & (loads <= asked.get("max_size", 99))).all(1)
        if "imbalance" in asked:
            ok &= (loads <= (1 + asked["imbalance"]) * math.ceil(weights.sum() / k)).all(axis=1)
        if "groups" in asked:
            met = [(np.bitwise_count(rows & m) >= r).any(axis=1) for m, r in self.quotas().values()]
            ok &= np.all(met, axis=0) if asked["require"] == "all" else np.any(met, axis=0)
        return ok

    def quotas(self):
        groups, t = self.arguments["groups"], self.arguments["t"]
        shares = t if isinstance(t, dict) else dict.fromkeys(self.arguments.get("group", groups), t)
        members = {g: mask_of(v for v in range(self.n) if groups[v] == g) for g in shares}
        return {
            g: (mask, math.ceil(Fraction(str(shares[g])) * mask.bit_count()))
            for g, mask in members.items()
        }

    def optimum(self):
        k = self.arguments["k"]
        least = math.inf
        for count in [k] if k else range(1, self.n + 1):
            rows = labellings(self.n, k) if k else partitions(self.n, count)
            rows = rows[self.feasible(rows, numbered=bool(k))]
            least = min(least, self.costs(rows).min(initial=math.inf))
        return least

    def row(self, labels):
        return np.array([[mask_of(np.flatnonzero(labels == c)) for c in range(labels.max() + 1)]])

    def at_most(self, a, b):
        floor = 1e-12 if self.arguments["objective"] == "modularity" else 0
        return a <= b + 1e-12 * abs(b) + floor

    def judge(self, **options):
        """Hold `cluster` to every promise. Return whether it was optimal; None if infeasible."""
        optimum, asked = self.optimum(), self.arguments
        try:
            result = gs.cluster(self.function, **asked, **options)
        except gs.InfeasibleError as error:
            refusal = str(error)
            result = None
        if result is None:
            assert optimum == math.inf, f"a feasible request was refused: {refusal}"
            return None
        row, sign = self.row(result.labels), -1 if asked["objective"] == "modularity" else 1
        assert result.k == row.shape[1] == (asked["k"] or result.k)
        assert self.feasible(row)[0], "a demand is broken"
        cost = self.costs(row)[0]
        assert self.at_most(cost, sign * result.score)
        assert self.at_most(sign * result.score, cost)
        assert self.at_most(sign * result.score_bound, optimum), "the bound is above the optimum"
        assert not result.optimal or self.at_most(cost, optimum)
        rows = labellings(self.n, asked["k"]) if asked["k"] and self.n < 8 else row
        rows, plain = rows[self.feasible(rows)], self._replace(arguments={"objective": "cut"})
        assert self.at_most(result.lower_bound, plain.costs(rows).min()), "lower_bound is too high"
        if "groups" in asked:
            met = {g for g, (m, r) in self.quotas().items() if np.bitwise_count(row & m).max() >= r}
            assert {witness[0] for witness in result.witnesses} == met
        if "start" in asked:
            start = self.row(np.array(asked["start"]))
            if start.shape[1] == (asked["k"] or start.shape[1]) and self._admits(start):
                assert self.at_most(cost, self.costs(start)[0]), "the start was made worse"
        return bool(self.at_most(cost, optimum))

    def _admits(self, row):
        return (
            max(self.arguments.get("fixed", {0: 0}).values()) < row.size and self.feasible(row)[0]
        )


def mix(seed, *, kind=None, objective=None, kinds_of_demand=None):
    rng = np.random.default_rng([18, seed])
    kind = kind or str(rng.choice(list(OBJECTIVES), p=[0.7, 0.2, 0.1]))
    objective = objective or str(rng.choice(OBJECTIVES[kind]))
    n = int(rng.integers(4, 10))
    k = None if objective == "modularity" and rng.random() < 0.5 else int(rng.integers(2, 5))

    def some(least, most):
        return rng.choice(n, rng.integers(least, min(most, n) + 1), replace=False).tolist()

    pins = 4 if kind == "hypergraph" else 2
    edges = [mask_of(some(2, pins)) for _ in range(rng.integers(n - 1, 3 * n))]
    scales = [rng.integers(1, 6, len(edges)), rng.random(len(edges))]
    scales.append(10.0 ** rng.choice([-9, -3, 0, 6, 12], len(edges)) * scales[0])
    asked = {"k": k, "objective": objective}
    if objective == "modularity":
        asked["resolution"] = float(rng.choice([0.5, 1, 1, 2]))

    def wanted(demand, chance):
        return rng.random() < chance and demand in (kinds_of_demand or [demand])

    if wanted("groups", 0.55):
        groups = rng.integers(0, 3, n).tolist()
        named = [g for g in sorted(set(groups)) if g == groups[0] or rng.random() < 0.6]
        shares = {g: float(rng.choice([0.5, 0.6, 0.8, 1.0])) for g in named}
        asked |= {"groups": groups, "require": str(rng.choice(["any", "all"]))}
        asked |= [{"t": shares}, {"t": shares[groups[0]]}, {"t": 0.7, "group": named}][seed % 3]
    if kind != "oracle" and wanted("sizes", 0.5):
        weights = rng.integers(1, 4, n) if rng.random() < 0.3 else np.ones(n, int)
        even = math.ceil(weights.sum() / (k or 3))
        choices = [{"min_size": max(1, even - 1)}, {"max_size": even + 1}]
        if k:
            choices += [
                {"imbalance": float(rng.choice([0, 0.5]))},
                {"max_size": (even + rng.integers(0, 3, k)).tolist()},
                {"min_size": rng.integers(1, even + 1, k).tolist(), "max_size": even + 2},
            ]
        asked |= choices[rng.integers(len(choices))]
        asked |= {"vertex_weights": weights.tolist()} if weights.max() > 1 else {}
    for demand in "together", "apart":
        if wanted(demand, 0.35):
            asked[demand] = [some(2, 2 + (rng.random() < 0.3)) for _ in range(rng.integers(1, 4))]
    if wanted("fixed", 0.3):
        vertices = some(1, 3)
        clusters = rng.integers(0, k or 3, len(vertices))
        clusters = clusters if k else np.unique(clusters, return_inverse=True)[1]
        asked["fixed"] = dict(zip(vertices, clusters.tolist(), strict=True))
    if kind != "oracle" and wanted("connected", 0.3):
        asked["connected"] = True
    if wanted("start", 0.25):
        asked["start"] = np.unique(rng.integers(0, k or 3, n), return_inverse=True)[1].tolist()
    return Mix(n, kind, edges, scales[rng.choice(3, p=[0.5, 0.25, 0.25])].tolist(), asked)
