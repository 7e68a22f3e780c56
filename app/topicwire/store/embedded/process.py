"""One Valkey or Redis child process: started, started again if it dies, and stopped."""

import logging
import os
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from topicwire.store.embedded.program import EmbeddedServerError, Program
from topicwire.store.embedded.torn_tail import drop_trailing_zeros, mend_if_torn

PID_FILE = "server.pid"
STOP_SECONDS = 30
POLL_SECONDS = 0.02

_LOG_FILE = "server.log"
_RELEASE_FILE = "written-by"
_WATCH_SECONDS = 0.5

logger = logging.getLogger(__name__)


class ServerProcess:
    """Keeps its data in `folder`. The child inherits `lock`, which is therefore held for as long as it lives."""

    def __init__(self, program: Program, folder: Path, socket: Path, lock: IO[bytes]) -> None:
        self._program = program
        self._folder = folder
        self._socket = socket
        self._lock = lock
        self._stopping = threading.Event()
        self._watcher = threading.Thread(target=self._restart_when_dead, name="embedded-server", daemon=True)

    def __enter__(self) -> None:
        self._child = self._spawn()
        try:
            self._wait_until_ready()
            (self._folder / _RELEASE_FILE).write_text(self._program.release)
        except BaseException:
            self._stop_child()
            raise
        self._watcher.start()

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._watcher.join()
        self._stop_child()

    def _spawn(self) -> subprocess.Popen[bytes]:
        (self._folder / PID_FILE).unlink(missing_ok=True)
        if zeros := drop_trailing_zeros(self._folder):
            logger.warning("The last write to %s left %d zero bytes, which have been dropped.", self._folder, zeros)
        with (self._folder / _LOG_FILE).open("ab") as log:
            return subprocess.Popen(
                [self._program.path, *self._arguments()],
                cwd=self._folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[self._lock.fileno()],
                start_new_session=True,  # Ctrl-C must not stop it before the last requests are answered
            )

    def _arguments(self) -> list[str]:
        options = {
            "port": "0",
            "unixsocket": str(self._socket),
            "unixsocketperm": "700",
            "pidfile": PID_FILE,
            "loglevel": "warning",
            "save": "",
            "appendonly": "yes",
            "appendfsync": "always",
            "aof-load-truncated": "no",
            # Plain commands open in any server. The binary form of Valkey 9 does not open in Redis 7.
            "aof-use-rdb-preamble": "no",
            "repl-diskless-sync-delay": "0",  # A backup asks as a replica does, and would wait 5 s for others to join.
            "maxmemory": str(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2),
            "maxmemory-policy": "noeviction",
        }
        return [word for name, value in options.items() for word in (f"--{name}", value)]

    def _wait_until_ready(self) -> None:
        """There is no time limit: loading takes as long as the data is large."""
        with redis.Redis(unix_socket_path=str(self._socket), retry=Retry(NoBackoff(), 0)) as client:
            while self._child.poll() is None or self._start_mended():
                try:
                    client.ping()
                except (redis.ConnectionError, redis.TimeoutError):
                    time.sleep(POLL_SECONDS)
                else:
                    return
        raise EmbeddedServerError(self._why_it_stopped())

    def _start_mended(self) -> bool:
        if is_mended := mend_if_torn(self._program.path, self._folder, self._folder / _LOG_FILE):
            logger.warning("The last write to %s was cut short, and has been dropped.", self._folder)
            self._child = self._spawn()
        return is_mended

    def _why_it_stopped(self) -> str:
        log, release = self._folder / _LOG_FILE, self._folder / _RELEASE_FILE
        lines = [f"{self._program.release} did not start. The end of {log}:"]
        lines += log.read_text(errors="replace").splitlines()[-3:]
        if release.exists() and (writer := release.read_text()) != self._program.release:
            lines.append(f"This folder was written by {writer}: try with that server first on PATH.")
        return "\n".join(lines)

    def _restart_when_dead(self) -> None:
        while not self._stopping.wait(_WATCH_SECONDS):
            with suppress(OSError):  # A full disk may have room by the next look.
                if (status := self._child.poll()) is not None and not self._start_mended():
                    logger.warning("%s stopped with status %d. Starting it again.", self._program.release, status)
                    self._child = self._spawn()

    def _stop_child(self) -> None:
        self._child.terminate()
        try:
            self._child.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._child.kill()  # loses nothing: every acknowledged write is on disk
            self._child.wait()
