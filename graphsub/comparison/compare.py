"""Run solvers on instance files, check their answers, and report."""

import logging
import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from itertools import product
from pathlib import Path
from typing import Any

from graphsub.comparison.instances.discovery import Catalogue
from graphsub.comparison.questions import (
    checked_limits,
    checked_questions,
    checked_reading,
    checked_seeds,
)
from graphsub.comparison.reporting.report import (
    CSV_NAME,
    MARKDOWN_NAME,
    PROFILES_NAME,
    Comparison,
    judged,
    write_csv,
    write_reports,
)
from graphsub.comparison.running.dask_runner import require_dask, run_on_dask
from graphsub.comparison.running.runner import run_locally
from graphsub.comparison.running.store import STORE_NAME, Store
from graphsub.comparison.running.tasks import Row, Task
from graphsub.comparison.solvers.registry import SolverLike, resolve_solvers
from graphsub.errors import InputError, whole_number
from graphsub.formats.files import PathLike, check_writable

logger = logging.getLogger(__name__)

MAX_RUNS = 1_000_000
# How many of the readers' notes are shown. The store has them all.
NOTES = 10


def compare(
    instances: PathLike | Iterable[PathLike],
    solvers: SolverLike | Iterable[Any] | Mapping[str, SolverLike] = ("graphsub", "igraph"),
    *,
    out: PathLike | None = None,
    problem: str | None = None,
    k: int | Iterable[int] | None = None,
    t: float | Iterable[float] | None = None,
    groups: PathLike | None = None,
    group_column: str | None = None,
    group: str | None = None,
    min_group_size: int = 1,
    imbalance: float | Iterable[float] | None = None,
    min_size: float | None = None,
    max_size: float | None = None,
    vertex_weights: str | None = None,
    source: str | None = None,
    target: str | None = None,
    seeds: int | Iterable[int] = 0,
    time_limit: float | None = 60.0,
    memory_limit: float | None = None,
    threads: int = 1,
    jobs: int = 1,
    scheduler: str | None = None,
    retry: bool = False,
    read_options: Mapping[str, Any] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Comparison:
    """Run every solver on every instance, for each k, t, imbalance and seed.

    Each run has a process of its own. Its time leaves out reading, imports and compilation, and
    its answer's cost, sizes and actionability are recomputed. A failure is a row, not an exception.

    Parameters
    ----------
    instances
        Files, folders and globs.
    solvers
        Built-in names, ``"file.py:function"`` and callables. A mapping, alone or in the list, gives
        names of your own, and may hold a command as a list of words.
    out
        The folder for the saved runs and the reports. Runs that it holds are not repeated.
    problem
        ``"mincut"``, ``"cluster"`` or ``"cooperative"``. By default the second with `k`, the
        third with `source`, and else the first.
    k, t, imbalance, seeds
        One value or several.
    groups, group_column
        A group file and its column, or a vertex attribute. By default, given `t`, the file
        ``NAME.groups.csv`` beside each instance, or else the attribute ``"group"``.
    group, min_group_size, min_size, max_size, vertex_weights
        As for `cluster`. `vertex_weights` names a vertex attribute.
    source, target
        The names of a cooperative cut's terminals. By default the file's own, or else any cut.
    time_limit, memory_limit, threads
        For each run: seconds, MiB, and threads. ``None`` is no limit.
    jobs, scheduler
        How many runs go at once on this machine, or the address of a Dask scheduler.
    retry
        Whether to run again what `out` holds as ``error`` or ``timeout``.
    read_options
        Keywords for `read_function`; for cooperative cuts also `classes`, `concave` and `directed`.
    progress
        Called with the number of runs done and their total.
    """
    constraints = group, min_group_size, min_size, max_size, vertex_weights
    questions = checked_questions(problem, k, t, imbalance, *constraints, (source, target))
    reading = checked_reading(read_options, questions[0].problem)
    if t is None and (groups is not None or group_column is not None):
        raise InputError("groups need t, the share of a group that one cluster must hold (0 to 1)")
    limits, seeds = checked_limits(time_limit, memory_limit, threads), checked_seeds(seeds)
    jobs = whole_number(jobs, "jobs", 1)
    if scheduler is not None:
        require_dask()
        if jobs > 1:
            logger.warning("jobs has no effect with a scheduler: each worker thread takes one run")
    elif jobs * limits.threads > (cores := os.cpu_count() or 1):
        logger.warning("jobs x threads exceeds the %d cores, so runs will slow each other", cores)
    chosen = resolve_solvers(solvers, here=scheduler is None)
    catalogue = Catalogue(instances, questions[0].problem)
    files = catalogue.instances(reading, t is not None, groups, group_column)
    if (count := len(files) * len(questions) * len(seeds) * len(chosen)) > MAX_RUNS:
        raise InputError(f"that makes {count:,} runs, past the limit of {MAX_RUNS:,}; split it up")
    tasks = [
        Task(instance, question, solver, seed, limits)
        for instance, question, seed, solver in product(files, questions, seeds, chosen)
    ]
    folder = None if out is None else _output_folder(Path(out))
    with Store(folder) as store:
        ledger = _Ledger(tasks, catalogue, store, folder, retry)
        resumed = len(tasks) - sum(key in ledger.pending for key in ledger.keys)
        if resumed:
            logger.info("resuming: %d of %d runs are in %s already", resumed, len(tasks), folder)
        ledger.run(jobs, scheduler, progress or (lambda done, total: None))
        rows = ledger.rows()
        return Comparison(rows, resumed, () if folder is None else write_reports(rows, folder))


def _output_folder(folder: Path) -> Path:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"the output must be a folder, and {folder} is a file")
    folder.mkdir(parents=True, exist_ok=True)
    for name in STORE_NAME, CSV_NAME, MARKDOWN_NAME, PROFILES_NAME:
        check_writable(folder / name)
        if os.path.exists(folder / name) and not os.path.exists(folder / STORE_NAME):
            raise InputError(
                f"{folder / name} would be overwritten, and no {STORE_NAME} beside it holds its "
                "runs; move it, or choose another folder"
            )
    return folder


