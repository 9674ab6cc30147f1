"""Time ``graphsub mincut FILE``, whole process, against igraph only reading the edge list.

python -m tests.benchmarks.reading [--edges 10000000] [--graphs planted,mesh] [--keep FOLDER]
"""

import argparse
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# The child times the call alone, so igraph pays for neither start-up nor import.
IGRAPH = """import sys, time, igraph
began = time.perf_counter()
igraph.Graph.Read_Edgelist(sys.argv[1], directed=False)
print(time.perf_counter() - began)"""
LINKS = 3


def planted(size):
    """Two random halves of mean degree 20, joined by 3 edges; ids and lines are shuffled."""
    import numpy as np

    rng, half = np.random.default_rng(0), size // 20
    ids = np.arange(half)
    rounds = np.concatenate([np.column_stack([ids, rng.permutation(half)]) for _ in range(10)])
    bridge = np.column_stack([ids[:LINKS], ids[:LINKS] + half])
    edges = rng.permutation(2 * half)[np.concatenate([rounds, rounds + half, bridge])]
    return 2 * half, rng.permutation(edges), LINKS


def mesh(size):
    """A square mesh in row order: sparse, so its vertices weigh most on memory."""
    from graphsub.generators import families

    n, edges, _ = families.mesh(size)
    return n, edges, 2


GRAPHS = {"planted": planted, "mesh": mesh}


def write_files(name, size, stem):
    import graphsub as gs

    n, edges, value = GRAPHS[name](size)
    with stem.with_suffix(".txt").open("w") as file:
        for begin in range(0, len(edges), 1 << 16):
            file.writelines(f"{u} {v}\n" for u, v in edges[begin : begin + (1 << 16)].tolist())
    simple = gs.read_function(stem.with_suffix(".txt"))
    assert simple.n == n
    gs.write_graph(stem.with_suffix(".graph"), simple)
    stem.with_suffix(".value").write_text(str(value))


def prepare(name, size, folder):
    """Write the files in another process, as a child's peak memory starts from its parent's."""
    stem = folder / f"{name}-{size}"
    if not stem.with_suffix(".value").exists():
        writer = multiprocessing.Process(target=write_files, args=(name, size, stem))
        writer.start()
        writer.join()
    return stem, int(stem.with_suffix(".value").read_text())


def run(*arguments):
    """Return a Python process's output, its seconds, and its peak memory in bytes."""
    began = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return json.loads(output), time.perf_counter() - began, peak


def mincut(path, value):
    answer, seconds, peak = run("-m", "graphsub", "mincut", path, "--json")
    assert answer["value"] == value, answer["value"]
    return seconds, peak / answer["m"], answer["n"], answer["m"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, default=10**7)
    parser.add_argument("--graphs", default=",".join(GRAPHS))
    parser.add_argument("--runs", type=int, default=2, help="the best counts")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the files")
    asked = parser.parse_args()
    print("| Graph | Vertices | Edges | File | `mincut`, s | igraph, s | Ratio | Bytes an edge |")
    print("|---|--:|--:|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as temporary:
        for name in asked.graphs.split(","):
            small, value = prepare(name, 200_000, Path(temporary))
            mincut(small.with_suffix(".txt"), value)  # compiles
            stem, value = prepare(name, asked.edges, asked.keep or Path(temporary))
            peer = min(run("-c", IGRAPH, stem.with_suffix(".txt"))[0] for _ in range(asked.runs))
            for kind, suffix in ("edge list", ".txt"), ("METIS", ".graph"):
                runs = [mincut(stem.with_suffix(suffix), value) for _ in range(asked.runs)]
                seconds, memory, n, m = min(runs)
                print(
                    f"| {name} | {n:,} | {m:,} | {kind} | {seconds:.2f} | {peer:.2f} "
                    f"| {seconds / peer:.2f} | {memory:.0f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
