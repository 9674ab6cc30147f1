import pytest

from tests.comparison.support import without_pictures, write_dumbbell

# The sample stores hold their solvers, which are no tests.
collect_ignore_glob = ["store_*"]


@pytest.fixture
def dumbbell(tmp_path):
    return write_dumbbell(tmp_path / "dumbbell.txt")


@pytest.fixture(scope="module", autouse=True)
def no_pictures():
    with without_pictures():
        yield
