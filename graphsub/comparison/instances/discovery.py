"""Turn files, folders and globs into instances."""

import glob
import logging
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from graphsub.comparison.instances.index import Entry, read_index
from graphsub.comparison.running.tasks import HashedFile, Instance, Question
from graphsub.errors import InputError
from graphsub.formats.files import PathLike, extension

logger = logging.getLogger(__name__)

# Files that lie beside instances: notes, code, pictures, rankings and tables of results.
_OTHER_EXTENSIONS = (
    ".md .rst .html .pdf .bib .json .jsonl .yaml .yml .toml .ini .log .py .pyc .ipynb .sh .png "
    ".svg .jpg .jpeg .npy .npz .xlsx .zip .tar .soc .soi .toc .toi .xyz"
)
_OTHER_NAME = re.compile(
    r"^(readme|licen[cs]e|copying|makefile)(\.|$)|^(index|results)\.csv$|^meta\.|~$"
    r"|(^|[._-])(groups|labels)(\.|$)|\.(part|partition)(\.|\d*$)",
    re.IGNORECASE,
)


class Catalogue:
    """The instances of one comparison, and what the indexes near them say."""

    def __init__(self, paths: PathLike | Iterable[PathLike], problem: str) -> None:
        self._problem = problem
        self._index = cache(_index_by_file)
        self._skipped: list[Path] = []
        listed = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
        files = [Path(os.path.abspath(file)) for path in listed for file in self._expand(path)]
        self._files = list(dict.fromkeys(files))
        if skipped := [file for file in self._skipped if file.absolute() not in self._files]:
            names = ", ".join(file.name for file in skipped[:3]) + ", ..." * (len(skipped) > 3)
            logger.info(
                "files skipped as no instances of this problem: %d (%s)", len(skipped), names
            )
        if not self._files:
            cooperative = any("cooperative" in self._problems(file) for file in self._skipped)
            advice = "; those of cooperative cuts need --problem cooperative" * cooperative
            raise InputError(f"found no instances in {', '.join(map(str, listed)) or '[]'}{advice}")

    def instances(
        self, reading: Mapping[str, Any], grouped: bool, groups: PathLike | None, column: str | None
    ) -> list[Instance]:
        """Hash the files, and name each by its path below the folder that they share."""
        root = os.path.commonpath([file.parent for file in self._files])
        shared = HashedFile.of(Path(groups)) if groups and os.path.isfile(groups) else None
        if groups and shared is None and (column or extension(groups) in (".csv", ".tsv", ".txt")):
            raise InputError(f"there is no group file {groups}")
        instances = []
        for file in self._files:
            source: tuple[HashedFile | None, str | None] = None, None
            if shared is not None:
                source = shared, column
            elif groups is not None:
                source = None, str(groups)
            elif grouped:
                source = self._own_groups(file, column)
            name = os.fsencode(file.relative_to(root).as_posix()).decode(errors="backslashreplace")
            instances.append(Instance(name, HashedFile.of(file), dict(reading), *source))
        return instances

    def optimum(self, instance: Instance, question: Question) -> float | None:
        """Return the known optimum, if an index has it for these very files."""
        asked = question, instance.file.sha256, instance.groups
        for entry in [] if instance.reading else self._entries(instance.file.path):
            if (entry.question, entry.sha256, entry.groups) == asked:
                return entry.optimum
        return None

    def _expand(self, path: object) -> Iterator[Path]:
        if not isinstance(path, str | os.PathLike):
            raise InputError(
                f"an instance is a file, folder or glob, got {type(path).__name__}; "
                "write_graph saves a graph as a file"
            )
        if os.path.isfile(path):
            yield Path(path)
            return
        pattern = os.path.expanduser(path)
        matches = [path] if os.path.isdir(path) else sorted(glob.glob(pattern, recursive=True))
        if not matches:
            raise InputError(f"no file or folder matches {os.fspath(path)}")
        for file in (file for match in matches for file in _files_below(Path(match))):
            if self._is_instance(file):
                yield file
            else:
                self._skipped.append(file)

    def _is_instance(self, file: Path) -> bool:
        if problems := self._problems(file):
            cooperative = self._problem == "cooperative"
            return bool(problems & ({"cooperative"} if cooperative else {"mincut", "cluster"}))
        return not (extension(file) in _OTHER_EXTENSIONS.split() or _OTHER_NAME.search(file.name))

    def _problems(self, file: Path) -> set[str]:
        return {entry.question.problem for entry in self._entries(Path(os.path.abspath(file)))}

    def _entries(self, file: Path) -> list[Entry]:
        """Return what the indexes in the file's folder and in the one above say about it."""
        return [entry for folder in file.parents[:2] for entry in self._index(folder)[file]]

    def _own_groups(self, file: Path, column: str | None) -> tuple[HashedFile | None, str | None]:
        if (beside := groups_path(file)).is_file():
            return HashedFile.of(beside), column
        # A hash in the index stands for a group file, anything shorter for a vertex attribute.
        named = [entry.groups for entry in self._entries(file) if 0 < len(entry.groups or "") < 64]
        return None, named[0] if named else "group"


def groups_path(file: Path) -> Path:
    """Return where the groups of an instance are kept.

    >>> groups_path(Path("roads.graph.gz")).name
    'roads.groups.csv'
    """
    end = file.name.lower().rfind(extension(file))
    return file.with_name(f"{file.name[:end]}.groups.csv")


def _files_below(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    for folder, inner, names in os.walk(path):
        inner[:] = sorted(name for name in inner if not name.startswith((".", "__")))
        files = (Path(folder, name) for name in sorted(names) if not name.startswith("."))
        yield from (file for file in files if file.is_file())


def _index_by_file(folder: Path) -> defaultdict[Path, list[Entry]]:
    entries = defaultdict(list)
    for entry in read_index(folder) or []:
        entries[folder / entry.file].append(entry)
    return entries
