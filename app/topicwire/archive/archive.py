"""A process's way to the database. A read waits for all that Redis has committed, so clients read their writes."""

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, asynccontextmanager, suppress
from functools import partial
from time import monotonic
from typing import TypeVar, TypeVarTuple
from weakref import WeakValueDictionary

from sqlalchemy import Connection

from topicwire.archive.database import READ_SECONDS, Database
from topicwire.archive.dialects.dialect import PATIENCE_SECONDS
from topicwire.archive.follower import DatabaseBehind, Follower
from topicwire.archive.pairing import Check, Pairing
from topicwire.archive.streams import find_stream, list_names, view_of
from topicwire.archive.view import View
from topicwire.store.errors import ArchiveUnavailable, NeedsRepair, NotFound, StoreError
from topicwire.store.redis.connection import Store
from topicwire.store.streams import StreamRecord, read_stream

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

# Commits that come within this time are stored together, unless a read asks sooner.
_GATHER_SECONDS = 0.1
# After a failure, writers are refused for this many times as long as it took, since they wait with a stream's lock.
_REST = 4
_CLOSING_SECONDS = 2


class _Behind(Exception):
    pass


class _Turn:
    """One task at a time follows a stream. Those who waited for one that failed fail with it."""

    def __init__(self) -> None:
        self.lock = asyncio.Lock()
        self.reached = ("", 0)
        self.failure: tuple[float, str] = (0.0, "")


