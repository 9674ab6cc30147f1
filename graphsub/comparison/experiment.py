"""An experiment file: the arguments of `compare`, in TOML."""

import inspect
import tomllib
from pathlib import Path
from typing import Any

from graphsub.comparison.compare import compare
from graphsub.comparison.questions import READING
from graphsub.comparison.solvers.commands import split_command
from graphsub.formats.files import read_text, refusal
from graphsub.names import hint

# What each key may hold. The values themselves are checked by `compare`.
_KINDS: dict[str, type | tuple[type, ...]] = {
    **dict.fromkeys(("out", "problem", "objective", "scheduler", "group_column"), str),
    **dict.fromkeys(("certify", "retry"), bool),
    **dict.fromkeys(("commands", "read_options"), dict),
    **dict.fromkeys(("instances", "solvers"), (str, list, dict)),
}


def read_experiment(path: Path) -> dict[str, Any]:
    """Return the keywords of `compare`, and ``commands`` by name. Paths stay as written."""
    try:
        request = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise refusal(path, None, f"this is not TOML: {error}") from None
    known = {*inspect.signature(compare).parameters, "commands"} - {"progress", "dry_run"}
    for key, value in request.items():
        if key not in known:
            advice = hint(key, known) or f"; the keys are {', '.join(sorted(known))}"
            advice = "; it belongs under [read_options]" if key in READING else advice
            raise refusal(path, None, f"unknown key {key!r}{advice}")
        if not isinstance(value, _KINDS.get(key, object)):
            raise refusal(path, None, f"{key} cannot be {value!r}")
    if not request.get("instances"):
        raise refusal(path, None, 'name the instances, as in instances = ["graphs/"]')
    request["commands"] = [
        {name: words if isinstance(words, list) else split_command(str(words))}
        for name, words in request.get("commands", {}).items()
    ]
    return request
