"""A picture of a partition: the network by cluster, beside the groups' shares."""

from __future__ import annotations

import os
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np

from graphsub.arrays import Ints, Mask
from graphsub.constraints.groups import GroupsLike, LabelsByPosition, number_groups
from graphsub.functions.cut import as_function
from graphsub.functions.oracle import SetFunction
from graphsub.names import label_text
from graphsub.partition.report import PartitionReport, numbered_clusters, partition_report, percent
from graphsub.plotting.canvas import check_picture_path, literal, new_figure, save_figure
from graphsub.plotting.network import MARK, cluster_colours, draw_clusters, draw_network, is_small
from graphsub.results import Partition

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# The heat map shows the largest groups and clusters, and always the actionable ones.
MOST_GROUPS, MOST_CLUSTERS = 25, 32


def plot_partition(
    f: Any,
    partition: Any,
    groups: GroupsLike | None = None,
    t: float | None = None,
    *,
    group: Hashable | None = None,
    min_group_size: int = 1,
    path: str | os.PathLike[str] | None = None,
) -> Figure:
    """Draw the network coloured by cluster, beside a heat map of each group's shares.

    The members of the actionable group are ringed, and every share that reaches `t` is framed.
    Past 2,000 vertices or 30,000 edges, each cluster is drawn as one disc.

    Parameters
    ----------
    f, partition, groups, t, group, min_group_size
        As in `partition_report`. The group to mark is by default the `Partition`'s own.
    path
        A .png, .svg or .pdf file to write.

    Returns
    -------
    A matplotlib figure, made without pyplot.
    """
    if path is not None:
        check_picture_path(path)
    f = as_function(f)
    if groups is not None:
        names, group_of = number_groups(f, groups)
        listed = (names[index] if index >= 0 else None for index in group_of.tolist())
        groups = LabelsByPosition(enumerate(listed))
        if group is None and isinstance(partition, Partition) and partition.group in names:
            t = partition.share if t is None else t
            group = partition.group if (partition.share or 0) >= (t or 0) else None
    report = partition_report(f, partition, groups, t, group=group, min_group_size=min_group_size)
    marked = np.zeros(f.n, np.bool_)
    if report.actionable:
        marked = group_of == names.index(report.group)
    figure = _draw(f, numbered_clusters(f, partition)[1], marked, report)
    if path is not None:
        save_figure(figure, path)
    return figure


def _draw(f: SetFunction, labels: Ints, marked: Mask, report: PartitionReport) -> Figure:
    table_width = 2.6 + 0.36 * min(report.k, 12) if report.groups else 0
    figure = new_figure(6.2 + table_width, 5.8)
    if report.groups:
        axes, table = figure.subplots(1, 2, width_ratios=[6.2, table_width - 1.2])
        _draw_shares(table, report)
    else:
        axes = figure.subplots()
    if is_small(f):
        handles = draw_network(axes, f, labels, marked, report)
    else:
        handles = draw_clusters(axes, f, labels, report)
    if handles:
        axes.legend(
            handles=handles,
            loc="upper center",
            bbox_to_anchor=(0.5, 0.0),
            ncols=4,
            frameon=False,
            fontsize=9,
        )
    axes.set_axis_off()
    figure.suptitle(_title(report))
    return figure


def _title(report: PartitionReport) -> str:
    name, cost = ("cut weight", report.cut_weight)
    if cost is None:
        name, cost = "value", report.value
    title = f"{report.k} cluster{'s' * (report.k > 1)}, {name} {cost:,.7g}"
    if report.actionable:
        group = literal(label_text(report.group), 30)
        return (
            f"{title}; cluster {report.cluster} holds {percent(report.share or 0)} of group {group}"
        )
    return title if report.t is None else f"{title}; not actionable at t = {report.t:g}"


def _draw_shares(axes: Axes, report: PartitionReport) -> None:
    from matplotlib.patches import Rectangle

    row = report.groups.index(report.group) if report.actionable else -1
    column = int(report.shares[row].argmax()) if report.actionable else -1
    rows = _largest(report.group_sizes, MOST_GROUPS, row)
    columns = _largest(report.sizes, MOST_CLUSTERS, column)
    shares = report.shares[np.ix_(rows, columns)]
    axes.set_box_aspect(
        min(0.9 * len(rows) / min(len(columns), 12), 1.3 if len(columns) > 6 else 2)
    )
    image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for (y, x), share in np.ndenumerate(shares):
        if len(columns) <= 12 and share > 0:
            colour = "white" if share > 0.55 else "black"
            text = "<1" if share < 0.01 else f"{int(100 * share + 1e-9)}"
            size = 8 if len(rows) > 8 else 11
            axes.text(x, y, text, ha="center", va="center", fontsize=size, color=colour)
        if report.t is not None and share >= report.t and share > 0:
            chosen = bool(rows[y] == row and columns[x] == column)
            style: dict[str, Any] = {
                "edgecolor": MARK if chosen else "orange",
                "zorder": 3 + chosen,
            }
            axes.add_patch(
                Rectangle((x - 0.5, y - 0.5), 1, 1, fill=False, lw=2, clip_on=False, **style)
            )
    names = [
        f"{literal(label_text(report.groups[i]), 20)} ({report.group_sizes[i]:,})" for i in rows
    ]
    axes.set_yticks(range(len(rows)), names, fontsize=8 if len(rows) > 8 else 10)
    numbers = [str(number) for number in report.clusters[columns]]
    axes.set_xticks(range(len(columns)), numbers, fontsize=6 if len(columns) > 16 else 10)
    for tick, colour in zip(
        axes.get_xticklabels(), cluster_colours(report.k)[columns], strict=True
    ):
        tick.set_bbox({"facecolor": tuple(colour), "edgecolor": "none", "pad": 1, "alpha": 0.7})
    axes.set_xlabel("cluster" + _shown(len(columns), report.k))
    axes.set_ylabel("group (members)" + _shown(len(rows), len(report.groups)))
    framed = "" if report.t is None else f"\nframed: at least t = {report.t:.3g}"
    axes.set_title(f"% of each group{framed}", fontsize=10)
    if len(columns) > 12:
        axes.figure.colorbar(image, ax=axes, shrink=0.5, format=lambda share, _: f"{share:.0%}")


def _largest(sizes: Ints, most: int, wanted: int) -> Ints:
    """Return, in order, the indices of the `most` largest, among them `wanted` unless it is -1."""
    ranks = np.lexsort((-sizes, np.arange(len(sizes)) != wanted))
    return np.sort(ranks[:most])


def _shown(shown: int, count: int) -> str:
    return "" if shown == count else f", {shown} of {count:,}"
