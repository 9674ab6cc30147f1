"""Bound / cut unasked and with certify, and proofs of Walshaw records and of districts.

python -m tests.benchmarks.certificates [table] [--seconds 30] [--graphs 3elt,cora]
python -m tests.benchmarks.certificates unasked | large | exact | records | districts | communities
"""

import argparse
import json
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import igraph
import numpy as np

import graphsub as gs
from graphsub.partition.incumbent import Incumbent
from graphsub.partition.presets import Options
from graphsub.partition.problem import resolve_problem
from graphsub.partition.solve import bound_partition, certify
from graphsub.runtime import Deadline
from tests.benchmarks.reporting import DATA, best_of, cpu_best_of, header, row

FILES = """3elt.graph 4elt.graph add32.graph crack.graph cs4.graph air-routes-small-latest.graphml
astro-ph.graph chesapeake.mtx cora.gml dolphins.gml email-Eu-core.txt foodweb-baydry.konect
football.gml homer.col lastfm_edges.csv lesmis.graph news_3cl1_0.1.gml polBooks.paj polblogs.gml
sp_school_day_1.gml wiki-Vote.txt""".split()  # noqa: SIM905
# The best known bisections at 5% imbalance, from the Walshaw archive as it stood in 2019.
RECORDS = {"add32": 10, "3elt": 87, "data": 181, "crack": 182, "4elt": 137}
BENCHMARKS = DATA.parent / "benchmarks"
MODULARITY = {"dolphins": 0.5285, "polBooks": 0.5272, "football": 0.6046}


def read(prefix):
    files = [*(DATA / name for name in FILES), *sorted(BENCHMARKS.iterdir())]
    return gs.read_function(next(file for file in files if file.name.startswith(prefix)))


def certified(f, seconds, k, **asked):
    """Return the default effort's result, and the bound that `seconds` of certifying give."""
    result = gs.cluster(f, k, **asked)
    options = Options(certify=True, deadline=Deadline(seconds))
    problem = resolve_problem(f, k, **asked)
    return result, bound_partition(problem, options, np.array(result.labels)).score_bound


def ratios(graphs, seconds):
    columns = "cut", "bound / cut", "with certify"
    header("Graph", "Vertices", *(f"k = {k}: {title}" for k in (2, 8) for title in columns))
    found = []
    for name, f in graphs:
        cells = []
        for k in 2, 8:
            result, bound = certified(f, seconds, k, imbalance=0.03)
            found.append(bound / result.value)
            plain = result.lower_bound / result.value
            cells += [f"{result.cut_weight:,.6g}", f"{plain:.2f}", f"{found[-1]:.2f}"]
        row(name, f"{f.n:,}", *cells)
    print(f"\nWith certify: mean {np.mean(found):.3f}, least {np.min(found):.3f}")


def table(names, seconds):
    ratios(((name.split(".")[0], read(name)) for name in names or FILES), seconds or 4)


def large(_, seconds):
    import random

    random.seed(0)
    graphs = {
        "grid": igraph.Graph.Lattice([708, 708], circular=False),
        "power law": igraph.Graph.Barabasi(200_000, 5),
    }
    ratios(((name, gs.CutFunction(graph)) for name, graph in graphs.items()), seconds or 30)


def exact(_, seconds):
    header("football", "Cut", "Bound", "Seconds")
    f = read("football")
    for title, k, imbalance in ("k = 3, any sizes", 3, None), ("k = 2, 3% imbalance", 2, 0.03):
        asked = {"imbalance": imbalance, "method": "exact", "time_limit": seconds or 60}
        took, result = best_of(lambda: gs.cluster(f, k, **asked), 1)  # noqa: B023
        row(title, f"{result.cut_weight:g}", f"{result.cut_weight_bound:g}", f"{took:.1f}")


