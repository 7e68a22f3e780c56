"""With `memory_days`, every answer is as before, and no document is lost whatever befalls either store."""

import asyncio
import random
import sqlite3
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from time import sleep

import pytest

from tests.promises.dumps import dump, load
from tests.service.test_erasure import keys_with
from tests.support.shelves import audit, shelve_all, stored_bytes
from tests.support.wire import START, invented_records, stream_name
from topicwire.domain.event import ANY_EVENT
from topicwire.service.errors import ArchiveUnavailable, CannotCorrect, DocumentErased, NotFound, ShelfUnavailable
from topicwire.service.reading.briefing import make_briefing
from topicwire.service.reading.queries import TopicFilter
from topicwire.service.reading.selection import DocumentFilter
from topicwire.service.watches.management import create_watch
from topicwire.service.writing.corrections import merge_topics, split_topic
from topicwire.service.writing.erasure import expire_documents
from topicwire.store.analyses import sample_documents
from topicwire.store.documents import unknown_ids
from topicwire.store.redis.layout import deleted_key, keys_of
from topicwire.store.topics import largest_share

pytestmark = pytest.mark.anyio

SHORT_MEMORY = {"window_days": 2, "revive_days": 4}
FERRY = {"id": "ferry", "title": "Quillfeather ferry aground", "text": "Ligne\n\n« é » \x00 /", "source": "one"}
SECOND = {"id": "second", "title": "Quillfeather ferry aground again", "source": "two"}
BAKERS = {"id": "bakers", "title": "Bakers strike in Lindau"}
ALL_TOPICS = TopicFilter(("active", "archived", "merged"))
WATCHES = [
    {"name": f"{every} {least}", "query": "source:outlet-1 OR source:outlet-2", "every": every, "min_sources": least}
    for every in ("topic", "document")
    for least in (1, 4)
]


@pytest.fixture
def shelving(new_service, tmp_path):
    """Makes services that keep three days in Redis, and share an archive."""

    def make(**settings):
        return new_service(**{"memory_days": 3, "database_url": f"sqlite:///{tmp_path}/archive.sqlite"} | settings)

    return make


def on_day(day, record):
    return record | {"published_at": (START + timedelta(days=day)).isoformat()}


async def tell_and_age(service, stream, records=(FERRY, SECOND, BAKERS), first_day=0):
    """Afterwards the documents are old, and their topics finished."""
    await service.configure(stream, SHORT_MEMORY)
    ticks = [on_day(day, {"id": f"t{day}", "title": "Weather mild"}) for day in range(first_day + 2, first_day + 19, 2)]
    return await service.ingest_batch(stream, [*(on_day(first_day, record) for record in records), *ticks])


async def pages(read):
    items, after = [], None
    while True:
        page = await read(after)
        items += page.items
        if not (after := page.next):
            return items


async def export(service, stream):
    return [document async for page in await service.queries.export(stream) for document in page]


async def titles(service, stream):
    return {document.id: document.title for document in await export(service, stream) if document.id[0] != "t"}


async def answers(service, stream):
    """All that can be read, without the wall clock's times."""
    queries, found = service.queries, {}
    summary = await queries.stream(stream)
    found["counts"] = summary.document_count, summary.topic_count
    found["export"] = [replace(document, received_at=None) for document in await export(service, stream)]
    for order in ("trending", "recent", "size"):
        found[order] = await pages(lambda after, order=order: queries.topics(stream, ALL_TOPICS, order, after, 7))
    for topic in found["size"]:
        members = await pages(lambda after, id=topic.id: queries.topic_documents(stream, id, after, 2))
        newest = await pages(lambda after, id=topic.id: queries.topic_documents_with_text(stream, id, after, 3, True))
        assert [one.id for one in members] == [one.id for one in reversed(newest)]
        found[topic.id] = await queries.topic(stream, topic.id), [replace(one, received_at=None) for one in members]
    events = (await queries.events(stream, ANY_EVENT.types, None, 10_000)).items
    found["events"] = [(event.type, event.data | {"watch_id": None}) for event in events]
    for least in (None, 3):
        found["feed", least] = [(one.topic, one.articles) for one in await queries.confirmed_topics(stream, 100, least)]
    for watch in (await queries.watches(stream, None, 10)).items:
        alerted = await queries.alerted_topics(stream, watch, 100)
        found[watch.name] = [(one.topic, one.articles, one.snippet) for one in alerted]
    period = DocumentFilter(since=START + timedelta(days=1), until=START + timedelta(days=9))
    found["briefing"] = (await make_briefing(service, stream, period, None, 100)).items
    found["sample"] = await sample_documents(service.store, stream), await largest_share(service.store, stream, 500)
    found["unknown"] = await unknown_ids(service.store, stream, [f"d{number}" for number in range(0, 80, 5)])
    hits = await service.search.documents(stream, DocumentFilter("NOT nothing"), "recent", limit=1000)
    found["search"] = sorted((hit.id, hit.snippet, hit.current_topic_id) for hit in hits.items)
    return found


