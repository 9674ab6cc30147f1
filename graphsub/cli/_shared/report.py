"""The report that `cluster` and `verify` share."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphsub.cli._shared.output import number, print_table, say
from graphsub.errors import InputError

if TYPE_CHECKING:
    from graphsub.functions.oracle import SetFunction
    from graphsub.partition.report import PartitionReport

MOST_ROWS = 50
MOST_COLUMNS = 16


def spare_inputs(output: Path | None, *inputs: str | Path | None) -> None:
    """Refuse an `output` that would replace one of the `inputs`."""
    if output is not None and output.exists():
        for given in inputs:
            if given is not None and Path(given).exists() and output.samefile(given):
                raise InputError(f"{output} is an input of this run; write to another file")


def report_fields(f: SetFunction, report: PartitionReport) -> dict[str, Any]:
    """Return the report as `--json` prints it."""
    fields: dict[str, Any] = {"n": f.n, "m": getattr(f, "m", None)}
    names = "k sizes value cut_weight cuts conductances weights imbalance within_bounds"
    for name in *names.split(), "t", "actionable", "group", "cluster", "share":
        fields[name] = getattr(report, name)
    fields["groups"] = [
        {
            "group": group,
            "size": report.group_sizes[row],
            "shares": report.shares[row],
            "reaches": None if report.reaches is None else report.reaches[row],
        }
        for row, group in enumerate(report.groups)
    ]
    return fields


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Return "1 cluster" or "2 clusters"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def is_doubled(f: SetFunction, k: int) -> bool:
    """Whether every partition's value is twice its cut weight, which people are shown instead.

    It must hold for all: a bound on the value says less about hyperedges that meet more clusters.
    """
    return hasattr(f, "m") and min(k, f._largest_edge) <= 2


def print_heading(f: SetFunction, report: PartitionReport, verdict: str = "") -> None:
    """Print what was clustered, and at what cost."""
    from graphsub.functions.hypergraph import HypergraphCut

    clusters = counted(report.k, "cluster")
    if report.cut_weight is None:
        say(f"{clusters} of {counted(f.n, 'element')}")
        say(f"Value {number(report.value)}, the sum over the clusters{verdict}")
        return
    edges = counted(vars(f)["m"], "hyperedge" if isinstance(f, HypergraphCut) else "edge")
    say(f"{clusters} of {counted(f.n, 'vertex', 'vertices')} and {edges}")
    objective = ""
    if not is_doubled(f, report.k):
        objective = f"; sum of the clusters' cuts {number(report.value)}"
    say(f"Cut weight {number(report.cut_weight)}{objective}{verdict}")


def print_witness(report: PartitionReport, group: str | None, min_group_size: int) -> None:
    """Print which group sits in which cluster with what share, or that none does."""
    from graphsub.names import label_text
    from graphsub.partition.report import percent

    if report.actionable:
        size = int(report.group_sizes[report.groups.index(report.group)])
        share = report.share or 0.0
        say(
            f"Actionable at t = {report.t:g}: cluster {report.cluster} holds {percent(share)} of "
            f"group {label_text(report.group)} ({round(share * size):,} of {size:,})"
        )
    elif report.t is not None:
        which = "any group" if group is None else f"group {group}"
        if group is None and min_group_size > 1:
            which += f" of {min_group_size} or more"
        say(f"Not actionable at t = {report.t:g}: no cluster holds that share of {which}")


def print_tables(report: PartitionReport, *, full: bool) -> None:
    """Print the clusters, and the share of each group in each."""
    from graphsub.partition.report import percent

    columns: dict[str, list[str]] = {
        "cluster": [str(cluster) for cluster in report.clusters],
        "size": [number(size) for size in report.sizes],
    }
    if report.weights is not None:
        columns["weight"] = [number(weight) for weight in report.weights]
    columns["value" if report.cut_weight is None else "cut"] = [number(x) for x in report.cuts]
    if report.conductances is not None:
        columns["conductance"] = [f"{x:.3g}" if x >= 0 else "-" for x in report.conductances]
    say()
    rows = list(zip(*columns.values(), strict=True))
    print_table(list(columns), rows if full else rows[:MOST_ROWS])
    if not full and report.k > MOST_ROWS:
        say(f"and {report.k - MOST_ROWS:,} more clusters, which --full lists")
    say(f"Imbalance {percent(report.imbalance)}: the largest cluster against an even split")
    if report.groups:
        say()
        _print_shares(report, full=full)


def _print_shares(report: PartitionReport, *, full: bool) -> None:
    import numpy as np

    from graphsub.names import label_text
    from graphsub.partition.report import percent

    count = len(report.groups)
    reaches = np.zeros(count, np.bool_) if report.reaches is None else report.reaches
    chosen = np.array([group == report.group for group in report.groups])
    shown = np.sort(np.lexsort((~reaches, ~chosen))[: None if full else MOST_ROWS])
    wide = report.k > MOST_COLUMNS
    rows = []
    for row in shown.tolist():
        shares = report.shares[row]
        if wide:
            best = np.argsort(-shares, kind="stable")[: None if full else 4]
            cells = [
                ", ".join(
                    f"{percent(shares[c])} in {report.clusters[c]}" for c in best if shares[c]
                )
            ]
        else:
            cells = [percent(share) if share else "." for share in shares]
        name, size = label_text(report.groups[row]), number(report.group_sizes[row])
        rows.append(["*" if reaches[row] else "", name, size, *cells])
    marks = "" if report.t is None else f"; * reaches t ({reaches.sum():,} of {count:,} groups)"
    say(f"Share of each group by cluster{marks}")
    header = ["largest shares"] if wide else [str(cluster) for cluster in report.clusters]
    print_table(["", "group", "size", *header], rows, left=(1, 3) if wide else (1,))
    if len(shown) < count:
        say(f"and {count - len(shown):,} more groups, which --full lists")
