"""A story, as readers see it."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal

TopicStatus = Literal["active", "archived", "merged"]
TopicOrder = Literal["trending", "recent", "size"]

TREND_HALF_LIFE_SECONDS = 12 * 3600


@dataclass(frozen=True, slots=True)
class TimelineBin:
    """How many documents fell in the hour or day that begins at `start`."""

    start: datetime
    count: int


@dataclass(frozen=True, slots=True)
class SourceCount:
    """How many of a topic's documents, copies aside, an outlet gave."""

    source: str
    count: int


@dataclass(frozen=True, slots=True)
class NameCount:
    """A person, an organisation or a place, and how many of the documents that were read for names have it."""

    name: str
    count: int


@dataclass(frozen=True, slots=True)
class Report:
    """A document, as a list names it. `title` has no markup. `published_at` is its `counted_at`."""

    id: str
    title: str
    source: str | None
    url: str | None
    published_at: datetime


@dataclass(frozen=True, slots=True)
class Quotation:
    """A sentence of a document, word for word."""

    text: str
    document_id: str
    source: str | None
    url: str | None


@dataclass(frozen=True, slots=True)
class LanguageCount:
    """How many of a topic's documents were read in a language."""

    language: str
    count: int


@dataclass(frozen=True, slots=True)
class Headline:
    """A topic's headline in one language, and the document that it is from."""

    text: str
    document_id: str


@dataclass(frozen=True, slots=True)
class Topic:
    """A summary of the documents on one story. `headlines` has one for each language, if there are several."""

    id: str
    status: TopicStatus
    merged_into: str | None
    label: str
    keywords: list[str]
    headline: str
    document_count: int
    source_count: int
    first_seen: datetime
    last_seen: datetime
    trend: float
    timeline: list[TimelineBin]
    sources: list[SourceCount] = field(default_factory=list, hash=False)
    # The document that gave the headline.
    headline_id: str | None = None
    # The service reads these from the documents, which a `Detector` does not keep. Lists have no `summary`.
    url: str | None = None
    first_document: Report | None = None
    summary: list[Quotation] | None = field(default=None, compare=False)
    languages: list[LanguageCount] = field(default_factory=list, hash=False)
    headlines: dict[str, Headline] = field(default_factory=dict, hash=False)
    storyline_id: str = ""
    # Read from the documents, commonest first, and never stored.
    names: list[NameCount] = field(default_factory=list, hash=False)

    # The URL of a picture from its documents. Like `url`, only the service has it.
    image: str | None = None
    # An editor's. While there is one, it is also the label and the headline.
    title: str | None = None

    def __post_init__(self) -> None:
        if not self.storyline_id:
            object.__setattr__(self, "storyline_id", self.id)


def under_title(topic: Topic, title: str | None) -> Topic:
    """An editor's title takes the place of the words from its documents, in every language."""
    if not (title and topic.document_count):
        return replace(topic, title=None) if topic.title else topic
    return replace(topic, title=title, label=title, headline=title, headlines={})


def trend_at(heat: float, clock: float) -> float:
    """A topic's documents, each halved for every half-life that it lies behind the stream clock.

    `heat` is log2 of the sum of 2 ** (time / half-life) over the documents. It orders topics as their
    trend does, whatever the clock says, so it can be stored and indexed.

    >>> trend_at(heat=1.0, clock=TREND_HALF_LIFE_SECONDS)  # two documents at time 0
    1.0
    """
    return float(2.0 ** min(heat - clock / TREND_HALF_LIFE_SECONDS, 64.0))