async def change_both(chance, twins, posted):
    """The same corrections, repeats, updates and erasure in two streams, with the same outcomes."""
    one, other = chance.sample(posted[-12:], 2)
    repeated, updated, erased = (chance.sample(posted, count) for count in (4, 3, 1))
    again = [*repeated, *(record | {"title": chance.choice(posted)["title"]} for record in updated)]
    outcomes = []
    for service, stream in twins:
        with service.replica(stream) as replica, suppress(CannotCorrect, NotFound):
            ids = [(await service.queries.document(stream, record["id"])).current_topic_id for record in (one, other)]
            survivor = await merge_topics(service.store, stream, replica, *ids)
            if one["id"] < other["id"]:
                await split_topic(service.store, stream, replica, survivor, [one["id"]])
        outcomes.append([repr(outcome) for outcome in await service.ingest_batch(stream, again)])
        with suppress(NotFound):
            await service.erase(stream, erased[0]["id"])
    assert outcomes[0] == outcomes[1]


async def test_a_stream_answers_as_its_twin_that_stays_in_redis(new_service, shelving, database, stream, redis):
    chance, records = random.Random(0), invented_records(75, minutes_apart=360)
    records[5] |= {"title": "?!", "text": ""}
    service = shelving(**database, memory_days=1, archive_purge_seconds=1e-6)
    twins, keys = [(service, stream), (new_service(), stream_name())], keys_of(stream)
    for one, name in twins:
        await one.configure(name, SHORT_MEMORY)
        for watch in WATCHES:
            await create_watch(one, name, watch)
    for end in range(25, 76, 25):
        for one, name in twins:
            await one.ingest_batch(name, records[end - 25 : end])
        await shelve_all(service, stream)
        await change_both(chance, twins, records[:end])
        await audit(service, stream)
    assert await answers(*twins[0]) == await answers(*twins[1])
    assert redis.hlen(keys.documents) < 20 and redis.hlen(keys.shelved_topics) > 5

    for one, name in twins:
        with one.replica(name) as replica:
            before = (await export(one, name))[30].received_at
            await expire_documents(one.store, name, replica, before, datetime.now(UTC))
    await audit(service, stream)
    assert await answers(*twins[0]) == await answers(*twins[1])


async def test_only_stubs_stay_in_redis_and_a_repeat_brings_nothing_back(shelving, stream, redis):
    service = shelving()
    first = await tell_and_age(service, stream)
    await shelve_all(service, stream)
    await service.erase(stream, "t18")  # The snapshot that follows takes the journal's words.
    await service.tidy(stream)
    again = await service.ingest(stream, on_day(0, FERRY))
    assert (again.assignment, again.created) == (first[0].assignment, False)
    assert keys_with(redis, stream, "quillfeather") <= {"snapshot", "older_snapshot"}
    assert (await service.queries.document(stream, "ferry")).text == FERRY["text"]


async def test_what_watches_keep_leaves_with_a_topic_and_comes_back_with_it(shelving, stream, redis):
    service, keys = shelving(), keys_of(stream)
    for watch in WATCHES:
        await create_watch(service, stream, watch | {"query": "quillfeather"})
    await tell_and_age(service, stream)
    kept = redis.hgetall(keys.matches), redis.zrange(keys.alerts, 0, -1)
    await shelve_all(service, stream)
    assert not redis.exists(keys.matches)
    assert {entry.partition(b":")[0] for entry in redis.zrange(keys.alerts, 0, -1)} == {b"raised"}
    await service.ingest(stream, on_day(0, FERRY) | {"title": "Quillfeather ferry refloated"})
    assert (redis.hgetall(keys.matches), redis.zrange(keys.alerts, 0, -1)) == kept


