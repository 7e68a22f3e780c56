"""Chooses a period's main stories, and says of each what the period added."""

from collections.abc import Sequence
from contextlib import aclosing, suppress
from dataclasses import fields, replace
from datetime import datetime, timedelta
from typing import NamedTuple

from topicwire.domain.briefing import Briefing, BriefingItem
from topicwire.domain.search import FoundDocument
from topicwire.domain.stored_document import ListedDocument
from topicwire.domain.topic import Topic
from topicwire.service.errors import EmptyPeriod
from topicwire.service.leads import MOST_LISTED, outlet_of, read_closest, report_of, summary_of, with_leads
from topicwire.service.selection import DocumentFilter
from topicwire.service.service import Service
from topicwire.store.connection import Store
from topicwire.store.documents import count_members, read_latest_members
from topicwire.store.errors import NotFound
from topicwire.store.streams import read_stream
from topicwire.store.topics import scan_topics
from topicwire.text.label import best_headline

_PERIOD = timedelta(days=1)
_MOST_FOUND = 1000
_ARTICLES = 5
_STRIDE = 256


class _Coverage(NamedTuple):
    """What a period has of a topic. `latest` are its last documents there."""

    topic: Topic
    documents: int
    latest: list[ListedDocument]

    @property
    def sources(self) -> int:
        if self.documents == self.topic.document_count:
            return self.topic.source_count
        outlets = {outlet_of(document) for document in self.latest if not document.duplicate_of}
        return max(min(len(outlets), self.topic.source_count), 1)

    @property
    def weight(self) -> tuple[int, int, int]:
        """With one source, the story that it wrote most about leads, and then the one that it has followed longest."""
        copies = sum(document.duplicate_of is not None for document in self.latest)
        return self.sources, self.documents - copies, self.topic.document_count - copies


async def make_briefing(
    service: Service, stream: str, wanted: DocumentFilter, watch_id: str | None, limit: int
) -> Briefing:
    """A watch stands for its query and its `min_sources`."""
    store = service.store
    record = await read_stream(store, stream)
    watch = await service.queries.watch(stream, watch_id) if watch_id else None
    wanted = wanted.in_zone(record.settings.zone)
    since = wanted.since or _day_before(wanted.until or record.present)
    if wanted.until and wanted.until <= since:
        raise EmptyPeriod
    wanted = replace(wanted, since=since, q=watch.query if watch else wanted.q)
    matches: dict[str, FoundDocument] = {}
    if wanted.q is None:
        main, total = await _most_reported(store, stream, since, wanted.until, limit)
        is_complete = True
    else:
        page = await service.search.topics(stream, wanted, limit=_MOST_FOUND)
        found = [topic for topic in page.items if not watch or topic.source_count >= watch.min_sources]
        # Not by size, or a large story that mentions the subject once would lead.
        topics = sorted(found, key=lambda topic: -topic.matches)[:limit]
        counts = await count_members(store, stream, [topic.id for topic in topics], since, wanted.until)
        main = await _coverage_of(store, stream, list(zip(topics, counts, strict=True)), since, wanted.until)
        matches = await service.search.best_in_topics(stream, wanted, [topic.id for topic in topics])
        total, is_complete = len(found), not page.next and page.progress == 1
    items = [await _item(store, stream, coverage, since, matches.get(coverage.topic.id)) for coverage in main]
    return Briefing(
        stream=stream,
        subject=watch.name if watch else wanted.q,
        since=since,
        until=wanted.until or max(record.present, since, *(coverage.latest[0].time for coverage in main)),
        timezone=record.settings.timezone,
        total=total,
        is_complete=is_complete,
        items=items,
    )


def _day_before(time: datetime) -> datetime:
    try:
        return time - _PERIOD
    except OverflowError:
        raise EmptyPeriod from None


async def _most_reported(
    store: Store, stream: str, since: datetime, until: datetime | None, limit: int
) -> tuple[list[_Coverage], int]:
    """The main stories, and the number of all. Documents are read only for those that counts alone put near the top."""
    topics = []
    async with aclosing(scan_topics(store, stream, ("active", "archived"), "recent", None, _STRIDE)) as recent:
        async for _, topic, _ in recent:
            if topic.last_seen < since:
                break
            if until is None or topic.first_seen < until:
                topics.append(topic)
    counts = await count_members(store, stream, [topic.id for topic in topics], since, until)
    counted = [(topic, count) for topic, count in zip(topics, counts, strict=True) if count]
    counted.sort(key=lambda pair: (min(pair[0].source_count, pair[1]), pair[1], pair[0].document_count), reverse=True)
    near_top = await _coverage_of(store, stream, counted[: 2 * limit + 10], since, until)
    return sorted(near_top, key=lambda coverage: coverage.weight, reverse=True)[:limit], len(counted)


async def _coverage_of(
    store: Store, stream: str, counted: Sequence[tuple[Topic, int]], since: datetime, until: datetime | None
) -> list[_Coverage]:
    coverage = []
    for topic, count in counted:
        with suppress(NotFound):  # Its retention has just ended.
            if latest := await read_latest_members(store, stream, topic.id, since, until, MOST_LISTED):
                coverage.append(_Coverage(topic, count, latest))
    return coverage


async def _item(
    store: Store, stream: str, coverage: _Coverage, since: datetime, match: FoundDocument | None
) -> BriefingItem:
    (topic,) = await with_leads(store, stream, [coverage.topic])
    is_whole = coverage.documents == topic.document_count
    if not is_whole and all(document.id != topic.headline_id for document in coverage.latest):
        # The topic's own headline may be last week's news.
        reports = [report for report in map(report_of, coverage.latest) if report.title]
        if reports:
            best = reports[best_headline([report.title for report in reports], topic.keywords)]
            topic = replace(topic, headline=best.title, headline_id=best.id, url=best.url)
    closest = await read_closest(store, stream, topic.headline, coverage.latest)
    topic = replace(topic, summary=await summary_of(topic.headline, closest))
    return BriefingItem(
        **{field.name: getattr(topic, field.name) for field in fields(Topic)},
        is_new=topic.first_seen >= since,
        period_document_count=coverage.documents,
        period_source_count=coverage.sources,
        articles=list(map(report_of, closest[:_ARTICLES])),
        match=match,
    )
