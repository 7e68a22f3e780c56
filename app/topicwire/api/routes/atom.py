"""A stream's confirmed topics, for a feed reader."""

from typing import Annotated

import xxhash
from fastapi import APIRouter, Header, Query, Request, Response

from topicwire.api.access import SUBSCRIBE
from topicwire.api.parameters import StreamName, WatchId, queries_of
from topicwire.api.problems import Problem
from topicwire.reports.atom import write_feed

router = APIRouter(prefix="/v1/streams/{stream}", tags=["topics"])

_MEDIA_TYPE = "application/atom+xml"


@router.get(
    "/topics.atom",
    dependencies=[SUBSCRIBE],
    response_class=Response,
    responses={200: {"content": {_MEDIA_TYPE: {"schema": {"type": "string"}}}}, 304: {"description": "Unchanged."}},
)
async def get_atom_feed(
    request: Request,
    stream: StreamName,
    limit: Annotated[int, Query(ge=1, le=200, description="The most entries.")] = 50,
    watch: WatchId = None,
    min_sources: Annotated[
        int | None, Query(ge=1, description="All stories with so many sources, confirmed or not. 1 gives every story.")
    ] = None,
    if_none_match: Annotated[str, Header()] = "",
) -> Response:
    """The stories confirmed last, or a watch's alerts, each once, with links to their first articles."""
    # A reader may take the feed's own link for its new address, so that is left out when it would need the key.
    own_url = None if "key" in request.query_params else str(request.url)
    if watch and min_sources:
        raise Problem(422, "invalid_parameter", "a watch has its own min_sources", "min_sources")
    queries = queries_of(request)
    if followed := await queries.watch(stream, watch) if watch else None:
        topics = await queries.alerted_topics(stream, followed, limit)
    else:
        topics = await queries.confirmed_topics(stream, limit, min_sources)
    body = write_feed(stream, followed, topics, f"{request.base_url}#/{stream}", own_url)
    tag = f'"{xxhash.xxh3_64_hexdigest(body)}"'
    headers = {"ETag": tag, "Cache-Control": "private, no-cache", "Content-Security-Policy": "default-src 'none'"}
    if tag in if_none_match:
        return Response(status_code=304, headers=headers)
    return Response(body, headers=headers, media_type=f"{_MEDIA_TYPE}; charset=utf-8")
