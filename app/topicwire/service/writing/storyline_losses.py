"""What an erasure does to storylines, beyond what the engine counts.

The engine keeps a storyline's totals for as long as it has one of its topics. After that they are corrected here.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from topicwire.domain.topic import Topic
from topicwire.service.reading.storylines import totals_of
from topicwire.service.writing.replica import Transaction
from topicwire.service.writing.traces import StoredTopic
from topicwire.store.redis.connection import Store
from topicwire.store.storylines import StorylineRecord, read_storyline
from topicwire.store.topics import read_topics


class LosingStoryline(NamedTuple):
    """`topics` is empty if the engine is sure to keep the storyline, or if it has no totals to correct."""

    record: StorylineRecord
    topics: list[Topic]


async def read_losing_storylines(
    store: Store, stream: str, transaction: Transaction, losing: Mapping[str, StoredTopic]
) -> list[LosingStoryline]:
    storylines, found = transaction.engine.state.storylines, []
    for storyline_id in dict.fromkeys(topic.summary.storyline_id for topic in losing.values()):
        record, live = await read_storyline(store, stream, storyline_id), storylines.get(storyline_id)
        lives_on = live and any(topic.id not in losing for topic in storylines.topics_in(live))
        ids = record.topic_ids if record.totals and not lives_on else []
        found.append(LosingStoryline(record, await read_topics(store, stream, ids)))
    return found


def correct_totals(transaction: Transaction, storyline: LosingStoryline, losing: Mapping[str, StoredTopic]) -> None:
    """Call it once the topics' summaries have been corrected."""
    record = storyline.record
    if record.totals and storyline.topics and record.id not in transaction.engine.state.storylines:
        totals = totals_of(record.id, [losing[one.id].summary if one.id in losing else one for one in storyline.topics])
        totals = replace(totals, source_count=min(totals.source_count, record.totals.source_count))
        transaction.writes.put_storyline(record.id, (totals, record.heat) if totals.topic_count > 1 else None)
