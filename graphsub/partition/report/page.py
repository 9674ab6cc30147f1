"""A page of lines and tables, and its two renderings. Users' text stays text in both."""

import html
import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from graphsub.names import visible
from graphsub.results import html_table


class Table(NamedTuple):
    """The columns in `left` are flush left, and the others flush right. Rows may end early."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    left: Collection[int] = ()


Block = str | Table


def as_lines(page: Iterable[Block]) -> Iterator[str]:
    """Yield the lines of `page`, none of which holds a line break or a control character.

    >>> list(as_lines(["a\\nb", Table(["name", "n"], [["x", "10"]], left=[0])]))
    ['a\\\\nb', 'name   n', 'x     10']
    """
    for block in page:
        if isinstance(block, str):
            yield visible(block)
            continue
        rows = [[visible(cell) for cell in row] for row in (block.header, *block.rows)]
        widths = [
            max(cell_len(row[column]) for row in rows if column < len(row))
            for column in range(len(block.header))
        ]
        for row in rows:
            blanks = (
                " " * (width - cell_len(cell)) for width, cell in zip(widths, row, strict=False)
            )
            yield "  ".join(
                cell + blank if column in block.left else blank + cell
                for column, (cell, blank) in enumerate(zip(row, blanks, strict=True))
            ).rstrip()


def as_html(page: Iterable[Block]) -> str:
    """Return `page` for a notebook."""
    parts = (
        f"<div>{html_text(block) or '<br>'}</div>"
        if isinstance(block, str)
        else html_table(block.header, block.rows)
        for block in page
    )
    return f"<div>{''.join(parts)}</div>"


def html_text(text: str) -> str:
    # A notebook would typeset what stands between two dollar signs.
    return html.escape(visible(text)).replace("$", "<span>$</span>")


def figure(value: float, digits: int = 6) -> str:
    """Return a number for people: whole ones in full, and others to so many `digits`."""
    whole = float(value).is_integer() or abs(value) >= 10**digits
    return f"{value + 0.0:,.0f}" if whole and abs(value) < 1e19 else f"{value:,.{digits}g}"


def percent(share: float) -> str:
    """Return a share for people, rounded down so that it never seems to reach what it does not."""
    return "<0.1%" if 0 < share < 0.001 else f"{math.floor(1000 * share + 1e-9) / 10:g}%"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Return "1 cluster" or "2 clusters"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
