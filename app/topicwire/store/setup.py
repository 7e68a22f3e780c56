"""A stream's *set-up*: all that it needs to go on, besides its documents and topics.

Redis holds it, so that posts, feeds and webhooks never wait for the database. The database keeps a copy for a rebuild.
Scripts change it with `keep`, which notes the entry in `unsaved` until the database has that version.
"""

import math
from collections.abc import AsyncIterator, Iterable, Iterator
from typing import NamedTuple

from topicwire.store.redis.connection import Command, Store
from topicwire.store.redis.layout import SETUP_PARTS, stream_key
from topicwire.store.redis.pages import scan_hash
from topicwire.store.redis.records import unpack_fields

_OF_META = ("settings", "created_at", "weights", "tuned_at")


class Entry(NamedTuple):
    """A field of one of the hashes `SETUP_PARTS`. A deleted one has no value."""

    part: str
    name: str
    version: int
    value: bytes | None


async def scan_setup(store: Store, stream: str) -> AsyncIterator[list[Entry]]:
    """All of it, with the lowest version."""
    for part in SETUP_PARTS:
        async for fields in scan_hash(store, stream_key(stream, part)):
            yield [Entry(part, name, 0, value) for name, value in fields.items() if part != "meta" or name in _OF_META]


async def scan_unsaved(store: Store, stream: str) -> AsyncIterator[list[Entry]]:
    async for versions in scan_hash(store, stream_key(stream, "unsaved")):
        changed = [(field.split("/", 1), version) for field, version in versions.items()]
        yield [
            Entry(part, name, int(version), await store.call("HGET", stream_key(stream, part), name))
            for (part, name), version in changed
        ]


def restoring(stream: str, entries: Iterable[Entry], token: str) -> Iterator[Command]:
    """Commands that put these in place of a stream's set-up. Every feed that is not gone is then due."""
    meta, watch_ids, feeds_due = (stream_key(stream, part) for part in ("meta", "watch_ids", "feeds_due"))
    yield ("UNLINK", watch_ids, feeds_due, *(stream_key(stream, part) for part in SETUP_PARTS if part != "meta"))
    yield ("HDEL", meta, "weights", "tuned_at", "watches_token")
    last_version = 0
    for part, name, version, value in entries:
        last_version = max(last_version, version)
        yield ("HSET", stream_key(stream, part), name, value or b"")
        if part == "watches":
            yield ("ZADD", watch_ids, 0, f"all/{name}")
            yield ("HSET", meta, "watches_token", token)
        elif part == "feeds" and value:
            yield ("ZADD", feeds_due, math.inf if unpack_fields(value)["status"] == "gone" else 0, name)
    yield ("HSET", meta, "setup_version", last_version)
