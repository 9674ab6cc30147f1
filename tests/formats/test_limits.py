"""Small files that would fill the memory are refused before they do."""

import gzip
import random
import tracemalloc

import pytest
from typer.testing import CliRunner

from graphsub.cli import app
from graphsub.estimators.kmeans import MAX_RESTARTS
from graphsub.formats import files

WIDE = "\n".join(",".join([value] * 30_000) for value in "574")
LONG_ORDERS = "# NUMBER ALTERNATIVES: 20000\n" + "1: 1,2\n" * 20_000


@pytest.mark.parametrize(
    ("name", "content", "command", "cause"),
    [
        # 2,048 members of 4 MiB each unpack to 8 GiB.
        ("g.txt.gz", lambda: gzip.compress(b"1 2\n" * 2**20) * 2048, "info", "unpack it first"),
        ("g.txt", lambda: "1," * 2_000_000, "info", "past the limit of 2,000,000 characters"),
        ("t.csv", lambda: WIDE, "info --format gaussian", "30,000 variables are past the limit"),
        ("t.csv", lambda: WIDE, "info --format discrete --no-header", "30,000 variables are past"),
        ("x.soi", lambda: LONG_ORDERS, "rankings -k 2", "20,000 alternatives are past the limit"),
        (
            "t.csv",
            lambda: "a,b\n1,5\n7,2\n",
            "rankings -k 2 --restarts 1000000000",
            f"{MAX_RESTARTS:,}",
        ),
    ],
)
def test_refused_in_little_memory(name, content, command, cause, file):
    path = file(name, content())
    tracemalloc.start()
    try:
        result = CliRunner().invoke(app, [*command.split(), str(path)])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert result.exit_code == 2
    assert cause in result.stderr
    assert peak < 300e6


def test_ordinary_data_may_unpack_to_any_size(file, monkeypatch):
    monkeypatch.setattr(files, "MAX_UNPACKED", 1000)
    rng = random.Random(0)
    text = "".join(f"{v} {rng.randrange(9999)}\n" for v in range(10_000)).encode()
    assert files.read_bytes(file("g.txt.gz", gzip.compress(text))) == text
