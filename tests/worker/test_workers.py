"""Real workers beside a server that has none."""

import signal
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest
from redis import Redis

from tests.support.servers import ApiProcess, wait_until, worker_process
from tests.support.wire import all_items, exported, rebuilt_topics, stream_name, tangled_records
from topicwire.store.embedded.server import embedded_redis
from topicwire.store.redis.layout import keys_of

BRISK = {"upkeep_seconds": 0.1, "lease_seconds": 2, "quiet_seconds": 0.1}


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    """A Redis that no other test's worker serves."""
    with embedded_redis(tmp_path_factory.mktemp("workers")) as url:
        yield url


@pytest.fixture(scope="module")
def client(url):
    with ApiProcess(url, upkeep_seconds=3600) as server:
        yield server.client


def new_stream(client, records, **settings):
    client.put(stream := f"/v1/streams/{stream_name()}", json=settings)
    return stream, client.post(f"{stream}/documents/batch", json=records).json()["items"]


def finished(client, stream):
    return [event["data"] for event in all_items(client, f"{stream}/events", types="recluster.finished")]


def assert_whole(client, stream, answers):
    """Events, documents and summaries tell one story."""
    events, topics = (
        all_items(client, f"{stream}/events", limit=1000),
        all_items(client, f"{stream}/topics", limit=1000),
    )
    current = {document["id"]: document["current_topic_id"] for document in exported(client, stream)}
    assert current == rebuilt_topics(answers, events) != rebuilt_topics(answers, [])
    homes = list(current.values())
    assert {topic["id"]: topic["document_count"] for topic in topics} == {id: homes.count(id) for id in set(homes)}
    merged = [event["data"]["topic_id"] for event in events if event["type"] == "topic.merged"]
    assert len(merged) == len(set(merged))
    assert sum(event["type"] == "topic.created" for event in events) == sum(answer["is_new"] for answer in answers)


def test_two_workers_catch_up_on_what_was_due_and_do_it_once(url, client):
    records = tangled_records(300, minutes_apart=5)
    late, answers = new_stream(client, records[:280])
    answers += [client.post(f"{late}/documents", json=record).json() for record in records[280:]]
    asked, _ = new_stream(client, records[:50])
    waiting, cancelled = (client.post(f"{asked}/recluster").json()["id"] for _ in range(2))
    client.delete(f"{asked}/jobs/{cancelled}")
    began = datetime.now(UTC)
    quiet, _ = new_stream(client, [{"title": "Comet", "published_at": (began - timedelta(hours=5)).isoformat()}])
    client.delete(f"{asked}/documents/d0")
    assert (finished(client, late), client.get(f"{asked}/jobs/{waiting}").json()["status"]) == ([], "queued")

    with worker_process(url, **BRISK) as first, worker_process(url, **BRISK) as second, Redis.from_url(url) as redis:
        wait_until(lambda: finished(client, late) and len(finished(client, asked)) == 2)
        wait_until(lambda: datetime.fromisoformat(client.get(quiet).json()["clock"]) > began)
        wait_until(lambda: redis.exists(keys_of(asked.rpartition("/")[2]).snapshot))
        together = [client.post(f"{late}/recluster").json()["id"] for _ in range(6)]
        wait_until(lambda: len(finished(client, late)) == 7)
        first.send_signal(signal.SIGTERM)
        second.send_signal(signal.SIGINT)
        assert (first.wait(60), second.wait(60)) == (0, 0)
    assert sorted(data["job_id"] for data in finished(client, late)) == sorted(["night-2026-03-03", *together])
    assert {data["status"] for data in finished(client, late)} == {"succeeded"}
    assert [data["status"] for data in finished(client, asked)] == ["cancelled", "succeeded"]
    assert_whole(client, late, answers)


def test_a_worker_killed_in_mid_step_leaves_all_whole_and_another_finishes(url, client):
    stream, answers = new_stream(client, tangled_records(400, minutes_apart=2), recluster=False)
    job = client.post(f"{stream}/recluster").headers["location"]
    with Redis.from_url(url) as redis:
        keys = keys_of(stream.rpartition("/")[2])
        redis.set(keys.lock, "test")
        with worker_process(url, **BRISK):
            # Hand the worker the stream's lock a turn at a time, so that it is killed after its first commit.
            owner = wait_until(lambda: redis.get(keys.turn))
            redis.set(keys.turn, "test")
            while client.get(job).json()["progress"] == 0:
                redis.set(keys.lock, owner)
                wait_until(lambda: not redis.exists(keys.lock))
        redis.delete(keys.turn)
    assert client.get(job).json()["status"] == "running"
    assert_whole(client, stream, answers)
    with worker_process(url, **BRISK):
        wait_until(lambda: finished(client, stream))
    assert client.get(job).json().items() >= {"status": "succeeded", "attempts": 2}.items()
    assert len(finished(client, stream)) == 1
    assert_whole(client, stream, answers)


def test_a_worker_needs_a_redis():
    result = subprocess.run([sys.executable, "-m", "topicwire", "worker"], capture_output=True, text=True)
    assert (result.returncode, "--redis-url" in result.stderr) == (2, True)
