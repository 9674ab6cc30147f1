"""A question on an instance that has been read, and a solver's answer to it."""

from __future__ import annotations

import logging
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

import numpy as np

from graphsub.comparison.running.tasks import (
    Instance,
    Limits,
    Question,
    Row,
    Unsupported,
    WrongAnswer,
    file_hash,
)
from graphsub.constraints.groups import GroupsLike, Quotas, check_k, resolve_quotas
from graphsub.constraints.sizes import SizeBounds, resolve_sizes
from graphsub.errors import InputError
from graphsub.formats.graphs.cooperative import cooperative_from_listed, find_terminals
from graphsub.formats.reading import read_edges, read_function
from graphsub.formats.tables.groups import read_groups
from graphsub.functions.cut import CutFunction
from graphsub.functions.oracle import SetFunction
from graphsub.graphs.edge_list import EdgeList
from graphsub.results import Partition, Solution

# The reading options that say what a cooperative cut's edges cost.
COST_OPTIONS = ("classes", "concave", "directed")


@dataclass(frozen=True)
class Answer:
    """What a solver says: a label for each vertex, and what it claims about their cost."""

    labels: Any
    cost: float | None = None
    lower_bound: float | None = None
    note: str | None = None

    def plain(self) -> Answer:
        """Return the answer as an array and floats, which can leave the solver's process."""
        try:
            labels = np.asarray(self.labels)
            cost, bound = (None if x is None else float(x) for x in (self.cost, self.lower_bound))
        except (TypeError, ValueError) as error:
            raise WrongAnswer(f"its answer is not made of numbers: {error}") from None
        whole = labels.dtype.kind == "f" and np.isfinite(labels).all() and not (labels % 1).any()
        if labels.ndim != 1 or not (whole or labels.dtype.kind in "biu"):
            raise WrongAnswer(f"expected a whole number for each vertex, got {self.labels!r:.80}")
        bound = bound if bound is not None and bound > -math.inf else None
        return Answer(labels.astype(np.int64), cost, bound, self.note)


@dataclass(frozen=True, eq=False)
class Problem:
    """All that a solver is given. By default, the minimum cut of `f`."""

    f: SetFunction
    question: Question = field(default_factory=Question)
    seed: int = 0
    limits: Limits = field(default_factory=Limits)
    quotas: Quotas | None = None
    sizes: SizeBounds | None = None
    terminals: tuple[int, int] | None = None
    path: Path | None = None  # the instance's file, if `f` is that file read as it stands
    folder: Path = Path()  # the run's own, for scratch files

    @property
    def k(self) -> int:
        return self.question.k or 2

    def group_labels(self) -> list[Any] | None:
        """Return the group of each vertex, ``None`` for none."""
        if self.quotas is None:
            return None
        labels = [*self.quotas.labels, None]
        return [labels[group] for group in self.quotas.group_of.tolist()]

    def cluster_options(self) -> dict[str, Any]:
        """Return the problem as keywords of `cluster`."""
        question = self.question
        weighted = self.sizes is not None and question.vertex_weights is not None
        return {
            "groups": self.group_labels(),
            "t": question.t,
            "group": question.group,
            "min_group_size": question.min_group_size or 1,
            "imbalance": question.imbalance,
            "min_size": question.min_size,
            "max_size": question.max_size,
            "vertex_weights": self.sizes.weights if self.sizes and weighted else None,
            "seed": self.seed,
        }

    def answer(self, result: Any) -> Answer:
        """Return what a solver's result says, with its claims in the units of the report's cost."""
        # A partition's value counts both sides of a cut.
        both_sides = self.question.problem == "cluster" and not isinstance(self.f, CutFunction)
        if isinstance(result, Partition):
            scale = 1.0 if both_sides else 0.5
            return Answer(result.labels, scale * result.value, scale * result.lower_bound)
        if isinstance(result, Solution):
            labels, scale = np.zeros(self.f.n, np.int64), 2.0 if both_sides else 1.0
            labels[result.subset] = 1
            return Answer(labels, scale * result.value, scale * result.lower_bound)
        if isinstance(result, Mapping) and "labels" in result:
            if unknown := set(result) - {"labels", "cost", "lower_bound"}:
                raise ValueError(f"an answer has labels, cost and lower_bound, not {unknown.pop()}")
            return Answer(**result)
        if isinstance(result, tuple) and len(result) == 2 and np.ndim(result[0]) == 1:
            return Answer(*result)
        return Answer(getattr(result, "membership", result))  # igraph's clusterings and cuts


@dataclass(frozen=True, eq=False)
class Contents:
    """An instance's files, read."""

    f: SetFunction
    path: Path | None
    groups: GroupsLike | None
    notes: list[str]
    listed: EdgeList | None  # of a cooperative cut

    def facts(self) -> Row:
        return {"n": self.f.n, "m": getattr(self.f, "m", None), "notes": self.notes}


def read_contents(instance: Instance, kind: str) -> Contents:
    """Read `instance` for problems of this `kind`."""
    path, listed = instance.file.path, None
    groups: GroupsLike | None = None
    with _collected_notes() as notes:
        if kind == "cooperative":
            f, listed = _read_cooperative(instance)
        else:
            f = read_function(path, **instance.reading)
        if instance.groups_file is not None:
            encoding = instance.reading.get("encoding")
            groups = read_groups(
                instance.groups_file.path, instance.groups_name, names=f.names, encoding=encoding
            )
        elif (name := instance.groups_name) is not None:
            groups = name if name in f._attributes or "," not in name else name.split(",")
    if any(file_hash(file.path) != file.sha256 for file in instance.files):
        raise InputError("it changed after the comparison began; run the command again")
    as_it_stands = set(instance.reading) <= {"format", "encoding"}
    return Contents(f, path if as_it_stands else None, groups, notes, listed)


def _read_cooperative(instance: Instance) -> tuple[SetFunction, EdgeList]:
    options = dict(instance.reading)
    costs = [options.pop(name, None) for name in COST_OPTIONS]
    listed = read_edges(instance.file.path, **options)
    try:
        return cooperative_from_listed(listed, *costs), listed
    except InputError as error:
        raise Unsupported(error) from None


@contextmanager
def _collected_notes() -> Iterator[list[str]]:
    notes: list[str] = []
    logger, handler = logging.getLogger("graphsub"), BufferingHandler(capacity=1000)
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield notes
    finally:
        logger.removeHandler(handler)
    notes += [record.getMessage() for record in handler.buffer if "kernels" not in record.name]


def pose(contents: Contents, question: Question, seed: int, limits: Limits) -> Problem:
    """Return the problem that `question` poses, or refuse one that has no feasible answer."""
    f, groups = contents.f, contents.groups
    if isinstance(groups, str) and groups not in f._attributes:
        raise Unsupported(f"it has no group file beside it, and no vertex attribute {groups!r}")
    quotas = resolve_quotas(f, groups, question.t, question.group, question.min_group_size or 1)
    k = check_k(f.n, question.k or 2, quotas)
    bounds = question.imbalance, question.min_size, question.max_size, question.vertex_weights
    sizes = resolve_sizes(f, k, *bounds, quotas)
    listed = contents.listed
    ends = None if listed is None else find_terminals(listed, question.source, question.target)
    return Problem(f, question, seed, limits, quotas, sizes, ends, contents.path)
