"""Upkeep of every stream, whether or not a process holds it."""

from datetime import UTC, datetime

from topicwire.service.service import Service
from topicwire.service.upkeep import next_upkeep, trim_logs
from topicwire.store.streams import StreamRecord

TASK = "upkeep"


async def check(service: Service, record: StreamRecord) -> float:
    now, due = datetime.now(UTC), next_upkeep(record, service.config)
    if record.name not in service.streams_in_memory:  # This process tidies those in any case.
        await trim_logs(service.store, record, now)
        if due <= now.timestamp():
            await service.queue.add(TASK, record.name)
    return due


async def run(service: Service, stream: str, _: str) -> None:
    await service.tidy(stream)
