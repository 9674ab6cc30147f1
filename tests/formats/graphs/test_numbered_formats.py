"""METIS, hMETIS, Matrix Market, DIMACS, KONECT and Pajek."""

import numpy as np
import pytest
import scipy.io
import scipy.sparse

import graphsub as gs
from graphsub.formats.reading import read_edges
from tests.formats.support import read, refused

PATH = {"1-2": 1, "2-3": 1}
HEAVY = {"1-2": 5, "2-3": 7}
MM = "%%MatrixMarket matrix "
BIG = "9" * 17


@pytest.mark.parametrize("code", ["0", "1", "10", "11", "100", "101", "110", "111", "001", "011"])
@pytest.mark.parametrize("ncon", [1, 3])
def test_every_metis_code(code, ncon, file):
    sized, weighted_vertices, weighted = (digit == "1" for digit in code.zfill(3))
    lines = [f"3 2 {code} {ncon if weighted_vertices else ''}"]
    for v, row in enumerate([[(2, 5)], [(1, 5), (3, 7)], [(2, 7)]]):
        lead = [9] * sized + [v + 10 * c for c in range(ncon)] * weighted_vertices
        lines.append("\t".join(map(str, lead + [x for arc in row for x in arc[: 1 + weighted]])))
    path = file("g.graph", "\n".join(lines))
    assert read(path) == (HEAVY if weighted else PATH)
    expected = {"size": [9, 9, 9]} if sized else {}
    for c, name in enumerate(["weight", "weight2", "weight3"][: ncon * weighted_vertices]):
        expected[name] = [10 * c, 10 * c + 1, 10 * c + 2]
    assert gs.read_function(path)._attributes == expected


@pytest.mark.parametrize(
    ("name", "text", "n", "expected"),
    [
        ("g.graph", "4 2\n2\n1 3\n2\n\n\n\n", 4, PATH),
        ("g.graph", "4 2\n2\n1 3\n2\n", 4, PATH),
        ("g.graph", "3 2\n\n2\n\n1 3\n\n2\n", 3, PATH),
        ("g.graph", "3 7 100\n1 2 2\n1 1 3\n2\n", 3, PATH),
        ("g.chaco", "# numbered\n3 2 101\n1 2 5\n2 1 5\n2 3 7\n3 2 7\n", 3, HEAVY),
        ("g.chaco", "2 1 1\n2 1.5\n1 1.5\n", 2, {"1-2": 1.5}),
        ("g.graph", "0 0\n", 0, {}),
        ("g.mtx", MM + "coordinate real symmetric\n3 3 4\n2 1 5\n1 2 5\n%\n3 2 7\n2 3 7", 3, HEAVY),
        ("g.mtx", MM + "coordinate pattern general\n4 4 3\n1 2\n1 2\n3 2\n", 4, PATH),
        ("g.mtx", MM + "coordinate real general\n2 2 1\n1 2 2,7\n", 2, {"1-2": 2.7}),
        ("g.mtx", "% no banner\n3 3 2\n1 2 5\n2 3 7\n", 3, HEAVY),
        ("g.clq", "C clique\nP COL 4 2\nE 1 2\nn 1 9\ne 2 3\n", 4, PATH),
        ("g.dimacs", "p edge 3 2\ne 1 2 5\ncomment\ne 2 3 7\n", 3, HEAVY),
        ("g.col", "p edge 3 2\ne 1 2\ne 2 1\ne 2 3\ne 3 2\n", 3, PATH),
        ("g.gr", "p tw 3 2\n1 2\n2 3\n", 3, PATH),
        ("out.g", "% sym positive\n1 2 4\n1 2\n2 3 7\n", 3, HEAVY),
        ("out.g", "% asym unweighted\n1 2 1 88\n1 2 1 99\n2 3 1 99\n", 3, PATH),
        ("out.g", "% sym dynamic\n1 2 +1 1\n3 1 -1 5\n1 3 +1 2\n2 3 1 3\n", 3, PATH),
        ("out.g", "% bip posweighted\n1 1 5\n", 2, {"L1-R1": 5}),
        ("g.net", "*vertices 3\n\n*EDGES\n1 2 5 c Red\n\n% more\n2 3 7\n", 3, HEAVY),
        ("g.net", "*Vertices 3\n*Edges\n1 2 c Red\n2 3 7\n", 3, {"1-2": 1, "2-3": 7}),
        ("g.net", "*Vertices 3\n*Arcs\n1 2 5\n2 1 5\n*Edges\n2 3 7\n", 3, HEAVY),
        ("g.net", "*Vertices 3\n*Arcs\n1 2 2\n2 1 3\n*Edges\n2 3 7\n", 3, HEAVY),
        ("g.net", "*Vertices 3\n*Edgeslist\n2 1 3\n3\n", 3, PATH),
        ("g.net", "*Vertices 3\n*Matrix\n0 5 0\n5 0 7\n0 7 0\n", 3, HEAVY),
        ("g.net", "*Vertices 3 1\n*Matrix\n5 7\n", 3, {"1-2": 5, "1-3": 7}),
        ("g.net", '*Vertices 3\n2 "b c" 0.1 0.2\n1 a\n*Arcs :1 "x"\n1 2\n', 3, {"a-b c": 1}),
        ("g.net", '*Vertices 3\n1 "a"\n2 "a"\n*Edges\n1 2\n2 3\n', 3, PATH),
    ],
)
def test_reads(name, text, n, expected, file):
    path = file(name, text)
    assert (gs.read_function(path).n, read(path)) == (n, expected)


