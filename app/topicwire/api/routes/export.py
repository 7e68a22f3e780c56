"""The route that gives a whole stream back."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import StreamingResponse

from topicwire.api.access import READ
from topicwire.api.parameters import Moment, Since, StreamName, Until, queries_of
from topicwire.api.responses import to_json
from topicwire.domain.stored_document import StoredDocument
from topicwire.service.reading.selection import DocumentFilter

router = APIRouter(prefix="/v1/streams/{stream}", tags=["documents"])

_NDJSON = "application/x-ndjson"


@router.get(
    "/export",
    dependencies=[READ],
    response_class=StreamingResponse,
    responses={200: {"content": {_NDJSON: {"schema": {"type": "string"}}}}},
)
async def export_documents(
    request: Request,
    stream: StreamName,
    q: Annotated[str | None, Query(description="Only the documents that this search finds.")] = None,
    since: Since = None,
    until: Until = None,
    received_after: Annotated[Moment | None, Query(description="Only those that arrived after this time.")] = None,
) -> StreamingResponse:
    """Documents with their assignments, one a line in order of arrival. The batch route takes them as they are."""
    wanted = DocumentFilter(q, since, until, received_after)
    return StreamingResponse(_lines(await queries_of(request).export(stream, wanted)), media_type=_NDJSON)


async def _lines(pages: AsyncIterator[list[StoredDocument]]) -> AsyncIterator[bytes]:
    async for documents in pages:
        yield b"".join(to_json(document) + b"\n" for document in documents)
