"""The solvers that have a name, and the step from a user's list to `Solver`s."""

import importlib.metadata
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from graphsub.comparison.running.tasks import Solver
from graphsub.comparison.solvers import baselines
from graphsub.comparison.solvers.callables import from_callable, from_reference
from graphsub.comparison.solvers.commands import from_command
from graphsub.comparison.solvers.methods import own_method
from graphsub.errors import InputError

# A built-in solver's name, ``module:function`` or ``file.py:function``, a callable, or a command.
SolverLike = str | Callable[..., Any] | Sequence[str]

# By name: the adapter, and the distribution that it needs.
BUILT_IN: dict[str, tuple[Callable[..., Any], str]] = {
    "graphsub": (own_method, "graphsub"),
    **{
        f"graphsub-{method}": (partial(own_method, method=method), "graphsub")
        for method in ("gsa", "knapsack", "lemma1", "exact", "proximal")
    },
    "igraph": (baselines.igraph_cut, "igraph"),
    "networkx": (baselines.networkx_cut, "networkx"),
    "rustworkx": (baselines.rustworkx_cut, "rustworkx"),
    "viecut": (baselines.viecut_cut, "chszlablib"),
    "metis": (baselines.metis_partition, "pymetis"),
    "kahip": (baselines.kahip_partition, "kahip"),
    "kahip-strong": (partial(baselines.kahip_partition, preset="STRONG"), "kahip"),
    "kahip-social": (partial(baselines.kahip_partition, preset="STRONGSOCIAL"), "kahip"),
    "mtkahypar": (baselines.mtkahypar_partition, "mtkahypar"),
    "mtkahypar-quality": (partial(baselines.mtkahypar_partition, preset="QUALITY"), "mtkahypar"),
}


def resolve_solvers(
    solvers: SolverLike | Iterable[Any] | Mapping[str, SolverLike], *, here: bool
) -> list[Solver]:
    """Check a request's solvers. If they are to run `here`, their libraries must be installed."""
    if isinstance(solvers, str):
        solvers = [name.strip() for name in solvers.split(",") if name.strip()]
    listed = [solvers] if callable(solvers) or isinstance(solvers, Mapping) else solvers
    named: list[tuple[str, Any]] = []
    for entry in listed:
        if isinstance(entry, Mapping):
            named += [(str(name), solver) for name, solver in entry.items()]
        else:
            named.append((_own_name(entry), entry))
    names = [name for name, _ in named]
    if not names or not all(names):
        raise InputError(
            f"name the solvers to compare; the built-in ones are {', '.join(BUILT_IN)}"
        )
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two solvers are called {twice[0]!r}; give each a name of its own")
    return [_solver(name, entry, here) for name, entry in named]


def _own_name(entry: object) -> str:
    if isinstance(entry, str):
        return entry.rpartition(":")[2]
    if callable(entry):
        return str(getattr(getattr(entry, "func", entry), "__name__", type(entry).__name__))
    raise InputError(
        f"a solver is a name, a callable, or a mapping from its name to a command, got {entry!r}"
    )


def _solver(name: str, entry: Any, here: bool) -> Solver:
    if callable(entry):
        return from_callable(name, entry)
    if isinstance(entry, list | tuple):
        return from_command(name, [str(word) for word in entry], here=here)
    if isinstance(entry, str) and ":" in entry:
        return from_reference(name, entry, here=here)
    built_in = str(entry).lower().replace("mt-kahypar", "mtkahypar")
    if built_in not in BUILT_IN:
        raise InputError(
            f"unknown solver {entry!r}; choose from {', '.join(BUILT_IN)}, "
            "or give your own as FILE.py:FUNCTION or as a command"
        )
    prepare, package = BUILT_IN[built_in]
    try:
        version = importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        if here:
            raise InputError(f"solver {entry} is not installed: pip install {package}") from None
        version = "of the workers"
    return Solver(name, prepare, package, f"{built_in} {version}", built_in=True)
