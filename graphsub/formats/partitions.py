"""Partition files: our CSV, METIS's one label a line, and GraphML with a label on each node."""

import logging
import re
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from graphsub.arrays import Ints
from graphsub.errors import InputError
from graphsub.formats.files import (
    PathLike,
    check_writable,
    extension,
    read_text,
    refusal,
    write_lines,
)
from graphsub.formats.graphs.edge_list import distinct_names
from graphsub.formats.graphs.graphml import graphml_lines
from graphsub.formats.reading import read_edges
from graphsub.formats.tables.fields import Fields, marks_missing
from graphsub.formats.tables.groups import read_labels
from graphsub.formats.tables.separators import SEPARATORS
from graphsub.formats.tables.splitting import split_table
from graphsub.formats.tables.writing import write_table
from graphsub.functions.cut import CutFunction, as_function

logger = logging.getLogger(__name__)

_FLOAT = re.compile(r"-?[0-9]{1,15}(\.0*|(\.[0-9]+)?[eE]\+0[0-9])")


def _kind(path: PathLike) -> str:
    """Return the extension, where METIS's own graph.part.4 counts as .part."""
    suffix = extension(path)
    return ".part" if suffix[1:].isdecimal() or suffix.startswith(".part") else suffix


def check_partition_path(path: PathLike, f: Any) -> None:
    """Refuse, before any long work, a path that `write_partition` could not write for `f`."""
    function, kind = as_function(f), _kind(path)
    if kind not in (".csv", ".tsv", ".part", ".txt", ".graphml"):
        raise InputError(f"cannot write a partition as {path}: use .csv, .tsv, .part or .graphml")
    if kind == ".graphml" and not isinstance(function, CutFunction):
        raise InputError(f"cannot write {path}: GraphML needs a graph; use .csv or .part")
    if kind != ".part" and isinstance(function.names, list):
        distinct_names(function.names)
    check_writable(path)


def write_partition(path: PathLike, f: Any, labels: Any) -> None:
    """Write the cluster of each element of `f`, atomically.

    `labels` is one whole number an element, or a `Partition`. The extension decides the form:
    ``.csv`` and ``.tsv`` have the columns ``vertex,cluster``; ``.part`` has one label a line, as
    METIS writes; ``.graphml`` is the graph, with the node attribute ``cluster``.
    """
    function, kind = as_function(f), _kind(path)
    check_partition_path(path, function)
    clusters = np.asarray(getattr(labels, "labels", labels))
    if clusters.shape != (function.n,) or clusters.dtype.kind not in "biu":
        raise InputError(f"expected {function.n} whole numbers as labels, one for each element")
    numbers = clusters.astype(np.int64).tolist()
    if kind == ".part":
        write_lines(path, map(str, numbers))
    elif kind == ".graphml" and isinstance(function, CutFunction):
        write_lines(path, graphml_lines(function, {"cluster": numbers}))
    else:
        rows = zip(distinct_names(function.names), numbers, strict=True)
        write_table(path, ["vertex", "cluster"], rows, "," if kind == ".csv" else "\t")


def read_partition(
    path: PathLike, f: Any, *, column: str | int | None = None, encoding: str | None = None
) -> Ints:
    """Read the cluster of each element of `f`, as labels 0..k-1.

    The file is one that `write_partition` or METIS wrote, or any group file. Every element needs a
    cluster. Whole numbers keep their order, and other labels are numbered as they appear.
    """
    names = [str(name) for name in as_function(f).names]
    found: Mapping[Any, Hashable]
    if _kind(path) in (".graphml", ".gml"):
        listed, key = read_edges(path, encoding=encoding, unweighted=True), column or "cluster"
        if key not in listed.attributes:
            raise refusal(path, None, f"the nodes have no attribute {key!r}")
        pairs = zip(listed.names, listed.attributes[str(key)], strict=True)
        found = {name: str(label) for name, label in pairs if label is not None}
    else:
        found = _by_line(path, names, column, encoding) or read_labels(
            path, column, names, encoding
        )
    if missing := [name for name in names if name not in found]:
        cause = f"{len(missing):,} of {len(names):,} vertices have no cluster, {missing[0]!r} first"
        raise refusal(path, None, cause)
    if len(found) > len(names):
        logger.warning("cluster labels without a vertex: %d", len(found) - len(names))
    labels = [str(found[name]) for name in names]
    spelling = {label: _plain(label) for label in dict.fromkeys(labels)}
    distinct = list(dict.fromkeys(spelling.values()))
    numbered = all(label.isdecimal() or marks_missing(label) for label in distinct)
    for written, label in spelling.items():
        # Partitioners and scikit-learn give -1 to a vertex that they left out.
        if label == "-1" or (numbered and marks_missing(label)):
            vertex = names[labels.index(written)]
            cause = f"{vertex!r} has the label {label}, but every vertex needs a cluster"
            raise refusal(path, None, cause)
    if numbered:
        distinct.sort(key=lambda label: (len(label), label))
    index = {label: at for at, label in enumerate(distinct)}
    if renamed := [f"{label!r} is {at}" for label, at in index.items() if label != str(at)]:
        more = ", ..." if len(renamed) > 8 else ""
        logger.info("the clusters are numbered from 0: %s%s", ", ".join(renamed[:8]), more)
    return np.array([index[spelling[label]] for label in labels], np.int64)


def _name_rows(path: PathLike, names: Sequence[str], encoding: str | None) -> Fields:
    """Split a file that holds only names, at the separator that gives most of them."""
    text, known, splits = read_text(path, encoding), set(names), []
    for name in (name for name, mark in SEPARATORS.items() if mark in text):
        try:
            splits.append(split_table(path, text, name))
        except InputError:
            if name == "space" and not splits:
                raise
    return max(splits, key=lambda rows: sum(map(known.__contains__, rows.texts(rows.codes))))


def _by_line(
    path: PathLike, names: Sequence[str], column: str | int | None, encoding: str | None
) -> dict[str, int]:
    """Return the clusters of a file with one cluster a line, and nothing for any other file."""
    rows = _name_rows(path, names, encoding)
    if rows.widths.max() == 1 or (rows.widths.sum() != len(names) and rows.widths.max() <= 2):
        return {}
    listed = [(name, at) for at in range(len(rows)) for name in rows.row(at) if name]
    if len(rows) >= len(names) or not {name for name, _ in listed} <= set(names):
        return {}
    if column is not None:
        raise refusal(path, None, "there is one cluster a line, and no column for --cluster-column")
    found: dict[str, int] = {}
    for name, at in listed:
        if found.setdefault(name, at) != at:
            raise rows.fault(at, f"{name!r} is in a second cluster here; it can be in only one")
    return found


def _plain(label: str) -> str:
    """Return 2 for 2.0 and 2.000e+00, as pandas and NumPy save it, and other labels as they are."""
    whole = _FLOAT.fullmatch(label) and float(label).is_integer()
    return str(int(float(label))) if whole else label
