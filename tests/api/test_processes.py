"""The guarantees, with real processes that die and compete."""

import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice

import httpx
import pytest

from tests.support.servers import ApiProcess, wait_until
from tests.support.wire import all_items, frames, invented_records
from topicwire.detection.detector import Detector
from topicwire.domain.document import Document

RECORDS = invented_records(1200, minutes_apart=15)


@pytest.fixture
def other(redis_url):
    with ApiProcess(redis_url, upkeep_seconds=0.05, snapshot_after_bytes=1) as server:
        yield server


def assert_each_topic_announced_once(client, stream, answers):
    announced = [event["data"]["topic_id"] for event in all_items(client, f"{stream}/events", types="topic.created")]
    assert sorted(announced) == sorted({answer["topic_id"] for answer in answers})
    assert sum(topic["document_count"] for topic in all_items(client, f"{stream}/topics")) == len(answers)
    assert client.get(stream).json()["document_count"] == len(answers)


def test_a_kill_in_mid_batch_and_a_resend_change_no_answer(client, other, stream):
    def post(records):
        return other.client.post(f"{stream}/documents/batch", json=records).json()["items"]

    acknowledged = post(RECORDS[:200])
    with ThreadPoolExecutor() as pool:
        interrupted = pool.submit(post, RECORDS[200:])
        wait_until(lambda: client.get(stream).json()["document_count"] > 200)
        other.kill()
        assert isinstance(interrupted.exception(), httpx.TransportError)
    assert 200 < client.get(stream).json()["document_count"] < len(RECORDS)
    other.start()
    other.wait()
    answers = post(RECORDS)

    unbroken = Detector()
    expected = [unbroken.assign(Document(**record)) for record in RECORDS]
    assert [(a["topic_id"], a["novelty"]) for a in answers] == [(a.topic_id, a.novelty) for a in expected]
    assert answers[:200] == [answer | {"outcome": "unchanged"} for answer in acknowledged]
    assert_each_topic_announced_once(client, stream, answers)


def test_the_same_ids_at_once_on_two_processes_are_stored_once(client, other, stream):
    def post(job):
        target, record = job
        return target.post(f"{stream}/documents", json=record)

    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(post, [(target, r) for r in RECORDS[:100] for target in (client, other.client)]))
    for here, there in zip(replies[::2], replies[1::2], strict=True):
        assert {here.status_code, there.status_code} == {200, 201}
        assert here.json() | {"outcome": ""} == there.json() | {"outcome": ""}
    assert_each_topic_announced_once(client, stream, [reply.json() for reply in replies[::2]])
    assert client.post(f"{stream}/match", json=RECORDS[100]).json() == (
        other.client.post(f"{stream}/match", json=RECORDS[100]).json()
    )


def test_a_subscriber_misses_and_repeats_nothing_across_reconnects_and_a_kill(client, other, stream):
    seen = []

    def listen(target, count, meanwhile):
        headers = {"Last-Event-ID": seen[-1]["id"]} if seen else {}
        with target.stream("GET", f"{stream}/events/live", headers=headers) as live, suppress(httpx.TransportError):
            meanwhile()
            for frame in islice((frame for frame in frames(live) if "data" in frame), count):
                seen.append(frame["data"])

    def post(records):
        client.post(f"{stream}/documents/batch", json=records).raise_for_status()

    listen(other.client, 5, lambda: post(RECORDS[:50]))
    listen(other.client, None, lambda: (post(RECORDS[50:100]), other.kill()))
    post(RECORDS[100:150])
    everything = all_items(client, f"{stream}/events")
    listen(client, len(everything) - len(seen), lambda: None)
    assert seen == everything


def test_sigterm_ends_subscriptions_cleanly_and_returns(other, stream):
    with other.client.stream("GET", f"{stream}/events/live") as live:
        other.process.send_signal(signal.SIGTERM)
        assert [frame["id"] for frame in frames(live)] == ["0"]
    assert other.process.wait(30) == 0


def test_a_server_that_never_answers_is_not_left_running(redis_url, monkeypatch):
    server = ApiProcess(redis_url)
    monkeypatch.setattr(server, "wait", lambda: wait_until(lambda: False, seconds=0))
    with pytest.raises(AssertionError, match="in vain"), server:
        pass
    assert server.process.poll() is not None
