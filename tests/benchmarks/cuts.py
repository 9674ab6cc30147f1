"""The cut tree, all minimum cuts and s-t cuts beside their baselines. Name the parts to run.

By default they are `tree`, `cactus` and `between`. `large_trees` waits minutes for igraph.
"""

from functools import partial

import numpy as np

import graphsub as gs
from tests.benchmarks.minimum_cut import (
    EASY,
    HARD,
    apart,
    compared,
    main,
    million,
    ms,
    say_mean,
    viecut,
)
from tests.benchmarks.reporting import DATA, best_of, header, row

NETWORKS = [
    *("chesapeake.mtx", "dolphins.gml", "lesmis.graph", "polBooks.paj", "football.gml"),
    *("air-routes-small-latest.graphml", "foodweb-baydry.konect", "sp_school_day_1.gml"),
    *("homer.col", "news_3cl1_0.1.gml", "test.mgraph", "email-Eu-core.txt", "polblogs.gml"),
    *("cora.gml", "3elt.graph", "add32.graph"),
]
LARGE_NETWORKS = [
    *("lastfm_edges.csv", "crack.graph", "4elt.graph", "wiki-Vote.txt", "cs4.graph"),
    "astro-ph.graph",
]


def trees(files, limit):
    """Both sides start from their own built graph, and the trees must weigh the same."""
    header("Graph", "Vertices", "Edges", "graphsub, ms", "igraph, ms", "Times faster")
    ratios = []
    for file in files:
        f = gs.read_function(DATA / file)
        repeats = 30 if f.n < 1000 else 3
        ours, found = best_of(partial(gs.cut_tree, f), repeats)
        graph = f.graph
        baseline = apart(lambda g=graph: sum(g.gomory_hu_tree("weight").es["flow"]), repeats, limit)
        assert baseline is None or np.isclose(baseline[1], sum(found.to_igraph().es["weight"]))
        cells, ratio = compared(ours, baseline, limit)
        row(file, f.n, f.m, *cells)
        ratios += [ratio] * (baseline is not None)
    say_mean(ratios)


def tree():
    trees(NETWORKS, 60)


def large_trees():
    trees(LARGE_NETWORKS, 300)


def count_from_arrays(n, edges, weights):
    cuts = gs.all_minimum_cuts(gs.CutFunction.from_edges(n, edges, weights))
    return cuts.value, cuts.count, cuts.most_balanced()


def cactus():
    """From arrays to the cactus and its most balanced cut."""
    header("Family", "Minimum cuts", "graphsub, ms", "VieCut, ms", "Times faster")
    ratios = []
    for name in EASY:
        ours, (value, count, _) = best_of(partial(count_from_arrays, *million(name)))
        baseline = viecut(gs.CutFunction.from_edges(*million(name)), algorithm="cactus")
        assert baseline is None or baseline[1] == value
        cells, ratio = compared(ours, baseline)
        row(name, count, *cells)
        ratios.append(ratio)
    say_mean(ratios)


def hard_cactus():
    header("Family", "Minimum cuts", "graphsub, ms")
    for name in HARD:
        ours, (_, count, _) = best_of(partial(count_from_arrays, *million(name)), 1)
        row(name, f"{count:,}", ms(ours))


def our_cut(n, edges, weights, source, target):
    return gs.minimum_cut(gs.CutFunction.from_edges(n, edges, weights), source, target).value


def ortools_cut(n, edges, weights, source, target):
    """Each terminal set is merged into one node, which spares OR-Tools the arcs inside it."""
    from ortools.graph.python.max_flow import SimpleMaxFlow

    node, flow = np.arange(n, dtype=np.int32), SimpleMaxFlow()
    node[source], node[target] = source[0], target[0]
    tails, heads = node[edges].T
    kept = tails != heads
    tails, heads, weights = tails[kept], heads[kept], weights[kept]
    flow.add_arcs_with_capacity(np.r_[tails, heads], np.r_[heads, tails], np.r_[weights, weights])
    flow.solve(source[0], target[0])
    flow.get_source_side_min_cut()
    return flow.optimal_flow()


def between():
    """From arrays to the side. The tenths are the first and last ids, or random."""
    header("Family", "Tenths", "graphsub, ms", "OR-Tools, ms", "Times faster")
    ratios = []
    for name in EASY:
        n = million(name)[0]
        for kind, ids in (
            ("ends", np.arange(n)),
            ("random", np.random.default_rng(0).permutation(n)),
        ):
            arguments = *million(name), ids[: n // 10], ids[-(n // 10) :]
            ours, value = best_of(partial(our_cut, *arguments), 2)
            baseline = apart(partial(ortools_cut, *arguments), 2)
            assert baseline is None or baseline[1] == value
            cells, ratio = compared(ours, baseline)
            row(name, kind, *cells)
            ratios.append(ratio)
    say_mean(ratios)


if __name__ == "__main__":
    main((tree, large_trees, cactus, hard_cactus, between), [tree, cactus, between])
