"""``graphsub coopcut``."""

from pathlib import Path
from typing import Annotated

import typer

from graphsub.cli._shared.cooperative import MethodOption, proof, search_progress
from graphsub.cli._shared.cut_edges import EdgesOption, check_edges_path, say_edges
from graphsub.cli._shared.input import Input, with_input
from graphsub.cli._shared.output import (
    JsonFlag,
    SeedOption,
    TimeLimitOption,
    number,
    print_json,
    say,
    side_text,
)
from graphsub.cli._shared.report import spare_inputs
from graphsub.errors import InputError


@with_input
def command(
    graph: Input,
    source: Annotated[
        str | None, typer.Option("--source", "-s", help="A vertex in the set.", metavar="NAME")
    ] = None,
    target: Annotated[
        str | None,
        typer.Option(
            "--target", "-t", help="A vertex outside it. Without both: any cut.", metavar="NAME"
        ),
    ] = None,
    classes: Annotated[
        str | None,
        typer.Option(help="The edge attribute or column of classes [class].", metavar="NAME"),
    ] = None,
    concave: Annotated[
        str | None,
        typer.Option(
            help="What a class pays: sqrt, log1p, two-piece:THETA:ALPHA or labels. "
            "By default the edges' attribute 'concave', or else sqrt.",
            metavar="SHAPE",
        ),
    ] = None,
    directed: Annotated[
        bool | None,
        typer.Option(
            "--directed/--undirected",
            help="Count only the arcs that leave the set. By default the file decides.",
            show_default=False,
        ),
    ] = None,
    method: MethodOption = "auto",
    gradient: Annotated[
        str | None, typer.Option(help="Of the descent: g1, g2, g3 or slopes.", metavar="NAME")
    ] = None,
    time_limit: TimeLimitOption = None,
    seed: SeedOption = 0,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="Write each vertex's side, 1 for the set, as .csv or .part.",
            metavar="OUT",
        ),
    ] = None,
    edges: EdgesOption = None,
    json: JsonFlag = False,
) -> None:
    """Find the cheapest cut when the edges of a class share a discount."""
    from graphsub.cooperative.cooperative_cut import cooperative_cut
    from graphsub.formats.graphs.cooperative import cooperative_from_listed, find_terminals
    from graphsub.formats.partitions import check_partition_path, write_cut_edges, write_partition
    from graphsub.functions.oracle import as_mask

    if graph.repeats != "auto":
        raise InputError("a cooperative cut keeps every listed edge; leave out --repeats")
    check_edges_path(edges, graph.file, output)
    listed = graph.listed()
    f = cooperative_from_listed(listed, classes, concave, directed)
    ends = [f.names[end] for end in find_terminals(listed, source, target) or ()]
    spare_inputs(output, graph.file)
    if output is not None:
        check_partition_path(output, f)
    with search_progress() as progress:
        cut = cooperative_cut(
            f,
            *ends,
            method=method,
            gradient=gradient,
            time_limit=time_limit,
            seed=seed,
            progress=progress,
        )
    if output is not None:
        write_partition(output, f, as_mask(f.n, cut.subset))
        say(f"wrote {output}", err=True)
    cut_edges, named = cut.cut_edges or [], ends or [None, None]
    if edges is not None:
        write_cut_edges(edges, cut_edges)
        say(f"wrote {edges}", err=True)
    if json:
        problem = {"n": f.n, "m": f.m, "directed": f.directed, "method": method}
        fields = "value", "lower_bound", "gap", "optimal", "history"
        answer = {field: getattr(cut, field) for field in fields}
        sets = {"source": named[0], "target": named[1], "side": cut.names}
        print_json(
            problem | answer | sets | {"edges": cut_edges, "cut_edges": f.cut_edges(cut.subset)}
        )
        return

    kind = "arcs" if f.directed else "edges"
    between = f"from {named[0]} to {named[1]}" if ends else "(global)"
    say(f"{f.n:,} vertices, {f.m:,} {kind}")
    say(f"cooperative cut {between}: {number(cut.value)}, {proof(cut.gap, cut.lower_bound)}")
    say(f"{kind} cut: {len(cut_edges):,}")
    say_edges(cut_edges, f.directed)
    say(f"side, {side_text(cut.names, f.n)}")
