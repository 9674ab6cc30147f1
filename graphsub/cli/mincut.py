"""``graphsub mincut``."""

from pathlib import Path
from typing import Annotated

import typer

from graphsub.cli._shared.input import Input, with_input
from graphsub.cli._shared.output import JsonFlag, number, print_json, say, side_text
from graphsub.cli._shared.report import spare_inputs
from graphsub.errors import InputError


@with_input
def command(
    source: Input,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="Write each vertex's side, 1 for the smaller, as .csv, .part or .graphml.",
            metavar="OUT",
        ),
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Find a minimum cut of a graph or hypergraph, or the most independent split of variables."""
    from graphsub.formats.partitions import check_partition_path, write_partition
    from graphsub.functions.oracle import as_mask
    from graphsub.symmetric.queyranne import queyranne

    spare_inputs(output, source.file)
    f = source.function()
    if f.n < 2:
        raise InputError(f"a cut needs at least 2 vertices, and {source.file} gives {f.n}")
    if output is not None:
        check_partition_path(output, f)
    cut = queyranne(f)
    if output is not None:
        write_partition(output, f, as_mask(f.n, cut.subset))
    m = getattr(f, "m", None)
    if json:
        print_json({"n": f.n, "m": m, "value": cut.value, "side": cut.names})
        return

    if m is None:
        say(f"{f.n:,} variables")
        say(f"least mutual information: {number(cut.value)} nats")
    else:
        say(f"{f.n:,} vertices, {m:,} {'hyperedges' if f._largest_edge > 2 else 'edges'}")
        say(f"minimum cut: {number(cut.value)}")
    say(f"smaller side, {side_text(cut.names, f.n)}")
    if m is not None and cut.value == 0 and not source.largest_component and source.core is None:
        say("note: no weight joins the sides; --largest-component cuts the main part", err=True)
    if output is not None:
        say(f"wrote {output}", err=True)
