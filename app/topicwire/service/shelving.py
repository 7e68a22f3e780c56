"""Sends old documents and finished topics from Redis to the archive's shelf.

A batch is first stored durably. Then one commit swaps each record for its stub, unless it has changed since it was
read. So a crash at any moment leaves a record in one place or in both.
"""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from functools import partial
from time import monotonic

from topicwire.domain.record import Record
from topicwire.service.process.compute import LONG
from topicwire.service.shelf import INCOMPLETE, ShelfLink
from topicwire.service.writing.replica import Replica, Transaction
from topicwire.store.errors import ShelfUnavailable
from topicwire.store.shelf import ShelfState, read_records, scan_old_documents, scan_old_topics
from topicwire.store.streams import read_stream

_DAY = 86_400
_BATCH = 200


async def shelve_old(replica: Replica, link: ShelfLink, days: float, seconds: float) -> tuple[int, bool]:
    """Work for about so long at most. Gives the number of records sent, and whether that was all."""
    deadline, sent = monotonic() + seconds, 0
    async with aclosing(_old_names(replica, days)) as batches:
        async for names in batches:
            sent += await _shelve(replica, link, names)
            if sent and monotonic() > deadline:
                return sent, False
    return sent, True


async def _old_names(replica: Replica, days: float) -> AsyncGenerator[list[str]]:
    """A document is old by its date on the stream's clock, or by its arrival on the wall's.

    A topic is finished once all its documents have left and the detector has forgotten it: no new document can need it.
    """
    store, stream, batch = replica.store, replica.stream, []
    record = await read_stream(store, stream)
    clock = record.clock.timestamp() if record.clock else 0
    now = store.clock.trusted().timestamp()
    async for digests in scan_old_documents(store, stream, clock - days * _DAY, now - days * _DAY):
        batch += digests
        if len(batch) >= _BATCH:
            yield batch
            batch = []
    yield batch
    async for ids in scan_old_topics(store, stream, clock - record.settings.revive_days * _DAY):
        yield await _forgotten(replica, ids)


async def _forgotten(replica: Replica, ids: list[str]) -> list[str]:
    return ids and await replica.consult(lambda engine: [id for id in ids if id not in engine.state.topics_by_id], 0)


async def _shelve(replica: Replica, link: ShelfLink, names: Sequence[str]) -> int:
    if not names:
        return 0
    state, shelf = await link.open(replica.store, replica.stream)
    sent = 0
    async for records in read_records(replica.store, replica.stream, names, only_finished=True):
        generation = await link.call(link.shelves.keep, shelf, records, state.generation)
        if generation is None:
            raise ShelfUnavailable(INCOMPLETE.format(replica.stream))
        state, sent = state._replace(generation=generation), sent + len(records)
        await replica.amend(partial(_swap, state, records), LONG)
    return sent


def _swap(state: ShelfState, records: Sequence[Record], transaction: Transaction) -> None:
    if transaction.epoch == state.epoch:
        known = transaction.engine.state.topics_by_id
        transaction.writes.shelve([record.stub for record in records if record.name not in known], state)
