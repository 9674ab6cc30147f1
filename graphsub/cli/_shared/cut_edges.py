"""A cut's edges on the command line: the option that saves them, and their listing."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from graphsub.cli._shared.output import number, say
from graphsub.cli._shared.report import spare_inputs
from graphsub.errors import InputError

if TYPE_CHECKING:
    from graphsub.results import CutEdge

_SHOWN = 20

EdgesOption = Annotated[
    Path | None, typer.Option(help="Write the cut's edges, as .csv or .tsv.", metavar="OUT")
]


def check_edges_path(path: Path | None, file: str | Path, output: Path | None) -> None:
    """Refuse before the work a `path` that cannot be written, or is the input or the `output`."""
    from graphsub.formats.tables.writing import check_table_path

    if path is not None:
        spare_inputs(path, file)
        check_table_path(path)
        if output is not None and path.resolve() == output.resolve():
            raise InputError(f"--edges and -o both name {path}; give each a file of its own")


def say_edges(edges: Sequence[CutEdge], directed: bool = False) -> None:
    """List the first of a cut's edges."""
    for tail, head, weight in edges[:_SHOWN]:
        say(f"  {tail} {'->' if directed else '--'} {head}  {number(weight)}")
    if len(edges) > _SHOWN:
        say(f"  and {len(edges) - _SHOWN:,} more; --edges writes them all")
