"""A period's main stories, and what one asks to get them."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationInfo, field_validator

from topicwire.domain.search import FoundDocument, MatchRule
from topicwire.domain.topic import Report, Topic

BriefingFormat = Literal["json", "markdown", "html"]

MOST_DEVELOPMENTS = 20

_Id = Annotated[str, StringConstraints(min_length=1, max_length=64)]


class BriefingParameters(BaseModel):
    """All that says what a briefing holds, but for its period. So the same can be asked again for the next period."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    watch: list[_Id] = Field(default=[], max_length=20, description="The ids of the watches whose stories it tells.")
    q: str | None = Field(default=None, description="In place of watches: the stories that this query finds.")
    match: MatchRule | None = Field(default=None, description="Default: each watch's own, and `about` for a query.")
    title: str | None = Field(default=None, max_length=200, description="Default: from the subject and the stream.")
    exclude: list[_Id] = Field(default=[], max_length=100, description="The ids of topics to leave out.")
    limit: int = Field(default=10, ge=1, le=100, description="The most stories.")

    @field_validator("q")
    @classmethod
    def _check_query(cls, q: str | None, others: ValidationInfo) -> str | None:
        if q and others.data.get("watch"):
            raise ValueError("a watch has its own query")
        return q or None


@dataclass(frozen=True, slots=True, kw_only=True)
class Development:
    """Another topic of an item's storyline. Its headline and counts come from the documents that count for it."""

    id: str
    headline: str
    url: str | None
    source: str | None
    published_at: Annotated[datetime, Field(description="The time of the document that gave the headline.")]
    is_new: bool
    document_count: int
    source_count: int
    headline_language: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class BriefingItem(Topic):
    """A storyline's main topic in the period. `headline`, `url` and `summary` come from its documents there."""

    is_new: Annotated[bool, Field(description="The topic began in the period. Otherwise it goes on.")]
    period_document_count: int
    period_source_count: int
    articles: Annotated[list[Report], Field(description="Up to five of the period, from different outlets first.")]
    match: Annotated[FoundDocument | None, Field(description="With a query or a watch: its best match.")]
    match_count: Annotated[int | None, Field(description="How many documents of the period are on the subject.")] = None
    match_source_count: int | None = None
    is_named_in_headline: Annotated[bool, Field(description="Whether `headline` names the subject.")] = False
    headline_language: str | None = None
    watch_ids: Annotated[list[str], Field(description="The watches that find it, the most fitting first.")] = field(
        default_factory=list, hash=False
    )
    developments: Annotated[
        list[Development], Field(description=f"The storyline's other topics in the period, up to {MOST_DEVELOPMENTS}.")
    ] = field(default_factory=list, hash=False)
    development_count: Annotated[int, Field(description="Of all of them, listed or not.")] = 0
    earlier: Annotated[Development | None, Field(description="A topic that led up to it, from before the period.")] = (
        None
    )


@dataclass(frozen=True, slots=True)
class BriefedWatch:
    """A watch, and how many of the period's stories it finds."""

    id: str
    name: str
    total: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Briefing:
    """`subject` is the query, or the watches' names. `total` counts all the items that the period could give."""

    stream: str
    subject: str | None
    since: datetime
    until: datetime
    timezone: str
    total: int
    is_complete: Annotated[bool, Field(description="False if the search index is behind, so that more may match.")]
    items: list[BriefingItem]
    title: str = ""
    watches: list[BriefedWatch] = field(default_factory=list)
    language: Annotated[str | None, Field(description="With a subject: that of most articles on it.")] = None
