"""The route that gives a period's main stories."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from topicwire.api.access import READ
from topicwire.api.parameters import Moment, StreamName, Until, WatchId, service_of
from topicwire.api.problems import Problem
from topicwire.api.responses import JsonResponse
from topicwire.domain.briefing import Briefing, BriefingFormat
from topicwire.reports.briefing import write_html, write_markdown
from topicwire.service.reading.briefing import make_briefing
from topicwire.service.reading.selection import DocumentFilter

router = APIRouter(prefix="/v1/streams/{stream}", tags=["topics"], dependencies=[READ])

_TEXT = {"schema": {"type": "string"}}
_INERT = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'",
    "X-Content-Type-Options": "nosniff",
}


@router.get(
    "/briefing", response_model=Briefing, responses={200: {"content": {"text/markdown": _TEXT, "text/html": _TEXT}}}
)
async def get_briefing(
    request: Request,
    stream: StreamName,
    since: Annotated[Moment | None, Query(description="Default: a day before `until`, or the stream's clock.")] = None,
    until: Until = None,
    q: Annotated[str | None, Query(description="Only stories in which this search finds something.")] = None,
    watch: WatchId = None,
    limit: Annotated[int, Query(ge=1, le=100, description="The most stories.")] = 10,
    format: BriefingFormat = "json",
) -> Response:
    """The period's main stories, each marked as new or going on, with a summary and links."""
    if watch and q:
        raise Problem(422, "invalid_parameter", "a watch has its own query", "q")
    briefing = await make_briefing(service_of(request), stream, DocumentFilter(q or None, since, until), watch, limit)
    if format == "json":
        return JsonResponse(briefing)
    write = write_html if format == "html" else write_markdown
    return Response(write(briefing), headers=_INERT, media_type=f"text/{format}")
