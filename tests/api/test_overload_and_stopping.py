"""A process with more to do than it has room or time for."""

import json
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from http.client import HTTPResponse
from itertools import islice
from select import select

import pytest
from redis import Redis

from tests.support.servers import ApiProcess, wait_until, worker_process
from tests.support.wire import invented_records
from topicwire.store.embedded.server import embedded_redis
from topicwire.store.redis.layout import keys_of

RECORDS = invented_records(30)
# Far more than it takes, and less than it would take to wait out what these tests leave undone.
STOP_SECONDS = 20


@pytest.fixture(scope="module")
def small(redis_url):
    with ApiProcess(redis_url, max_waiting_documents=10, max_waiting_bytes=100_000) as server:
        yield server


@contextmanager
def half_sent(server, path, body):
    """A post that lacks its last byte. Yields a function that gives the answer, after sending that byte if asked."""
    with socket.create_connection(("127.0.0.1", server.client.base_url.port), timeout=30) as connection:
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
        connection.sendall(head.encode() + body[:-1])

        def answer(complete):
            connection.sendall(body[-1:] * complete)
            with HTTPResponse(connection) as response:
                response.begin()
                return response.status, json.loads(response.read())

        server.client.get("/readyz")  # By its answer, the server has read what came before.
        yield answer


def test_beyond_the_queue_posts_get_429_and_the_rest_are_stored(small, redis_url, stream):
    client, lock = small.client, keys_of(stream.rpartition("/")[2]).lock
    with Redis.from_url(redis_url) as redis, ThreadPoolExecutor(len(RECORDS)) as pool:
        redis.set(lock, "a stalled process")
        posts = as_completed([pool.submit(client.post, f"{stream}/documents", json=record) for record in RECORDS])
        refused = [post.result() for post in islice(posts, 20)]
        refused += [client.put(stream), client.delete(f"{stream}/documents/d0")]
        assert client.get("/readyz").status_code == 200
        redis.delete(lock)
        assert [post.result().status_code for post in posts] == [201] * 10
    assert {(reply.status_code, reply.headers["retry-after"]) for reply in refused} == {(429, "1")}
    assert client.get(stream).json()["document_count"] == 10
    assert len(client.post(f"{stream}/documents/batch", json=RECORDS).json()["items"]) == 30


def test_bodies_count_against_the_queue_while_they_arrive(small, stream):
    def post():
        return small.client.post(f"{stream}/match", json={"text": "ferry " * 10_000}).status_code

    with half_sent(small, f"{stream}/documents", json.dumps({"text": "ferry " * 30_000}).encode()) as answer:
        wait_until(lambda: post() == 429)
        assert answer(complete=True)[0] == 201
    assert post() == 200


@pytest.fixture(scope="module")
def impatient(redis_url):
    with ApiProcess(redis_url, max_waiting_bytes=100_000, upload_timeout_seconds=1) as server:
        yield server


def test_an_upload_that_goes_silent_gets_408_and_makes_room_for_others(impatient, stream):
    with half_sent(impatient, f"{stream}/documents/batch", json.dumps({"text": "ferry " * 30_000}).encode()) as answer:
        status, problem = answer(complete=False)
        assert (status, problem["code"]) == (408, "upload_timeout")
        assert impatient.client.post(f"{stream}/documents", json=RECORDS[0]).status_code == 201


def test_an_upload_may_outlast_the_timeout_but_not_trickle(impatient, stream):
    def status_of_upload(chunk_bytes):
        with socket.create_connection(("127.0.0.1", impatient.client.base_url.port), timeout=30) as connection:
            head = f"POST {stream}/documents/batch HTTP/1.1\r\nHost: localhost\r\nContent-Length: {20 * chunk_bytes}"
            connection.sendall(f"{head}\r\n\r\n".encode())
            for _ in range(20):
                if not select([connection], [], [], 0.1)[0]:
                    connection.sendall(b"\n" * chunk_bytes)
            return int(connection.recv(12).split()[1])

    assert (status_of_upload(4000), status_of_upload(1)) == (200, 408)


def test_sigterm_finishes_the_requests_that_it_can_and_turns_away_the_rest(redis_url, client, stream):
    body = json.dumps(RECORDS[0]).encode()
    with (
        ApiProcess(redis_url) as server,
        server.client.stream("GET", f"{stream}/events/live") as live,
        half_sent(server, f"{stream}/documents", body) as quick,
        half_sent(server, f"{stream}/documents", body) as stalled,
    ):
        server.process.terminate()
        live.read()
        assert quick(complete=True)[0] == 201
        status, problem = stalled(complete=False)
        assert (status, problem["code"], server.process.wait(STOP_SECONDS)) == (503, "stopping", 0)
    assert client.get(stream).json()["document_count"] == 1


def test_sigterm_does_not_wait_for_a_redis_that_hangs(tmp_path, stream):
    with (
        embedded_redis(tmp_path) as url,
        Redis.from_url(url) as redis,
        ApiProcess(url, no_worker=False) as server,
        worker_process(url) as worker,
    ):
        server.client.post(f"{stream}/documents", json=RECORDS[0]).raise_for_status()
        os.kill(hung := redis.info()["process_id"], signal.SIGSTOP)
        try:
            worker.terminate()
            server.process.terminate()
            assert (worker.wait(STOP_SECONDS), server.process.wait(STOP_SECONDS)) == (0, 0)
        finally:
            os.kill(hung, signal.SIGCONT)
