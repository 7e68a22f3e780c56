"""The nightly step and jobs, with each `Service` standing for a process."""

import asyncio
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from functools import partial

import orjson
import pytest

from tests.service.test_erasure import tidy_in
from tests.support.wire import rebuilt_topics, tangled_records
from topicwire.cli.detection_run import DetectionRun
from topicwire.domain.document import Document
from topicwire.domain.settings import StreamSettings
from topicwire.service.errors import Refusal
from topicwire.service.jobs.lifecycle import Killed, cancel_job, run_job
from topicwire.service.process.metrics import REGISTRY
from topicwire.service.process.upkeep import tidy_stream
from topicwire.service.writing import nights
from topicwire.store import jobs
from topicwire.store.errors import NotFound, StoreFull
from topicwire.store.streams import read_stream

pytestmark = pytest.mark.anyio

RECORDS = tangled_records(300, minutes_apart=20)
CHANGES = ("topic.merged", "topic.split", "documents.moved")


async def events_of(service, stream, *types):
    return [asdict(event) for event in (await service.queries.events(stream, types, None, 10_000)).items]


async def finished(service, stream):
    return [tuple(event["data"].values()) for event in await events_of(service, stream, "recluster.finished")]


async def current(service, stream, records):
    return {r["id"]: (await service.queries.document(stream, r["id"])).current_topic_id for r in records}


async def run(service, stream, job_id="manual", work=None):
    await jobs.edit_job(service.store, stream, jobs.creation(job_id, "recluster", {}))
    await run_job(service.store, stream, job_id, work or partial(service.recluster, stream))
    return await jobs.read_job(service.store, stream, job_id)


def as_detected(records, **settings):
    answers = DetectionRun(StreamSettings(**settings), live=False).final_answers(Document(**r) for r in records)
    return {answer.assignment.id: answer.current_topic_id for answer in answers}


@pytest.mark.parametrize("light_night_documents", [0, 1000])
async def test_a_batch_gets_each_night_as_detect_does(new_service, stream, monkeypatch, light_night_documents):
    monkeypatch.setattr(nights, "LIGHT_NIGHT_DOCUMENTS", light_night_documents)
    monkeypatch.setattr(nights, "EFFECTS_A_COMMIT", 2)
    service = new_service()
    await service.configure(stream, {"timezone": "America/Lima"})
    answers = [orjson.loads(receipt.assignment) for receipt in await service.ingest_batch(stream, RECORDS)]
    assert await finished(service, stream) == [(f"night-2026-03-0{day}", "succeeded") for day in range(2, 6)]
    assert (await jobs.read_job(service.store, stream, "night-2026-03-02")).progress == 1
    await run(service, stream)
    events, topics = await events_of(service, stream), await current(service, stream, RECORDS)
    assert topics == as_detected(RECORDS, timezone="America/Lima") == rebuilt_topics(answers, events)
    assert topics != rebuilt_topics(answers, [])
    await run(service, stream, "again")
    assert [event["type"] for event in (await events_of(service, stream))[len(events) :]] == ["recluster.finished"]


async def test_the_setting_turns_off_only_the_automatic_step(new_service, stream):
    service = new_service()
    await service.configure(stream, {"recluster": False})
    await service.ingest_batch(stream, RECORDS)
    assert await service.unfinished_night(await read_stream(service.store, stream)) is None
    assert await events_of(service, stream, "recluster.finished", *CHANGES) == []
    await run(service, stream)
    assert await current(service, stream, RECORDS) == as_detected(RECORDS, recluster=False)


async def test_a_post_gets_in_while_a_plan_is_made_and_a_second_plan_gives_way(new_service, stream, monkeypatch):
    slow, quick, plan, loop = new_service(), new_service(), nights._plan, asyncio.get_running_loop()
    await slow.configure(stream, {"recluster": False})
    await slow.ingest_batch(stream, RECORDS[:-1])
    plans = []

    async def overtake():
        await slow.ingest(stream, RECORDS[-1])
        await run(quick, stream, "quick")

    def plan_slowly(saved):
        plans.append(plan(saved))
        mine = plans[-1]
        if len(plans) == 1:
            asyncio.run_coroutine_threadsafe(overtake(), loop).result()
        return mine

    monkeypatch.setattr(nights, "_plan", plan_slowly)
    await run(slow, stream, "slow")
    assert [bool(operations) for operations in plans] == [True, True, False]
    assert await finished(slow, stream) == [("quick", "succeeded"), ("slow", "succeeded")]
    assert await current(slow, stream, RECORDS) == as_detected(RECORDS, recluster=False)


