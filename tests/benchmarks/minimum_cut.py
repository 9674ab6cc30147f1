"""The exact minimum cut beside VieCut and igraph. Name the parts to run; by default `families`."""

import json
import multiprocessing
import os
import statistics
import sys
import tracemalloc
from functools import cache, partial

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


def apart(call, repeats=3, limit=LIMIT):
    """A baseline's least time and result, or None past the limit. It gets a process of its own."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def run():
        for _ in range(repeats):
            sender.send(best_of(call, 1))

    child = multiprocessing.get_context("fork").Process(target=run)
    child.start()
    runs = []
    while len(runs) < repeats and sum(run[0] for run in runs) < 1.5 and receiver.poll(limit):
        runs.append(receiver.recv())
    child.kill()
    child.join()
    return min(runs, default=None)


def viecut(f, repeats=3, algorithm="exact"):
    """From arrays to the value. VieCut takes CSR arrays, whose making is not timed."""
    import chszlablib

    start, head, weight = f._edges()
    weight = weight.astype(np.int64)

    def solve():
        graph = chszlablib.Graph.from_csr(start, head, edge_weights=weight)
        return chszlablib.Decomposition.mincut(graph, algorithm, 0, 1).cut_value

    return apart(solve, repeats)


def compared(ours, baseline, limit=LIMIT):
    """The cells of both times and their ratio, and that ratio, at the limit if there is no time."""
    over, theirs = ("over ", limit) if baseline is None else ("", baseline[0])
    return (ms(ours), over + ms(theirs), f"{over}{theirs / ours:.1f}"), theirs / ours


def say_mean(ratios):
    print(f"\nGeometric mean {statistics.geometric_mean(ratios):.1f}, least {min(ratios):.1f}.")


def ms(seconds):
    return f"{seconds * 1e3:.0f}" if seconds >= 0.01 else f"{seconds * 1e3:.2g}"


@cache
def million(name):
    return FAMILIES[name](10**6)


def solve(f, repeats=3):
    return best_of(lambda: gs.queyranne(f).value, repeats)


def from_arrays(n, edges, weights):
    return gs.queyranne(gs.CutFunction.from_edges(n, edges, weights)).value


def against_viecut(names):
    header("Family", "Constructor, ms", "graphsub in all, ms", "VieCut, ms", "Times faster")
    ratios = []
    for name in names:
        built, f = best_of(partial(gs.CutFunction.from_edges, *million(name)))
        (ours, value), baseline = best_of(partial(from_arrays, *million(name))), viecut(f)
        assert baseline is None or baseline[1] == value
        cells, ratio = compared(ours, baseline)
        row(name, ms(built), *cells)
        ratios.append(ratio)
    return ratios


def families():
    say_mean(against_viecut(EASY))


def hard():
    against_viecut(HARD)


def variants():
    """The hard families' solving times, in ms."""
    header("Family", "As generated", "Shuffled ids", "Floats, ±50%", "Floats, ±1%")
    for name in HARD:
        (n, edges, weights), rng = million(name), np.random.default_rng(0)
        changed = [
            (edges, weights),
            (rng.permutation(n)[edges], weights),
            (edges, weights * rng.uniform(0.5, 1.5, len(edges))),
            (edges, weights * rng.uniform(0.99, 1.01, len(edges))),
        ]
        times = [solve(gs.CutFunction.from_edges(n, *variant), 2)[0] for variant in changed]
        row(name, *(ms(seconds) for seconds in times))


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
        peak = tracemalloc.get_traced_memory()[1] + sum(part.nbytes for part in large._edges())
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
            ours, value = best_of(partial(from_arrays, f.n, *f._edges().edges()), 20)
            baseline = viecut(f, 20)
            assert baseline is None or baseline[1] == value
            row(entry["file"] + suffix, f.m, *compared(ours, baseline)[0])


def main(parts, default):
    if any(os.environ.get(name) != value for name, value in ENVIRONMENT.items()):
        os.execve(sys.executable, sys.orig_argv, os.environ | ENVIRONMENT)
    by_name = {part.__name__: part for part in parts}
    for part in [by_name[name] for name in sys.argv[1:]] or default:
        part()


if __name__ == "__main__":
    main((families, hard, variants, hereditary, growth, small, real), [families])
