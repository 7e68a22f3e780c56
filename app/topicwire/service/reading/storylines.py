"""Storylines as readers see them: stored totals, with the words that their main topics have now."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from topicwire.domain.storyline import Storyline
from topicwire.domain.topic import Topic
from topicwire.service.reading.leads import in_language, with_leads
from topicwire.store.errors import NotFound
from topicwire.store.redis.connection import Store
from topicwire.store.storylines import read_storyline, read_topic_ids
from topicwire.store.topics import read_topics


async def read_whole_storyline(store: Store, stream: str, storyline_id: str, language: str | None) -> Storyline:
    record = await read_storyline(store, stream, storyline_id)
    topics = [in_language(topic, language) for topic in await read_topics(store, stream, record.topic_ids)]
    if not topics:
        raise NotFound(f"stream {stream!r} has no storyline {storyline_id!r}")
    timeline = await with_leads(store, stream, [topic for topic in topics if topic.document_count])
    totals = totals_of(record.id, topics)
    if record.totals:
        totals = replace(totals, source_count=record.totals.source_count, main_topic_id=record.totals.main_topic_id)
    main = next((topic for topic in topics if topic.id == totals.main_topic_id), topics[0])
    return replace(with_words(totals, main), topics=sorted(timeline, key=_start))


def _start(topic: Topic) -> tuple[datetime, datetime]:
    """Undated documents of one batch count at the same time, but their arrivals differ."""
    return topic.first_seen, topic.first_document.published_at if topic.first_document else topic.first_seen


async def read_main_topics(store: Store, stream: str, storylines: Iterable[Storyline]) -> dict[str, Topic]:
    """By their own ids."""
    return {topic.id: topic for topic in await read_topics(store, stream, [one.main_topic_id for one in storylines])}


async def read_all_topics(store: Store, stream: str, storylines: Iterable[Storyline]) -> list[Topic]:
    return await read_topics(store, stream, await read_topic_ids(store, stream, [one.id for one in storylines]))


def with_words(totals: Storyline, main: Topic) -> Storyline:
    return replace(totals, label=main.label, headline=main.headline)


def totals_of(storyline_id: str, topics: Sequence[Topic]) -> Storyline:
    """From the topics' summaries. These cannot show which sources they share, so `source_count` is an upper bound."""
    filled = [topic for topic in topics if topic.document_count]
    shown = filled or topics
    return Storyline(
        id=storyline_id,
        status="active" if any(topic.status == "active" for topic in filled) else "archived",
        main_topic_id=min(shown, key=lambda topic: (-topic.document_count, topic.first_seen)).id,
        label="",
        headline="",
        topic_count=len(filled),
        document_count=sum(topic.document_count for topic in filled),
        source_count=sum(topic.source_count for topic in filled),
        first_seen=min(topic.first_seen for topic in shown),
        last_seen=max(topic.last_seen for topic in shown),
        trend=sum(topic.trend for topic in filled),
    )
