"""The database is down, locked or full."""

import resource
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from redis import Redis

from tests.support.servers import ApiProcess, data_dir_of, wait_until
from tests.support.site import running_site
from tests.support.wire import exported, invented_records
from topicwire.store.redis.layout import keys_of

STREAM = "/v1/streams/news"
FERRY = {"id": "ferry", "title": "Ferry runs aground off Skarvik"}
BAKERS = {"id": "bakers", "title": "Bakers strike in Lindau"}
BRISK = {"upkeep_seconds": 0.2, "allow_private_addresses": "127.0.0.1"}


def ids_in(client):
    return [document["id"] for document in exported(client, STREAM)]


@contextmanager
def locked(redis_url):
    with closing(sqlite3.connect(Path(data_dir_of(redis_url), "archive", "archive.sqlite"), timeout=60)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def stopped(postgres):
    postgres.stop()
    try:
        yield
    finally:
        postgres.start()


@contextmanager
def full(process):
    """To SQLite, a limit on the size of files is a disk that takes no more."""
    before = resource.prlimit(process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (0, before[1]))
    try:
        yield
    finally:
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize(("trouble", "cause"), [("down", "connection"), ("locked", "locked"), ("full", "disk")])
def test_news_goes_on_and_reads_name_the_cause_until_it_catches_up(redis_url, postgres, trouble, cause):
    database = {"database_url": postgres.new_database()} if trouble == "down" else {}
    with running_site() as site, ApiProcess(redis_url, no_worker=False, **BRISK, **database) as server:
        client, site.pages["/hook"] = server.client, (204, {}, b"")
        client.post(f"{STREAM}/watches", json={"query": "bakers"}).raise_for_status()
        client.post(f"{STREAM}/documents", json=FERRY).raise_for_status()
        hook = {"url": site.url("/hook"), "types": ["topic.created", "watch.matched"]}
        client.post(f"{STREAM}/webhooks", json=hook).raise_for_status()
        cursor = client.get(f"{STREAM}/events").json()["next"]
        assert ids_in(client) == ["ferry"]

        with {"down": stopped(postgres), "locked": locked(redis_url), "full": full(server.process)}[trouble]:
            assert client.post(f"{STREAM}/documents", json=BAKERS).status_code == 201
            events = client.get(f"{STREAM}/events", params={"after": cursor}).json()["items"]
            assert [event["data"]["document"]["title"] for event in events] == [BAKERS["title"]] * 2
            wait_until(lambda: len(site.seen) == 2)
            assert all(BAKERS["title"].encode() in request.body for request in site.seen)
            refused = client.get(f"{STREAM}/topics")
            assert refused.status_code == 503 and cause in refused.json()["detail"]
            assert client.get("/readyz").is_success  # Or a load balancer would send it no documents.

        wait_until(lambda: outbox_is_empty(redis_url))
        assert ids_in(client) == ["ferry", "bakers"]


def outbox_is_empty(redis_url):
    with Redis.from_url(redis_url) as redis:
        return not redis.xlen(keys_of("news").outbox)


def test_documents_are_refused_beyond_the_outboxs_limit_and_none_that_was_taken_is_lost(redis_url, postgres):
    records, taken = iter(invented_records(100)), []
    with ApiProcess(redis_url, database_url=postgres.new_database(), max_outbox_bytes=20_000, **BRISK) as server:
        client = server.client
        with stopped(postgres):
            while (reply := client.post(f"{STREAM}/documents", json=(record := next(records)))).is_success:
                taken.append(record["id"])
            assert reply.status_code == 503 and "TOPICWIRE_MAX_OUTBOX_BYTES" in reply.json()["detail"]
        wait_until(lambda: client.post(f"{STREAM}/documents", json=record).status_code == 201)
        assert len(taken) > 3 and ids_in(client) == [*taken, record["id"]]


def test_a_batch_with_a_known_document_is_stored_and_says_why_it_has_no_answer(redis_url, postgres):
    with ApiProcess(redis_url, database_url=postgres.new_database(), **BRISK) as server:
        client = server.client
        client.post(f"{STREAM}/documents", json=FERRY).raise_for_status()
        with stopped(postgres):
            refused = client.post(f"{STREAM}/documents/batch", json=[FERRY, BAKERS])
            assert refused.status_code == 503 and "all were stored" in refused.json()["detail"]
        wait_until(lambda: client.get(f"{STREAM}/topics").is_success)
        assert ids_in(client) == ["ferry", "bakers"]


def test_a_process_starts_and_takes_documents_while_the_database_is_down(redis_url, postgres):
    settings = {"database_url": postgres.new_database()} | BRISK
    with ApiProcess(redis_url, **settings) as server:
        server.client.post(f"{STREAM}/documents", json=FERRY).raise_for_status()
    with stopped(postgres), ApiProcess(redis_url, **settings) as server:
        assert server.client.post(f"{STREAM}/documents", json=BAKERS).status_code == 201
    with ApiProcess(redis_url, **settings) as server:
        assert ids_in(server.client) == ["ferry", "bakers"]
