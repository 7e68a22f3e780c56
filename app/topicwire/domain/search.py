"""What a search gives back."""

from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import Field

from topicwire.domain.stored_document import CountedAt
from topicwire.domain.topic import Topic

SearchOrder = Literal["relevance", "recent", "oldest"]
# `about`: the document is about what the query names. `mention`: any match.
MatchRule = Literal["about", "mention"]
Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class FoundDocument:
    """A document that matches, with the passage that shows why."""

    id: str
    title: str
    source: str | None
    url: str | None
    published_at: datetime | None
    received_at: datetime
    detected_language: str | None
    feed_id: str | None
    duplicate_of: str | None
    current_topic_id: str | None
    snippet: Annotated[str, Field(description="Plain text, never markup.")]
    highlights: Annotated[
        list[tuple[int, int]], Field(description="Where each match starts and ends in `snippet`, in code points.")
    ]
    current_storyline_id: str | None = None
    _: KW_ONLY
    metadata: Annotated[Any, Field(description="As it was posted.")] = field(default=None, hash=False)
    counted_at: CountedAt
    author: str | None = None
    image: str | None = None
    is_about: Annotated[bool, Field(description="False if it mentions what the query names only in passing.")] = True


@dataclass(frozen=True, slots=True, kw_only=True)
class FoundTopic(Topic):
    """A topic, and how many of its documents match."""

    matches: int


@dataclass(frozen=True, slots=True)
class SearchPage(Generic[Item]):
    """One page of what was found."""

    items: list[Item]
    next: str | None
    total: int
    progress: Annotated[
        float, Field(description="1 if the archive is up to date. Otherwise about the share of the stream that it has.")
    ]
