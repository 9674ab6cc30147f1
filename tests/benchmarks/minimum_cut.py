"""The exact minimum cut beside VieCut and igraph. Name the parts to run, or none for all."""

import json
import multiprocessing
import os
import statistics
import sys
import tracemalloc
from functools import cache

import igraph
import numpy as np

import graphsub as gs
from graphsub.generators.families import FAMILIES
from tests.benchmarks.reporting import DATA, best_of, header, row

# Both sides keep freed memory, as page faults would otherwise swamp the short runs.
ENVIRONMENT = {
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": "8000000000",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
EASY = ["two_clusters", "powerlaw_core", "geometric", "mesh", "weighted_mesh", "weighted_torus"]
HARD = [name for name in FAMILIES if name not in EASY]
LIMIT = 20.0


def viecut(f, repeats=3):
    """VieCut's time and value, or None past the limit. It can abort, so it gets a process."""
    import chszlablib

    start, head, weight = f._adjacency
    graph = chszlablib.Graph.from_csr(start, head, edge_weights=weight.astype(np.int64))
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def run():
        for _ in range(repeats):
            seconds, cut = best_of(lambda: chszlablib.Decomposition.mincut(graph, "exact", 0, 1), 1)
            sender.send((seconds, cut.cut_value))

    child = multiprocessing.get_context("fork").Process(target=run)
    child.start()
    runs = []
    while len(runs) < repeats and sum(run[0] for run in runs) < 5 and receiver.poll(LIMIT):
        runs.append(receiver.recv())
    child.kill()
    child.join()
    return min(runs, default=None)


def ms(seconds):
    return f"{seconds * 1e3:.0f}" if seconds >= 0.01 else f"{seconds * 1e3:.2g}"


@cache
def million(name):
    return FAMILIES[name](10**6)


def solve(f, repeats=3):
    return best_of(lambda: gs.queyranne(f).value, repeats)


def families():
    header("Family", "Constructor, ns an edge", "graphsub, ms", "VieCut, ms", "Times faster")
    peer_times, gains = [], []
    for name in EASY + HARD:
        built, f = best_of(lambda name=name: gs.CutFunction.from_edges(*million(name)))
        (ours, value), peer = solve(f), viecut(f)
        assert peer is None or peer[1] == value
        over, theirs = ("over ", LIMIT) if peer is None else ("", peer[0])
        row(
            name,
            f"{built / f.m * 1e9:.0f}",
            ms(ours),
            over + ms(theirs),
            f"{over}{theirs / ours:.0f}",
        )
        peer_times.append(theirs)
        gains.append(theirs / ours)
    median = statistics.median(peer_times[: len(EASY)])
    print(
        f"\nGeometric mean of the first six: {statistics.geometric_mean(gains[: len(EASY)]):.1f}."
    )
    print(f"VieCut's median on those six: {ms(median)} ms. As multiples of it:")

    header("Family", "As generated", "Shuffled ids", "Floats, ±50%", "Floats, ±1%")
    for name in HARD:
        (n, edges, weights), rng = million(name), np.random.default_rng(0)
        variants = [
            (edges, weights),
            (rng.permutation(n)[edges], weights),
            (edges, weights * rng.uniform(0.5, 1.5, len(edges))),
            (edges, weights * rng.uniform(0.99, 1.01, len(edges))),
        ]
        times = [solve(gs.CutFunction.from_edges(n, *variant), 2)[0] for variant in variants]
        row(name, *(f"{seconds / median:.2f}" for seconds in times))


def hereditary():
    header("Family", "At most n/2 vertices", "At most 10", "A group keeps 90%", "Limits that bind")
    for name in EASY + HARD:
        f = gs.CutFunction.from_edges(*million(name))
        plain, free = solve(f, 2)
        member = np.random.default_rng(0).random(f.n) < 0.1
        limits = (
            gs.Cardinality(f.n // 2),
            gs.Cardinality(10),
            gs.Knapsack(member, member.sum() // 10),
        )
        runs = [best_of(lambda f=f, x=x: gs.minimize_hereditary(f, x).value, 2) for x in limits]
        binding = sum(value > free for _, value in runs)
        row(name, *(f"{seconds / plain:.1f}" for seconds, _ in runs), binding)


def growth():
    header(
        "Family",
        "10^6 edges, ms",
        "10^7 edges, ms",
        "Growth",
        "Constructor, ns an edge",
        "Bytes an edge",
    )
    for name in EASY + HARD:
        small = gs.CutFunction.from_edges(*million(name))
        arrays = FAMILIES[name](10**7)
        built, large = best_of(lambda arrays=arrays: gs.CutFunction.from_edges(*arrays), 2)
        before, after = solve(small)[0], solve(large, 2)[0]
        tracemalloc.start()
        gs.queyranne(large)
        peak = tracemalloc.get_traced_memory()[1] + sum(part.nbytes for part in large._adjacency)
        tracemalloc.stop()
        ratio = after / before * small.m / large.m * 10
        row(
            name,
            ms(before),
            ms(after),
            f"{ratio:.1f}",
            f"{built / large.m * 1e9:.0f}",
            peak // large.m,
        )


def small():
    header("Edges", "Least gain on igraph", "Median gain", "Greatest gain")
    for size in 1000, 3000, 10000:
        gains = {}
        for name, family in FAMILIES.items():
            n, edges, weights = family(size)
            graph = igraph.Graph(
                n, edges.tolist(), edge_attrs={"weight": weights.astype(float).tolist()}
            )
            ours, value = solve(graph, 20)
            theirs, cut = best_of(lambda g=graph: g.mincut(capacity="weight"), 10000 // size)
            assert cut.value == value
            gains[name] = theirs / ours
        least, most = min(gains, key=gains.get), max(gains, key=gains.get)
        middle = statistics.median(gains.values())
        row(size, f"{gains[least]:.1f} ({least})", f"{middle:.0f}", f"{gains[most]:.0f} ({most})")


def real():
    header("Graph", "Edges", "graphsub, ms", "VieCut, ms", "Times faster")
    for entry in json.loads((DATA / "manifest.json").read_text()):
        if not isinstance(entry.get("lcc_min_cut"), int):
            continue
        views = {"": {}}
        if entry["components"] > 1:
            views[", largest component"] = {"largest_component": True}
        for core in entry.get("kcores", []):
            views[f", {core['k']}-core"] = {"core": core["k"], "unweighted": True}
        for suffix, options in views.items():
            f = gs.read_function(DATA / entry["file"], **options)
            (ours, value), peer = solve(f, 20), viecut(f, 20)
            assert peer is None or peer[1] == value
            over, theirs = ("over ", LIMIT) if peer is None else ("", peer[0])
            row(
                entry["file"] + suffix,
                f.m,
                ms(ours),
                over + ms(theirs),
                f"{over}{theirs / ours:.1f}",
            )


if __name__ == "__main__":
    if any(os.environ.get(name) != value for name, value in ENVIRONMENT.items()):
        os.execve(sys.executable, sys.orig_argv, os.environ | ENVIRONMENT)
    parts = {part.__name__: part for part in (families, hereditary, growth, small, real)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
