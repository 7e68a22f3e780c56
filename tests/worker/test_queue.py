"""A worker goes on taking tasks while slow ones run."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from redis import Redis

from tests.support.clocks import wrong_clock
from topicwire.store.embedded.server import embedded_redis
from topicwire.store.redis.queue import Queue

pytestmark = pytest.mark.anyio


@pytest.fixture
def url(tmp_path):
    with embedded_redis(tmp_path) as url:
        yield url


class Tasks:
    """None of them ends until `may_end` is set."""

    def __init__(self):
        self.begun, self.may_end, self.failures = set(), asyncio.Event(), []

    async def run(self, task: str, stream: str, subject: str) -> None:
        self.begun.add(subject)
        await self.may_end.wait()

    async def wait_for(self, count):
        await until(lambda: len(self.begun) == count)


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.02)


@asynccontextmanager
async def working(url, waiting):
    queue, tasks = Queue(url, is_outbound=True), Tasks()
    for number in range(waiting):
        await queue.add("feed", "news", str(number))
    worker = asyncio.create_task(queue.work(tasks.run, 60, tasks.failures.append))
    try:
        await tasks.wait_for(waiting)
        yield queue, tasks
    finally:
        tasks.may_end.set()
        worker.cancel()
        await asyncio.wait([worker])
        await queue.close()


async def test_a_task_of_a_worker_that_died_while_the_clock_was_ahead_goes_to_another(tmp_path, monkeypatch):
    set_error = wrong_clock(tmp_path, monkeypatch)
    with embedded_redis(tmp_path) as url, Redis.from_url(url) as redis:
        queue, tasks = Queue(url), Tasks()
        await queue.add("feed", "news", "lost")
        docket = queue._docket
        set_error(days=400)
        redis.xgroup_create(docket.stream_key, docket.worker_group_name, "0")
        redis.xreadgroup(docket.worker_group_name, "dead", {docket.stream_key: ">"})
        redis.set(docket.redelivery_sweep_key, "dead", px=100_000)
        set_error(days=0)
        tasks.may_end.set()
        worker = asyncio.create_task(queue.work(tasks.run, 0.3, tasks.failures.append))
        try:
            await tasks.wait_for(1)
        finally:
            worker.cancel()
            await asyncio.wait([worker])
            await queue.close()
    assert (tasks.begun, tasks.failures) == ({"lost"}, [])


async def test_hundreds_of_tasks_may_begin_and_end_at_once(url):
    with Redis.from_url(url) as redis:
        async with working(url, waiting=500) as (queue, tasks):
            await queue.add("feed", "news", "late")
            await tasks.wait_for(501)
            tasks.may_end.set()
            await until(lambda: not redis.xlen("topicwire:outbound:stream"))
            assert tasks.failures == []


async def test_a_broken_connection_does_not_make_new_tasks_wait_for_slow_ones(url):
    with Redis.from_url(url) as redis:
        async with working(url, waiting=1) as (_, tasks):
            await until(lambda: redis.client_kill_filter(skipme=True) and tasks.failures)
            other = Queue(url, is_outbound=True)
            await other.add("feed", "news", "late")
            await other.close()
            await tasks.wait_for(2)
            assert ["Redis cannot be reached" in str(failure) for failure in tasks.failures] == [True]


async def test_the_rules_that_release_0_1_0_advised_are_enough(url):
    with Redis.from_url(url) as redis:
        redis.execute_command("ACL SETUSER limited on >word +@all ~*topicwire:* &*topicwire:*")
    async with working(url.replace("://", "://limited:word@"), waiting=1) as (_, tasks):
        assert (tasks.begun, tasks.failures) == ({"0"}, [])
