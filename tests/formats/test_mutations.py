"""Whatever happens to a valid file, the outcome is a sound graph or an InputError; both occur."""

import json
import os
import random
import re
from pathlib import Path

import numpy as np
import pytest

import graphsub as gs
from graphsub.formats.tables import fields

ROUNDS = int(os.environ.get("GRAPHSUB_MUTATIONS", 30))
CASES = Path(__file__).parent / "cases"
VALID = {
    path.name: path.read_text(encoding="utf-8")
    for path in [
        folder / case["file"]
        for folder in (CASES, CASES / "reading")
        for case in json.loads((folder / "expected.json").read_text()).values()
        if not {"refuse", "or_refuse", "flags"} & set(case)
    ]
    if not path.name.startswith("cut-")
} | {
    "nets.hgr": "2 3 11\n5 1 2 3\n7 2 3\n1\n2\n3\n",
    "numbered.graph": "3 2 101\n1 2 5\n2 1 5\n2 3 7\n3 2 7\n",
    "dense.mtx": "%%MatrixMarket matrix array real symmetric\n2 2\n0\n1.5\n0\n",
    "mixed.net": "*Vertices 3 1\n*Matrix\n5 7\n*Arcs\n1 2 3 c Red\n*Edgeslist\n2 1 3\n",
    "out.dynamic": "% sym dynamic\n% 2 2 2\n1 2 +1 1\n1 2 -1 2\n",
    "dictionaries.txt": "a b {'weight': 2}\nb c {}\n",
    "quoted.csv": 'Title\n,source,target,km\n0,"a,b",#c,1\n1,#c,"d""",2\n',
    "groups.csv": "name,team\nann,red\nbob,blue\ncy,red\n",
    "groups.txt": "team\n1\n2\n1\n",
    "gaussian.csv": "id,a,b\n1,1.5,2\n2,3,1\n3,0,7\n4,2,2\n",
    "discrete.csv": "a,b\nx,1\ny,1\nx,2\n",
}
PIECES = [
    *" \t\n\r,;|\"'#%*[]<>&{}.-\0\x0c\xa0\ufeffé²٣",
    *["", "0", "1", "2", "3", "-1", "1.5", "1,5", "nan", "1e999", "100", "111", "\n\n", "source"],
    *["99999", "4294967297", "9" * 18, "9" * 25, "9" * 5000],
]


def mutated(text, rng):
    for _ in range(rng.randint(1, 3)):
        parts = re.split(rng.choice([r"(?<=\n)", r"(\W)", r"(\s)"]), text)
        at, other = rng.randrange(len(parts)), rng.randrange(len(parts))
        piece = rng.choice(PIECES)
        change = rng.choice([[], [piece], [piece], [piece, parts[at]], [parts[at], parts[other]]])
        text = "".join(parts[:at] + change + parts[at + 1 :] * (rng.random() > 0.1))
    return text


@pytest.mark.filterwarnings("error", "ignore::graphsub.errors.InputWarning")
@pytest.mark.parametrize("name", VALID)
def test_mutations(name, file):
    rng, refusals = random.Random(name), []
    kind = name.partition(".")[0]
    for text in [VALID[name], *(mutated(VALID[name], rng) for _ in range(ROUNDS))]:
        path = file(name, text)
        try:
            if kind == "groups":
                assert gs.read_groups(path, names=rng.choice([None, ["ann", "bob", "cy"]]))
            elif kind in ("gaussian", "discrete"):
                assert gs.read_function(path, kind)([0]) >= 0
            else:
                flags = ["unweighted", "largest_component", "absolute"]
                f = gs.read_function(path, **{flag: rng.random() < 0.2 for flag in flags})
                degrees = f._flip_gains(np.zeros(f.n, np.bool_))
                assert np.isfinite(degrees).all()
                assert (degrees >= 0).all()
                assert len(set(f.names)) == f.n
        except gs.InputError as error:
            assert text != VALID[name], "the valid file itself must be read"
            refusals.append(str(error))
        except Exception as error:
            error.add_note(repr(text[:500]))
            raise
    assert 0 < len(refusals) <= ROUNDS
    assert [message for message in refusals if str(path) not in message] == []


@pytest.mark.parametrize("separator", ["", ",", "\t"])
@pytest.mark.parametrize("compiled", [False, True])
def test_splitting_against_str_split(separator, compiled, monkeypatch):
    monkeypatch.setattr(fields, "COMPILE_FROM", 0 if compiled else 10**9)
    monkeypatch.setattr(fields, "CHUNK", 20)
    rng = random.Random(0)
    pieces = [*"  \t,,\n\n#a0019é", "9" * 17, "2.5"]
    for _ in range(150):
        text = "".join(rng.choices(pieces, k=rng.randrange(120)))
        blanks = " \t".replace(separator or "x", "")
        expected = [
            (
                number,
                [cell.strip() for cell in line.split(separator or None)] * bool(line.strip(blanks)),
            )
            for number, line in enumerate(text.removesuffix("\n").split("\n"), 1)
            if not line.lstrip(blanks).startswith("#")
        ]
        table = fields.Fields.split("f", text, marks="#", separator=separator)
        assert [(table.lines[row], table.row(row)) for row in range(len(table))] == expected
        assert table.column(1).texts() == [[*row, "", ""][1] for _, row in expected]
