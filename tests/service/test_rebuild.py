"""Redis loses all that it has, or its last writes, and the database makes up for it."""

import asyncio
import shutil
import sqlite3
from collections import Counter
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from itertools import count

import pytest

from tests.support.engine import bytes_of
from tests.support.site import running_site
from tests.support.wire import invented_records
from topicwire.api.webhook_schemas import WebhookRequest
from topicwire.domain.feed import Subscription
from topicwire.service.errors import DocumentErased
from topicwire.service.feeds.registration import register_feed
from topicwire.service.process.rebuild import rebuild
from topicwire.service.process.recovery import put_right, rebuild_streams
from topicwire.service.reading.queries import TopicFilter
from topicwire.service.watches.management import create_watch, remove_watch
from topicwire.service.webhooks.management import create_webhook
from topicwire.service.writing.corrections import merge_topics, split_topic
from topicwire.store.embedded.server import embedded_redis, server_folder
from topicwire.store.errors import Conflict, NeedsRepair, NotFound, StaleCursor, StaleExport, UnusableStore
from topicwire.store.redis.layout import keys_of
from topicwire.store.repairs import Repair
from topicwire.store.webhooks import read_webhook

pytestmark = pytest.mark.anyio

FERRY = [
    {"id": "first", "title": "Quillfeather ferry aground off Skarvik", "source": "a"},
    {"id": "second", "title": "Skarvik ferry aground, passengers safe", "source": "b"},
    {"id": "third", "title": "Tugs reach ferry aground off Skarvik", "source": "c"},
    {"id": "fourth", "title": "Ferry aground off Skarvik is refloated", "source": "d"},
]
BAKERS = {"id": "bakers", "title": "Bakers strike in Lindau", "source": "a"}
BY_TOPIC = {"min_sources": 1, "every": "topic"}


class Server:
    """A Redis that comes back at the same address, with its files as they were at `save`, or else with none."""

    def __init__(self, folder, stack):
        self._folder, self._stack, self._saved = folder, stack, folder / "saved"
        self.url = stack.enter_context(embedded_redis(folder))

    def save(self):
        shutil.copytree(server_folder(self._folder) / "appendonlydir", self._saved)

    async def lose_the_rest(self):
        self._stack.close()
        shutil.rmtree(files := server_folder(self._folder) / "appendonlydir")
        if self._saved.exists():
            self._saved.rename(files)
        self._stack.enter_context(embedded_redis(self._folder))
        await asyncio.sleep(0.01)  # The event loop has yet to see that the old connections are closed.


@pytest.fixture
def server(tmp_path_factory):
    with ExitStack() as stack:
        yield Server(tmp_path_factory.mktemp("data"), stack)


@pytest.fixture
def redis_url(server):
    return server.url


async def post(service, stream, *records):
    return [receipt.as_json() for receipt in await service.ingest_batch(stream, records)]


async def documents(service, stream):
    return {line.document.id: line.document async for lines in await service.queries.export(stream) for line in lines}


async def shown(service, stream):
    queries, everything = service.queries, (TopicFilter(("active", "archived")), "recent", None, 1000)
    return (
        await queries.stream(stream),
        await documents(service, stream),
        (await queries.topics(stream, *everything)).items,
        (await queries.storylines(stream, *everything)).items,
    )


async def events(service, stream, *types):
    return (await service.queries.events(stream, types, None, 1000)).items


async def lose_redis(server, service, stream):
    """Then the service is given the time to put it right."""
    await service.archive.catch_up(stream)
    await server.lose_the_rest()
    with pytest.raises(NeedsRepair):
        await service.queries.stream(stream)
    await service.recovery.wait()


async def test_a_rebuilt_stream_shows_the_same_and_answers_as_it_would_have(server, new_service, stream, database):
    service, records = new_service(**database), invented_records(260, minutes_apart=240)
    await service.configure(stream, {"window_days": 5, "revive_days": 12})
    await post(service, stream, *records[:250])
    before = await shown(service, stream)
    assert {topic.status for topic in before[2]} == {"active", "archived"}
    expected = [(await service.match(stream, record)).topic_id for record in records[250:]]

    await lose_redis(server, service, stream)
    assert await shown(service, stream) == before
    assert [(await service.match(stream, record)).topic_id for record in records[250:]] == expected
    again = await post(service, stream, records[0], records[249])
    assert [one["outcome"] for one in again] == ["unchanged"] * 2
    assert [one["topic_id"] for one in again] == [before[1][id].topic_id for id in ("d0", "d249")]


