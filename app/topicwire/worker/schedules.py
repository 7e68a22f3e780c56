"""Sending the briefings that are due."""

import math

from topicwire.reports.briefing import write_letter
from topicwire.service.schedules.sending import is_ahead, next_time, send_if_due
from topicwire.service.service import Service
from topicwire.store.schedules import read_schedules
from topicwire.store.streams import StreamRecord

TASK = "schedule"


async def check(service: Service, stream: StreamRecord) -> float:
    now = service.store.clock.now()
    times = {
        record.id: now if is_ahead(record, now) else next_time(record, stream.settings.zone)
        for record in await read_schedules(service.store, stream.name)
        if record.enabled
    }
    for id, due in times.items():
        if due <= now:
            await service.outbound_queue.add(TASK, stream.name, id)
    return min((due.timestamp() for due in times.values()), default=math.inf)


async def run(service: Service, stream: str, id: str) -> None:
    await send_if_due(service, stream, id, write_letter)
