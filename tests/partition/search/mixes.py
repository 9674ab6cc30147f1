"""Random mixes of demands on a few vertices, and their optimum by enumeration."""

from itertools import combinations, product

import numpy as np

import graphsub as gs


def random_request(seed):
    """Return the function, its weighted nets, and the arguments of `cluster`."""
    rng = np.random.default_rng(seed)
    n, k = int(rng.integers(5, 10)), int(rng.integers(2, 4))
    hyper, side = seed % 4 == 3, rng.integers(k, size=n)
    if hyper:
        nets = [rng.choice(n, rng.integers(2, 5), replace=False).tolist() for _ in range(n)]
    else:
        pairs = combinations(range(n), 2)
        nets = [[u, v] for u, v in pairs if rng.random() < (0.7 if side[u] == side[v] else 0.25)]
    weights = rng.integers(0, 6, len(nets)) * (rng.random(len(nets)) if seed % 3 else 1.0)
    f = gs.HypergraphCut(n, nets, weights) if hyper else gs.CutFunction.from_edges(n, nets, weights)
    asked = {"k": k, "objective": rng.choice(["cut", "cut-net", "km1"]).item() if hyper else "cut"}
    if rng.random() < 0.7:
        sizes = [np.ones(n), rng.integers(0, 5, n) + 0.5 * (seed % 2)][rng.integers(2)]
        sizes[0] += 1
        least, most = sizes.sum() / k * rng.uniform([[0.0], [1.0]], [[1.0], [1.8]], (2, k))
        if rng.random() < 0.6:
            least[:], most[:] = least[0], most[0]
        asked |= {"vertex_weights": sizes, "min_size": least.tolist(), "max_size": most.tolist()}
    if rng.random() < 0.6:
        asked |= {"groups": rng.integers(3, size=n), "t": rng.choice([0.5, 0.7, 1.0])}
        asked["require"] = rng.choice(["any", "all"]).item()
    for name in "together", "apart":
        if rng.random() < 0.35:
            lengths = rng.integers(2, k + 1, rng.integers(1, 3))
            asked[name] = [rng.choice(n, length, replace=False).tolist() for length in lengths]
    if rng.random() < 0.35:
        asked["fixed"] = {int(v): int(rng.integers(k)) for v in rng.choice(n, 2)}
    return f, list(zip(nets, weights, strict=True)), asked


def costs(labels, nets, asked):
    """For each row of `labels`, the objective, or infinity if it breaks a demand."""
    inside = labels[:, :, None] == np.arange(asked["k"])
    feasible = inside.any(axis=1).all(axis=1)
    if "vertex_weights" in asked:
        loads = np.einsum("rvc,v->rc", inside, asked["vertex_weights"])
        feasible &= ((asked["min_size"] <= loads) & (loads <= asked["max_size"])).all(axis=1)
    if "groups" in asked:
        shares = [inside[:, asked["groups"] == g].mean(axis=1) for g in set(asked["groups"])]
        met = np.max(shares, axis=2) >= asked["t"]
        feasible &= met.all(axis=0) if asked["require"] == "all" else met.any(axis=0)
    for members in asked.get("together", ()):
        feasible &= inside[:, members].any(axis=1).sum(axis=1) == 1
    for members in asked.get("apart", ()):
        feasible &= inside[:, members].any(axis=1).sum(axis=1) == len(members)
    for v, cluster in asked.get("fixed", {}).items():
        feasible &= labels[:, v] == cluster
    total = np.zeros(len(labels))
    for pins, weight in nets:
        met = inside[:, pins].any(axis=1).sum(axis=1)
        by_objective = {"cut": met * (met > 1), "cut-net": met > 1, "km1": met - 1}
        total += weight * by_objective[asked["objective"]]
    return np.where(feasible, total, np.inf)


def optimum(n, nets, asked):
    return costs(np.array(list(product(range(asked["k"]), repeat=n))), nets, asked).min()
