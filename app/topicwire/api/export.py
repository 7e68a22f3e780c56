"""The route that gives a whole stream back."""

from collections.abc import AsyncIterator

from fastapi import APIRouter, Request
from fastapi.responses import StreamingResponse

from topicwire.api.access import READ
from topicwire.api.parameters import StreamName, queries_of
from topicwire.api.responses import to_json
from topicwire.domain.stored_document import StoredDocument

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
    return StreamingResponse(_lines(await queries_of(request).export(stream)), media_type=_NDJSON)


async def _lines(pages: AsyncIterator[list[StoredDocument]]) -> AsyncIterator[bytes]:
    async for documents in pages:
        yield b"".join(to_json(document) + b"\n" for document in documents)
