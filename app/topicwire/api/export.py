"""The route that gives a whole stream back."""

from collections.abc import AsyncIterator

from fastapi import APIRouter, Request
from fastapi.responses import StreamingResponse

from topicwire.api.access import READ
from topicwire.api.parameters import StreamName, service_of
from topicwire.api.responses import to_json
from topicwire.store.documents import scan_documents
from topicwire.store.pages import Json
from topicwire.store.streams import read_stream

router = APIRouter(prefix="/v1/streams/{stream}", tags=["documents"])

_NDJSON = "application/x-ndjson"


@router.get(
    "/export",
    dependencies=[READ],
    response_class=StreamingResponse,
    responses={200: {"content": {_NDJSON: {"schema": {"type": "string"}}}}},
)
async def export_documents(request: Request, stream: StreamName) -> StreamingResponse:
    """All documents with their assignments, one a line in order of arrival. The batch route takes them as they are."""
    store = service_of(request).store
    record = await read_stream(store, stream)  # While an error can still be answered.
    return StreamingResponse(_lines(scan_documents(store, stream, record.last_arrival)), media_type=_NDJSON)


async def _lines(pages: AsyncIterator[list[Json]]) -> AsyncIterator[bytes]:
    async for documents in pages:
        yield b"".join(to_json(document) + b"\n" for document in documents)
