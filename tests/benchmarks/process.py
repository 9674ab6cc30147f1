"""Start-up, Ctrl-C and a second thread. Name the parts to run, or none for all."""

import compileall
import os
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

import graphsub as gs
from graphsub.generators.families import FAMILIES
from tests.benchmarks.reporting import DATA, best_of, header, row

GRAPHSUB = [sys.executable, "-m", "graphsub"]
INSTANCES = Path(__file__).parents[2] / "instances"


def startup():
    email = [DATA / "email-Eu-core.txt", "-k", "8", "--largest-component", "-t", "0.9"]
    email += ["--groups", DATA / "email-Eu-core-department-labels.txt", "--group", "4"]
    sized = [INSTANCES / "karate.gml", "-k", "3", "--groups", "faction", "-t", "1"]
    commands = {
        "`--help`": ["--help"],
        "`mincut` of a torus, which needs every kernel": ["mincut", INSTANCES / "torus.graph"],
        "`cluster` of email-Eu-core, k = 8, with a group": ["cluster", *email],
        "`cluster` of the karate club with size bounds": ["cluster", *sized, "--min-size", "5"],
    }
    compileall.compile_dir(Path(gs.__file__).parent, quiet=1)  # as pip does on installing
    numba = partial(subprocess.run, [sys.executable, "-c", "import numba"], check=True)
    header("Command", "First run, s", "Later runs, s", "Over importing numba")
    for title, arguments in commands.items():
        with tempfile.TemporaryDirectory() as cache:
            options = {"env": os.environ | {"NUMBA_CACHE_DIR": cache}, "capture_output": True}
            run = partial(subprocess.run, [*GRAPHSUB, *arguments], check=True, **options)
            first, later, floor = best_of(run, 1)[0], best_of(run, 9)[0], best_of(numba, 9)[0]
            row(title, f"{first:.2f}", f"{later:.2f}", f"{later / floor:.2f}")


def interrupt():
    header("Interrupted", "Longest wait, s")
    # A background job ignores SIGINT, and its children would inherit that.
    for number in signal.SIGALRM, signal.SIGINT:
        signal.signal(number, signal.default_int_handler)
    f = gs.CutFunction.from_edges(*FAMILIES["cubic"](10**7))
    waits = []
    for delay in 0.1, 0.5, 1, 2, 4, 8:
        signal.setitimer(signal.ITIMER_REAL, delay)
        due = time.perf_counter() + delay
        try:
            while True:
                gs.queyranne(f)
        except KeyboardInterrupt:
            waits.append(time.perf_counter() - due)
    row("`gs.queyranne` on a cubic graph of 10^7 edges", f"{max(waits):.2f}")
    with tempfile.TemporaryDirectory() as folder:
        path, waits = Path(folder) / "cubic.graph", []
        gs.write_graph(path, f)
        for delay in 0.5, 1, 2, 4, 8:
            options = {
                "env": os.environ | {"NUMBA_CACHE_DIR": folder},
                "stderr": subprocess.DEVNULL,
            }
            with subprocess.Popen([*GRAPHSUB, "mincut", path], **options) as command:
                time.sleep(delay)
                command.send_signal(signal.SIGINT)
                waits.append(best_of(command.wait, 1)[0])
            assert command.returncode == 130
    row("`graphsub mincut` on it, while it compiles, reads or solves", f"{max(waits):.2f}")


def timed_tasks(count):
    gs.set_threads(count)
    rng = np.random.default_rng(0)
    mesh = gs.CutFunction.from_edges(*FAMILIES["weighted_mesh"](300_000))
    groups = rng.integers(0, 4, mesh.n)
    lastfm = gs.read_function(DATA / "lastfm_edges.csv")
    countries = gs.read_groups(DATA / "lastfm_target.csv")
    scores = rng.random((100_000, 20))
    tasks = {
        "`actionable_gsa`: 300,000 edges, k = 16, 4 groups at t = 1": lambda: (
            gs.actionable_gsa(mesh, 16, groups, 1.0).labels
        ),
        "`cluster`: LastFM, k = 8, 3% imbalance, groups at t = 1": lambda: (
            gs.cluster(lastfm, 8, countries, 1.0, imbalance=0.03, min_group_size=100).labels
        ),
        "`LovaszKMeans`: 100,000 x 20 scores, 10 restarts": lambda: (
            gs.LovaszKMeans(10, random_state=0, max_iter=30).fit(scores).labels_
        ),
    }
    return {title: best_of(task) for title, task in tasks.items()}


def threads():
    # Libraries keep the count of their first call, so each count gets a fresh process.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        single, double = pool.map(timed_tasks, (1, 2))
    header("Task", "One thread, s", "Two threads, s", "Gain")
    for title in single:
        (one, labels), (two, same) = single[title], double[title]
        assert np.array_equal(labels, same)
        row(title, f"{one:.2f}", f"{two:.2f}", f"{one / two:.2f}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (startup, threads, interrupt)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
