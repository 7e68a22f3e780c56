"""The life of a job, whatever its kind."""

import asyncio
import logging
import os
import secrets
from collections.abc import Callable, Coroutine
from contextlib import suppress
from datetime import UTC, datetime
from time import time_ns

from topicwire.domain.job import Job, JobKind
from topicwire.service.errors import Overloaded, Refusal
from topicwire.service.process.metrics import JOBS
from topicwire.service.process.shares import ASKER
from topicwire.store import jobs
from topicwire.store.errors import NotFound, StoreError, StoreFull, StoreUnavailable
from topicwire.store.redis.connection import Store
from topicwire.store.redis.pages import Json
from topicwire.store.redis.queue import Queue

logger = logging.getLogger(__name__)

Work = Callable[[Job], Coroutine[None, None, None]]

JOB_TASK = "job"

MOST_UNFINISHED_JOBS = 100

# A job that kills its process, as by using up its memory, must not kill every next one.
_MOST_DEATHS = 5
_WATCH_SECONDS = 0.5
_TOKEN = secrets.token_hex(6)


class Interrupted(Exception):
    """The work was stopped from outside. The job stays unfinished, and a worker starts it again."""


class Killed(Interrupted):
    """The job's own process has died, and the job may be the cause."""


def new_job(kind: JobKind, parameters: Json) -> jobs.JobEdit:
    """Ids sort by time, which is the order that jobs are listed and queued in."""
    return jobs.creation(f"{time_ns() // 1000:014x}{secrets.token_hex(3)}", kind, parameters, ASKER.get())


def too_many_jobs() -> Overloaded:
    return Overloaded(f"{MOST_UNFINISHED_JOBS} jobs of this stream are waiting already")


async def submit_job(store: Store, queue: Queue, stream: str, kind: JobKind, parameters: Json) -> Job:
    if len(await jobs.unfinished_jobs(store, stream)) >= MOST_UNFINISHED_JOBS:
        raise too_many_jobs()
    job = await jobs.edit_job(store, stream, new_job(kind, parameters))
    await enqueue_job(queue, stream, job)
    return job


async def enqueue_job(queue: Queue, stream: str, job: Job) -> None:
    with suppress(StoreError):  # The job is stored, so a worker's next round finds it anyway.
        await queue.add(JOB_TASK, stream, job.id)


async def cancel_job(store: Store, stream: str, job_id: str) -> Job:
    return await jobs.edit_job(store, stream, jobs.ending(job_id, "cancelled"))


async def run_job(store: Store, stream: str, job_id: str, work: Work, joins: bool = False) -> None:
    """Do a job unless it has finished, and record how it ended. `work` may be run again after any interruption.

    It is cancelled when the job is. It fails the job by raising; a `Refusal`'s message is shown to the user.
    With `joins`, a job that is running elsewhere is also worked on here, which does not count as another attempt.

    A process that lives hands an unfinished job back. So its holders are those that died, and no outage counts.
    """
    holder, is_patient = f"{_TOKEN}-{os.getpid()}", not joins
    try:
        await _attempt(store, stream, job_id, work, joins, holder)
    except asyncio.CancelledError:
        is_patient = False
        raise
    finally:
        await _hand_back(store, stream, job_id, holder, is_patient)


async def _hand_back(store: Store, stream: str, job_id: str, holder: str, is_patient: bool) -> None:
    """A worker waits for Redis, without which it has nothing to do. A request or a process that is stopping cannot."""
    while True:
        with suppress(StoreUnavailable, StoreFull):
            await jobs.edit_job(store, stream, jobs.holding(job_id, holder, is_held=False))
            return
        if not is_patient:
            return
        await asyncio.sleep(_WATCH_SECONDS)


async def _attempt(store: Store, stream: str, job_id: str, work: Work, joins: bool, holder: str) -> None:
    began = datetime.now(UTC)
    job, _, holders = await jobs.edit_record(store, stream, jobs.start(job_id, joins, began, holder))
    if job.finished_at:
        return
    try:
        if len(holders - {holder}) >= _MOST_DEATHS:
            raise Refusal(f"the process that ran the job died {_MOST_DEATHS} times: it may need more memory")
        await _run_unless_cancelled(store, stream, job, work)
        ending = jobs.ending(job_id, "succeeded")
    except Killed:
        await jobs.edit_job(store, stream, jobs.holding(job_id, f"child-{job.attempts}", is_held=True))
        return
    except Interrupted:
        return
    except (StoreUnavailable, StoreFull, NotFound):
        raise
    except (Refusal, StoreError) as error:
        ending = jobs.ending(job_id, "failed", str(error))
    except Exception:
        logger.exception("Job %s of stream %s failed", job_id, stream)
        ending = jobs.ending(job_id, "failed", "the worker failed; its log says why")
    job = await jobs.edit_job(store, stream, ending)
    if job.started_at == began:  # Several workers may have run it. Only the last to start reports its end.
        JOBS.labels(job.status).inc()
        logger.info("A job ended", extra={"stream": stream, "job": job_id, "kind": job.kind, "status": job.status})


async def _run_unless_cancelled(store: Store, stream: str, job: Job, work: Work) -> None:
    working = asyncio.create_task(work(job))
    try:
        while not (await asyncio.wait([working], timeout=_WATCH_SECONDS))[0]:
            with suppress(StoreUnavailable):  # A short outage must not cost a long job its work.
                if (await jobs.read_job(store, stream, job.id)).finished_at:
                    return
        working.result()
    finally:
        working.cancel()
        await asyncio.gather(working, return_exceptions=True)
