import json

import numpy as np
import pytest

import graphsub as gs

HEADER = "# NUMBER ALTERNATIVES: 4\n" + "".join(
    f"# ALTERNATIVE NAME {i}: {name}\n" for i, name in enumerate(["a", "b: x", "c, y", "d"], 1)
)


def read(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    return gs.read_rankings(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "order", "scores"),
    [
        ("x.soc", "2,4,1,3", [1, 3, 0, 2]),
        ("x.SOI", "3", [1, 1, 3, 1]),
        ("x.toc", "4, {1, 2}, 3", [1.5, 1.5, 0, 3]),
        ("x.toi", "{2,3}", [0.5, 2.5, 2.5, 0.5]),
        ("x.soc.txt", "2,4,1,3", [1, 3, 0, 2]),
        ("x.csv", "2,4,1,3", [1, 3, 0, 2]),
        ("x.toi", "", [1.5] * 4),
    ],
)
def test_orders_become_borda_points(tmp_path, name, order, scores):
    data = read(tmp_path, name, f"\ufeff{HEADER}\n7: {order}\n".replace("\n", "\r\n"))
    assert data.scores.tolist() == [scores]
    assert data.counts.tolist() == [7]
    assert data.items == ["a", "b: x", "c, y", "d"]


def test_the_old_layout_ids_from_0_and_repeated_names(tmp_path):
    old = read(tmp_path, "x.toc", "3\n1,a \n2,b, c\n3,d\n5,5,2\n3,2,{1,3}\n2,1,2,3\n")
    assert (old.items, old.counts.tolist()) == (["a", "b, c", "d"], [3, 2])
    assert old.scores.tolist() == [[0.5, 2, 0.5], [2, 1, 0]]
    data = read(tmp_path, "x.soc", "# ALTERNATIVE NAME 0: a\n# ALTERNATIVE NAME 1: a\n1: 1,0")
    assert (data.items, data.scores.tolist()) == (["a (0)", "a (1)"], [[0, 1]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "1: 1,2,3\n", "line 6: ragged row"),
        (HEADER + "1: 1,2,3,3\n", "alternative 3 is listed twice"),
        (HEADER + "1: 1,2,3,5\n", "alternative 5 is not among"),
        (HEADER + "1: 1,{2,3,4\n", "expected a count and an order"),
        (HEADER + "1,2,3,4\n", "expected a count and an order"),
        (HEADER + "# NUMBER VOTERS: 9\n2: 1,2,3,4\n", "states 9 voters"),
        (HEADER.replace("S: 4", "S: 5") + "1: 1,2,3,4", "states 5 alternatives, but names 4"),
        (HEADER, "no line with an order"),
        ("1: 1,2\n", "NUMBER ALTERNATIVES"),
        ("# NUMBER ALTERNATIVES: 99999999999\n1: 1\n", "past the limit"),
        ("3\n1,a\n", "ends within"),
    ],
)
def test_faults_are_named(tmp_path, text, message):
    with pytest.raises(gs.InputError, match=message):
        read(tmp_path, "x.soc", text)


def test_orders_without_a_header_are_not_read_as_a_table(tmp_path):
    with pytest.raises(gs.InputError, match="NUMBER ALTERNATIVES"):
        read(tmp_path, "x.csv", "3: 1,2,3\n2: 3,1,2\n")


@pytest.mark.parametrize("name", ["sushi.soc", "skaters.toc"])
def test_public_files_have_the_published_mean_ranks(data, name):
    manifest = json.loads((data / "manifest.json").read_text())
    known = next(entry for entry in manifest if entry["file"] == name)
    rankings = gs.read_rankings(data / name)
    places = known["alternatives"] - np.average(rankings.scores, axis=0, weights=rankings.counts)
    assert rankings.counts.sum() == known["voters"]
    assert places == pytest.approx(list(known["mean_rank"].values()))
