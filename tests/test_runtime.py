import os
import signal
import subprocess
import sys
import textwrap
import threading
import time

import pytest
from threadpoolctl import threadpool_info

import graphsub as gs
from graphsub import runtime

posix = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")


@pytest.fixture
def two_threads():
    gs.set_threads(2)
    yield
    gs.set_threads(None)


def python(code, **options):
    command = [sys.executable, "-c", textwrap.dedent(code)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


@pytest.mark.usefixtures("two_threads")
def test_tasks_run_side_by_side_and_keep_their_order():
    meeting = threading.Barrier(2, timeout=30)

    def task(x):
        meeting.wait()
        return runtime.parallel_map(abs, [-x, x])

    assert runtime.parallel_map(task, range(4)) == [[x, x] for x in range(4)]


@pytest.mark.usefixtures("two_threads")
def test_a_failure_ends_the_other_tasks():
    meeting, ended = threading.Barrier(2, timeout=30), threading.Event()

    def task(fails):
        meeting.wait()
        if fails:
            raise gs.InputError("bad")
        try:
            for _ in range(6000):
                runtime.stop_if_abandoned()
                time.sleep(0.01)
        finally:
            ended.set()

    with pytest.raises(gs.InputError, match="bad"):
        runtime.parallel_map(task, [True, False])
    assert ended.wait(30)


def test_the_thread_count(monkeypatch):
    monkeypatch.setenv("GRAPHSUB_THREADS", "3")
    assert runtime.thread_count() == 3
    monkeypatch.setenv("GRAPHSUB_THREADS", "many")
    with pytest.raises(gs.InputError, match="GRAPHSUB_THREADS"):
        runtime.thread_count()
    with pytest.raises(gs.InputError, match="at least 1"):
        gs.set_threads(0)


@posix
def test_a_long_call_is_interrupted_before_it_ends():
    released, finished = threading.Event(), threading.Event()

    def call():
        os.kill(os.getpid(), signal.SIGINT)
        released.wait(30)
        finished.set()

    with pytest.raises(KeyboardInterrupt):
        runtime.interruptible(call, long=True)
    assert not finished.is_set()
    released.set()


@posix
def test_ctrl_c_inside_the_kernels_is_a_keyboard_interrupt():
    run = python("""
        import os, signal, threading
        import graphsub as gs
        from graphsub.generators.families import FAMILIES

        f = gs.CutFunction.from_edges(*FAMILIES["torus"](100_000))
        gs.queyranne(f)
        for step in range(1, 11):
            try:
                threading.Timer(0.004 * step, os.kill, (os.getpid(), signal.SIGINT)).start()
                while True:
                    gs.queyranne(f)
            except BaseException as error:
                print(type(error).__name__)
    """)
    assert run.stdout.split() == ["KeyboardInterrupt"] * 10, run.stderr


@posix
def test_a_command_ends_quietly_when_the_compiler_swallows_ctrl_c():
    run = python("""
        import ctypes, signal, sys
        from graphsub import cli

        @cli.app.command()
        def compiling():
            ctypes.CFUNCTYPE(None)(lambda: signal.raise_signal(signal.SIGINT))()
            raise RuntimeError("no compiled object yet")

        sys.argv[1:] = ["compiling"]
        cli.main()
    """)
    assert (run.returncode, run.stderr) == (130, "")


@posix
def test_ctrl_c_ends_generate_without_waiting_for_python():
    run = python("""
        import signal, sys
        from graphsub import cli
        from graphsub.generators import generate as generators

        generators.generate = lambda *_, **__: signal.raise_signal(signal.SIGINT)
        sys.argv[1:] = ["generate", "regular"]
        cli.main()
    """)
    assert (run.returncode, run.stderr) == (-signal.SIGINT, "")


def test_kernels_run_where_no_folder_can_keep_them():
    run = python("""
        import logging
        from numba.core import caching, config

        def refuse(locator, real=caching._CacheLocator.ensure_cache_path):
            if "graphsub-" not in (config.CACHE_DIR or ""):
                raise PermissionError
            real(locator)

        config.CACHE_DIR = ""
        caching._CacheLocator.ensure_cache_path = refuse
        logging.basicConfig(level=logging.INFO)
        import graphsub as gs

        print(gs.CutFunction.from_edges(3, [(0, 1), (1, 2)], [2, 3])([1]))
    """)
    assert run.stdout == "5.0\n", run.stderr
    assert "set NUMBA_CACHE_DIR" in run.stderr
    assert run.stderr.count("compiling for this machine") == 1


def test_what_native_code_prints_stays_out_of_a_commands_output():
    run = python("""
        import os, sys
        from graphsub import cli

        @cli.app.command()
        def noisy():
            os.write(1, b"noise")
            cli.say("answer")

        sys.argv[1:] = ["noisy"]
        cli.main()
    """)
    assert (run.returncode, run.stdout) == (0, "answer\n"), run.stderr


def test_help_imports_nothing_heavy():
    run = python("""
        import sys
        from graphsub.cli import app

        app(["--help"], standalone_mode=False)
        print("loaded:", *sorted({"numpy", "numba", "igraph", "scipy"} & set(sys.modules)))
    """)
    assert "mincut" in run.stdout
    assert run.stdout.splitlines()[-1] == "loaded:"


def test_every_public_name_loads_and_has_a_docstring():
    assert [name for name in gs.__all__ if not getattr(gs, name).__doc__] == []


def test_blas_is_held_to_the_allowed_threads_and_then_released(two_threads):
    def counts():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with runtime.blas_threads(threaded=True):
        with runtime.blas_threads(threaded=False):
            assert counts() == {1}
        assert counts() == {2}
