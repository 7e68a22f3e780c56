"""Saved detectors. Two are kept, with the journal from the older one on."""

import secrets
from collections.abc import Iterator
from typing import Literal, NamedTuple

from xxhash import xxh3_64_hexdigest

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
    keys = keys_of(stream)
    is_stored = await store.call("HGET", keys.snapshot, "token") == snapshot.position.token.encode()
    is_kept = not is_stored and await _publish(store, stream, snapshot, "newest")
    if await store.call("HEXISTS", keys.meta, "purge_by"):
        # Everything older may hold the words of erased documents.
        await _publish(store, stream, snapshot, "twin")
    while await store.run("trim_journal", stream, snapshot.position.token):
        pass
    return is_kept


async def _publish(store: Store, stream: str, snapshot: Snapshot, role: Literal["newest", "twin"]) -> bool:
    position, data = snapshot
    draft = stream_key(stream, f"draft:{secrets.token_hex(8)}")
    starts = range(0, len(data), CHUNK_BYTES)
    script = "draft_twin" if role == "twin" else "draft_snapshot"
    try:
        for number, start in enumerate(starts):
            chunk = data[start : start + CHUNK_BYTES]
            await store.run(script, stream, f"{position.token}:{number}", chunk, extra_key=draft)
    except StoreFull:
        await store.call("UNLINK", draft)  # Or it would keep Redis full until it expires.
        raise
    about = (*position, len(starts), len(data), xxh3_64_hexdigest(data))
    return bool(await store.run("publish_snapshot", stream, role, *about, extra_key=draft))


def snapshot_commands(stream: str, snapshot: Snapshot) -> Iterator[Command]:
    """For a rebuild: the stream's journal and both its snapshots begin again from this one."""
    keys, ((sequence, token), data) = keys_of(stream), snapshot
    yield ("UNLINK", keys.journal, keys.snapshot, keys.older_snapshot)
    yield ("XADD", keys.journal, f"{sequence}-0", "token", token, "previous", "rebuilt", "entry", "")
    starts = range(0, len(data), CHUNK_BYTES)
    about = ("sequence", sequence, "token", token, "chunks", len(starts), "checksum", xxh3_64_hexdigest(data))
    for key in (keys.snapshot, keys.older_snapshot):
        for number, start in enumerate(starts):
            yield ("HSET", key, f"{token}:{number}", data[start : start + CHUNK_BYTES])
        yield ("HSET", key, *about)
    yield ("HSET", keys.meta, "sequence", sequence, "token", token, "backlog_bytes", 0, "snapshot_bytes", len(data))


async def read_snapshot(store: Store, stream: str) -> Snapshot | None:
    """The newest whole snapshot. One that is replaced while it is read turns up as the older."""
    keys = keys_of(stream)
    return await _read(store, keys.snapshot) or await _read(store, keys.older_snapshot)


async def _read(store: Store, key: str) -> Snapshot | None:
    sequence, token, chunks, checksum = await store.call("HMGET", key, "sequence", "token", "chunks", "checksum")
    if sequence is None:
        return None
    position = Position(int(sequence), token.decode())
    data = b"".join([await store.call("HGET", key, f"{position.token}:{n}") or b"" for n in range(int(chunks))])
    return Snapshot(position, data) if xxh3_64_hexdigest(data) == checksum.decode() else None
