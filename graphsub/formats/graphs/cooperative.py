"""From a file's listed edges, with a class for each, to a cooperative cut."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np

from graphsub.arrays import Floats
from graphsub.errors import InputError
from graphsub.formats.files import number_text
from graphsub.formats.graphs.options import find_attribute
from graphsub.formats.tables.fields import is_number, marks_missing
from graphsub.functions.class_cost import ClassCost, LabelCount
from graphsub.functions.concave import NAMED, TwoPiece
from graphsub.functions.cooperative import CooperativeCut
from graphsub.graphs.edge_list import EdgeList

logger = logging.getLogger(__name__)

Shape = str | TwoPiece


def cooperative_from_listed(
    listed: EdgeList,
    classes: str | None = None,
    concave: str | None = None,
    directed: bool | None = None,
) -> CooperativeCut:
    """Return the cooperative cut of a file's edges, which stay as they are listed.

    Parameters
    ----------
    classes
        The edge attribute or column of the classes, by default "class". An edge whose class is
        blank or -1 pays its weight.
    concave
        The shape of every class, as `parse_shape` reads it, or "labels" to count the classes cut.
        By default the edge attribute "concave" gives each class its own, and without it "sqrt".
    directed
        Whether the edges are arcs. By default the file decides.
    """
    title = find_attribute(listed.edge_attributes, classes or "class")
    if title is None:
        known = ", ".join(map(repr, listed.edge_attributes)) or "none"
        raise InputError(
            f"the edges have no attribute or column {classes or 'class'!r}; name the one that "
            f"holds their classes with --classes (the file has: {known})"
        )
    labels = [_class_name(value) for value in listed.edge_attributes[title]]
    _note_doubtful_classes(labels)
    cost: ClassCost
    if concave == "labels":
        cost = LabelCount(np.array(labels, object))
    else:
        shapes = _listed_shapes(listed, labels) if concave is None else parse_shape(concave)
        cost = ClassCost(_weights(listed, title), np.array(labels, object), shapes)
    directed = listed.directed if directed is None else directed
    if not directed:
        _note_reversed_edges(listed)
    return CooperativeCut.from_edges(
        listed.n, listed.edges, cost, directed=directed, names=listed.names
    )


def find_terminals(
    listed: EdgeList, source: str | None, target: str | None
) -> tuple[int, int] | None:
    """Return the vertices with these names; without names, the file's own terminals, if any."""
    if source is None and target is None:
        return listed.terminals
    if source is None or target is None:
        raise InputError("give both --source and --target, or neither for a global cut")
    if source == target:
        raise InputError(f"the source and the target are the same vertex, {source!r}")
    names = list(listed.names)
    for role, name in ("source", source), ("target", target):
        if name not in names:
            examples = ", ".join(map(repr, names[:5]))
            raise InputError(f"unknown {role} {name!r}: the vertices have names like {examples}")
    return names.index(source), names.index(target)


def parse_shape(text: str) -> Shape:
    """Read "sqrt", "log1p" or "two-piece:THETA:ALPHA".

    >>> parse_shape("two-piece:2:0.25")
    TwoPiece(theta=2.0, alpha=0.25)
    """
    kind, *numbers = (part.strip() for part in text.lower().split(":"))
    if kind in NAMED and not numbers:
        return kind
    if kind == "two-piece" and len(numbers) == 2 and all(map(is_number, numbers)):
        return TwoPiece(*(float(number.replace(",", ".")) for number in numbers))
    raise InputError(
        f"unknown concave shape {text!r}; use sqrt, log1p or two-piece:THETA:ALPHA, "
        "or --concave labels"
    )


def _class_name(value: Any) -> str | None:
    """Return a class as text, in which 2 and 2.0 are one, or ``None`` for no class."""
    text = "" if value is None else str(value).strip()
    whole, _, decimals = text.replace(",", ".").partition(".")
    if is_number(text) and whole and not decimals.strip("0"):
        text = whole
    return None if text in ("", "-1") else text


def _note_doubtful_classes(labels: Sequence[str | None]) -> None:
    seen: dict[str, str] = {}
    for name in filter(None, dict.fromkeys(labels)):
        if marks_missing(name):
            logger.warning("%r is read as a class; for no class, leave it blank or write -1", name)
        if seen.setdefault(name.casefold(), name) != name:
            logger.warning("%r and %r are different classes", seen[name.casefold()], name)


def _note_reversed_edges(listed: EdgeList) -> None:
    tails, heads = listed.edges[listed.edges[:, 0] != listed.edges[:, 1]].astype(np.int64).T
    if listed.oriented and np.isin(tails * listed.n + heads, heads * listed.n + tails).any():
        logger.warning(
            "some pairs are listed in both directions, and each listing is an edge of its own; "
            "with --directed only the arcs that leave the set count"
        )


def _weights(listed: EdgeList, title: str) -> Floats | None:
    """Return the weights, unless the reader took the only further column, the classes, for them."""
    if listed.weights is None or len(listed.edge_attributes) > 1 or title.casefold() == "weight":
        return listed.weights
    pairs = zip(listed.edge_attributes[title], listed.weights.tolist(), strict=True)
    if all(_class_name(cell) in (None, number_text(weight)) for cell, weight in pairs):
        logger.warning("the column %r holds the classes, so every edge weighs 1", title)
        return None
    return listed.weights


def _listed_shapes(listed: EdgeList, labels: Sequence[str | None]) -> Shape | dict[str, Shape]:
    if (title := find_attribute(listed.edge_attributes, "concave")) is None:
        return "sqrt"
    shapes: dict[str, Shape] = {}
    for label, text in dict.fromkeys(zip(labels, listed.edge_attributes[title], strict=True)):
        if label is not None and text:
            shape = parse_shape(str(text))
            if shapes.setdefault(label, shape) != shape:
                raise InputError(f"the class {label!r} has two shapes, {shapes[label]} and {shape}")
    return shapes
