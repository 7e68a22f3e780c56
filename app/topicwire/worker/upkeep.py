"""Upkeep of every stream, whether or not a process holds it."""

from topicwire.service.process.upkeep import next_upkeep, trim_logs
from topicwire.service.service import Service
from topicwire.store.streams import StreamRecord
from topicwire.store.timekeeping import keep_time

TASK = "upkeep"


async def check(service: Service, record: StreamRecord) -> float:
    await keep_time(service.store)
    clock = service.store.clock
    due = next_upkeep(record, service.config, clock.now())
    if record.name not in service.streams_in_memory:  # This process tidies those in any case.
        await trim_logs(service.store, record, clock.trusted())
        if due <= clock.seconds():
            await service.queue.add(TASK, record.name)
    return due


async def run(service: Service, stream: str, _: str) -> None:
    await service.tidy(stream)
