"""The link to either database. Its transactions block, so use them in a thread: see `call`."""

import asyncio
import math
import sqlite3
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from time import monotonic, time
from typing import TypeVar, TypeVarTuple

from sqlalchemy import Connection, case, insert, inspect, select, update
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from topicwire.archive.dialects.dialect import Dialect
from topicwire.archive.tables import ARCHIVE, SCHEMA_VERSION, STREAMS
from topicwire.store.errors import ArchiveUnavailable, UnusableStore

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

READ_SECONDS = 30
_CLOCKS_DIFFER_SECONDS = 3600


class Database:
    """Raises `ArchiveUnavailable` for any trouble, and tries afresh at the next call.

    `upgrade` readies the tables of an older release.
    """

    def __init__(self, dialect: Dialect, upgrade: Callable[[Connection], None]) -> None:
        self.dialect = dialect
        self._upgrade = upgrade
        self._has_schema = False
        # Not the default ones: calls that wait for a locked database must leave those to posts.
        self._threads = ThreadPoolExecutor(8, "database")

    async def call(self, work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        try:
            return await asyncio.get_running_loop().run_in_executor(self._threads, work, *arguments)
        except TimeoutError:
            raise ArchiveUnavailable("the database does not answer") from None

    @contextmanager
    def reading(self, seconds: float = READ_SECONDS) -> Iterator[Connection]:
        """Raises `TimeoutError` if a statement runs past the time."""
        with self._available(), self.dialect.reading(monotonic() + seconds) as connection:
            yield connection

    @contextmanager
    def reading_untouched(self) -> Iterator[Connection]:
        """With no limit of time. It neither makes nor upgrades the tables, so an older release can go on with them."""
        with self._available(opens_schema=False), self.dialect.reading(math.inf) as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._available(), self.dialect.writing() as connection:
            yield connection

    def is_purge_due(self, erased_before: float) -> bool:
        """Whether words were deleted before a time, or by a clock that was ahead."""
        with self.reading() as connection:
            erased_at = connection.scalar(select(ARCHIVE.c.erased_at))
        return erased_at is not None and not erased_before < erased_at <= time() + _CLOCKS_DIFFER_SECONDS

    async def purge(self, and_then: Callable[[], Awaitable[object]]) -> None:
        """Rid the files of all that was deleted. The note of it stays until `and_then` has ended too."""
        began = time()
        erasures = await self.call(self._purge)
        await and_then()
        await self.call(self._note_purge, began, erasures)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self.dialect.close()

    def _purge(self) -> int | None:
        with self.reading() as connection:
            erasures: int | None = connection.scalar(select(ARCHIVE.c.erasures))
            stream_ids = connection.scalars(select(STREAMS.c.id).where(~STREAMS.c.is_swept)).all()
        with self._available():
            self.dialect.purge(stream_ids)
        return erasures

    def _note_purge(self, began: float, erasures: int | None) -> None:
        with self.writing() as connection:
            connection.execute(update(ARCHIVE).values(erased_at=began))
            connection.execute(update(ARCHIVE).filter_by(erasures=erasures).values(erased_at=None))

    @contextmanager
    def _available(self, opens_schema: bool = True) -> Iterator[None]:
        try:
            if opens_schema and not self._has_schema:
                self._open_schema()
            yield
        except TimeoutError:
            raise
        except (SQLAlchemyError, sqlite3.Error, OSError) as error:
            self._has_schema = False  # It may come back as another database.
            # The statement and the later lines of a message can quote documents.
            cause = str(error.orig if isinstance(error, DBAPIError) else error).partition("\n")[0]
            raise ArchiveUnavailable(f"the database cannot be used now: {cause}") from None

    def _open_schema(self) -> None:
        """Without a write if it is there, so that a database that is locked or full can still be read."""
        with self.dialect.reading(monotonic() + READ_SECONDS) as connection:
            version = schema_version(connection)
        if version < SCHEMA_VERSION:
            with self.dialect.writing() as connection:
                self.dialect.lock_schema(connection)
                if 0 < (version := schema_version(connection)) < SCHEMA_VERSION:
                    self._upgrade(connection)
                self.dialect.create_tables(connection)
                if not version:
                    connection.execute(insert(ARCHIVE).values(version=SCHEMA_VERSION, erasures=0))
                connection.execute(update(ARCHIVE).filter_by(version=version).values(version=SCHEMA_VERSION))
        if version > SCHEMA_VERSION:
            raise UnusableStore("the database was made by a later release: upgrade topicwire")
        self._has_schema = True


def note_erasure(connection: Connection, time: float) -> None:
    """Words were deleted, and the files are to be purged as if that had been at this time."""
    first = case((ARCHIVE.c.erased_at < time, ARCHIVE.c.erased_at), else_=time)
    connection.execute(update(ARCHIVE).values(erased_at=first, erasures=ARCHIVE.c.erasures + 1))


def schema_version(connection: Connection) -> int:
    """0 for a database that has no tables."""
    is_there = inspect(connection).has_table(ARCHIVE.name)
    return int(connection.execute(select(ARCHIVE.c.version)).scalar_one()) if is_there else 0
