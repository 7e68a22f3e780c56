"""A chat that named no types got nearly every event. That default is quieter now, so such a chat has them named."""

from topicwire.domain.event import EventFilter
from topicwire.store.redis.connection import Command, Store
from topicwire.store.redis.layout import keys_of
from topicwire.store.redis.pages import scan_hash
from topicwire.store.redis.records import pack_fields, unpack_fields


async def chats_with_their_types(store: Store, stream: str) -> list[Command]:
    key, named = keys_of(stream).webhooks, {"types": sorted(EventFilter.of(()).types)}
    stored = {id: unpack_fields(packed) async for part in scan_hash(store, key) for id, packed in part.items()}
    return [
        ("HSET", key, id, pack_fields(fields | named))
        for id, fields in stored.items()
        if fields["format"] != "event" and not fields["types"] and not fields.get("watch_id")
    ]
