"""Finding topics."""

from contextlib import aclosing
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self
from unicodedata import combining, normalize
from zoneinfo import ZoneInfo

from topicwire.domain.topic import TopicStatus
from topicwire.store.connection import Store
from topicwire.store.pages import Json, Page
from topicwire.store.streams import read_stream
from topicwire.store.topics import TopicOrder, scan_topics


@dataclass(frozen=True, slots=True)
class TopicFilter:
    """`since` and `until` keep the topics whose span overlaps theirs."""

    statuses: tuple[TopicStatus, ...]
    words: str = ""
    since: datetime | None = None
    until: datetime | None = None
    min_sources: int = 0

    def in_zone(self, zone: ZoneInfo) -> Self:
        since, until = (at and at.replace(tzinfo=at.tzinfo or zone) for at in (self.since, self.until))
        return replace(self, since=since, until=until)

    def admits(self, topic: Json) -> bool:
        return (
            topic["source_count"] >= self.min_sources
            and (self.since is None or datetime.fromisoformat(topic["last_seen"]) >= self.since)
            and (self.until is None or datetime.fromisoformat(topic["first_seen"]) < self.until)
            and (not self.words or self._is_named_in(topic))
        )

    def _is_named_in(self, topic: Json) -> bool:
        text = _plain(" ".join([topic["label"], topic["headline"], *topic["keywords"]]))
        return all(word in text for word in _plain(self.words).split())


async def find_topics(
    store: Store, stream: str, wanted: TopicFilter, order: TopicOrder, after: str | None, limit: int
) -> Page:
    if wanted.since or wanted.until:
        wanted = wanted.in_zone((await read_stream(store, stream)).settings.zone)
    items: list[Json] = []
    async with aclosing(scan_topics(store, stream, wanted.statuses, order, after, stride=limit + 1)) as topics:
        async for cursor, topic in topics:
            if wanted.admits(topic):
                if len(items) == limit:
                    return Page(items, after)
                items.append(topic)
                after = cursor
    return Page(items, None)


def _plain(text: str) -> str:
    """Without case or accents, as people type a search."""
    folded = text.casefold()
    return folded if folded.isascii() else "".join(c for c in normalize("NFKD", folded) if not combining(c))
