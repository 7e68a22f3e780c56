"""Search, in SQLite and in a real PostgreSQL: it agrees with the matcher, and waits for no post."""

import asyncio
import random
import sqlite3
from collections import Counter
from contextlib import suppress

import pytest

from tests.support.news import made_up_words
from tests.support.queries import junk, random_query, random_record
from tests.support.stored import database_bytes, exported, settle
from tests.support.wire import invented_records
from topicwire.detection.effects.kinds import Linked
from topicwire.domain.settings import StreamSettings
from topicwire.search.query import DEEPEST_QUERY, InvalidQuery
from topicwire.service.errors import ArchiveUnavailable, CannotCorrect, NotFound, QueryTooSlow
from topicwire.service.reading import search
from topicwire.service.reading.selection import DocumentFilter, matcher_for
from topicwire.service.writing.corrections import merge_topics, split_topic

pytestmark = pytest.mark.anyio

EVERYTHING = "NOT nothing"
FERRY, BAKERS = {"id": "ferry", "title": "Quillfeather ferry aground"}, {"id": "bakers", "title": "Bakers strike"}


async def found(service, stream, q):
    page = await service.search.documents(stream, DocumentFilter(q), limit=1000)
    assert page.total == len(page.items)
    return sorted(item.id for item in page.items)


async def matched(service, stream, q, match="mention"):
    """By the matcher alone."""
    documents = await exported(service, stream)
    matcher = q and await service.archive.read(stream, matcher_for, q, StreamSettings())
    return [one for one in documents if matcher.matches(one, match)] if q else documents


async def assert_agree(service, stream, q):
    documents = await matched(service, stream, q)
    assert await exported(service, stream, DocumentFilter(q)) == documents, q  # The index may be behind.
    assert await found(service, stream, q) == sorted(document.id for document in documents), q
    topics = await service.search.topics(stream, DocumentFilter(q), limit=1000)
    expected = Counter(document.current_topic_id for document in documents if document.current_topic_id)
    assert ({topic.id: topic.matches for topic in topics.items}, topics.total) == (expected, len(expected)), q
    return len(documents)


async def assert_agree_on_about(service, stream, q):
    about = await matched(service, stream, q, "about")
    assert await exported(service, stream, DocumentFilter(q, match="about")) == about, q
    page = await service.search.documents(stream, DocumentFilter(q, match="about"), limit=1000)
    assert {(item.id, item.is_about) for item in page.items} == {(one.id, True) for one in about}, q
    return len(about)


async def change_at_random(service, stream, chance):
    one, other, erased, updated = chance.sample([d for d in await matched(service, stream, None) if d.topic_id], 4)
    with service.replica(stream) as replica:
        with suppress(CannotCorrect):
            await merge_topics(replica, one.current_topic_id, other.current_topic_id)
        with suppress(CannotCorrect):
            moved = await service.queries.document(stream, chance.choice([one, updated]).id)
            await split_topic(replica, moved.current_topic_id, [moved.id])
    await service.erase(stream, erased.id)
    await service.ingest(stream, random_record(chance, updated.id), replace=True)


@pytest.mark.parametrize("seed", range(2))
async def test_the_database_and_the_matcher_find_the_same_documents(new_service, database, stream, seed):
    service, chance, counts = new_service(**database), random.Random(seed), []
    await service.ingest_batch(f"{stream}-other", [random_record(chance, f"other{n}") for n in range(10)])
    await found(service, f"{stream}-other", EVERYTHING)
    for round in range(4):
        await service.ingest_batch(stream, [random_record(chance, f"{round}-{n}") for n in range(15)])
        for _ in range(2):
            await change_at_random(service, stream, chance)
        topic_ids = [document.topic_id or "none" for document in await matched(service, stream, None)]
        counts += [await assert_agree(service, stream, random_query(chance, topic_ids)) for _ in range(15)]
        counts += [await assert_agree_on_about(service, stream, random_query(chance, topic_ids)) for _ in range(10)]
        for _ in range(15):
            with suppress(InvalidQuery):
                await assert_agree(service, stream, junk(chance) + " ")
    assert len(set(counts)) > 15


