"""Chooses a period's main stories, and says of each what the period added."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from datetime import datetime, timedelta
from operator import attrgetter
from typing import NamedTuple

from topicwire.archive.documents import count_members, read_latest_members
from topicwire.archive.lists import TopicFilter, list_ids
from topicwire.archive.topics import read_sizes, read_topics
from topicwire.archive.view import View
from topicwire.domain.briefing import Briefing, BriefingItem
from topicwire.domain.search import FoundTopic
from topicwire.domain.stored_document import ListedDocument
from topicwire.domain.topic import Topic
from topicwire.service.errors import EmptyPeriod
from topicwire.service.reading.late_arrivals import LateArrivals, find_late_arrivals
from topicwire.service.reading.leads import MOST_LISTED, outlet_of, read_closest, report_of, summary_of, with_leads
from topicwire.service.reading.selection import DocumentFilter
from topicwire.service.service import Service
from topicwire.text.label import best_headline

_PERIOD = timedelta(days=1)
_MOST_FOUND = 1000
_ARTICLES = 5
_ALL = 2**31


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

    view: View
    since: datetime
    until: datetime | None
    late: LateArrivals

    def count(self, topic_ids: Iterable[str]) -> dict[str, int]:
        """The documents here of each of these topics that has any, and of those that only late documents bring in."""
        ids = dict.fromkeys([*topic_ids, *self.late.documents])
        counts = count_members(self.view, ids, self.since, self.until)
        return {id: count for id in ids if (count := counts.get(id, 0) + len(self.late.of(id)))}

    def coverage(self, topic_ids: Sequence[str], counts: dict[str, int]) -> list[_Coverage]:
        coverage = []
        for topic in read_topics(self.view, topic_ids):
            own = read_latest_members(self.view, topic.id, self.since, self.until, MOST_LISTED)
            late = sorted(self.late.of(topic.id), key=attrgetter("counted_at"), reverse=True)
            coverage.append(_Coverage(topic, counts[topic.id], [*own, *late][:MOST_LISTED]))
        return coverage

    def begins(self, topic: Topic) -> bool:
        if late := self.late.of(topic.id):
            return count_members(self.view, [topic.id], None, self.since) == {topic.id: len(late)}
        return topic.first_seen >= self.since


async def make_briefing(
    service: Service, stream: str, wanted: DocumentFilter, watch_id: str | None, limit: int
) -> Briefing:
    """A watch stands for its query and its `min_sources`."""
    record = await service.archive.record(stream)
    # Taken before anything is read, so that a next briefing which begins here has whatever arrives meanwhile.
    present = record.present
    watch = await service.queries.watch(stream, watch_id) if watch_id else None
    wanted = wanted.in_zone(record.settings.zone)
    since = wanted.since or _day_before(wanted.until or present)
    if wanted.until and wanted.until <= since:
        raise EmptyPeriod
    wanted = replace(wanted, since=since, q=watch.query if watch else wanted.q)
    page = None if wanted.q is None else await service.search.topics(stream, wanted, limit=_MOST_FOUND)

    def choose(view: View) -> tuple[list[_Coverage], int, list[BriefingItem]]:
        period = _Period(view, since, wanted.until, find_late_arrivals(view, record, since, wanted.until, wanted.q))
        least = watch.min_sources if watch else 0
        main, total = _most_matched(period, page.items, least, limit) if page else _most_reported(period, limit)
        return main, total, [_item(period, coverage) for coverage in main]

    main, total, items = await service.archive.read(record, choose)
    if page:
        matches = await service.search.best_in_topics(stream, wanted, [item.id for item in items])
        items = [replace(item, match=matches.get(item.id, item.match)) for item in items]
    # A replay's last documents are ahead of its clock.
    last = [] if record.is_live else [coverage.latest[0].counted_at for coverage in main]
    return Briefing(
        stream=stream,
        subject=watch.name if watch else wanted.q,
        since=since,
        until=wanted.until or max(present, since, *last),
        timezone=record.settings.timezone,
        total=total,
        is_complete=not page or (not page.next and page.progress == 1),
        items=items,
    )


def _day_before(time: datetime) -> datetime:
    try:
        return time - _PERIOD
    except OverflowError:
        raise EmptyPeriod from None


def _most_matched(
    period: _Period, found: Sequence[FoundTopic], min_sources: int, limit: int
) -> tuple[list[_Coverage], int]:
    """Not by size, or a large story that mentions the subject once would lead."""
    hits = Counter({topic.id: topic.matches for topic in found}) + period.late.hits
    sizes = read_sizes(period.view, counts := period.count(topic.id for topic in found))
    ids = [id for id in counts if hits[id] and sizes[id][0] >= min_sources]
    return period.coverage(sorted(ids, key=lambda id: -hits[id])[:limit], counts), len(ids)


def _most_reported(period: _Period, limit: int) -> tuple[list[_Coverage], int]:
    """The main stories, and the number of all. Documents are read only for those that counts alone put near the top."""
    overlapping = TopicFilter(("active", "archived"), since=period.since, until=period.until)
    counts = period.count(list_ids(period.view, "topicwire_topics", overlapping, "recent", None, _ALL))
    sizes = read_sizes(period.view, counts)
    ids = sorted(counts, key=lambda id: (min(sizes[id][0], counts[id]), counts[id], sizes[id][1]), reverse=True)
    near_top = period.coverage(ids[: 2 * limit + 10], counts)
    return sorted(near_top, key=lambda coverage: coverage.weight, reverse=True)[:limit], len(ids)


def _item(period: _Period, coverage: _Coverage) -> BriefingItem:
    (topic,) = with_leads(period.view, [coverage.topic])
    is_whole = coverage.documents == topic.document_count
    if not is_whole and all(document.id != topic.headline_id for document in coverage.latest):
        # The topic's own headline may be last week's news.
        reports = [report for report in map(report_of, coverage.latest) if report.title]
        if reports:
            best = reports[best_headline([report.title for report in reports], topic.keywords)]
            topic = replace(topic, headline=best.title, headline_id=best.id, url=best.url)
    closest = read_closest(period.view, topic.headline, coverage.latest)
    topic = replace(topic, summary=summary_of(topic.headline, closest))
    return BriefingItem(
        **{field.name: getattr(topic, field.name) for field in fields(Topic)},
        is_new=period.begins(topic),
        period_document_count=coverage.documents,
        period_source_count=coverage.sources,
        articles=list(map(report_of, closest[:_ARTICLES])),
        match=period.late.matches.get(topic.id),
    )
