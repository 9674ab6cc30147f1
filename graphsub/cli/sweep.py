"""graphsub sweep: what each level of actionability costs, and for which group."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from graphsub.cli._shared import report as shared
from graphsub.cli._shared.input import Input, with_input
from graphsub.cli._shared.output import JsonFlag, number, print_json, print_table, progress_bar, say
from graphsub.cli._shared.request import Effort, Grouping, KOption, Sizing
from graphsub.errors import InputError

if TYPE_CHECKING:
    from graphsub.results import Partition

FIELDS = (
    *("value", "lower_bound", "cut_weight", "cut_weight_bound", "gap", "optimal"),
    *("group", "cluster", "share", "sizes"),
)


@with_input
def command(
    source: Input,
    *,
    k: KOption,
    shares: Annotated[
        list[str] | None,
        typer.Option("-t", help="Shares, such as 0.5,0.9; by default 0,0.1,...,1.", metavar="T,T"),
    ] = None,
    grouping: Grouping,
    sizing: Sizing,
    method: Annotated[
        str, typer.Option(help="auto, gsa, knapsack or exact.", metavar="M")
    ] = "auto",
    effort: Effort,
    json: JsonFlag = False,
) -> None:
    """Show what each level of actionability costs, and for which group.

    For each share T, find K clusters of which one holds that share of some group in --groups.
    """
    from graphsub.partition.sweep import LEVELS, sweep

    if grouping.groups is None:
        raise InputError("a sweep over t needs --groups: a file of groups, or a vertex attribute")
    effort.limit_threads()
    levels = _parsed(shares) if shares else LEVELS
    f = source.function()
    asked = grouping.arguments(source, f) | sizing.arguments()
    asked.update(method=method, time_limit=effort.time_limit, seed=effort.seed)
    with progress_bar("sweeping") as progress:
        found = sweep(f, k, ts=levels, progress=progress, **asked)
    unmet = [t for t in levels if t not in found]
    if json:
        rows = [{"t": t, **{name: getattr(p, name) for name in FIELDS}} for t, p in found.items()]
        print_json({"n": f.n, "m": getattr(f, "m", None), "k": k, "levels": rows, "unmet": unmet})
    else:
        _print_levels(found, unmet, doubled=shared.is_doubled(f, k))


def _parsed(shares: list[str]) -> tuple[float, ...]:
    text = ",".join(shares)
    try:
        return tuple(sorted({float(share) for share in text.split(",")}))
    except ValueError:
        raise InputError(
            f"-t takes shares joined by commas, such as 0.5,0.9, got {text!r}"
        ) from None


def _print_levels(found: dict[float, Partition], unmet: list[float], *, doubled: bool) -> None:
    from graphsub.names import label_text
    from graphsub.partition.report import percent

    lowest, first = next(iter(found.items()))
    scale = 0.5 if doubled else 1.0
    rows = [
        [
            f"{t:g}",
            number(scale * partition.value),
            number(scale * (partition.value - first.value)),
            number(scale * partition.lower_bound),
            "optimal" if partition.optimal else percent(partition.gap),
            label_text(partition.group),
            percent(partition.share or 0.0),
        ]
        for t, partition in found.items()
    ]
    rows += [[f"{t:g}", "no partition"] for t in unmet]
    say(f"{shared.counted(first.k, 'cluster')}; extra is the cost above that of t = {lowest:g}")
    header = ["t", "cut weight" if doubled else "value", "extra", "bound", "gap", "group", "share"]
    print_table(header, rows, left=(5,))
