"""Routes for a stream's own weights."""

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ConfigDict, TypeAdapter

from topicwire.api.access import READ, WRITE
from topicwire.api.bodies import read_body, read_model
from topicwire.api.parameters import StreamName, service_of
from topicwire.api.responses import JsonResponse
from topicwire.api.routes.jobs import accepted
from topicwire.domain.job import Job
from topicwire.domain.tuning import TunedWeights, Tuning
from topicwire.service.jobs.lifecycle import submit_job
from topicwire.service.jobs.tuning import weights

router = APIRouter(prefix="/v1/streams/{stream}/tune", tags=["tuning"])

_WEIGHTS_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/json": {"schema": TypeAdapter(TunedWeights).json_schema()}},
    }
}


class _NoOptions(BaseModel):
    """So that weights which are posted, and not put, are refused."""

    model_config = ConfigDict(extra="forbid")


@router.post("", dependencies=[WRITE], status_code=202, response_model=Job)
async def tune(request: Request, stream: StreamName) -> JsonResponse:
    """Have a worker fit the stream's weights to its editors' merges and splits. The job's `result` says how it went."""
    await read_model(request, _NoOptions)
    service = service_of(request)
    return accepted(stream, await submit_job(service.store, service.queue, stream, "tune", {}))


@router.get("", dependencies=[READ], response_model=Tuning)
async def get_tuning(request: Request, stream: StreamName) -> JsonResponse:
    """Read the stream's own weights, and its number of corrections."""
    return JsonResponse(await weights.read_tuning(service_of(request).archive, stream))


@router.put("", dependencies=[WRITE], response_model=Tuning, openapi_extra=_WEIGHTS_BODY)
async def put_weights(request: Request, stream: StreamName) -> JsonResponse:
    """Use the weights in a file from `topicwire tune`."""
    service = service_of(request)
    data = await read_body(request, service.config.max_document_bytes)
    with service.replica(stream) as replica:
        await weights.load_weights(replica, data)
    return JsonResponse(await weights.read_tuning(service.archive, stream))


@router.delete("", dependencies=[WRITE], status_code=204)
async def delete_weights(request: Request, stream: StreamName) -> Response:
    """Go back to the shipped weights. The corrections are kept."""
    with service_of(request).replica(stream) as replica:
        await weights.drop_weights(replica)
    return Response(status_code=204)
