"""A *repair* is a migration or a rebuild. One process makes it, and every other use of the stream is refused meanwhile.

The mark of a repair outlasts its process, so one that was cut short is taken up by the next that looks.
"""

import asyncio
import logging
import secrets
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from itertools import count
from time import monotonic
from typing import Literal

from topicwire.store.errors import Conflict, StoreError
from topicwire.store.redis.connection import Argument, Command, Store, packed_commands
from topicwire.store.redis.layout import keys_of

Kind = Literal["migration", "rebuild"]

_LOCK_SECONDS = 8
_REPORT_SECONDS = 3
_ARGUMENTS_AT_ONCE, _BYTES_AT_ONCE = 5000, 1024 * 1024


class Repair:
    """Its writes raise `Conflict` once another process has taken over, or Redis has lost an earlier one."""

    def __init__(self, store: Store, stream: str) -> None:
        self.store, self.stream = store, stream
        self._owner = secrets.token_hex(8)
        self._steps = count(1)

    async def take(self, kind: Kind, bookmark: bytes = b"") -> bool:
        """False while another process is at it, or if `outbox_trimmed` is no longer `bookmark`, as after a repair."""
        return await self._run(kind, bookmark)

    async def write(self, commands: Iterable[Command]) -> None:
        """A few at a time."""
        part, arguments, size = list[Command](), 0, 0
        for command in commands:
            part.append(command)
            arguments += len(command)
            size += sum(len(word) for word in command if isinstance(word, bytes))
            if arguments >= _ARGUMENTS_AT_ONCE or size >= _BYTES_AT_ONCE:
                await self._write(part)
                part, arguments, size = [], 0, 0
        await self._write(part)

    async def finish(self, *commands: Command) -> None:
        """These and the end of the repair are one step."""
        keys = keys_of(self.stream)
        ending = (*commands, ("HDEL", keys.meta, "repair", "repairer", "repair_step"), ("DEL", keys.lock))
        await self._write(ending)

    async def hold(self) -> None:
        while True:
            await asyncio.sleep(_LOCK_SECONDS / 4)
            with suppress(StoreError):
                await self._run("", "")

    async def _write(self, commands: Iterable[Command]) -> None:
        if not await self._run("", next(self._steps), commands):
            raise Conflict(f"the repair of stream {self.stream!r} was taken over, or Redis has lost a part of it")

    async def _run(self, kind: str, expected: Argument, commands: Iterable[Command] = ()) -> bool:
        arguments = self._owner, kind, 1000 * _LOCK_SECONDS, expected, packed_commands(commands)
        return bool(await self.store.run("repair", self.stream, *arguments))


class Progress:
    """Tells the log every few seconds how far a repair has come."""

    def __init__(self, logger: logging.Logger, verb: str, stream: str) -> None:
        self._logger, self._verb, self._stream, self._due = logger, verb, stream, 0.0

    def report(self, done: int, total: int) -> None:
        if monotonic() >= self._due:
            self._logger.info("%s stream %s: %s of %s documents", self._verb, self._stream, f"{done:,}", f"{total:,}")
            self._due = monotonic() + _REPORT_SECONDS


@asynccontextmanager
async def repairing(store: Store, stream: str, kind: Kind, bookmark: bytes) -> AsyncIterator[Repair | None]:
    """Gives None if it cannot be taken."""
    if not await (repair := Repair(store, stream)).take(kind, bookmark):
        yield None
        return
    holding = asyncio.create_task(repair.hold())
    try:
        yield repair
    finally:
        holding.cancel()
        await asyncio.wait([holding])
