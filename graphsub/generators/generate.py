"""Seeded instances, with the optima that are known for them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from graphsub.comparison.discovery import groups_path
from graphsub.comparison.index import Entry, check_index, update_index
from graphsub.comparison.problem import Problem
from graphsub.comparison.running.tasks import Question, file_hash
from graphsub.comparison.solvers.baselines import igraph_cut
from graphsub.cooperative.cooperative_cut import cooperative_cut
from graphsub.errors import InputError, whole_number
from graphsub.formats.files import PathLike, check_writable, extension, number_text
from graphsub.formats.graphs.detection import named_format
from graphsub.formats.graphs.listed import NumberNames
from graphsub.formats.tables.table import write_table
from graphsub.formats.writing import write_graph
from graphsub.functions.concave import TwoPiece
from graphsub.functions.cooperative import CooperativeCut
from graphsub.functions.cut import CutFunction
from graphsub.generators import cooperative_families, families, planted
from graphsub.generators.planted import Optimum, Planted
from graphsub.symmetric.queyranne import queyranne

if TYPE_CHECKING:
    import igraph

PLANTED = {"planted": planted.planted, "planted-groups": planted.planted_groups}
CUTS = {name.replace("_", "-"): make for name, make in families.FAMILIES.items()}
# The cooperative families whose cost a file can hold.
COOPERATIVE = tuple(
    f"cooperative-{name}"
    for name in cooperative_families.FAMILIES
    if name not in ("rank", "rank3", "labels3", "truncated")
)
FAMILIES = (*PLANTED, "counter-example", *CUTS, *COOPERATIVE)

MAX_SIZE = 20_000_000
MAX_COOPERATIVE_SIZE = 20_000
# Up to this n m, igraph's Stoer-Wagner finds a minimum cut in about a second.
STOER_WAGNER_WORK = 50_000_000

# The minimum cut as a function of n, and the reason.
_TRANSITIVE = "by construction: a vertex-transitive graph's minimum cut is its degree (Mader)"
_PROVED: dict[str, tuple[Callable[[int], int], str]] = {
    "mesh": (lambda n: 2, "by construction: a corner has 2 edges, and no edge is a bridge"),
    "torus": (lambda n: 4, _TRANSITIVE),
    "cycle": (lambda n: 2, _TRANSITIVE),
    "ladder": (lambda n: 3, _TRANSITIVE),
    "bipartite": (lambda n: n // 2, _TRANSITIVE),
    "clique-ring": (lambda n: 6, "by construction: 2 links of 3 edges; splitting a clique cuts 19"),
}


@dataclass(frozen=True, eq=False, repr=False)
class Generated:
    """An instance that `generate` made.

    Attributes
    ----------
    family
        Its family.
    f
        Its `CutFunction`, with vertices named from 1. Or its `CooperativeCut`, whose terminals are
        named ``s`` and ``t``.
    groups
        The group of each vertex, or ``None``.
    optima
        Named tuples ``(problem, cost, proof, k, t, imbalance)``. A graph's cost is its cut weight.
    """

    family: str
    f: CutFunction | CooperativeCut
    groups: list[str] | None
    optima: list[Optimum]
    _origin: str
    _classes: cooperative_families.Classes | None = None

    @property
    def graph(self) -> igraph.Graph:
        """The graph, as igraph's type."""
        return self.f.graph

    def write(self, path: PathLike, *, index: bool = False) -> list[Path]:
        """Write the instance, and any groups as ``NAME.groups.csv``. Return the files.

        With `index`, record its optima in the folder's ``index.csv``, where `compare` finds them.
        """
        files = [Path(path)] + [groups_path(Path(path))] * (self.groups is not None)
        for file in files:
            check_writable(file)
        if index:
            check_index(files[0].parent)
        if isinstance(self.f, CooperativeCut) and self._classes is not None:
            _write_cooperative(files[0], self.f, self._classes)
        else:
            write_graph(path, self.f)
        if self.groups is not None:
            write_table(files[1], ["vertex", "group"], zip(self.f.names, self.groups, strict=True))
        if index:
            files.append(update_index(files[0].parent, self._entries(files)))
        return files

    def _entries(self, files: Sequence[Path]) -> list[Entry]:
        name, (sha256, *groups) = files[0].name, [file_hash(file) for file in files]
        ends = ("s", "t") if isinstance(self.f, CooperativeCut) else (None, None)
        # As a hypergraph, a clustering pays for each cut edge in both of its clusters.
        hypergraph = named_format(name, None) == "hmetis"
        entries = []
        for problem, cost, proof, k, t, imbalance in self.optima:
            question = Question(problem, k, t, imbalance=imbalance, source=ends[0], target=ends[1])
            cost *= 2 if hypergraph and problem == "cluster" else 1
            grouped = None if t is None else groups[0]
            entries.append(Entry(name, question, cost, proof, self._origin, sha256, grouped))
        return entries or [Entry(name, Question("cooperative"), None, "", self._origin, sha256)]

    def __repr__(self) -> str:
        return f"Generated({self.family!r}, n={self.f.n}, m={self.f.m})"