async def test_a_cancelled_night_is_skipped_and_holds_up_no_batch(new_service, stream, monkeypatch):
    monkeypatch.setattr(nights, "LIGHT_NIGHT_DOCUMENTS", 0)
    service = new_service()
    for record in RECORDS[:80]:
        await service.ingest(stream, record)
    job = await service.unfinished_night(await read_stream(service.store, stream))
    await cancel_job(service.store, stream, job.id)
    await service.ingest_batch(stream, RECORDS[80:100])
    assert await finished(service, stream) == [("night-2026-03-03", "cancelled")]
    with service.replica(stream) as replica:
        assert await replica.consult(lambda engine: engine.state.reviewed, 0) == 0


async def test_after_downtime_a_live_stream_gets_its_night_before_its_topics_are_archived(new_service, stream):
    service, now = new_service(), datetime.now(UTC)
    live = [record | {"published_at": now.isoformat()} for record in RECORDS[:80]]
    await service.ingest_batch(stream, live)
    await service.ingest_batch(replay := stream[::-1], RECORDS[:80])
    clocks = []
    for name in (stream, replay):
        with service.replica(name) as replica:
            await tidy_stream(replica, now + timedelta(days=10), service.config)
        clocks.append((await read_stream(service.store, name)).clock)
    assert clocks == [now + timedelta(days=10), datetime.fromisoformat(RECORDS[77]["published_at"])]
    types = [event["type"] for event in await events_of(service, stream)]
    assert types.index("topic.merged") < types.index("recluster.finished") < types.index("topic.archived")


async def test_cancelling_a_job_stops_its_work(new_service, stream):
    service = new_service()
    await service.configure(stream, {})

    async def work(job):
        await cancel_job(service.store, stream, job.id)
        await asyncio.Event().wait()

    assert (await run(service, stream, work=work)).status == "cancelled"
    assert await finished(service, stream) == [("manual", "cancelled")]


@pytest.mark.parametrize(
    ("error", "attempts", "message"),
    [
        (Refusal("too few documents"), 1, "too few documents"),
        (KeyError("a secret"), 1, "the worker failed; its log says why"),
        (Killed(), 6, "the process that ran the job died 5 times: it may need more memory"),
    ],
)
async def test_a_job_fails_with_a_cause_and_is_dropped_with_its_event(new_service, stream, error, attempts, message):
    service = new_service()
    await service.configure(stream, {})

    async def work(_):
        raise error

    for _ in range(attempts):
        job = await run(service, stream, work=work)
    assert (job.status, job.error, job.attempts) == ("failed", message, attempts)
    await tidy_in(service, stream, days=31)
    with pytest.raises(NotFound):
        await jobs.read_job(service.store, stream, job.id)


async def test_batches_that_wait_for_one_night_are_not_counted_as_its_interruptions(new_service, stream, monkeypatch):
    monkeypatch.setattr(nights, "LIGHT_NIGHT_DOCUMENTS", 0)
    service = new_service()
    await service.ingest_batch(stream, RECORDS[:60])
    await asyncio.gather(*(service.ingest_batch(stream, RECORDS[at : at + 8]) for at in range(60, 140, 8)))
    assert await finished(service, stream) == [("night-2026-03-03", "succeeded")]
    assert (await jobs.read_job(service.store, stream, "night-2026-03-03")).attempts == 1


async def test_a_job_that_finds_redis_full_is_left_for_later(new_service, stream):
    async def work(_):
        raise StoreFull("no room")

    service = new_service()
    await service.configure(stream, {})
    with pytest.raises(StoreFull):
        await run(service, stream, work=work)
    assert (await run(service, stream)).status == "succeeded"


@pytest.mark.parametrize("joining", [(False, True, True), (True, True, False), (True, True, True), (False, False)])
async def test_a_job_that_several_work_on_is_counted_once(new_service, stream, joining):
    service, all_at_work = new_service(), asyncio.Barrier(len(joining))
    await service.configure(stream, {})
    await jobs.edit_job(service.store, stream, jobs.creation("shared", "recluster", {}))
    count = partial(REGISTRY.get_sample_value, "topicwire_jobs_total", {"outcome": "succeeded"})
    before = count()
    await asyncio.gather(*(run_job(service.store, stream, "shared", lambda _: all_at_work.wait(), j) for j in joining))
    assert count() == before + 1
