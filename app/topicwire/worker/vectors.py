"""Vectors for the documents that missed theirs."""

import math

from topicwire.service.service import Service
from topicwire.service.writing.late_vectors import NOT_ASKED
from topicwire.store.streams import StreamRecord
from topicwire.store.unencoded import some_unencoded

TASK = "vectors"


async def check(service: Service, record: StreamRecord) -> float:
    if record.settings.encoder in NOT_ASKED or not await some_unencoded(service.store, record.name, 1):
        return math.inf
    await service.queue.add(TASK, record.name)
    return service.store.clock.seconds()


async def run(service: Service, stream: str, _: str) -> None:
    await service.encode_missed(stream)
