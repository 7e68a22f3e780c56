"""The shapes of requests and answers, for the OpenAPI document. Tests hold the real answers to them."""

from datetime import datetime
from typing import Annotated, Generic, TypeVar

from pydantic import AfterValidator, BaseModel, Field

from topicwire.api.problems import MEDIA_TYPE
from topicwire.api.responses import Json
from topicwire.domain.document import Document, mended
from topicwire.domain.event import Event
from topicwire.domain.receipt import Receipt
from topicwire.domain.settings import StreamSettings

T = TypeVar("T")
# A query in a body is stored, and JSON can carry half of a character.
QueryText = Annotated[str, AfterValidator(mended)]


class Problem(BaseModel):
    """An RFC 9457 problem document."""

    type: str = Field(examples=["about:blank"])
    title: str = Field(examples=["Unprocessable Entity"])
    status: int = Field(examples=[422])
    code: str = Field(description="Stable, for programs.", examples=["invalid_document"])
    field: str | None = Field(description="The field, parameter or header at fault.", examples=["title"])
    detail: str = Field(examples=["title: a document needs a title or a text"])


class Rejection(BaseModel):
    error: Problem


class BatchAnswer(BaseModel):
    items: list[Receipt | Rejection] = Field(description="In the order of the request.")


class Stream(StreamSettings):
    """A stream's settings and counts."""

    name: str
    created_at: datetime
    clock: datetime | None = Field(description="The time that the stream's documents have reached.")
    document_count: int
    topic_count: int = Field(description="Active and archived.")


class Page(BaseModel, Generic[T]):
    items: list[T]
    next: str | None = Field(description="Send it as `after` for the next page. Null on the last.")


class EventPage(BaseModel):
    items: list[Event]
    next: str = Field(description="Send it as `after`, now or later, for the events that follow.")


class Health(BaseModel):
    status: str = Field(examples=["ok"])


_PROBLEM = {"description": "A problem document.", "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}}}
PROBLEMS: dict[int | str, Json] = {"4XX": _PROBLEM, "5XX": _PROBLEM}

_EXAMPLES = [
    {
        "id": "courier-1041",
        "title": "Ferry runs aground off Skarvik",
        "text": "A car ferry with 212 people on board ran aground off Skarvik on Monday morning.",
        "published_at": "2026-03-02T08:15:00Z",
        "source": "Coastal Courier",
    },
    {"title": "Tugs reach the ferry aground off Skarvik", "published_at": "2026-03-02T09:40:00Z"},
]


def _body(content: Json) -> Json:
    return {"requestBody": {"required": True, "content": content}}


def body_of(model: type[BaseModel]) -> Json:
    return _body({"application/json": {"schema": model.model_json_schema()}})


DOCUMENT_BODY = _body({"application/json": {"schema": Document.model_json_schema(), "example": _EXAMPLES[0]}})
BATCH_BODY = _body(
    {
        "application/json": {"schema": {"type": "array", "items": Document.model_json_schema()}, "example": _EXAMPLES},
        "application/x-ndjson": {
            "schema": {"type": "string"},
            "example": '{"title": "Ferry runs aground off Skarvik"}\n{"title": "Bakers strike in Lindau"}\n',
        },
    }
)
SETTINGS_BODY = _body(
    {"application/json": {"schema": StreamSettings.model_json_schema(), "example": {"confirm_sources": 3}}}
)
