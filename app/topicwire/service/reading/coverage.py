"""Counts what some queries find, in a period and in the one before it.

Each query asks the index once, for both periods. No document is read, but for one of each source, to learn its name.
"""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from heapq import nlargest
from itertools import islice
from typing import NamedTuple

from topicwire.archive.documents import read_headings
from topicwire.archive.index import Hit, find_hits
from topicwire.archive.topics import count_begun, read_newest_time
from topicwire.archive.view import View
from topicwire.domain.coverage import (
    MOST_BINS,
    MOST_SOURCES,
    Coverage,
    CoverageBin,
    CoverageCounts,
    CoverageInterval,
    CoverageItem,
    CoverageSource,
)
from topicwire.domain.document import Document
from topicwire.domain.search import MatchRule
from topicwire.domain.settings import LONGEST_SOURCE
from topicwire.service.errors import EmptyPeriod, InvalidPeriod
from topicwire.service.reading.bins import bin_starts, start_of_period_before
from topicwire.service.reading.search import fields_of, found_topics
from topicwire.service.reading.selection import DocumentFilter, matcher_for, selection_of
from topicwire.service.reading.sources import count_sources, number_outlets
from topicwire.service.service import Service
from topicwire.store.streams import StreamRecord
from topicwire.text.source import credit_of

_PERIOD = timedelta(days=7)
# A steady stream that began with the period before has a seventh of a period's topics by the end of the leeway.
_TOPICS_FOR_EACH_EARLY_ONE = 20
_ENOUGH_EARLY_TOPICS = 10_000


class _Period(NamedTuple):
    previous_since: datetime
    since: datetime
    until: datetime
    starts: list[datetime]


class _Source(NamedTuple):
    """A credit's key, and its name as a document spells it."""

    key: str
    name: str


@dataclass(slots=True)
class _Tally:
    """One query's hits in one period. A key of `bins` or `credits` also says whether they are copies."""

    bins: Counter[tuple[int, bool]] = field(default_factory=Counter)
    credits: Counter[tuple[int, bool]] = field(default_factory=Counter)
    topics: Counter[str | None] = field(default_factory=Counter)


async def measure_coverage(
    service: Service,
    stream: str,
    queries: Sequence[str],
    *,
    since: datetime | None = None,
    until: datetime | None = None,
    interval: CoverageInterval = "day",
    match: MatchRule = "about",
    limit: int = 5,
) -> Coverage:
    """`limit` is the most topics of an item."""
    record = await service.archive.record(stream)
    wanted = DocumentFilter(None, since, until, match).in_zone(record.settings.zone)
    newest = None if until else await service.archive.read(record, read_newest_time)
    period = _period_of(record, wanted, newest, interval)
    both = replace(wanted, since=period.previous_since, until=period.until)

    def measure(view: View, progress: float) -> Coverage:
        examples: dict[int, int] = {}
        selections = (selection_of(view, matcher_for(view, q, record.settings), both) for q in queries)
        tallies = [_tally(find_hits(view, selection), period, examples) for selection in selections]
        sources, aliases = _read_sources(view, examples), record.settings.source_aliases
        earlier, later = (_counts(column, sources, aliases) for column in zip(*tallies, strict=True))
        items = [
            CoverageItem(
                **fields_of(counts, CoverageCounts),
                query=q,
                previous=previous,
                bins=_bins(tally, period.starts),
                sources=outlets[:MOST_SOURCES],
                topics=found_topics(view, _main_topics(tally, limit)),
            )
            for q, (_, tally), (previous, _), (counts, outlets) in zip(queries, tallies, earlier, later, strict=True)
        ]
        return Coverage(
            since=period.since,
            until=period.until,
            previous_since=period.previous_since,
            can_compare=_reaches_back(view, period),
            interval=interval,
            timezone=record.settings.timezone,
            match=match,
            progress=progress,
            items=items,
        )

    return await service.search.read(record, queries, measure)


def _period_of(
    stream: StreamRecord, wanted: DocumentFilter, newest: float | None, interval: CoverageInterval
) -> _Period:
    """A replay's last documents are ahead of its clock. So a period without an end lasts until after the newest."""
    zone, present = stream.settings.zone, stream.present.timestamp()
    try:
        since = wanted.since or (wanted.until or _next_second(present)).astimezone(zone) - _PERIOD
        until = wanted.until or _next_second(max(present, since.timestamp(), newest or present))
        since, until = since.astimezone(UTC), until.astimezone(UTC)
        if until <= since:
            raise EmptyPeriod
        starts = list(islice(bin_starts(since, until, interval, zone), MOST_BINS + 1))
        if len(starts) > MOST_BINS:
            advice = "choose a shorter period or a longer interval"
            raise InvalidPeriod("interval", f"the period has over {MOST_BINS:,} {interval}s: {advice}")
        return _Period(start_of_period_before(since, until, zone), since, until, starts)
    except (OverflowError, ValueError):
        raise InvalidPeriod("since", "this period and the one before must lie within the years 1 to 9999") from None


