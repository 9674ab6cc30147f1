"""A folder's ``index.csv``: what each file is, and the optima that are known for it."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from graphsub.comparison.running.tasks import Question
from graphsub.errors import InputError
from graphsub.formats.files import number_text, read_text, refusal
from graphsub.formats.tables.splitting import split_table
from graphsub.formats.tables.writing import write_table

logger = logging.getLogger(__name__)

INDEX_NAME = "index.csv"
COLUMNS = (
    *("file", "problem", "k", "t", "imbalance", "source", "target", "optimum"),
    *("proof", "origin", "sha256", "groups"),
)


@dataclass(frozen=True)
class Entry:
    """One row. The optimum holds for the file and the groups with these hashes only."""

    file: str  # relative to the index, with forward slashes
    question: Question
    optimum: float | None
    proof: str | None
    origin: str | None
    sha256: str | None
    groups: str | None = None


def read_index(folder: Path) -> list[Entry] | None:
    """Return the rows of the folder's index, or ``None`` if it has no index of ours."""
    path = folder / INDEX_NAME
    if not path.is_file():
        return None
    try:
        table = split_table(path, read_text(path))
        header = [title.lower() for title in table.row(0)]
        if missing := [name for name in COLUMNS if name not in header]:
            raise table.fault(0, f"there is no column {missing[0]!r}")
    except InputError as error:
        logger.warning("not used as an index: %s", error)
        return None
    rows = table[1:]
    columns: dict[str, list[Any]] = {}
    for name in COLUMNS:
        column = rows.column(header.index(name))
        if name in ("k", "t", "imbalance", "optimum"):
            numbers = column.numbers(name, missing=-1.0)
            rows.require(np.isfinite(numbers), f"expected a finite number as {name}")
            columns[name] = [None if number == -1 else number for number in numbers.tolist()]
        else:
            columns[name] = [text or None for text in column.texts()]
    entries = []
    for at, cells in enumerate(zip(*columns.values(), strict=True)):
        file, problem, k, t, imbalance, source, target, *rest = cells
        if not file or not problem:
            raise rows.fault(at, "expected a file and its problem")
        question = Question(
            problem.lower(), k and int(k), t, imbalance=imbalance, source=source, target=target
        )
        entries.append(Entry(file, question, *rest))
    return entries


def check_index(folder: Path) -> None:
    """Refuse, before any work, an index that `update_index` would have to overwrite."""
    if (folder / INDEX_NAME).exists() and read_index(folder) is None:
        raise refusal(folder / INDEX_NAME, None, f"its columns are not {','.join(COLUMNS)}")


def update_index(folder: Path, entries: Iterable[Entry]) -> Path:
    """Add `entries` to the folder's index, in place of what it said about their files."""
    check_index(folder)
    entries = list(entries)
    files = {entry.file for entry in entries}
    kept = [entry for entry in read_index(folder) or [] if entry.file not in files]
    rows = map(_cells, sorted(kept + entries, key=lambda entry: entry.file))
    write_table(folder / INDEX_NAME, COLUMNS, rows)
    return folder / INDEX_NAME


def _cells(entry: Entry) -> list[object]:
    question = entry.question
    numbers = question.k, question.t, question.imbalance, entry.optimum
    *asked, optimum = (None if number is None else number_text(number) for number in numbers)
    return [
        *(entry.file, question.problem, *asked, question.source, question.target, optimum),
        *(entry.proof, entry.origin, entry.sha256, entry.groups),
    ]
