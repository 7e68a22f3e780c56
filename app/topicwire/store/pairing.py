"""What Redis knows of its database as a whole."""

from topicwire.store.redis.connection import Store
from topicwire.store.redis.layout import DELETED_STREAMS, PAIRING

# Deleting a stream is a way to make room.
_NOTE_EVEN_IF_FULL = "#!lua flags=allow-oom\nredis.call('HSET', KEYS[1], ARGV[1], '')"


async def read_pairing(store: Store) -> str | None:
    """The random mark that this Redis and its database share."""
    pairing: bytes | None = await store.call("HGET", PAIRING, "pairing")
    return pairing.decode() if pairing else None


async def set_pairing(store: Store, pairing: str, may_replace: bool = False) -> None:
    await store.call("HSET" if may_replace else "HSETNX", PAIRING, "pairing", pairing)


async def note_deletion(store: Store, epoch: str) -> None:
    """Without this note, a stream that only the database has is taken for lost, and is rebuilt."""
    await store.call("EVAL", _NOTE_EVEN_IF_FULL, 1, DELETED_STREAMS, epoch)


async def is_deletion_noted(store: Store, epoch: str) -> bool:
    return bool(await store.call("HEXISTS", DELETED_STREAMS, epoch))