def unasked(names, _):
    """The command's default bound, and the time that it adds."""
    header("Graph", "Edges", *(f"k = {k}: bound / cut, seconds" for k in (2, 8, 64)))
    found, times = [], []
    for name in names or "power 3elt PGP 4elt cs4 wiki-Vote astro-ph vibrobox".split():  # noqa: SIM905
        f, cells = read(name), []
        for k in 2, 8, 64:
            labels = np.array(gs.cluster(f, k, imbalance=0.03).labels)
            (best := Incumbent(resolve_problem(f, k, imbalance=0.03).model)).offer(labels)
            took, _ = cpu_best_of(lambda: certify(best, Options(seeks_bound=True)), 1)
            found.append(best.bound / best.total)
            times.append(took)
            cells.append(f"{found[-1]:.2f}, {took:.1f}")
        row(name, f"{f.m:,}", *cells)
    print(f"\nMean {np.mean(found):.3f}, least {min(found):.3f}, at most {max(times):.1f} s")


PROOF_COLUMNS = "Cut", "Bound", "Seconds", "Proof, MB", "Check, seconds"


def proved(f, known, seconds, **asked):
    """Solve with a proof, check it, and return the cells of `PROOF_COLUMNS`."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "proof")
        solve = partial(gs.cluster, f, method="exact", proof=path, time_limit=seconds, **asked)
        took, result = cpu_best_of(solve, 1)
        checking, checked = cpu_best_of(lambda: gs.check_proof(f, path, **asked), 1)
        assert checked.cut_weight_bound <= known, "the bound is above a known partition"
        figures = result.cut_weight, checked.cut_weight_bound, took, path.stat().st_size / 1e6
        return [f"{figure:.4g}" for figure in (*figures, checking)]


def records(names, seconds):
    header("Graph", "Record", *PROOF_COLUMNS)
    for name in names or RECORDS:
        record = RECORDS[name]
        row(name, record, *proved(read(name), record, seconds or 600, k=2, imbalance=0.05))


def districts(names, seconds):
    header("Map", "k", "Published bound to plan", "Gurobi, seconds", *PROOF_COLUMNS)
    for file, case in json.loads((BENCHMARKS / "best_known.json").read_text())["districts"][
        "best"
    ].items():
        if names and not file.startswith(tuple(names)):
            continue
        asked = {key: case[key] for key in ("k", "min_size", "max_size")}
        asked |= {"vertex_weights": "TOTPOP", "connected": True}
        published = f"{case['bound']} to {case['cut']}", case.get("gurobi_seconds", "open")
        try:
            cells = proved(read(file), case["cut"], seconds or 120, **asked)
        except gs.InfeasibleError:
            cells = ["none found"]
        row(case["name"], case["k"], *published, *cells)


def communities(names, seconds):
    header("Graph", "Modularity", "Bound", "With certify", "Normalized cut, k = 4", "With certify")
    for name in names or [*MODULARITY, "email", "cora", "lastfm"]:
        f = read(name)
        result, bound = certified(f, seconds or 30, None, objective="modularity")
        assert bound >= MODULARITY.get(name, 0) - 5e-5, "the bound is below the optimum"
        normalized, floor = certified(f, seconds or 30, 4, objective="normalized")
        figures = result.score, result.score_bound, bound, normalized.score, floor
        row(name, *(f"{figure:.4f}" for figure in figures))


if __name__ == "__main__":
    parts = {
        part.__name__: part
        for part in (table, unasked, large, exact, records, districts, communities)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", default="table", choices=parts)
    parser.add_argument("--seconds", type=float, help="the time limit of each bound (table: 4)")
    parser.add_argument("--graphs", type=lambda text: text.split(","), help="starts of file names")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", gs.InputWarning)
    gs.set_threads(1)
    gs.cluster(igraph.Graph.Lattice([9, 9]), 3, imbalance=0.03, certify=True)  # compile
    proved(gs.CutFunction(igraph.Graph.Lattice([5, 5])), 25, 60, k=3, imbalance=0, connected=True)
    began = time.process_time()
    parts[arguments.part](arguments.graphs, arguments.seconds)
    print(f"\n{time.process_time() - began:.0f} CPU seconds")
