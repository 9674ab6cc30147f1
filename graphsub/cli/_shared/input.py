"""The argument and options of every command that reads a graph."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphsub.cli._shared.output import option
from graphsub.errors import InputError

if TYPE_CHECKING:
    from graphsub.constraints.groups import GroupsLike
    from graphsub.functions.oracle import SetFunction
    from graphsub.graphs.edge_list import EdgeList

FORMATS = (
    "edgelist, csv, tsv, konect, metis, hmetis, mtx, dimacs, gml, graphml, pajek, "
    "or for a table of samples gaussian or discrete"
)


@dataclass(frozen=True)
class Input:
    """A file, and how to read it."""

    file: Annotated[Path, typer.Argument(help="A graph, hypergraph or data table.", metavar="FILE")]
    format: Annotated[str | None, option(f"Overrides the extension: {FORMATS}.", "NAME")] = None
    unweighted: Annotated[bool, typer.Option("--unweighted", help="Ignore weights.")] = False
    absolute: Annotated[
        bool, typer.Option("--absolute", help="Use the weights' absolute values.")
    ] = False
    largest_component: Annotated[
        bool, typer.Option("--largest-component", help="Keep only the largest component.")
    ] = False
    core: Annotated[int | None, option("Keep only the K-core's largest component.", "K")] = None
    repeats: Annotated[str, option("Pairs listed again: auto, sum or once.", "RULE")] = "auto"
    encoding: Annotated[str | None, option("Of the text, if not UTF-8.", "NAME")] = None
    separator: Annotated[
        str | None, option("Of a table: comma, semicolon, tab, bar or space.", "NAME")
    ] = None
    header: Annotated[
        bool | None,
        typer.Option(
            "--header/--no-header", help="Whether a table's first row is one.", show_default=False
        ),
    ] = None
    source_column: Annotated[
        str | None, option("Of an edge's first end, by title or number from 1.", "NAME")
    ] = None
    target_column: Annotated[str | None, option("Of an edge's second end.", "NAME")] = None
    weight_column: Annotated[
        str | None, option("The column or edge attribute of the weights.", "NAME")
    ] = None
    columns: Annotated[str | None, option("The variables of a data table.", "A,B,...")] = None
    shrinkage: Annotated[
        float | None, option("For --format gaussian: shrink the covariance, 0 to 1.", "S")
    ] = None

    def _options(self, *left_out: str) -> dict[str, Any]:
        names = (field.name for field in fields(self) if field.name not in ("file", *left_out))
        return {name: getattr(self, name) for name in names}

    def function(self) -> SetFunction:
        """Read the file as a cut function or mutual information, with names and attributes."""
        from graphsub.formats.reading import read_function

        return read_function(self.file, **self._options())

    def listed(self) -> EdgeList:
        """Read the file's edges as they are listed, with loops, repeats and attributes."""
        from graphsub.formats.reading import read_edges

        return read_edges(self.file, **self._options("repeats"))

    def groups(
        self,
        f: SetFunction,
        groups: str | Path | None,
        column: str | Sequence[str] | None = None,
    ) -> GroupsLike | None:
        """Return what `cluster` takes, for a file or for attributes joined by commas."""
        if groups is None:
            if column:
                raise InputError("--group-column names a column of the file given with --groups")
            return None
        text = str(groups)
        attributes = [text] if text in f._attributes else [part.strip() for part in text.split(",")]
        if not column and all(name in f._attributes for name in attributes):
            return attributes[0] if len(attributes) == 1 else attributes
        if not Path(text).exists():
            known = ", ".join(map(repr, f._attributes)) or "none"
            raise InputError(
                f"--groups {text!r} is neither a file nor a vertex attribute; "
                f"the attributes of {self.file} are: {known}"
            )
        from graphsub.formats.tables.groups import LabelCountError, read_groups

        read = functools.partial(read_groups, text, column or None, encoding=self.encoding)
        try:
            return read(names=f.names)
        except LabelCountError:
            if not self.largest_component and self.core is None:
                raise
        # With one label a line, the vertices that were dropped have their lines too.
        return read(names=replace(self, largest_component=False, core=None).function().names)


def with_input(command: Callable[..., None]) -> Callable[..., None]:
    """Replace each dataclass parameter of `command` by its fields. The first must be an `Input`."""
    own = inspect.signature(command, eval_str=True).parameters
    bundles: dict[str, Any] = {
        name: item.annotation for name, item in own.items() if is_dataclass(item.annotation)
    }

    def expanded(name: str) -> list[inspect.Parameter]:
        if name not in bundles:
            return [own[name]]
        return list(inspect.signature(bundles[name], eval_str=True).parameters.values())

    (file, *reading), *others = map(expanded, own)
    parameters = [item.replace(kind=item.KEYWORD_ONLY) for item in chain([file], *others, reading)]

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        for name, bundle in bundles.items():
            values = {field.name: arguments.pop(field.name) for field in fields(bundle)}
            arguments[name] = bundle(**values)
        command(**arguments)

    vars(run)["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {item.name: item.annotation for item in parameters}
    return run
