"""Delivering events to webhooks. Each has a task of its own, so one dead receiver delays no other."""

import math

from topicwire.service.service import Service
from topicwire.service.webhooks.delivery import next_delivery
from topicwire.store.events import latest_cursor
from topicwire.store.streams import StreamRecord
from topicwire.store.webhooks import read_webhooks

TASK = "webhook"


async def check(service: Service, stream: StreamRecord) -> float:
    if not (records := await read_webhooks(service.store, stream.name)):
        return math.inf
    latest = await latest_cursor(service.store, stream.name)
    now, delays = service.store.clock.seconds(), service.config.webhook_retry_seconds
    times = {record.webhook.id: next_delivery(record, latest, now, delays) for record in records}
    for id, due in times.items():
        if due <= now:
            await service.outbound_queue.add(TASK, stream.name, id)
    return min(times.values())
