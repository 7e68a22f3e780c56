"""Which of a stream's documents a caller wants: by query and by time."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self
from zoneinfo import ZoneInfo

from topicwire.archive.lists import with_merged
from topicwire.archive.storylines import read_storyline
from topicwire.archive.topics import read_family
from topicwire.archive.view import View
from topicwire.domain.stored_document import StoredDocument
from topicwire.search.matcher import Matcher
from topicwire.search.query import ids_named, parse_query
from topicwire.store.errors import NotFound


@dataclass(frozen=True, slots=True)
class DocumentFilter:
    """`since` and `until` go by `counted_at`."""

    q: str | None = None
    since: datetime | None = None
    until: datetime | None = None

    def in_zone(self, zone: ZoneInfo) -> Self:
        since, until = (at and at.replace(tzinfo=at.tzinfo or zone) for at in (self.since, self.until))
        return replace(self, since=since, until=until)

    def is_in_period(self, document: StoredDocument) -> bool:
        time = document.counted_at
        return (not self.since or time >= self.since) and (not self.until or time < self.until)


def matcher_for(view: View, q: str, language_setting: str) -> Matcher:
    """Raises `InvalidQuery`."""
    query, families = parse_query(q), {}
    for field in ids_named(query):
        with suppress(NotFound):
            if field.name == "topic":
                families[field] = read_family(view, field.value)
            else:
                families[field] = [*with_merged(view, "topicwire_topics", read_storyline(view, field.value).topic_ids)]
    return Matcher(query, families, language_setting)