class Archive:
    def __init__(self, store: Store, database: Database, check_first: Check) -> None:
        self.store, self.database = store, database
        self.pairing = Pairing(store, database, check_first)
        self.on_need_of_repair: Callable[[str], None] = lambda _: None
        # It may have another process do the work of `catch_up`, and says whether that was done.
        self.follow_elsewhere: Callable[[str], Awaitable[bool]] | None = None
        self._readers = ThreadPoolExecutor(8, "read")
        self._turns: WeakValueDictionary[str, _Turn] = WeakValueDictionary()
        self._waking: dict[str, asyncio.Task[None]] = {}
        self._written: set[str] = set()
        self._refusal, self._refuses_until = "", 0.0
        store.after_write = self._wake

    async def read(self, stream: str | StreamRecord, ask: Callable[[View, *Arguments], T], *arguments: *Arguments) -> T:
        """Call `ask` in a thread, with one view of the stream. A record stands for the stream as it was then."""
        try:
            return await self.read_in(self._readers, READ_SECONDS, stream, lambda view: ask(view, *arguments))
        except TimeoutError:
            raise ArchiveUnavailable("the database does not answer") from None

    async def read_in_haste(self, stream: str, ask: Callable[[View, *Arguments], T], *arguments: *Arguments) -> T:
        """For a writer. It does not try a database that has just kept another waiting."""
        self._refuse_if_resting()
        return await self.read(stream, ask, *arguments)

    async def read_in(
        self, threads: Executor, seconds: float, stream: str | StreamRecord, ask: Callable[[View], T]
    ) -> T:
        """Raises `TimeoutError` if the statements take longer."""
        record = await self.record(stream) if isinstance(stream, str) else stream

        def run(must_be_at_head: bool) -> Awaitable[T]:
            loop = asyncio.get_running_loop()
            return loop.run_in_executor(threads, self._ask, record, seconds, ask, must_be_at_head)

        async with asyncio.timeout(None) as limit:
            if self.pairing.is_checked:
                limit.reschedule(_in(2 * seconds + PATIENCE_SECONDS))
                with suppress(_Behind):
                    async with self._noting_failure():
                        return await run(True)
                limit.reschedule(None)
            await self.catch_up(record.name, record)
            limit.reschedule(_in(2 * seconds + PATIENCE_SECONDS))
            return await run(False)

    async def read_as_it_is(self, stream: str, ask: Callable[[View, *Arguments], T], *arguments: *Arguments) -> T:
        """For a repair: without a look at Redis, and for as long as it takes."""
        return await self.database.call(
            self._use, partial(self.database.reading, math.inf), False, stream, ask, *arguments
        )

    async def write(self, stream: str, change: Callable[[View, *Arguments], T], *arguments: *Arguments) -> T:
        """For what does not come through the outbox: the search index, and repairs."""
        return await self.database.call(self._use, self.database.writing, True, stream, change, *arguments)

    async def stream_names(self) -> list[str]:
        def run() -> list[str]:
            with self.database.reading() as connection:
                return list_names(connection)

        return await self.database.call(run)

    async def catch_up(self, stream: str, goal: StreamRecord | None = None) -> None:
        """Store all that Redis has committed, or had when `goal` was read."""
        turn, began = self._turns.setdefault(stream, _Turn()), monotonic()
        async with turn.lock:
            if goal and turn.reached[0] == goal.epoch and turn.reached[1] >= goal.sequence:
                return
            if turn.failure[0] > began:
                raise ArchiveUnavailable(turn.failure[1])
            try:
                async with self._following(stream) as follower:
                    # Posts may go on faster than steps are made, so there must be an end.
                    last = await self._head(stream)
                    if not (self.follow_elsewhere and await self.follow_elsewhere(stream)):
                        await follower.follow(last)
                turn.reached = (goal.epoch, last) if goal else turn.reached
            except ArchiveUnavailable as error:
                turn.failure = (monotonic(), str(error))
                raise

    async def check_history(self, stream: str) -> None:
        """Raises `NeedsRepair` if the database has commits that Redis has lost. One that is away stops nothing."""
        with suppress(ArchiveUnavailable, NotFound):
            self._refuse_if_resting()
            async with self._following(stream) as follower:
                await follower.look()

    async def close(self) -> None:
        """What cannot be stored soon stays in the outbox."""
        self.store.after_write = lambda _: None
        if tasks := list(self._waking.values()):
            await asyncio.wait(tasks, timeout=_CLOSING_SECONDS)
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        self._readers.shutdown(wait=False, cancel_futures=True)
        self.database.close()

    async def record(self, stream: str) -> StreamRecord:
        try:
            return await read_stream(self.store, stream)
        except NotFound:
            await self.check_history(stream)  # A stream that Redis has lost must not pass for one that never was.
            raise
        except NeedsRepair:
            self.on_need_of_repair(stream)
            raise

    async def _head(self, stream: str) -> int:
        with suppress(NotFound):
            return (await read_stream(self.store, stream)).sequence
        return 0

    def _use(
        self,
        transaction: Callable[[], AbstractContextManager[Connection]],
        locks: bool,
        stream: str,
        work: Callable[[View, *Arguments], T],
        *arguments: *Arguments,
    ) -> T:
        with transaction() as connection:
            if row := find_stream(connection, stream, locks):
                return work(View(connection, self.database.dialect, row), *arguments)
        raise NotFound(f"there is no stream {stream!r}")

    def _ask(self, record: StreamRecord, seconds: float, ask: Callable[[View], T], must_be_at_head: bool) -> T:
        with self.database.reading(seconds) as connection:
            view = view_of(connection, self.database.dialect, record.name)
            if must_be_at_head and (not view or view.stream.token != record.token):
                raise _Behind
            if not view or view.stream.epoch != record.epoch:
                raise NotFound(f"there is no stream {record.name!r}")
            if view.stream.sequence < record.sequence:  # It has just been replaced by an older one.
                raise DatabaseBehind(record.name, view.stream.sequence, record.sequence)
            return ask(view)

    @asynccontextmanager
    async def _following(self, stream: str) -> AsyncIterator[Follower]:
        try:
            async with self._noting_failure():
                if not self.pairing.is_checked:
                    await self.pairing.check()
                yield Follower(self.store, self.database, stream)
        except NeedsRepair:
            self.on_need_of_repair(stream)
            raise

    @asynccontextmanager
    async def _noting_failure(self) -> AsyncIterator[None]:
        began = monotonic()
        try:
            yield
        except ArchiveUnavailable as error:
            if type(error) is ArchiveUnavailable:  # Other kinds are one stream's trouble.
                self._refusal, self._refuses_until = str(error), monotonic() + _REST * (monotonic() - began)
            raise

    def _refuse_if_resting(self) -> None:
        if monotonic() < self._refuses_until:
            raise ArchiveUnavailable(self._refusal)

    def _wake(self, stream: str) -> None:
        self._written.add(stream)
        if stream not in self._waking:
            self._waking[stream] = asyncio.create_task(self._follow_writes(stream))

    async def _follow_writes(self, stream: str) -> None:
        """A failure is left to the rounds, which report it and try again."""
        try:
            with suppress(StoreError):
                while stream in self._written:
                    await asyncio.sleep(_GATHER_SECONDS)
                    self._written.discard(stream)
                    await self.catch_up(stream)
                    self._refuses_until = 0.0
        finally:
            del self._waking[stream]


def _in(seconds: float) -> float:
    return asyncio.get_running_loop().time() + seconds
