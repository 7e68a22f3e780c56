"""Documents that come again with other fields. Each keeps its topic and its first answer."""

from collections.abc import Container, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from topicwire.archive.archive import Archive
from topicwire.archive.changeset import fingerprint
from topicwire.archive.filings import Filing, read_filings
from topicwire.detection.revisions import has_other_date, redating_of, revision_of
from topicwire.domain.digests import id_digest
from topicwire.domain.document import Document
from topicwire.domain.event import Notice
from topicwire.domain.receipt import IdConflict
from topicwire.service.process.compute import LONG, compute
from topicwire.service.writing.traces import (
    StoredTopic,
    read_stored_topics,
    record_news,
    recount_source,
    recount_time,
    remove_traces,
    version_of,
)
from topicwire.service.writing.transaction import Transaction
from topicwire.store.journal import ERASED
from topicwire.text.likeness import is_surely_same
from topicwire.text.prepared import Prepared
from topicwire.text.reposts import Ruling, judge_repost, must_be_read_again

# So many conflicts, if they are most of a batch's reposts, show that its ids are another numbering.
_TELLING_CONFLICTS = 5


class Repost(NamedTuple):
    """A stored document whose id has come again with other fields, and what is to become of it."""

    filing: Filing
    ruling: Ruling | IdConflict

    @property
    def update(self) -> Document | None:
        return None if isinstance(self.ruling, IdConflict) else self.ruling.update


class Updates(NamedTuple):
    """The stored versions, the new ones by id, and the topics of those that the engine must read or time again."""

    old: list[Filing]
    new: dict[str, Prepared]
    topics: dict[str, StoredTopic]


async def judge_reposts(
    archive: Archive, stream: str, transaction: Transaction, sent: Iterable[Document], replacing: Container[str]
) -> dict[str, Repost]:
    """By id, among documents with different ids. If all are new or sent exactly as stored, nothing is read."""
    changed = {id_digest(document.id): document for document in sent if _differs(transaction, document)}
    if not changed:
        return {}
    filings, zone = (
        await archive.read_in_haste(stream, read_filings, list(changed)),
        transaction.engine.state.settings.zone,
    )
    now = archive.store.clock.now()

    def judge(filing: Filing) -> Repost:
        document = changed[filing.digest]
        try:
            ruling = judge_repost(filing.document, document, zone, now, replace=document.id in replacing)
            return Repost(filing, ruling)
        except IdConflict as conflict:
            return Repost(filing, conflict)

    return await compute(LONG, lambda: {changed[filing.digest].id: judge(filing) for filing in filings})


def further_conflicts(reposts: Mapping[str, Repost], batch: Sequence[Document]) -> dict[str, Repost]:
    """In a batch with another numbering, what looks like an update is another report of one event, met by chance."""
    known = [(document, reposts[document.id]) for document in batch if document.id in reposts]
    conflicts = sum(isinstance(repost.ruling, IdConflict) for _, repost in known)
    if conflicts < _TELLING_CONFLICTS or 2 * conflicts <= len(known):
        return {}
    return {
        document.id: repost._replace(ruling=IdConflict())
        for document, repost in known
        if repost.update and not is_surely_same(repost.filing.document, repost.update)
    }


async def find_updates(
    archive: Archive,
    stream: str,
    transaction: Transaction,
    reposts: Mapping[str, Repost],
    documents: Iterable[Prepared],
) -> Updates:
    """A document that got no topic is not among them: it is decided afresh, in place of what is stored."""
    state = transaction.engine.state
    new = {
        id: one.under(state.languages)
        for one in documents
        if (id := one.document.id) in reposts and reposts[id].update
        if reposts[id].filing.topic_ids and not state.fault_of(one.embedding)
    }
    if not new:
        return Updates([], {}, {})
    old = [reposts[id].filing for id in new]
    changed = [
        filing
        for filing, update in zip(old, new.values(), strict=True)
        if must_be_read_again(filing.document, update.document)
        or has_other_date(filing.document, update.document, state.settings)
    ]
    return Updates(old, new, await archive.read_in_haste(stream, read_stored_topics, transaction, changed, new))


def apply_updates(transaction: Transaction, updates: Updates, received_at: datetime) -> None:
    """Call it first in a transaction, while what was read still holds."""
    for filing in updates.old:
        new = updates.new[filing.document.id]
        if must_be_read_again(filing.document, new.document):
            _replace_text(transaction, filing, new, updates.topics)
        counted_at = _move_in_time(transaction, filing, new.document, updates.topics, received_at)
        transaction.put_content(new, filing.feed_id, counted_at)
        data = {"topic_id": filing.topic_ids[0], "document": {"id": new.document.id}}
        transaction.announce(Notice("document.updated", data))
    if updates.topics:
        transaction.writes.purge_later(datetime.now(UTC))


def _differs(transaction: Transaction, document: Document) -> bool:
    known = transaction.fingerprints.get(document.id, ERASED)
    return known != ERASED and known != fingerprint(document)


def _move_in_time(
    transaction: Transaction, filing: Filing, new: Document, topics: dict[str, StoredTopic], received_at: datetime
) -> datetime:
    """Returns the time that the document counts at from now on."""
    engine, topic_id = transaction.engine, filing.topic_ids[0]
    effect = redating_of(engine.state, filing.document, new, topic_id, filing.time.timestamp(), received_at)
    if effect is None:
        return filing.time
    time = datetime.fromtimestamp(effect.time, UTC)
    engine.apply([effect])
    record_news(transaction, topics)
    if topic_id not in engine.state.topics_by_id:
        recount_time(topic := topics[topic_id], filing.time, time)
        transaction.put_topic(topic.summary, topic.heat)
    return time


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
    transaction.changes.rewritten.append(filing.digest)
