"""Rounds look only at streams that have been written to, or have something due."""

import asyncio
from datetime import UTC, datetime, timedelta
from time import time

import pytest

from topicwire.service.process import agenda
from topicwire.service.process.agenda import Agenda
from topicwire.store.errors import StoreUnavailable
from topicwire.store.feeds import add_feed, note_poll, read_feed
from topicwire.store.redis import connection
from topicwire.store.wall_clock import WallClock
from topicwire.worker.runner import make_round

pytestmark = pytest.mark.anyio

ROUND_SECONDS = 100


@pytest.fixture
def clock(monkeypatch):
    """The one that rests go by. Marks follow each other at once."""
    now = [time()]
    monkeypatch.setattr(WallClock, "seconds", lambda _: now[0])
    monkeypatch.setattr(connection, "_MARK_SECONDS", 0)
    return now


async def post(service, stream):
    await service.ingest(stream, {"title": "Ferry runs aground off Skarvik"})
    await asyncio.gather(*service.store._marking.values())


async def rested(one, stream, clock, until=float("inf")):
    for _ in range(2):
        assert stream in await one.begin_round()
        one.rest(stream, until)
        clock[0] += 20
    return one


async def test_a_stream_rests_until_any_process_writes_to_it(new_service, stream, clock):
    writer = new_service()
    await post(writer, stream)
    one = await rested(Agenda(new_service().store, ROUND_SECONDS), stream, clock)
    await writer.queries.stream(stream)
    await writer.upkeep()
    assert stream not in await one.begin_round()
    await post(writer, stream)
    assert stream in await one.begin_round()


@pytest.mark.parametrize(("until", "seconds"), [(500, 500), (10**6, 20 + 120 * ROUND_SECONDS)])
async def test_a_rest_ends_at_its_time_or_after_120_rounds(new_service, stream, clock, until, seconds):
    service, began = new_service(), clock[0]
    await post(service, stream)
    one = await rested(Agenda(service.store, ROUND_SECONDS), stream, clock, began + until)
    clock[0] = began + seconds - 1
    assert stream not in await one.begin_round()
    clock[0] += 2
    assert stream in await one.begin_round()
    assert stream in await one.begin_round()  # Its look has not ended well.


async def test_every_stream_is_due_after_redis_was_away(new_service, stream, clock, monkeypatch):
    async def fail(_):
        raise StoreUnavailable("away")

    service = new_service()
    await post(service, stream)
    one = await rested(Agenda(service.store, ROUND_SECONDS), stream, clock)
    with monkeypatch.context() as patch:
        patch.setattr(agenda, "read_marks", fail)
        with pytest.raises(StoreUnavailable):
            await one.begin_round()
    assert stream in await one.begin_round()


async def test_the_worker_wakes_for_a_feed_that_falls_due(new_service, stream, clock):
    service = new_service()
    await post(service, stream)
    feed = {"url": "http://127.0.0.1:9/feed", "interval_seconds": 600}
    await add_feed(service.store, stream, "one", feed, {}, 10)
    due = datetime.now(UTC) + timedelta(seconds=600)
    await note_poll(service.store, stream, await read_feed(service.store, stream, "one"), {}, due)
    await asyncio.gather(*service.store._marking.values())
    one = Agenda(service.store, ROUND_SECONDS)
    for _ in range(2):
        await make_round(service, one)
        clock[0] += 20
    clock[0] = due.timestamp() - 1
    assert stream not in await one.begin_round()
    clock[0] += 2
    assert stream in await one.begin_round()
