"""Chooses a period's main stories, and says of each what the period added."""

from collections import Counter
from collections.abc import Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass, fields, replace
from datetime import datetime, timedelta
from operator import attrgetter
from typing import NamedTuple

from topicwire.domain.briefing import Briefing, BriefingItem
from topicwire.domain.search import FoundDocument
from topicwire.domain.stored_document import ListedDocument
from topicwire.domain.topic import Topic
from topicwire.service.errors import EmptyPeriod
from topicwire.service.reading.late_arrivals import LateArrivals, find_late_arrivals
from topicwire.service.reading.leads import MOST_LISTED, outlet_of, read_closest, report_of, summary_of, with_leads
from topicwire.service.reading.selection import DocumentFilter
from topicwire.service.service import Service
from topicwire.store.documents import count_members, read_latest_members
from topicwire.store.errors import NotFound
from topicwire.store.redis.connection import Store
from topicwire.store.streams import read_stream
from topicwire.store.topics import read_topics, scan_topics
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


@dataclass(frozen=True, slots=True)
class _Period:
    """A stream's documents between two times, and those that came too late for the period before."""

    store: Store
    stream: str
    since: datetime
    until: datetime | None
    late: LateArrivals

    async def late_topics(self, known: Sequence[Topic]) -> list[Topic]:
        """Those that only late documents bring into the period."""
        return await read_topics(self.store, self.stream, self.late.documents.keys() - {topic.id for topic in known})

    async def count(self, topics: Sequence[Topic]) -> list[tuple[Topic, int]]:
        """Those that have documents here, and how many."""
        counts = await count_members(self.store, self.stream, [topic.id for topic in topics], self.since, self.until)
        counted = ((topic, count + len(self.late.of(topic.id))) for topic, count in zip(topics, counts, strict=True))
        return [(topic, count) for topic, count in counted if count]

    async def coverage(self, counted: Sequence[tuple[Topic, int]]) -> list[_Coverage]:
        coverage = []
        for topic, count in counted:
            with suppress(NotFound):  # Its retention has just ended.
                own = await read_latest_members(self.store, self.stream, topic.id, self.since, self.until, MOST_LISTED)
                late = sorted(self.late.of(topic.id), key=attrgetter("counted_at"), reverse=True)
                if latest := [*own, *late][:MOST_LISTED]:
                    coverage.append(_Coverage(topic, count, latest))
        return coverage

    async def begins(self, topic: Topic) -> bool:
        if late := self.late.of(topic.id):
            return await count_members(self.store, self.stream, [topic.id], None, self.since) == [len(late)]
        return topic.first_seen >= self.since


async def make_briefing(
    service: Service, stream: str, wanted: DocumentFilter, watch_id: str | None, limit: int
) -> Briefing:
    """A watch stands for its query and its `min_sources`."""
    store = service.store
    record = await read_stream(store, stream)
    # Taken before anything is read, so that a next briefing which begins here has whatever arrives meanwhile.
    present = record.present
    watch = await service.queries.watch(stream, watch_id) if watch_id else None
    wanted = wanted.in_zone(record.settings.zone)
    since = wanted.since or _day_before(wanted.until or present)
    if wanted.until and wanted.until <= since:
        raise EmptyPeriod
    wanted = replace(wanted, since=since, q=watch.query if watch else wanted.q)
    late = await find_late_arrivals(store, record, since, wanted.until, wanted.q)
    period = _Period(store, stream, since, wanted.until, late)
    matches: dict[str, FoundDocument] = {}
    if wanted.q is None:
        main, total = await _most_reported(period, limit)
        is_complete = True
    else:
        page = await service.search.topics(stream, wanted, limit=_MOST_FOUND)
        hits = Counter({topic.id: topic.matches for topic in page.items}) + late.hits
        found = [topic for topic in [*page.items, *await period.late_topics(page.items)] if hits[topic.id]]
        counted = await period.count([topic for topic in found if not watch or topic.source_count >= watch.min_sources])
        # Not by size, or a large story that mentions the subject once would lead.
        main = await period.coverage(sorted(counted, key=lambda pair: -hits[pair[0].id])[:limit])
        matches = late.matches | await service.search.best_in_topics(stream, wanted, [one.topic.id for one in main])
        total, is_complete = len(counted), not page.next and page.progress == 1
    items = [await _item(period, coverage, matches.get(coverage.topic.id)) for coverage in main]
    # A replay's last documents are ahead of its clock.
    last = [] if record.is_live else [coverage.latest[0].counted_at for coverage in main]
    return Briefing(
        stream=stream,
        subject=watch.name if watch else wanted.q,
        since=since,
        until=wanted.until or max(present, since, *last),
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


async def _most_reported(period: _Period, limit: int) -> tuple[list[_Coverage], int]:
    """The main stories, and the number of all. Documents are read only for those that counts alone put near the top."""
    topics = []
    scan = scan_topics(period.store, period.stream, ("active", "archived"), "recent", None, _STRIDE)
    async with aclosing(scan) as recent:
        async for _, topic, _ in recent:
            if topic.last_seen < period.since:
                break
            if period.until is None or topic.first_seen < period.until:
                topics.append(topic)
    counted = await period.count([*topics, *await period.late_topics(topics)])
    counted.sort(key=lambda pair: (min(pair[0].source_count, pair[1]), pair[1], pair[0].document_count), reverse=True)
    near_top = await period.coverage(counted[: 2 * limit + 10])
    return sorted(near_top, key=lambda coverage: coverage.weight, reverse=True)[:limit], len(counted)


async def _item(period: _Period, coverage: _Coverage, match: FoundDocument | None) -> BriefingItem:
    store, stream = period.store, period.stream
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
        is_new=await period.begins(topic),
        period_document_count=coverage.documents,
        period_source_count=coverage.sources,
        articles=list(map(report_of, closest[:_ARTICLES])),
        match=match,
    )
