import logging
import warnings

import pytest

from graphsub.errors import InputWarning


@pytest.fixture
def file(tmp_path):
    """Save text or bytes under a name, and return the path."""

    def save(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def notes(caplog):
    """What is logged and what is warned of, as a command prints both."""
    caplog.set_level(logging.INFO, "graphsub")
    with warnings.catch_warnings(action="always", category=InputWarning):
        warnings.showwarning = lambda text, *_: logging.getLogger("graphsub").warning("%s", text)
        yield caplog
