"""What the API and the commands can read from a stream. Every answer is a typed value, and comes from the store."""

from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import aclosing
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self, TypeVar
from zoneinfo import ZoneInfo

from topicwire.domain.event import EventFilter, EventPage
from topicwire.domain.feed import Feed
from topicwire.domain.job import Job
from topicwire.domain.page import Page
from topicwire.domain.settings import StreamSettings
from topicwire.domain.stored_document import ListedDocument, StoredDocument
from topicwire.domain.storyline import Storyline
from topicwire.domain.stream_key import StreamKey
from topicwire.domain.topic import Topic, TopicOrder, TopicStatus
from topicwire.domain.watch import Watch
from topicwire.domain.webhook import Delivery, DeliveryOutcome, Webhook
from topicwire.service.reading.confirmed_topics import (
    ConfirmedTopic,
    TitleCache,
    read_alerted_topics,
    read_confirmed_topics,
)
from topicwire.service.reading.leads import in_language, quote_topic, with_leads
from topicwire.service.reading.search import Search
from topicwire.service.reading.selection import DocumentFilter, select_documents
from topicwire.service.reading.storylines import read_all_topics, read_main_topics, read_whole_storyline, with_words
from topicwire.service.watches.snippets import add_snippets
from topicwire.store import analyses, documents, events, feeds, jobs, storylines, streams, topics, watches, webhooks
from topicwire.store.redis.connection import Store
from topicwire.store.redis.pages import PAGE_BYTES
from topicwire.store.stream_keys import read_keys


@dataclass(frozen=True, slots=True)
class StreamSummary:
    name: str
    created_at: datetime
    clock: datetime | None
    document_count: int
    topic_count: int
    settings: StreamSettings


@dataclass(frozen=True, slots=True)
class TopicFilter:
    """`q` keeps the topics that have a matching document; `since` and `until`, those whose span overlaps theirs."""

    statuses: tuple[TopicStatus, ...]
    q: str = ""
    since: datetime | None = None
    until: datetime | None = None
    min_sources: int = 0

    def in_zone(self, zone: ZoneInfo) -> Self:
        since, until = (at and at.replace(tzinfo=at.tzinfo or zone) for at in (self.since, self.until))
        return replace(self, since=since, until=until)

    def admits(self, counted: Topic | Storyline) -> bool:
        return (
            counted.source_count >= self.min_sources
            and (self.since is None or counted.last_seen >= self.since)
            and (self.until is None or counted.first_seen < self.until)
        )


