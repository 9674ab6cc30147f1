"""The options that `cluster`, `sweep` and `verify` share. `with_input` expands the dataclasses."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphsub.cli._shared.input import Input
from graphsub.cli._shared.output import SeedOption, ThreadsOption, TimeLimitOption, option
from graphsub.cli._shared.report import MOST_ROWS

if TYPE_CHECKING:
    from graphsub.functions.oracle import SetFunction


KOption = Annotated[int, option("The number of clusters.", "K", "-k")]
ShareOption = Annotated[
    float | None, option("The share of a group that one cluster must hold, 0 to 1.", "T", "-t")
]
PlotOption = Annotated[Path | None, option("Draw the clusters, as .png, .svg or .pdf.", "PNG")]
FullFlag = Annotated[bool, typer.Option("--full", help=f"List more than {MOST_ROWS} rows.")]


@dataclass(frozen=True)
class Grouping:
    """Where the groups come from, and which of them count."""

    groups: Annotated[
        str | None,
        option("A file of groups, or vertex attributes joined by commas.", "FILE_OR_ATTRIBUTE"),
    ] = None
    group: Annotated[str | None, option("Only this group counts; by default any.", "NAME")] = None
    group_column: Annotated[
        list[str] | None, option("The column of the groups file; repeat it to combine.", "NAME")
    ] = None
    min_group_size: Annotated[int, option("Only groups of N or more members count.", "N")] = 1

    def arguments(self, source: Input, f: SetFunction) -> dict[str, Any]:
        """Read the groups, and return the library's keyword arguments."""
        groups = source.groups(f, self.groups, self.group_column)
        return {"groups": groups, "group": self.group, "min_group_size": self.min_group_size}


@dataclass(frozen=True)
class Sizing:
    """The bounds on the size of clusters."""

    imbalance: Annotated[
        float | None, option("Cap clusters at 1 + EPS times the even size: 0.03 is 3%.", "EPS")
    ] = None
    min_size: Annotated[float | None, option("The least size of a cluster.", "N")] = None
    max_size: Annotated[float | None, option("The greatest size of a cluster.", "N")] = None
    vertex_weights: Annotated[
        str | None,
        option("Count this vertex attribute as size; in METIS files it is weight.", "ATTRIBUTE"),
    ] = None

    @property
    def bounded(self) -> bool:
        return (self.imbalance, self.min_size, self.max_size) != (None, None, None)

    def arguments(self) -> dict[str, Any]:
        """Return the library's keyword arguments."""
        return asdict(self)


@dataclass(frozen=True)
class Effort:
    """How long a search may run, from which seed, and on how many threads."""

    time_limit: TimeLimitOption = None
    seed: SeedOption = 0
    threads: ThreadsOption = None

    def limit_threads(self) -> None:
        from graphsub.runtime import set_threads

        if self.threads is not None:
            set_threads(self.threads)
