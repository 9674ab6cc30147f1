"""Outside commands as solvers."""

import sys

import pytest

import graphsub as gs
from tests.comparison.support import write_dumbbell

# Reads a METIS file and halves its vertices. The first argument says how to go wrong.
PROGRAM = """
import sys, time
mood, graph, *output = sys.argv[1:]
n = int(open(graph).readline().split()[0])
if mood == "fails":
    sys.exit("no licence")
if mood == "hangs":
    time.sleep(600)
if mood == "hoards":
    held = b"x" * 200_000_000
    time.sleep(600)
if mood != "forgets":
    with open(output[0] if output else graph + ".part.2", "w") as file:
        file.writelines(f"{2 * v // n}\\n" for v in range(n - (mood == "skips")))
print("cost:", 0 if mood == "lies" else 1)
"""


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("commands")
    (folder / "halve.py").write_text(PROGRAM)
    program = [sys.executable, "-S", folder / "halve.py"]
    moods = "works", "fails", "hangs", "hoards", "forgets", "skips", "lies"
    solvers = {mood: [*program, mood, "{metis}", "{output}"] for mood in moods}
    solvers["beside"] = [*program, "works", "{metis}"]
    solvers["needs t"] = [*program, "works", "{metis}", "{output}", "--share={t}"]
    write = "import sys; open(sys.argv[1], 'w').write(open(sys.argv[2]).read() and sys.argv[3])"
    named = "vertex,cluster\n" + "".join(f"{v},{'xy'[v // 4]}\n" for v in (7, 0, 6, 1, 5, 2, 4, 3))
    solvers["by name"] = [sys.executable, "-Sc", write, "{output}", "{input}", named]
    files = write_dumbbell(folder / "$(a) b; {k}.txt"), write_dumbbell(folder / "float.txt", 0.5)
    comparison = gs.compare(files, solvers, time_limit=3, memory_limit=100)
    return {(row["instance"] == "float.txt", row["solver"]): row for row in comparison.rows}


@pytest.mark.parametrize("solver", ["works", "beside", "by name"])
def test_a_partition_file_is_read(rows, solver):
    assert (rows[False, solver]["status"], rows[False, solver]["cut_weight"]) == ("ok", 1)


@pytest.mark.parametrize(
    ("solver", "status", "message"),
    [
        ("fails", "error", "exited with status 1: no licence"),
        ("hangs", "timeout", "no answer"),
        ("hoards", "error", "out of memory"),
        ("forgets", "error", "wrote neither"),
        ("skips", "wrong", "its partition file"),
        ("lies", "wrong", "claims a cost of 0"),
        ("needs t", "unsupported", "needs {t}"),
    ],
)
def test_a_failure_is_a_row(rows, solver, status, message):
    assert rows[False, solver]["status"] == status
    assert message in rows[False, solver]["message"]


def test_a_metis_file_is_never_rounded(rows):
    assert rows[True, "works"]["status"] == "unsupported"
    assert rows[True, "by name"]["cut_weight"] == 0.5