async def test_an_operator_gets_back_the_set_up_and_the_keys(server, new_service, stream, database, tmp_path):
    async def set_up(service):
        queries = service.queries
        lists = [(await read(stream, None, 10)).items for read in (queries.watches, queries.webhooks)]
        lists.append([replace(feed, next_poll_at=None) for feed in (await queries.feeds(stream, None, 10)).items])
        with service.replica(stream) as replica:
            engine = await replica.consult(lambda engine: (engine.state.settings, engine.state.tuned), 0)
        secret = (await read_webhook(service.store, stream, webhook.id)).secret
        return await queries.stream(stream), lists, engine, secret

    old = new_service(**database, allow_private_addresses="127.0.0.1")
    await old.configure(stream, {"window_days": 3, "timezone": "Asia/Tokyo"})
    await post(old, stream, *FERRY)
    with running_site() as site:
        await register_feed(old, stream, Subscription(site.url("/feed")), 600)
        webhook = await create_webhook(old, stream, WebhookRequest(url=site.url("/hook")).model_dump())
    _, dropped = [await create_watch(old, stream, {"query": query} | BY_TOPIC) for query in ("ferry", "bakers")]
    await old.archive.catch_up(stream)
    await remove_watch(old, stream, dropped.id)
    key, revoked = [await old.keyring.create(name, [stream], "read", None) for name in ("kept", "revoked")]
    await old.keyring.revoke(revoked.id)
    await old.archive.catch_up(stream)
    before = await set_up(old)
    await old.archive.close()

    await server.lose_the_rest()
    new = new_service(**database)
    with pytest.raises(UnusableStore, match="run `topicwire rebuild`"):
        await new.start()
    assert await rebuild_streams(new.config, [], False, pytest.fail) == [stream]
    await new.start()
    assert await set_up(new) == before and all(before[1])
    assert await new.keyring.find(key.key) and not await new.keyring.find(revoked.key)


async def test_no_story_is_announced_or_alerted_again_and_the_lost_events_are_reported(server, new_service, stream):
    service = new_service()
    await create_watch(service, stream, {"query": "ferry OR bakers"} | BY_TOPIC)
    (first, *_), kinds = await post(service, stream, *FERRY[:3]), ("topic.created", "topic.confirmed", "watch.matched")
    heard = await events(service, stream, *kinds)
    assert Counter(event.type for event in heard) == dict.fromkeys(kinds, 1)

    await lose_redis(server, service, stream)
    fourth, bakers = await post(service, stream, FERRY[3], BAKERS)
    assert fourth["topic_id"] == first["topic_id"]
    told = [(event.type, event.data["topic_id"]) for event in await events(service, stream, *kinds)]
    assert told == [("topic.created", bakers["topic_id"]), ("watch.matched", bakers["topic_id"])]
    with pytest.raises(StaleCursor):
        await service.queries.events(stream, [], heard[-1].id, 1)


async def test_corrections_hold_and_their_ids_are_not_given_again(server, new_service, stream):
    service, parts = new_service(), []
    ferry, *_ = await post(service, stream, *FERRY)
    for _ in range(3):
        with service.replica(stream) as replica:
            if parts:
                await merge_topics(replica, ferry["topic_id"], parts[-1])
                await lose_redis(server, service, stream)
            parts.append((await split_topic(replica, ferry["topic_id"], ["fourth"]))[1])
        await lose_redis(server, service, stream)
    assert len(set(parts)) == 3
    with service.replica(stream) as replica:
        await replica.amend(lambda transaction: transaction.engine.apply(transaction.engine.plan_night()))
    assert (await service.queries.document(stream, "fourth")).current_topic_id == parts[-1]
    assert (await service.queries.topic(stream, parts[0])).merged_into == ferry["topic_id"]


@pytest.mark.parametrize("is_total", [True, False])
async def test_what_was_erased_or_deleted_stays_so(server, new_service, stream, is_total):
    service = new_service()
    await post(service, stream, *FERRY)
    await post(service, "deleted", BAKERS)
    if not is_total:
        server.save()
    await service.erase(stream, "first")
    await service.delete("deleted")
    await service.archive.catch_up(stream)
    await server.lose_the_rest()

    await service.indexer.make_round()
    await service.recovery.wait()
    with pytest.raises(DocumentErased):
        await service.ingest(stream, FERRY[0])
    with pytest.raises(NotFound):
        await service.queries.stream("deleted")
    with service.replica(stream) as replica:
        assert b"quillfeather" not in bytes_of(await replica.snapshot()).lower()
    assert (await service.queries.stream(stream)).document_count == 3


async def test_no_process_decides_on_the_rewound_history_after_a_failover(server, new_service, stream, database):
    idle, busy = new_service(**database), new_service(**database)
    await post(idle, stream, BAKERS)
    await idle.archive.catch_up(stream)
    server.save()
    first, *_ = await post(busy, stream, *FERRY[:3])
    before = await shown(busy, stream)
    await server.lose_the_rest()

    with pytest.raises(NeedsRepair):  # Its working copy matches the journal, and knows nothing of the ferry.
        await idle.ingest(stream, FERRY[3])
    for service in (idle, busy):
        await service.recovery.wait()
    assert await shown(busy, stream) == before
    assert (await post(idle, stream, FERRY[3]))[0]["topic_id"] == first["topic_id"]


