import pytest

import graphsub as gs
from tests.formats.support import refused

NAMES = ["ann", "bob", "cy"]
TEAMS = {"ann": "red", "bob": "red", "cy": "dark blue"}


@pytest.mark.parametrize(
    "text",
    [
        "ann,red\nbob,red\ncy,dark blue\n",
        "cy\tdark blue\nann\tred\nbob\tred\nann\tred\n",
        'ann red\r\n# moved\r\nbob red\r\n\r\ncy "dark blue"',
        "\ufeffVertex;Group\nann;red\nbob;red\ncy;dark blue\ndee;\n",
        "who,dept\nann,red\nbob,red\ncy,dark blue\n",
        "dept,who\nred,ann\nred,bob\ndark blue,cy\n",
        "Teams, as of May\n\nname,team\nann,red\nbob,red\ncy,dark blue\n",
        ",name,age,group\n0,ann,3,red\n1,bob,4,red\n2,cy,5,dark blue\n",
        "red\nred\ndark blue\n",
        "colour\nred\nred\ndark blue\n\n",
    ],
)
def test_forms(text, file):
    assert gs.read_groups(file("g.txt", text), names=NAMES) == TEAMS


def test_without_the_names(file):
    expected = {"0": "7", "1": "007"}
    for top in "", "id,target\n", "who,dept\n":
        assert gs.read_groups(file("g.csv", top + "0,7\n1,007\n")) == expected
    assert gs.read_groups(file("g.txt", "name,team\nann,red\n")) == {"ann": "red"}
    assert gs.read_groups(file("g.txt", "4\n4\n2\n")) == {0: "4", 1: "4", 2: "2"}


def test_columns_are_chosen_and_combined(file):
    path = file("g.csv", "name,sex,age\nann,f,old\nbob,m,\ncy,m,young\n")
    assert (
        gs.read_groups(path, "Sex")
        == gs.read_groups(path, 2)
        == dict(zip(NAMES, "fmm", strict=True))
    )
    combined = {"ann": ("f", "old"), "cy": ("m", "young")}
    assert gs.read_groups(path, ["sex", "age"]) == gs.read_groups(path, "sex,age") == combined
    with refused(path, None, "--group-column: 'sex', 'age'"):
        gs.read_groups(path)


def test_a_row_counter_does_not_name_numbered_vertices(file):
    path = file("g.csv", "row,person,group\n0,2,a\n1,0,b\n2,1,b\n")
    assert gs.read_groups(path, names=["0", "1", "2"]) == {"2": "a", "0": "b", "1": "b"}


def test_one_label_a_line(file):
    assert gs.read_groups(file("g.txt", "a\n\nb\n"), names=NAMES) == {"ann": "a", "cy": "b"}
    labels = gs.read_groups(file("g.txt", "team a\nteam b\nteam a\n"), names=NAMES)
    assert list(labels.values()) == ["team a", "team b", "team a"]


def test_labels_that_look_alike_get_a_warning(file, notes):
    gs.read_groups(file("g.csv", "ann,red\nbob,Red\n"))
    assert "'red' and 'Red' are read as two different groups" in notes.text


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("", 1, "empty"),
        ("vertex,group\n", 1, "no row below"),
        ("ann,red\nbob,red\nann,blue\n", 3, "'ann' is in 'red' and in 'blue'"),
        ("ann red\nbob red\ncy dark blue\n", 3, "a name and a label"),
        ("vertex,group\nann,red\n,blue\n", 3, "vertex's name"),
        ("vertex,group\n,red\n,red\n,blue\n", 2, "vertex's name"),
        ("1\n1\n", 2, "3 vertices need as many, not 2"),
        ("1\n1\n2\n2\n", 4, "3 vertices need as many, not 4"),
    ],
)
def test_refuses(text, line, cause, file):
    path = file("g.txt", text)
    with refused(path, line, cause):
        gs.read_groups(path, names=NAMES)


def test_labels_by_position_are_not_shifted_onto_names_that_start_at_one(file):
    f = gs.CutFunction.from_edges(3, [(0, 1), (1, 2)], [1, 5], names=["1", "2", "3"])
    groups = gs.read_groups(file("g.txt", "a\na\nb\n"))
    assert gs.cluster(f, 2, groups, 1.0, group="a").cut_weight == 5


def test_a_mark_of_a_missing_value_is_refused_until_the_user_chooses(file):
    path = file("g.csv", "ann,EU\nbob,NA\n")
    with refused(path, None, "--na label or --na missing"):
        gs.read_groups(path)
    assert gs.read_groups(path, na="label") == {"ann": "EU", "bob": "NA"}
    assert gs.read_groups(path, na="missing") == {"ann": "EU"}


def test_names_find_their_vertices_in_another_spelling(file):
    for written, name in ("Zoe\u0308", "Zo\u00eb"), ("Zo\u00eb", "Zoe\u0308"), ("1e+05", "100000"):
        path = file("g.csv", f"{written},red\n7,blue\n")
        assert gs.read_groups(path, names=[name, "7"]) == {name: "red", "7": "blue"}


def test_an_empty_column_of_labels_does_not_make_the_names_labels(file):
    path = file("groups.csv", "vertex,group\na,\nb,\nc,\n")
    with pytest.raises(gs.InputError, match="no vertex has a label"):
        gs.read_groups(path, names=["a", "b", "c"])
