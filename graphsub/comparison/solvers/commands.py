"""Users' own solvers, as outside commands. No shell stands between us and the program."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from graphsub.comparison.problem import Answer, Problem
from graphsub.comparison.running.processes import describe_exit, last_log_line, tail
from graphsub.comparison.running.tasks import (
    Solver,
    Unsupported,
    WrongAnswer,
    file_hash,
    short_hash,
)
from graphsub.comparison.solvers.baselines import plain_graph, whole_weights
from graphsub.errors import InputError
from graphsub.formats.files import number_text, write_lines
from graphsub.formats.partitions import read_partition
from graphsub.formats.writing import write_graph
from graphsub.functions.cut import CutFunction

FILES = ("input", "metis", "groups", "output")
VALUES = ("k", "t", "imbalance", "min_size", "max_size", "seed", "time_limit", "threads")

_PLACEHOLDER = re.compile(r"\{(" + "|".join(FILES + VALUES) + r")\}")
_CLAIM = re.compile(r"^cost *[:=] *(\S+) *$", re.MULTILINE)


def from_command(name: str, words: Sequence[str], *, here: bool) -> Solver:
    """Return the solver that runs the program ``words[0]`` with the other words as arguments."""
    if not words:
        raise InputError(f"the command of solver {name} is empty")
    for word in words:
        if re.fullmatch(r"(--?[\w-]+=)?\{\w+\}", word) and not _PLACEHOLDER.search(word):
            known = ", ".join(f"{{{known}}}" for known in FILES + VALUES)
            raise InputError(f"solver {name}: unknown placeholder in {word}; there are {known}")
        if word in ("|", ">", "<", ">>", "2>", "&&"):
            raise InputError(
                f"solver {name}: no shell runs the command, so {word} means nothing; "
                "have the program write {output}, or wrap it in a script"
            )
    program = shutil.which(words[0])
    if program is None and here:
        raise InputError(f"solver {name}: cannot find the program {words[0]!r}, or may not run it")
    # A rebuilt program or an edited script is another solver. Other files may be its own logs.
    scripts = [word for word in words[1:] if word.endswith((".py", ".sh", ".jl", ".R", ".jar"))]
    code = [file_hash(Path(file)) for file in (program, *scripts) if file and os.path.isfile(file)]
    return Solver(name, partial(_prepare, tuple(words)), fingerprint=short_hash(words, code))


def _prepare(words: Sequence[str], problem: Problem) -> Callable[[], Answer]:
    used = {name for word in words for name in _PLACEHOLDER.findall(word)}
    folder, log = problem.folder / "files", problem.folder / "command.log"
    folder.mkdir()
    texts = {name: _fill(name, problem, folder) for name in used}
    arguments = [_PLACEHOLDER.sub(lambda found: texts[found[1]], word) for word in words]
    given = set(folder.iterdir())

    def call() -> Answer:
        with log.open("wb") as output:
            code = subprocess.call(arguments, stdout=output, stderr=subprocess.STDOUT)
        if code:
            raise ChildProcessError(describe_exit(code) + last_log_line(tail(log)))
        return _Written(partial(_read_answer, problem, folder, given, log))

    return call


class _Written(Answer):
    """An answer that is read from the program's files only once the clock has stopped."""

    def plain(self) -> Answer:
        answer: Answer = self.labels()
        return answer.plain()


def _fill(name: str, problem: Problem, folder: Path) -> str:
    """Return the text for a placeholder, and write its file if it stands for one."""
    if name == "output":
        return str(folder / "answer.part")
    if name == "input":
        if problem.path is None:
            raise Unsupported("the reading options change the graph, so {input} is not it")
        return str(shutil.copy(problem.path, folder))
    if name == "metis":
        return str(_write_metis(problem, folder / "instance.metis"))
    if name == "groups":
        if problem.quotas is None:
            raise Unsupported("its command needs {groups}, and the question has none")
        write_lines(folder / "instance.groups", map(str, problem.quotas.group_of.tolist()))
        return str(folder / "instance.groups")
    sizes = problem.sizes
    value = {
        "k": problem.k,
        "t": problem.question.t,
        "imbalance": problem.question.imbalance,
        "min_size": sizes.least if sizes else 1,
        "max_size": sizes.most if sizes else problem.f.n,
        "seed": problem.seed,
        "time_limit": problem.limits.time_limit,
        "threads": problem.limits.threads,
    }[name]
    if value is None:
        raise Unsupported(f"its command needs {{{name}}}, and the question has none")
    return number_text(value)


def _write_metis(problem: Problem, path: Path) -> Path:
    adjacency, attributes = plain_graph(problem), {}
    whole_weights(adjacency.weight, bits=32)
    if problem.sizes is not None and problem.question.vertex_weights is not None:
        attributes["weight"] = whole_weights(problem.sizes.weights, 32, "vertex").tolist()
    write_graph(path, CutFunction._from_adjacency(adjacency, None, attributes), "metis")
    return path


def _read_answer(problem: Problem, folder: Path, given: set[Path], log: Path) -> Answer:
    written = sorted(set(folder.iterdir()) - given)
    if (folder / "answer.part").exists():
        written = [folder / "answer.part"]
    if len(written) != 1:
        raise ChildProcessError(
            "wrote neither {output} nor a single file beside its input" + last_log_line(tail(log))
        )
    try:
        labels = read_partition(written[0], problem.f)
    except InputError as error:
        why = str(error).replace(str(written[0]), "its partition file")
        raise WrongAnswer(why) from None
    claims = _CLAIM.findall(tail(log).replace("\r", ""))
    return Answer(labels, claims[-1] if claims else None)
