"""How much a period has about each of some queries."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from topicwire.domain.search import FoundTopic, MatchRule

CoverageInterval = Literal["hour", "day", "week"]

MOST_QUERIES = 10
MOST_BINS = 1000
MOST_SOURCES = 1000


@dataclass(frozen=True, slots=True)
class CoverageBin:
    """The documents of the hour, day or week that begins at `start`."""

    start: datetime
    document_count: int
    pickup_count: int


@dataclass(frozen=True, slots=True)
class CoverageSource:
    """The documents of one outlet. Those whose outlet is not known have no `source`."""

    source: str | None
    document_count: int
    pickup_count: int


@dataclass(frozen=True, slots=True, kw_only=True)
class CoverageCounts:
    """What a query finds in a period."""

    document_count: Annotated[int, Field(description="Pickups included. A search has the same `total`.")]
    pickup_count: Annotated[int, Field(description="The documents that copy another.")]
    topic_count: int
    source_count: Annotated[int, Field(description="Independent sources. One that has only pickups does not count.")]
    share: Annotated[float, Field(description="Its part of the sum of all the queries' `document_count`, from 0 to 1.")]


@dataclass(frozen=True, slots=True, kw_only=True)
class CoverageItem(CoverageCounts):
    """One query's coverage."""

    query: str
    previous: Annotated[CoverageCounts, Field(description="For the period before.")]
    bins: Annotated[list[CoverageBin], Field(description="Oldest first, empty ones too.")]
    sources: Annotated[list[CoverageSource], Field(description=f"The {MOST_SOURCES:,} that have the most documents.")]
    topics: Annotated[list[FoundTopic], Field(description="The main stories: those with the most matches.")]


@dataclass(frozen=True, slots=True, kw_only=True)
class Coverage:
    """An item for each query, in their order. The period before lasts from `previous_since` to `since`."""

    since: datetime
    until: datetime
    previous_since: datetime
    can_compare: Annotated[
        bool, Field(description="False if the stream lacks the start of the period before, so all seems to rise.")
    ]
    interval: CoverageInterval
    timezone: str
    match: MatchRule
    progress: Annotated[float, Field(description="As in a search. Under 1, the counts may be too low.")]
    items: list[CoverageItem]
