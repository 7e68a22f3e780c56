"""The entries of an Atom feed: one for each story that was announced, or for each alert of a watch.

A reader sees only what the feed lists when it polls. So the feed lists every story that has changed lately, however
long ago it was announced, and the reader's copy ends with the story's final count of sources.
"""

from collections.abc import Container, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from topicwire.archive.alerts import latest_alerts
from topicwire.archive.archive import Archive
from topicwire.archive.documents import Growth, current_topics, read_documents, read_growth
from topicwire.archive.topics import read_sizes, read_survivors, read_topics, topic_before
from topicwire.archive.view import View, batches
from topicwire.domain.event import EventType
from topicwire.domain.stored_document import StoredDocument
from topicwire.domain.topic import Report, Topic
from topicwire.domain.watch import Watch
from topicwire.service.reading.events import snippet_for
from topicwire.service.reading.leads import report_of, with_links
from topicwire.service.reading.portraits import Portrait, Portraits
from topicwire.store.confirmations import scan_announced

USUAL_ENTRIES, MOST_ENTRIES = 50, 1000
_AT_ONCE = 50


@dataclass(frozen=True, slots=True)
class EntryFilter:
    """The `count` that changed last, and all that have changed `since`.

    With `min_sources`, a topic that has so many counts as announced when it began. `among` are topics' ids.
    """

    count: int = USUAL_ENTRIES
    since: datetime | None = None
    watch: Watch | None = None
    min_sources: int | None = None
    among: Container[str] | None = None


@dataclass(frozen=True, slots=True)
class Entry:
    """`announced_id` never changes, while a merge gives `topic` another id. A watch's entry has the `match`."""

    announced_id: str
    announced_at: datetime
    updated_at: datetime
    topic: Topic
    portrait: Portrait
    follows: Topic | None
    match: Report | None
    snippet: str


class _Announcement(NamedTuple):
    id: str
    time: datetime
    topic_id: str  # as it is now
    match: str | None = None  # a document's digest


async def read_entries(archive: Archive, stream: str, wanted: EntryFilter, portraits: Portraits) -> list[Entry]:
    """The last to be announced comes first."""
    announced: dict[str, datetime] = {}
    if not wanted.watch:
        kind: EventType = "topic.created" if wanted.min_sources else "topic.confirmed"
        async with aclosing(scan_announced(archive.store, stream, kind)) as parts:
            async for part in parts:
                announced |= part
    chosen = await archive.read(stream, _choose, announced, wanted)
    parts_read = [
        await archive.read(stream, _entries, part, wanted.watch, portraits) for part in batches(chosen, _AT_ONCE)
    ]
    return [entry for part in parts_read for entry in part]


def _choose(view: View, announced: dict[str, datetime], wanted: EntryFilter) -> list[_Announcement]:
    """Of topics that have merged since, only the one that was announced first."""
    if wanted.watch:
        alerts = latest_alerts(view, wanted.watch.id, MOST_ENTRIES)
        homes = current_topics(view, [digest for _, digest in alerts])
        found = [_Announcement(f"{wanted.watch.id}/{one}", at, homes[one], one) for at, one in alerts if one in homes]
    else:
        found = [_Announcement(id, announced[id], now) for id, now in read_survivors(view, announced).items()]
    is_of_topics = not wanted.watch or wanted.watch.every == "topic"
    firsts: dict[str, _Announcement] = {}
    for one in reversed(found):
        if wanted.among is None or one.topic_id in wanted.among:
            firsts.setdefault(one.topic_id if is_of_topics else one.id, one)
    found = list(reversed(firsts.values()))
    if (wanted.min_sources or 0) > 1:
        sizes = read_sizes(view, [one.topic_id for one in found])
        found = [one for one in found if sizes[one.topic_id].sources >= (wanted.min_sources or 0)]
    growth = read_growth(view, {one.topic_id for one in found})
    found = [one for one in found if one.topic_id in growth]
    # By commits, since a merge changes a story without an arrival.
    ranked = sorted(found, key=lambda one: -growth[one.topic_id].commit) if is_of_topics else found
    times = (_updated(one, growth[one.topic_id]) if is_of_topics else one.time for one in ranked)
    recent = max((place for place, time in enumerate(times, 1) if wanted.since and time >= wanted.since), default=0)
    chosen = set(ranked[: min(max(wanted.count, recent), MOST_ENTRIES)])
    return [one for one in found if one in chosen]


def _entries(view: View, chosen: Sequence[_Announcement], watch: Watch | None, portraits: Portraits) -> list[Entry]:
    """A topic that was merged or erased since it was chosen is left to the next poll."""
    growth = read_growth(view, {one.topic_id for one in chosen})
    topics = {topic.id: topic for topic in read_topics(view, growth)}
    before = {id: topic_before(view, topic) for id, topic in topics.items()}
    earlier = {one.id: one for one in with_links(view, read_topics(view, set(filter(None, before.values()))))}
    entries = []
    for one in chosen:
        match = next(read_documents(view, [one.match], StoredDocument), None) if one.match else None
        if (topic := topics.get(one.topic_id)) is None or (one.match and not match):
            continue
        snippet = snippet_for(watch, match.title, match.text, match.detected_language) if watch and match else ""
        updated = one.time if watch and watch.every != "topic" else _updated(one, growth[topic.id])
        portrait, follows = portraits.of(view, topic, growth[topic.id]), earlier.get(before[topic.id] or "")
        report = report_of(match) if match else None
        entries.append(Entry(one.id, one.time, updated, topic, portrait, follows, report, snippet))
    return entries


def _updated(announcement: _Announcement, growth: Growth) -> datetime:
    return max(announcement.time, growth.received_at)
