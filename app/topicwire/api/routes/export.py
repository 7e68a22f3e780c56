"""The route that gives a whole stream back."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import StreamingResponse

from topicwire.api.access import READ
from topicwire.api.parameters import Since, StreamName, Until, queries_of
from topicwire.api.responses import Json, fields_of, to_json
from topicwire.service.reading.exports import Line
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
    after: Annotated[str | None, Query(description="The `cursor` of the last line that you have.")] = None,
) -> StreamingResponse:
    """Documents with their assignments, one a line in order of arrival. The batch route takes them as they are.

    With `after`, all that was stored, updated, moved or erased since that line.
    """
    pages = await queries_of(request).export(stream, DocumentFilter(q, since, until), after or None)
    return StreamingResponse(_lines(pages), media_type=_NDJSON)


async def _lines(pages: AsyncIterator[list[Line]]) -> AsyncIterator[bytes]:
    async for lines in pages:
        yield b"".join(to_json(_record(line)) + b"\n" for line in lines)


def _record(line: Line) -> Json:
    own = fields_of(line.document) if line.document else {"erased": True}
    return own | {"id_digest": line.digest, "cursor": str(line.cursor)}
