"""The link to either database. Every call blocks, so make it in a thread."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from sqlalchemy import Connection, case, insert, inspect, select, update
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from topicwire.archive.dialects.dialect import PATIENCE_SECONDS, Dialect
from topicwire.archive.errors import ArchiveUnavailable
from topicwire.archive.tables import ARCHIVE, SCHEMA, SCHEMA_VERSION
from topicwire.archive.version_1 import part_terms_by_stream


class Database:
    """Raises `ArchiveUnavailable` for any trouble, and tries afresh at the next call."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self._has_schema = False
        self._is_upgraded = False

    def upgrade(self) -> None:
        """Call it before the index is used. Shelves are alike in every version, so they do not wait for it."""
        with self.available():
            if not self._is_upgraded:
                part_terms_by_stream(self.dialect)
                self._is_upgraded = True

    @contextmanager
    def reading(self, deadline: float) -> Iterator[Connection]:
        with self.available(), self.dialect.reading(deadline) as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self.available(), self.dialect.writing() as connection:
            yield connection

    @contextmanager
    def available(self) -> Iterator[None]:
        try:
            if not self._has_schema:
                self._open_schema()
            yield
        except TimeoutError:
            raise
        except (SQLAlchemyError, sqlite3.Error, OSError) as error:
            self._has_schema = self._is_upgraded = False  # It may come back as another database.
            # The statement and the later lines of a message can quote documents.
            cause = str(error.orig if isinstance(error, DBAPIError) else error).partition("\n")[0]
            raise ArchiveUnavailable(f"the archive cannot be used now: {cause}") from None

    def _open_schema(self) -> None:
        """Without a write if it is there, so that a database that is locked or full can still be read."""
        with self.dialect.reading(monotonic() + 2 * PATIENCE_SECONDS) as connection:
            version = _schema_version(connection)
        if version is None:
            with self.dialect.writing() as connection:
                self.dialect.lock_schema(connection)
                if (version := _schema_version(connection)) is None:
                    SCHEMA.create_all(connection)
                    connection.execute(insert(ARCHIVE).values(version=(version := SCHEMA_VERSION), erasures=0))
        if version > SCHEMA_VERSION:
            raise ArchiveUnavailable("the archive was made by a later release: upgrade topicwire")
        self._has_schema = True


def note_erasure(connection: Connection, time: float) -> None:
    """Words were deleted, and the files are to be purged as if that had been at this time."""
    first = case((ARCHIVE.c.erased_at < time, ARCHIVE.c.erased_at), else_=time)
    connection.execute(update(ARCHIVE).values(erased_at=first, erasures=ARCHIVE.c.erasures + 1))


def _schema_version(connection: Connection) -> int | None:
    is_there = inspect(connection).has_table(ARCHIVE.name)
    return connection.execute(select(ARCHIVE.c.version)).scalar_one() if is_there else None
