"""graphsub cluster: k clusters of least cut, actionable and within size bounds if asked."""

from __future__ import annotations

import logging
import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphsub.cli._shared import report as shared
from graphsub.cli._shared.input import Input, with_input
from graphsub.cli._shared.output import JsonFlag, number, print_json, progress_bar, say
from graphsub.cli._shared.request import (
    Effort,
    FullFlag,
    Grouping,
    KOption,
    PlotOption,
    ShareOption,
    Sizing,
)

if TYPE_CHECKING:
    from graphsub.functions.oracle import SetFunction
    from graphsub.partition.report import PartitionReport
    from graphsub.results import Partition

logger = logging.getLogger(__name__)

LOPSIDED = 0.9


@with_input
def command(
    source: Input,
    *,
    k: KOption,
    t: ShareOption = None,
    grouping: Grouping,
    sizing: Sizing,
    method: Annotated[
        str, typer.Option(help="auto, gsa, knapsack, lemma1 or exact.", metavar="M")
    ] = "auto",
    effort: Effort,
    output: Annotated[
        Path | None,
        typer.Option(
            "-o", "--output", help="Write the clusters: .csv, .part or .graphml.", metavar="OUT"
        ),
    ] = None,
    plot: PlotOption = None,
    full: FullFlag = False,
    json: JsonFlag = False,
) -> None:
    """Split a network into K clusters of least cut weight.

    With --groups and -t, one cluster holds the share T of some group. The least cut usually
    leaves one giant cluster: --imbalance, --min-size and --max-size give clusters of useful size.
    """
    import graphsub as gs
    from graphsub.formats.partitions import check_partition_path
    from graphsub.plotting.canvas import check_picture_path
    from graphsub.runtime import Deadline

    effort.limit_threads()
    if plot is not None:
        check_picture_path(plot)
    shared.spare_inputs(output, source.file, grouping.groups)
    f = source.function()
    if output is not None:
        check_partition_path(output, f)
    asked: dict[str, Any] = grouping.arguments(source, f) | {"t": t}
    sizes = sizing.arguments()
    grouped, time_limit, seed = grouping.groups is not None, effort.time_limit, effort.seed

    deadline = Deadline(time_limit)
    result = _solve("clustering", f, k, method, time_limit, seed=seed, **asked, **sizes)
    if output is not None:
        gs.write_partition(output, f, result)
    free = None
    if grouped and not deadline.passed:
        rest = None if time_limit is None else deadline.remaining
        # By the same method, or the price would include the difference between two methods.
        plain = "knapsack" if method == "lemma1" else method
        free = _solve("pricing the constraint", f, result.k, plain, rest, seed=seed, **sizes)
    report = gs.partition_report(f, result, **asked, **sizes, unconstrained=free)
    if plot is not None:
        gs.plot_partition(f, result, **asked, path=plot)

    if json:
        print_json(_fields(f, result, report))
    else:
        doubled = shared.is_doubled(f, result.k)
        shared.print_heading(f, report, f", {_verdict(result, doubled=doubled)}")
        if sizing.bounded and not result.optimal:
            say("With size bounds the search is a heuristic: it has no approximation guarantee")
        shared.print_witness(report, grouping.group, grouping.min_group_size)
        if grouped:
            say(_price(report, doubled=doubled))
        shared.print_tables(report, full=full)
    _advise(report, sizing, named=grouping.group is not None)


def _solve(
    title: str, f: SetFunction, k: int, method: str, time_limit: float | None, **request: Any
) -> Partition:
    from graphsub.partition.cluster import cluster

    with progress_bar(title) as progress:
        return cluster(f, k, method=method, time_limit=time_limit, progress=progress, **request)


def _fields(f: SetFunction, result: Partition, report: PartitionReport) -> dict[str, Any]:
    fields = shared.report_fields(f, report)
    for name in "lower_bound", "cut_weight_bound", "gap", "optimal", "method":
        fields[name] = getattr(result, name)
    for name in "unconstrained_value", "unconstrained_cut_weight", "constraint_cost":
        fields[name] = getattr(report, name)
    return fields


def _verdict(result: Partition, *, doubled: bool) -> str:
    """Return the gap in words."""
    if result.optimal:
        return "proved optimal"
    bound = result.lower_bound
    if bound <= 0:
        return "not proved optimal (no lower bound above 0 is known)"
    ratio = result.value / bound
    if doubled:
        bound /= 2
    if ratio > 3:
        return f"not proved optimal (the optimum is at least {number(bound)})"
    # Rounded up, so that "at most" stays true.
    excess = math.ceil(1000 * (ratio - 1) - 1e-9) / 10
    return f"at most {max(excess, 0.1):g}% above the optimum (which is at least {number(bound)})"


def _price(report: PartitionReport, *, doubled: bool) -> str:
    """Return in words what the group constraint cost."""
    free, cost = report.unconstrained_value, report.constraint_cost
    if free is None or cost is None:
        return "The time limit left no time to measure what the group constraint cost"
    if cost == 0:
        return "The group constraint cost nothing: no cheaper partition was found without it"
    value, measure = report.value, "value" if report.cut_weight is None else "a sum of cuts of"
    if doubled:
        value, free, measure = value / 2, free / 2, "cut weight"
    relative = f" ({cost:.1%})" if math.isfinite(cost) else ""
    return (
        f"The group constraint cost {number(value - free)}{relative}: "
        f"the best partition found without it has {measure} {number(free)}"
    )


def _advise(report: PartitionReport, sizing: Sizing, *, named: bool) -> None:
    from graphsub.names import label_text
    from graphsub.partition.report import percent

    largest = report.sizes.max() / report.sizes.sum()
    if not sizing.bounded and report.k > 1 and largest > LOPSIDED:
        advice = "for clusters of useful size, add --imbalance 0.1 or --min-size N"
        if report.cut_weight is None:
            advice = "--imbalance and --min-size prevent that, but only on graphs and hypergraphs"
        logger.warning("one cluster holds %s of the vertices; %s", percent(largest), advice)
    # Other partitioners take 3 for 3%.
    if 1 <= (eps := sizing.imbalance or 0) < math.inf:
        logger.warning(
            "--imbalance %g allows clusters of %g times the even size; 3%% is 0.03", eps, 1 + eps
        )
    if report.actionable and not named:
        size = report.group_sizes[report.groups.index(report.group)]
        if size == 1:
            logger.warning(
                "group %s has one member, so any partition is actionable; "
                "--min-group-size or --group asks for more",
                label_text(report.group),
            )