async def test_the_largest_documents_and_queries_work(new_service, database, stream):
    service = new_service(**database)
    long = {"id": "long", "title": "Log", "text": "tide " * 20_000 + "turns late at Skarvik"}
    varied = {"id": "varied", "title": "Codes", "text": " ".join(f"code{n}x" for n in range(60_000))}
    await service.ingest_batch(stream, [long, varied, {"title": "Die Bäcker streiken", "language": "de"}])
    deepest = "skarvik"
    for _ in range(DEEPEST_QUERY):
        deepest = f'tides OR late -"a b" -c ({deepest})'
    for query in ('"tide turns late"', deepest, " OR ".join(["tides", *map(str, range(140))])):
        assert await found(service, stream, query) == ["long"]
        await assert_agree_on_about(service, stream, query)
    last = "code59999x"
    for query in (
        "code5x",
        last,
        '"code59998x code59999x"',
        "code59999* title:codes language:en",
        f"{last} -tide",
        f"code59990x NEAR/8 {last}",
    ):
        assert await assert_agree(service, stream, query) == 1
    # One use in so long a text is a passing mention, even among its first words.
    abouts = [await assert_agree_on_about(service, stream, query) for query in ("codes", "tide", "code5x", last)]
    assert abouts == [1, 1, 0, 0]
    assert [await assert_agree(service, stream, query) for query in (f"title:{last}", f"NOT {last}")] == [0, 2]


async def test_a_title_counts_for_more_than_a_text_and_pages_follow_on(new_service, database, stream):
    service = new_service(**database)
    passing = [record | {"text": record["text"] + " ferry"} for record in invented_records(5)]
    await service.ingest_batch(stream, [FERRY | {"published_at": "2026-03-01"}, *passing, *invented_records(20)[5:]])
    first = await service.search.documents(stream, DocumentFilter("ferry"), limit=4)
    rest = await service.search.documents(stream, DocumentFilter("ferry"), offset=int(first.next), limit=4)
    assert (first.items[0].id, first.total, rest.total, rest.next) == ("ferry", 6, 6, None)
    assert len({item.id for item in first.items + rest.items}) == 6
    recent = await service.search.documents(stream, DocumentFilter("ferry"), "recent")
    assert [item.id for item in recent.items] == ["d4", "d3", "d2", "d1", "d0", "ferry"]
    assert (await service.search.documents(stream, DocumentFilter("ferry"), "oldest")).items == recent.items[::-1]


async def test_two_processes_index_into_one_database_while_posts_go_on(new_service, database, stream):
    one, other = new_service(**database), new_service(**database)
    records = invented_records(400, minutes_apart=1)
    await one.ingest_batch(stream, records[:300])
    catching_up = (settle(service) for service in (one, other))
    await asyncio.gather(*catching_up, one.ingest_batch(stream, records[300:]), one.erase(stream, "d299"))
    assert await assert_agree(other, stream, EVERYTHING) == 399


async def test_an_archive_that_is_behind_says_so_and_shows_nothing_erased(new_service, database, stream, monkeypatch):
    service = new_service(**database)
    await service.ingest_batch(stream, [FERRY, BAKERS])
    assert await found(service, stream, "quillfeather OR bakers") == ["bakers", "ferry"]
    monkeypatch.setattr(search, "_CATCH_UP_SECONDS", -1)
    await service.ingest(stream, FERRY | {"title": "Ferry aground"})
    await service.erase(stream, "bakers")
    for find in (service.search.documents, service.search.topics):
        page = await find(stream, DocumentFilter("quillfeather OR bakers"))
        assert (page.items, page.total) == ([], 0) and page.progress < 1


@pytest.mark.parametrize("fault", ["locked", "cannot be made"])
async def test_posts_go_on_without_sqlite_and_search_recovers(new_service, stream, fault):
    folder = (service := new_service()).config.data_dir / "archive"
    if fault == "cannot be made":
        folder.touch()
    await service.ingest(stream, FERRY)
    if fault == "locked":
        await found(new_service(), stream, EVERYTHING)
        other = sqlite3.connect(folder / "archive.sqlite", isolation_level=None)
        other.execute("BEGIN IMMEDIATE")
    await service.ingest(stream, BAKERS)
    with pytest.raises(ArchiveUnavailable):
        await found(service, stream, EVERYTHING)
    if fault == "cannot be made":
        folder.unlink()
    else:
        other.close()
    assert await found(service, stream, EVERYTHING) == ["bakers", "ferry"]


