"""What the dashboard's pages that search need beyond the API. These routes are not public."""

from datetime import datetime, time, timedelta
from typing import Annotated, Literal

from anyio import to_thread
from fastapi import APIRouter, Query, Request

from topicwire.api.access import READ
from topicwire.api.dashboard.data import result_of
from topicwire.api.parameters import After, Limit, Since, StreamName, Until, offset_of, service_of
from topicwire.api.responses import JsonResponse, fields_of
from topicwire.api.routes.bursts import page_of_bursts
from topicwire.domain.burst import Burst
from topicwire.domain.search import MatchRule, SearchOrder
from topicwire.search.query import And, Field, Not
from topicwire.service.reading.selection import DocumentFilter

router = APIRouter(prefix="/dashboard/streams/{stream}", dependencies=[READ], include_in_schema=False)

# No topic is without an id.
_EVERYTHING = Not(Field("topic", ""))
_Value = Annotated[str, Query(max_length=1000)]


@router.get("/search")
async def search(
    request: Request,
    stream: StreamName,
    q: str = "",
    source: _Value = "",
    language: _Value = "",
    since: Since = None,
    until: Until = None,
    match: MatchRule = "mention",
    show: Literal["articles", "topics"] = "articles",
    sort: SearchOrder = "relevance",
    limit: Limit = 20,
    after: After = None,
) -> JsonResponse:
    """As the API's search, with titles that have no markup, and filters that no query can break out of."""
    fields = tuple(Field(name, value) for name, value in (("source", source), ("language", language)) if value)
    within = And(fields) if fields else None if q else _EVERYTHING
    asked = stream, DocumentFilter(q, since, until, match, within=within), sort, offset_of(after), limit
    if show == "topics":
        return JsonResponse(await service_of(request).search.topics(*asked))
    page = await service_of(request).search.documents(*asked)
    return JsonResponse(fields_of(page) | {"items": await to_thread.run_sync(lambda: list(map(result_of, page.items)))})


@router.get("/bursts")
async def list_bursts(
    request: Request, stream: StreamName, limit: Annotated[int, Query(ge=1, le=100)] = 20, after: After = None
) -> JsonResponse:
    """Each with a query, and how many articles that finds on its day. The burst's own count leaves out copies, for one.

    Yesterday's news raises a word on the day when it arrives. Such a word is left out: that day has little to read.
    """
    service = service_of(request)
    page = await page_of_bursts(service, stream, after, limit)
    counts, progress = await service.search.counts(stream, list(map(_on_its_day, page.items)))
    items = [
        fields_of(burst) | {"query": _query_for(burst.word), "found": count}
        for burst, count in zip(page.items, counts, strict=True)
        if count > burst.documents / 2
    ]
    return JsonResponse({"items": items, "next": page.next, "progress": progress})


def _on_its_day(burst: Burst) -> DocumentFilter:
    start = datetime.combine(burst.trajectory[-1].date, time())
    return DocumentFilter(_query_for(burst.word), start, start + timedelta(days=1))


def _query_for(word: str) -> str:
    """A burst counts "Store" and "store" as one word, but a search for "Store" finds only the name.

    >>> _query_for("Store"), _query_for("WHO")
    ('store', 'WHO')
    """
    return word if word.isupper() else word.lower()