async def test_a_match_that_has_left_redis_is_still_told_by_its_id(shelving, stream, redis):
    service = shelving(memory_days=0)
    await create_watch(service, stream, WATCHES[0] | {"query": "source:one", "min_sources": 2})
    await service.ingest(stream, FERRY)
    await shelve_all(service, stream)
    assert not redis.exists(keys_of(stream).documents)
    await service.ingest(stream, SECOND)
    await service.erase(stream, "ferry")
    (alert,) = (await service.queries.events(stream, ["watch.matched"], None, 10)).items
    assert alert.data["document"] == {"id": "ferry"}


async def test_a_long_story_is_listed_while_its_first_report_is_out_of_reach(shelving, stream):
    service = shelving(memory_days=0)
    await service.ingest(stream, FERRY)
    await shelve_all(service, stream)
    await service.ingest_batch(stream, [SECOND, BAKERS])
    cut_off = shelving(database_url=f"sqlite:///{__file__}/archive.sqlite")
    topics = (await cut_off.queries.topics(stream, ALL_TOPICS, "size", None, 10)).items
    assert [topic.first_document and topic.first_document.id for topic in topics] == [None, "bakers"]


async def test_the_largest_documents_are_lent_a_few_at_a_time(shelving, stream, monkeypatch):
    service = shelving()
    await tell_and_age(service, stream, [{"id": f"d{n}", "title": "Log", "text": f"{n} " * 300_000} for n in range(6)])
    before, sizes, lend = await export(service, stream), [], service.store.lender.lend
    await shelve_all(service, stream)

    async def lend_and_weigh(*asked):
        records = await lend(*asked)
        sizes.append(sum(map(len, records.values())))
        return records

    monkeypatch.setattr(service.store.lender, "lend", lend_and_weigh)
    assert await export(service, stream) == before and max(sizes) < sum(sizes) / 2


async def test_a_document_that_changes_while_it_is_copied_stays(shelving, stream, monkeypatch):
    service, loop = shelving(), asyncio.get_running_loop()
    await tell_and_age(service, stream)
    keep = service.store.lender.shelves.keep

    async def meanwhile():
        await service.ingest(stream, on_day(0, FERRY) | {"title": "Refloated"}, replace=True)
        await service.erase(stream, "bakers")

    def keep_slowly(shelf, records, generation=None):
        if generation == 0:
            asyncio.run_coroutine_threadsafe(meanwhile(), loop).result()
        return keep(shelf, records, generation)

    monkeypatch.setattr(service.store.lender.shelves, "keep", keep_slowly)
    await shelve_all(service, stream)
    assert await titles(service, stream) == {"ferry": "Refloated", "second": SECOND["title"]}


async def test_a_copy_that_an_audit_deletes_meanwhile_is_not_relied_on(shelving, stream, monkeypatch):
    """The mover stalls after copying. The document is updated, its copy deleted, and the update undone."""
    service, auditor = shelving(), shelving(memory_days=None, archive_purge_seconds=1e-6)
    await tell_and_age(service, stream)
    keep, loop = service.store.lender.shelves.keep, asyncio.get_running_loop()

    async def meanwhile():
        await auditor.ingest(stream, on_day(0, FERRY) | {"metadata": 1})
        await audit(auditor, stream)
        await auditor.ingest(stream, on_day(0, FERRY), replace=True)

    def keep_and_stall(shelf, records, generation=None):
        kept = keep(shelf, records, generation)
        if kept == 1:
            asyncio.run_coroutine_threadsafe(meanwhile(), loop).result()
        return kept

    monkeypatch.setattr(service.store.lender.shelves, "keep", keep_and_stall)
    await service.shelves.tend(stream)
    assert (await service.queries.document(stream, "ferry")).metadata is None


