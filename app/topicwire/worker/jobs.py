"""Jobs: the tasks that users can follow and cancel."""

import math
from collections.abc import Callable, Coroutine
from functools import partial

from topicwire.domain.job import Job, JobKind
from topicwire.service.jobs.lifecycle import JOB_TASK, run_job
from topicwire.service.jobs.supervisor import run_in_child
from topicwire.service.service import Service
from topicwire.store.jobs import read_record, unfinished_jobs
from topicwire.store.streams import StreamRecord

# `run_job` says what is asked of these.
KINDS: dict[JobKind, Callable[[Service, str, Job], Coroutine[None, None, None]]] = {
    "recluster": Service.recluster,
    "analysis": run_in_child,
    "tune": run_in_child,
}


async def check(service: Service, record: StreamRecord) -> float:
    """Queue the night that is due, and any job that the queue has lost or never heard of."""
    await service.unfinished_night(record)
    for job_id in (job_ids := await unfinished_jobs(service.store, record.name)):
        await service.queue.add(JOB_TASK, record.name, job_id)
    return 0 if job_ids else math.inf


async def run(service: Service, stream: str, job_id: str) -> None:
    job, asker, _ = await read_record(service.store, stream, job_id)
    # An unknown kind is a later release's, met during an upgrade. It waits for a worker of that release.
    if job.kind not in KINDS:
        return
    work, is_child = partial(KINDS[job.kind], service, stream), KINDS[job.kind] is run_in_child
    places = service.child_places if is_child else service.reclustering_places
    if asker is None and not is_child:  # A night waits for no other job.
        await run_job(service.store, stream, job_id, work)
    elif places.try_to_take(asker or ""):  # To wait would hold a hand that a night may need. It is queued again.
        try:
            await run_job(service.store, stream, job_id, work)
        finally:
            places.give_back(asker or "")
