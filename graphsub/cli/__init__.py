"""The command line. Each module here whose name has no leading underscore is one command.

It defines a function ``command`` and imports anything heavy inside it, to keep ``--help`` quick.
"""

import atexit
import functools
import gc
import importlib
import os
import pkgutil
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from graphsub.cli._shared.interrupt import end_on_interrupt
from graphsub.cli._shared.output import logging_to_stderr, say
from graphsub.errors import InputError

_COMMANDS = [module.name for module in pkgutil.iter_modules(__path__) if module.name[0] != "_"]
_app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"graphsub {version('graphsub')}")
        raise typer.Exit


@_app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Cluster networks and tables under constraints, find cuts, and compare solvers."""


def _reporting_errors(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        try:
            with logging_to_stderr():
                command(**arguments)
        except BrokenPipeError:
            raise
        except (InputError, OSError, MemoryError) as error:
            say(f"error: {str(error) or 'out of memory'}", err=True)
            raise typer.Exit(2) from None

    return run


class _Command(TyperCommand):
    """Refuses an option that is given twice, of which the parser would keep only the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(args=list(args))
        for option in given:
            if given.count(option) > 1 and not option.multiple:
                say(f"error: {'/'.join(option.opts)} is given more than once; keep one", err=True)
                raise typer.Exit(2)
        return super().parse_args(ctx, args)


@functools.cache
def _add_command(name: str) -> None:
    command = importlib.import_module(f"{__name__}.{name}").command
    _app.command(name, cls=_Command)(_reporting_errors(command))


def __getattr__(name: str) -> typer.Typer:
    """`app` has every command. They load only now, as a run needs just one."""
    if name != "app":
        raise AttributeError(name)
    for command in _COMMANDS:
        _add_command(command)
    return _app


def _drop_native_output() -> None:
    """Keep standard output for Python alone: HiGHS at times writes a debugging line to it."""
    own = os.dup(1)
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    sys.stdout = os.fdopen(own, "w", 1, sys.stdout.encoding, "backslashreplace")


def _collect_garbage_rarely() -> None:
    """Spare the collector the long-lived objects of numba and SciPy: a third of a short run."""
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)


def main() -> None:
    """Run the command that the process's arguments name."""
    _collect_garbage_rarely()
    end_on_interrupt()
    _drop_native_output()
    for command in set(sys.argv[1:2]).intersection(_COMMANDS) or _COMMANDS:
        _add_command(command)
    _app(prog_name="graphsub")
