"""Make Ctrl-C end a command at once, quietly and with one status, wherever it strikes."""

import atexit
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

STATUS = 130
# Time for the KeyboardInterrupt to unwind and clean up.
GRACE_SECONDS = 0.7


def end_on_interrupt() -> None:
    """Take over SIGINT for the rest of the process, unless its parent had it ignored."""
    if signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        return
    interrupted = threading.Event()
    listener, waker = socket.socketpair()
    waker.setblocking(False)
    signal.set_wakeup_fd(waker.detach())

    def unwind(*_: object) -> None:
        interrupted.set()
        # The compiler's callbacks swallow the exception, and it then fails with another.
        sys.excepthook = lambda *_: None
        sys.unraisablehook = lambda _: None
        raise KeyboardInterrupt

    def skip_teardown() -> None:
        # Tearing the interpreter down under a kernel that is still compiling can crash it.
        if interrupted.is_set():
            os._exit(STATUS)

    def watch() -> None:
        # Compilation and native solvers do not check for signals.
        while signal.SIGINT not in listener.recv(16):
            pass
        time.sleep(GRACE_SECONDS)
        os._exit(STATUS)

    atexit.register(skip_teardown)  # before the libraries' handlers, so it runs after them
    signal.signal(signal.SIGINT, unwind)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def nothing_to_unwind() -> Iterator[None]:
    """Let Ctrl-C kill the process outright, as no Python thread runs while igraph holds the GIL."""
    handler = signal.getsignal(signal.SIGINT)
    if callable(handler):
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
