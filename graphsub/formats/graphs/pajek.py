"""Pajek: sections that open with a star. A project file adds partitions and vectors.

igraph's reader stops at a blank line, skips partitions and gives mixed files one direction.
"""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from graphsub.arrays import Floats, Ids
from graphsub.formats.files import PathLike, refusal, shown, unescaped
from graphsub.formats.graphs.options import Options, check_claim, check_count, read_weights
from graphsub.formats.tables.fields import EMPTY, Column, Fields
from graphsub.graphs.edge_list import EdgeList, NumberNames
from graphsub.graphs.listing import is_mirrored

logger = logging.getLogger(__name__)

BANNER = re.compile(r"(?:\s*[%#].*\n)*+\s*\*(network|vertices)\b", re.IGNORECASE)
_SECTION = re.compile(r"^[ \t]*\*[ \t]*(\w*)(.*)\n?", re.MULTILINE)
_VERTEX = re.compile(r'\s*(\S++)\s*(?:"(.*?)"(?!\S)|([^\s"]\S*)|$)')
_LINKS = ("edges", "arcs", "edgeslist", "arcslist", "matrix")
_OBJECTS = ("partition", "vector", "permutation", "cluster", "hierarchy")
# How an edge is drawn. These may stand where its weight would.
_DRAWING = re.compile(r"w|c|p|s|a|ap|l|lp|lr|lphi|lc|la|fos|font|[hak][12]")


class _Section(NamedTuple):
    path: PathLike
    line: int
    kind: str
    argument: str
    text: str

    def rows(self) -> Fields:
        rows = Fields.split(self.path, self.text, marks="%#").filled()
        return replace(rows, lines=rows.lines + self.line)


class _Links(NamedTuple):
    edges: Ids
    weights: Floats | None
    directed: bool


def read_pajek(path: PathLike, text: str, options: Options) -> EdgeList:
    """Read the first network of a Pajek file. Its partitions and vectors become attributes."""
    sections = list(_sections(path, text))
    if sections and sections[0].kind == "network":
        del sections[0]
    if not sections or sections[0].kind != "vertices":
        raise refusal(path, sections[0].line if sections else 1, "expected '*Vertices n'")
    header = Fields.from_rows(path, [(sections[0].line, sections[0].argument.split())])
    header.require((header.widths == 1) | (header.widths == 2), "expected '*Vertices n'")
    n, first_mode = [*header.after(0).integers("the number of vertices").tolist(), 0][:2]
    check_claim(header, len(text), n, 0)
    header.require(np.array([first_mode <= n]), "the first mode cannot exceed the whole")
    names, attributes = _names(sections[0], n)

    links, owner = [], None
    for section in sections[1:]:
        if section.kind in _LINKS and owner is None:
            links.append(_links(section, n, first_mode, options))
        elif section.kind in _OBJECTS:
            owner = section
        elif section.kind == "vertices" and owner is not None:
            if owner.kind in ("partition", "vector") and section.argument.split()[:1] == [str(n)]:
                attributes[owner.argument.strip('"') or owner.kind] = _values(section, owner, n)
        elif section.kind == "network":
            logger.warning("%s, line %d: only the first network is read", path, section.line)
            break
        else:
            raise refusal(path, section.line, f"unexpected section {shown('*' + section.kind)}")
    if not links:
        logger.warning("%s has no section '*Edges' or '*Arcs', so the graph has no edges", path)
    edges, weights = _joined(links)
    directed = bool(links) and all(part.directed for part in links if len(part.edges))
    return EdgeList(n, edges, weights, names, directed, attributes=attributes)


def _sections(path: PathLike, text: str) -> Iterator[_Section]:
    found = list(_SECTION.finditer(text))
    preamble = text[: found[0].start()] if found else text
    stray = Fields.split(path, preamble, marks="%#").filled()
    stray.require(stray.widths == 0, "expected '*Vertices n'")
    line = 1 + preamble.count("\n")
    for opening, end in zip(found, [*(f.start() for f in found[1:]), None], strict=False):
        body = text[opening.end() : end]
        yield _Section(path, line, opening[1].lower(), opening[2].partition("%")[0].strip(), body)
        line += 1 + body.count("\n")


