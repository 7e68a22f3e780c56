"""The life of a job, whatever its kind."""

import asyncio
import logging
import secrets
from collections.abc import Callable, Coroutine
from contextlib import suppress
from datetime import UTC, datetime
from time import time_ns

from topicwire.domain.job import Job, JobKind
from topicwire.service.errors import Refusal
from topicwire.service.metrics import JOBS
from topicwire.store import jobs
from topicwire.store.connection import Store
from topicwire.store.errors import NotFound, StoreError, StoreFull, StoreUnavailable
from topicwire.store.pages import Json
from topicwire.store.queue import Queue

logger = logging.getLogger(__name__)

Work = Callable[[Job], Coroutine[None, None, None]]

JOB_TASK = "job"

# A job that kills its worker, as by using up its memory, must not kill every next one.
_MOST_ATTEMPTS = 5
_WATCH_SECONDS = 0.5


class Interrupted(Exception):
    """The work was stopped from outside. The job stays unfinished, and a worker starts it again."""


def new_job_id() -> str:
    """Ids sort by time, which is the order that jobs are listed and queued in."""
    return f"{time_ns() // 1000:014x}{secrets.token_hex(3)}"


async def submit_job(store: Store, queue: Queue, stream: str, kind: JobKind, parameters: Json) -> Job:
    job = await jobs.edit_job(store, stream, jobs.creation(new_job_id(), kind, parameters))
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
    """
    began = datetime.now(UTC)
    job = await jobs.edit_job(store, stream, jobs.start(job_id, joins, began))
    if job.finished_at:
        return
    try:
        if job.attempts > _MOST_ATTEMPTS:
            raise Refusal(f"the job was interrupted {_MOST_ATTEMPTS} times")
        await _run_unless_cancelled(store, stream, job, work)
        ending = jobs.ending(job_id, "succeeded")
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
