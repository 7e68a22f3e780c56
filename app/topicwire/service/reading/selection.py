"""Which of a stream's documents a caller wants: by query and by time."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self
from zoneinfo import ZoneInfo

from topicwire.domain.stored_document import StoredDocument
from topicwire.search.matcher import Matcher
from topicwire.search.query import ids_named, parse_query
from topicwire.store.documents import scan_documents
from topicwire.store.errors import NotFound
from topicwire.store.redis.connection import Store
from topicwire.store.storylines import read_storyline
from topicwire.store.streams import StreamRecord
from topicwire.store.topics import read_family


@dataclass(frozen=True, slots=True)
class DocumentFilter:
    """`since` and `until` go by `counted_at`."""

    q: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    received_after: datetime | None = None

    def in_zone(self, zone: ZoneInfo) -> Self:
        times = (self.since, self.until, self.received_after)
        since, until, received_after = (at and at.replace(tzinfo=at.tzinfo or zone) for at in times)
        return replace(self, since=since, until=until, received_after=received_after)

    def is_in_period(self, document: StoredDocument) -> bool:
        time = document.counted_at
        return (not self.since or time >= self.since) and (not self.until or time < self.until)


async def matcher_for(store: Store, stream: StreamRecord, q: str) -> Matcher:
    """Raises `InvalidQuery`."""
    query, families = parse_query(q), {}
    for field in ids_named(query):
        with suppress(NotFound):
            if field.name == "topic":
                families[field] = await read_family(store, stream.name, field.value)
            else:
                families[field] = (await read_storyline(store, stream.name, field.value)).families
    return Matcher(query, families, stream.settings.language)


async def select_documents(
    store: Store, stream: StreamRecord, wanted: DocumentFilter
) -> AsyncIterator[list[StoredDocument]]:
    """In order of arrival, a few at a time. A bad query is reported before the first is read.

    They are matched in memory, so none is missed while the archive is behind or away.
    """
    matcher = await matcher_for(store, stream, wanted.q) if wanted.q else None
    wanted = wanted.in_zone(stream.settings.zone)

    async def pages() -> AsyncIterator[list[StoredDocument]]:
        async for page in scan_documents(store, stream.name, stream.last_arrival, wanted.received_after):
            in_period = filter(wanted.is_in_period, page)
            yield await asyncio.to_thread(list, filter(matcher.matches, in_period)) if matcher else list(in_period)

    return pages()
