"""Routes that search a stream's documents."""

from typing import Annotated

from fastapi import APIRouter, Query, Request

from topicwire.api.access import READ
from topicwire.api.parameters import After, Limit, Since, StreamName, Until, offset_of, service_of
from topicwire.api.responses import JsonResponse
from topicwire.domain.search import FoundDocument, FoundTopic, MatchRule, SearchOrder, SearchPage
from topicwire.service.reading.selection import DocumentFilter

router = APIRouter(prefix="/v1/streams/{stream}/search", tags=["search"], dependencies=[READ])

_Query = Annotated[str, Query(description='Words, "a phrase", prefix*, OR, NOT, NEAR/5 and fields such as title:.')]
_Match = Annotated[MatchRule, Query(description="`about` leaves out what only mentions the query's subject.")]


@router.get("", response_model=SearchPage[FoundDocument])
async def search_documents(
    request: Request,
    stream: StreamName,
    q: _Query,
    since: Since = None,
    until: Until = None,
    match: _Match = "mention",
    sort: SearchOrder = "relevance",
    limit: Limit = 20,
    after: After = None,
) -> JsonResponse:
    """Find documents by their titles and whole texts. Each comes with a snippet.

    A word counts for more in a title and in a short document. SQLite also favours rare words and PostgreSQL does not,
    so their orders differ somewhat. Pages go by count, so they shift when documents arrive. A snippet has about 240
    characters, from the first 200,000 of the text.
    """
    wanted = DocumentFilter(q, since, until, match)
    return JsonResponse(await service_of(request).search.documents(stream, wanted, sort, offset_of(after), limit))


@router.get("/topics", response_model=SearchPage[FoundTopic])
async def search_topics(
    request: Request,
    stream: StreamName,
    q: _Query,
    since: Since = None,
    until: Until = None,
    match: _Match = "mention",
    sort: SearchOrder = "relevance",
    limit: Limit = 20,
    after: After = None,
) -> JsonResponse:
    """Find the topics that hold matching documents.

    A topic ranks by its best document, raised a little by its count of `matches`.
    """
    wanted = DocumentFilter(q, since, until, match)
    return JsonResponse(await service_of(request).search.topics(stream, wanted, sort, offset_of(after), limit))
