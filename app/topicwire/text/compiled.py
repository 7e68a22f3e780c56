"""Compiles the engine's loops, and keeps the result on disk.

numba ties a cached function to its own file only. But compiled code also holds copies of the constants and functions
that it takes from other files, so after an upgrade old and new code would be mixed. Each module's cache is therefore
in a folder that is named after a hash of the module's source and of all the sources that it imports.
"""

import logging
import os
import re
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import xxhash

logger = logging.getLogger(__name__)

_Function = TypeVar("_Function", bound=Callable[..., Any])

_config: Any = numba.config
_PACKAGE = Path(__file__).parents[1]
_OWN_CACHE = _PACKAGE / "__pycache__" / "kernels"
_LAST_MODULE_COMPILED = "topicwire.detection.models.dpm"
# No kernel is passed as a C function, and that wrapper takes time to compile.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_IMPORT = re.compile(rb"\nfrom (topicwire\.[\w.]+) import")


def compiled(function: _Function) -> _Function:
    """Make a function a kernel: it is compiled on first use, and other threads can run while it does.

    Assigning a whole row or slice of an array, or sorting, adds seconds to a first start. A kernel is compiled again
    for each Python constant that another passes to it, but not for a NumPy one.
    """
    folder = _cache_folder(function.__module__)
    # numba reads this setting once for each function, as it is decorated.
    setting, _config.CACHE_DIR = _config.CACHE_DIR, str(folder or "")
    try:
        return cast(_Function, numba.njit(cache=folder is not None, **_OPTIONS)(function))
    finally:
        _config.CACHE_DIR = setting


def is_first_start() -> bool:
    """Whether no earlier process has compiled the detector as far as its last kernel."""
    folder = _cache_folder(_LAST_MODULE_COMPILED)
    return folder is None or not any(folder.rglob("*.nbc"))


@cache
def _cache_folder(module: str) -> Path | None:
    if (root := _cache_root()) is None:
        return None
    sources = b"".join(_source(name) for name in sorted(_imported_by(module)))
    folder = root / f"{module}-{xxhash.xxh3_64_hexdigest(sources)}"
    # Any other root may be shared with another installation, which still needs its own folders.
    if root == _OWN_CACHE and not folder.exists():
        for outdated in set(root.glob(f"{module}-*")) - {folder}:
            shutil.rmtree(outdated, ignore_errors=True)
    return folder


@cache
def _cache_root() -> Path | None:
    """The first place that can be written to."""
    chosen = [Path(_config.CACHE_DIR)] if _config.CACHE_DIR else []
    users = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "topicwire", "kernels")  # noqa: PTH111
    for root in (*chosen, _OWN_CACHE, users):
        with suppress(OSError):
            root.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=root).close()
            return root
    logger.warning("Compiled code cannot be kept, so every start is slow. Set NUMBA_CACHE_DIR to a writable folder.")
    return None


@cache
def _imported_by(module: str) -> frozenset[str]:
    """The module, and those of ours that it imports, directly or not."""
    return frozenset([module]).union(*(_imported_by(name.decode()) for name in _IMPORT.findall(_source(module))))


@cache
def _source(module: str) -> bytes:
    path = _PACKAGE.parent.joinpath(*module.split("."))
    return (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_bytes()
