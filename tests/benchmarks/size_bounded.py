"""Size-bounded clustering against METIS, an integer program, Leiden and the clock.

python -m tests.benchmarks.size_bounded [metis] [groups] [optimum] [nmi] [time] --data FOLDER
"""

import argparse
import random
import time
from itertools import product
from pathlib import Path
from statistics import geometric_mean

import igraph
import numpy as np
import pymetis

import graphsub as gs
from graphsub.constraints.groups import number_groups, quota, resolve_quotas
from graphsub.constraints.sizes import resolve_sizes
from graphsub.generators import families
from graphsub.partition.search.size_bounded import size_bounded
from graphsub.runtime import Deadline
from tests.benchmarks.reporting import DATA, header, row
from tests.partition.bounded_reference import milp_optimum

IMBALANCE, KS, SHARES = 0.03, (2, 8, 32), (0.6, 0.8, 1.0)
GRAPHS = [
    "email-Eu-core.txt",
    "polblogs.gml",
    "wiki-Vote.txt",
    "lastfm_edges.csv",
    "4elt.graph",
    "ak-4102.max",
    "astro-ph.graph",
]
LABELS = {
    "football.gml": "value",
    "email-Eu-core.txt": "email-Eu-core-department-labels.txt",
    "polblogs.gml": "value",
    "lastfm_edges.csv": "lastfm_target.csv",
}


def load(data, name):
    """The function, and each vertex's group as a number where the data set has groups."""
    f, labels = gs.read_function(data / name), LABELS.get(name)
    if labels is None:
        return f, None
    return f, number_groups(f, labels if labels == "value" else gs.read_groups(data / labels))[1]


def metis(f, k, merged=()):
    """The lower cut of METIS's two methods, with the vertices `merged` into one.

    A run counts even if it is over the cap or leaves a block empty, which favours METIS.
    """
    image = np.arange(f.n)
    image[list(merged)] = min(merged, default=0)
    image = np.unique(image, return_inverse=True)[1]
    pairs, weights = f._adjacency.edges()
    graph = gs.CutFunction.from_edges(int(image.max()) + 1, image[pairs], weights)._adjacency
    cuts = []
    for recursive in False, True:
        parts = pymetis.part_graph(
            k,
            pymetis.CSRAdjacency(graph.start, graph.head.astype(np.int64)),
            vweights=np.bincount(image),
            eweights=graph.weight.astype(np.int64),
            recursive=recursive,
            options=pymetis.Options(ufactor=round(1000 * IMBALANCE), seed=0),
        )[1]
        labels = np.array(parts)[image]
        cuts.append(weights[labels[pairs[:, 0]] != labels[pairs[:, 1]]].sum())
    return min(cuts)


def against_metis(data, names):
    header("Graph", "Vertices", *(f"k = {k}" for k in KS))
    ratios = []
    for name in names:
        f, cells = load(data, name)[0], []
        for k in KS:
            cut = gs.cluster(f, k, imbalance=IMBALANCE).cut_weight
            ratios.append(cut / metis(f, k))
            cells.append(f"{cut:,.0f} ({ratios[-1]:.3f})")
        row(Path(name).stem, f"{f.n:,}", *cells)
    print(f"\nGeometric mean of cut / METIS: {geometric_mean(ratios):.3f}")


