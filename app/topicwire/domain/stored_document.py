"""A document as a stream gives it back."""

from dataclasses import KW_ONLY, dataclass, fields
from datetime import datetime
from typing import Annotated, Any

from pydantic import Field

from topicwire.domain.assignment import Assignment, Candidate, Caveat

CountedAt = Annotated[
    datetime, Field(description="The time that periods go by: its date, or its arrival if the date will not do.")
]


@dataclass(frozen=True, slots=True)
class ListedDocument:
    """A document's fields, its assignment, and where it is now."""

    id: str
    title: str
    published_at: datetime | None
    source: str | None
    url: str | None
    language: str | None
    metadata: Any
    received_at: datetime
    topic_id: str | None
    is_new: bool
    novelty: float
    candidates: list[Candidate]
    model: str
    label: str | None
    duplicate_of: str | None
    warnings: list[Caveat]
    current_topic_id: Annotated[str | None, Field(description="Where merges and splits have put it.")]
    _: KW_ONLY
    counted_at: CountedAt
    detected_language: Annotated[
        str | None, Field(description="The language that it was read in. Null if release 0.1.0 stored it.")
    ] = None
    feed_id: Annotated[str | None, Field(description="The feed that brought it, if any.")] = None
    author: str | None = None
    image: Annotated[str | None, Field(description="The URL of its picture.")] = None
    storyline_id: str | None = None
    current_storyline_id: Annotated[str | None, Field(description="The storyline of its current topic.")] = None

    @property
    def assignment(self) -> Assignment:
        return Assignment(**{field.name: getattr(self, field.name) for field in fields(Assignment)})


@dataclass(frozen=True, slots=True)
class StoredDocument(ListedDocument):
    """The same, with its text."""

    text: str
