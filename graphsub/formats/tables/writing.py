"""Write tables that a spreadsheet opens safely, and that read back as they were."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain

from graphsub.formats.files import PathLike, check_writable, extension, write_lines
from graphsub.formats.tables.splitting import FORMULA, quoted
from graphsub.formats.tables.values import is_number


def check_table_path(path: PathLike) -> None:
    """Refuse, before any long work, a path that is no place for a table."""
    check_writable(path, ".csv", ".tsv")


def write_table(
    path: PathLike, header: Sequence[str], rows: Iterable[Sequence[object]], separator: str = ""
) -> None:
    """Write a CSV or TSV file atomically. No cell runs as a formula in a spreadsheet.

    Text that would gets an apostrophe in front, which reading takes off. ``None`` is empty.
    """
    separator = separator or ("\t" if extension(path) == ".tsv" else ",")
    write_lines(path, (separator.join(map(_cell, row)) for row in chain([header], rows)))


def _cell(value: object) -> str:
    text = "" if value is None else str(value)
    if FORMULA.match(text) and not (is_number(text) and text[0] == "-" and text[-1].isdigit()):
        text = "'" + text
    # csv.writer would leave bare what reads back as a comment, a separator or padding.
    unsafe = re.search(r'[",;|\t\r\n]|^[\s#%]|\s$', text)
    return quoted(text) if unsafe or (" " in text and all(map(is_number, text.split()))) else text
