"""The route that counts what queries find, over time and by outlet."""

from typing import Annotated

from fastapi import APIRouter, Query, Request

from topicwire.api.access import READ
from topicwire.api.parameters import Moment, StreamName, service_of
from topicwire.api.responses import JsonResponse
from topicwire.domain.coverage import MOST_BINS, MOST_QUERIES, Coverage, CoverageInterval
from topicwire.domain.search import MatchRule
from topicwire.service.reading.coverage import measure_coverage

router = APIRouter(prefix="/v1/streams/{stream}", tags=["search"], dependencies=[READ])


@router.get("/coverage", response_model=Coverage)
async def get_coverage(
    request: Request,
    stream: StreamName,
    q: Annotated[list[str], Query(min_length=1, max_length=MOST_QUERIES, description="A query. Repeat it to compare.")],
    since: Annotated[Moment | None, Query(description="Default: a week before the end.")] = None,
    until: Annotated[Moment | None, Query(description="Default: now, or the end of a replay.")] = None,
    interval: Annotated[CoverageInterval, Query(description=f"Of the bins, {MOST_BINS:,} at most.")] = "day",
    match: Annotated[MatchRule, Query(description="`mention` also counts passing mentions.")] = "about",
    limit: Annotated[int, Query(ge=0, le=100, description="The most topics of each query.")] = 5,
) -> JsonResponse:
    """For each query: counts over time and by outlet, share of voice, the period before, and the main stories."""
    coverage = await measure_coverage(
        service_of(request), stream, q, since=since, until=until, interval=interval, match=match, limit=limit
    )
    return JsonResponse(coverage)
