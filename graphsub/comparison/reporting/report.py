"""Tables and figures for a paper, from saved runs alone."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from graphsub.comparison.reporting.figures import profile, trade_off
from graphsub.comparison.reporting.markup import Table, latex, markdown
from graphsub.comparison.reporting.merging import choose_solvers, merged_rows
from graphsub.comparison.reporting.sections import Section, sections
from graphsub.comparison.reporting.tables import (
    case_table,
    failure_table,
    seed_table,
    standing_table,
    status_table,
)
from graphsub.errors import InputError, check_choice, warn
from graphsub.formats.files import write_lines
from graphsub.names import hint
from graphsub.plotting.canvas import require_matplotlib
from graphsub.plotting.profiles import plot_profiles, plot_trade_off, save_for_print

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PICTURES = ("png", "pdf", "svg")
FORMATS = (*PICTURES, "tex", "md")


class Report(NamedTuple):
    """Each section with its baseline, and the files that were written."""

    parts: list[tuple[Section, str | None]]
    files: list[Path]


def write_report(
    folders: Sequence[Path],
    out: Path,
    formats: Sequence[str],
    solvers: Sequence[str] = (),
    baseline: str | None = None,
    index: Path | None = None,
) -> Report:
    """Write the report on the runs in `folders`. The baseline is by default the first solver."""
    for format in formats:
        check_choice(format, "each format", FORMATS)
    if pictures := [format for format in PICTURES if format in formats]:
        require_matplotlib()
    rows, names = choose_solvers(merged_rows(folders, index), solvers)
    every = sections(rows, list(names.values()))
    known = [*names.values(), *(solver for section in every for solver in section.solvers)]
    if baseline is not None and baseline not in known:
        if baseline not in names:
            advice = hint(baseline, known) or f"; there are {', '.join(dict.fromkeys(known))}"
            raise InputError(f"the baseline {baseline!r} is none of the solvers{advice}")
        baseline = names[baseline]
    parts = [(section, _baseline(section, baseline)) for section in every]
    out.mkdir(parents=True, exist_ok=True)
    files, text = [], ["# Comparison", ""]
    for number, (section, own) in enumerate(parts, 1):
        suffix = f"-{number}-{section.measure.replace(' ', '-')}" if parts[1:] else ""
        tables = _tables(section, own)
        for name, table in tables.items() if "tex" in formats else ():
            files.append(out / f"{name}{suffix}.tex")
            write_lines(files[-1], latex(table))
        for table in *tables.values(), status_table(section), failure_table(section):
            text += markdown(table) if table.lines else []
        for name, figure in _figures(section, own) if pictures else ():
            for format in pictures:
                files.append(out / f"{name}{suffix}.{format}")
                save_for_print(figure, files[-1])
    if "md" in formats:
        files.append(out / "report.md")
        write_lines(files[-1], text)
    return Report(parts, files)


def _baseline(section: Section, wanted: str | None) -> str | None:
    """Return the wanted solver, in its latest version, if it solved any case of the section."""
    able = [name for name in section.solvers if any(name in case.solved for case in section.cases)]
    if wanted is None or wanted in able:
        return wanted or next(iter(able), None)
    versions = [name for name in able if name.startswith(f"{wanted} (")]
    if not versions:
        warn(f"{wanted} solved no case of {section.title}, so ratios there are to the best solver")
    return versions[-1] if versions else None


def _tables(section: Section, baseline: str | None) -> dict[str, Table]:
    return {
        "summary": standing_table(section, baseline),
        "instances": case_table(section, timed=False),
        "seeds": seed_table(section),
    }


def _figures(section: Section, baseline: str | None) -> Iterator[tuple[str, "Figure"]]:
    for name, timed in ("profile-quality", False), ("profile-time", True):
        if (found := profile(section, timed=timed)) is not None:
            yield name, plot_profiles([found])
    points, *labels = trade_off(section, baseline)
    if points:
        yield "quality-time", plot_trade_off(points, *labels)
    else:
        warn(f"no case of {section.title} is common to all solvers; choose some with --solvers")
