"""The stories that were confirmed last, from the event log."""

from datetime import datetime
from typing import NamedTuple

from topicwire.store.events import time_at
from topicwire.store.redis.connection import Store

_STRIDE = 500
_MOST_STRIDES = 100


class Confirmation(NamedTuple):
    """`topic_id` is the one that was announced, and `current_topic_id` where merges have put it."""

    topic_id: str
    current_topic_id: str
    time: datetime


async def latest_confirmations(store: Store, stream: str, limit: int, min_sources: int | None) -> list[Confirmation]:
    """Newest first. Of topics that have merged since, only the one that was confirmed first.

    With `min_sources`, a topic that has so many counts as confirmed when it began.
    """
    found: dict[str, Confirmation] = {}
    before = b"+"
    for _ in range(_MOST_STRIDES):
        last, rows = await store.run("read_confirmations", stream, before, _STRIDE, min_sources or 0)
        for position, topic_id, current in rows:
            time = time_at(position.decode())
            found.pop(current.decode(), None)
            found[current.decode()] = Confirmation(topic_id.decode(), current.decode(), time)
        if not last or len(found) >= limit:
            break
        before = b"(" + last
    return list(found.values())[:limit]
