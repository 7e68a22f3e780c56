"""Routes that read topics."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request

from topicwire.api.access import READ
from topicwire.api.parameters import (
    DEFAULT_LIMIT,
    After,
    CommaSeparated,
    Limit,
    Moment,
    StreamName,
    queries_of,
)
from topicwire.api.responses import JsonResponse
from topicwire.api.schemas import Page
from topicwire.domain.stored_document import ListedDocument
from topicwire.domain.topic import Topic, TopicOrder, TopicStatus
from topicwire.service.reading.queries import TopicFilter

router = APIRouter(prefix="/v1/streams/{stream}/topics", tags=["topics"], dependencies=[READ])

Language = Annotated[
    str | None, Query(max_length=35, description="Give `headline` in this language, such as `de`, where there is one.")
]


async def _filter(
    status: Annotated[
        list[TopicStatus] | None, CommaSeparated, Query(description="Default: active and archived.")
    ] = None,
    q: Annotated[str, Query(description="Only those in which this search finds a document.")] = "",
    since: Annotated[Moment | None, Query(description="Last seen at or after this time.")] = None,
    until: Annotated[Moment | None, Query(description="First seen before this time.")] = None,
    min_sources: Annotated[int, Query(ge=0)] = 0,
) -> TopicFilter:
    return TopicFilter(tuple(status or ("active", "archived")), q, since, until, min_sources)


Wanted = Annotated[TopicFilter, Depends(_filter)]


@router.get("", response_model=Page[Topic])
async def list_topics(
    request: Request,
    stream: StreamName,
    wanted: Wanted,
    sort: TopicOrder = "trending",
    limit: Limit = DEFAULT_LIMIT,
    after: After = None,
    language: Language = None,
) -> JsonResponse:
    """List topics: the most trending, the most recent or the largest first.

    A topic that changes while you page may move past your cursor, so read events to follow changes. With `q`, the
    answer is 503 while the search index is far behind.
    """
    return JsonResponse(await queries_of(request).topics(stream, wanted, sort, after, limit, language))


@router.get("/{id}", response_model=Topic)
async def get_topic(request: Request, stream: StreamName, id: str, language: Language = None) -> JsonResponse:
    """Read a topic, with its `summary`. A merged one names its survivor in `merged_into`.

    `url` and `headline_id` are those of the document that gave the headline. `image` is that document's picture, or
    else the first among its first ten documents. `sources` has up to 100 outlets, and `names` up to 20 people,
    organisations and places. `trend` counts its documents, with a half-life of 12 hours. `headlines` comes from the
    documents in the window, so a language may have none.
    """
    return JsonResponse(await queries_of(request).topic(stream, id, language))


@router.get("/{id}/documents", response_model=Page[ListedDocument])
async def list_topic_documents(
    request: Request, stream: StreamName, id: str, limit: Limit = DEFAULT_LIMIT, after: After = None
) -> JsonResponse:
    """List a topic's documents, oldest first, without their texts."""
    return JsonResponse(await queries_of(request).topic_documents(stream, id, after, limit))
