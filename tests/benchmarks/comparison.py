"""What `compare` itself costs a run: ``python -m tests.benchmarks.comparison``.

Overhead is the wall time of the whole call, less the solvers' own seconds, over the number of
runs. It includes starting the server, reading, checking, saving the partitions and writing the
reports.
"""

import argparse
import tempfile
import time
from pathlib import Path

import graphsub as gs


def halves(f):
    return [2 * vertex >= f.n for vertex in range(f.n)]


def measure(title, folder, instances, solvers, **options):
    out = tempfile.mkdtemp(dir=folder)
    began = time.perf_counter()
    rows = gs.compare(instances, solvers, out=out, **options).rows
    wall = time.perf_counter() - began
    assert all(row["status"] == "ok" for row in rows)
    overhead = (wall - sum(row["seconds"] for row in rows)) / len(rows)
    print(f"| {title} | {len(rows):,} | {wall:.1f} | {1000 * overhead:.1f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--parts", default="files,seeds,dask")
    arguments = parser.parse_args()
    runs, parts = arguments.runs, arguments.parts.split(",")
    with tempfile.TemporaryDirectory() as folder:
        suite = Path(folder, "suite")
        suite.mkdir()
        for seed in range(runs // 2):
            gs.generate("planted", 60, k=2, seed=seed).write(suite / f"{seed}.graph")
        both = "graphsub,igraph"
        gs.compare(suite / "0.graph", both)  # compiles the kernels
        print("| One run at a time, 16 vertices | Runs | Wall time, s | Overhead a run, ms |")
        print("|---|--:|--:|--:|")
        if "files" in parts:
            measure("graphsub and igraph, a file for each pair", folder, suite, both)
        if "seeds" in parts:
            measure("a callable, one file", folder, suite / "0.graph", halves, seeds=range(runs))
        if "dask" in parts:
            from distributed import LocalCluster

            with LocalCluster(
                n_workers=1,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address=None,
                scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            ) as cluster:
                address = cluster.scheduler_address
                measure("as the first, on a Dask worker", folder, suite, both, scheduler=address)


if __name__ == "__main__":
    main()
