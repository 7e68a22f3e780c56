"""Routes that start, follow and cancel jobs."""

from fastapi import APIRouter, Request

from topicwire.api.access import READ, WRITE
from topicwire.api.parameters import StreamName, queries_of, service_of
from topicwire.api.responses import JsonResponse
from topicwire.domain.job import Job
from topicwire.service.jobs import lifecycle as jobs

router = APIRouter(prefix="/v1/streams/{stream}", tags=["jobs"])


@router.post("/recluster", dependencies=[WRITE], status_code=202, response_model=Job)
async def recluster(request: Request, stream: StreamName) -> JsonResponse:
    """Have a worker run the nightly step now."""
    service = service_of(request)
    return accepted(stream, await jobs.submit_job(service.store, service.queue, stream, "recluster", {}))


@router.get("/jobs/{id}", dependencies=[READ], response_model=Job)
async def get_job(request: Request, stream: StreamName, id: str) -> JsonResponse:
    """Read a job's status and progress.

    A night's id is `night-` and the date that it begins. A job fails once its process has died five times; outages and
    orderly restarts do not count. A finished job is kept for `event_retention_days`, and an analysis's until it is
    deleted.
    """
    return JsonResponse(await queries_of(request).job(stream, id))


@router.delete("/jobs/{id}", dependencies=[WRITE], response_model=Job)
async def cancel_job(request: Request, stream: StreamName, id: str) -> JsonResponse:
    """Cancel a job. One that has finished stays as it is.

    A re-clustering keeps the changes that it has made, and the next one does the rest.
    """
    return JsonResponse(await jobs.cancel_job(service_of(request).store, stream, id))


def accepted(stream: str, job: Job) -> JsonResponse:
    return JsonResponse(job, 202, {"Location": f"/v1/streams/{stream}/jobs/{job.id}"})