class Queries:
    """A read raises `NotFound` if the stream or the item is missing. `after` is the `next` of the page before."""

    def __init__(self, store: Store, search: Search) -> None:
        self._store = store
        self._search = search
        self._titles = TitleCache()

    async def stream(self, stream: str) -> StreamSummary:
        return _summary(await streams.read_stream(self._store, stream))

    async def streams(self, after: str | None, limit: int, is_shown: Callable[[str], bool]) -> Page[StreamSummary]:
        records, cursor = await streams.list_streams(self._store, after, limit, is_shown)
        return Page([_summary(record) for record in records], cursor)

    async def keys(self, after: str | None, limit: int) -> Page[StreamKey]:
        return _page_by_age(await read_keys(self._store), after, limit)

    async def document(self, stream: str, document_id: str) -> StoredDocument:
        return await documents.read_document(self._store, stream, document_id)

    async def export(self, stream: str, wanted: DocumentFilter | None = None) -> AsyncIterator[list[StoredDocument]]:
        """The documents received so far, a few at a time. A missing stream is reported before the first is read."""
        record = await streams.read_stream(self._store, stream)
        return await select_documents(self._store, record, wanted or DocumentFilter())

    async def topic(self, stream: str, topic_id: str, language: str | None = None) -> Topic:
        stored = await topics.read_topic(self._store, stream, topic_id)
        (topic,) = await with_leads(self._store, stream, [in_language(stored, language)])
        return replace(topic, summary=await quote_topic(self._store, stream, topic))

    async def topics(
        self,
        stream: str,
        wanted: TopicFilter,
        order: TopicOrder,
        after: str | None,
        limit: int,
        language: str | None = None,
    ) -> Page[Topic]:
        if wanted.since or wanted.until:
            wanted = wanted.in_zone((await self.stream(stream)).settings.zone)
        items: list[Topic] = []
        size = 0
        matching = await self._matching(stream, wanted)
        found = topics.scan_topics(self._store, stream, wanted.statuses, order, after, limit + 1, among=matching)
        async with aclosing(found):
            async for cursor, topic, topic_bytes in found:
                if wanted.admits(topic):
                    if len(items) == limit or size >= PAGE_BYTES:
                        return Page(await with_leads(self._store, stream, items), after)
                    items.append(in_language(topic, language))
                    after, size = cursor, size + topic_bytes
        return Page(await with_leads(self._store, stream, items), None)

    async def storyline(self, stream: str, storyline_id: str, language: str | None = None) -> Storyline:
        """With all its topics. A merged id stands for its survivor."""
        return await read_whole_storyline(self._store, stream, storyline_id, language)

    async def storylines(
        self,
        stream: str,
        wanted: TopicFilter,
        order: TopicOrder,
        after: str | None,
        limit: int,
        language: str | None = None,
    ) -> Page[Storyline]:
        """Those of two topics or more, without their topics. The query may match in any one of them."""
        wanted = wanted.in_zone((await self.stream(stream)).settings.zone)
        items: list[Storyline] = []
        matching = await self._matching(stream, wanted)
        parts = storylines.scan_totals(self._store, stream, wanted.statuses, order, after, limit + 1)
        async with aclosing(parts):
            async for part in parts:
                admitted = {cursor: totals for cursor, totals in part.items() if wanted.admits(totals)}
                if matching is not None:
                    its_topics = await read_all_topics(self._store, stream, admitted.values())
                    named = {topic.storyline_id for topic in its_topics if topic.id in matching}
                    admitted = {cursor: totals for cursor, totals in admitted.items() if totals.id in named}
                main_topics = await read_main_topics(self._store, stream, admitted.values())
                for cursor, totals in admitted.items():
                    if main := main_topics.get(totals.main_topic_id):
                        if len(items) == limit:
                            return Page(items, after)
                        items.append(with_words(totals, in_language(main, language)))
                        after = cursor
        return Page(items, None)

    async def topic_documents(self, stream: str, topic_id: str, after: str | None, limit: int) -> Page[ListedDocument]:
        """Oldest first. A merged id stands for its survivor."""
        return await documents.read_members(self._store, stream, topic_id, after, limit)

    async def topic_documents_with_text(
        self, stream: str, topic_id: str, after: str | None, limit: int, newest_first: bool
    ) -> Page[StoredDocument]:
        return await documents.read_members_with_text(self._store, stream, topic_id, after, limit, newest_first)

    async def confirmed_topics(self, stream: str, limit: int, min_sources: int | None = None) -> list[ConfirmedTopic]:
        """Newest first; with `min_sources`, all that have so many. A stream that does not exist has none."""
        return await read_confirmed_topics(self._store, stream, limit, min_sources, self._titles)

    async def alerted_topics(self, stream: str, watch: Watch, limit: int) -> list[ConfirmedTopic]:
        """Newest first."""
        return await read_alerted_topics(self._store, stream, watch, limit, self._titles)

    async def events(
        self, stream: str, types: Iterable[str], after: str | None, limit: int, watch_id: str | None = None
    ) -> EventPage:
        """Oldest first. Raises `StaleCursor`. A stream that does not exist has none."""
        page = await events.read_events(self._store, stream, after, limit, EventFilter.of(types, watch_id))
        await add_snippets(self._store, stream, page.items)
        return page

    async def watch(self, stream: str, watch_id: str) -> Watch:
        return await watches.read_watch(self._store, stream, watch_id)

    async def watches(self, stream: str, after: str | None, limit: int) -> Page[Watch]:
        return await watches.list_watches(self._store, stream, after, limit)

    async def job(self, stream: str, job_id: str) -> Job:
        return await jobs.read_job(self._store, stream, job_id)

    async def analyses(self, stream: str, after: str | None, limit: int) -> Page[Job]:
        return await analyses.list_analyses(self._store, stream, after, limit)

    async def feed(self, stream: str, feed_id: str) -> Feed:
        return (await feeds.read_feed(self._store, stream, feed_id)).feed

    async def feeds(self, stream: str, after: str | None, limit: int) -> Page[Feed]:
        return _page_by_age(await feeds.read_feeds(self._store, stream), after, limit)

    async def webhook(self, stream: str, webhook_id: str) -> Webhook:
        return (await webhooks.read_webhook(self._store, stream, webhook_id)).webhook

    async def webhooks(self, stream: str, after: str | None, limit: int) -> Page[Webhook]:
        records = await webhooks.read_webhooks(self._store, stream)
        return _page_by_age((record.webhook for record in records), after, limit)

    async def deliveries(
        self, stream: str, webhook_id: str, outcome: DeliveryOutcome | None, after: str | None, limit: int
    ) -> Page[Delivery]:
        return await webhooks.read_deliveries(self._store, stream, webhook_id, outcome, after, limit)

    async def _matching(self, stream: str, wanted: TopicFilter) -> set[str] | None:
        return await self._search.topic_ids(stream, wanted.q) if wanted.q.strip() else None


_Dated = TypeVar("_Dated", Feed, StreamKey, Webhook)


def _page_by_age(items: Iterable[_Dated], after: str | None, limit: int) -> Page[_Dated]:
    """A page of a list that is short enough to read whole, oldest first."""
    by_cursor = {f"{item.created_at:%Y%m%d%H%M%S%f}-{item.id}": item for item in items}
    cursors = sorted(cursor for cursor in by_cursor if cursor > (after or ""))
    return Page([by_cursor[cursor] for cursor in cursors[:limit]], cursors[limit - 1] if len(cursors) > limit else None)


def _summary(record: streams.StreamRecord) -> StreamSummary:
    return StreamSummary(
        record.name, record.created_at, record.clock, record.document_count, record.topic_count, record.settings
    )
