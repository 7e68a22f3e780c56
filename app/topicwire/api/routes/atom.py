"""A stream's stories, for a feed reader."""

import asyncio
from datetime import timedelta
from typing import Annotated
from zoneinfo import ZoneInfo

import orjson
import xxhash
from fastapi import APIRouter, Header, Query, Request, Response

from topicwire.api.access import SUBSCRIBE
from topicwire.api.parameters import StreamName, WatchId, queries_of, service_of
from topicwire.api.problems import Problem
from topicwire.reports.atom import FeedHead, write_feed
from topicwire.service.errors import NotFound
from topicwire.service.reading.entries import MOST_ENTRIES, USUAL_ENTRIES, EntryFilter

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
    limit: Annotated[
        int | None,
        Query(ge=1, le=MOST_ENTRIES, description=f"The most entries. Default: {USUAL_ENTRIES}, or all within `hours`."),
    ] = None,
    hours: Annotated[int, Query(ge=1, le=168, description="List all stories that have grown within so many.")] = 3,
    q: Annotated[str, Query(description="Only the stories in which this search finds a document.")] = "",
    watch: WatchId = None,
    min_sources: Annotated[
        int | None, Query(ge=1, description="All stories with so many sources, confirmed or not. 1 gives every story.")
    ] = None,
    if_none_match: Annotated[str, Header()] = "",
) -> Response:
    """The stories that were confirmed or have grown lately, or a watch's alerts, each once.

    An entry's id never changes: a split adds no entry, and merged topics keep the entry that came first. `updated` is
    when its last document came. Its storyline's id is a `category` with the scheme `urn:topicwire:storyline`. A story
    is listed only while its `topic.confirmed` is among the last 50,000 events kept.
    """
    # A reader may take the feed's own link for its new address, so that is left out when it would need the key.
    own_url = None if "key" in request.query_params else str(request.url)
    if watch and min_sources:
        raise Problem(422, "invalid_parameter", "a watch has its own min_sources", "min_sources")
    queries, now = queries_of(request), service_of(request).store.clock.now()
    followed = await queries.watch(stream, watch) if watch else None
    wanted = EntryFilter(limit or USUAL_ENTRIES, None if limit else now - timedelta(hours=hours), followed, min_sources)
    entries = await queries.entries(stream, wanted, q)
    try:
        # The moment of its creation tells a stream from those of its name on other servers, and outlasts a move.
        record = await queries.stream(stream)
        origin, zone = record.created_at.isoformat(), record.settings.zone
    except NotFound:
        origin, zone = str(request.base_url), ZoneInfo("UTC")
    identity = orjson.dumps([stream, origin, watch, min_sources, q, limit, hours]).decode()
    sources = min_sources and ("all stories" if min_sources == 1 else f"{min_sources} sources or more")
    title = ", ".join(filter(None, (followed.name if followed else stream, q.strip(), sources or "")))
    head = FeedHead(stream, title, identity, zone, f"{request.base_url}#/{stream}", own_url)
    body = await asyncio.to_thread(write_feed, head, entries)
    tag = f'"{xxhash.xxh3_64_hexdigest(body)}"'
    headers = {"ETag": tag, "Cache-Control": "private, no-cache", "Content-Security-Policy": "default-src 'none'"}
    if tag in if_none_match:
        return Response(status_code=304, headers=headers)
    return Response(body, headers=headers, media_type=f"{_MEDIA_TYPE}; charset=utf-8")
