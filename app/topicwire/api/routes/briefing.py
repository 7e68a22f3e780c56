"""The route that gives a period's main stories."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError

from topicwire.api.access import READ
from topicwire.api.parameters import CommaSeparated, Moment, StreamName, Until, service_of
from topicwire.api.responses import JsonResponse
from topicwire.domain.briefing import Briefing, BriefingFormat, BriefingParameters
from topicwire.domain.search import MatchRule
from topicwire.reports.briefing import write_html, write_markdown
from topicwire.service.reading.briefings.making import make_briefing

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
    q: Annotated[str | None, Query(description="Only the stories that this query finds.")] = None,
    watch: Annotated[list[str] | None, Query(description="A watch's id. Repeat it for more.")] = None,
    match: Annotated[MatchRule | None, Query(description="Default: each watch's own, and `about` for a query.")] = None,
    title: Annotated[str | None, Query(description="Default: from the subject and the stream.")] = None,
    exclude: Annotated[list[str] | None, CommaSeparated, Query(description="The ids of topics to leave out.")] = None,
    limit: Annotated[int, Query(ge=1, le=100, description="The most stories.")] = 10,
    format: BriefingFormat = "json",
) -> Response:
    """The period's main stories by storyline, each with what is new in it, a summary and links.

    A watch stands for its query, `match` and `min_sources`, also for the time before it was saved. Several watches take
    turns to fill the `limit`, and each has a section. Markdown and HTML show three of a storyline's other topics, or up
    to ten if they are large. In both, articles' words are escaped, and only http and https addresses become links.
    """
    try:
        parameters = BriefingParameters(
            watch=watch or [], q=q, match=match, title=title, exclude=exclude or [], limit=limit
        )
    except ValidationError as error:
        raise RequestValidationError([one | {"loc": ("query", *one["loc"])} for one in error.errors()]) from None
    briefing = await make_briefing(service_of(request), stream, parameters, since, until)
    if format == "json":
        return JsonResponse(briefing)
    write = write_html if format == "html" else write_markdown
    return Response(write(briefing), headers=_INERT, media_type=f"text/{format}")
