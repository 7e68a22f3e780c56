"""The stories that were announced last, from the event log."""

from collections.abc import AsyncGenerator
from datetime import datetime

from topicwire.domain.event import EventType
from topicwire.store.events import time_at
from topicwire.store.redis.connection import Store

_STRIDE = 500
_MOST_STRIDES = 100


async def scan_announced(store: Store, stream: str, kind: EventType) -> AsyncGenerator[dict[str, datetime]]:
    """The topics of the events of one type, with their times. Newest first, a few at a time."""
    before = b"+"
    for _ in range(_MOST_STRIDES):
        last, rows = await store.run("read_confirmations", stream, before, _STRIDE, kind)
        if rows:
            yield {topic_id.decode(): time_at(position.decode()) for position, topic_id in rows}
        if not last:
            return
        before = b"(" + last
