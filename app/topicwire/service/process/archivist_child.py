"""The archivist's own process: see `archivist.py`. Its standard input is a socket, and it ends when that does.

An answer is a number if the work was done, a message if the database is away, and null for any other trouble.
"""

import asyncio
import gc
import os
import signal
import socket
import sys
from collections.abc import Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson

from topicwire.archive.archive import Archive
from topicwire.service.process.indexing import Index
from topicwire.service.process.logs import set_up_logs
from topicwire.service.process.stores import open_archive
from topicwire.store.errors import ArchiveUnavailable, StoreError
from topicwire.store.streams import read_stream

_READY = -1
_TURN_SECONDS = 2
# Posts come first when cores are short. Reads wait for this process, so it gives way only a little.
_NICENESS = 5


class _Work:
    def __init__(self, archive: Archive, answers: asyncio.StreamWriter) -> None:
        self._archive, self._index, self._answers = archive, Index(archive), answers
        self._tasks: set[asyncio.Task[None]] = set()
        self._unindexed: dict[str, bool] = {}  # the streams being indexed, and whether each has had more since

    def take(self, number: int, kind: str, *arguments: Any) -> None:
        self._begin(self._answer(number, self._follow(*arguments) if kind == "follow" else self._catch_up(*arguments)))

    def _begin(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)

    async def _answer(self, number: int, work: Coroutine[Any, Any, int | None]) -> None:
        answer: int | str | None = None
        try:
            answer = await work
        except StoreError as error:
            answer = str(error) if type(error) is ArchiveUnavailable else None
        finally:
            self._answers.write(orjson.dumps([number, answer]) + b"\n")

    async def _follow(self, stream: str) -> int:
        await self._archive.catch_up(stream)
        if stream not in self._unindexed:
            self._begin(self._keep_indexing(stream))
        self._unindexed[stream] = True
        return 0

    async def _catch_up(self, stream: str, epoch: str, seconds: float) -> int | None:
        record = await read_stream(self._archive.store, stream)
        return await self._index.catch_up(record, seconds) if record.epoch == epoch else None

    async def _keep_indexing(self, stream: str) -> None:
        """A failure is left to the server's rounds, which report it and try again."""
        try:
            with suppress(StoreError):
                while self._unindexed[stream]:
                    self._unindexed[stream] = False
                    if await self._index.catch_up(await read_stream(self._archive.store, stream), _TURN_SECONDS):
                        self._unindexed[stream] = True
        finally:
            del self._unindexed[stream]


async def _serve() -> None:
    requests, answers = await asyncio.open_connection(sock=socket.socket(fileno=sys.stdin.fileno()))
    with suppress(ConnectionError, asyncio.IncompleteReadError):
        log_level, log_format, redis_url, database_url, data_dir = orjson.loads(await requests.readuntil())
        set_up_logs(log_level, log_format)
        work = _Work(open_archive(redis_url, database_url, Path(data_dir)), answers)
        answers.write(orjson.dumps([_READY, None]) + b"\n")
        while True:
            work.take(*orjson.loads(await requests.readuntil()))
    os._exit(0)  # A thread cannot be cancelled, and to stop in the middle of a transaction is safe.


if __name__ == "__main__":
    # These reach a whole group of processes. The server ends its child itself.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    os.nice(_NICENESS)
    gc.set_threshold(50_000)
    asyncio.run(_serve())
