"""What an erasure does to storylines, beyond what the engine counts.

The engine keeps a storyline's totals for as long as it has one of its topics. After that they are corrected here.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from topicwire.archive.changeset import Summary
from topicwire.archive.lists import with_merged
from topicwire.archive.storylines import StorylineRecord, read_storyline
from topicwire.archive.topics import read_topics
from topicwire.archive.view import View
from topicwire.domain.topic import Topic
from topicwire.service.reading.storylines import totals_of
from topicwire.service.writing.traces import StoredTopic
from topicwire.service.writing.transaction import Transaction


class LosingStoryline(NamedTuple):
    """`topics` is empty if the engine is sure to keep the storyline, or if it has no totals to correct."""

    record: StorylineRecord
    topics: list[Topic]
    ids: list[str]  # its own, and those that were merged into it


def read_losing_storylines(
    view: View, transaction: Transaction, losing: Mapping[str, StoredTopic]
) -> list[LosingStoryline]:
    storylines, found = transaction.engine.state.storylines, []
    for storyline_id in dict.fromkeys(topic.summary.storyline_id for topic in losing.values()):
        record, live = read_storyline(view, storyline_id), storylines.get(storyline_id)
        lives_on = live and any(topic.id not in losing for topic in storylines.topics_in(live))
        ids = record.topic_ids if record.totals and not lives_on else []
        found.append(
            LosingStoryline(record, read_topics(view, ids), [*with_merged(view, "topicwire_storylines", [record.id])])
        )
    return found


def correct_totals(transaction: Transaction, storyline: LosingStoryline, losing: Mapping[str, StoredTopic]) -> None:
    """Call it once the topics' summaries have been corrected."""
    record = storyline.record
    if record.totals and storyline.topics and record.id not in transaction.engine.state.storylines:
        totals = totals_of(record.id, [losing[one.id].summary if one.id in losing else one for one in storyline.topics])
        totals = replace(totals, source_count=min(totals.source_count, record.totals.source_count))
        transaction.changes.storylines[record.id] = Summary.of(totals, record.heat) if totals.topic_count > 1 else None
