"""Taking documents out of a stream: at a user's wish, or when their retention ends."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import NamedTuple

from topicwire.detection.revisions import erasure_of
from topicwire.domain.topic import Topic
from topicwire.service.process.compute import LONG
from topicwire.service.writing.replica import Replica, Transaction
from topicwire.service.writing.storyline_losses import LosingStoryline, correct_totals, read_losing_storylines
from topicwire.service.writing.traces import (
    StoredTopic,
    read_stored_topics,
    record_news,
    recount_source,
    remove_traces,
    version_of,
)
from topicwire.store.documents import Filing, arrived_before, barred_among, read_filings
from topicwire.store.errors import NotFound
from topicwire.store.quotes import separate_labels
from topicwire.store.redis.connection import Store
from topicwire.store.redis.layout import id_digest
from topicwire.text.prepared import Prepared

_DOCUMENTS_A_COMMIT = 32


class _Found(NamedTuple):
    leaving: list[Filing]
    topics: dict[str, StoredTopic]
    storylines: list[LosingStoryline]


async def erase_document(store: Store, stream: str, replica: Replica, document_id: str, now: datetime) -> None:
    async def look(transaction: Transaction) -> _Found:
        found = await _look(store, stream, transaction, [id_digest(document_id)])
        if not found.leaving:
            raise NotFound(f"stream {stream!r} has no document {document_id!r}")
        return found

    await separate_labels(store, stream)
    await replica.change_after(look, partial(_erase, [id_digest(document_id)], now), size=LONG)


async def erase_again(replica: Replica, digests: Sequence[str], now: datetime) -> None:
    """Repeat those of some erasures that a restored Redis has lost."""
    for start in range(0, len(digests), _DOCUMENTS_A_COMMIT):
        part = digests[start : start + _DOCUMENTS_A_COMMIT]
        if back := sorted(set(part).difference(await barred_among(replica.store, replica.stream, part))):
            await separate_labels(replica.store, replica.stream)
            look = partial(_look, replica.store, replica.stream, digests=back)
            await replica.change_after(look, partial(_erase, back, now), size=LONG)


async def take_out_lost(replica: Replica, names: Sequence[str], now: datetime) -> None:
    """Of documents and topics whose own records are gone, bring back the successors, and take out the rest.

    Their ids can be posted again.
    """

    def decide(found: _Found, transaction: Transaction) -> None:
        _take_out(found, transaction)
        transaction.writes.purge_soon(now)

    for start in range(0, len(names), _DOCUMENTS_A_COMMIT):
        part = names[start : start + _DOCUMENTS_A_COMMIT]
        look = partial(_look, replica.store, replica.stream, digests=part, only_lost=True)
        await replica.change_after(look, decide, size=LONG)


async def expire_documents(store: Store, stream: str, replica: Replica, before: datetime, now: datetime) -> None:
    """Take out the documents received before a time, and the topics that this leaves empty."""

    async def look(transaction: Transaction) -> _Found:
        return await _look(store, stream, transaction, await arrived_before(store, stream, before, _DOCUMENTS_A_COMMIT))

    await separate_labels(store, stream)
    while await replica.change_after(look, partial(_expire, before, now), size=LONG):
        pass


def _erase(digests: Sequence[str], now: datetime, found: _Found, transaction: Transaction) -> None:
    _take_out(found, transaction)
    for digest in digests:
        transaction.writes.bar_document(digest)
    transaction.writes.purge_soon(now)


def _expire(before: datetime, now: datetime, found: _Found, transaction: Transaction) -> bool:
    _take_out(found, transaction)
    emptied = {id: topic.summary for id, topic in found.topics.items() if not topic.summary.document_count}
    for topic in emptied.values():
        transaction.writes.forget_topic(topic.id, topic.storyline_id)
    for record, _ in found.storylines:
        if all(topic_id in emptied for topic_id in record.topic_ids):
            transaction.writes.forget_storyline_ids(record.ids)
    if found.leaving:
        transaction.writes.note_expiry(before)
        transaction.writes.purge_later(now)
    return bool(found.leaving)


async def _look(
    store: Store, stream: str, transaction: Transaction, digests: Sequence[str], only_lost: bool = False
) -> _Found:
    if transaction.creates_stream:
        raise NotFound(f"there is no stream {stream!r}")
    leaving = [filing for filing in await read_filings(store, stream, digests) if filing.is_lost or not only_lost]
    if any(filing.is_lost for filing in leaving):  # The window knows its documents by id.
        ids = {id_digest(id): id for id in transaction.engine.state.rows_by_id}
        for filing in leaving:
            filing.document.id = ids.get(filing.digest, filing.document.id)
    topics = await read_stored_topics(store, stream, transaction, leaving, {})
    return _Found(leaving, topics, await read_losing_storylines(store, stream, transaction, topics))


def _take_out(found: _Found, transaction: Transaction) -> None:
    engine = transaction.engine
    lost: dict[str, list[Prepared]] = {topic_id: [] for topic_id in found.topics}
    for filing in found.leaving:
        if filing.topic_ids:
            old = version_of(filing, transaction)
            if old.topic_id not in engine.state.topics_by_id:
                topic = found.topics[old.topic_id]
                topic.summary = _without_one(topic.summary, filing.time, old.prepared.language)
                if not old.is_copy:
                    recount_source(topic, old.prepared, -1)
            engine.apply([erasure_of(engine.state, old)])
            record_news(transaction, found.topics)
            for topic_id in filing.topic_ids:
                lost[topic_id].append(old.prepared)
                for quote in found.topics[topic_id].quotes if filing.is_lost else ():  # Any may have its words.
                    transaction.writes.drop_quote(quote)
        transaction.writes.remove_document(filing.digest)
    for topic_id, topic in found.topics.items():
        remove_traces(transaction, topic, lost[topic_id], [])
    record_news(transaction, found.topics)
    for storyline in found.storylines:
        correct_totals(transaction, storyline, found.topics)


def _without_one(topic: Topic, time: datetime, language: str) -> Topic:
    """The summary, less one document, of a topic so old that the detector has forgotten it."""
    count = topic.document_count - 1
    start = max((bin.start for bin in topic.timeline if bin.start <= time), default=None)
    timeline = [replace(bin, count=bin.count - (bin.start == start)) for bin in topic.timeline]
    languages = [replace(one, count=min(one.count - (one.language == language), count)) for one in topic.languages]
    return replace(
        topic,
        document_count=count,
        source_count=min(topic.source_count, count),
        timeline=[bin for bin in timeline if bin.count],
        languages=sorted((one for one in languages if one.count), key=lambda one: (-one.count, one.language)),
    )
