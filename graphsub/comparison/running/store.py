"""The runs that have ended: one JSON object a line, appended as each ends."""

import json
import math
import os
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryFile
from typing import Self

from filelock import FileLock, Timeout

from graphsub.comparison.running.tasks import STATUSES, Row
from graphsub.errors import InputError

FORMAT_VERSION = 1
STORE_NAME = "runs.jsonl"
LOCK_NAME = ".runs.lock"
_OPENING = b'{"format_version": '


class Store:
    """The store in a folder, held by one comparison at a time. A key's last record counts.

    Without a folder, it is a temporary file.
    """

    def __init__(self, folder: Path | None) -> None:
        self.records: dict[str, Row] = {}
        self._path = Path(folder or "", STORE_NAME)
        with ExitStack() as stack:
            if folder is not None:
                try:
                    stack.enter_context(FileLock(folder / LOCK_NAME, timeout=0))
                except Timeout:
                    raise InputError(
                        f"another comparison is writing to {folder}; "
                        "wait for it, or choose another folder"
                    ) from None
            self._file = stack.enter_context(self._path.open("a+b") if folder else TemporaryFile())  # noqa: SIM115
            self._load()
            self._held = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    def add(self, key: str, row: Row) -> None:
        """Save one run. It is on the disk when this returns."""
        finished = datetime.now(UTC).isoformat(timespec="seconds")
        record = {"format_version": FORMAT_VERSION, "key": key, "finished": finished}
        record |= {name: None if _not_finite(value) else value for name, value in row.items()}
        self._file.write(json.dumps(record).encode() + b"\n")
        self._file.flush()
        os.fsync(self._file.fileno())
        self.records[key] = record

    def _load(self) -> None:
        self._file.seek(0)
        data = self._file.read()
        *lines, rest = data.split(b"\n")
        for number, line in enumerate(lines, 1):
            if line.strip():
                self._keep(line, number)
        if rest:
            try:
                json.loads(rest)
            except ValueError:
                if not _OPENING.startswith(rest.rstrip(b"\0")[: len(_OPENING)]):
                    raise self._foreign(len(lines) + 1) from None
                self._file.truncate(len(data) - len(rest))  # a record that a kill cut short
            else:
                self._keep(rest, len(lines) + 1)
                self._file.write(b"\n")

    def _keep(self, line: bytes, number: int) -> None:
        try:
            record = json.loads(line)
            version = record["format_version"]
            if version == FORMAT_VERSION:
                STATUSES.index(record["status"])
                self.records[record["key"]] = record
                return
        except (ValueError, KeyError, TypeError):
            raise self._foreign(number) from None
        raise InputError(
            f"{self._path} has format version {version!r}, and this graphsub reads version "
            f"{FORMAT_VERSION}; upgrade graphsub, or choose another folder"
        )

    def _foreign(self, number: int) -> InputError:
        return InputError(
            f"line {number} of {self._path} is not a saved run; delete the line to run it again"
        )


def _not_finite(value: object) -> bool:
    return isinstance(value, float) and not math.isfinite(value)
