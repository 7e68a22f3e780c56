"""A stream's scheduled briefings."""

from collections.abc import Iterable, Iterator
from typing import Literal

import orjson
from pydantic import TypeAdapter

from topicwire.client.connection import Connection, listed, segment
from topicwire.domain.schedule import WEEKDAYS, Schedule

_SCHEDULE = TypeAdapter(Schedule)
_LISTS = ("days", "watch", "exclude")


class Schedules:
    """`Client.schedules`. Iterating over it gives them, oldest first."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def __iter__(self) -> Iterator[Schedule]:
        return map(_SCHEDULE.validate_python, self._connection.items("/schedules"))

    def add(
        self,
        at: str,
        channel: str,
        *,
        days: str | Iterable[str] = WEEKDAYS,
        q: str | None = None,
        watch: str | Iterable[str] = (),
        match: Literal["about", "mention"] | None = None,
        title: str | None = None,
        exclude: str | Iterable[str] = (),
        limit: int = 10,
    ) -> Schedule:
        """`at` is like "07:30", in the stream's zone. From `q` on, the arguments are those of `Client.briefing`."""
        body = _body(
            at=at, channel=channel, days=days, q=q, watch=watch, match=match, title=title, exclude=exclude, limit=limit
        )
        return _SCHEDULE.validate_python(
            self._connection.request("POST", "/schedules", is_repeatable=False, content=body)
        )

    def get(self, id: str) -> Schedule:
        return _SCHEDULE.validate_python(self._connection.request("GET", _path(id)))

    def change(self, id: str, **fields: object) -> Schedule:
        """Takes the arguments of `add`, and `enabled`."""
        return _SCHEDULE.validate_python(self._connection.request("PATCH", _path(id), content=_body(**fields)))

    def delete(self, id: str) -> None:
        self._connection.delete(_path(id))

    def send(self, id: str) -> Schedule:
        """Send its briefing now."""
        return _SCHEDULE.validate_python(self._connection.request("POST", f"{_path(id)}/send", is_repeatable=False))


def _body(**fields: object) -> bytes:
    lists = {name: listed(value) for name in _LISTS if isinstance(value := fields.get(name), Iterable)}
    return orjson.dumps(fields | lists)


def _path(id: str) -> str:
    return f"/schedules/{segment(id)}"