def _names(section: _Section, n: int) -> tuple[Sequence[str], dict[str, Sequence[Any]]]:
    """Return the labels as names if they tell the vertices apart, and else as an attribute."""
    listed = []
    for line, text in enumerate(section.text.split("\n"), section.line + 1):
        if text.strip() and not text.lstrip().startswith(("%", "#")):
            if not (found := _VERTEX.match(text)):
                raise refusal(section.path, line, f"a quote does not close in {shown(text)}")
            listed.append((line, found[1], unescaped(found[2] or "") or found[3]))
    if not listed:
        return NumberNames.from_one(n), {}
    rows = Fields.from_rows(section.path, ((line, [vertex]) for line, vertex, _ in listed))
    labels: dict[int, str] = {}
    for row, v in enumerate(rows.column(0).vertices(n).tolist()):
        if v in labels:
            raise rows.fault(row, f"vertex {v + 1} is listed twice; is a line '*Edges' missing?")
        labels[v] = listed[row][2] or str(v + 1)
    names = [labels.get(v, str(v + 1)) for v in range(n)]
    if len(set(names)) == n:
        return names, {}
    logger.info("the labels repeat, so the vertices' numbers are their names")
    return NumberNames.from_one(n), {"label": names}


def _links(section: _Section, n: int, first_mode: int, options: Options) -> _Links:
    rows, directed = section.rows(), not section.kind.startswith("edges")
    if section.kind == "matrix":
        entries, columns = rows.after(0), n - first_mode
        if len(entries.codes) != (first_mode or n) * columns:
            cause = f"expected {first_mode or n} by {columns} entries, found {len(entries.codes)}"
            raise refusal(section.path, section.line, cause)
        filled = np.flatnonzero(entries.numbers("an entry"))
        row, column = np.divmod(filled, max(columns, 1))
        weights = read_weights(entries, options)
        edges = np.column_stack([row, column + first_mode]).astype(np.int32)
        return _Links(edges, None if weights is None else weights[filled], not first_mode)
    tails = rows.column(0).vertices(n)
    if section.kind.endswith("list"):
        edges = np.column_stack([np.repeat(tails, rows.widths - 1), rows.after(1).vertices(n)])
        return _Links(edges, None, directed)
    rows.require(rows.widths >= 2, "expected the two ends of an edge")
    codes = rows.column(2).codes.copy()
    drawing = [~at for at, word in enumerate(rows.words) if _DRAWING.fullmatch(word)]
    codes[np.isin(codes, drawing)] = EMPTY
    edges = np.column_stack([tails, rows.column(1).vertices(n)])
    return _Links(edges, read_weights(Column(rows, codes), options), directed)


def _joined(links: Sequence[_Links]) -> tuple[Ids, Floats | None]:
    none = _Links(np.empty((0, 2), np.int32), np.empty(0), False)
    parts = [none, *links]
    edges = np.concatenate([part.edges for part in parts])
    if all(part.weights is None for part in links):
        return edges, None
    if missing := sum(len(part.edges) for part in links if part.weights is None):
        logger.warning("edges without a weight, which weigh 1: %d", missing)
    weights = np.concatenate(
        [np.ones(len(part.edges)) if part.weights is None else part.weights for part in parts]
    )
    arcs = np.concatenate([np.full(len(part.edges), part.directed) for part in parts])
    if arcs.any() and not arcs.all() and is_mirrored(edges[arcs, 0], edges[arcs, 1], weights[arcs]):
        logger.info("every arc has its reverse with one weight, and the two count as one edge")
        kept = ~arcs | (edges[:, 0] <= edges[:, 1])
        return edges[kept], weights[kept]
    return edges, weights


def _values(section: _Section, owner: _Section, n: int) -> Sequence[Any]:
    rows = section.rows()
    check_count(rows, n, f"values of the {owner.kind}")
    rows.require(rows.widths == 1, "expected one value on each line")
    values = rows.column(0).numbers("a value").tolist()
    return [int(value) if value.is_integer() else value for value in values]
