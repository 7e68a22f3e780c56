"""Routes for editors, whose corrections re-clustering respects."""

from fastapi import APIRouter, Request
from pydantic import BaseModel, ConfigDict, Field, field_validator

from topicwire.api.access import WRITE
from topicwire.api.bodies import read_model
from topicwire.api.parameters import StreamName, service_of
from topicwire.api.responses import JsonResponse
from topicwire.api.schemas import body_of
from topicwire.domain.storyline import Storyline
from topicwire.domain.topic import Topic
from topicwire.service.writing import corrections
from topicwire.text.inert import inert

router = APIRouter(prefix="/v1/streams/{stream}", tags=["topics"], dependencies=[WRITE])


class MergeRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    topic_id: str = Field(description="The other topic.", examples=["5f0c2a1e9b7d3c41"])


class SplitRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    document_ids: list[str] = Field(min_length=1, description="One of the two parts.", examples=[["courier-1041"]])


class MoveRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    storyline_id: str | None = Field(description="Where to, or null to stand alone.", examples=["5f0c2a1e9b7d3c41"])


class TitleRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    title: str | None = Field(max_length=200, description="Plain text, or null to undo.", examples=["Ferry inquiry"])

    @field_validator("title")
    @classmethod
    def _on_one_line(cls, title: str | None) -> str | None:
        if title is not None and not (title := " ".join(inert(title).split())):
            raise ValueError("is blank: send null to go back to the documents' words")
        return title


class SplitAnswer(BaseModel):
    topic: Topic = Field(description="The part that kept the id.")
    new_topic: Topic


@router.post("/topics/{id}/merge", response_model=Topic, openapi_extra=body_of(MergeRequest))
async def merge_topics(request: Request, stream: StreamName, id: str) -> JsonResponse:
    """Make two topics one, and answer with it. The larger one's id survives.

    The documents that they have now stay together until another correction parts them. Sending it again changes
    nothing.
    """
    service, other = service_of(request), await read_model(request, MergeRequest)
    with service.replica(stream) as replica:
        survivor = await corrections.merge_topics(replica, id, other.topic_id)
    return JsonResponse(await service.queries.topic(stream, survivor))


@router.post("/topics/{id}/split", response_model=SplitAnswer, openapi_extra=body_of(SplitRequest))
async def split_topic(request: Request, stream: StreamName, id: str) -> JsonResponse:
    """Separate these documents from the rest of their topic. The larger part keeps the id.

    The other part keeps the id if it has documents from before the window, or if the split undoes a merge. A merge can
    be undone while all the merged topic's documents are in the window. The merged id then leads to the new topic:
    `topic.merged` is announced for it again, and `documents.moved` for any of its documents that stay.
    """
    service, part = service_of(request), await read_model(request, SplitRequest)
    with service.replica(stream) as replica:
        ids = await corrections.split_topic(replica, id, part.document_ids)
    topic, new_topic = [await service.queries.topic(stream, id) for id in ids]
    return JsonResponse({"topic": topic, "new_topic": new_topic})


@router.post("/topics/{id}/move", response_model=Topic, openapi_extra=body_of(MoveRequest))
async def move_topic(request: Request, stream: StreamName, id: str) -> JsonResponse:
    """Put a topic in another storyline, or in one of its own, and answer with it. The model never moves it again.

    It stays with that storyline, also through a merge. The topics that it left do not follow it.
    """
    service, target = service_of(request), await read_model(request, MoveRequest)
    with service.replica(stream) as replica:
        moved = await corrections.move_topic(replica, id, target.storyline_id)
    return JsonResponse(await service.queries.topic(stream, moved))


@router.post("/topics/{id}/retitle", response_model=Topic, openapi_extra=body_of(TitleRequest))
async def retitle_topic(request: Request, stream: StreamName, id: str) -> JsonResponse:
    """Give a topic a title, which is its label and its headline from now on.

    In a merge the survivor keeps its own title, or else takes the other's. In a split the title stays with the id.
    Earlier answers and events keep their words, and search does not look in titles of this kind.
    """
    service, body = service_of(request), await read_model(request, TitleRequest)
    with service.replica(stream) as replica:
        survivor = await corrections.title_topic(replica, id, body.title)
    return JsonResponse(await service.queries.topic(stream, survivor))


@router.post("/storylines/{id}/retitle", response_model=Storyline, openapi_extra=body_of(TitleRequest))
async def retitle_storyline(request: Request, stream: StreamName, id: str) -> JsonResponse:
    """Give a storyline a title, which is its label and its headline from now on. Its topics keep their own."""
    service, body = service_of(request), await read_model(request, TitleRequest)
    with service.replica(stream) as replica:
        survivor = await corrections.title_storyline(replica, id, body.title)
    return JsonResponse(await service.queries.storyline(stream, survivor))
