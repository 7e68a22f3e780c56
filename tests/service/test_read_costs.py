"""One stream does not sway another's searches, and a read costs what it finds."""

import random
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from itertools import count

import psycopg
import pytest

from tests.support.news import made_up_words
from tests.support.stored import settle
from tests.support.wire import START
from topicwire.service.reading.queries import TopicFilter
from topicwire.service.reading.selection import DocumentFilter

pytestmark = pytest.mark.anyio

MINE = ["ferry aground", "merger talks", "merger off", "ferry ferry " + "tide " * 30, *["weather mild"] * 8]
ROWS_READ = (
    "SELECT coalesce(sum(pg_stat_get_xact_tuples_returned(oid)), 0) FROM pg_class "
    "WHERE starts_with(relname, 'topicwire')"
)


async def add(service, stream, texts, day=0):
    date = (START + timedelta(day)).isoformat()
    records = [{"id": f"{day}-{number}", "text": text, "published_at": date} for number, text in enumerate(texts)]
    await service.ingest_batch(stream, records)
    await settle(service)


async def results(service):
    finds = (service.search.documents, service.search.topics)
    pages = [await find("mine", DocumentFilter("ferry OR merger")) for find in finds]
    return [[item.id for item in page.items] for page in pages]


async def cost_of(read, service):
    """SQLite counts its steps, and PostgreSQL its rows."""
    dialect, work = service.archive.database.dialect, []

    @contextmanager
    def counted(transaction, *arguments):
        with transaction(*arguments) as connection:
            if connection.dialect.name == "sqlite":
                connection.connection.driver_connection.set_progress_handler(lambda: work.append(1), 1)
                yield connection
            else:
                before = connection.exec_driver_sql(ROWS_READ).scalar()
                yield connection
                work.append(connection.exec_driver_sql(ROWS_READ).scalar() - before)

    if service.config.database_url:  # As its autovacuum would.
        with psycopg.connect(service.config.database_url, autocommit=True) as connection:
            connection.execute("VACUUM ANALYZE")
    await read()
    with pytest.MonkeyPatch.context() as patch:
        for name in ("reading", "writing"):
            patch.setattr(dialect, name, partial(counted, getattr(dialect, name)))
        await read()
    return int(sum(work))


def strangers(size, seed=0):
    chance = random.Random(seed)
    return [" ".join(made_up_words(chance, 5)) for _ in range(size)]


async def test_the_order_of_results_does_not_show_another_streams_words(new_service, database):
    await add(service := new_service(**database), "mine", MINE)
    alone = await results(service)
    assert len(alone[0]) == 4
    for name, texts in {"ferries": ["ferry"] * 9, "mergers": ["merger"] * 60, "long": ["tide " * 5000] * 9}.items():
        await add(service, name, texts)
        assert await results(service) == alone


async def test_a_search_reads_no_more_when_another_stream_is_large(new_service, database):
    await add(service := new_service(**database), "mine", MINE + strangers(1000))
    alone = await cost_of(lambda: results(service), service)
    await add(service, "large", [f"ferry merger {words}" for words in strangers(1000)])
    assert 0 < await cost_of(lambda: results(service), service) < 2 * alone


async def test_a_filter_that_matches_few_topics_does_not_read_them_all(new_service, database):
    filters = {"q": "ferry", "until": START + timedelta(hours=1), "since": START + timedelta(9), "min_sources": 9}
    service, costs = new_service(**database), {name: [] for name in filters}
    await add(service, "mine", MINE)
    for day, size in ((1, 800), (2, 1600)):
        await add(service, "mine", strangers(size, day), day)
        for name, value in filters.items():
            wanted = TopicFilter(("active",), **{name: value})
            topics = partial(service.queries.topics, "mine", wanted, "trending", None, 20)
            costs[name].append(await cost_of(topics, service))
    for name, (small, large) in costs.items():
        assert 0 < large < small + size / 2, name


async def test_a_post_an_update_an_erasure_and_the_reads_cost_no_more_in_a_larger_stream(new_service, database):
    service, costs, numbers = new_service(**database), [], count()

    async def use():
        id = f"mine-{next(numbers)}"
        record = {"id": id, "title": f"Ferry {id} aground", "published_at": START.isoformat()}
        await service.ingest("mine", record)
        await service.ingest("mine", record | {"text": "Tugs are on their way."})
        topic_id = (await service.queries.document("mine", id)).current_topic_id
        await service.queries.topic("mine", topic_id)
        await service.queries.topic_documents("mine", topic_id, None, 5)
        await service.queries.topics("mine", TopicFilter(("active",)), "size", None, 5)
        await service.queries.events("mine", (), None, 5)
        await results(service)
        await service.erase("mine", id)
        await service.archive.catch_up("mine")

    await service.configure("mine", {"recluster": False})
    for day, size in ((1, 800), (2, 1600)):
        await add(service, "mine", strangers(size, day), day)
        costs.append(await cost_of(use, service))
    assert 0 < costs[1] < 1.5 * costs[0]
