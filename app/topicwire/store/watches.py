"""A stream's watches, and the alerts that each has raised. `lua/alerts.lua` raises them."""

import secrets
from collections.abc import AsyncIterator, Iterable, Mapping
from datetime import UTC, datetime
from typing import NamedTuple

import orjson
import xxhash
from pydantic import TypeAdapter

from topicwire.domain.page import Page
from topicwire.domain.watch import Watch
from topicwire.store.errors import NotFound
from topicwire.store.events import time_at
from topicwire.store.redis.connection import Store
from topicwire.store.redis.layout import keys_of
from topicwire.store.redis.pages import Json, all_rows, read_index

_STRIDE = 1000
_WATCH = TypeAdapter(Watch)


class Alert(NamedTuple):
    """`topic_id` is the one that was announced."""

    time: datetime
    topic_id: str
    digest: str


def mark_of(watch_id: str, query: str) -> str:
    """Stands for a watch in the list of those that a document matches. Another query makes another mark."""
    return f"{watch_id}.{xxhash.xxh32_hexdigest(query.encode())}"


async def add_watch(store: Store, stream: str, fields: Mapping[str, object], most: int) -> Watch | None:
    """None if it would exceed `most`. Ids sort by time."""
    now = datetime.now(UTC)
    id = f"{round(now.timestamp() * 1e6):013x}{secrets.randbits(20):05x}"
    record = _packed(id, {**fields, "id": id, "created_at": now})
    return _WATCH.validate_json(record) if await store.run("add_watch", stream, id, record, _token(), most) else None


async def edit_watch(store: Store, stream: str, id: str, changes: Mapping[str, object]) -> Watch:
    if record := await store.run("edit_watch", stream, id, _packed(id, changes), _token()):
        return _WATCH.validate_json(record)
    raise _no_watch(stream, id)


async def delete_watch(store: Store, stream: str, id: str) -> None:
    if not await store.run("delete_watch", stream, id, _token()):
        raise _no_watch(stream, id)


async def read_watch(store: Store, stream: str, id: str) -> Watch:
    for watch in await read_watches(store, stream, [id]):
        return watch
    raise _no_watch(stream, id)


async def read_watches(store: Store, stream: str, ids: Iterable[str]) -> list[Watch]:
    """Those that exist."""
    return [_WATCH.validate_json(row) for row in await all_rows(store, "read_watches", stream, list(ids))]


async def list_watches(store: Store, stream: str, after: str | None, limit: int) -> Page[Watch]:
    """Oldest first."""
    ids = await read_index(store, stream, keys_of(stream).watch_ids, ["all"], after, limit + 1)
    return Page(await read_watches(store, stream, ids[:limit]), ids[limit - 1] if len(ids) > limit else None)


async def scan_watches(store: Store, stream: str) -> AsyncIterator[list[Watch]]:
    page: Page[Watch] = Page([], "")
    while page.next is not None:
        page = await list_watches(store, stream, page.next, _STRIDE)
        yield page.items


async def latest_alerts(store: Store, stream: str, watch_id: str, limit: int) -> list[Alert]:
    """Newest first. A watch keeps its last 200."""
    entries = await read_index(store, stream, keys_of(stream).alerts, [f"raised:{watch_id}"], None, limit, True)
    return [Alert(time_at(position), topic_id, digest) for position, topic_id, digest in map(str.split, entries)]


async def waiting_topics(store: Store, stream: str, watch_id: str) -> set[str]:
    """Those in which a match of the watch waits for sources. See alerts.lua."""
    topic_ids, cursor, pattern = set[str](), None, f"waiting:*/{watch_id}.*"
    while cursor != 0:
        cursor, found = await store.call("ZSCAN", keys_of(stream).alerts, cursor or 0, "MATCH", pattern, "COUNT", 1000)
        topic_ids.update(entry.decode().removeprefix("waiting:").partition("/")[0] for entry, _ in found)
    return topic_ids


def _packed(id: str, fields: Mapping[str, object]) -> bytes:
    """Plain JSON, since the commit's script reads it. It has no list or large number for Redis to spoil."""
    mark: Json = {"mark": mark_of(id, str(fields["query"]))} if "query" in fields else {}
    return orjson.dumps({**fields, **mark}, option=orjson.OPT_UTC_Z)


def _token() -> str:
    """Every change leaves a new one in `meta`. By that a process knows whether it has the watches as they are."""
    return secrets.token_hex(8)


def _no_watch(stream: str, id: str) -> NotFound:
    return NotFound(f"stream {stream!r} has no watch {id!r}")
