"""The counts in a file's header, against the limits and against what follows."""

import numpy as np

from graphsub.errors import warn
from graphsub.formats.files import PathLike, refusal, shown
from graphsub.formats.tables.fields import Fields
from graphsub.graphs.edge_list import EdgeList
from graphsub.graphs.listing import MAX_EDGES, MAX_VERTICES

# A header may claim this many vertices beyond what its file could mention.
MAX_UNLISTED_VERTICES = 10_000_000


def split_header(fields: Fields, form: str, most: int) -> tuple[Fields, Fields]:
    """Return the first row that is not blank, which holds 2 to `most` numbers, and the rest."""
    if not fields.widths.any():
        raise fields.fault(0, f"the file is empty; expected the header '{form}'")
    at = int((fields.widths > 0).argmax())
    header, words = fields[at : at + 1], fields.row(at)
    if not 2 <= len(words) <= most or not all(word.isdecimal() for word in words):
        raise header.fault(0, f"expected the header '{form}', found {shown(' '.join(words))}")
    return header, fields[at + 1 :]


def check_claim(header: Fields, size: int, n: int, m: int, item: str = "edges") -> None:
    """Refuse a header that claims more than the limits, or than `size` characters can hold."""
    if n > MAX_VERTICES or m > MAX_EDGES:
        fault = f"past the limit of {MAX_VERTICES:,} vertices and {MAX_EDGES:,} {item}"
    elif m > size or n > size + MAX_UNLISTED_VERTICES:
        fault = f"more than a file of {size:,} characters can hold"
    else:
        return
    raise header.fault(0, f"the header claims {n:,} vertices and {m:,} {item}, {fault}")


def check_count(rows: Fields, announced: int, items: str) -> None:
    """Refuse `rows` unless there are as many as the header announces."""
    if len(rows) != announced:
        relation = "fewer" if len(rows) < announced else "more"
        cause = f"{relation} {items} than the header announces: {len(rows):,} for {announced:,}"
        raise rows.fault(announced, cause)


def check_totals(path: PathLike, listed: EdgeList, line: int, n: int | None, m: int) -> None:
    """Refuse a list of edges that does not fit the counts in a comment, as SNAP and KONECT give."""
    rows = len(listed.edges)
    # Some files list each edge at both its ends, and count it once.
    if m != rows and not (m < rows and m == len(np.unique(np.sort(listed.edges), axis=0))):
        cause = f"the header counts {m:,} edges and the file lists {rows:,}"
    elif n is not None and n < listed.n:
        cause = f"the header counts {n:,} vertices and the file lists {listed.n:,}"
    else:
        if n is not None and n > listed.n:
            warn(f"{path} counts {n:,} vertices; the {n - listed.n:,} on no edge are left out")
        return
    raise refusal(path, line, f"{cause}; if it is complete, correct or delete that line")
