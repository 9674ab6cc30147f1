"""SIF: a vertex, a relation and the vertices so related, on each line."""

import numpy as np

from graphsub.formats.files import PathLike
from graphsub.formats.graphs.pajek import chosen_relations
from graphsub.formats.options import Options
from graphsub.formats.tables.ends import number_ends
from graphsub.formats.tables.fields import EMPTY, Column
from graphsub.formats.tables.splitting import split_table
from graphsub.graphs.edge_list import EdgeList


def read_sif(path: PathLike, text: str, options: Options) -> EdgeList:
    """Read interactions. Names may hold blanks if the file has tabs."""
    rows = split_table(
        path, text, options.separator or ("tab" if "\t" in text.strip() else "space")
    )
    rows.require(rows.widths != 2, "expected a vertex, a relation and further vertices")
    # A vertex alone on its line stands as a loop until the names are numbered.
    counts = np.maximum(rows.widths - 2, 1)
    row = np.repeat(np.arange(len(rows)), counts)
    linked = rows.widths[row] > 1
    place = (np.arange(len(row)) - np.repeat(np.cumsum(counts) - counts, counts) + 2) * linked
    rows = rows[row]
    tails, heads = rows.column(0), Column(rows, rows.codes[rows.first + place])
    rows.require((tails.codes != EMPTY) & (heads.codes != EMPTY), "expected the name of a vertex")
    edges, names = number_ends(tails, heads)
    kinds = rows.column(1).texts()
    listed = EdgeList(len(names), edges, None, names, edge_attributes={"interaction": kinds})
    known = {kind: kind for kind in kinds if kind}
    kept = chosen_relations(path, known, options.relation or "sum")
    return listed.select(np.flatnonzero([kind in kept for kind in kinds]))
