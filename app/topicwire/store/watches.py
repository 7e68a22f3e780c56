"""A stream's watches, and what they know of its topics and documents."""

import secrets
from collections.abc import AsyncIterator, Iterable, Mapping
from datetime import UTC, datetime

import orjson
import xxhash
from pydantic import TypeAdapter

from topicwire.domain.page import Page
from topicwire.domain.watch import Watch
from topicwire.store.errors import NotFound
from topicwire.store.redis.connection import Store
from topicwire.store.redis.layout import keys_of
from topicwire.store.redis.pages import Json, all_rows, read_fields, read_index

_STRIDE = 1000
_WATCH = TypeAdapter(Watch)


def mark_of(watch_id: str, query: str) -> str:
    """Stands for a watch in the list of those that a document matches. Another query makes another mark."""
    return f"{watch_id}.{xxhash.xxh32_hexdigest(query.encode())}"


async def add_watch(store: Store, stream: str, fields: Mapping[str, object], most: int) -> Watch | None:
    """None if it would exceed `most`. Ids sort by time."""
    now = datetime.now(UTC)
    id = f"{round(now.timestamp() * 1e6):013x}{secrets.randbits(20):05x}"
    record = _packed({**fields, "id": id, "created_at": now})
    return _WATCH.validate_json(record) if await store.run("add_watch", stream, id, record, _token(), most) else None


async def edit_watch(store: Store, stream: str, id: str, changes: Mapping[str, object]) -> Watch:
    if record := await store.run("edit_watch", stream, id, _packed(changes), _token()):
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


async def read_watched(store: Store, stream: str, names: Iterable[str]) -> dict[str, Json]:
    """Of those topics and digests that have a record."""
    records = await read_fields(store, keys_of(stream).watched, list(names))
    return {name: orjson.loads(record) for name, record in records.items()}


def _packed(fields: Mapping[str, object]) -> bytes:
    """Plain JSON. It has no list or large number for Redis's scripts to spoil."""
    return orjson.dumps(dict(fields), option=orjson.OPT_UTC_Z)


def _token() -> str:
    """Every change leaves a new one in `meta`. By that a process knows whether it has the watches as they are."""
    return secrets.token_hex(8)


def _no_watch(stream: str, id: str) -> NotFound:
    return NotFound(f"stream {stream!r} has no watch {id!r}")
