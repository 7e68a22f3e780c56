"""A stream's events as they happen, across lost connections and restarts."""

import math
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from pydantic import TypeAdapter

from topicwire.client.connection import Connection, listed
from topicwire.client.errors import ServiceError

# The service says something every 15 seconds, so a connection this quiet is dead.
_SILENCE_SECONDS = 45


@dataclass(frozen=True, slots=True)
class Event:
    """`type` may be `stream.reset`, when events were missed, or one that a later service has added."""

    id: str
    type: str
    timestamp: datetime
    stream: str
    data: dict[str, Any]


_EVENT = TypeAdapter(Event)


class Subscription:
    """An endless iterator of events, made by `Client.subscribe`. `cursor` is the place to resume from."""

    def __init__(
        self, connection: Connection, after: str | None, types: Iterable[str], watch: str | None = None
    ) -> None:
        self.cursor = after or ""
        self._connection = connection
        self._types = ",".join(listed(types))
        self._watch = watch
        self._steps = self._follow()
        next(self._steps)  # The first has no event but fixes the cursor, so what is posted next cannot be missed.

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Event:
        while (event := next(self._steps)) is None:
            pass
        return event

    def close(self) -> None:
        self._steps.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _follow(self) -> Generator[Event | None]:
        patience = self._connection.patience()
        while True:
            with self._connection.attempt(patience):
                for cursor, data in _frames(self._connect()):
                    patience.renew()
                    patience.seconds = math.inf  # Address and key are right, so any outage is worth waiting out.
                    if data:
                        yield None  # The first frame may be a reset, which is not for `__init__` to take.
                    self.cursor = cursor
                    yield _EVENT.validate_json(data) if data else None
                patience.wait_or_raise(ServiceError(None, "unreachable", "the service closed the connection"))

    def _connect(self) -> Iterator[bytes]:
        wanted = {"after": self.cursor, "types": self._types, "watch": self._watch}
        query = {name: value for name, value in wanted.items() if value}
        return self._connection.lines("/events/live", "text/event-stream", params=query, timeout=_SILENCE_SECONDS)


def _frames(lines: Iterable[bytes]) -> Iterator[tuple[str, bytes]]:
    """The id and the data of each whole frame that has an id. One without data only moves the cursor."""
    fields: dict[bytes, bytes] = {}
    for line in lines:
        name, _, value = line.partition(b":")
        fields[name] = value.strip()
        if not line.strip():
            if b"id" in fields:
                yield fields[b"id"].decode(), fields.get(b"data", b"")
            fields = {}
