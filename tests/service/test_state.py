import asyncio
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import orjson
import pytest
from redis.crc import key_slot

from tests.support.stored import places_with
from tests.support.wire import invented_records
from topicwire.detection.detector import Detector
from topicwire.domain.document import Document
from topicwire.service.errors import Overloaded
from topicwire.store import snapshots
from topicwire.store.errors import StaleCursor, StoreUnavailable, UnusableStore
from topicwire.store.events import trim_events
from topicwire.store.journal import Position
from topicwire.store.redis.layout import FORMAT_VERSION, keys_of
from topicwire.store.streams import read_stream

pytestmark = pytest.mark.anyio

RECORDS = invented_records(200)


def novelties(receipts):
    return [orjson.loads(receipt.assignment)["novelty"] for receipt in receipts]


def unbroken(records):
    detector = Detector()
    return [detector.assign(Document(**record)).novelty for record in records]


def intercept_commit(monkeypatch, service, instead):
    """Have `instead` handle the next commit. It is given a function that really sends it."""
    run = service.store.run

    async def intercepting(script, *arguments, **options):
        if script != "commit":
            return await run(script, *arguments, **options)
        monkeypatch.setattr(service.store, "run", run)
        return await instead(lambda: run(script, *arguments))

    monkeypatch.setattr(service.store, "run", intercepting)


async def fill_with_snapshots(service, stream):
    for start in (0, 20, 60):
        await service.ingest_batch(stream, RECORDS[start : 2 * start + 20])
        await service.upkeep()


async def test_snapshots_trim_the_journal_and_a_process_left_behind_reloads(new_service, stream, redis, monkeypatch):
    monkeypatch.setattr(snapshots, "CHUNK_BYTES", 2000)
    behind, ahead, keys = new_service(), new_service(snapshot_after_bytes=1), keys_of(stream)
    await behind.configure(stream, {})
    await fill_with_snapshots(ahead, stream)
    assert redis.xrange(keys.journal)[0][0] == redis.hget(keys.snapshot, "before") + b"-0" == b"3-0"
    assert redis.hlen(keys.snapshot) > 20
    assert novelties(await behind.ingest_batch(stream, RECORDS)) == unbroken(RECORDS)


@pytest.mark.parametrize("kept_bytes", [0, 100])
async def test_a_damaged_snapshot_is_refused_with_the_way_out(new_service, stream, redis, kept_bytes):
    await fill_with_snapshots(new_service(snapshot_after_bytes=1), stream)
    key = keys_of(stream).snapshot
    redis.hset(
        key,
        name := max(redis.hkeys(key), key=lambda name: (len(name), redis.hstrlen(key, name))),
        redis.hget(key, name)[:kept_bytes],
    )
    with pytest.raises(UnusableStore, match="topicwire rebuild"):
        await new_service().ingest(stream, RECORDS[0])


async def test_a_snapshot_of_another_history_is_not_kept(new_service, stream, redis):
    service = new_service()
    await service.ingest(stream, RECORDS[0])
    assert not await snapshots.write_snapshot(service.store, stream, snapshots.Snapshot(Position(1, "other"), []))
    assert redis.keys(f"*{stream}*snapshot") == []


async def test_a_long_journal_is_trimmed_in_short_steps(new_service, stream, redis, monkeypatch):
    service, journal, lengths = new_service(), keys_of(stream).journal, []
    for record in RECORDS:
        await service.ingest(stream, record)
    await service.erase(stream, RECORDS[0]["id"])
    run = service.store.run

    async def measuring(*arguments, **options):
        lengths.append(redis.xlen(journal))
        return await run(*arguments, **options)

    monkeypatch.setattr(service.store, "run", measuring)
    await service.upkeep()
    assert redis.xlen(journal) == 1
    assert max(before - after for before, after in pairwise([*lengths, 1])) <= 100


@pytest.mark.parametrize("step", ["publish_snapshot", "trim_journal"])
async def test_a_purge_that_is_cut_short_is_made_again(new_service, stream, redis, monkeypatch, step):
    service = new_service(snapshot_after_bytes=1)
    await service.ingest(stream, {"id": "pilot", "title": "Pilot Quillfeather grounds ferry"})
    await service.upkeep()
    await service.erase(stream, "pilot")
    run = service.store.run

    async def failing(*arguments, **options):
        if step in arguments:
            raise StoreUnavailable("the connection was lost")
        return await run(*arguments, **options)

    monkeypatch.setattr(service.store, "run", failing)
    await service.upkeep()
    assert await places_with(service, redis, stream, "quillfeather")
    await new_service().tidy(stream)
    assert await places_with(service, redis, stream, "quillfeather") == set()
    assert (await read_stream(service.store, stream)).purge_by is None


async def test_a_long_journal_is_replayed_in_pages(new_service, stream):
    writer = new_service()
    for record in RECORDS[:150]:
        await writer.ingest(stream, record)
    assert novelties(await new_service().ingest_batch(stream, RECORDS)) == unbroken(RECORDS)


