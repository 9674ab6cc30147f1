"""The decorator that compiles every kernel, and the rule that keeps its cache true.

numba's cache watches only a kernel's own file, so it would keep running a callee, a constant or a
type that has changed in another file. `kernel` therefore puts a digest of the file, and of all the
kernel files that it imports, into the name from which numba derives the cache file's.
"""

import atexit
import contextlib
import hashlib
import logging
import re
import shutil
import tempfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast, overload

import numba
import numpy as np
from numba.core import event
from numba.core.runtime.nrt import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

logger = logging.getLogger(__name__)

_FOLDER = Path(__file__).parent
_PACKAGE = __name__.rpartition(".")[0]
_FILES = frozenset(_FOLDER.rglob("*.py"))
# Parsing the files for their imports would slow every start.
_IMPORT = re.compile(rf"^from {_PACKAGE}([\w.]*) import (\([^)]*|.*)", re.MULTILINE)


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Compile on first use, release the GIL, and cache on disk. `options` go to `numba.njit`."""
    if function is None:
        return partial(kernel, **options)
    source = Path(function.__code__.co_filename)
    function.__qualname__ += f"_{_digest(source)}"
    compiled: Any = numba.njit(cache=True, nogil=True, **options)(function)
    if compiled is not function:  # as it is under NUMBA_DISABLE_JIT
        compiled._cache.load_overload = partial(_load_lightly, compiled._cache.load_overload)
        compiled._cache.save_overload = partial(_save, compiled._cache, source)
    return compiled


def _save(files: Any, source: Path, signature: Any, code: Any) -> None:
    _remove_stale_files(Path(files.cache_path), source)
    type(files).save_overload(files, signature, code)


def _load_lightly(load: Callable[[Any, Any], Any], signature: Any, context: Any) -> Any:
    """Load a cached kernel without setting up the compiler, which takes longer than a small job.

    Compiled code needs only numba's runtime. This runs under numba's lock, and a compilation sets
    the compiler up for itself.
    """
    context.refresh = partial(rtsys.initialize, context)
    try:
        return load(signature, context)
    finally:
        del context.refresh


# Kernels that allocate nothing need no reference counts. Without them a call that passes many
# arrays is free, and the compilation much shorter. A `loop` is called from Python. A `step` is
# inlined into loops, and only they may call it.
loop = kernel(_nrt=False, error_model="numpy", no_cfunc_wrapper=True)
step = kernel(
    _nrt=False,
    error_model="numpy",
    no_cfunc_wrapper=True,
    no_cpython_wrapper=True,
    forceinline=True,
)
# No call of the search takes many more steps than this, so that Ctrl-C and time limits are heard.
LONGEST_CALL = 5_000_000
# Widens an index, so that it may go below 0, and so that a helper is compiled for one signature.
signed: Callable[[Any], int] = cast(Any, np.int64)


@cache
def _imports(source: Path) -> frozenset[Path]:
    """Return the kernel files that `source` imports."""
    paths = (
        _FOLDER / f"{name.replace('.', '/').lstrip('/')}.py"
        for module, names in _IMPORT.findall(source.read_text("utf-8"))
        for name in (module, *(f"{module}.{word}" for word in re.findall(r"\w+", names)))
    )
    return frozenset(filter(_FILES.__contains__, paths))


@cache
def _digest(source: Path) -> str:
    imported = "".join(sorted(map(_digest, _imports(source))))
    return hashlib.sha256(source.read_bytes() + imported.encode()).hexdigest()[:10]


@cache
def _remove_stale_files(folder: Path, source: Path) -> None:
    for cached in folder.glob(f"{source.stem}.*.nb[ci]"):
        if _digest(source) not in cached.name:
            with contextlib.suppress(OSError):
                cached.unlink()


class _CompileNotice(event.Listener):
    """Says once why a first run waits."""

    said = False

    def on_start(self, started: event.Event) -> None:
        if not self.said and started.data["dispatcher"].__module__.startswith(_PACKAGE):
            self.said = True
            logger.info(
                "compiling for this machine, which takes some seconds; later runs reuse the result"
            )

    def on_end(self, ended: event.Event) -> None:
        pass


def _ensure_cache_folder() -> None:
    """Keep a read-only install running when the user's cache folder is read-only too."""
    try:
        numba.njit(cache=True)(_ensure_cache_folder)  # looks for a folder, compiles nothing
    except RuntimeError:
        folder = tempfile.mkdtemp(prefix="graphsub-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        vars(numba.config)["CACHE_DIR"] = folder
        logger.warning(
            "no folder can keep compiled code, so every run compiles; set NUMBA_CACHE_DIR to one"
        )


_ensure_cache_folder()
event.register("numba:compile", _CompileNotice())  # type: ignore[no-untyped-call]
