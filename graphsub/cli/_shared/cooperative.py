"""What the two commands for cooperative cuts share."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from graphsub.cli._shared.output import number, say

MethodOption = Annotated[
    str,
    typer.Option(
        help="auto; proximal, the plain descent; or exact, which runs to the proof.", metavar="M"
    ),
]


@contextmanager
def search_progress() -> Iterator[Callable[[int, float, float], None]]:
    """Yield a callback that reports a search on standard error: live, or in ever rarer lines."""
    from rich.console import Console

    console, start, due = Console(stderr=True), time.monotonic(), 1.0

    def report(cuts: int, value: float, bound: float) -> None:
        nonlocal due
        if (elapsed := time.monotonic() - start) >= due:
            line = f"cut {cuts:,} after {elapsed:.0f} s: best {value:.8g}, lower bound {bound:.8g}"
            if console.is_terminal:
                status.update(line)
                due = elapsed + 0.1
            else:
                say(line, err=True)
                due = elapsed * 1.5

    with console.status("cutting") as status:
        yield report


def proof(gap: float, lower_bound: float) -> str:
    """Say how far a value is proved."""
    return f"lower bound {number(lower_bound)} (gap {100 * gap:.3g}%)" if gap else "proved optimal"
