"""Records that several processes edit a field at a time: feeds and webhooks."""

from collections.abc import Mapping

import orjson

from topicwire.store.redis.pages import Json


def pack_fields(fields: Mapping[str, object]) -> bytes:
    """Each value stays a string of JSON in Redis, whose own library would round numbers and turn [] into {}."""
    return orjson.dumps({name: orjson.dumps(value).decode() for name, value in fields.items()})


def unpack_fields(packed: bytes) -> Json:
    """
    >>> unpack_fields(pack_fields({"types": [], "error": None}))
    {'types': [], 'error': None}
    """
    return {name: orjson.loads(value) for name, value in orjson.loads(packed).items()}