async def test_a_stream_begun_again_at_the_same_sequence_number_is_noticed(new_service, stream):
    stale, other, fresh = new_service(), new_service(), invented_records(30, seed=1)
    await stale.ingest_batch(stream, RECORDS[:20])
    await other.delete(stream)
    await other.ingest_batch(stream, fresh[:20])
    assert novelties(await stale.ingest_batch(stream, fresh)) == unbroken(fresh)


async def test_a_commit_whose_reply_is_lost_is_recognised(new_service, stream, monkeypatch):
    async def lose_reply(send):
        await send()
        raise StoreUnavailable

    service = new_service()
    intercept_commit(monkeypatch, service, lose_reply)
    assert (await service.ingest(stream, RECORDS[0])).created
    assert len((await service.queries.events(stream, (), None, 10)).items) == 1


async def test_a_writer_that_outlives_its_lock_decides_again(new_service, stream, redis, monkeypatch):
    slow, quick = new_service(), new_service()

    async def be_overtaken(send):
        redis.delete(keys_of(stream).lock)
        await quick.ingest_batch(stream, RECORDS[:10])
        return await send()

    intercept_commit(monkeypatch, slow, be_overtaken)
    assert novelties(await slow.ingest_batch(stream, RECORDS[10:20])) == unbroken(RECORDS[:20])[10:]


async def test_a_caller_who_gives_up_cuts_no_commit_short(new_service, stream, monkeypatch):
    service = new_service()

    async def give_up(send):
        posting.cancel()
        return await send()

    intercept_commit(monkeypatch, service, give_up)
    posting = asyncio.create_task(service.ingest(stream, RECORDS[0]))
    await asyncio.wait([posting])
    assert not (await service.ingest(stream, RECORDS[0])).created


async def test_waiting_posts_share_a_commit_and_repeats_write_nothing(new_service, stream, redis, monkeypatch):
    monkeypatch.setattr("topicwire.service.writing.ingest.GROUP_DOCUMENTS", 64)
    service = new_service()
    for _ in range(2):
        await asyncio.gather(*(service.ingest(stream, record) for record in RECORDS[:100]))
        assert redis.xlen(keys_of(stream).journal) == 2


async def test_the_queue_is_bounded(new_service, stream):
    service = new_service(max_waiting_documents=3)
    outcomes = await asyncio.gather(*(service.ingest(stream, r) for r in RECORDS[:4]), return_exceptions=True)
    assert [isinstance(outcome, Overloaded) for outcome in outcomes] == [False, False, False, True]
    assert (await service.ingest(stream, RECORDS[3])).created


async def test_only_idle_streams_leave_memory(new_service, stream):
    for idle_seconds, kept in ((600, [stream]), (1e-9, [])):
        service = new_service(idle_seconds=idle_seconds)
        await service.ingest(stream, RECORDS[0])
        await service.upkeep()
        assert service.streams_in_memory == kept


async def test_a_zone_set_by_another_process_applies_at_once(new_service, stream):
    poster = new_service()
    await new_service().configure(stream, {"timezone": "Asia/Tokyo"})
    await poster.ingest(stream, RECORDS[0] | {"published_at": "2026-03-02T08:00"})
    assert (await poster.queries.document(stream, "d0")).published_at == datetime(2026, 3, 1, 23, tzinfo=UTC)


async def test_only_a_reader_who_missed_trimmed_events_is_told(new_service, stream):
    service = new_service()
    await service.ingest_batch(stream, RECORDS[:20])
    page = await service.queries.events(stream, (), None, 100)
    await trim_events(service.store, stream, before=datetime.now(UTC) + timedelta(seconds=1))
    assert (await service.queries.events(stream, (), page.next, 100)).items == []
    for cursor in ("0", page.items[-2].id):
        with pytest.raises(StaleCursor):
            await service.queries.events(stream, (), cursor, 100)


async def test_a_newer_format_is_refused_and_left_alone(new_service, stream, redis):
    service = new_service()
    await service.ingest(stream, RECORDS[0])
    redis.hset(keys_of(stream).meta, "format", 99)
    for call in (service.ingest(stream, RECORDS[1]), read_stream(service.store, stream), service.delete(stream)):
        with pytest.raises(UnusableStore, match=r"format 99.*upgrade"):
            await call
    redis.hset(keys_of(stream).meta, "format", FORMAT_VERSION)
    assert (await read_stream(service.store, stream)).document_count == 1


async def test_a_streams_keys_share_a_slot_and_go_with_it(new_service, stream, redis):
    service = new_service(snapshot_after_bytes=1)
    await fill_with_snapshots(service, stream)
    assert len({key_slot(key) for key in redis.keys(f"*{stream}*")}) == 1
    await service.delete(stream)
    assert redis.keys(f"*{stream}*") == []