@pytest.mark.parametrize(
    ("name", "text", "line", "cause"),
    [
        ("g.graph", "", 1, "empty"),
        ("g.graph", "My graph\n2 1\n2\n1\n", 1, "expected the header"),
        ("g.graph", "3 5\n2\n1 3\n2\n", 1, "announces 5 edges, but 2"),
        ("g.graph", "3 2\n2\n1 3\n", 3, "fewer vertex lines"),
        ("g.graph", "2 1\n2\n1\n1\n", 4, "more vertex lines"),
        ("g.graph", "3 2\n2\n% c\n1 4\n2\n", 4, "vertex id 4 is out of range"),
        ("g.graph", "3 2\n2\n1 2.5\n2\n", 3, "whole number"),
        ("g.graph", "2 1 1\n2 5\n1 6\n", 2, "different weights"),
        ("g.graph", "2 1 1\n2 5\n1\n", 3, "weight after each neighbour"),
        ("g.graph", "2 1 1\n2 -5\n1 -5\n", 2, "negative weight"),
        ("g.graph", "2 1 10\n-1 2\n1 1\n", 2, "negative weight"),
        ("g.graph", "2 1 2\n2\n1\n", 1, "fmt must be"),
        ("g.graph", "2 1 0 2\n2\n1\n", 1, "ncon is 2"),
        ("g.graph", f"2 1 10 {BIG}\n2\n1\n", 1, "more than the file can hold"),
        ("g.graph", f"{BIG} 1\n2\n1\n", 1, "past the limit"),
        ("g.graph", "1000000 1\n2\n1\n", 1, "more than the file can hold"),
        ("g.hgr", "2 3\n1 2\n", 2, "fewer hyperedges"),
        ("g.hgr", "1 3\n0 2\n", 2, "ids start at 1"),
        ("g.hgr", "1 3 1\n7\n", 2, "expected vertices"),
        ("g.hgr", "1 2 10\n1 2\n1\n1 2\n", 4, "one vertex weight"),
        ("g.hgr", "1 400000000\n1 2\n", 1, "can hold"),
        ("g.mtx", MM + "coordinate integer general\n2 2 1\n1 2 2.7\n", 3, "'integer'"),
        ("g.mtx", MM + "coordinate pattern general\n2 2 1\n1 2 5\n", 3, "'pattern'"),
        ("g.mtx", MM + "coordinate real general\n2 2 1\n1 2\n", 3, "row column value"),
        ("g.mtx", MM + "coordinate real general\n2 3 1\n1 2 1\n", 2, "square"),
        ("g.mtx", MM + "coordinate real general\n2 2 1\n1 2 1\n2 1 1\n", 4, "more entries"),
        ("g.mtx", MM + "coordinate complex general\n2 2 1\n1 2 1 1\n", 1, "complex"),
        ("g.mtx", MM + "coordinate real skew-symmetric\n2 2 1\n2 1 1\n", 1, "negative"),
        ("g.mtx", MM + "coordinate real general\n2 2 900000000\n", 2, "can hold"),
        ("g.mtx", MM + "array real general\n30000 30000\n1\n", 2, "can hold"),
        ("g.col", "e 1 2\n", 1, "p kind n m"),
        ("g.col", "p edge 3 4\ne 1 2\ne 2 3\n", 3, "fewer edges"),
        ("g.col", "p edge 3 1\ne 1 2\np edge 3 1\n", 3, "opens with e, a, n or c"),
        ("g.col", "p edge 400000000 1\ne 1 2\n", 1, "can hold"),
        ("g.dimacs", "p min 2 1\na 1 2 0 4 9\n", 1, "'p min'"),
        ("g.gr", "p sp 2 1\na 1 2 -3\n", 2, "negative weight"),
        ("g.max", "p max 2 1\na 1 2\n", 2, "a u v weight"),
        ("out.g", "% sym signed\n1 2 1\n2 3 -1\n", 3, "negative weight"),
        ("g.net", "1 2\n", 1, "*Vertices n"),
        ("g.net", "*Vertices 2\n*Edges\n\n1 3\n", 4, "out of range"),
        ("g.net", "*Vertices 2\n*Edges\n1 2 nan\n", 3, "NaN weight"),
        ("g.net", "*Vertices 2\n*Edgs\n1 2\n", 2, "unexpected section"),
        ("g.net", '*Vertices 2\n1 "a\n', 2, "quote"),
        ("g.net", "*Vertices 2\n1 a\n2 b\n1 2\n", 4, "listed twice"),
        ("g.net", f"*Vertices {BIG}\n", 1, "past the limit"),
    ],
)
def test_refuses(name, text, line, cause, file):
    path = file(name, text)
    with refused(path, line, cause):
        gs.read_function(path)