class _Ledger:
    """Which runs are still due, and the rows of the others."""

    def __init__(
        self,
        tasks: Sequence[Task],
        catalogue: Catalogue,
        store: Store,
        folder: Path | None,
        retry: bool,
    ) -> None:
        self._tasks, self._catalogue, self._store, self._folder = tasks, catalogue, store, folder
        self._notes: set[str] = set()
        self.keys = [task.key() for task in tasks]
        again = ("error", "timeout") if retry else ()
        self.pending = {
            key: task
            for key, task in zip(self.keys, tasks, strict=True)
            if key not in store.records or store.records[key]["status"] in again
        }

    def rows(self) -> list[Row]:
        return judged(
            self._store.records[key]
            | {"instance": task.instance.name}
            | {"optimum": self._catalogue.optimum(task.instance, task.question)}
            for key, task in zip(self.keys, self._tasks, strict=True)
            if key not in self.pending
        )

    def run(self, jobs: int, scheduler: str | None, progress: Callable[[int, int], None]) -> None:
        """Run what is due. Save each run as it ends, and keep the CSV file close behind."""
        due, total = list(self.pending.values()), len(set(self.keys))
        progress(total - len(due), total)
        if not due:
            return
        shown, next_write = len(due), 0.0
        runner = run_locally(due, jobs) if scheduler is None else run_on_dask(due, scheduler)
        try:
            with closing(runner):
                for ended in runner:
                    for task, outcome in ended:
                        self._save(task, outcome)
                        progress(total - len(self.pending), total)
                    if shown > len(self.pending) and (began := time.monotonic()) > next_write:
                        shown = self._write_csv()
                        next_write = began + max(0.2, 50 * (time.monotonic() - began))
        except KeyboardInterrupt:
            if self._folder is not None:
                done = total - len(self.pending)
                logger.info("%d of %d runs are saved; the same command resumes", done, total)
                self._write_csv()
            raise

    def _save(self, task: Task, outcome: Row) -> None:
        key = task.key()
        self._store.add(key, task.parameters() | outcome)
        del self.pending[key]
        for note in outcome.get("notes", ()):
            if (
                len(self._notes) < NOTES
                and (text := f"{task.instance.name}: {note}") not in self._notes
            ):
                self._notes.add(text)
                logger.info("%s", text)

    def _write_csv(self) -> int:
        if self._folder is not None:
            write_csv(self.rows(), self._folder)
        return len(self.pending)
