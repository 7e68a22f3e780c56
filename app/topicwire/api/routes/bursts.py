"""The route that tells which words are bursting."""

from fastapi import APIRouter, Request

from topicwire.api import schemas
from topicwire.api.access import READ
from topicwire.api.parameters import After, Limit, StreamName, offset_of, service_of
from topicwire.api.responses import JsonResponse
from topicwire.domain.burst import Burst
from topicwire.domain.page import Page
from topicwire.service.service import Service

router = APIRouter(prefix="/v1/streams/{stream}", tags=["topics"])


@router.get("/bursts", dependencies=[READ], response_model=schemas.Page[Burst])
async def list_bursts(request: Request, stream: StreamName, limit: Limit = 20, after: After = None) -> JsonResponse:
    """List the words that are bursting at the stream's clock, strongest first, with their daily trajectories.

    A word is listed only if chance does not explain its rise, and if three different headlines of the day have it or it
    is a name that has risen far. So a quiet day may have none. Until a day has 10 documents, the list is that of the
    day before. On a stream's first day, words are compared with the language at large. A document that was
    published before the previous day is old news, and does not count.
    """
    return JsonResponse(await page_of_bursts(service_of(request), stream, after, limit))


async def page_of_bursts(service: Service, stream: str, after: str | None, limit: int) -> Page[Burst]:
    start = offset_of(after)
    bursts = await service.bursts(stream, end := start + limit + 1)
    return Page(bursts[start : end - 1], str(end - 1) if len(bursts) == end else None)