@pytest.mark.parametrize("code", ["", "1", "10", "11"])
def test_every_hmetis_code(code, file):
    weighted, weighted_vertices = code.endswith("1"), len(code) == 2
    text = f"% nets\n2 4 {code}\n{'5 ' * weighted}1 2 3\n{'7 ' * weighted}3 4\n"
    f = gs.read_function(file("h.hgr", text + "9\n8\n7\n6\n" * weighted_vertices))
    assert [f([v]) for v in range(4)] == ([5, 5, 12, 7] if weighted else [1, 1, 2, 1])
    assert f.names == ["1", "2", "3", "4"]
    assert f._attributes == ({"weight": [9, 8, 7, 6]} if weighted_vertices else {})


@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize("symmetry", ["general", "symmetric", "skew-symmetric"])
def test_what_scipy_writes(dense, symmetry, tmp_path):
    rng = np.random.default_rng(0)
    lower = np.tril(rng.random((7, 7)) * (rng.random((7, 7)) < 0.5), -1)
    matrix = lower + (-1 if symmetry == "skew-symmetric" else 1) * lower.T
    path = tmp_path / "m.mtx"
    scipy.io.mmwrite(path, matrix if dense else scipy.sparse.coo_array(matrix), symmetry=symmetry)
    expected = {f"{u + 1}-{v + 1}": lower[v, u] for v, u in np.argwhere(lower)}
    assert read(path, absolute=True) == expected


def test_what_stands_beside_the_edges(file, notes):
    text = (
        "*Vertices 2\n*Edges\n1 2\n*Partition team\n*Vertices 2\n4\n5\n*Vector\n*Vertices 2\n.5\n1"
    )
    assert read_edges(file("g.paj", text)).attributes == {"team": [4, 5], "vector": [0.5, 1]}
    flow = read_edges(file("g.max", "p max 3 1\nn 3 s\nn 2 t\na 3 2 4\n"), largest_component=True)
    assert (flow.directed, flow.terminals, flow.names) == (True, (1, 0), ["2", "3"])
