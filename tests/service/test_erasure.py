"""Deletion and retention leave no words behind."""

from dataclasses import asdict
from datetime import UTC, datetime, timedelta

import orjson
import pytest

from tests.support.stored import places_with, settle
from tests.support.wire import START, invented_records
from topicwire.domain.digests import erased_id, id_digest
from topicwire.service.config import ServerConfig
from topicwire.service.process.upkeep import tidy_stream
from topicwire.service.service import Service
from topicwire.service.watches.management import create_watch
from topicwire.service.writing.corrections import merge_topics, split_topic
from topicwire.store.embedded.server import embedded_redis
from topicwire.store.errors import NotFound
from topicwire.store.redis.layout import keys_of
from topicwire.store.streams import read_stream
from topicwire.text.scanning import Scanner

pytestmark = pytest.mark.anyio

STORY = [
    {"id": "secret", "title": "Quillfeather ferry aground off Skarvik", "text": "The pilot, Oddbjorn, was asleep."},
    {"id": "second", "title": "Skarvik ferry aground, passengers safe"},
    {"id": "third", "title": "Tugs reach ferry aground off Skarvik"},
    {"id": "other", "title": "Bakers strike in Lindau"},
]


async def tell_story(service, stream):
    records = [record | {"source": record["id"][1:], "published_at": START.isoformat()} for record in STORY]
    return [orjson.loads(receipt.assignment) for receipt in await service.ingest_batch(stream, records)]


async def tidy_in(service, stream, **later):
    with service.replica(stream) as replica:
        await tidy_stream(replica, datetime.now(UTC) + timedelta(**later), service.config)


@pytest.mark.parametrize("meanwhile", ["nothing", "merge", "split", "archived", "forgotten"])
async def test_a_deleted_documents_words_are_nowhere_after_the_next_snapshot(new_service, stream, redis, meanwhile):
    service = new_service(snapshot_after_bytes=1)
    first, second, _, other = await tell_story(service, stream)
    await service.upkeep()
    with service.replica(stream) as replica:
        if meanwhile == "merge":
            await merge_topics(replica, first["topic_id"], other["topic_id"])
        if meanwhile == "split":
            await split_topic(replica, first["topic_id"], ["secret"])
    if days := {"archived": 20, "forgotten": 100}.get(meanwhile):
        await service.ingest_batch(stream, invented_records(days, minutes_apart=24 * 60))
    await service.upkeep()
    assert await places_with(service, redis, stream, "quillfeather") >= {"contents", "quotes", "topics", "journal"}

    await service.erase(stream, "secret")
    await new_service().tidy(stream)
    assert await places_with(service, redis, stream, "quillfeather", "oddbjorn", "secret") == set()
    topic = await service.queries.topic(stream, first["topic_id"])
    assert topic.document_count == sum(bin.count for bin in topic.timeline) == 2 + (meanwhile == "merge")
    created = (await service.queries.events(stream, ["topic.created"], None, 1)).items[0].data
    assert created == {
        "topic_id": topic.id,
        "label": topic.label,
        "document": {"id": erased_id(id_digest("secret"))},
        "storyline_id": topic.id,
    }
    assert topic.label
    assert asdict(await service.queries.document(stream, "second")).items() >= (second | {"label": topic.label}).items()
    assert (await new_service().ingest(stream, {"title": "Comet outshines Venus"})).created


async def test_a_label_that_owes_nothing_to_the_deleted_document_stays(new_service, stream):
    service = new_service()
    answers = await tell_story(service, stream)
    await service.erase(stream, "third")
    assert asdict(await service.queries.document(stream, "second")).items() >= answers[1].items()


async def test_retention_counts_from_arrival(new_service, stream, redis, monkeypatch):
    service, keys = new_service(), keys_of(stream)
    await service.configure(stream, {"retention_days": 7})
    records, now = invented_records(100, minutes_apart=24 * 60), datetime.now(UTC)
    monkeypatch.setattr(service.store.clock, "now", lambda: now - timedelta(days=3))
    first, *_, other = await tell_story(service, stream)
    with service.replica(stream) as replica:
        await merge_topics(replica, first["topic_id"], other["topic_id"])
    await service.ingest_batch(stream, records[:50])
    monkeypatch.undo()
    await service.ingest_batch(stream, records[50:])

    for days, kept in ((3, 104), (5, 50), (6, 50)):
        await tidy_in(service, stream, days=days)
        assert (await read_stream(service.store, stream)).document_count == kept
    assert await places_with(service, redis, stream, "skarvik", "lindau") == set()
    with pytest.raises(NotFound):
        await service.queries.topic(stream, other["topic_id"])

    await tidy_in(service, stream, days=8)
    assert (await service.queries.stream(stream)).topic_count == 0
    lasting = {
        keys.meta,
        keys.outbox,
        keys.journal,
        keys.snapshot,
        keys.events,
        keys.jobs,
        keys.job_ends,
    }
    assert {key.decode() for key in redis.keys(f"topicwire:{{{stream}}}:*")} == lasting
    assert (await service.ingest(stream, STORY[0])).created


async def test_no_file_in_the_data_folder_keeps_an_erased_documents_words_or_link(tmp_path, stream):
    def files_with_it():
        contents = {file: file.read_bytes().lower() for file in tmp_path.rglob("*") if file.is_file()}
        words = (b"uillfeather", b"ddbjorn", b"pilot-asleep")
        return {file.relative_to(tmp_path).parts[0] for file, held in contents.items() if any(w in held for w in words)}

    link = "https://courier.example/pilot-asleep"
    with embedded_redis(tmp_path) as url:
        service = Service(ServerConfig(redis_url=url, data_dir=tmp_path, archive_purge_seconds=1e-6))
        try:
            await service.configure(stream, {})
            await create_watch(service, stream, {"name": "", "query": "ferry", "min_sources": 1, "every": "document"})
            await service.ingest_batch(stream, [STORY[0] | {"id": link, "url": link}, *STORY[1:]])
            await settle(service)
            assert files_with_it() == {"archive", "redis"}
            await service.erase(stream, link)
            await service.tidy(stream)
            await settle(service)
            assert files_with_it() == set()
        finally:
            await service.close()


async def test_expiry_tokenises_nothing_while_it_has_the_lock(new_service, stream, redis, monkeypatch):
    service, was_locked, tokens = new_service(), [], Scanner.tokens
    await service.configure(stream, {"retention_days": 7})
    await service.ingest_batch(stream, invented_records(70))

    def watched(*arguments, **options):
        was_locked.append(redis.exists(keys_of(stream).lock))
        return tokens(*arguments, **options)

    monkeypatch.setattr(Scanner, "tokens", watched)
    await tidy_in(service, stream, days=8)
    assert ((await service.queries.stream(stream)).document_count, set(was_locked)) == (0, {0})
