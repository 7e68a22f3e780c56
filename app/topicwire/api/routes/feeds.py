"""Routes for the feeds that a stream is subscribed to."""

from dataclasses import replace

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from topicwire.api.access import READ, WRITE, caller_of
from topicwire.api.bodies import read_model
from topicwire.api.parameters import DEFAULT_LIMIT, After, Limit, StreamName, queries_of, service_of
from topicwire.api.responses import JsonResponse
from topicwire.api.schemas import Page, body_of
from topicwire.domain.feed import (
    DEFAULT_INTERVAL_SECONDS,
    LONGEST_INTERVAL_SECONDS,
    LONGEST_NAME,
    LONGEST_URL,
    Feed,
    Subscription,
)
from topicwire.reports.opml import write_opml
from topicwire.service.feeds.registration import MOST_FEEDS, register_feed, remove_feed
from topicwire.service.outbound.urls import shown_url

router = APIRouter(prefix="/v1/streams/{stream}/feeds", tags=["feeds"])

_OPML = "text/x-opml"


class FeedRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    url: str = Field(
        max_length=LONGEST_URL,
        description="RSS, Atom, JSON Feed, or a page that names one.",
        examples=["https://example.com/rss"],
    )
    interval_seconds: int | None = Field(
        default=None,
        ge=1,
        le=LONGEST_INTERVAL_SECONDS,
        description=f"Between polls. Default: {DEFAULT_INTERVAL_SECONDS}.",
    )
    folder: str | None = Field(
        default=None,
        max_length=LONGEST_NAME,
        description='For `folder:` in queries, such as `News/World`. "" for none.',
    )
    title: str | None = Field(default=None, max_length=LONGEST_NAME, description="Your name for it.")


@router.post(
    "",
    dependencies=[WRITE],
    status_code=201,
    response_model=Feed,
    responses={200: {"model": Feed, "description": "The URL was known."}},
    openapi_extra=body_of(FeedRequest),
)
async def add_feed(request: Request, stream: StreamName) -> JsonResponse:
    """Subscribe the stream to a feed, creating the stream if need be. A known feed is polled again now.

    An item becomes a document with the id `feed:HASH:GUID`, where HASH is that of the feed's URL. So redirects, of
    which five are followed, do not change the stored URL. An item that cannot be read is named in `last_error`, and the
    feed stays `ok`. To change a feed's password, or to resume one that is `paused`, add it again.
    """
    wanted = await read_model(request, FeedRequest)
    subscription = Subscription(wanted.url, wanted.folder, wanted.title)
    feed, is_new = await register_feed(
        service_of(request), stream, subscription, wanted.interval_seconds, caller_of(request).grant
    )
    location = {"Location": f"/v1/streams/{stream}/feeds/{feed.id}"}
    return JsonResponse(_shown(request, feed), 201 if is_new else 200, location)


@router.get("", dependencies=[READ], response_model=Page[Feed])
async def list_feeds(
    request: Request, stream: StreamName, limit: Limit = DEFAULT_LIMIT, after: After = None
) -> JsonResponse:
    """List feeds, oldest first. A read key sees only the host of each URL."""
    page = await queries_of(request).feeds(stream, after, limit)
    return JsonResponse(replace(page, items=[_shown(request, feed) for feed in page.items]))


@router.get(
    ".opml",
    dependencies=[WRITE],
    response_class=Response,
    responses={200: {"content": {_OPML: {"schema": {"type": "string"}}}}},
)
async def export_feeds(request: Request, stream: StreamName) -> Response:
    """The feeds in their folders, as OPML. It needs a write key, since a URL may hold a token."""
    page = await queries_of(request).feeds(stream, None, MOST_FEEDS)
    headers = {"Content-Disposition": f'attachment; filename="{stream}.opml"'}
    return Response(write_opml(stream, page.items), headers=headers, media_type=f"{_OPML}; charset=utf-8")


@router.get("/{id}", dependencies=[READ], response_model=Feed)
async def get_feed(request: Request, stream: StreamName, id: str) -> JsonResponse:
    """Read a feed, with its last success and its last error."""
    return JsonResponse(_shown(request, await queries_of(request).feed(stream, id)))


@router.delete("/{id}", dependencies=[WRITE], status_code=204)
async def delete_feed(request: Request, stream: StreamName, id: str) -> Response:
    """Stop polling a feed. Its documents stay."""
    await remove_feed(service_of(request), stream, id)
    return Response(status_code=204)


def _shown(request: Request, feed: Feed) -> Feed:
    return replace(feed, url=shown_url(feed.url, in_full=caller_of(request).may_write))
