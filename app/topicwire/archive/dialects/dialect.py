"""What each kind of database does in its own way."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, Protocol

from sqlalchemy import ColumnElement, Connection, FromClause, TableClause

from topicwire.search.conditions import Condition
from topicwire.search.terms import Terms

# How long a write waits for another's lock, and a connection for its server.
PATIENCE_SECONDS = 5
# Enough for all the threads that read, search and write.
POOL = {"pool_size": 8, "max_overflow": 20}


class Matching(NamedTuple):
    """The documents joined to their terms, which of them match, and how well: higher is better."""

    source: FromClause
    where: ColumnElement[bool]
    score: ColumnElement[float]


class Dialect(Protocol):
    placeholder: str  # for a value in a statement

    def writing(self) -> AbstractContextManager[Connection]:
        """A transaction."""

    def reading(self, deadline: float) -> AbstractContextManager[Connection]:
        """One view of the data. Raises `TimeoutError` if a statement runs past `deadline`, by `time.monotonic`."""

    def rows(self, connection: Connection, sql: str, values: tuple[object, ...]) -> Sequence[Any]:
        """What a statement selects, as named tuples."""

    def lock_schema(self, connection: Connection) -> None: ...

    def create_tables(self, connection: Connection) -> None:
        """Those of the schema that are not there."""

    def terms(self, stream_id: int) -> TableClause:
        """Its `rowid` is a document's position."""

    def create_terms(self, connection: Connection, stream_id: int) -> None: ...

    def row_of(self, terms: Terms) -> Mapping[str, Any]: ...

    def matching(self, stream_id: int, condition: Condition) -> Matching: ...

    def purge(self, stream_ids: Sequence[int]) -> None:
        """Rid the files of deleted rows, and of these streams' deleted terms."""

    def close(self) -> None: ...
