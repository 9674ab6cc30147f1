"""`ActionableClustering` against scikit-learn's spectral clustering and k-means.

python -m tests.benchmarks.records [agreement] [large] [--rows N] [--cpu]
"""

import argparse
import multiprocessing
import resource
import time
import warnings

import numpy as np
from sklearn import datasets
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.preprocessing import scale

import graphsub as gs
from tests.benchmarks.reporting import DATA, best_of, header, row

SOLVERS = {
    "graphsub": lambda k, seed: gs.ActionableClustering(k, random_state=seed),
    "spectral": lambda k, seed: SpectralClustering(
        k, affinity="nearest_neighbors", n_neighbors=10, random_state=seed
    ),
    "k-means": lambda k, seed: KMeans(k, n_init=10, random_state=seed),
}


def tables():
    """Yield each table's name, the table as it comes, its standardized numbers, and the truth."""
    for name in "iris", "wine", "breast_cancer", "digits":
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
        yield name.replace("_", " "), X, scale(X), y
    if (DATA / "penguins.csv").exists():
        import pandas

        table = pandas.read_csv(DATA / "penguins.csv")
        numbers = table.select_dtypes("number")
        species = table.pop("species")
        yield "penguins", table, scale(numbers.fillna(numbers.mean())), species


def agreement(_arguments, seeds=3):
    header("AMI", *SOLVERS)
    scores = []
    for name, table, numbers, truth in tables():
        found = [
            [
                make(len(set(truth)), seed).fit_predict(table if solver == "graphsub" else numbers)
                for seed in range(seeds)
            ]
            for solver, make in SOLVERS.items()
        ]
        scores.append([np.mean([adjusted_mutual_info_score(truth, x) for x in f]) for f in found])
        row(name, *(f"{score:.3f}" for score in scores[-1]))
    row("mean", *(f"{score:.3f}" for score in np.mean(scores, axis=0)))


def large_fit(solver, rows, spread, clock):
    warnings.simplefilter("ignore")
    X, truth = datasets.make_blobs(rows, 10, centers=8, cluster_std=spread, random_state=0)
    X = scale(X)
    SOLVERS[solver](8, 0).fit(X[:2000])
    seconds, labels = best_of(lambda: SOLVERS[solver](8, 0).fit_predict(X), 1, clock)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return seconds, megabytes, adjusted_mutual_info_score(truth, labels)


def large(arguments):
    """Each fit has a process of its own, for its peak memory."""
    header(f"{arguments.rows:,} x 10, k = 8", "s", "peak MB", "AMI")
    clock = time.process_time if arguments.cpu else time.perf_counter
    for solver in arguments.solvers.split(","):
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            fit = pool.apply_async(large_fit, (solver, arguments.rows, arguments.spread, clock))
            try:
                seconds, megabytes, score = fit.get(arguments.patience)
            except multiprocessing.TimeoutError:
                row(solver, f"stopped after {arguments.patience:.0f}", "", "")
                continue
        row(solver, f"{seconds:.1f}", f"{megabytes:.0f}", f"{score:.3f}")


def main():
    parts = {"agreement": agreement, "large": large}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--spread", type=float, default=1.0, help="of the blobs; at 3 they touch")
    parser.add_argument("--patience", type=float, default=120, help="seconds for one fit")
    parser.add_argument("--solvers", default="graphsub,spectral")
    parser.add_argument("--cpu", action="store_true", help="measure CPU time, not elapsed time")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in arguments.parts or parts:
        parts[name](arguments)


if __name__ == "__main__":
    main()
