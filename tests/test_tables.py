"""Users' text stays text in every form of a table."""

import graphsub as gs
from graphsub.tables import Bold, Table

HOSTILE = Table(["name", "n"], [["<b>$a|_\n", Bold("10")], ["木"]], [0], "A & B", ["100%"])


def test_text_aligns_wide_letters_and_short_rows():
    assert list(HOSTILE.text()) == ["A & B", "name        n", r"<b>$a|_\n  10", "木", "100%"]


def test_no_cell_is_markup():
    assert r">&lt;b&gt;<span>$</span>a|_\n</td>" in HOSTILE.html()
    assert r"| &lt;b&gt;\$a\|\_\\n | **10** |" in HOSTILE.markdown()
    cell = r"\textless{}b\textgreater{}\$a\textbar{}\_\textbackslash{}n"
    assert rf"{cell} & \textbf{{10}} \\" in HOSTILE.latex()


def test_a_notebook_shows_the_cut_weight_and_keeps_names_as_text():
    f = gs.CutFunction.from_edges(4, [(0, 1), (1, 2), (2, 3)], [5, 3, 5])
    shown = gs.cluster(f, 2, ["<b>", "<b>", "c", "c"], 1.0, imbalance=0)._repr_html_()
    assert "<td>cut weight</td><td>3</td>" in shown
    assert "<td>bound</td><td>3</td>" in shown
    assert "&lt;b&gt;" in shown
