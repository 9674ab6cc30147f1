"""graphsub verify: score a partition file from any tool."""

from pathlib import Path
from typing import Annotated, Any

import typer

from graphsub.cli._shared import report as shared
from graphsub.cli._shared.input import Input, with_input
from graphsub.cli._shared.output import JsonFlag, print_json, say
from graphsub.cli._shared.request import FullFlag, Grouping, PlotOption, ShareOption, Sizing


@with_input
def command(
    source: Input,
    partition: Annotated[
        Path,
        typer.Argument(help="vertex,cluster rows, or one label a line.", metavar="PARTITION"),
    ],
    *,
    t: ShareOption = None,
    grouping: Grouping,
    sizing: Sizing,
    cluster_column: Annotated[
        str | None, typer.Option(help="The column or attribute of the clusters.", metavar="NAME")
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit with 1 if -t or a size bound is not met.")
    ] = False,
    plot: PlotOption = None,
    full: FullFlag = False,
    json: JsonFlag = False,
) -> None:
    """Score a partition from any tool: its cut, its balance, and whether it is actionable."""
    import graphsub as gs
    from graphsub.plotting.canvas import check_picture_path

    if plot is not None:
        check_picture_path(plot)
    f = source.function()
    labels = gs.read_partition(partition, f, column=cluster_column, encoding=source.encoding)
    asked: dict[str, Any] = grouping.arguments(source, f) | {"t": t}
    report = gs.partition_report(f, labels, **asked, **sizing.arguments())
    if plot is not None:
        gs.plot_partition(f, labels, **asked, path=plot)
    if json:
        print_json(shared.report_fields(f, report))
    else:
        shared.print_heading(f, report)
        if report.within_bounds is not None:
            say(f"The size bounds {'hold' if report.within_bounds else 'are broken'}")
        shared.print_witness(report, grouping.group, grouping.min_group_size)
        shared.print_tables(report, full=full)
    if strict and False in (report.actionable, report.within_bounds):
        raise typer.Exit(1)
