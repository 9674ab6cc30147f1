"""``graphsub compare``."""

import math
import re
import shlex
import shutil
import sys
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

import typer

from graphsub.cli._shared.input import Input, with_input
from graphsub.cli._shared.output import JsonFlag, print_json, print_table, progress_bar, say
from graphsub.errors import InputError

# Longer tables are left to the files.
MOST_LINES = 60


def _option(help: str, metavar: str, *names: str) -> Any:
    return typer.Option(*names, help=help, metavar=metavar)


@with_input
def command(
    first: Input,
    out: Annotated[Path, _option("Folder for the saved runs and reports.", "DIR", "--out", "-o")],
    more: Annotated[
        list[str] | None,
        typer.Argument(help="More instances. Each may be a file, folder or glob.", metavar="PATH"),
    ] = None,
    solvers: Annotated[
        str | None,
        _option(
            "Any of graphsub, graphsub-METHOD, igraph, networkx, rustworkx, viecut, metis, kahip, "
            "mtkahypar and [NAME=]FILE.py:FUNCTION. By default graphsub, and igraph without -k.",
            "A,B",
        ),
    ] = None,
    commands: Annotated[
        list[str] | None,
        _option(
            "An outside solver, such as 'mine=./solve {metis} {k} {output}'. Repeatable.",
            "NAME=COMMAND",
            "--command",
        ),
    ] = None,
    problem: Annotated[
        str | None, _option("mincut, cluster (the default with -k) or cooperative.", "NAME")
    ] = None,
    k: Annotated[list[str] | None, _option("Clusters: 4, or 2,4,8, or 2-5.", "K", "-k")] = None,
    t: Annotated[list[str] | None, _option("Shares of a group: 0.6,0.8.", "T", "-t")] = None,
    groups: Annotated[
        str | None,
        _option("A file or attribute. By default NAME.groups.csv beside each instance.", "SOURCE"),
    ] = None,
    group_column: Annotated[str | None, _option("The group file's column.", "NAME")] = None,
    group: Annotated[str | None, _option("Only this group counts.", "NAME")] = None,
    min_group_size: Annotated[int, _option("Smaller groups do not count.", "N")] = 1,
    imbalance: Annotated[list[str] | None, _option("Size caps: 0.03,0.1.", "EPS")] = None,
    min_size: Annotated[float | None, _option("The smallest cluster allowed.", "N")] = None,
    max_size: Annotated[float | None, _option("The largest cluster allowed.", "N")] = None,
    vertex_weights: Annotated[str | None, _option("The attribute that sizes add.", "NAME")] = None,
    source: Annotated[str | None, _option("A cooperative cut's first terminal.", "NAME")] = None,
    target: Annotated[str | None, _option("Its second terminal.", "NAME")] = None,
    classes: Annotated[str | None, _option("Its edges' classes, as for coopcut.", "NAME")] = None,
    concave: Annotated[str | None, _option("Its classes' cost, as for coopcut.", "SHAPE")] = None,
    directed: Annotated[
        bool | None, typer.Option("--directed/--undirected", help="Its edges, as for coopcut.")
    ] = None,
    seeds: Annotated[
        list[str] | None, _option("0 (the default), or 1,2,3, or 0-9.", "N", "--seeds", "--seed")
    ] = None,
    time_limit: Annotated[float, _option("Seconds for each run, or inf.", "S")] = 60.0,
    memory_limit: Annotated[
        str | None, _option("For each run, in MiB or such as 4G.", "SIZE")
    ] = None,
    threads: Annotated[int, _option("Threads for each run.", "N")] = 1,
    jobs: Annotated[int, _option("Runs at once on this machine.", "N", "--jobs", "-j")] = 1,
    scheduler: Annotated[str | None, _option("Run on this Dask scheduler.", "ADDRESS")] = None,
    retry: Annotated[
        bool, typer.Option("--retry", help="Run saved errors and timeouts again.")
    ] = False,
    json: JsonFlag = False,
) -> None:
    """Compare solvers on instance files, folders or globs. The same command resumes."""
    from graphsub.comparison.compare import compare
    from graphsub.comparison.reporting.report import (
        case_table,
        failure_table,
        split_to_fit,
        summary_table,
    )

    if solvers is None:
        solvers = "graphsub" if k or source or problem == "cooperative" else "graphsub,igraph"
    reading = {
        field.name: getattr(first, field.name)
        for field in fields(first)[1:]
        if getattr(first, field.name) != field.default
    }
    with progress_bar("runs") as progress:
        comparison = compare(
            [first.file, *(more or [])],
            [*map(_solver, filter(str.strip, solvers.split(","))), *map(_command, commands or [])],
            out=out,
            problem=problem,
            k=_numbers(k, "-k", int),
            t=_numbers(t, "-t", float),
            groups=groups,
            group_column=group_column,
            group=group,
            min_group_size=min_group_size,
            imbalance=_numbers(imbalance, "--imbalance", float),
            min_size=min_size,
            max_size=max_size,
            vertex_weights=vertex_weights,
            source=source,
            target=target,
            seeds=_numbers(seeds, "--seeds", int) or 0,
            time_limit=time_limit,
            memory_limit=None if memory_limit is None else _mebibytes(memory_limit),
            threads=threads,
            jobs=jobs,
            scheduler=scheduler,
            retry=retry,
            read_options=reading | {"classes": classes, "concave": concave, "directed": directed},
            progress=progress,
        )
    rows, files = comparison.rows, [str(file) for file in comparison.files]
    if json:
        counts = {"runs": len(rows), "resumed": comparison.resumed}
        print_json(counts | {"files": files, "summary": comparison.summary, "rows": rows})
        return
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else math.inf
    tables = [(part, 1) for part in split_to_fit(case_table(rows), len(comparison.summary), width)]
    tables += (summary_table(comparison), 1), (failure_table(rows), 4)
    for (header, lines), texts in tables:
        if lines:
            print_table(header, lines[:MOST_LINES], left=range(texts))
            say(f"... and {len(lines) - MOST_LINES:,} more\n" if lines[MOST_LINES:] else "")
    say(f"wrote {', '.join(files)}")


