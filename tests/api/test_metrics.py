import json
from datetime import UTC, datetime, timedelta
from subprocess import PIPE

import httpx
import pytest
from redis import Redis

from tests.support.command import start
from tests.support.metrics import scrape
from tests.support.servers import ApiProcess, data_dir_of, free_port, wait_until
from tests.support.wire import invented_records
from topicwire.service.process.survey import STREAMS_SHOWN
from topicwire.store.embedded.server import embedded_redis
from topicwire.store.redis.layout import keys_of

FERRY = "Ferry Nordlys runs aground off Skarvik harbour in a gale"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with embedded_redis(tmp_path_factory.mktemp("metrics")) as url:
        yield url


@pytest.fixture(scope="module")
def client(url):
    with ApiProcess(url, upkeep_seconds=0.05) as server:
        yield server.client


def test_requests_and_documents_are_counted_by_route_and_outcome(client):
    before = scrape(client)
    for document in ({"title": FERRY}, {"title": FERRY}, {"title": 5}):
        client.post("/v1/streams/counted/documents", json=document)
    client.get("/no/such/page")
    with client.stream("GET", "/v1/streams/counted/events/live"):
        grown = {name: value - before.get(name, 0) for name, value in scrape(client).items()}
    assert [grown["documents_total", outcome] for outcome in ("created", "known", "refused")] == [1, 1, 1]
    requests = {name[1:]: count for name, count in grown.items() if name[0] == "request_duration_seconds_count"}
    assert [requests["post_document", status] for status in ("201", "200", "422")] == [1, 1, 1]
    assert requests["other", "404"] == 1
    assert sum(count for (route, _), count in requests.items() if route not in ("get_metrics", "check_liveness")) == 5


def test_a_topic_that_swallows_the_news_shows(client):
    copies = [{"id": f"ferry-{number}", "title": FERRY} for number in range(90)]
    client.post("/v1/streams/swallowed/documents/batch", json=invented_records(30) + copies).raise_for_status()
    assert wait_until(lambda: scrape(client).get(("largest_topic_ratio", "swallowed"))) == 0.75


def test_jobs_wait_and_nights_age_until_a_lone_worker_comes_which_can_be_scraped(client, url):
    client.post("/v1/streams/aged/documents", json={"title": FERRY}).raise_for_status()
    with Redis.from_url(url) as redis:
        redis.hset(keys_of("aged").meta, "created_at", (datetime.now(UTC) - timedelta(days=2)).isoformat())
    client.post("/v1/streams/aged/recluster").raise_for_status()
    wait_until(lambda: scrape(client).get(("unfinished_jobs", "aged")) == 1)
    assert scrape(client)["nightly_step_age_seconds", "aged"] >= 2 * 86400

    port = free_port()
    with (
        start(
            "worker", "--redis-url", url, "--data-dir", data_dir_of(url), "--metrics-port", port, stderr=PIPE
        ) as worker,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as probe,
    ):
        try:
            wait_until(lambda: scrape(client)["unfinished_jobs", "aged"] == 0)
            wait_until(lambda: scrape(probe)["jobs_total", "succeeded"] >= 1)
            assert [probe.get(path).status_code for path in ("/readyz", "/v1/streams")] == [200, 404]
        finally:
            worker.terminate()
        log = [json.loads(line) for line in worker.stderr]
    assert worker.returncode == 0
    assert any(line.get("stream") == "aged" and line["status"] == "succeeded" for line in log)
    wait_until(lambda: scrape(client)["nightly_step_age_seconds", "aged"] < 86400)


def test_series_do_not_grow_with_streams(client):
    for number in range(STREAMS_SHOWN + 5):
        client.put(f"/v1/streams/many-{number}", json={}).raise_for_status()
    wait_until(lambda: scrape(client)["streams",] >= STREAMS_SHOWN + 5)
    assert sum(name[0] == "unfinished_jobs" for name in scrape(client)) == STREAMS_SHOWN


def test_metrics_are_served_while_redis_is_away(client, tmp_path):
    assert scrape(client)["store_up",] == 1
    assert 0 < scrape(client)["store_memory_ratio",] < 0.8
    with ApiProcess(f"unix://{tmp_path}/absent.sock") as server:
        assert scrape(server.client)["store_up",] == 0
