"""Which format a stream is stored in."""

from topicwire.store.redis.connection import Store
from topicwire.store.redis.layout import FORMAT_VERSION
from topicwire.store.streams import read_meta, stream_names


def is_of_older_format(meta: dict[str, bytes]) -> bool:
    return "migrating" in meta or int(meta.get("format", FORMAT_VERSION)) < FORMAT_VERSION


async def has_older_streams(store: Store) -> bool:
    return any([is_of_older_format(await read_meta(store, stream)) for stream in await stream_names(store)])
