"""The archive in one file, with FTS5."""

import fcntl
import math
import sqlite3
from collections import namedtuple
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from time import monotonic, sleep
from typing import Any, cast

from sqlalchemy import URL, Connection, Double, TableClause, column, create_engine, func, literal_column, table
from sqlalchemy.exc import OperationalError

from topicwire.archive.dialects.dialect import PATIENCE_SECONDS, POOL, Matching
from topicwire.archive.tables import DOCUMENTS, SCHEMA, STREAM_TABLES, terms_name
from topicwire.search.conditions import LINES_OF, Close, Condition, Phrase, Tag, Term
from topicwire.search.query import And, Not, Or
from topicwire.search.terms import EVERY_DOCUMENT, Terms
from topicwire.store.errors import ArchiveUnavailable

_COLUMN_WEIGHTS = {"title": 4.0, "prominent": 3.0, "lead": 1.5, "text": 1.0, "tags": 0.0}
_STEPS_BETWEEN_LOOKS = 20_000
_LOCK_POLL_SECONDS = 0.002
_MANY_ROWS, _FEW_ROWS = 1_000_000, 100
# Columns in which most rows have the same value.
_ALIKE = ("stream_id", "status", "part")
# Redis lets go of a document as soon as it is committed here. On macOS only `fullfsync` reaches the disk itself.
_SETTINGS = "PRAGMA fullfsync=ON; PRAGMA checkpoint_fullfsync=ON; PRAGMA synchronous=FULL; PRAGMA journal_mode=WAL"


