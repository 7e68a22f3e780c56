from itertools import islice

import pytest
from redis import Redis

from tests.support.servers import ApiProcess
from tests.support.wire import all_items, frames, invented_records
from topicwire.store.embedded.server import embedded_redis

FIRST, SECOND = invented_records(40)[::39]


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """An API process whose Redis runs only when a test starts it."""
    folder = tmp_path_factory.mktemp("own")
    with embedded_redis(folder) as url:
        pass
    with ApiProcess(url) as server:
        yield server.client, folder


def test_while_redis_is_down_posts_get_503_and_subscribers_wait(own, stream):
    client, folder = own
    with embedded_redis(folder):
        client.post(f"{stream}/documents", json=FIRST).raise_for_status()
    refused = client.post(f"{stream}/documents", json=SECOND)
    assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
    assert (client.get("/readyz").status_code, client.get("/healthz").status_code) == (503, 200)
    with client.stream("GET", f"{stream}/events/live?after=0") as live, embedded_redis(folder):
        assert client.post(f"{stream}/documents", json=SECOND).status_code == 201
        assert client.get("/readyz").status_code == 200
        heard = islice((frame["data"] for frame in frames(live) if "data" in frame), 2)
        assert [event["data"]["document"]["id"] for event in heard] == [FIRST["id"], SECOND["id"]]


def test_a_nearly_full_redis_refuses_documents_but_serves_the_rest(own, stream):
    client, folder = own
    with embedded_redis(folder) as url, Redis.from_url(url) as redis:
        client.post(f"{stream}/documents", json=FIRST).raise_for_status()
        for share in (0.9, 1.5):
            redis.config_set("maxmemory", int(redis.info("memory")["used_memory"] / share))
            assert client.post(f"{stream}/documents", json=SECOND).status_code == 507
            assert len(all_items(client, f"{stream}/events")) == client.get(stream).json()["document_count"] == 1
        assert client.delete(stream).status_code == 204
        redis.config_set("maxmemory", 0)
        assert client.post(f"{stream}/documents", json=SECOND).status_code == 201


def test_a_redis_that_would_evict_is_not_ready(own):
    client, folder = own
    with embedded_redis(folder) as url, Redis.from_url(url) as redis:
        redis.config_set("maxmemory", "1gb", "maxmemory-policy", "allkeys-lru")
        assert "noeviction" in client.get("/readyz").json()["detail"]
