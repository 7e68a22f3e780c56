"""Topics as readers see them."""

from collections.abc import Iterable
from dataclasses import replace

from topicwire.archive.documents import Kind, read_members
from topicwire.archive.lists import TopicFilter, list_ids
from topicwire.archive.topics import read_records, read_topic, survivor_of
from topicwire.archive.view import View
from topicwire.domain.page import Page
from topicwire.domain.topic import Topic, TopicOrder
from topicwire.service.reading.leads import in_language, quote_topic, with_leads
from topicwire.store.redis.pages import PAGE_BYTES


def read_whole_topic(view: View, topic_id: str, language: str | None) -> Topic:
    (topic,) = with_leads(view, [in_language(read_topic(view, topic_id), language)])
    return replace(topic, summary=quote_topic(view, topic))


def list_topics(
    view: View,
    wanted: TopicFilter,
    order: TopicOrder,
    after: str | None,
    limit: int,
    language: str | None,
    among: Iterable[str] | None,
) -> Page[Topic]:
    cursors = list_ids(view, "topicwire_topics", wanted, order, after, limit + 1, among)
    items, size = list[Topic](), 0
    for record in read_records(view, list(cursors)[:limit]):
        items.append(in_language(record.topic, language))
        if (size := size + record.size) >= PAGE_BYTES:
            break
    return Page(with_leads(view, items), cursors[items[-1].id] if len(items) < len(cursors) else None)


def list_members(
    view: View, topic_id: str, kind: type[Kind], after: str | None, limit: int, newest_first: bool
) -> Page[Kind]:
    return read_members(view, survivor_of(view, topic_id), kind, after, limit, newest_first)
