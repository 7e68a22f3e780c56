"""Routes that read events: a page at a time, or as server-sent events."""

from collections.abc import AsyncIterator
from datetime import UTC, datetime
from functools import lru_cache
from time import monotonic
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request
from fastapi.responses import StreamingResponse

from topicwire.api import schemas
from topicwire.api.access import READ, SUBSCRIBE, until_revoked
from topicwire.api.parameters import (
    DEFAULT_LIMIT,
    After,
    CommaSeparated,
    Limit,
    StreamName,
    WatchId,
    queries_of,
    service_of,
)
from topicwire.api.responses import JsonResponse, to_json
from topicwire.domain.event import EventFilter, EventPage, EventType
from topicwire.service.reading.subscriptions import Reset, Step

router = APIRouter(prefix="/v1/streams/{stream}/events", tags=["events"])

Types = Annotated[
    list[EventType] | None,
    CommaSeparated,
    Query(description="Only these. Default: all but `document.added`, `document.updated` and `storyline.changed`."),
]

_HEARTBEAT_SECONDS = 12  # Checked every few seconds, so no silence lasts over 15.
_UNBUFFERED = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
_EXAMPLE = 'id: 5f0c2a1e-1772439300000-0\nevent: topic.created\ndata: {"type": "topic.created", "data": {...}, ...}\n\n'


@router.get("", dependencies=[READ], response_model=schemas.EventPage)
async def list_events(
    request: Request,
    stream: StreamName,
    types: Types = None,
    limit: Limit = DEFAULT_LIMIT,
    after: After = None,
    watch: WatchId = None,
) -> JsonResponse:
    """List events, oldest first. A cursor that is too old or unknown gets 410."""
    if watch:
        await queries_of(request).watch(stream, watch)
    page = await queries_of(request).events(stream, types or (), after or None, limit, watch)
    return JsonResponse({"items": page.items, "next": page.next})


@router.get(
    "/live",
    dependencies=[SUBSCRIBE],
    response_class=StreamingResponse,
    responses={200: {"content": {"text/event-stream": {"schema": {"type": "string"}, "example": _EXAMPLE}}}},
)
async def follow_events(
    request: Request,
    stream: StreamName,
    types: Types = None,
    after: After = None,
    watch: WatchId = None,
    last_event_id: Annotated[str | None, Header()] = None,
) -> StreamingResponse:
    """Events as they happen, from now or from a cursor. One that is too old or unknown gets `stream.reset`.

    A subscriber gets an id as soon as it connects, and a comment at least every 15 seconds. While Redis is down, the
    connection stays open and then catches up.
    """
    if watch:
        await queries_of(request).watch(stream, watch)
    steps = service_of(request).subscriptions.follow(
        stream, last_event_id or after or None, EventFilter.of(types or (), watch)
    )
    # "Now" is fixed before the client sees any answer, so it cannot miss what it posts next.
    first = await anext(steps, None)
    frames = _frames(stream, first, until_revoked(request, steps))
    return StreamingResponse(frames, media_type="text/event-stream", headers=_UNBUFFERED)


async def _frames(stream: str, first: Step, steps: AsyncIterator[Step]) -> AsyncIterator[bytes]:
    writer = _FrameWriter(stream)
    yield b"retry: 1000\n\n" + writer.write(first)
    async for step in steps:
        if frames := writer.write(step):
            yield frames


class _FrameWriter:
    def __init__(self, stream: str) -> None:
        self._stream = stream
        self._last_cursor: str | None = None
        self._wrote_at = monotonic()

    def write(self, step: Step) -> bytes:
        frames = self._reset(step) if isinstance(step, Reset) else self._events(step) if step else b""
        if not frames and monotonic() - self._wrote_at < _HEARTBEAT_SECONDS:
            return b""
        self._wrote_at = monotonic()
        return frames or b": still here\n\n"

    def _events(self, page: EventPage) -> bytes:
        is_known, self._last_cursor = self._last_cursor == page.next, page.next
        return b"" if is_known else _page_frames(page)

    def _reset(self, reset: Reset) -> bytes:
        event = {"id": reset.cursor, "type": "stream.reset", "timestamp": datetime.now(UTC), "stream": self._stream}
        self._last_cursor = reset.cursor
        return _frame(reset.cursor, "stream.reset", {**event, "data": {"detail": reset.detail}})


# Subscribers who share a read get the same page object, so it is encoded once.
@lru_cache(maxsize=16)
def _page_frames(page: EventPage) -> bytes:
    frames = b"".join(_frame(event.id, event.type, event) for event in page.items)
    # An id alone raises no event, but moves the place that the client resumes from.
    return frames if page.items and page.items[-1].id == page.next else frames + f"id: {page.next}\n\n".encode()


def _frame(id: str, type: str, event: object) -> bytes:
    return b"id: %s\nevent: %s\ndata: %s\n\n" % (id.encode(), type.encode(), to_json(event))