def _reaches_back(view: View, period: _Period) -> bool:
    """Whether the stream had begun by the start of the period before, or a little later. Stray old items do not count.

    A stream's first document seldom comes at the very start of a period, so it may miss a seventh, or a day at most.
    """
    leeway = min(timedelta(days=1), (period.since - period.previous_since) / 7)
    early = count_begun(view, -math.inf, (period.previous_since + leeway).timestamp(), _ENOUGH_EARLY_TOPICS)
    too_many, times = _TOPICS_FOR_EACH_EARLY_ONE * early, (period.since.timestamp(), period.until.timestamp())
    return early == _ENOUGH_EARLY_TOPICS or count_begun(view, *times, too_many) < too_many


def _next_second(time: float) -> datetime:
    return datetime.fromtimestamp(math.floor(time) + 1, UTC)


def _tally(hits: Iterable[Hit], period: _Period, examples: dict[int, int]) -> tuple[_Tally, _Tally]:
    """The period before, and the period. `examples` gets the position of each credit's first document."""
    before, now = _Tally(), _Tally()
    since, starts = period.since.timestamp(), [start.timestamp() for start in period.starts]
    for position, time, topic_id, credit, is_copy in hits:
        tally = now if time >= since else before
        tally.bins[bisect_right(starts, time) - 1, is_copy] += 1
        tally.credits[credit, is_copy] += 1
        tally.topics[topic_id] += 1
        if position <= examples.get(credit, position):
            examples[credit] = position
    return before, now


def _read_sources(view: View, examples: Mapping[int, int]) -> dict[int, _Source]:
    sources = {}
    for its_hash, heading in zip(examples, read_headings(view, list(examples.values())), strict=True):
        credit = credit_of(Document.model_construct(source=heading.source, url=heading.url))
        name = (heading.source or "").strip()[:LONGEST_SOURCE] if credit.name else credit.host
        sources[its_hash] = _Source(credit.key, name)
    return sources


def _counts(
    tallies: Sequence[_Tally], sources: Mapping[int, _Source], aliases: Mapping[str, str]
) -> Iterator[tuple[CoverageCounts, list[CoverageSource]]]:
    """For each query of one period: its counts, and its outlets."""
    total = sum(tally.bins.total() for tally in tallies)
    for tally in tallies:
        documents, originals = Counter[_Source](), Counter[str]()
        for (credit, is_copy), count in tally.credits.items():
            documents[sources[credit]] += count
            originals[sources[credit].key] += 0 if is_copy else count
        numbers = number_outlets(originals, aliases)
        counts = CoverageCounts(
            document_count=documents.total(),
            pickup_count=documents.total() - originals.total(),
            topic_count=len(tally.topics.keys() - {None}),
            source_count=count_sources(originals, numbers),
            share=documents.total() / (total or 1),
        )
        yield counts, _outlets(documents, originals, numbers)


def _outlets(documents: Counter[_Source], originals: Counter[str], numbers: Mapping[str, int]) -> list[CoverageSource]:
    """The largest comes first. An outlet goes by the name that most of its documents give."""
    outlets: dict[int | None, CoverageSource] = {}
    for (key, name), count in sorted(documents.items(), key=lambda pair: (-pair[1], pair[0])):
        number = numbers.get(key)
        own = outlets.get(number) or CoverageSource(None if number is None else name, 0, 0)
        pickups = count - originals[key]
        outlets[number] = CoverageSource(own.source, own.document_count + count, own.pickup_count + pickups)
    return sorted(outlets.values(), key=lambda outlet: (-outlet.document_count, outlet.pickup_count))


def _bins(tally: _Tally, starts: Sequence[datetime]) -> list[CoverageBin]:
    return [
        CoverageBin(start, tally.bins[place, False] + tally.bins[place, True], tally.bins[place, True])
        for place, start in enumerate(starts)
    ]


def _main_topics(tally: _Tally, limit: int) -> dict[str, int]:
    return {id: count for count, id in nlargest(limit, ((count, id) for id, count in tally.topics.items() if id))}
