"""Taking documents out of a stream: at a user's wish, or when their retention ends."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import NamedTuple

from topicwire.archive.documents import first_arrivals
from topicwire.archive.filings import Filing, read_filings
from topicwire.archive.topics import read_family
from topicwire.archive.view import View
from topicwire.detection.revisions import erasure_of
from topicwire.domain.digests import id_digest
from topicwire.domain.topic import Topic
from topicwire.service.process.compute import LONG
from topicwire.service.writing.replica import Replica
from topicwire.service.writing.storyline_losses import LosingStoryline, correct_totals, read_losing_storylines
from topicwire.service.writing.traces import (
    StoredTopic,
    read_stored_topics,
    record_news,
    recount_source,
    remove_traces,
    tokenise_ahead,
    version_of,
)
from topicwire.service.writing.transaction import Tokenised, Transaction
from topicwire.store.errors import NotFound
from topicwire.text.prepared import Languages, Prepared

_DOCUMENTS_A_COMMIT = 32


class _Found(NamedTuple):
    leaving: list[Filing]
    topics: dict[str, StoredTopic]
    storylines: list[LosingStoryline]


class _Expiring(NamedTuple):
    """`families` has each topic with those that were merged into it. `next_arrival` is of the first that stays."""

    found: _Found
    families: dict[str, list[str]]
    next_arrival: float | None


async def erase_document(replica: Replica, document_id: str, now: datetime) -> None:
    async def look(transaction: Transaction) -> _Found:
        found = await replica.archive.read_in_haste(replica.stream, _look, transaction, [id_digest(document_id)])
        if not found.leaving:
            raise NotFound(f"stream {replica.stream!r} has no document {document_id!r}")
        return found

    def decide(found: _Found, transaction: Transaction) -> None:
        _take_out(found, transaction, is_erasure=True)
        transaction.writes.purge_soon(now)

    await replica.change_after(look, decide, size=LONG)


async def expire_documents(replica: Replica, before: datetime, now: datetime) -> None:
    """Take out the documents received before a time, and the topics that this leaves empty."""
    read = partial(replica.archive.read_in_haste, replica.stream)
    languages, has_more = await replica.consult(lambda engine: engine.state.languages, 0), True
    while has_more:
        ahead = await read(_tokenise_old, before, languages)  # Before the lock, since posts wait for that.
        look = partial(read, _look_for_old, before, ahead)
        has_more = await replica.change_after(look, partial(_expire, before, now), size=LONG)


def _old(view: View, before: datetime) -> tuple[list[str], float | None]:
    """The digests for one commit, and the arrival of the first document after them."""
    arrivals = first_arrivals(view, _DOCUMENTS_A_COMMIT + 1)
    old = [digest for digest, time in arrivals.items() if time < before.timestamp()][:_DOCUMENTS_A_COMMIT]
    return old, next((time for digest, time in arrivals.items() if digest not in old), None)


def _tokenise_old(view: View, before: datetime, languages: Languages) -> Tokenised:
    return tokenise_ahead(view, read_filings(view, _old(view, before)[0]), languages)


def _look_for_old(view: View, before: datetime, ahead: Tokenised, transaction: Transaction) -> _Expiring:
    transaction.tokenised.documents.update(ahead.documents)
    transaction.tokenised.quotes.update(ahead.quotes)
    old, next_arrival = _old(view, before)
    found = _look(view, transaction, old)
    return _Expiring(found, {id: read_family(view, id) for id in found.topics}, next_arrival)


def _expire(before: datetime, now: datetime, expiring: _Expiring, transaction: Transaction) -> bool:
    found, changes = expiring.found, transaction.changes
    _take_out(found, transaction, is_erasure=False)
    emptied = {id for id, topic in found.topics.items() if not topic.summary.document_count}
    for id in emptied:
        for member in expiring.families[id]:
            transaction.forget_topic(member)
    for record, _, ids in found.storylines:
        if emptied.issuperset(record.topic_ids):
            changes.storylines |= dict.fromkeys(ids)
            changes.storyline_merges |= dict.fromkeys(ids)
    transaction.writes.set_first_arrival(expiring.next_arrival)
    if found.leaving:
        changes.expired_before = before.timestamp()
        transaction.writes.purge_later(now)
    return len(found.leaving) == _DOCUMENTS_A_COMMIT


def _look(view: View, transaction: Transaction, digests: Sequence[str]) -> _Found:
    leaving = read_filings(view, digests)
    topics = read_stored_topics(view, transaction, leaving, {})
    return _Found(leaving, topics, read_losing_storylines(view, transaction, topics))


def _take_out(found: _Found, transaction: Transaction, is_erasure: bool) -> None:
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
        transaction.remove_document(filing.digest, is_erasure)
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
