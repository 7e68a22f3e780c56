"""A stream's feeds, when each is due, and what its last poll found."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime

from pydantic import TypeAdapter

from topicwire.domain.feed import LONGEST_INTERVAL_SECONDS, Feed
from topicwire.store.errors import NotFound
from topicwire.store.redis.connection import Store
from topicwire.store.redis.layout import keys_of
from topicwire.store.redis.pages import all_rows
from topicwire.store.redis.records import pack_fields, unpack_fields
from topicwire.store.stream_keys import cause_of_pause
from topicwire.store.streams import read_stream
from topicwire.store.wall_clock import TOLERANCE_SECONDS

_FEED = TypeAdapter(Feed)
_UNPOLLED = dict.fromkeys(field.name for field in fields(Feed)) | {"status": "pending", "failures": 0}


@dataclass(frozen=True, slots=True)
class FeedRecord:
    """`conditions` are the headers that ask for the feed only if it has changed.

    They serve for `conditional_polls` more polls. They `are_stuck` if new items came, and they stayed the same.
    A feed `was_found` if a web page named it.
    """

    feed: Feed
    conditions: dict[str, str]
    due: bytes
    conditional_polls: int = 0
    are_stuck: bool = False
    was_found: bool = False


async def add_feed(
    store: Store, stream: str, id: str, defaults: Mapping[str, object], changes: Mapping[str, object], most: int
) -> tuple[Feed, bool] | None:
    """Add or change a feed, and make it due. Returns it and whether it is new, or None if it would exceed `most`."""
    now = store.clock.now()
    new = pack_fields({**_UNPOLLED, **defaults, "id": id, "created_at": now, "conditions": {}})
    reply = await store.run("add_feed", stream, id, new, pack_fields(changes), now.timestamp(), most)
    return (_record(reply[1], b"%f" % now.timestamp()).feed, bool(reply[0])) if reply else None


async def read_feed(store: Store, stream: str, id: str) -> FeedRecord:
    for row in await all_rows(store, "read_feeds", stream, [id]):
        record = _record(*row)
        return replace(record, feed=(await _as_their_keys_allow(store, [record.feed]))[0])
    raise _no_feed(stream, id)


async def read_feeds(store: Store, stream: str) -> list[Feed]:
    await read_stream(store, stream)  # No such stream is an error, not an empty list.
    ids = await store.call("HKEYS", keys_of(stream).feeds)
    rows = await all_rows(store, "read_feeds", stream, ids)
    return await _as_their_keys_allow(store, [_record(*row).feed for row in rows])


async def read_folders(store: Store, stream: str, ids: Sequence[str]) -> dict[str, str | None]:
    found = (_record(*row).feed for row in await all_rows(store, "read_feeds", stream, ids))
    return {feed.id: feed.folder for feed in found}


async def delete_feed(store: Store, stream: str, id: str) -> None:
    if not await store.run("delete_feed", stream, id):
        raise _no_feed(stream, id)


async def due_feeds(store: Store, stream: str, now: datetime, limit: int) -> list[str]:
    """Those that have waited longest."""
    command = ("ZRANGE", keys_of(stream).feeds_due, "-inf", now.timestamp(), "BYSCORE", "LIMIT", 0, limit)
    return [id.decode() for id in await store.call(*command)]


async def bring_feeds_back(store: Store, stream: str, now: datetime) -> None:
    """Make due the feeds whose next poll was set by a clock that was ahead. They are found among the last due."""
    key, soon = keys_of(stream).feeds_due, now.timestamp() + TOLERANCE_SECONDS
    while ids := await store.call("ZRANGE", key, "(+inf", soon, "BYSCORE", "REV", "LIMIT", 0, 1):
        rows = await all_rows(store, "read_feeds", stream, ids)
        if not any(_last_set(_record(*row).feed) > soon for row in rows):
            return
        await store.call("ZADD", key, "XX", now.timestamp(), *ids)


def _last_set(feed: Feed) -> float:
    """The earliest that its next poll can have been set. No pause is twice the longest interval."""
    polled_at = (feed.last_error_at if feed.failures else feed.last_success_at) or feed.created_at
    return max(polled_at.timestamp(), (feed.next_poll_at or polled_at).timestamp() - 2 * LONGEST_INTERVAL_SECONDS)


async def next_poll(store: Store, stream: str) -> float:
    """When the first of a stream's feeds is due."""
    return min((await store.scores(keys_of(stream).feeds_due, 0)).values(), default=math.inf)


async def read_items(store: Store, stream: str, id: str) -> bytes:
    """The `items` last given to `note_poll`."""
    return await store.call("HGET", keys_of(stream).feed_items, id) or b""


async def note_poll(
    store: Store,
    stream: str,
    polled: FeedRecord,
    changes: Mapping[str, object],
    due: datetime | None,
    items: bytes | None = None,
) -> None:
    arguments = (polled.feed.id, pack_fields(changes), polled.due, due.timestamp() if due else math.inf)
    await store.run("note_poll", stream, *arguments, *([] if items is None else [items]))


async def _as_their_keys_allow(store: Store, feeds: list[Feed]) -> list[Feed]:
    causes = {key_id: await cause_of_pause(store, key_id) for key_id in {feed.key_id for feed in feeds}}

    def paused(feed: Feed) -> Feed:
        cause = f"{causes[feed.key_id]}. Add it again with a valid key"
        return replace(feed, status="paused", next_poll_at=None, last_error=cause, last_error_at=store.clock.now())

    return [paused(feed) if causes[feed.key_id] else feed for feed in feeds]


def _record(packed: bytes, due: bytes) -> FeedRecord:
    stored = unpack_fields(packed)
    next_poll_at = datetime.fromtimestamp(float(due), UTC) if math.isfinite(float(due)) else None
    feed = _FEED.validate_python(stored | {"next_poll_at": next_poll_at})
    later = {name: stored[name] for name in ("conditional_polls", "are_stuck", "was_found") if name in stored}
    return FeedRecord(feed, stored["conditions"], due, **later)


def _no_feed(stream: str, id: str) -> NotFound:
    return NotFound(f"stream {stream!r} has no feed {id!r}")
