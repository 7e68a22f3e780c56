"""What the dashboard's pages for watches need beyond the API. These routes are not public."""

from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Query, Request

from topicwire.api.access import READ
from topicwire.api.dashboard.data import result_of
from topicwire.api.parameters import After, StreamName, offset_of, queries_of, service_of
from topicwire.api.responses import JsonResponse, fields_of
from topicwire.domain.search import MatchRule
from topicwire.domain.watch import WatchUnit
from topicwire.service.watches.management import preview_watch

router = APIRouter(prefix="/dashboard/streams/{stream}/watches", dependencies=[READ], include_in_schema=False)

_PREVIEWED = 5


@router.get("/preview")
async def preview_articles(
    request: Request,
    stream: StreamName,
    query: str,
    min_sources: Annotated[int, Query(ge=1)],
    every: WatchUnit,
    match: MatchRule = "about",
) -> JsonResponse:
    """As the API's preview, with titles that have no markup."""
    preview = await preview_watch(service_of(request), stream, query, min_sources, every, match, None, _PREVIEWED)
    items = await to_thread.run_sync(lambda: list(map(result_of, preview.items)))
    return JsonResponse(fields_of(preview) | {"items": items})


@router.get("/{id}/alerts")
async def list_alerts(
    request: Request, stream: StreamName, id: str, limit: Annotated[int, Query(ge=1, le=100)] = 25, after: After = None
) -> JsonResponse:
    """The articles that raised its alerts, newest first, each with its match."""
    offset = offset_of(after)
    found, total = await queries_of(request).alerts(stream, id, offset, limit)
    items = await to_thread.run_sync(lambda: list(map(result_of, found)))
    return JsonResponse(
        {"items": items, "total": total, "next": str(offset + limit) if offset + limit < total else None}
    )
