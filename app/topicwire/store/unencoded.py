"""The documents that wait for their vectors. Commits add them and take them out."""

from topicwire.store.redis.connection import Store
from topicwire.store.redis.layout import keys_of


async def some_unencoded(store: Store, stream: str, count: int) -> list[str]:
    return [digest.decode() for digest in await store.call("ZRANDMEMBER", keys_of(stream).unencoded, count)]
