"""A key that asks for all that it can get does not lock out another."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import httpx
import pytest
from redis import Redis

from tests.support.metrics import scrape
from tests.support.planted import planted
from tests.support.servers import ApiProcess, data_dir_of, wait_until, worker_process
from tests.support.wire import invented_records, stream_name
from topicwire.api.app import create_app
from topicwire.archive.index import find_documents
from topicwire.client import Client, ServiceError
from topicwire.service.config import ServerConfig
from topicwire.service.reading.search import MOST_SEARCHES
from topicwire.service.service import Service
from topicwire.store.embedded.server import embedded_redis
from topicwire.store.redis.layout import keys_of

FERRY = {"id": "ferry", "title": "Ferry runs aground off Skarvik"}
ENDLESS = {"topics": 200, "iterations": 100_000}
BRISK = {"upkeep_seconds": 0.2, "analysis_niceness": 1}


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with embedded_redis(tmp_path_factory.mktemp("shares")) as url:
        yield url


@pytest.fixture(scope="module")
def operator(url):
    with ApiProcess(url, api_keys="w", max_waiting_documents=200, max_waiting_bytes=400_000) as server:
        server.client.headers["Authorization"] = "Bearer w"
        yield server.client


@pytest.fixture
def customers(operator):
    """Two clients that never try again, each with its own key and stream."""

    def customer(name):
        key = operator.post("/v1/keys", json={"name": name, "streams": [name], "access": "write"}).json()["key"]
        return Client(name, url=str(operator.base_url), api_key=key, retry_seconds=0)

    with customer(stream_name()) as greedy, customer(stream_name()) as modest:
        yield greedy, modest
        greedy.delete_stream()
        modest.delete_stream()


@pytest.mark.parametrize(
    "batch",
    [invented_records(200), [{"text": "ferry " * 70_000}]],
    ids=["documents", "bytes"],
)
def test_a_full_waiting_room_turns_away_only_the_key_that_filled_it(url, operator, customers, batch):
    greedy, modest = customers
    with Redis.from_url(url) as redis, ThreadPoolExecutor() as threads:
        redis.set(lock := keys_of(greedy.stream).lock, "a stalled process")
        try:
            posting = threads.submit(greedy.post_many, batch)
            wait_until(lambda: scrape(operator)[("waiting_documents",)] == len(batch))
            with pytest.raises(ServiceError, match="waiting already"):
                greedy.post(FERRY)
            assert modest.post(FERRY).is_new
            modest.delete_document("ferry")
        finally:
            redis.delete(lock)
        assert len(posting.result()) == len(batch)


@pytest.mark.anyio
async def test_a_search_does_not_wait_for_another_keys_slow_ones(url, monkeypatch):
    service = Service(
        ServerConfig(redis_url=url, data_dir=data_dir_of(url), api_keys="a,b", search_timeout_seconds=600)
    )
    path, begun, go_on = f"/v1/streams/{(name := stream_name())}/search", [], threading.Event()

    def slow_if_long(view, selection, order, offset, limit):
        if limit > 1:
            begun.append(limit)
            go_on.wait()
        return find_documents(view, selection, order, offset, limit)

    monkeypatch.setattr("topicwire.service.reading.search.find_documents", slow_if_long)
    await service.ingest(name, FERRY)
    async with httpx.AsyncClient(transport=httpx.ASGITransport(create_app(service)), base_url="http://test") as http:

        def search(key, limit):
            headers = {"Authorization": f"Bearer {key}"}
            return asyncio.create_task(http.get(path, params={"q": "ferry", "limit": limit}, headers=headers))

        slow = [search("a", 20) for _ in range(70)]
        try:
            for refused in islice(asyncio.as_completed(slow), 6):
                assert (await refused).status_code == 429
            other = await asyncio.wait_for(search("b", 1), 120)
            assert (other.json().get("total"), len(begun)) == (1, MOST_SEARCHES)
        finally:
            go_on.set()
            answers = await asyncio.gather(*slow)
            await service.close()
    assert sum(answer.is_success for answer in answers) == 64


def test_an_analysis_does_not_wait_for_another_keys_long_ones(url, customers):
    greedy, modest = customers
    for customer in customers:
        customer.post_many(planted())
    for _ in range(3):
        greedy.analyses.start(**ENDLESS)
    with worker_process(url, **BRISK):
        wait_until(lambda: any(job.status == "running" for job in greedy.analyses))
        assert modest.analyses.result(modest.analyses.start(model="spk", topics=2).id, timeout=300).topics
        assert sorted(job.status for job in greedy.analyses) == ["queued", "queued", "running"]


def test_a_job_has_a_limit_of_time(url, customers):
    for customer in customers:
        customer.post_many(planted())
    job = customers[0].analyses.start(**ENDLESS)
    with worker_process(url, job_timeout_seconds=1, **BRISK), pytest.raises(ServiceError, match="JOB_TIMEOUT_SECONDS"):
        customers[0].analyses.result(job.id, timeout=120)


def test_reclusterings_that_cannot_end_hold_up_no_other_keys(url, customers):
    greedy, modest = customers
    for customer in customers:
        customer.post(FERRY)
    for _ in range(100):
        greedy.recluster()
    with pytest.raises(ServiceError, match="100 jobs"):
        greedy.recluster()
    with Redis.from_url(url) as redis:
        redis.set(lock := keys_of(greedy.stream).lock, "a stalled process")
        with worker_process(url, **BRISK):
            job = modest.recluster()
            wait_until(lambda: modest.job(job.id).status == "succeeded")
        redis.delete(lock)
