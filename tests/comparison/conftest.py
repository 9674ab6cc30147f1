import pytest

from tests.comparison.support import write_dumbbell


@pytest.fixture
def dumbbell(tmp_path):
    return write_dumbbell(tmp_path / "dumbbell.txt")


@pytest.fixture
def no_pictures(monkeypatch):
    monkeypatch.setattr("graphsub.comparison.reporting.comparison.profile", lambda *_, **__: None)
