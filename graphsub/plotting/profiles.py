"""Performance profiles.

E. D. Dolan and J. J. Moré, "Benchmarking optimization software with performance profiles",
Math. Program. 91 (2002) 201-213.
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from graphsub.arrays import Floats
from graphsub.plotting.canvas import literal, new_figure, save_figure
from graphsub.rounding import ROUNDING

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

# Okabe and Ito's colours stay apart for colour-blind readers; dashes keep tied curves visible.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
DASHES = ("-", "--", "-.", ":")


def performance_ratios(costs: Floats) -> Floats:
    """Return each cost over the best in its row. A failure is ``inf``, before and after.

    Where the best is 0, nothing above it is within any factor of it.

    >>> performance_ratios(np.array([[2, 3, np.inf], [0, 0, 1]])).tolist()
    [[1.0, 1.5, inf], [1.0, 1.0, inf]]
    """
    best = costs.min(axis=1, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = np.where(best > 0, costs / best, np.inf)
    tied = (costs == best) | (ratios <= 1 + 1000 * ROUNDING)
    return np.where(np.isinf(costs), np.inf, np.where(tied, 1.0, ratios))


def plot_profiles(
    solvers: Sequence[str], measures: Mapping[str, Floats], path: str | os.PathLike[str]
) -> None:
    """Save a panel for each measure, given as ratios with a row a case and a column a solver."""
    figure = new_figure(5.0 * len(measures), 3.9 + 0.25 * -(-len(solvers) // 4))
    panels = figure.subplots(1, len(measures), sharey=True, squeeze=False)[0]
    for axes, (title, ratios) in zip(panels, measures.items(), strict=True):
        curves = _draw(axes, ratios)
        axes.set_title(title)
    panels[0].set_ylabel(f"share of the {len(ratios):,} cases")
    names = [literal(name, 30) for name in solvers]
    figure.legend(curves, names, loc="outside lower center", ncols=4, frameon=False, handlelength=3)
    save_figure(figure, path)


def _draw(axes: Axes, ratios: Floats) -> list[Line2D]:
    from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, PercentFormatter

    worst = float(ratios[np.isfinite(ratios)].max(initial=1.0))
    end = max(worst**1.06, 1.05)
    curves = []
    for index, column in enumerate(ratios.T):
        steps = np.unique(np.append(column[np.isfinite(column)], [1.0, end]))
        shares = np.searchsorted(np.sort(column), steps, side="right") / len(column)
        style = DASHES[index % len(DASHES)]
        colour, width = COLOURS[index % len(COLOURS)], 2.6 if index == 0 else 1.8
        curves += axes.step(steps, shares, where="post", ls=style, color=colour, lw=width)
    if end > 3:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if end < 300 else (1,)))
        axes.xaxis.set_minor_formatter(NullFormatter())
    axes.xaxis.set_major_formatter(FuncFormatter(lambda ratio, _: f"{ratio:g}"))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set(xlim=(1, end), ylim=(-0.02, 1.02), xlabel="within this factor of the best")
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    return curves
