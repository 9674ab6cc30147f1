"""Tables as Markdown and as LaTeX. No cell is ever markup."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from graphsub.names import visible

STARTUP_MARK = "†"

_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # after a line break these would be its arguments
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "'": r"\textquotesingle{}",
    '"': r"\texttt{\char34}",
    STARTUP_MARK: r"\dag{}",
}


class Bold(str):
    """A winner's cell."""


class Table(NamedTuple):
    """A title, a header, lines of cells, and sentences that say how to read them."""

    title: str
    header: list[str]
    lines: list[list[str]]
    left: Collection[int] = (0,)  # the columns of text
    notes: Sequence[str] = ()


def markdown(table: Table) -> list[str]:
    """Return the lines of the table, under its title and above its notes."""

    def row(cells: Sequence[str]) -> str:
        texts = (f"**{_markdown(c)}**" if isinstance(c, Bold) else _markdown(c) for c in cells)
        return f"| {' | '.join(texts)} |"

    rule = "|".join("---" if at in table.left else "--:" for at in range(len(table.header)))
    lines = [f"## {_markdown(table.title)}", "", row(table.header), f"|{rule}|"]
    notes = [_markdown(" ".join(table.notes)), ""] if table.notes else []
    return [*lines, *map(row, table.lines), "", *notes]


def _markdown(text: str) -> str:
    # An underscore between letters is no emphasis, and file names are full of those.
    text = re.sub(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", visible(text))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def latex(table: Table) -> list[str]:
    """Return a ``tabular`` for the package booktabs. The notes are comments, for its caption."""

    def row(cells: Sequence[str]) -> str:
        texts = (rf"\textbf{{{_latex(c)}}}" if isinstance(c, Bold) else _latex(c) for c in cells)
        return " & ".join(texts) + r" \\"

    def across(text: str) -> str:
        return rf"\multicolumn{{{len(table.header)}}}{{l}}{{{_latex(text)}}} \\"

    columns = "".join("l" if at in table.left else "r" for at in range(len(table.header)))
    return [
        r"% Needs \usepackage{booktabs}.",
        *(f"% {_latex(note)}" for note in table.notes),
        rf"\begin{{tabular}}{{{columns}}}",
        across(table.title),
        *(r"\toprule", row(table.header), r"\midrule", *map(row, table.lines), r"\bottomrule"),
        *(across(note) for note in table.notes if note.startswith(STARTUP_MARK)),
        r"\end{tabular}",
    ]


def _latex(text: str) -> str:
    escaped = "".join(_LATEX.get(sign, sign) for sign in visible(text))
    return re.sub(r"([-,])(?=\1)", r"\1{}", escaped)  # a pair would become one other sign
