"""A saved engine. The journal is kept from the snapshot before it, so that a process that lags need not load it."""

import math
import secrets
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from xxhash import xxh3_64_hexdigest

from topicwire.domain.compression import compressed, expanded, zstd
from topicwire.store.errors import StoreFull
from topicwire.store.journal import Position
from topicwire.store.redis.connection import Command, Store
from topicwire.store.redis.layout import keys_of, stream_key

# Small enough that no one command holds up other streams.
CHUNK_BYTES = 1024 * 1024


class Snapshot(NamedTuple):
    position: Position
    data: bytes


async def write_snapshot(store: Store, stream: str, snapshot: Snapshot) -> bool:
    """False when it was not kept: one as new exists, or the journal is no longer the one that it came from.

    Every step is short, however large the snapshot. A purge that is cut short stays due, and is made again.
    """
    is_stored = await store.call("HGET", keys_of(stream).snapshot, "token") == snapshot.position.token.encode()
    is_kept = not is_stored and await _publish(store, stream, snapshot)
    while await store.run("trim_journal", stream, snapshot.position.token):
        pass
    return is_kept


def snapshot_commands(stream: str, snapshot: Snapshot) -> Iterator[Command]:
    """For a rebuild: the stream's journal begins again from this snapshot."""
    keys, ((sequence, token), data) = keys_of(stream), snapshot
    yield ("UNLINK", keys.journal, keys.snapshot)
    yield ("XADD", keys.journal, f"{sequence}-0", "token", token, "previous", "rebuilt", "entry", "")
    yield from (("HSET", keys.snapshot, *chunk) for chunk in _chunks(snapshot))
    about = ("chunks", math.ceil(len(data) / CHUNK_BYTES), "checksum", xxh3_64_hexdigest(data))
    yield ("HSET", keys.snapshot, "sequence", sequence, "token", token, *about)
    yield ("HSET", keys.meta, "sequence", sequence, "token", token, "backlog_bytes", 0, "snapshot_bytes", len(data))


async def read_snapshot(store: Store, stream: str) -> Snapshot | None:
    """None also if it is damaged, or is replaced while it is read."""
    key = keys_of(stream).snapshot
    sequence, token, chunks, checksum = await store.call("HMGET", key, "sequence", "token", "chunks", "checksum")
    if sequence is None:
        return None
    position = Position(int(sequence), token.decode())
    with suppress(zstd.ZstdError):
        names = (f"{position.token}:{number}" for number in range(int(chunks)))
        data = b"".join([expanded(await store.call("HGET", key, name) or b"") for name in names])
        if xxh3_64_hexdigest(data) == checksum.decode():
            return Snapshot(position, data)
    return None


async def _publish(store: Store, stream: str, snapshot: Snapshot) -> bool:
    (position, data), draft = snapshot, stream_key(stream, f"draft:{secrets.token_hex(8)}")
    try:
        for chunk in _chunks(snapshot):
            await store.run("draft_snapshot", stream, *chunk, extra_key=draft)
    except StoreFull:
        await store.call("UNLINK", draft)  # Or it would keep Redis full until it expires.
        raise
    about = (*position, math.ceil(len(data) / CHUNK_BYTES), len(data), xxh3_64_hexdigest(data))
    return bool(await store.run("publish_snapshot", stream, *about, extra_key=draft))


def _chunks(snapshot: Snapshot) -> Iterator[tuple[str, bytes]]:
    for number, start in enumerate(range(0, len(snapshot.data), CHUNK_BYTES)):
        yield f"{snapshot.position.token}:{number}", compressed(snapshot.data[start : start + CHUNK_BYTES])