async def test_posts_go_on_while_postgres_is_down_and_search_recovers(new_service, stream, postgres):
    service = new_service(database_url=postgres.new_database())
    await service.ingest(stream, FERRY)
    await found(service, stream, EVERYTHING)
    postgres.stop()
    try:
        await service.ingest(stream, BAKERS)
        with pytest.raises(ArchiveUnavailable):
            await found(service, stream, EVERYTHING)
    finally:
        postgres.start()
    assert await found(service, stream, EVERYTHING) == ["bakers", "ferry"]


async def test_a_query_that_takes_too_long_is_stopped(new_service, database, stream, monkeypatch):
    monkeypatch.setattr("topicwire.archive.dialects.sqlite._STEPS_BETWEEN_LOOKS", 1000)
    service = new_service(**database)
    await service.ingest_batch(stream, [record | {"text": "a b " * 500} for record in invented_records(200)])
    await settle(service)
    slow = " OR ".join(["title:zz*", '"a b"', *(f'"b {"a b " * n}b"' for n in range(15))])
    with pytest.raises(QueryTooSlow):
        await found(new_service(**database, search_timeout_seconds=1e-6), stream, slow)
    assert len(await found(service, stream, slow)) == 200


@pytest.mark.parametrize("how", ["erased", "replaced", "stream deleted"])
async def test_words_leave_the_databases_files(new_service, database, stream, request, how):
    def files_have_it():
        return b"uillfeath" in database_bytes(service, request.getfixturevalue("postgres") if database else None)

    service = new_service(**database, archive_purge_seconds=1e-6)
    await service.ingest_batch(stream, [FERRY, BAKERS])
    await found(service, stream, EVERYTHING)
    assert files_have_it()
    if how == "stream deleted":
        await service.delete(stream)
        with pytest.raises(NotFound):
            await found(service, stream, EVERYTHING)
    else:
        tug = FERRY | {"title": "Tug"}
        await (service.erase(stream, "ferry") if how == "erased" else service.ingest(stream, tug, replace=True))
    await settle(service)
    assert not files_have_it()


async def test_rounds_give_way_to_posts_and_go_on_when_they_end(new_service, monkeypatch):
    monkeypatch.setattr("topicwire.service.process.indexing._SHARE_WHILE_BUSY", 1e-12)
    indexer, steps, ended = new_service().indexer, [], asyncio.Event()

    async def make_round():
        steps.append("round")
        await asyncio.sleep(0.001)
        if steps.count("round") == 2:
            ended.set()
        return False

    def is_busy():
        steps.append("look")
        return steps.count("look") < 3

    monkeypatch.setattr(indexer, "make_round", make_round)
    following = asyncio.create_task(indexer.follow(is_busy))
    await ended.wait()
    following.cancel()
    assert steps[:5] == ["round", "look", "look", "look", "round"]


async def test_a_storyline_of_thousands_of_topics_can_be_searched(new_service, stream, database):
    service, rng = new_service(**database), random.Random(0)
    await service.ingest_batch(stream, [{"title": " ".join(made_up_words(rng, 5))} for _ in range(3000)])
    with service.replica(stream) as replica:
        first, *others, _ = await replica.consult(lambda engine: list(engine.state.topics_by_id), 0)
        await replica.amend(lambda transaction: transaction.engine.apply([Linked(others, first)]))
    await settle(service)
    storyline = await service.queries.storyline(stream, first)
    page = await service.search.documents(stream, DocumentFilter(f"storyline:{first}"))
    assert page.total == storyline.document_count >= storyline.topic_count > 2000


async def test_a_search_waits_for_a_document_that_a_later_commit_has_touched(new_service, stream):
    service = new_service()
    ferry, bakers = (one.as_json()["topic_id"] for one in await service.ingest_batch(stream, [FERRY, BAKERS]))
    record = await service.archive.record(stream)
    with service.replica(stream) as replica:
        await replica.amend(lambda transaction: transaction.engine.apply([Linked([ferry, bakers], None)]))
    await service.archive.catch_up(stream)
    assert await new_service().indexer.catch_up(record, -1) == 2
