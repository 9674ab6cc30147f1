"""Read the stores of several folders as one set of rows."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from graphsub.comparison.instances.index import known_values, read_index
from graphsub.comparison.reporting.rows import CASE, grouped, judged
from graphsub.comparison.running.store import STORE_NAME, current, read_store
from graphsub.comparison.running.tasks import QUESTION, Question, Row
from graphsub.errors import InputError, warn
from graphsub.names import hint


def merged_rows(folders: Iterable[Path], index: Path | None = None) -> list[Row]:
    """Return the folders' current runs, judged together. Of one run in two folders, the later."""
    records: list[Row] = []
    for folder in folders:
        if not (folder / STORE_NAME).is_file():
            raise InputError(f"{folder} has no {STORE_NAME}; name a folder that compare wrote")
        own = current(read_store(folder).values())
        records += [record | {"folder": folder} for record in _renamed(own, records)]
    if not records:
        raise InputError("there are no saved runs to report")
    _warn_of_mixtures(records)
    if index is not None:
        _add_known_values(records, index)
    repeats = grouped(records, *CASE, "solver", "fingerprint", "threads", "seed")
    return judged(max(reversed(same), key=lambda one: str(one.get("finished"))) for same in repeats)


def _renamed(own: list[Row], earlier: list[Row]) -> list[Row]:
    """Call a file as an earlier folder does. Its name depends on the files beside it."""

    def file(record: Row) -> tuple[str, str]:
        return record["instance"].rpartition("/")[2], record["sha256"]

    names = {file(record): record["instance"] for record in earlier}
    copies = Counter(key for key, _ in {(file(record), record["instance"]) for record in own})
    return [
        record | {"instance": names[key]}
        if (key := file(record)) in names and copies[key] == 1
        else record
        for record in own
    ]


def _warn_of_mixtures(records: list[Row]) -> None:
    for same in grouped(records, "instance"):
        if len({record["sha256"] for record in same}) > 1:
            places = " and ".join(dict.fromkeys(str(record["folder"]) for record in same))
            warn(
                f"the instances called {same[0]['instance']} in {places} differ in content; "
                "they are not merged, but told apart by their hashes"
            )
    unfair = {
        record["solver"]
        for record in records
        if record["problem"] == "cluster"
        and (made := str(record.get("fingerprint"))).startswith(("metis", "kahip", "mtkahypar"))
        and " adapter " not in made
    }
    if unfair:
        warn(
            f"runs of {', '.join(sorted(unfair))} come from the adapters of graphsub 0.1.0, which "
            "passed on another imbalance than was asked for; repeat the comparison"
        )


def _add_known_values(records: list[Row], index: Path) -> None:
    if (entries := read_index(index)) is None:
        raise InputError(f"{index} is no index: a CSV file with file, and optimum or best_known")
    by_name: dict[str, list[Any]] = {}
    for entry in entries:
        by_name.setdefault(entry.file.rpartition("/")[2], []).append(entry)
    for record in records:
        asked: Row = {name: record.get(name) for name in QUESTION}
        asked["objective"] = None if asked["objective"] == "cut" else asked["objective"]
        asked["vertex_weights"] = None if record.get("own_weights") else asked["vertex_weights"]
        own = (
            [] if record.get("reading") else by_name.get(record["instance"].rpartition("/")[2], [])
        )
        record |= known_values(own, Question(**asked), record["sha256"], record.get("groups"))


def choose_solvers(rows: list[Row], wanted: Sequence[str]) -> tuple[list[Row], dict[str, str]]:
    """Keep the `wanted` solvers, each a name or ``NEW=NAME``. Return the new name of each too."""
    known = dict.fromkeys(row["solver"] for row in rows)
    names: dict[str, str] = {}
    for item in map(str.strip, wanted or known):
        new, _, old = (item, "", item) if item in known else map(str.strip, item.partition("="))
        if old not in known or not new:
            advice = hint(old or item, known) or f"; there are {', '.join(known)}"
            raise InputError(f"the folders have no solver {item!r}{advice}")
        if old in names or new in names.values():
            raise InputError(f"the solver {item!r} is named twice")
        names[old] = new
    kept = [row for row in rows if row["solver"] in names]
    return [
        row | {"solver": names[row["solver"]], "original": row["solver"]} for row in kept
    ], names
