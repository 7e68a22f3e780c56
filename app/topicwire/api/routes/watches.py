"""Routes for a stream's saved queries."""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from topicwire.api.access import READ, WRITE
from topicwire.api.bodies import read_model
from topicwire.api.parameters import DEFAULT_LIMIT, After, Limit, Moment, StreamName, offset_of, queries_of, service_of
from topicwire.api.responses import JsonResponse
from topicwire.api.schemas import Page, QueryText, body_of
from topicwire.domain.search import FoundDocument, MatchRule, SearchPage
from topicwire.domain.watch import Watch, WatchPreview, WatchUnit
from topicwire.service.watches import held_back, management

router = APIRouter(prefix="/v1/streams/{stream}/watches", tags=["watches"])

_MOST_SOURCES = 1000
_Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=management.LONGEST_NAME)]
_Query = Annotated[QueryText, Field(description="As for search.", examples=['"Nordlys Line" OR title:ferry'])]


class _Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    min_sources: int = Field(default=1, ge=1, le=_MOST_SOURCES, description="A match waits until its topic has these.")
    every: WatchUnit = Field(default="topic", description="One event for each topic, or for each document but copies.")
    match: MatchRule = Field(default="about", description="`about` holds back what only mentions the query's subject.")


class WatchRequest(_Settings):
    query: _Query
    name: _Name = Field(default="", description="Default: the query.", examples=["Nordlys"])


class WatchChanges(_Settings):
    """Only the fields named are changed."""

    query: _Query = ""
    name: _Name = ""


@router.post("", dependencies=[WRITE], status_code=201, response_model=Watch, openapi_extra=body_of(WatchRequest))
async def add_watch(request: Request, stream: StreamName) -> JsonResponse:
    """Have `watch.matched` raised for what a query finds from now on. Creates the stream if need be."""
    wanted = await read_model(request, WatchRequest)
    watch = await management.create_watch(service_of(request), stream, wanted.model_dump())
    return JsonResponse(watch, 201, {"Location": f"/v1/streams/{stream}/watches/{watch.id}"})


@router.get("", dependencies=[READ], response_model=Page[Watch])
async def list_watches(
    request: Request, stream: StreamName, limit: Limit = DEFAULT_LIMIT, after: After = None
) -> JsonResponse:
    """List watches, oldest first."""
    page = await queries_of(request).watches(stream, after, limit)
    return JsonResponse(replace(page, items=await held_back.with_counts(service_of(request), stream, page.items)))


@router.get("/preview", dependencies=[READ], response_model=WatchPreview)
async def preview_watch(
    request: Request,
    stream: StreamName,
    query: Annotated[str, Query(description="As for search.")],
    min_sources: Annotated[int, Query(ge=1, le=_MOST_SOURCES)] = 1,
    every: WatchUnit = "topic",
    match: MatchRule = "about",
    since: Annotated[Moment | None, Query(description="Default: a week ago, by the stream's clock.")] = None,
    limit: Annotated[int, Query(ge=1, le=100, description="The most items to return.")] = 20,
) -> JsonResponse:
    """What such a watch would have matched. Nothing is saved.

    It is a search, with the topics as they are now. It weighs 500 topics or documents at most.
    """
    service = service_of(request)
    return JsonResponse(await management.preview_watch(service, stream, query, min_sources, every, match, since, limit))


@router.get("/{id}", dependencies=[READ], response_model=Watch)
async def get_watch(request: Request, stream: StreamName, id: str) -> JsonResponse:
    """Read a watch."""
    return await _answer(request, stream, await queries_of(request).watch(stream, id))


@router.get("/{id}/held-back", dependencies=[READ], response_model=SearchPage[FoundDocument])
async def list_held_back(
    request: Request, stream: StreamName, id: str, limit: Limit = 20, after: After = None
) -> JsonResponse:
    """List the documents that raised no alert because they only mention the watch's subject, newest first."""
    watch = await queries_of(request).watch(stream, id)
    return JsonResponse(await held_back.read_page(service_of(request), stream, watch, offset_of(after), limit))


@router.patch("/{id}", dependencies=[WRITE], response_model=Watch, openapi_extra=body_of(WatchChanges))
async def change_watch(request: Request, stream: StreamName, id: str) -> JsonResponse:
    """Change the fields named. Stories that it has announced are not announced again.

    Matches of an old query stop waiting for sources. Lowering `min_sources` raises the waiting matches of active topics
    at once.
    """
    changes = (await read_model(request, WatchChanges)).model_dump(exclude_unset=True)
    return await _answer(request, stream, await management.change_watch(service_of(request), stream, id, changes))


@router.delete("/{id}", dependencies=[WRITE], status_code=204)
async def delete_watch(request: Request, stream: StreamName, id: str) -> Response:
    """Delete a watch. Its past events stay."""
    await management.remove_watch(service_of(request), stream, id)
    return Response(status_code=204)


async def _answer(request: Request, stream: str, watch: Watch) -> JsonResponse:
    (counted,) = await held_back.with_counts(service_of(request), stream, [watch])
    return JsonResponse(counted)
