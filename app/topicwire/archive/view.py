"""One stream in one transaction. Every call blocks, so it belongs in a thread: see `Archive.read`."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import Connection

from topicwire.archive.dialects.dialect import Dialect

T = TypeVar("T")
# A named tuple with the columns that a statement selects.
Row = Any

_IDS_AT_ONCE = 500
_PARAMETER = re.compile(r"(?<![:\w]):(\w+)")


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
        return self.dialect.rows(self.connection, *self._bound(sql, values))

    def column(self, sql: str, **values: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, **values)]

    def rows_among(self, sql: str, ids: Iterable[object], **values: object) -> Iterator[Row]:
        """For a statement with `IN :ids`, however many there are."""
        for part in batches(ids, _IDS_AT_ONCE):
            yield from self.rows(sql, ids=part, **values)

    def run(self, sql: str, **values: object) -> int:
        """Gives the number of rows changed."""
        return self.connection.exec_driver_sql(*self._bound(sql, values)).rowcount

    def run_each(self, sql: str, rows: Iterable[Mapping[str, object]]) -> None:
        pieces, names = _parted(sql.replace(":stream", f"{self.stream.id:d}"))
        pick = itemgetter(*names)
        if values := [pick(row) if len(names) > 1 else (pick(row),) for row in rows]:
            self.connection.exec_driver_sql(self.dialect.placeholder.join(pieces), values)

    def _bound(self, sql: str, values: dict[str, object]) -> tuple[str, tuple[object, ...]]:
        """The statement as the driver takes it. SQLAlchemy takes longer to bind a value than SQLite to store it."""
        (text, *pieces), names = _parted(sql)
        mark, flat = self.dialect.placeholder, list[object]()
        for name, piece in zip(names, pieces, strict=True):
            if isinstance(value := self.stream.id if name == "stream" else values[name], list):
                text += f"({', '.join([mark] * len(value)) or 'NULL'}){piece}"
                flat += value
            else:
                text += mark + piece
                flat.append(value)
        # A caller can ask for an id with a null character, which PostgreSQL would refuse rather than not find.
        return text, tuple([one.replace("\0", "\ufffd") if isinstance(one, str) else one for one in flat])


def batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    rest = iter(items)
    while part := list(islice(rest, size)):
        yield part


@lru_cache(maxsize=512)
def _parted(sql: str) -> tuple[list[str], list[str]]:
    """The text around a statement's parameters, and their names."""
    parts = _PARAMETER.split(sql)
    return parts[::2], parts[1::2]
