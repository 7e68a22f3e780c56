"""Taking documents out of a stream: at a user's wish, or when their retention ends."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from topicwire.detection.revisions import editors_erasure
from topicwire.domain.document import Document
from topicwire.domain.stored_document import ListedDocument
from topicwire.domain.topic import Topic
from topicwire.service.compute import LONG
from topicwire.service.replica import Replica, Transaction
from topicwire.service.traces import Traces, topic_without
from topicwire.store.connection import Store
from topicwire.store.documents import Filing, arrived_before, read_filings, read_members
from topicwire.store.errors import NotFound
from topicwire.store.layout import id_digest
from topicwire.store.topics import read_summary
from topicwire.text.prepared import prepare

_EXPIRED_A_COMMIT = 32
# Expiry never ends, so it must not cost a snapshot every round, nor the reading of a whole topic for each document.
_PURGE_DELAY = timedelta(hours=1)
_MEMBERS_A_PAGE = 200


@dataclass(frozen=True, slots=True)
class _Found:
    """The documents that go; by topic id, the summaries with their heat, and the members that stay."""

    leaving: list[Filing]
    topics: dict[str, tuple[Topic, float]]
    staying: dict[str, list[ListedDocument]]


async def erase_document(store: Store, stream: str, replica: Replica, document_id: str, now: datetime) -> None:
    async def look() -> _Found:
        found = await _look(store, stream, [id_digest(document_id)], whole_topics=True)
        if not found.leaving:
            raise NotFound(f"stream {stream!r} has no document {document_id!r}")
        return found

    def decide(found: _Found, transaction: Transaction) -> None:
        _take_out(found, transaction)
        transaction.writes.bar_document(document_id)
        transaction.writes.purge_by(now)

    await replica.amend_after(look, decide, LONG)


async def expire_documents(store: Store, stream: str, replica: Replica, before: datetime, now: datetime) -> None:
    """Take out the documents received before a time, and the topics that this leaves empty."""

    async def look() -> _Found:
        return await _look(store, stream, await arrived_before(store, stream, before, _EXPIRED_A_COMMIT), False)

    while await replica.amend_after(look, partial(_expire, now), LONG):
        pass


def _expire(now: datetime, found: _Found, transaction: Transaction) -> bool:
    _take_out(found, transaction)
    for topic, _ in found.topics.values():
        if not topic.document_count:
            transaction.writes.forget_topic(topic.id)
    if found.leaving:
        transaction.writes.purge_by(now + _PURGE_DELAY)
    return bool(found.leaving)


async def _look(store: Store, stream: str, digests: Sequence[str], whole_topics: bool) -> _Found:
    leaving = await read_filings(store, stream, digests)
    ids, found = {filing.document.id for filing in leaving}, _Found(leaving, {}, {})
    for topic_id in {topic_id for filing in leaving for topic_id in filing.topic_ids}:
        found.topics[topic_id] = await read_summary(store, stream, topic_id)
        members = await _members(store, stream, topic_id, whole_topics)
        found.staying[topic_id] = [member for member in members if member.id not in ids]
    return found


async def _members(store: Store, stream: str, topic_id: str, whole: bool) -> list[ListedDocument]:
    page = await read_members(store, stream, topic_id, None, _MEMBERS_A_PAGE)
    members = page.items
    while page.next and (whole or len(members) < _MEMBERS_A_PAGE):
        page = await read_members(store, stream, topic_id, page.next, _MEMBERS_A_PAGE)
        members += page.items
    return members


def _take_out(found: _Found, transaction: Transaction) -> None:
    for filing in found.leaving:
        if filing.topic_ids:
            _leave_topic(filing, found, transaction)
        transaction.writes.remove_document(filing.document.id)
    for topic_id, members in found.staying.items():
        traces = Traces(_leaving(found, topic_id), members)
        for member in members:
            if traces.are_in(member.label or ""):
                transaction.writes.relabel_document(member.assignment, found.topics[topic_id][0].label)


def _leave_topic(filing: Filing, found: _Found, transaction: Transaction) -> None:
    topic_id = filing.topic_ids[0]
    engine = transaction.engine
    is_known = topic_id in engine.state.topics_by_id
    prepared = prepare(filing.document, engine.state.languages)
    shown = engine.state.topics_by_id[topic_id].headline if is_known else ""
    engine.apply([editors_erasure(prepared, topic_id, filing.time, filing.is_copy, shown, engine.state.last_in_pairs)])
    news = transaction.engine.take_news()
    transaction.writes.record(news)
    found.topics.update({topic.id: (topic, heat) for topic, heat in news.topics})
    if not is_known:
        topic, heat = found.topics[topic_id]
        found.topics[topic_id] = topic_without(topic, filing, found.staying[topic_id]), heat
        transaction.writes.put_topic(*found.topics[topic_id])


def _leaving(found: _Found, topic_id: str) -> list[Document]:
    return [filing.document for filing in found.leaving if topic_id in filing.topic_ids]
