"""One stream in one transaction. Every call blocks, so it belongs in a thread: see `Archive.read`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import Connection, TextClause, bindparam, text

from topicwire.archive.dialects.dialect import Dialect

T = TypeVar("T")
# A named tuple with the columns that a statement selects.
Row = Any

_IDS_AT_ONCE = 500


class StreamRow(NamedTuple):
    """`sequence` and `token` are its *bookmark*: the last commit that the database has.

    `positions` counts all documents so far. `history` says which exports' cursors hold: see `branch_history`.
    """

    id: int
    name: str
    epoch: str
    sequence: int
    token: str
    positions: int
    topics: int
    clock: float | None
    is_live: bool
    history: str
    languages: str


@dataclass(frozen=True, slots=True)
class View:
    """In every statement, `:stream` is the stream's id. A list as a value stands for `(…)`."""

    connection: Connection
    dialect: Dialect
    stream: StreamRow

    def rows(self, sql: str, **values: object) -> Sequence[Row]:
        return list(self._execute(sql, values).all())

    def column(self, sql: str, **values: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, **values)]

    def rows_among(self, sql: str, ids: Iterable[object], **values: object) -> Iterator[Row]:
        """For a statement with `IN :ids`, however many there are."""
        for part in batches(ids, _IDS_AT_ONCE):
            yield from self.rows(sql, ids=part, **values)

    def run(self, sql: str, **values: object) -> int:
        """Gives the number of rows changed."""
        return int(self._execute(sql, values).rowcount)

    def run_each(self, sql: str, rows: Iterable[Mapping[str, object]]) -> None:
        if values := [{"stream": self.stream.id, **row} for row in rows]:
            self.connection.execute(_statement(sql, ()), values)

    def _execute(self, sql: str, values: dict[str, object]) -> Any:
        lists = tuple(name for name, value in values.items() if isinstance(value, list))
        values = {name: _storable(value) for name, value in values.items()}
        return self.connection.execute(_statement(sql, lists), {"stream": self.stream.id, **values})


def batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    rest = iter(items)
    while part := list(islice(rest, size)):
        yield part


@lru_cache(maxsize=512)
def _statement(sql: str, lists: tuple[str, ...]) -> TextClause:
    return text(sql).bindparams(*(bindparam(name, expanding=True) for name in lists))


def _storable(value: object) -> object:
    """A caller can ask for an id with a null character, which PostgreSQL would refuse rather than not find."""
    if isinstance(value, list):
        return list(map(_storable, value))
    return value.replace("\0", "\ufffd") if isinstance(value, str) else value
