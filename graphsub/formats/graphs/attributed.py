"""The step that GML and GraphML share: from nodes and edges with attributes to arrays."""

import logging
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from graphsub.formats.files import PathLike, refusal, shown
from graphsub.formats.graphs.options import Options, find_attribute, read_weights
from graphsub.formats.tables.fields import Fields
from graphsub.graphs.edge_list import EdgeList

logger = logging.getLogger(__name__)


class Record(NamedTuple):
    """A node or an edge."""

    line: int
    ids: list[str]  # a node's own, or those of an edge's ends
    values: dict[str, Any]


def list_records(
    path: PathLike,
    nodes: Sequence[Record],
    edges: Sequence[Record],
    options: Options,
    *,
    name_keys: Sequence[str] = (),
    directed: bool = False,
    oriented: bool = False,
) -> EdgeList:
    """Name the nodes by the first of `name_keys` that tells them all apart, else by their ids."""
    index: dict[str, int] = {}
    for at, node in enumerate(nodes):
        if index.setdefault(node.ids[0], at) != at:
            raise refusal(path, node.line, f"a second node has the id {shown(node.ids[0])}")
    ends = np.array([index.get(end, -1) for edge in edges for end in edge.ids], np.int32)
    if (ends < 0).any():
        at, side = divmod(int(ends.argmin()), 2)
        raise refusal(path, edges[at].line, f"no node has the id {shown(edges[at].ids[side])}")

    attributes, edge_attributes = _columns(nodes), _columns(edges)
    names = list(index)
    for key in (key for key in name_keys if key in attributes):
        labels = ["" if label is None else str(label) for label in attributes[key]]
        if len(set(labels)) == len(labels) and all(labels):
            attributes.setdefault("id", names)
            names = labels
            break
        logger.info("the attribute %r is missing or repeated on nodes, so ids are the names", key)

    weights = None
    if (weight := _weight_key(path, edge_attributes, options)) is not None:
        texts = (["" if value is None else str(value)] for value in edge_attributes[weight])
        rows = Fields.from_rows(path, zip((edge.line for edge in edges), texts, strict=True))
        weights = read_weights(rows.column(0), options)
    return EdgeList(
        len(nodes),
        ends.reshape(-1, 2),
        weights,
        names,
        one_way=directed,
        oriented=directed or oriented,
        attributes=attributes,
        edge_attributes=edge_attributes,
    )


def _columns(records: Sequence[Record]) -> dict[str, list[Any]]:
    keys = dict.fromkeys(key for record in records for key in record.values)
    return {key: [record.values.get(key) for record in records] for key in keys}


def _weight_key(path: PathLike, attributes: dict[str, list[Any]], options: Options) -> str | None:
    wanted = str(options.weight_column or "weight")
    if (key := find_attribute(attributes, wanted)) is not None:
        return key
    if options.weight_column is not None:
        cause = f"no edge attribute is called {wanted!r}; there are {list(attributes)}"
        raise refusal(path, None, cause)
    numeric = [
        key
        for key, values in attributes.items()
        if "weight" in key.casefold()
        or (key != "id" and any(type(value) in (int, float) for value in values))
    ]
    if numeric and not options.unweighted:
        logger.info(
            "no edge attribute is called 'weight', so edges weigh 1; --weight-column can name %s",
            " or ".join(map(repr, numeric)),
        )
    return None
