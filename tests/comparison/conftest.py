import pytest

from tests.comparison.support import write_dumbbell

# The sample stores hold their solvers, which are no tests.
collect_ignore_glob = ["store_*"]


@pytest.fixture
def dumbbell(tmp_path):
    return write_dumbbell(tmp_path / "dumbbell.txt")


@pytest.fixture
def no_pictures(monkeypatch):
    monkeypatch.setattr("graphsub.comparison.reporting.comparison.profile", lambda *_, **__: None)
