"""Tables of records, in text or in a workbook, and the same table with each row's cluster."""

from __future__ import annotations

import csv
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

from graphsub.errors import InputError
from graphsub.formats.files import (
    PathLike,
    check_writable,
    decode,
    extension,
    read_bytes,
    refusal,
    write_lines,
)
from graphsub.formats.options import Options
from graphsub.formats.tables import workbook
from graphsub.formats.tables.fields import Fields
from graphsub.formats.tables.splitting import quoted, split_at_blanks, split_table
from graphsub.formats.tables.table import Row, Table, find_table
from graphsub.formats.tables.titles import unused_title
from graphsub.formats.tables.values import is_number, is_word

logger = logging.getLogger(__name__)

# What a spreadsheet would run. A phone number such as +44 20 stays as it was typed.
_RUNS = re.compile(r"\s*(=|[-+@].*([(|!*]|\b[A-Z]{1,2}\$?\d+\b|\d\+\d))", re.DOTALL)


@dataclass(frozen=True, eq=False)
class Records:
    """One row a record. `text` is the file's, or ``None`` for a workbook."""

    table: Table
    header_line: int | None
    text: str | None
    has_mark: bool = False  # a byte order mark, without which Excel does not take UTF-8 for it

    @cached_property
    def titles(self) -> Row:
        """A title of its own for each column."""
        titles: dict[str, None] = {}
        for at, written in enumerate(self.table.titles):
            title = written or (f"column {at + 1}" if at else "index")
            titles[unused_title(title, titles) if title in titles else title] = None
        return list(titles)

    @property
    def rows(self) -> list[int]:
        """The line or the sheet's row on which each record stands."""
        return list(self.table.rows.lines.tolist())

    def values(self) -> dict[str, list[str | None]]:
        """Return each column's cells as text, with ``None`` for an empty one."""
        columns = enumerate(map(self.table.rows.column, range(len(self.titles))))
        named = self.table.header or [""] * len(self.titles)
        return {self.titles[at]: [*cells] for at, cells in columns if named[at] or any(cells)}

    def write(self, path: PathLike, labels: Any) -> None:
        """Write the table as it was typed, with a further column of `labels`, atomically."""
        check_records_path(path)
        title, width = unused_title("cluster", self.table.titles), len(self.table.titles)
        if title != "cluster":
            logger.info("the table has a column 'cluster', so the new one is called %r", title)
        cells = labels.tolist() if hasattr(labels, "tolist") else labels
        added = dict(zip(self.rows, cells, strict=True))
        if self.header_line is not None:
            added[self.header_line] = title
        source = self.table.rows.path
        if self.text is None and extension(path) == ".xlsx":
            return workbook.add_column(source, path, added)
        rows = list(workbook.read_rows(source) if self.text is None else self._typed(self.text))
        for line, row in rows:
            if (
                line == self.header_line and len(row) < width and row[0].strip()
            ):  # R's header lacks a corner
                row.insert(0, "")
        width = max(width, *(len(row) for line, row in rows if line in added))
        full = [
            [*row, *[""] * (width - len(row)), str(added[at])] if at in added else row
            for at, row in rows
        ]
        if extension(path) == ".xlsx":
            return workbook.write_rows(path, full)
        # Semicolons go with decimal commas.
        between = (
            "\t" if extension(path) == ".tsv" else ";" if self.table.rows.separator == ";" else ","
        )
        lines = [between.join(_cell(cell, between) for cell in row) for row in full]
        return write_lines(path, ["\ufeff" * self.has_mark + lines[0], *lines[1:]])

    def _typed(self, text: str) -> Iterator[tuple[int, Row]]:
        """Yield every row, also titles and blank ones, with its cells' padding and apostrophes."""
        fields, lines = self.table.rows, enumerate(text.removesuffix("\n").split("\n"), 1)
        start = self.header_line or self.rows[0]
        for number, line in lines:
            if number == start and line.startswith("#") and self.table.titles[0][:1] != "#":
                line = line.lstrip("# ")
            if not fields.separator:
                yield (
                    number,
                    split_at_blanks(fields.path, number, line) if number >= start else [line],
                )
                continue
            further = (f"{more}\n" for _, more in lines)
            source = chain([f"{line}\n"], further) if number >= start else [line]
            padded = bool(re.search(f'{re.escape(fields.separator)} +"', line))
            yield (
                number,
                next(csv.reader(source, delimiter=fields.separator, skipinitialspace=padded), []),
            )


def read_records(path: PathLike, options: Options) -> Records:
    """Read a CSV or TSV file, or an .xlsx workbook."""
    text, has_mark = None, False
    if extension(path) == ".xlsx":
        if options.separator or options.encoding:
            raise InputError(f"--separator and --encoding apply to text, but {path} is a workbook")
        rows = ((at, [cell.strip() for cell in row]) for at, row in workbook.read_rows(path))
        fields = replace(Fields.from_rows(path, rows).filled(), separator="\t")
        if not len(fields):
            raise refusal(path, None, "the workbook holds no table")
    else:
        content = read_bytes(path)
        text, has_mark = (
            decode(path, content, options.encoding),
            content.startswith(b"\xef\xbb\xbf"),
        )
        tabs = "tab" if extension(path) == ".tsv" and "\t" in text else None
        fields = split_table(path, text, options.separator or tabs, comments=False)
    table = find_table(fields, options, lambda row: True, _settle, options.columns or ())
    if table.header is None and options.header is None:  # as in country,2019,2020
        words = [(at, cell) for at, cell in enumerate(table.rows.row(0)) if is_word(cell)]
        if not all(table.rows[1:].column(at).among([cell]).any() for at, cell in words):
            raise table.rows.fault(
                0, "this may be a header or a record; use --header or --no-header"
            )
    above = fields.lines[fields.lines < table.rows.lines[0]]
    header_line = None
    if table.header is not None:  # which may stand in a comment
        header_line = int(above[-1] if len(above) else table.rows.lines[0] - 1)
    return Records(table.without_summaries(0), header_line, text, has_mark)


def check_records_path(path: PathLike) -> None:
    """Refuse, before any long work, a path that `Records.write` could not write."""
    if extension(path) not in (".csv", ".tsv", ".xlsx"):
        raise InputError(f"cannot write the records as {path}: use .csv, .tsv or .xlsx")
    check_writable(path)


def _settle(row: Row, below: Fields) -> bool | None:
    return None if any(map(is_number, row)) else True


def _cell(text: str, separator: str) -> str:
    text = f"'{text}" if _RUNS.match(text) and not is_number(text.strip()) else text
    return quoted(text) if re.search(f'["\n\r{separator}]', text) else text
