"""Routes for streams and their settings."""

from fastapi import APIRouter, Request, Response

from topicwire.api import schemas
from topicwire.api.access import ANY_KEY, READ, WRITE, caller_of
from topicwire.api.bodies import decode, read_body
from topicwire.api.parameters import DEFAULT_LIMIT, After, Limit, StreamName, queries_of, service_of
from topicwire.api.responses import Json, JsonResponse
from topicwire.api.schemas import SETTINGS_BODY, Stream
from topicwire.domain.page import Page
from topicwire.domain.settings import StreamSettings
from topicwire.service.errors import InvalidSettings
from topicwire.service.reading.queries import StreamSummary

router = APIRouter(prefix="/v1/streams", tags=["streams"])

_READ_ONLY = [field for field in Stream.model_fields if field not in StreamSettings.model_fields]


@router.get("", dependencies=[ANY_KEY], response_model=schemas.Page[Stream])
async def list_streams(request: Request, limit: Limit = DEFAULT_LIMIT, after: After = None) -> JsonResponse:
    """List the streams that the key opens, by name."""
    page = await queries_of(request).streams(after, limit, caller_of(request).opens)
    return JsonResponse(Page([_stream(summary) for summary in page.items], page.next))


@router.get("/{stream}", dependencies=[READ], response_model=Stream)
async def get_stream(request: Request, stream: StreamName) -> JsonResponse:
    """Read a stream's settings and counts."""
    return JsonResponse(_stream(await queries_of(request).stream(stream)))


@router.put(
    "/{stream}",
    dependencies=[WRITE],
    response_model=Stream,
    responses={201: {"model": Stream, "description": "The stream was created."}},
    openapi_extra=SETTINGS_BODY,
)
async def put_stream(request: Request, stream: StreamName) -> JsonResponse:
    """Change the settings named, creating the stream if need be."""
    service = service_of(request)
    body = decode(await read_body(request, service.config.max_document_bytes) or b"{}")
    if not isinstance(body, dict):
        raise InvalidSettings(None, "expected a JSON object of settings")
    # What GET gave can be edited and sent back.
    created = await service.configure(stream, {name: body[name] for name in body if name not in _READ_ONLY})
    return JsonResponse(_stream(await service.queries.stream(stream)), 201 if created else 200)


@router.delete("/{stream}", dependencies=[WRITE], status_code=204)
async def delete_stream(request: Request, stream: StreamName) -> Response:
    """Erase a stream with all its documents, topics and events."""
    await service_of(request).delete(stream)
    return Response(status_code=204)


def _stream(summary: StreamSummary) -> Json:
    return {field: getattr(summary, field) for field in _READ_ONLY} | summary.settings.model_dump()
