"""Which of a stream's documents a caller wants: by query and by time."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self
from zoneinfo import ZoneInfo

from topicwire.archive.index import Selection
from topicwire.archive.lists import with_merged
from topicwire.archive.setup import feeds_in_folder
from topicwire.archive.storylines import read_storyline
from topicwire.archive.topics import read_family
from topicwire.archive.view import View
from topicwire.domain.search import MatchRule
from topicwire.domain.settings import StreamSettings
from topicwire.search.conditions import Condition, condition_in_all
from topicwire.search.matcher import Matcher
from topicwire.search.outlets import with_aliases
from topicwire.search.query import And, Not, Query, ids_named, parse_query
from topicwire.store.errors import NotFound
from topicwire.text.language import DEFAULT_LANGUAGE


@dataclass(frozen=True, slots=True)
class DocumentFilter:
    """`since` and `until` go by `counted_at`. The last three fields are only for a search.

    With `only_passing`, it selects the mentions that `match` leaves out. It keeps to `within` whatever `q` says, and
    then needs no `q`.
    """

    q: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    match: MatchRule = "mention"
    only_passing: bool = False
    received_since: datetime | None = None
    within: "Query | None" = None

    def in_zone(self, zone: ZoneInfo) -> Self:
        since, until = (at and at.replace(tzinfo=at.tzinfo or zone) for at in (self.since, self.until))
        return replace(self, since=since, until=until)

    def in_seconds(self) -> tuple[float, float]:
        return self.since.timestamp() if self.since else -math.inf, self.until.timestamp() if self.until else math.inf


def matcher_for(view: View, q: str, settings: StreamSettings, within: "Query | None" = None) -> Matcher:
    """Raises `InvalidQuery`."""
    asked = parse_query(q) if within is None else And((parse_query(q), within)) if q else within
    query, families = with_aliases(asked, settings.source_aliases), {}
    for field in ids_named(query):
        with suppress(NotFound):
            if field.name == "topic":
                families[field] = read_family(view, field.value)
            elif field.name == "folder":
                families[field] = feeds_in_folder(view, field.value)
            else:
                families[field] = [*with_merged(view, "topicwire_topics", read_storyline(view, field.value).topic_ids)]
    return Matcher(query, families, settings.language)


def selection_of(view: View, matcher: Matcher, wanted: DocumentFilter) -> Selection:
    languages = view.stream.languages.split() or [DEFAULT_LANGUAGE]

    def condition_for(language: str) -> Condition:
        if wanted.only_passing:
            return And((matcher.condition(language), Not(matcher.condition(language, wanted.match))))
        return matcher.condition(language, wanted.match)

    received_since = wanted.received_since.timestamp() if wanted.received_since else -math.inf
    return Selection(condition_in_all(languages, condition_for), *wanted.in_seconds(), received_since)