class Sqlite:
    placeholder = "?"

    def __init__(self, file: Path) -> None:
        self._file = file.expanduser().absolute()
        # After a stream is added, each connection reads the schema again. So the same few are used.
        address = URL.create("sqlite", database=str(self._file))
        self._engine = create_engine(address, creator=self._connect, pool_use_lifo=True, **POOL)

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._alone(), self._engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def reading(self, deadline: float) -> Iterator[Connection]:
        with self._engine.connect() as connection:
            (driver := _driver_of(connection)).execute("BEGIN")
            driver.set_progress_handler(lambda: monotonic() > deadline, _STEPS_BETWEEN_LOOKS)
            try:
                yield connection
            except (OperationalError, sqlite3.OperationalError) as error:
                if getattr(getattr(error, "orig", error), "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT:
                    raise TimeoutError from None
                raise
            finally:
                driver.set_progress_handler(None, 0)

    def rows(self, connection: Connection, sql: str, values: tuple[object, ...]) -> Sequence[Any]:
        """From the driver itself, since SQLAlchemy takes longer over a small statement than SQLite does."""
        cursor = _driver_of(connection).execute(sql, values)
        return list(map(partial(tuple.__new__, _row_type(cursor.description)), cursor.fetchall()))

    def lock_schema(self, connection: Connection) -> None:
        """Every transaction that writes has the whole file already."""

    def create_tables(self, connection: Connection) -> None:
        """With fixed statistics, as https://sqlite.org/lang_analyze.html#fixed_results_of_analyze advises.

        Without any, the planner takes a stream for ten rows, and would rather read them all than use an index.
        """
        SCHEMA.create_all(connection)
        connection.exec_driver_sql("ANALYZE sqlite_schema")
        connection.exec_driver_sql("DELETE FROM sqlite_stat1")
        for name in (one.name for one in STREAM_TABLES):
            for _, index, is_unique, _, is_partial in connection.exec_driver_sql(f"PRAGMA index_list({name})").all():
                columns = [row.name for row in connection.exec_driver_sql(f"PRAGMA index_info({index})")]
                rows = _FEW_ROWS if is_partial else _MANY_ROWS
                counts = [rows, *(rows if column in _ALIKE else _FEW_ROWS // 10 for column in columns)]
                counts[-1] = 1 if is_unique else counts[-1]
                values = (name, index, " ".join(map(str, counts)))
                connection.exec_driver_sql("INSERT INTO sqlite_stat1 VALUES (?, ?, ?)", values)
        connection.exec_driver_sql("ANALYZE sqlite_schema")

    def terms(self, stream_id: int) -> TableClause:
        return table(terms_name(stream_id), *map(column, ("rowid", *_COLUMN_WEIGHTS)))

    def create_terms(self, connection: Connection, stream_id: int) -> None:
        # This tokenizer parts our terms at their spaces, and changes nothing in them.
        name = terms_name(stream_id)
        columns = ", ".join(_COLUMN_WEIGHTS)
        connection.exec_driver_sql(f"CREATE VIRTUAL TABLE {name} USING fts5({columns}, tokenize=ascii)")
        # Merging 8 segments at a time, and not 4, writes each term a third less often.
        connection.exec_driver_sql(f"INSERT INTO {name}({name}, rank) VALUES('automerge', 8)")

    def row_of(self, terms: Terms) -> Mapping[str, Any]:
        return {line: getattr(terms, line) for line in LINES_OF["anywhere"]} | {"tags": " ".join(terms.tags)}

    def matching(self, stream_id: int, condition: Condition) -> Matching:
        terms = self.terms(stream_id)
        whole = literal_column(terms.name, Double)
        # With "+ 0" the planner cannot start from a stream's documents, and ask the index again for each one.
        is_its = DOCUMENTS.c.position == terms.c.rowid + literal_column("0")
        source = terms.join(DOCUMENTS, is_its & (DOCUMENTS.c.stream_id == stream_id))
        score = -func.bm25(whole, *_COLUMN_WEIGHTS.values())
        return Matching(source, whole.bool_op("MATCH")(_expression(condition)), score)

    def purge(self, stream_ids: Sequence[int]) -> None:
        """FTS5 keeps a deleted term until its segments are merged, and then free space may still hold its bytes."""
        with self._alone(), self._engine.connect() as connection:
            for name in map(terms_name, stream_ids):
                connection.exec_driver_sql(f"INSERT INTO {name}({name}) VALUES('optimize')")
            connection.exec_driver_sql("VACUUM")
            if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                raise ArchiveUnavailable("the database's log cannot be emptied while it is being read")

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """Keep every other writer out, in any thread or process, until a commit's checkpoint has ended too.

        SQLite's own lock ends before that checkpoint. Up to 3.51.2, a write during it can corrupt the database:
        https://sqlite.org/wal.html#walresetbug. The checkpoint at closing is safe, as only a last connection makes it.
        """
        self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        deadline = monotonic() + PATIENCE_SECONDS
        # Another file, because closing the database's own would drop SQLite's locks on it.
        with Path(f"{self._file.resolve()}-lock").open("ab") as lock:
            while True:
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                except BlockingIOError:
                    if monotonic() > deadline:
                        raise sqlite3.OperationalError("database is locked") from None
                    sleep(_LOCK_POLL_SECONDS)
            yield

    def _connect(self) -> sqlite3.Connection:
        self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        connection = sqlite3.connect(
            self._file, timeout=PATIENCE_SECONDS, isolation_level=None, check_same_thread=False
        )
        try:
            connection.executescript(_SETTINGS)
        except sqlite3.Error:
            connection.close()
            raise
        connection.create_function("ln", 1, math.log, deterministic=True)
        return connection


def _driver_of(connection: Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.dbapi_connection)


@lru_cache(maxsize=256)
def _row_type(columns: tuple[tuple[str, ...], ...]) -> Any:
    return namedtuple("Row", [column[0] for column in columns], rename=True)


def _expression(condition: Condition) -> str:
    """In FTS5, NOT takes two sides."""
    match condition:
        case Or(parts):
            return f"({' OR '.join(map(_expression, parts))})"
        case And(parts):
            wanted = [part for part in parts if not isinstance(part, Not)] or [Tag(EVERY_DOCUMENT)]
            unwanted = tuple(part.part for part in parts if isinstance(part, Not))
            both = f"({' AND '.join(map(_expression, wanted))})"
            return f"({both} NOT {_expression(Or(unwanted))})" if unwanted else both
        case Not(part):
            return f'("{EVERY_DOCUMENT}" NOT {_expression(part)})'
        case Tag(name):
            return f'"{name}"'
        case Term(term, place, is_prefix):
            lines = "" if place == "anywhere" else f"{{{' '.join(LINES_OF[place])}}}:"
            return lines + _quoted([term], is_prefix)
        case Phrase(spellings, in_title):
            return _in_order(in_title) + _quoted(spellings, False)
        case Close((one, other), distance, in_title):
            return f"{_in_order(in_title)}NEAR({_quoted(*one)} {_quoted(*other)}, {distance})"


def _in_order(in_title: bool) -> str:
    """The columns whose spellings are in order."""
    return "title:" if in_title else "{title text}:"


def _quoted(terms: Sequence[str], is_prefix: bool) -> str:
    return f'"{" ".join(terms)}"{"*" * is_prefix}'
