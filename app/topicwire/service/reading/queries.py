"""What the API and the commands can read from a stream. Every answer is a typed value."""

from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TypeVar

from topicwire.archive.archive import Archive
from topicwire.archive.documents import read_document
from topicwire.archive.exports import Line
from topicwire.archive.lists import TopicFilter as TopicFilter
from topicwire.archive.titles import read_titles
from topicwire.domain.event import EventFilter, EventPage
from topicwire.domain.feed import Feed
from topicwire.domain.job import Job
from topicwire.domain.page import Page
from topicwire.domain.schedule import Schedule
from topicwire.domain.settings import StreamSettings
from topicwire.domain.stored_document import ListedDocument, StoredDocument
from topicwire.domain.storyline import Storyline
from topicwire.domain.stream_key import StreamKey
from topicwire.domain.topic import Topic, TopicOrder
from topicwire.domain.watch import Watch
from topicwire.domain.webhook import Webhook
from topicwire.search.query import parse_query
from topicwire.service.reading.alerts import Alerts, read_alerts
from topicwire.service.reading.entries import Entry, EntryFilter, read_entries
from topicwire.service.reading.events import read_page
from topicwire.service.reading.exports import export_lines
from topicwire.service.reading.pictures import read_picture
from topicwire.service.reading.portraits import Portraits
from topicwire.service.reading.search import Search
from topicwire.service.reading.selection import DocumentFilter
from topicwire.service.reading.storylines import list_storylines, read_whole_storyline
from topicwire.service.reading.topics import Original, list_members, list_originals, list_topics, read_whole_topic
from topicwire.store import analyses, feeds, jobs, streams, watches, webhooks
from topicwire.store.errors import ArchiveUnavailable, NotFound
from topicwire.store.stream_keys import read_keys
from topicwire.store.streams import StreamRecord


@dataclass(frozen=True, slots=True)
class StreamSummary:
    name: str
    created_at: datetime
    clock: datetime | None
    document_count: int
    topic_count: int
    settings: StreamSettings