@pytest.mark.parametrize("is_total", [True, False])
async def test_documents_taken_after_the_loss_while_the_database_was_away_are_kept(
    server, new_service, stream, postgres, is_total
):
    service = new_service(database_url=postgres.new_database())
    await service.configure(stream, {"window_days": 3})
    await post(service, stream, FERRY[0])
    if not is_total:
        server.save()
    await post(service, stream, FERRY[1])
    await service.archive.catch_up(stream)
    postgres.stop()
    try:
        await server.lose_the_rest()
        answers = await post(service, stream, FERRY[2], BAKERS)
    finally:
        postgres.start()

    await put_right(service.archive, stream)
    await service.recovery.wait()
    summary, stored, topics, _ = await shown(service, stream)
    assert list(stored) == ["first", "second", "third", "bakers"] and summary.document_count == 4
    assert [stored[one["id"]].topic_id for one in answers] == [one["topic_id"] for one in answers]
    assert sorted(topic.document_count for topic in topics) == ([1, 1, 2] if is_total else [1, 3])
    assert summary.settings.window_days == 3


class Dying(Repair):
    """Its process dies at one of its writes to Redis."""

    writes_left = 0

    async def _write(self, arguments):
        self.writes_left -= 1
        if self.writes_left < 0:
            raise ProcessLookupError
        await super()._write(arguments)


async def test_a_rebuild_that_dies_at_any_step_is_taken_up_by_whoever_meets_it(new_service, stream, redis):
    service = new_service()
    watch = await create_watch(service, stream, {"query": "ferry"} | BY_TOPIC)
    await post(service, stream, *FERRY)
    before = await shown(service, stream)
    await service.recovery.close()  # It must not step in.
    for step in count():
        redis.delete(*keys_of(stream))
        repair = Dying(service.store, stream)
        repair.writes_left = step
        assert await repair.take("rebuild")
        with suppress(ProcessLookupError):
            await rebuild(service.archive, repair)
            break
        redis.delete(keys_of(stream).lock)  # It expires.
        other = new_service()
        with pytest.raises(NeedsRepair, match="waits for its rebuild"):
            await other.archive.check_history(stream)
        await other.recovery.wait()
        assert await shown(other, stream) == before and await other.queries.watch(stream, watch.id) == watch
        await other.recovery.close()
    assert step > 5


async def test_of_several_processes_that_notice_the_loss_one_rebuilds(new_service, stream, redis, caplog):
    await post(first := new_service(), stream, *FERRY)
    await first.archive.catch_up(stream)
    await first.recovery.close()
    redis.delete(*keys_of(stream))
    late, has_noticed, is_rebuilt = new_service().archive, asyncio.Event(), asyncio.Event()
    late.on_need_of_repair = lambda _: has_noticed.set()
    await late.pairing.check()
    late.pairing.check = is_rebuilt.wait  # It stalls there, between noticing and repairing.

    with caplog.at_level("INFO", "topicwire"):
        stalled = asyncio.create_task(put_right(late, stream))
        await has_noticed.wait()
        await put_right(first.archive, stream)
        is_rebuilt.set()
        await stalled
    assert caplog.text.count("is rebuilt") == 1


async def test_a_repair_does_not_go_on_after_redis_has_lost_a_part_of_it(server, new_service, stream):
    repair = Repair(new_service().store, stream)
    assert await repair.take("rebuild")
    await repair.write([])
    server.save()
    await repair.write([])
    await server.lose_the_rest()
    with pytest.raises(Conflict):
        await repair.finish()


async def test_an_exports_cursor_outlasts_a_rebuild_unless_the_database_has_lost_its_line(new_service, server, stream):
    async def lines_after(cursor=None):
        return [line async for page in await service.queries.export(stream, None, cursor) for line in page]

    await post(service := new_service(), stream, *FERRY[:2])
    early = str((await lines_after())[-1].cursor)
    file = service.config.data_dir / "archive/archive.sqlite"
    with closing(sqlite3.connect(file)) as live, closing(sqlite3.connect("")) as older:
        live.backup(older)
        await post(service, stream, FERRY[2])
        late = str((await lines_after(early))[-1].cursor)
        await service.close()
        older.backup(live)
    await server.lose_the_rest()
    await rebuild_streams((service := new_service()).config, [], False, pytest.fail)
    await post(service, stream, BAKERS)
    assert "bakers" in [line.document.id for line in await lines_after(early)]
    with pytest.raises(StaleExport):
        await lines_after(late)
