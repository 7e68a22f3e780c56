"""Topics as readers see them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from topicwire.archive.documents import copy_positions, read_documents, read_members
from topicwire.archive.lists import TopicFilter, list_ids
from topicwire.archive.topics import read_records, read_topic, survivor_of
from topicwire.archive.view import View
from topicwire.domain.page import Page
from topicwire.domain.stored_document import ListedDocument, StoredDocument
from topicwire.domain.topic import Topic, TopicOrder
from topicwire.service.reading.leads import in_language, quote_topic, with_leads
from topicwire.store.redis.pages import PAGE_BYTES

_MOST_COPIES = 100


@dataclass(frozen=True, slots=True)
class Original:
    """A document, and the first of its copies in its topic. If the original is elsewhere, its first copy stands in."""

    document: StoredDocument
    copies: list[ListedDocument]
    copy_count: int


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


def list_members(view: View, topic_id: str, after: str | None, limit: int) -> Page[ListedDocument]:
    return read_members(view, survivor_of(view, topic_id), ListedDocument, after, limit)


def list_originals(view: View, topic_id: str, after: str | None, limit: int, newest_first: bool) -> Page[Original]:
    topic_id, items = survivor_of(view, topic_id), []
    page = read_members(view, topic_id, StoredDocument, after, limit, newest_first, without_copies=True)
    for document in page.items:
        positions = copy_positions(view, topic_id, document)
        copies = [*read_documents(view, positions[:_MOST_COPIES], ListedDocument)]
        items.append(Original(document, copies, len(positions)))
    return Page(items, page.next)
