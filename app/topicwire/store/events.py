"""A stream's log of events, and cursors into it."""

import re
from collections.abc import AsyncIterator
from datetime import UTC, datetime
from typing import NamedTuple, cast

import orjson

from topicwire.domain.digests import id_digest
from topicwire.domain.event import ANY_EVENT, Event, EventFilter, EventType
from topicwire.store.errors import StaleCursor
from topicwire.store.redis.connection import Store
from topicwire.store.redis.layout import keys_of
from topicwire.store.redis.pages import PAGE_BYTES, Json, scan_stream

# Before the first event. It has no epoch, since it is handed out before the stream exists.
_ORIGIN_CURSOR = "0"
_ORIGIN = "0-0"
_CURSOR = re.compile(r"(?P<epoch>[0-9a-f]{8})-(?P<position>[0-9]{1,18}-[0-9]{1,18})")
_LAST_SEQUENCE = 10**18
# A larger sequence number is a time: see `add_event` in `prelude.lua`.
_LARGEST_COUNT = 10**15

CAPTION_FIELDS = ("label", "headline")


class Logged(NamedTuple):
    """An event as the log has it. The log cannot be edited, so it holds no words and no ids of documents.

    Its data names documents by digest, and its captions are empty. `commit` is the one that raised it, and
    `news_time` the time of its document, or the last of its topic.
    """

    event: Event
    commit: int
    news_time: float | None


class LoggedPage(NamedTuple):
    """See `EventPage`."""

    items: list[Logged]
    next: str
    reaches_end: bool


def for_the_log(data: Json) -> Json:
    logged = data | dict.fromkeys(data.keys() & CAPTION_FIELDS, "")
    if "document_ids" in data:
        logged["document_ids"] = [*map(id_digest, data["document_ids"])]
    return logged | {"document": id_digest(data["document"]["id"])} if "document" in data else logged


async def read_events(
    store: Store, stream: str, after: str | None, limit: int, wanted: EventFilter = ANY_EVENT
) -> LoggedPage:
    """The wanted events after a cursor, or from the oldest one kept. Raises `StaleCursor` rather than skip any.

    The page ends at `limit` events, at `PAGE_BYTES`, or at the end of the log. It is empty only at the end.
    """
    events: list[Logged] = []
    size = 0
    while True:
        # A cursor that is not one of ours is stale, and the end of the log is the place to go on from.
        position = _ORIGIN if after is None else _position(after) or "+"
        epoch, start, rows, last, reaches_end, more = await store.run(
            "read_events", stream, position, limit - len(events), wanted.watch_id, *wanted.types
        )
        if after not in (None, _cursor(epoch, start)):
            raise StaleCursor(_cursor(epoch, start))
        events += [_event(stream, epoch, *row) for row in rows]
        after, size = _cursor(epoch, last), size + more
        if reaches_end or len(events) == limit or size >= PAGE_BYTES:
            return LoggedPage(events, after, bool(reaches_end))


async def read_event(store: Store, stream: str, id: str) -> Logged | None:
    """None if the log does not hold it."""
    milliseconds, sequence = order_of(id)
    before = f"{milliseconds}-{sequence - 1}" if sequence else f"{max(milliseconds - 1, 0)}-{_LAST_SEQUENCE}"
    epoch, _, rows, *_ = await store.run("read_events", stream, before, 1, "", *ANY_EVENT.types)
    return next((one for row in rows if (one := _event(stream, epoch, *row)).event.id == id), None)


async def scan_events(store: Store, stream: str) -> AsyncIterator[list[Logged]]:
    """All of them, also during a repair. Their ids are no cursors."""
    async for entries in scan_stream(store, keys_of(stream).events, 500):
        yield [_event(stream, b"", id, fields["type"], fields["data"]) for id, fields in entries]


async def check_cursor(store: Store, stream: str, cursor: str) -> None:
    """Raises `StaleCursor` unless reading can go on from here."""
    nearest = await _nearest_cursor(store, stream, _position(cursor) or "+")
    if nearest != cursor:
        raise StaleCursor(nearest)


async def cursor_before(store: Store, stream: str, time: datetime, at_most: str) -> str:
    """The cursor that the events from this time on follow, or `at_most` if that is earlier."""
    milliseconds, last = int(time.timestamp() * 1000), order_of(at_most)
    if last[1] > _LARGEST_COUNT:
        cursor = await _nearest_cursor(store, stream, f"{last[0]}-{min(max(milliseconds * 1000 - 1, 0), last[1])}")
        if order_of(cursor)[1] > _LARGEST_COUNT:
            return cursor
    wanted = min((max(milliseconds - 1, 0), _LAST_SEQUENCE), last)
    return await _nearest_cursor(store, stream, "{}-{}".format(*wanted))


def time_at(position: str) -> datetime:
    """When the event at a position in the log happened."""
    milliseconds, sequence = map(int, position.split("-"))
    return datetime.fromtimestamp((sequence // 1000 if sequence > _LARGEST_COUNT else milliseconds) / 1000, UTC)


async def latest_cursor(store: Store, stream: str) -> str:
    return await _nearest_cursor(store, stream, "+")


async def wait_for_event(store: Store, stream: str, after: str, seconds: float = 2) -> None:
    """Return once there is an event after the cursor, or the time is up."""
    command = ("XREAD", "COUNT", 1, "BLOCK", max(1, round(seconds * 1000)), "STREAMS", keys_of(stream).events)
    await store.call(*command, _position(after) or _ORIGIN, blocking=True)


async def trim_events(store: Store, stream: str, before: datetime) -> None:
    await store.run("trim_events", stream, max(1, int(before.timestamp() * 1000)))


async def _nearest_cursor(store: Store, stream: str, position: str) -> str:
    """The cursor of the last event at or before a position."""
    return _cursor(*await store.run("read_events", stream, position, 0))


def _position(cursor: str) -> str | None:
    if cursor == _ORIGIN_CURSOR:
        return _ORIGIN
    parts = _CURSOR.fullmatch(cursor)
    return parts["position"] if parts else None


def order_of(cursor: str) -> tuple[int, int]:
    """Sorts cursors and events' ids as the log does."""
    milliseconds, sequence = (_position(cursor) or _ORIGIN).split("-")
    return int(milliseconds), int(sequence)


def _cursor(epoch: bytes, position: bytes) -> str:
    return _ORIGIN_CURSOR if position.decode() == _ORIGIN else f"{epoch.decode()}-{position.decode()}"


def _event(stream: str, epoch: bytes, position: bytes, kind: bytes, packed: bytes) -> Logged:
    data = orjson.loads(packed)
    commit, news_time = data.pop("at", (0, None))
    place = position.decode()
    event = Event(f"{epoch.decode()}-{place}", cast(EventType, kind.decode()), time_at(place), stream, data)
    return Logged(event, commit, news_time)