async def test_while_the_database_is_down_posts_go_on_and_nothing_leaves(shelving, stream, postgres, redis):
    service = shelving(database_url=postgres.new_database())
    await tell_and_age(service, stream)
    await service.ingest(stream, on_day(18, {"id": "comet", "title": "Comet"}))  # With it, Redis can fill a page.
    await shelve_all(service, stream)
    before, in_redis = await titles(service, stream), redis.hlen(keys_of(stream).documents)
    postgres.stop()
    try:
        posts = (
            service.ingest(stream, record) for record in (on_day(0, FERRY), on_day(1, {"id": "new", "title": "Tug"}))
        )
        repeat, new = await asyncio.gather(*posts, return_exceptions=True)
        assert isinstance(repeat, ShelfUnavailable) and new.created
        assert len((await service.queries.topics(stream, ALL_TOPICS, "recent", None, 1)).items) == 1
        for read in (export(service, stream), service.erase(stream, "ferry")):
            with pytest.raises(ShelfUnavailable):
                await read
        with pytest.raises(ArchiveUnavailable):
            await service.shelves.tend(stream)
        assert redis.hlen(keys_of(stream).documents) == in_redis + 1
    finally:
        postgres.start()
    await shelve_all(service, stream)
    assert await titles(service, stream) == before | {"new": "Tug"}
    assert redis.hlen(keys_of(stream).documents) == in_redis


async def test_a_database_that_hangs_is_not_waited_for_again_at_once(shelving, stream, monkeypatch):
    service, calls = shelving(), []
    await tell_and_age(service, stream)
    await shelve_all(service, stream)
    monkeypatch.setattr("topicwire.service.shelf._LENDING_SECONDS", 0.05)
    monkeypatch.setattr("topicwire.service.shelf._REST", 10_000)
    monkeypatch.setattr(service.store.lender.shelves, "fetch", lambda *_: calls.append(sleep(0.1)))
    for _ in range(3):
        with pytest.raises(ShelfUnavailable, match="does not answer"):
            await service.ingest(stream, on_day(0, FERRY))
    await asyncio.sleep(0.2)
    assert len(calls) <= 1


class SavedArchive:
    def __init__(self, folder):
        self._file, self._saved = folder / "archive.sqlite", folder / "saved.sqlite"
        self._copy(self._file, self._saved)

    def restore(self):
        self._copy(self._saved, self._file)

    def _copy(self, source, target):
        with closing(sqlite3.connect(source)) as one, closing(sqlite3.connect(target)) as other:
            one.backup(other)


class SavedRedis:
    def __init__(self, redis, stream):
        self._redis, self._keys = redis, keys_of(stream)
        self._commands = [command for command in dump(redis, stream) if command[1] in self._keys]

    def restore(self):
        self._redis.delete(*self._keys)
        load(self._redis, self._commands)


async def test_an_archive_saved_before_anything_left_redis_loses_nothing(shelving, stream, tmp_path):
    service = shelving()
    await tell_and_age(service, stream)
    await service.search.indexer.catch_up(stream, 600)
    saved = SavedArchive(tmp_path)
    await shelve_all(service, stream)
    await service.erase(stream, "bakers")
    before = await answers(service, stream)
    saved.restore()
    await shelve_all(service, stream)
    assert await answers(service, stream) == before


async def test_an_archive_that_lacks_records_says_so_and_gets_no_more(shelving, stream, tmp_path, redis):
    service = shelving()
    await tell_and_age(service, stream)
    await shelve_all(service, stream)
    saved = SavedArchive(tmp_path)
    await service.ingest(stream, on_day(0, FERRY) | {"title": "Refloated"}, replace=True)
    await shelve_all(service, stream)
    saved.restore()
    await service.ingest(stream, on_day(1, {"id": "new", "title": "Comet"}))
    listing = service.queries.topics(stream, ALL_TOPICS, "size", None, 100)
    for work in (service.shelves.tend(stream), export(service, stream), listing):
        with pytest.raises(ShelfUnavailable, match="later backup"):
            await work
    assert keys_with(redis, stream, "comet") >= {"documents"}
    assert (await service.queries.document(stream, "bakers")).title == BAKERS["title"]

    await shelving(accept_archive_loss=True).shelves.tend(stream)
    await shelve_all(service, stream)
    assert await titles(service, stream) == {"second": SECOND["title"], "bakers": BAKERS["title"], "new": "Comet"}
    left = await answers(service, stream)
    assert left["counts"] == (len(left["export"]), len(left["size"]))
    assert (await service.ingest(stream, on_day(0, FERRY))).created


