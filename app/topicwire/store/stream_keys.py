"""The API keys that open only some streams. They belong to the server, and outlast any stream."""

from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import TypeAdapter

from topicwire.domain.stream_key import StreamKey
from topicwire.store.errors import NotFound
from topicwire.store.redis.connection import Store
from topicwire.store.redis.layout import API_KEYS
from topicwire.store.redis.pages import scan_hash


@dataclass(frozen=True, slots=True)
class KeyRecord:
    """What a key allows, and its hash. The key itself is stored nowhere."""

    grant: StreamKey
    sha256: str


_RECORD = TypeAdapter(KeyRecord)


async def add_key(store: Store, record: KeyRecord) -> None:
    await store.call("HSET", API_KEYS, record.grant.id, _RECORD.dump_json(record))


async def count_keys(store: Store) -> int:
    return int(await store.call("HLEN", API_KEYS))


async def read_key(store: Store, id: str) -> KeyRecord | None:
    stored = await store.call("HGET", API_KEYS, id)
    return _RECORD.validate_json(stored) if stored else None


async def cause_of_pause(store: Store, key_id: str | None) -> str | None:
    """Why a webhook, a schedule or a feed that belongs to this key must rest, if it must.

    It is worked out at every read. A stored pause could be missed: keys expire unseen, and in another slot.
    """
    if key_id is None or ((key := await read_key(store, key_id)) and not key.grant.is_expired(store.clock.now())):
        return None
    return f"paused: its key {key_id} {'has expired' if key else 'was revoked'}"


async def read_keys(store: Store) -> list[StreamKey]:
    return [record.grant for record in await read_key_records(store)]


async def read_key_records(store: Store) -> list[KeyRecord]:
    return [_RECORD.validate_json(stored) for stored in await store.call("HVALS", API_KEYS)]


async def read_packed_keys(store: Store) -> dict[str, bytes]:
    """By id, for the database's copy."""
    return {id: packed async for part in scan_hash(store, API_KEYS) for id, packed in part.items()}


async def read_key_ids(store: Store) -> set[str]:
    return {id.decode() for id in await store.call("HKEYS", API_KEYS)}


async def restore_keys(store: Store, packed: Mapping[str, bytes]) -> None:
    for id, record in packed.items():
        await store.call("HSETNX", API_KEYS, id, record)


async def delete_key(store: Store, id: str) -> None:
    if not await store.call("HDEL", API_KEYS, id):
        raise NotFound("no key has this id")  # Not quoted, since a caller may have sent the key in its place.
