"""What a stream announces, and which of it a reader gets."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, Self, get_args

EventType = Literal[
    "topic.created",
    "topic.confirmed",
    "topic.merged",
    "topic.split",
    "documents.moved",
    "topic.archived",
    "topic.reactivated",
    "storyline.changed",
    "recluster.finished",
    "analysis.finished",
    "tune.finished",
    "document.updated",
    "document.added",
    "watch.matched",
]

# These can come with every post, which would flood a reader who asked for nothing in particular.
_ONLY_WHEN_NAMED: frozenset[EventType] = frozenset({"document.added", "document.updated", "storyline.changed"})


@dataclass(frozen=True, slots=True)
class Notice:
    """A change as the detector reports it, before a stream's log gives it an id and a time."""

    type: EventType
    data: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Event:
    """An entry in a stream's log. `id` is an opaque cursor."""

    id: str
    type: EventType
    timestamp: datetime
    stream: str
    data: dict[str, Any]


@dataclass(frozen=True, slots=True, eq=False)
class EventPage:
    """`next` is the cursor to read on from. It may be past the last item, if unwanted events follow that."""

    items: list[Event]
    next: str
    reaches_end: bool


@dataclass(frozen=True, slots=True)
class EventFilter:
    """The events that a page, a subscriber or a webhook gets. `watch_id` keeps out other watches' alerts."""

    types: frozenset[str]
    watch_id: str = ""

    @classmethod
    def of(cls, named: Iterable[str], watch_id: str | None = None) -> Self:
        """The filter for a reader's `types`, which may be empty. One who names only a watch gets only its alerts.

        >>> ["document.updated" in EventFilter.of(named).types for named in ([], ["document.updated"])]
        [False, True]
        """
        usual = frozenset({"watch.matched"}) if watch_id else ANY_EVENT.types - _ONLY_WHEN_NAMED
        return cls(frozenset(named) or usual, watch_id or "")


ANY_EVENT = EventFilter(frozenset(get_args(EventType)))
