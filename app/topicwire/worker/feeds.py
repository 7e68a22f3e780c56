"""Polling feeds."""

from topicwire.service.service import Service
from topicwire.store.feeds import bring_feeds_back, due_feeds, next_poll
from topicwire.store.streams import StreamRecord

TASK = "feed"

# Of one stream. It keeps a long list of feeds from taking every place in the queue, and bounds the downloads in memory.
_MOST_AT_ONCE = 128


async def check(service: Service, record: StreamRecord) -> float:
    now = service.store.clock.now()
    await bring_feeds_back(service.store, record.name, now)
    if (due := await next_poll(service.store, record.name)) <= now.timestamp():
        for id in await due_feeds(service.store, record.name, now, _MOST_AT_ONCE):
            await service.outbound_queue.add(TASK, record.name, id)
    return due
