"""A saved query, and what it would have announced."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from topicwire.domain.search import FoundDocument, MatchRule

WatchUnit = Literal["topic", "document"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Watch:
    """It raises `watch.matched` for `every` topic or document that matches, once the topic has `min_sources`."""

    id: str
    name: str
    query: str
    min_sources: int
    every: WatchUnit
    created_at: datetime
    # Earlier releases stored none, and announced every mention.
    match: MatchRule = "mention"
    held_back: Annotated[
        int | None, Field(description="The passing mentions since it was saved. Null if not counted in time.")
    ] = 0


@dataclass(frozen=True, slots=True)
class WatchPreview:
    """The alerts that a watch would have raised from `since` on, newest first, each as its document."""

    since: datetime
    items: list[FoundDocument]
    total: int
    is_complete: Annotated[bool, Field(description="False if there may be more than `total`.")]
    held_back: Annotated[int, Field(description="The documents that it would have held back as passing mentions.")] = 0
