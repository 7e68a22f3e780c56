"""The stories of a briefing's period: all of them, or those on a subject.

A period has the documents whose time is in it. It also has the *late* ones, which arrived in it with an earlier time,
since the briefing before could not have them. So briefings of consecutive periods miss nothing.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from topicwire.archive.documents import count_members, late_members, latest_positions, read_documents
from topicwire.archive.index import Hit, find_hits
from topicwire.archive.lists import TopicFilter, list_ids
from topicwire.archive.topics import Size, read_sizes
from topicwire.archive.view import View
from topicwire.domain.search import MatchRule
from topicwire.domain.stored_document import ListedDocument
from topicwire.domain.topic import Topic
from topicwire.search.matcher import Matcher
from topicwire.search.snippets import snippet_of
from topicwire.service.reading.leads import MOST_LISTED
from topicwire.service.reading.selection import DocumentFilter, matcher_for, selection_of
from topicwire.service.reading.sources import count_sources_of
from topicwire.store.streams import StreamRecord
from topicwire.text.language import DEFAULT_LANGUAGE

_ALL = 2**31
_LONGEST_TITLE = 1000
# A title names its actor at its start: "Nordlys orders ferries", but "Ten gifts that you can buy on Nordlys ferries".
_START_OF_A_TITLE = 0.25
_WEIGHT_IF_NAMED_LATE, _WEIGHT_IF_UNNAMED = 0.7, 0.5


class Subject(NamedTuple):
    """A query, or a watch."""

    name: str
    query: str
    match: MatchRule
    min_sources: int = 0
    watch_id: str | None = None


def names_subject(matcher: Matcher, text: str, language: str) -> bool:
    return bool(snippet_of("", text, language, matcher.condition(language)).highlights)


class Title(NamedTuple):
    """A document's, with the start and end of each word in it that names the subject."""

    text: str
    language: str
    names: Sequence[tuple[int, int]]

    @property
    def weight(self) -> float:
        if not self.names:
            return _WEIGHT_IF_UNNAMED
        return 1 if self.names[0][0] <= _START_OF_A_TITLE * len(self.text) else _WEIGHT_IF_NAMED_LATE

    @property
    def without_subject(self) -> str:
        text = self.text
        for start, end in reversed(self.names):
            text = f"{text[:start]} {text[end:]}"
        return text


@dataclass(frozen=True)
class Story:
    """What a period has of one topic. With a subject, only the documents on that subject count: its `hits`.

    `share` says what part they are of all its documents in the period.
    """

    period: "Period"
    topic_id: str
    size: Size
    document_count: int
    hits: Sequence[Hit] = ()
    matcher: Matcher | None = None
    is_in_passing: bool = False
    share: float = 1

    @property
    def most_sources(self) -> int:
        """A bound for which no document need be read."""
        return min(self.size.sources, self.document_count)

    @property
    def tie_breaker(self) -> int:
        """The larger topic leads. With a subject it is the one that has fewer documents on other things."""
        return self.document_count - self.size.documents if self.hits else self.size.documents

    @cached_property
    def source_count(self) -> int:
        return count_sources_of(self.documents, self.period.settings.source_aliases)

    @cached_property
    def languages(self) -> dict[str, str]:
        """By the ids of its documents."""
        return {one.id: one.detected_language or DEFAULT_LANGUAGE for one in self.documents}

    @cached_property
    def titles(self) -> list[Title]:
        """Only with a subject."""
        if not self.matcher:
            return []
        titles = []
        for document in self.documents:
            language = self.languages[document.id]
            shown = snippet_of("", document.title[:_LONGEST_TITLE], language, self.matcher.condition(language))
            titles.append(Title(shown.text, language, shown.highlights))
        return titles

    @property
    def is_named_in_a_title(self) -> bool:
        return any(title.names for title in self.titles)

    @cached_property
    def focus(self) -> float:
        """How much the story is the subject's own, up to 1. A rival's launch is not, though many reports name both."""
        return math.sqrt(self.share) * sum(title.weight for title in self.titles) / (len(self.titles) or 1)

    @cached_property
    def documents(self) -> list[ListedDocument]:
        """The last of those that count, newest first."""
        if not self.hits:
            return self.period.latest_of(self.topic_id)
        newest = sorted(self.hits, key=attrgetter("time", "position"), reverse=True)[:MOST_LISTED]
        return list(read_documents(self.period.view, [hit.position for hit in newest], ListedDocument))


