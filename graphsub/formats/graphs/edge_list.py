"""Edge lists: ``u v [weight]`` on each line, with any separator and perhaps a header."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from graphsub.errors import InputError
from graphsub.formats.files import PathLike, number_text, refusal, shown
from graphsub.formats.graphs.attributed import Record, list_records
from graphsub.formats.graphs.edge_columns import end_columns, weight_column
from graphsub.formats.graphs.edge_ends import (
    note_stray_name,
    number_ends,
    refuse_measurements,
    refuse_notations,
    without_points,
)
from graphsub.formats.graphs.edge_header import commented_header, names_both_ends, split_header
from graphsub.formats.graphs.options import Options, read_weights
from graphsub.formats.tables.fields import EMPTY, Column, Fields, is_number
from graphsub.formats.tables.table import quoted, split_table
from graphsub.functions.cut import CutFunction
from graphsub.graphs.edge_list import EdgeList

OWN_FIRST_LINE = re.compile(r"# source target( weight)?\n")
_WITH_DICTIONARY = re.compile(r"(\S+)[ \t,;](\S+?)[ \t,;](\{.*\})\s*")


def read_edge_list(path: PathLike, text: str, options: Options) -> EdgeList:
    """Read a list of edges between names. Whole numbers are sorted, and other names are not."""
    if re.match(rf"(?:#.*\n|\s)*+{_WITH_DICTIONARY.pattern}$", text[:10_000], re.MULTILINE):
        return _read_dictionaries(path, text, options)
    if own := options.header is None and OWN_FIRST_LINE.match(text):
        options = replace(options, header=False, source_column=options.source_column or 1)
    table = split_table(path, text, options.separator)
    header, rows = split_header(table, options, commented_header(text, table))
    if not len(rows):
        raise refusal(path, 1, "there is a header, but no edge")
    source, target = end_columns(rows, header, options)
    if header is not None and not all(map(is_number, header)):
        rows.require(rows.widths <= len(header), f"the header has {len(header)} columns")
    ends = rows.column(source), rows.column(target)
    spelled = [end for end in ends if end.codes.min() < 0]  # none in a file of whole numbers
    for end in spelled:
        rows.require(end.codes != EMPTY, "expected the two ends of an edge")
    if header is not None and spelled:
        again = [row for row, name in enumerate(ends[0].texts()) if name == header[source]]
        if again := [row for row in again if rows.row(row) == header]:
            raise rows.fault(again[0], "the header stands here again; it should stand only once")
    if options.source_column is None and not names_both_ends(header or ()):
        refuse_notations(*ends)
        refuse_measurements(*ends)
    if spelled and not own:
        ends = without_points(*ends)
        note_stray_name(*ends)
    width = int(rows.widths.max())
    others = [column for column in range(width) if column not in (source, target)]
    weight = weight_column(rows, header, others, options)
    weights = None if weight is None else read_weights(rows.column(weight), options)
    titles = [*(header or ()), *map(str, range(len(header or ()) + 1, width + 1))]
    attributes = {titles[column]: _Cells(rows.column(column)) for column in others}
    edges, names = number_ends(*ends)
    return EdgeList(len(names), edges, weights, names, edge_attributes=attributes)


class _Cells(Sequence[Any]):
    """A further column, which becomes text only if somebody asks for it."""

    def __init__(self, column: Column) -> None:
        self._codes, self._words = column.codes, column.fields.words

    def __len__(self) -> int:
        return len(self._codes)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return [self[i] for i in range(len(self))[at]]
        code = int(self._codes[at])
        return str(code) if code >= 0 else self._words[~code] or None


def _read_dictionaries(path: PathLike, text: str, options: Options) -> EdgeList:
    """Read ``u v {'weight': 2}``, which networkx writes by default."""
    edges = []
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() and not line.startswith("#"):
            found = _WITH_DICTIONARY.fullmatch(line.strip())
            try:
                spelled = re.sub(r"np\.\w+\(([^()]*)\)", r"\1", found[3] if found else "")
                values = {str(key): value for key, value in ast.literal_eval(spelled).items()}
            except (SyntaxError, ValueError, TypeError, AttributeError, RecursionError):
                found = None
            if found is None:
                raise refusal(path, number, f"expected 'u v {{...}}', found {shown(line)}")
            edges.append(Record(number, [found[1], found[2]], values))
    rows = Fields.from_rows(path, ((edge.line, edge.ids) for edge in edges))
    nodes = [Record(1, [name], {}) for name in number_ends(rows.column(0), rows.column(1))[1]]
    return list_records(path, nodes, edges, options, oriented=True)


def edge_rows(f: CutFunction) -> Iterator[list[str]]:
    """Yield the edges by name, with weights unless all are 1. A lone vertex becomes a loop."""
    names = distinct_names(f.names)
    edges, weights = f._adjacency.edges()
    # Without a third title, a header could be an edge between vertices that share its names.
    weighted = bool((weights != 1).any()) or not {"source", "target"}.isdisjoint(names)
    yield ["source", "target", "weight"][: 2 + weighted]
    for (u, v), weight in zip(edges.tolist(), weights.tolist(), strict=True):
        yield [names[u], names[v], number_text(weight)] if weighted else [names[u], names[v]]
    for v in np.flatnonzero(np.diff(f._adjacency.start) == 0).tolist():
        yield [names[v], names[v], "0"][: 2 + weighted]


def edge_list_lines(f: CutFunction) -> Iterator[str]:
    """Yield the lines of the edge list of `f`."""
    rows = edge_rows(f)
    yield " ".join(["#", *next(rows)])
    for row in rows:
        if any("\n" in name or "\r" in name for name in row):
            raise InputError(f"an edge list cannot hold the line break in {row}; write GraphML")
        yield " ".join(
            quoted(name) if re.search(r'[\s",;|{]|^[#%]', name) else name for name in row
        )


def distinct_names(names: Sequence[object]) -> list[str]:
    """Return the names as text, which must tell the vertices apart."""
    texts = [str(name) for name in names]
    if len(set(texts)) < len(texts) or "" in texts:
        raise InputError("vertices with empty or equal names cannot be written by name")
    return texts
