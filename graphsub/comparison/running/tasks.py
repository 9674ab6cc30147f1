"""What a run is asked to do, and what comes back. All of it travels between processes."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphsub.comparison.problem import Answer, Problem

# One run's parameters and outcome, by column name.
Row = dict[str, Any]
STATUSES = ("ok", "timeout", "error", "wrong", "unsupported")
# Two costs that differ by this share differ only by the order in which they were summed.
TOLERANCE = 1e-9


class Unsupported(Exception):
    """The solver cannot take this problem as it stands. The message says why."""


class WrongAnswer(Exception):
    """The solver's answer is no feasible partition, or a claim about it is false."""


def exceeds(first: float, second: float) -> bool:
    """Whether the first cost is above the second by more than rounding."""
    return first > second + TOLERANCE * abs(second)


def file_hash(path: Path) -> str:
    """Return the SHA-256 of a file's bytes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def short_hash(*parts: object) -> str:
    """Return a hash of plain values that is the same in every process."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:20]


@dataclass(frozen=True)
class HashedFile:
    """A file as it was when the comparison began."""

    path: Path
    sha256: str

    @classmethod
    def of(cls, path: Path) -> HashedFile:
        return cls(path.absolute(), file_hash(path))


@dataclass(frozen=True)
class Instance:
    """An instance file, how to read it, and where its groups are."""

    name: str
    file: HashedFile
    reading: Mapping[str, Any] = field(default_factory=dict)
    groups_file: HashedFile | None = None
    groups_name: str | None = None  # the column of that file, or else the vertex attribute

    @property
    def groups(self) -> str | None:
        """What identifies the groups: the hash of their file, and the column or attribute."""
        parts = self.groups_file and self.groups_file.sha256, self.groups_name
        return " ".join(part for part in parts if part) or None

    @property
    def files(self) -> list[HashedFile]:
        return [self.file] if self.groups_file is None else [self.file, self.groups_file]


@dataclass(frozen=True)
class Question:
    """What is to be minimized on an instance. Answers to one question can be compared."""

    problem: str = "mincut"  # or "cluster" or "cooperative"
    k: int | None = None
    t: float | None = None
    group: str | None = None
    min_group_size: int | None = None
    imbalance: float | None = None
    min_size: float | None = None
    max_size: float | None = None
    vertex_weights: str | None = None
    source: str | None = None
    target: str | None = None


@dataclass(frozen=True)
class Limits:
    """What one run may use. ``None`` is no limit."""

    time_limit: float | None = None
    memory_limit: float | None = None  # in MiB
    threads: int = 1


@dataclass(frozen=True)
class Solver:
    """A solver under its name in the report.

    `prepare` does all that is not to be timed, and returns the call that is.
    """

    name: str
    prepare: Callable[[Problem], Callable[[], Answer]]
    package: str | None = None  # the distribution whose version is recorded
    fingerprint: str | None = None  # changes when the solver does
    built_in: bool = False


@dataclass(frozen=True)
class Task:
    """One run."""

    instance: Instance
    question: Question
    solver: Solver
    seed: int
    limits: Limits

    def parameters(self) -> Row:
        """Return the columns that are known before the run."""
        instance = self.instance
        return {
            "instance": instance.name,
            "solver": self.solver.name,
            "seed": self.seed,
            **asdict(self.question),
            **asdict(self.limits),
            "sha256": instance.file.sha256,
            "groups": instance.groups,
            "reading": dict(instance.reading),
            "fingerprint": self.solver.fingerprint,
        }

    def key(self) -> str:
        """Return what identifies this run in a store, wherever the instance's folder is."""
        return short_hash(self.parameters() | {"instance": self.instance.file.path.name})


def failure(status: str, message: object) -> Row:
    """Return the outcome of a run that has no answer, with `message` as one short line."""
    text = " ".join(str(message).split())
    return {"status": status, "message": text if len(text) <= 400 else text[:399] + "…"}