class Queries:
    """A read raises `NotFound` if the stream or the item is missing. `after` is the `next` of the page before."""

    def __init__(self, archive: Archive, search: Search) -> None:
        self._archive, self._store = archive, archive.store
        self._search = search
        self._portraits = Portraits()

    async def stream(self, stream: str) -> StreamSummary:
        return _summary(await self._counted(await self._archive.record(stream)))

    async def streams(self, after: str | None, limit: int, is_shown: Callable[[str], bool]) -> Page[StreamSummary]:
        records, cursor = await streams.list_streams(self._store, after, limit, is_shown)
        return Page([_summary(await self._counted(record)) for record in records], cursor)

    async def keys(self, after: str | None, limit: int) -> Page[StreamKey]:
        return page_by_age(await read_keys(self._store), after, limit)

    async def document(self, stream: str, document_id: str) -> StoredDocument:
        return await self._archive.read(stream, read_document, document_id)

    async def export(
        self, stream: str, wanted: DocumentFilter | None = None, after: str | None = None
    ) -> AsyncIterator[list[Line]]:
        """A few lines at a time. A missing stream is reported before the first is read."""
        return await export_lines(self._archive, await self._archive.record(stream), wanted or DocumentFilter(), after)

    async def topic(self, stream: str, topic_id: str, language: str | None = None) -> Topic:
        return await self._archive.read(stream, read_whole_topic, topic_id, language)

    async def topics(
        self,
        stream: str,
        wanted: TopicFilter,
        order: TopicOrder,
        after: str | None,
        limit: int,
        language: str | None = None,
    ) -> Page[Topic]:
        record, matching = await self._archive.record(stream), await self._matching(stream, wanted)
        wanted = wanted.in_zone(record.settings.zone)
        return await self._archive.read(record, list_topics, wanted, order, after, limit, language, matching)

    async def storyline(
        self, stream: str, storyline_id: str, language: str | None = None, limit: int | None = None
    ) -> Storyline:
        """With all its topics, or the largest. A merged id stands for its survivor."""
        return await self._archive.read(stream, read_whole_storyline, storyline_id, language, limit)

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
        record, matching = await self._archive.record(stream), await self._matching(stream, wanted)
        wanted = wanted.in_zone(record.settings.zone)
        return await self._archive.read(record, list_storylines, wanted, order, after, limit, language, matching)

    async def topic_documents(self, stream: str, topic_id: str, after: str | None, limit: int) -> Page[ListedDocument]:
        """Oldest first. A merged id stands for its survivor."""
        return await self._archive.read(stream, list_members, topic_id, after, limit)

    async def topic_originals(
        self, stream: str, topic_id: str, after: str | None, limit: int, newest_first: bool
    ) -> Page[Original]:
        return await self._archive.read(stream, list_originals, topic_id, after, limit, newest_first)

    async def storyline_titles(self, stream: str, ids: list[str]) -> dict[str, str]:
        """By id, for those that an editor has given one."""
        return await self._archive.read(stream, read_titles, ids)

    async def picture_url(self, stream: str, topic_id: str) -> str | None:
        return await self._archive.read(stream, read_picture, topic_id)

    async def entries(self, stream: str, wanted: EntryFilter, q: str = "") -> list[Entry]:
        """For an Atom feed. A stream that does not exist has none."""
        try:
            if q.strip():
                parse_query(q)
                wanted = replace(wanted, among=await self._search.topic_ids(stream, q))
            return await read_entries(self._archive, stream, wanted, self._portraits)
        except NotFound:
            return []

    async def events(
        self, stream: str, types: Iterable[str], after: str | None, limit: int, watch_id: str | None = None
    ) -> EventPage:
        """Oldest first. Raises `StaleCursor`. A stream that does not exist has none."""
        return await read_page(self._archive, stream, after, limit, EventFilter.of(types, watch_id))

    async def watch(self, stream: str, watch_id: str) -> Watch:
        return await watches.read_watch(self._store, stream, watch_id)

    async def alerts(self, stream: str, watch_id: str, offset: int, limit: int) -> Alerts:
        record, watch = await self._archive.record(stream), await self.watch(stream, watch_id)
        return await self._archive.read(record, read_alerts, watch, record.settings, offset, limit)

    async def watches(self, stream: str, after: str | None, limit: int) -> Page[Watch]:
        return await watches.list_watches(self._store, stream, after, limit)

    async def job(self, stream: str, job_id: str) -> Job:
        return await jobs.read_job(self._store, stream, job_id)

    async def analyses(self, stream: str, after: str | None, limit: int) -> Page[Job]:
        return await analyses.list_analyses(self._store, stream, after, limit)

    async def feed(self, stream: str, feed_id: str) -> Feed:
        return (await feeds.read_feed(self._store, stream, feed_id)).feed

    async def feeds(self, stream: str, after: str | None, limit: int) -> Page[Feed]:
        return page_by_age(await feeds.read_feeds(self._store, stream), after, limit)

    async def webhook(self, stream: str, webhook_id: str) -> Webhook:
        return (await webhooks.read_webhook(self._store, stream, webhook_id)).webhook

    async def webhooks(self, stream: str, after: str | None, limit: int) -> Page[Webhook]:
        records = await webhooks.read_webhooks(self._store, stream)
        return page_by_age((record.webhook for record in records), after, limit)

    async def _counted(self, record: StreamRecord) -> StreamRecord:
        """The database counts the topics. While it is away, its last count stands."""
        if record.is_stored:
            return record
        with suppress(ArchiveUnavailable, NotFound):
            count = await self._archive.read_in_haste(record.name, lambda view: view.stream.topics)
            return replace(record, topic_count=count)
        return record

    async def _matching(self, stream: str, wanted: TopicFilter) -> set[str] | None:
        return await self._search.topic_ids(stream, wanted.q) if wanted.q.strip() else None


_Dated = TypeVar("_Dated", Feed, Schedule, StreamKey, Webhook)


def page_by_age(items: Iterable[_Dated], after: str | None, limit: int) -> Page[_Dated]:
    """A page of a list that is short enough to read whole, oldest first."""
    by_cursor = {f"{item.created_at:%Y%m%d%H%M%S%f}-{item.id}": item for item in items}
    cursors = sorted(cursor for cursor in by_cursor if cursor > (after or ""))
    return Page([by_cursor[cursor] for cursor in cursors[:limit]], cursors[limit - 1] if len(cursors) > limit else None)


def _summary(record: StreamRecord) -> StreamSummary:
    return StreamSummary(
        record.name, record.created_at, record.clock, record.document_count, record.topic_count, record.settings
    )
