"""Finds a Valkey or Redis server to run, and fetches one if the machine has none."""

import asyncio
import fcntl
import logging
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

OLDEST_VERSION = (7, 0)
_HOW_TO_INSTALL = (
    "Install Valkey or Redis 7.0 or later (`apt install redis-server`, `dnf install valkey`, `brew install valkey`), "
    "or pass --redis-url to use a server that is already running."
)

logger = logging.getLogger(__name__)


class EmbeddedServerError(RuntimeError):
    """The embedded server cannot be started. The message tells the user what to do."""


@dataclass(frozen=True, slots=True)
class Program:
    """A server's executable. `release` is such as "Valkey 9.0.1"."""

    path: Path
    release: str


def find_program() -> Program:
    """A recent enough server from PATH, else the one that is fetched once into the user's cache."""
    for name in ("valkey-server", "redis-server"):
        if (path := shutil.which(name)) and (program := _usable(Path(path))):
            return program
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "topicwire"
    try:
        return _fetched(cache)
    except Exception as error:  # rattler's errors share no base class
        raise EmbeddedServerError(f"Could not fetch Valkey into {cache}: {error}\n{_HOW_TO_INSTALL}") from error


def _usable(path: Path) -> Program | None:
    try:
        banner = subprocess.run([path, "--version"], capture_output=True, text=True, check=False).stdout
    except OSError:
        return None
    version = re.search(r"v=((\d+)\.(\d+)\S*)", banner)
    if not version or (int(version[2]), int(version[3])) < OLDEST_VERSION:
        return None
    return Program(path.absolute(), f"{'Redis' if banner.startswith('Redis') else 'Valkey'} {version[1]}")


def _fetched(cache: Path) -> Program:
    prefix = cache / "valkey"
    path = prefix / "bin" / "valkey-server"
    cache.mkdir(parents=True, exist_ok=True)
    with (cache / "valkey.lock").open("ab") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # another process may be half-way through fetching it
        if not _usable(path):
            logger.warning("No Valkey or Redis 7 is installed. Fetching Valkey from conda-forge into %s, once.", prefix)
            asyncio.run(_install_valkey(prefix))
    if program := _usable(path):
        return program
    raise OSError("it does not run on this machine")


async def _install_valkey(prefix: Path) -> None:
    import rattler  # large, and needed once in a machine's life

    packages = await rattler.solve(
        ["conda-forge"], ["valkey-server >=8"], virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(packages, prefix, show_progress=False)
