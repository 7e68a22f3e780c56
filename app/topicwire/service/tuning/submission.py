"""Asking for a tuning."""

from topicwire.domain.job import Job
from topicwire.service.analyses.submission import MOST_UNFINISHED_JOBS
from topicwire.service.errors import Overloaded
from topicwire.service.jobs import submit_job
from topicwire.service.service import Service
from topicwire.store.jobs import unfinished_jobs


async def submit_tuning(service: Service, stream: str) -> Job:
    if len(await unfinished_jobs(service.store, stream)) >= MOST_UNFINISHED_JOBS:
        raise Overloaded(f"{MOST_UNFINISHED_JOBS} jobs of this stream are waiting already")
    return await submit_job(service.store, service.queue, stream, "tune", {})
