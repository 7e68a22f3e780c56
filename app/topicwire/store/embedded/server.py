"""A private Valkey or Redis server with its data in a folder, for users who run none of their own."""

import fcntl
import os
import signal
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO
from urllib.parse import quote

from topicwire.store.embedded.process import PID_FILE, POLL_SECONDS, STOP_SECONDS, ServerProcess
from topicwire.store.embedded.program import EmbeddedServerError, find_program

_SOCKET = "server.sock"
_LONGEST_SOCKET_PATH = 100  # the kernel's limit is 104 bytes on macOS and 108 on Linux


@contextmanager
def embedded_redis(data_dir: Path) -> Iterator[str]:
    """Run a server on `data_dir` until the block ends, and yield its URL."""
    folder = server_folder(data_dir)
    with ExitStack() as stack:
        try:
            server_lock = stack.enter_context(_claim(folder))
            socket = stack.enter_context(_socket_path(folder))
            stack.enter_context(ServerProcess(find_program(), folder, socket, server_lock))
        except OSError as error:
            raise EmbeddedServerError(f"Cannot keep data in {data_dir}: {error}. Choose another --data-dir.") from error
        yield _url(socket)


def server_folder(data_dir: Path) -> Path:
    return data_dir.expanduser().absolute() / "redis"


def url_in(data_dir: Path) -> str:
    """Where another process's server listens, unless the folder's path is too long for a socket."""
    return _url(server_folder(data_dir) / _SOCKET)


def _url(socket: Path) -> str:
    return f"unix://{quote(str(socket))}"


@contextmanager
def _claim(folder: Path) -> Iterator[IO[bytes]]:
    """Take the folder's two locks: this process keeps one, and the other, which is yielded, is for its server."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (folder / "owner.lock").open("ab") as owner_lock, (folder / "server.lock").open("ab") as server_lock:
        if not _try_lock(owner_lock):
            raise EmbeddedServerError(
                f"Another topicwire is using {folder.parent}. Stop it, or choose another --data-dir."
            )
        _stop_orphan(folder, server_lock)
        yield server_lock


def _stop_orphan(folder: Path, server_lock: IO[bytes]) -> None:
    """Stop a server whose owner was killed. Only its lock proves that the recorded process id is still its own."""
    deadline = time.monotonic() + STOP_SECONDS
    signalled = False
    while not _try_lock(server_lock):
        if time.monotonic() > deadline:
            raise EmbeddedServerError(f"An earlier server will not stop. Its process id is in {folder / PID_FILE}.")
        if not signalled:
            with suppress(FileNotFoundError, ValueError, ProcessLookupError):  # it is just starting, or just ending
                os.kill(int((folder / PID_FILE).read_text()), signal.SIGTERM)
                signalled = True
        time.sleep(POLL_SECONDS)


def _try_lock(file: IO[bytes]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def _socket_path(folder: Path) -> Iterator[Path]:
    beside_data = folder / _SOCKET
    if len(bytes(beside_data)) <= _LONGEST_SOCKET_PATH:
        yield beside_data
    else:
        with tempfile.TemporaryDirectory(prefix="topicwire-") as private:
            yield Path(private) / beside_data.name