def _solver(text: str) -> str | dict[str, str]:
    name, equals, solver = text.partition("=")
    return {name.strip(): solver.strip()} if equals else text.strip()


def _command(text: str) -> dict[str, list[str]]:
    if not (found := re.fullmatch(r"([^=]+)=(.*)", text, re.DOTALL)) or "{" in found[1]:
        raise InputError(f"--command takes NAME=PROGRAM ARGUMENTS, got {text!r}")
    try:
        return {found[1].strip(): shlex.split(found[2])}
    except ValueError as error:
        raise InputError(f"cannot split the command {found[2]!r} into words: {error}") from None


def _numbers(texts: list[str] | None, flag: str, kind: Callable[[str], Any]) -> list[Any] | None:
    """Return the numbers of lists such as 2,4,8 and, for whole numbers, ranges such as 0-9."""
    from graphsub.comparison.questions import MAX_VALUES

    if not texts:
        return None
    values: list[Any] = []
    for part in ",".join(texts).split(","):
        try:
            if kind is int and (ends := re.fullmatch(r"\s*(\d+)-(\d+)\s*", part)):
                span = range(int(ends[1]), int(ends[2]) + 1)[: MAX_VALUES + 1]
                values += span or [kind(part)]
            else:
                values.append(kind(part))
        except ValueError:
            expected = "whole numbers or rising ranges" if kind is int else "numbers"
            raise InputError(f"{flag} takes {expected} between commas, got {part!r}") from None
    return values


def _mebibytes(text: str) -> float:
    if not (found := re.fullmatch(r"(\d+\.?\d*|inf) *(?:([mgt])i?b?)?", text.strip().lower())):
        raise InputError(f"--memory-limit takes MiB, or a size such as 500M or 4G, got {text!r}")
    return float(found[1]) * 1024.0 ** "mgt".index(found[2] or "m")
