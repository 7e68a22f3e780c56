"""Delivering events to webhooks. Each has a task of its own, so one dead receiver delays no other."""

from topicwire.service.service import Service
from topicwire.service.webhooks.delivery import is_due
from topicwire.store.events import latest_cursor
from topicwire.store.streams import StreamRecord
from topicwire.store.webhooks import read_webhooks

TASK = "webhook"


async def check(service: Service, stream: StreamRecord) -> None:
    if records := await read_webhooks(service.store, stream.name):
        latest = await latest_cursor(service.store, stream.name)
        for record in records:
            if is_due(record, latest):
                await service.outbound_queue.add(TASK, stream.name, record.webhook.id)
