"""Storylines as readers see them: stored totals, with the words that their main topics have now."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from topicwire.archive.lists import TopicFilter, list_ids
from topicwire.archive.storylines import largest_topic_ids, read_storyline, read_totals, storylines_of
from topicwire.archive.titles import read_titles
from topicwire.archive.topics import read_topics
from topicwire.archive.view import View
from topicwire.domain.page import Page
from topicwire.domain.storyline import Storyline
from topicwire.domain.topic import Topic, TopicOrder
from topicwire.service.reading.leads import in_language, with_leads, with_names
from topicwire.service.reading.pictures import read_pictures
from topicwire.text.wording import MOST_TOPICS, names_over


def read_whole_storyline(view: View, storyline_id: str, language: str | None, limit: int | None) -> Storyline:
    """With `limit`, only the largest topics are listed: most of the time goes to the names of each listed topic."""
    record = read_storyline(view, storyline_id)
    topics = [in_language(topic, language) for topic in read_topics(view, record.topic_ids)]
    largest = sorted((topic for topic in topics if topic.document_count), key=_by_size)
    timeline = with_leads(view, largest[:limit])
    totals = replace(totals_of(record.id, topics), title=read_titles(view, [record.id]).get(record.id))
    if record.totals:
        totals = replace(totals, source_count=record.totals.source_count, main_topic_id=record.totals.main_topic_id)
    main = next((topic for topic in topics if topic.id == totals.main_topic_id), topics[0])
    image = read_pictures(view, [main]).get(main.id)
    return replace(_named(view, with_words(totals, main)), topics=sorted(timeline, key=_start), image=image)


def _by_size(topic: Topic) -> tuple[int, datetime]:
    return -topic.document_count, topic.first_seen


def _start(topic: Topic) -> tuple[datetime, datetime, str]:
    """Undated documents of one batch count at the same time, but their arrivals differ."""
    arrived = topic.first_document.published_at if topic.first_document else topic.first_seen
    return topic.first_seen, arrived, topic.id


def read_main_topics(view: View, storylines: Iterable[Storyline]) -> dict[str, Topic]:
    """By their own ids."""
    return {topic.id: topic for topic in read_topics(view, [one.main_topic_id for one in storylines])}


def list_storylines(
    view: View,
    wanted: TopicFilter,
    order: TopicOrder,
    after: str | None,
    limit: int,
    language: str | None,
    topic_ids: Iterable[str] | None,
) -> Page[Storyline]:
    """Those of two topics or more, without their topics. With `topic_ids`, those that have one of them."""
    among = None if topic_ids is None else storylines_of(view, topic_ids)
    cursors = list_ids(view, "topicwire_storylines", wanted, order, after, limit + 1, among)
    totals = read_totals(view, ids := list(cursors)[:limit])
    main_topics = read_main_topics(view, totals.values())
    mains = ((totals[id], main_topics.get(totals[id].main_topic_id)) for id in ids)
    items = [with_words(one, in_language(main, language)) for one, main in mains if main]
    pictures = read_pictures(view, [in_language(main, language) for main in main_topics.values()])
    items = [replace(_named(view, one), image=pictures.get(one.main_topic_id)) for one in items]
    return Page(items, cursors[ids[-1]] if len(cursors) > limit else None)


def _named(view: View, storyline: Storyline) -> Storyline:
    largest = read_topics(view, largest_topic_ids(view, storyline.id, MOST_TOPICS))
    return replace(storyline, names=names_over([with_names(view, topic) for topic in largest]))


def with_words(totals: Storyline, main: Topic) -> Storyline:
    return replace(totals, label=totals.title or main.label, headline=totals.title or main.headline)


def totals_of(storyline_id: str, topics: Sequence[Topic]) -> Storyline:
    """From the topics' summaries. These cannot show which sources they share, so `source_count` is an upper bound."""
    filled = [topic for topic in topics if topic.document_count]
    shown = filled or topics
    return Storyline(
        id=storyline_id,
        status="active" if any(topic.status == "active" for topic in filled) else "archived",
        main_topic_id=min(shown, key=_by_size).id,
        label="",
        headline="",
        topic_count=len(filled),
        document_count=sum(topic.document_count for topic in filled),
        source_count=sum(topic.source_count for topic in filled),
        first_seen=min(topic.first_seen for topic in shown),
        last_seen=max(topic.last_seen for topic in shown),
        trend=sum(topic.trend for topic in filled),
    )
