"""Only the death of its process counts against a job. Each attempt here is another worker's."""

import asyncio
from itertools import count

import pytest

from topicwire.service.errors import StoreUnavailable
from topicwire.service.jobs import lifecycle as life
from topicwire.store import jobs
from topicwire.store.embedded.server import embedded_redis

pytestmark = pytest.mark.anyio

_WORKERS = count()


@pytest.fixture
async def service(new_service, tmp_path):
    """Its Redis runs only when a test starts it. It has the job "long" in the stream "news"."""
    with embedded_redis(tmp_path) as url:
        service = new_service(redis_url=url)
        await service.configure("news", {})
        await jobs.edit_job(service.store, "news", jobs.creation("long", "analysis", {}))
    return service


@pytest.fixture
def attempt(service, monkeypatch):
    def attempt(work):
        monkeypatch.setattr(life, "_TOKEN", f"worker-{next(_WORKERS)}", raising=False)
        return asyncio.create_task(life.run_job(service.store, "news", "long", work))

    return attempt


async def last_attempt(service, attempt):
    await attempt(lambda _: asyncio.sleep(0))
    return await jobs.read_job(service.store, "news", "long")


async def test_outages_of_redis_use_up_no_attempt(service, attempt, tmp_path):
    steps = asyncio.Barrier(2)

    async def work(_):
        await steps.wait()
        await steps.wait()
        try:
            await service.queries.stream("news")
        finally:
            await steps.wait()

    running = None
    for _ in range(7):
        with embedded_redis(tmp_path):
            if running:
                with pytest.raises(StoreUnavailable):
                    await running
            running = attempt(work)
            await asyncio.wait_for(steps.wait(), 60)  # A job that has failed never begins its work.
        await steps.wait()
        await steps.wait()
    with embedded_redis(tmp_path):
        await asyncio.gather(running, return_exceptions=True)
        job = await last_attempt(service, attempt)
    assert (job.status, job.attempts) == ("succeeded", 8)


async def test_workers_that_are_stopped_use_up_none(service, attempt, tmp_path):
    begun = asyncio.Semaphore(0)

    async def work(_):
        begun.release()
        await asyncio.Event().wait()

    with embedded_redis(tmp_path):
        for _ in range(5):
            running = attempt(work)
            await begun.acquire()
            running.cancel()
            await asyncio.wait([running])
        assert (await last_attempt(service, attempt)).status == "succeeded"


@pytest.mark.parametrize(("deaths", "status"), [(4, "succeeded"), (5, "failed")])
async def test_workers_that_die_with_it_do(service, attempt, tmp_path, deaths, status):
    with embedded_redis(tmp_path):
        for number in range(deaths):
            await jobs.edit_job(service.store, "news", jobs.start("long", holder=f"dead-{number}"))
        assert (await last_attempt(service, attempt)).status == status
