"""Judge the runs against each other, and write the tables and the profiles."""

import logging
import math
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from graphsub.arrays import Floats
from graphsub.comparison.running.tasks import STATUSES, Question, Row, exceeds, failure
from graphsub.errors import InputError
from graphsub.formats.files import number_text, write_lines
from graphsub.formats.tables.writing import write_table
from graphsub.names import visible
from graphsub.plotting.profiles import performance_ratios, plot_profiles

logger = logging.getLogger(__name__)

CSV_NAME, MARKDOWN_NAME, PROFILES_NAME = "results.csv", "results.md", "profiles.png"
QUESTION = tuple(field.name for field in fields(Question))
COLUMNS = (
    *("instance", "solver", "status", "cut_weight", "seconds", *QUESTION, "seed", "n", "m"),
    *("cost", "claimed", "lower_bound", "optimum", "smallest", "largest", "balance", "witness"),
    *("share", "memory_mb", "message", "time_limit", "memory_limit", "threads", "sha256", "host"),
    *("versions", "finished", "format_version"),
)

Table = tuple[list[str], list[list[str]]]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The runs of a comparison.

    Attributes
    ----------
    rows
        One dict a run, with the columns of ``results.csv``. ``pandas.DataFrame`` takes the list.
    resumed
        How many of the runs were found in the output folder, and not run again.
    files
        The reports that were written.
    """

    rows: list[Row]
    resumed: int = 0
    files: tuple[Path, ...] = ()

    @property
    def summary(self) -> list[Row]:
        """One dict a solver: its runs by status, and how it stands to the best on each case.

        ``best`` counts the cases where no solver's cost is lower. ``cost_ratio`` and
        ``time_ratio`` are geometric means, over the cases that it solved, of its figure over the
        best solver's.
        """
        counts = Counter((row["solver"], row["status"]) for row in self.rows)
        costs, times = (ratios(self.rows, measure).T for measure in ("cost", "seconds"))
        return [
            {"solver": solver}
            | {status: counts[solver, status] for status in STATUSES}
            | {"best": int(np.count_nonzero(cost == 1))}
            | {
                "cost_ratio": _mean(cost[time < math.inf]),
                "time_ratio": _mean(time[time < math.inf]),
            }
            for solver, cost, time in zip(_solvers(self.rows), costs, times, strict=True)
        ]

    def __repr__(self) -> str:
        counts = Counter(row["status"] for row in self.rows)
        parts = (f"{status}={counts[status]}" for status in STATUSES if counts[status])
        return f"Comparison({', '.join(parts)})"


def judged(records: Iterable[Row]) -> list[Row]:
    """Return the records as rows, with each lower bound that a better answer disproves `wrong`."""
    rows = [{name: record.get(name) for name in COLUMNS} for record in records]
    for case in _grouped(rows, "instance", *QUESTION):
        costs = [row["cost"] for row in case if row["status"] == "ok"]
        best = min([*costs, math.inf if case[0]["optimum"] is None else case[0]["optimum"]])
        if case[0]["optimum"] is not None and exceeds(case[0]["optimum"], best):
            logger.warning("%s: an answer beats the optimum in the index", case[0]["instance"])
        for row in case:
            bound = row["lower_bound"]
            if row["status"] == "ok" and bound is not None and exceeds(bound, best):
                why = f"claims that nothing costs less than {bound:.12g}"
                row |= failure("wrong", f"{why}, but there is an answer of {best:.12g}")
    return rows


def ratios(rows: Sequence[Row], measure: str) -> Floats:
    """Return the ratios to the best, by case and solver. Each seed makes a case of its own.

    A case that no solver could even try, such as an unreadable file, is left out.
    """
    column = {solver: at for at, solver in enumerate(_solvers(rows))}
    cases = [
        case
        for case in _grouped(rows, "instance", *QUESTION, "seed")
        if any(row["status"] != "unsupported" and row["n"] is not None for row in case)
    ]
    figures = np.full((len(cases), len(column)), math.inf)
    for figure, case in zip(figures, cases, strict=True):
        for row in case:
            if row["status"] == "ok":
                figure[column[row["solver"]]] = row[measure]
    return performance_ratios(figures)


def case_table(rows: Sequence[Row]) -> Table:
    """Return a line for each question on each instance, with medians over the seeds."""
    asked = [name for name in ("k", "t", "imbalance") if rows[0][name] is not None]
    facts = ["n", "m", *asked, *(["optimum"] * any(row["optimum"] is not None for row in rows))]
    header = ["instance", *facts]
    header += [title for solver in _solvers(rows) for title in (solver, "seconds")]
    lines = []
    for case in _grouped(rows, "instance", *QUESTION):
        known = (next((row[name] for row in case if row[name] is not None), None) for name in facts)
        line = [case[0]["instance"], *map(_figure, known)]
        for runs in _grouped(case, "solver"):
            line += _cells(runs)
        lines.append(line)
    return header, lines


def _cells(runs: Sequence[Row]) -> list[str]:
    good = [row for row in runs if row["status"] == "ok"]
    if not good:
        return ["/".join(dict.fromkeys(row["status"] for row in runs)), ""]
    cost, seconds = (statistics.median(row[name] for row in good) for name in ("cost", "seconds"))
    partly = f" ({len(good)}/{len(runs)} ok)" if len(good) < len(runs) else ""
    return [_figure(cost) + partly, _rounded(seconds, 2)]


def summary_table(comparison: Comparison) -> Table:
    """Return a line for each solver."""
    lines = [
        [
            *(str(row[name]) for name in ("solver", *STATUSES, "best")),
            *(_rounded(row["cost_ratio"], 4), _rounded(row["time_ratio"], 3)),
        ]
        for row in comparison.summary
    ]
    return ["solver", *STATUSES, "best", "cost ratio", "time ratio"], lines


def failure_table(rows: Sequence[Row]) -> Table:
    """Return a line for each way in which runs failed."""
    failed = [row for row in rows if row["status"] != "ok"]
    names = "status", "instance", "message"
    lines = [
        [", ".join(_solvers(runs)), *(runs[0][name] for name in names), str(len(runs))]
        for runs in _grouped(failed, "status", "message")
    ]
    return ["solvers", "status", "first on", "why", "runs"], lines


def split_to_fit(table: Table, solvers: int, width: float) -> list[Table]:
    """Return a `case_table` as several, each with as many solvers as fit `width` characters."""
    header, lines = table
    widths = [max(map(len, column)) + 2 for column in zip(header, *lines, strict=True)]
    shared = list(range(len(header) - 2 * solvers))
    blocks = [list(shared)]
    for at in range(len(shared), len(header), 2):
        if blocks[-1] != shared and sum(widths[i] for i in (*blocks[-1], at, at + 1)) > width:
            blocks.append(list(shared))
        blocks[-1] += at, at + 1
    return [
        ([header[i] for i in block], [[line[i] for i in block] for line in lines])
        for block in blocks
    ]


def write_csv(rows: Iterable[Row], folder: Path) -> Path:
    """Write one line a run."""
    cells = ([_csv_cell(row[name]) for name in COLUMNS] for row in rows)
    write_table(folder / CSV_NAME, COLUMNS, cells)
    return folder / CSV_NAME


def write_reports(rows: list[Row], folder: Path) -> tuple[Path, ...]:
    """Write the CSV file, the Markdown tables and, if it can be drawn, the picture."""
    files = [write_csv(rows, folder), folder / MARKDOWN_NAME]
    text = ["# Comparison", "", "Each solver's cost and time, as medians over the seeds.", ""]
    text += markdown(case_table(rows), left=[0])
    text += ["", "Ratios are geometric means against the best solver, over the cases solved.", ""]
    text += markdown(summary_table(Comparison(rows)), left=[0])
    if (failures := failure_table(rows))[1]:
        text += ["", *markdown(failures, left=range(4))]
    write_lines(folder / MARKDOWN_NAME, text)
    (folder / PROFILES_NAME).unlink(missing_ok=True)  # an older picture would mislead
    measures = {"Quality (cost)": ratios(rows, "cost"), "Time": ratios(rows, "seconds")}
    if len(measures["Time"]):
        try:
            plot_profiles(_solvers(rows), measures, folder / PROFILES_NAME)
            files.append(folder / PROFILES_NAME)
        except InputError as error:
            logger.warning("no profiles: %s; then repeat the command, which resumes", error)
    return tuple(files)


def markdown(table: Table, left: Sequence[int] = (0,)) -> list[str]:
    """Return the lines of a Markdown table, in which no cell is markup."""
    header, lines = table
    rule = ["---" if column in left else "--:" for column in range(len(header))]
    escaped = [[_literal(cell) for cell in line] for line in (header, *lines)]
    return [f"| {' | '.join(line)} |" for line in (escaped[0], rule, *escaped[1:])]


def _literal(text: str) -> str:
    text = visible(text)
    # An underscore between letters is no emphasis, and file names are full of those.
    text = re.sub(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _csv_cell(value: object) -> object:
    if isinstance(value, dict):
        return " ".join(f"{name}={version}" for name, version in value.items())
    return number_text(value) if isinstance(value, float) else value


def _grouped(rows: Iterable[Row], *names: str) -> list[list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[name] for name in names)].append(row)
    return list(groups.values())


def _solvers(rows: Iterable[Row]) -> list[str]:
    return list(dict.fromkeys(row["solver"] for row in rows))


def _mean(values: Floats) -> float | None:
    return float(np.exp(np.log(values).mean())) if len(values) else None


def _figure(value: float | None) -> str:
    if value is None:
        return ""
    return number_text(value) if float(value).is_integer() else f"{value:.7g}"


def _rounded(value: float | None, digits: int) -> str:
    """Return `value` to at least `digits` significant digits, without an exponent."""
    if value is None or not 0 < value < math.inf:
        return _figure(value)
    return f"{value:.{max(0, digits - 1 - math.floor(math.log10(value)))}f}"
