"""Routes that read storylines."""

from typing import Annotated

from fastapi import APIRouter, Query, Request

from topicwire.api.access import READ
from topicwire.api.parameters import DEFAULT_LIMIT, After, Limit, StreamName, queries_of
from topicwire.api.responses import JsonResponse
from topicwire.api.routes.topics import Language, Wanted
from topicwire.api.schemas import Page
from topicwire.domain.storyline import Storyline
from topicwire.domain.topic import TopicOrder

router = APIRouter(prefix="/v1/streams/{stream}/storylines", tags=["storylines"], dependencies=[READ])

MostTopics = Annotated[
    int | None, Query(ge=0, description="Lists only so many topics, the largest. The counts stay those of them all.")
]


@router.get("", response_model=Page[Storyline])
async def list_storylines(
    request: Request,
    stream: StreamName,
    wanted: Wanted,
    sort: TopicOrder = "trending",
    limit: Limit = DEFAULT_LIMIT,
    after: After = None,
    language: Language = None,
) -> JsonResponse:
    """List the storylines of two topics or more: the most trending, the most recent or the largest first."""
    return JsonResponse(await queries_of(request).storylines(stream, wanted, sort, after, limit, language))


@router.get("/{id}", response_model=Storyline)
async def get_storyline(
    request: Request, stream: StreamName, id: str, language: Language = None, limit: MostTopics = None
) -> JsonResponse:
    """Read a storyline, with its `topics` oldest first. A merged id gives its survivor.

    The id of a storyline that had only one topic goes on following that topic. When two topics merge, the survivor is
    in the storyline that has more topics, unless an editor has moved one of the two. A part that splits off starts in
    its topic's storyline.
    """
    return JsonResponse(await queries_of(request).storyline(stream, id, language, limit))