class Period:
    """One view of a stream between two times, without the topics that are `excluded`."""

    def __init__(
        self, view: View, stream: StreamRecord, since: datetime, until: datetime | None, excluded: Collection[str]
    ) -> None:
        self.view, self.settings = view, stream.settings
        self.since, self.until, self.excluded = since, until, excluded
        # Positions by topic, newest first.
        self._late: dict[str, list[int]] = {}
        self._earliest = since
        # No briefing can have ended before the stream began.
        if stream.last_arrival and stream.created_at < since <= stream.last_arrival:
            # What is older than the window is history, and not news.
            self._earliest = since - timedelta(days=stream.settings.window_days)
            self._late = late_members(view, since, until or stream.last_arrival, self._earliest)

    def all_stories(self) -> list[Story]:
        overlapping = TopicFilter(("active", "archived"), since=self.since, until=self.until)
        ids = dict.fromkeys([*list_ids(self.view, "topicwire_topics", overlapping, "recent", None, _ALL), *self._late])
        counts = self.count(id for id in ids if id not in self.excluded)
        sizes = read_sizes(self.view, counts)
        return [Story(self, id, sizes[id], count) for id, count in counts.items()]

    def stories_on(self, subject: Subject) -> list[Story]:
        """Where a topic has documents about the subject, its passing mentions do not count."""
        matcher = matcher_for(self.view, subject.query, self.settings)
        about = self._hits_by_topic(matcher, "about")
        hits = self._hits_by_topic(matcher, "mention") | about if subject.match == "mention" else about
        sizes = read_sizes(self.view, hits.keys() - set(self.excluded))
        counts = self.count(id for id, size in sizes.items() if size.documents > len(hits[id]))
        shares = {id: min(len(hits[id]) / count, 1) for id, count in counts.items()}
        return [
            Story(self, id, size, len(hits[id]), hits[id], matcher, id not in about, shares.get(id, 1))
            for id, size in sizes.items()
            if size.sources >= subject.min_sources
        ]

    def count(self, topic_ids: Iterable[str]) -> dict[str, int]:
        """The documents here of each of these topics that has any."""
        counts = count_members(self.view, ids := list(topic_ids), self.since, self.until)
        return {id: count for id in ids if (count := counts.get(id, 0) + len(self._late.get(id, ())))}

    def latest_of(self, topic_id: str) -> list[ListedDocument]:
        """A topic's last documents here, newest first."""
        own = latest_positions(self.view, topic_id, self.since, self.until, MOST_LISTED)
        return list(read_documents(self.view, [*own, *self._late.get(topic_id, ())][:MOST_LISTED], ListedDocument))

    def begins(self, topic: Topic) -> bool:
        if late := self._late.get(topic.id):
            return count_members(self.view, [topic.id], None, self.since) == {topic.id: len(late)}
        return topic.first_seen >= self.since

    def _hits_by_topic(self, matcher: Matcher, match: MatchRule) -> dict[str, list[Hit]]:
        by_topic = defaultdict(list)
        for hit in self._hits(matcher, match):
            if hit.topic_id:
                by_topic[hit.topic_id].append(hit)
        return by_topic

    def _hits(self, matcher: Matcher, match: MatchRule) -> Iterator[Hit]:
        late, since = {position for own in self._late.values() for position in own}, self.since.timestamp()
        wanted = DocumentFilter(None, self._earliest if late else self.since, self.until, match)
        hits = find_hits(self.view, selection_of(self.view, matcher, wanted))
        return (hit for hit in hits if hit.time >= since or hit.position in late)