async def test_a_damaged_record_is_not_shown(shelving, stream, tmp_path):
    service = shelving()
    await tell_and_age(service, stream)
    await shelve_all(service, stream)
    with closing(sqlite3.connect(tmp_path / "archive.sqlite")) as database, database:
        database.execute("UPDATE topicwire_records SET data = CAST(replace(data, 'Lindau', 'Lindan') AS BLOB)")
    with pytest.raises(ShelfUnavailable, match="damaged"):
        await service.queries.document(stream, "bakers")


@pytest.mark.parametrize("meanwhile", ["nothing has left", "the copies are kept", "the copies are deleted"])
async def test_a_restored_redis_loses_no_document_and_erases_again(new_service, shelving, stream, redis, meanwhile):
    is_purged = meanwhile == "the copies are deleted"
    settings = {"archive_purge_seconds": 1e-6} if is_purged else {}
    service = new_service() if meanwhile == "nothing has left" else shelving(**settings)
    await tell_and_age(service, stream)
    await shelve_all(service, stream)
    saved = SavedRedis(redis, stream)
    await service.erase(stream, "ferry")
    await service.ingest(stream, on_day(0, BAKERS) | {"title": "Bakers return"})
    await audit(service, stream)
    saved.restore()
    await audit(service, stream)
    expected = {"second": SECOND["title"], "bakers": "Bakers return" if is_purged else BAKERS["title"]}
    assert await titles(service, stream) == expected
    left = await answers(service, stream)
    assert left["counts"][0] == len(left["export"]) == sum(topic.document_count for topic in left["size"])
    with pytest.raises(DocumentErased):
        await service.ingest(stream, on_day(0, FERRY))


@pytest.mark.parametrize("mistake", ["an empty Redis", "a stream of the same name", "too old a backup"])
async def test_the_archive_keeps_what_the_wrong_redis_does_not_know(shelving, database, stream, redis, mistake):
    service = shelving(**database, archive_purge_seconds=1e-6)
    # The ticks must stay one topic: the old backup would overwrite a topic of its own that was shelved later.
    await service.configure(stream, {"threshold": 0.99, "recluster": False})
    await tell_and_age(service, stream, [FERRY])
    await shelve_all(service, stream)
    too_old = SavedRedis(redis, stream)
    await tell_and_age(service, stream, [SECOND, BAKERS], first_day=18)
    await shelve_all(service, stream)
    right, before = SavedRedis(redis, stream), await answers(service, stream)
    redis.delete(*keys_of(stream))
    if mistake == "a stream of the same name":
        await tell_and_age(service, stream, [BAKERS | {"title": "Other"}])
    if mistake == "too old a backup":
        too_old.restore()
    await audit(service, stream)
    right.restore()
    await audit(service, stream)
    assert await answers(service, stream) == before


@pytest.mark.parametrize("how", ["erased", "replaced", "expired", "stream deleted"])
async def test_shelved_words_leave_the_databases_files(shelving, database, stream, request, redis, how):
    service = shelving(**database, archive_purge_seconds=1e-6)
    server = request.getfixturevalue("postgres") if database else None
    await tell_and_age(service, stream, [FERRY, BAKERS])
    await shelve_all(service, stream)
    assert b"Quillfeather" in stored_bytes(service.config.database_url, server)
    if how == "erased":
        await service.erase(stream, "ferry")
    if how == "replaced":
        await service.ingest(stream, on_day(0, FERRY) | {"title": "Tug"}, replace=True)
    if how == "expired":
        with service.replica(stream) as replica:
            await expire_documents(service.store, stream, replica, now := datetime.now(UTC), now)
    if how == "stream deleted":
        await service.delete(stream)
    await audit(service, stream)
    assert b"uillfeath" not in stored_bytes(service.config.database_url, server)
    assert not redis.exists(deleted_key(stream))


async def test_a_deletion_that_redis_loses_leaves_the_shelf_whole(shelving, stream, redis):
    service = shelving()
    await tell_and_age(service, stream)
    await shelve_all(service, stream)
    saved, before = SavedRedis(redis, stream), await titles(service, stream)
    await service.delete(stream)
    await audit(service, stream)
    saved.restore()
    await audit(shelving(archive_purge_seconds=1e-6), stream)
    assert await titles(service, stream) == before
