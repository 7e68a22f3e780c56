"""The documents that came too late for the briefing of their own time, and so belong in the next."""

import asyncio
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from topicwire.domain.search import FoundDocument
from topicwire.domain.stored_document import ListedDocument
from topicwire.search.matcher import Matcher
from topicwire.service.reading.search import found_document
from topicwire.service.reading.selection import matcher_for
from topicwire.store.documents import read_placed, scan_late, scan_listed
from topicwire.store.redis.connection import Store
from topicwire.store.streams import StreamRecord


@dataclass(slots=True)
class LateArrivals:
    """All by topic. With a query, `hits` counts the documents that match, and `matches` has the first."""

    documents: dict[str, list[ListedDocument]] = field(default_factory=dict)
    hits: Counter[str] = field(default_factory=Counter)
    matches: dict[str, FoundDocument] = field(default_factory=dict)

    def of(self, topic_id: str) -> list[ListedDocument]:
        return self.documents.get(topic_id, [])


async def find_late_arrivals(
    store: Store, stream: StreamRecord, since: datetime, until: datetime | None, q: str | None
) -> LateArrivals:
    """Those that arrived in a period with a time before it. What is older than the window is history, and not news."""
    late = LateArrivals()
    # No briefing can have ended before the stream began.
    if stream.last_arrival is None or not stream.created_at < since <= stream.last_arrival:
        return late
    matcher = await matcher_for(store, stream, q) if q else None
    earliest = since - timedelta(days=stream.settings.window_days)
    async for digests in scan_late(store, stream.name, since, until or stream.last_arrival, earliest):
        async for part in scan_listed(store, stream.name, digests):
            for document in part:
                late.documents.setdefault(document.current_topic_id or "", []).append(document)
        if matcher:
            await _note_matches(store, stream.name, digests, matcher, late)
    return late


async def _note_matches(store: Store, stream: str, digests: list[str], matcher: Matcher, late: LateArrivals) -> None:
    async for part in read_placed(store, stream, digests):
        documents = (placed.document for placed in part.values() if placed)
        for document in await asyncio.to_thread(list, filter(matcher.matches, documents)):
            late.hits[topic_id := document.current_topic_id or ""] += 1
            if topic_id not in late.matches:
                late.matches[topic_id] = await asyncio.to_thread(found_document, document, matcher)
