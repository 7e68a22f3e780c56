"""Documents that come again with other fields. Each keeps its topic and its first answer."""

from collections.abc import Iterable
from datetime import UTC, datetime
from operator import attrgetter
from typing import NamedTuple

from topicwire.detection.journal import News
from topicwire.detection.revisions import revision_of
from topicwire.domain.event import Notice
from topicwire.service.replica import Transaction
from topicwire.service.traces import (
    StoredTopic,
    read_stored_topics,
    record_news,
    recount_source,
    remove_traces,
    version_of,
)
from topicwire.store.connection import Store
from topicwire.store.documents import BARRED, Filing, Origin, fingerprint, read_filings
from topicwire.store.layout import id_digest
from topicwire.store.quotes import has_separate_labels
from topicwire.store.shelf import unshelve
from topicwire.text.prepared import Prepared

_what_is_read = attrgetter("title", "text", "source", "url", "language")


class LabelsInAnswers(Exception):
    """The stream is of format 1. Call `separate_labels`, which takes too long for the lock, and try again."""


class Updates(NamedTuple):
    """The stored versions, the new ones by id, and the topics of those that the engine must read again."""

    old: list[Filing]
    new: dict[str, Prepared]
    topics: dict[str, StoredTopic]


async def find_updates(store: Store, stream: str, transaction: Transaction, documents: Iterable[Prepared]) -> Updates:
    """Among documents with different ids. Without an update, nothing is read."""
    languages, documents = transaction.engine.state.languages, list(documents)
    await unshelve(store, stream, [id_digest(one.document.id) for one in documents if _is_second_try(transaction, one)])
    new = {one.document.id: one.under(languages) for one in documents if _is_update(transaction, one)}
    if not new:
        return Updates([], {}, {})
    if not await has_separate_labels(store, stream):
        raise LabelsInAnswers
    old = await read_filings(store, stream, map(id_digest, new))
    changed = [filing for filing in old if _must_be_read(filing, new[filing.document.id])]
    return Updates(old, new, await read_stored_topics(store, stream, transaction, changed, new))


def apply_updates(transaction: Transaction, updates: Updates) -> None:
    """Call it first in a transaction, while what was read still holds."""
    for filing in updates.old:
        new = updates.new[filing.document.id]
        id, fields = new.document.id, fingerprint(new.document)
        if _must_be_read(filing, new):
            _replace_text(transaction, filing, new, updates.topics)
        transaction.answers[id] = transaction.answers[id]._replace(fingerprint=fields)
        transaction.writes.replace_document(new.document, Origin(new.language, filing.feed_id), fields)
        notice = Notice("document.updated", {"topic_id": filing.topic_ids[0], "document": {"id": id}})
        transaction.writes.record(News([], [notice], {}))
    if updates.topics:
        transaction.writes.purge_later(datetime.now(UTC))


def _is_update(transaction: Transaction, prepared: Prepared) -> bool:
    known = transaction.answers.get(prepared.document.id, BARRED)
    if known == BARRED or transaction.engine.state.fault_of(prepared.embedding):
        return False
    return known.fingerprint != fingerprint(prepared.document) and known.has_topic


def _is_second_try(transaction: Transaction, prepared: Prepared) -> bool:
    """A document that got no topic is decided afresh when it changes, in place of what is stored."""
    known = transaction.answers.get(prepared.document.id, BARRED)
    return known != BARRED and not known.has_topic and known.fingerprint != fingerprint(prepared.document)


def _must_be_read(filing: Filing, new: Prepared) -> bool:
    return bool(_what_is_read(filing.document) != _what_is_read(new.document))


def _replace_text(transaction: Transaction, filing: Filing, new: Prepared, topics: dict[str, StoredTopic]) -> None:
    engine, old = transaction.engine, version_of(filing, transaction)
    if old.topic_id not in engine.state.topics_by_id and not old.is_copy and old.prepared.source != new.source:
        recount_source(topics[old.topic_id], old.prepared, -1)
        recount_source(topics[old.topic_id], new, 1)
    engine.apply([revision_of(engine.state, new, old, topics[old.topic_id].witnesses)])
    record_news(transaction, topics)
    for topic_id in dict.fromkeys(filing.topic_ids):
        remove_traces(transaction, topics[topic_id], [old.prepared], [new])
    record_news(transaction, topics)
    transaction.writes.note_new_text(new.document.id)
