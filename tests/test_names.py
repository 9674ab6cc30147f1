import pytest

from graphsub import InputError
from graphsub.names import NameIndex, visible


@pytest.mark.parametrize(
    ("names", "name", "position"),
    [
        ([3, 1, 0, 2], 3, 0),
        (["5", "7"], 7, 1),
        ([5, 7], "7", 1),
        (["a", "b"], 1, 1),
        (range(4), "3", 3),
        ([(0, 0), (0, 1)], (0, 1), 1),
    ],
)
def test_names_come_before_positions(names, name, position):
    assert NameIndex(names).find(name, "source") == position
    assert NameIndex(names).find_all(name, "source").tolist() == [position]


@pytest.mark.parametrize(
    ("names", "name"),
    [([5, 7], 1), (["a", "7"], 0), (range(4), 4), (range(4), -1), (range(4), True), (["a"], 1)],
)
def test_what_is_no_name_is_refused(names, name):
    with pytest.raises(InputError, match=r"source .* is not a vertex"):
        NameIndex(names).find(name, "source")


def test_the_nearest_name_is_the_hint():
    with pytest.raises(InputError, match="did you mean 'Valjean'"):
        NameIndex(["Javert", "Valjean"]).find("valjan", "target")


def test_a_name_cannot_forge_a_line():
    assert visible("a\nb\x1b[2J\u2028é") == r"a\nb\x1b[2J\u2028é"
