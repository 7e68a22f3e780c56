"""Deletion and retention leave no words behind."""

from dataclasses import asdict
from datetime import UTC, datetime, timedelta

import orjson
import pytest

from tests.support.wire import START, invented_records
from topicwire.service.process.upkeep import tidy_stream
from topicwire.service.writing.corrections import merge_topics, split_topic
from topicwire.store.documents import read_document
from topicwire.store.errors import NotFound
from topicwire.store.redis.layout import DIGEST_LENGTH, id_digest, keys_of
from topicwire.store.streams import read_stream
from topicwire.store.topics import read_topic

pytestmark = pytest.mark.anyio

STORY = [
    {"id": "secret", "title": "Quillfeather ferry aground off Skarvik", "text": "The pilot, Oddbjorn, was asleep."},
    {"id": "second", "title": "Skarvik ferry aground, passengers safe"},
    {"id": "third", "title": "Tugs reach ferry aground off Skarvik"},
    {"id": "other", "title": "Bakers strike in Lindau"},
]


def keys_with(redis, stream, *words):
    readers = {b"hash": redis.hgetall, b"stream": redis.xrange, b"zset": lambda key: redis.zrange(key, 0, -1)}
    contents = {key: repr(readers[redis.type(key)](key)).lower() for key in redis.keys(f"topicwire:{{{stream}}}:*")}
    return {key.decode().rpartition(":")[2] for key, text in contents.items() if any(word in text for word in words)}


async def tell_story(service, stream):
    records = [record | {"source": record["id"][1:], "published_at": START.isoformat()} for record in STORY]
    return [orjson.loads(receipt.assignment) for receipt in await service.ingest_batch(stream, records)]


async def tidy_in(service, stream, **later):
    with service.replica(stream) as replica:
        await tidy_stream(service.store, stream, replica, datetime.now(UTC) + timedelta(**later), service.config)


@pytest.mark.parametrize("meanwhile", ["nothing", "merge", "split", "archived", "forgotten"])
async def test_a_deleted_documents_words_are_nowhere_after_the_next_snapshot(new_service, stream, redis, meanwhile):
    service = new_service(snapshot_after_bytes=1)
    first, second, _, other = await tell_story(service, stream)
    await service.upkeep()
    with service.replica(stream) as replica:
        if meanwhile == "merge":
            await merge_topics(service.store, stream, replica, first["topic_id"], other["topic_id"])
        if meanwhile == "split":
            await split_topic(service.store, stream, replica, first["topic_id"], ["secret"])
    if days := {"archived": 20, "forgotten": 100}.get(meanwhile):
        await service.ingest_batch(stream, invented_records(days, minutes_apart=24 * 60))
    await service.upkeep()
    assert keys_with(redis, stream, "quillfeather") >= {"documents", "labels", "captions", "journal"}

    await service.erase(stream, "secret")
    await new_service().tidy(stream)
    assert keys_with(redis, stream, "quillfeather", "oddbjorn") == set()
    topic = await read_topic(service.store, stream, first["topic_id"])
    assert topic.document_count == sum(bin.count for bin in topic.timeline) == 2 + (meanwhile == "merge")
    created = (await service.queries.events(stream, ["topic.created"], None, 1)).items[0].data
    assert created == {
        "topic_id": topic.id,
        "label": topic.label,
        "document": {"id": "secret"},
        "storyline_id": topic.id,
    }
    assert topic.label
    assert (
        asdict(await read_document(service.store, stream, "second")).items()
        >= (second | {"label": topic.label}).items()
    )
    assert (await new_service().ingest(stream, {"title": "Comet outshines Venus"})).created


async def test_a_label_that_owes_nothing_to_the_deleted_document_stays(new_service, stream):
    service = new_service()
    answers = await tell_story(service, stream)
    await service.erase(stream, "third")
    assert asdict(await read_document(service.store, stream, "second")).items() >= answers[1].items()


async def test_retention_counts_from_arrival(new_service, stream, redis):
    service, keys = new_service(), keys_of(stream)
    await service.configure(stream, {"retention_days": 7})
    first, *_, other = await tell_story(service, stream)
    with service.replica(stream) as replica:
        await merge_topics(service.store, stream, replica, first["topic_id"], other["topic_id"])
    await service.ingest_batch(stream, invented_records(100, minutes_apart=24 * 60))
    for digest in redis.zrange(keys.arrivals, 0, 53):
        redis.zincrby(keys.arrivals, -3 * 86400, digest)

    for days, kept in ((3, 104), (5, 50), (6, 50)):
        await tidy_in(service, stream, days=days)
        assert (await read_stream(service.store, stream)).document_count == kept
    assert keys_with(redis, stream, "skarvik", "lindau") == set()
    with pytest.raises(NotFound):
        await read_topic(service.store, stream, other["topic_id"])

    await tidy_in(service, stream, days=8)
    assert (await read_stream(service.store, stream)).topic_count == 0
    lasting = {
        keys.meta,
        keys.changes,
        keys.journal,
        keys.snapshot,
        keys.older_snapshot,
        keys.events,
        keys.jobs,
        keys.job_ends,
    }
    assert {key.decode() for key in redis.keys(f"topicwire:{{{stream}}}:*")} == lasting
    assert (await service.ingest(stream, STORY[0])).created


@pytest.mark.parametrize("is_update", [False, True])
async def test_labels_inside_answers_of_format_1_are_erased_too(new_service, stream, redis, monkeypatch, is_update):
    service, keys = new_service(), keys_of(stream)
    answers = await tell_story(service, stream)
    for answer in answers:
        digest = id_digest(answer["id"])
        redis.hset(keys.answers, digest, redis.hget(keys.answers, digest)[:DIGEST_LENGTH] + orjson.dumps(answer))
    redis.delete(keys.labels)
    redis.hdel(keys.meta, "labels_cursor")
    assert "Quillfeather" in answers[1]["label"]
    run, was_locked = service.store.run, []

    async def watched_run(script, *arguments, **options):
        if script == "separate_labels":
            was_locked.append(redis.exists(keys.lock))
        return await run(script, *arguments, **options)

    monkeypatch.setattr(service.store, "run", watched_run)
    if is_update:
        await service.ingest(stream, {"id": "secret", "title": "Ferry aground off Skarvik"})
    else:
        await service.erase(stream, "secret")
    assert set(was_locked) == {0}, "reading all the answers must not keep other writers waiting"
    await tidy_in(service, stream, hours=2)
    assert keys_with(redis, stream, "quillfeather") == set()
    assert (await read_document(service.store, stream, "other")).label == answers[3]["label"]
