"""A running affair, as readers see it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from topicwire.domain.topic import NameCount, Topic

StorylineStatus = Literal["active", "archived"]


@dataclass(frozen=True, slots=True)
class Storyline:
    """The topics of one running affair. It is active while any of them is."""

    id: str
    status: StorylineStatus
    main_topic_id: Annotated[str, Field(description="Its largest topic, which gives the label and the headline.")]
    label: str
    headline: str
    topic_count: int
    document_count: int
    source_count: int
    first_seen: datetime
    last_seen: datetime
    trend: float
    topics: Annotated[list[Topic] | None, Field(description="Oldest first. Null in a list of storylines.")] = field(
        default=None, hash=False
    )
    image: Annotated[str | None, Field(description="The URL of its main topic's picture.")] = None
    names: list[NameCount] = field(default_factory=list, hash=False)
    title: Annotated[str | None, Field(description="An editor's. It is then also the label and the headline.")] = None
