"""A period's main stories."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from topicwire.domain.search import FoundDocument
from topicwire.domain.topic import Report, Topic

BriefingFormat = Literal["json", "markdown", "html"]


@dataclass(frozen=True, slots=True, kw_only=True)
class BriefingItem(Topic):
    """A topic whose `headline`, `url` and `summary` come from its documents of the period."""

    is_new: Annotated[bool, Field(description="It began in the period. Otherwise it goes on.")]
    period_document_count: int
    period_source_count: int
    articles: Annotated[list[Report], Field(description="Up to five of the period, from different outlets first.")]
    match: Annotated[FoundDocument | None, Field(description="With a query or a watch: its best match.")]


@dataclass(frozen=True, slots=True, kw_only=True)
class Briefing:
    """`subject` is the watch's name or the query. `total` counts all the period's stories."""

    stream: str
    subject: str | None
    since: datetime
    until: datetime
    timezone: str
    total: int
    is_complete: Annotated[bool, Field(description="False if a search could not weigh every story that matches.")]
    items: list[BriefingItem]