def against_contraction(data, names):
    """For each k and t: the largest group that fits the cap and that the free partition splits."""
    header("Graph", "k", "t", "Members", "Free cut", "Cut", "Cut / contraction")
    rng, ratios = np.random.default_rng(0), []
    for name in (name for name in names if name in LABELS):
        f, groups = load(data, name)
        sizes = np.bincount(groups)
        for k, t in product(KS, SHARES):
            free = gs.cluster(f, k, imbalance=IMBALANCE)
            cap = int((1 + IMBALANCE) * -(-f.n // k))
            split = [
                group
                for group, size in enumerate(sizes)
                if np.bincount(free.labels[groups == group]).max() < quota(t, size) <= cap
            ]
            if not split:
                continue
            group = max(split, key=sizes.__getitem__)
            cut = gs.cluster(f, k, groups, t, group=group, imbalance=IMBALANCE).cut_weight
            share = rng.choice(np.flatnonzero(groups == group), quota(t, sizes[group]), False)
            ratios.append(cut / metis(f, k, share.tolist()))
            cuts = f"{free.cut_weight:,.0f}", f"{cut:,.0f}"
            row(Path(name).stem, k, t, f"{sizes[group]:,}", *cuts, f"{ratios[-1]:.3f}")
    print(f"\nGeometric mean over {len(ratios)} cases: {geometric_mean(ratios):.3f}")


def small_case(seed):
    """A planted, geometric or preferential graph of 16 to 40 vertices, with bounds and groups."""
    rng = np.random.default_rng(seed)
    random.seed(seed)
    n, k = int(rng.integers(16, 41)), int(rng.integers(2, 5))
    if seed % 3 == 0:
        part = rng.integers(0, 4, n)
        edges = np.argwhere(
            np.triu(rng.random((n, n)) < np.where(part[:, None] == part, 0.4, 0.04))
        )
    else:
        graph = igraph.Graph.GRG(n, 0.27) if seed % 3 == 1 else igraph.Graph.Barabasi(n, 2)
        edges = np.array(graph.get_edgelist())
    weights = rng.integers(1, 10, len(edges)) if seed % 2 else np.ones(len(edges))
    least = int(n // k * rng.uniform(0.5, 1))
    bounds = [(0.03, None, None), (None, least, None), (0.3, least, None)][rng.integers(3)]
    groups, t = rng.permutation(n) % (k + 1), rng.choice(SHARES)
    asked = [(None, None, None), (groups, t, 0), (groups, t, None)][rng.integers(3)]
    return gs.CutFunction.from_edges(n, edges, weights), k, bounds, asked


def against_optimum(count):
    """The heuristic alone: `cluster` may add an exact finish on the smallest inputs."""
    header("Cases", "Count", "Optimal", "Worst cut / optimum")
    ratios = {"without a minimum size": [], "with a minimum size": []}
    for seed in range(count):
        f, k, bounds, asked = small_case(seed)
        quotas = resolve_quotas(f, *asked)
        sizes = resolve_sizes(f, k, *bounds, None, quotas)
        cut = f._cut_weight(size_bounded(f, k, quotas, sizes, Deadline(), 0))
        best = milp_optimum(f, k, sizes, quotas)
        ratios[list(ratios)[bounds[1] is not None]].append(1 if cut == best else cut / best)
    for name, found in ratios.items():
        row(name, len(found), found.count(1), f"{max(found, default=1):.3f}")


def against_leiden(data):
    """k is the number of true groups, which Leiden is not told. Leiden is the mean of 5 runs."""
    titles = "3% imbalance", "50% imbalance", "minimum size n / 4k", "Leiden", "Leiden's clusters"
    header("Graph", "k", *titles)
    for name in "football.gml", "email-Eu-core.txt", "lastfm_edges.csv":
        f, truth = load(data, name)
        k = int(truth.max()) + 1
        requests = {"imbalance": IMBALANCE}, {"imbalance": 0.5}, {"min_size": f.n // (4 * k)}
        found = [gs.cluster(f, k, **bounds).labels.tolist() for bounds in requests]
        random.seed(0)
        leiden = [f.graph.community_leiden("modularity", n_iterations=-1) for _ in range(5)]
        found += [run.membership for run in leiden]
        scores = [igraph.compare_communities(truth.tolist(), labels, "nmi") for labels in found]
        cells = (f"{score:.3f}" for score in [*scores[:3], np.mean(scores[3:])])
        row(Path(name).stem, k, *cells, round(np.mean([len(run) for run in leiden])))


def against_clock(data):
    """Each request is one that the free partition misses, so the whole search runs."""
    header("Graph", "Edges", "Request", "Seconds", "CPU seconds")

    def timed(name, f, request, groups, t, **options):
        wall, cpu = time.perf_counter(), time.process_time()
        gs.cluster(f, 8, groups, t, imbalance=IMBALANCE, **options)
        seconds = time.perf_counter() - wall, time.process_time() - cpu
        row(name, f"{f.m:,}", request, *(f"{second:.1f}" for second in seconds))

    f, groups = load(data, "football.gml")
    gs.cluster(f, 8, groups, 1.0, group=0, imbalance=IMBALANCE)  # compiles
    for request, options in ("any country", {"min_group_size": 100}), ("one country", {"group": 0}):
        f, groups = load(data, "lastfm_edges.csv")
        timed("LastFM", f, f"{request}, t = 1", groups, 1.0, **options)
    for name in "powerlaw_core", "geometric", "weighted_mesh":
        f = gs.CutFunction.from_edges(*families.FAMILIES[name](10**6))
        groups = np.random.default_rng(0).integers(40, size=f.n)
        timed(name, f, "any of 40 random groups, t = 0.8", groups, 0.8)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="metis, groups, optimum, nmi, time; default all")
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--graphs", nargs="+", default=GRAPHS)
    parser.add_argument("--cases", type=int, default=100)
    asked = parser.parse_args()
    parts = {
        "metis": lambda: against_metis(asked.data, asked.graphs),
        "groups": lambda: against_contraction(asked.data, asked.graphs),
        "optimum": lambda: against_optimum(asked.cases),
        "nmi": lambda: against_leiden(asked.data),
        "time": lambda: against_clock(asked.data),
    }
    for part in asked.parts or parts:
        parts[part]()


if __name__ == "__main__":
    main()