def generate(
    family: str, size: int | None = None, *, k: int | None = None, seed: int = 0
) -> Generated:
    """Make an instance of `family`. The same arguments give the same instance.

    Parameters
    ----------
    family
        ``"planted"``, ``"planted-groups"``, ``"counter-example"``, a family that is hard for
        minimum cut, or a cooperative one. An unknown name's error lists them all.
    size
        About how many edges. By default 2,000, and 300 for cooperative cuts.
    k
        The number of planted clusters, by default 4.

    Examples
    --------
    >>> made = generate("planted-groups", 200, k=3)
    >>> [(known.k, known.t, known.cost) for known in made.optima]
    [(None, None, 1.0), (3, None, 3.0), (3, 0.9, 5.0)]
    """
    name, seed = str(family).lower().replace("_", "-"), whole_number(seed, "seed")
    name = {"counterexample": "counter-example"}.get(name, name)
    if name not in FAMILIES:
        raise InputError(f"unknown family {family!r}; the families are {', '.join(FAMILIES)}")
    if k is not None and name not in PLANTED:
        raise InputError(f"k belongs to the families {' and '.join(PLANTED)}, not to {name}")
    options = {" --size": size, " -k": k, " --seed": seed or None}
    origin = f"graphsub generate {name}"
    origin += "".join(f"{flag} {value}" for flag, value in options.items() if value is not None)
    if name in COOPERATIVE:
        return _cooperative(name, _size(size, 300, 30, MAX_COOPERATIVE_SIZE), seed, origin)
    if name in PLANTED:
        size, k = _size(size, 2000, 1, MAX_SIZE), whole_number(4 if k is None else k, "k", 2)
        if k > MAX_SIZE // 100:
            raise InputError(f"k must be at most {MAX_SIZE // 100:,}, got {k:,}")
        made = PLANTED[name](size, seed, k)
    elif name in CUTS:
        n, edges, weights = CUTS[name](_size(size, 2000, 1000, MAX_SIZE), seed)
        made = Planted(n, edges, weights.astype(np.float64), None, [])
    elif size is None:
        made = planted.counter_example(seed)
    else:
        raise InputError("the counter-example has a fixed size, the paper's 100 vertices")
    f = CutFunction.from_edges(made.n, made.edges, made.weights)
    f.names = NumberNames.from_one(made.n)  # as in a METIS file, so that groups fit every format
    return Generated(name, f, made.groups, made.optima or [_minimum_cut(name, f)], origin)


def _size(size: int | None, default: int, least: int, most: int) -> int:
    if size is not None and whole_number(size, "size, the number of edges,", least) > most:
        raise InputError(f"size must be at most {most:,} edges for this family, got {size:,}")
    return default if size is None else int(size)


def _minimum_cut(name: str, f: CutFunction) -> Optimum:
    if name in _PROVED:
        value, why = _PROVED[name]
        return Optimum("mincut", float(value(f.n)), why)
    if f.n * f.m <= STOER_WAGNER_WORK:
        side = igraph_cut(Problem(f))().plain().labels == 1
        return Optimum("mincut", f(side), "computed by igraph's Stoer-Wagner, which is exact")
    return Optimum("mincut", queyranne(f).value, "computed by graphsub's exact minimum cut")


def _cooperative(name: str, size: int, seed: int, origin: str) -> Generated:
    family = name.removeprefix("cooperative-")
    if family == "worst-case":
        n = math.isqrt(2 * size)
    else:
        n = size // 2 if family.startswith("walls") else size // 3
    f, source, target, classes = cooperative_families.cooperative_instance(family, max(n, 9), seed)
    f.names = [{source: "s", target: "t"}.get(vertex, str(vertex + 1)) for vertex in range(f.n)]
    cut = cooperative_cut(f, source, target)
    optima = [Optimum("cooperative", cut.value, "proved by graphsub's branch and bound")]
    return Generated(name, f, None, optima if cut.optimal else [], origin, classes)


def _write_cooperative(
    path: Path, f: CooperativeCut, classes: cooperative_families.Classes
) -> None:
    if extension(path) != ".csv":
        raise InputError(f"cannot write {path}: a cooperative cut's classes need a .csv file")
    shapes = classes.concave

    def shape_text(label: int) -> str | None:
        shape = shapes[label] if isinstance(shapes, list) else shapes
        if isinstance(shape, TwoPiece):
            shape = f"two-piece:{number_text(shape.theta)}:{number_text(shape.alpha)}"
        return None if label < 0 else str(shape)

    listed = zip(f._ends.tolist(), classes.weights.tolist(), classes.classes.tolist(), strict=True)
    rows = (
        [f.names[u], f.names[v], number_text(weight), label, shape_text(label)]
        for (u, v), weight, label in listed
    )
    write_table(path, ["source", "target", "weight", "class", "concave"], rows)
