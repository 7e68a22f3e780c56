"""A document as a stream gives it back."""

from dataclasses import dataclass, fields
from datetime import datetime
from typing import Annotated, Any

from pydantic import Field

from topicwire.domain.assignment import Assignment, Candidate, Caveat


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

    @property
    def assignment(self) -> Assignment:
        return Assignment(**{field.name: getattr(self, field.name) for field in fields(Assignment)})


@dataclass(frozen=True, slots=True)
class StoredDocument(ListedDocument):
    """The same, with its text."""

    text: str
