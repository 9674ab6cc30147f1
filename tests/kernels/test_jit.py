import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

from graphsub.kernels import heap, jit

CALLEE = "from toy.jit import kernel\n@kernel\ndef step():\n    return {}\n"
CALLER = (
    "from toy.jit import kernel\nfrom toy.callee import step\n"
    "@kernel\ndef twice():\n    return 2 * step()\n"
)


def test_editing_a_callee_replaces_the_cached_caller(tmp_path, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    toy = tmp_path / "toy"
    toy.mkdir()
    shutil.copy(Path(jit.__file__), toy)
    (toy / "caller.py").write_text(CALLER)
    for step in 1, 20:
        (toy / "callee.py").write_text(CALLEE.format(step))
        line = [sys.executable, "-B", "-c", "from toy.caller import twice; print(twice())"]
        assert int(subprocess.check_output(line, cwd=tmp_path)) == 2 * step
        assert len(list(toy.rglob("caller.*.nbi"))) == 1


def test_the_heap_pops_in_the_order_of_the_latest_keys():
    rng = np.random.default_rng(0)
    arrays, size, latest = heap.new_heap(30), 0, {}
    for item, key in zip(rng.integers(30, size=200).tolist(), rng.random(200), strict=True):
        size, latest[item] = heap.set_key(*arrays, size, item, key), key
    popped = [heap.pop(*arrays, left) for left in range(size, 0, -1)]
    assert popped == sorted(latest, key=latest.get, reverse=True)
    assert not arrays[2].any()
