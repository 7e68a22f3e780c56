"""The *archivist*: a child process that stores and indexes documents for a busy server, on another core.

Python runs one thread at a time, and that work costs about as much as deciding topics. The child is only one more
process that follows the outbox, so no guarantee rests on it. Whatever it cannot do, the server does itself.
"""

import asyncio
import logging
import os
import socket
import subprocess
import sys
from contextlib import suppress
from itertools import count
from time import monotonic

import orjson

from topicwire.archive.archive import Archive
from topicwire.service.config import ServerConfig
from topicwire.store.errors import ArchiveUnavailable, StoreError
from topicwire.store.streams import StreamRecord

logger = logging.getLogger(__name__)

# The child takes a second to start and memory to keep. It is wanted once so many documents come in so many seconds.
BUSY_DOCUMENTS, _BUSY_SECONDS = 500, 10
_COMMAND = (sys.executable, "-P", "-m", "topicwire.service.process.archivist_child")
_PATIENCE_SECONDS = 60
_PAUSE_SECONDS = 10


class Archivist:
    """A request is a line of JSON that begins with its number. So does its answer: see `archivist_child.py`."""

    def __init__(self, archive: Archive, config: ServerConfig) -> None:
        self._store, self._config = archive.store, config
        self.process_id: int | None = None
        self._requests: asyncio.StreamWriter | None = None
        self._is_ready = False
        self._answers: dict[int, asyncio.Future[int | str | None]] = {}
        self._numbers = count()
        self._is_busy, self._busy_stream = asyncio.Event(), ""
        self._documents, self._counted_since = 0, monotonic()
        archive.follow_elsewhere = self._follow

    def note_documents(self, stream: str, documents: int) -> None:
        if monotonic() > self._counted_since + _BUSY_SECONDS:
            self._documents, self._counted_since = 0, monotonic()
        self._documents += documents
        if self._documents >= BUSY_DOCUMENTS:
            self._busy_stream = stream
            self._is_busy.set()

    async def keep(self) -> None:
        """Have a child while the server is busy, until cancelled."""
        while _cores() > 1:
            await self._is_busy.wait()
            try:
                await self._run_child()
            except (OSError, StoreError) as error:
                logger.warning("This process stores documents itself for now, since its archivist failed: %s", error)
                await asyncio.sleep(_PAUSE_SECONDS)

    async def index(self, stream: StreamRecord, seconds: float) -> int | None:
        """Like `Index.catch_up`. None if it was not done."""
        return await self._ask("index", stream.name, stream.epoch, seconds)

    async def _follow(self, stream: str) -> bool:
        # Reads wait for this, so it is not left to a child that is still starting.
        return self._is_ready and await self._ask("follow", stream) is not None

    async def _ask(self, *request: object) -> int | None:
        if not (requests := self._requests) or requests.is_closing():
            return None
        self._answers[number := next(self._numbers)] = future = asyncio.get_running_loop().create_future()
        try:
            requests.write(orjson.dumps([number, *request]) + b"\n")
            async with asyncio.timeout(_PATIENCE_SECONDS):
                answer: int | str | None = await future
        except TimeoutError:
            requests.close()
            return None
        finally:
            del self._answers[number]
        if isinstance(answer, str):  # To try again here would double the wait.
            raise ArchiveUnavailable(answer)
        return answer

    async def _run_child(self) -> None:
        config = self._config
        # Not on the command line, where anyone could read the passwords in the URLs.
        places = [self._store.url_for(self._busy_stream), config.database_url, str(config.data_dir)]
        ours, theirs = socket.socketpair()
        with ours:
            with theirs:
                child = subprocess.Popen(_COMMAND, stdin=theirs.fileno())  # noqa: ASYNC220
            try:
                self.process_id = child.pid
                answers, self._requests = await asyncio.open_connection(sock=ours)
                self._requests.write(orjson.dumps([config.log_level, config.log_format, *places]) + b"\n")
                await self._listen_until_quiet(answers)
            finally:
                self._hang_up()
                child.kill()
                await asyncio.to_thread(child.wait)

    async def _listen_until_quiet(self, answers: asyncio.StreamReader) -> None:
        while self._is_busy.is_set():
            self._is_busy.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(self._config.idle_seconds):
                    while (line := await answers.readline()).endswith(b"\n"):
                        self._is_ready = True
                        self._settle(*orjson.loads(line))
                    raise ChildProcessError("it has ended")

    def _settle(self, number: int, answer: int | str | None) -> None:
        if (future := self._answers.get(number)) and not future.done():
            future.set_result(answer)

    def _hang_up(self) -> None:
        if self._requests:
            self._requests.close()
        self.process_id, self._requests, self._is_ready = None, None, False
        for number in self._answers:
            self._settle(number, None)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
