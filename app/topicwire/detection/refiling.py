"""Makes a stream's state again from its documents and the topics that they have. Nothing is decided anew.

The documents are filed in order of time while the clock follows them, so the window, the signatures and the statistics
come out much as they were. Then each topic gets back its *facts*: what editors and past announcements have settled.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from topicwire.detection.effects.changes import Changes
from topicwire.detection.effects.documents import file_document
from topicwire.detection.effects.expiry import set_clock
from topicwire.detection.effects.storylines import forget
from topicwire.detection.engine import filed_as
from topicwire.detection.journal import JournalledEngine
from topicwire.detection.revisions import with_a_term
from topicwire.detection.scoring.query import query_for
from topicwire.detection.state.clock import DAY, HOUR, StreamClock
from topicwire.detection.state.constraints import PAST, Group
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.topics import TopicState
from topicwire.detection.timing import Timing
from topicwire.domain.digests import id_digest
from topicwire.domain.topic import Topic
from topicwire.text.prepared import Prepared

_FACTS = ("confirmed", "is_placed", "is_id_unused", "has_late_documents", "sides", "former_storylines", "groups")


class Refiled(NamedTuple):
    prepared: Prepared
    time: float
    topic_id: str
    duplicate_of: str | None


class KnownTopic(NamedTuple):
    """One that is not `is_live` is filed only for its totals, and then forgotten."""

    summary: Topic
    facts: dict[str, Any]
    is_live: bool


def facts_of(topic: TopicState) -> dict[str, Any]:
    facts = {name: value for name in _FACTS if (value := getattr(topic, name))}
    # By digest, since the facts outlast an erasure.
    groups = [asdict(group) | {"document_ids": list(map(id_digest, group.document_ids))} for group in topic.groups]
    return facts | {"groups": groups} if groups else facts


def refile(
    engine: JournalledEngine, now: float, is_live: bool, topics: Mapping[str, KnownTopic], documents: Iterable[Refiled]
) -> None:
    """Fills a new engine. Its news then has every topic and storyline, and no notice."""
    state = engine.state
    _file_all(state, now, documents)
    heard = min(state.filed, 5)
    state.clock.recent, state.clock.punctual = [now] * heard, [is_live] * heard
    changes, by_storyline = Changes(), defaultdict(list)
    for topic in state.topics.values():
        _restore(state, topic, topics[topic.id])
        by_storyline[topics[topic.id].summary.storyline_id].append(topic)
        changes.touch(topic)
    _tie_up(state)
    for storyline_id, its_topics in by_storyline.items():
        state.storylines.add(its_topics, storyline := state.storylines.open(storyline_id))
        state.storylines.tidy(storyline)
        changes.storylines[storyline_id] = storyline
    engine.tell_of(changes)


def forget_finished(state: StreamState, topics: Mapping[str, KnownTopic]) -> None:
    """Call it once the news has been taken."""
    for topic in [topic for topic in state.topics.values() if not topics[topic.id].is_live]:
        state.drop_rows(state.window.rows_of(topic.number))
        forget(state, Changes(), topic)
    state.compact()


def _file_all(state: StreamState, now: float, documents: Iterable[Refiled]) -> None:
    # Older documents enter at the start, as a backlog would, so that no topic is forgotten before its last one.
    start = now - state.revive_seconds + 1
    state.clock = StreamClock(start, hour_began=start)
    set_clock(state, Changes(), start)
    for prepared, time, topic_id, duplicate_of in documents:
        if (moment := min(time, now)) >= (state.clock.now or 0) + HOUR:
            set_clock(state, Changes(), moment)
        query = query_for(prepared, time, state)
        filed = filed_as(state, query, Timing(time, "backlog", []), topic_id, None, duplicate_of)
        file_document(state, Changes(), replace(filed, terms=with_a_term(filed.terms, filed.id)))
        if time < now - DAY:
            state.reviewed = state.filed
    set_clock(state, Changes(), now)


def _restore(state: StreamState, topic: TopicState, known: KnownTopic) -> None:
    summary, facts = known.summary, known.facts
    for name in ("confirmed", "is_placed", "is_id_unused", "has_late_documents"):
        setattr(topic, name, getattr(topic, name) or facts.get(name, False))
    topic.sides, topic.former_storylines = (tuple(facts.get(name, ())) for name in ("sides", "former_storylines"))
    present = {id_digest(id): id for id in state.document_ids(topic)} if facts.get("groups") else {}
    for group in (Group(**values) for values in facts.get("groups", ()) if known.is_live):
        group.document_ids = [*dict.fromkeys(present.get(digest, PAST) for digest in group.document_ids)]
        if group.number not in state.constraints.groups:
            topic.groups.append(state.constraints.groups.setdefault(group.number, group))
    topic.title = summary.title
    # With another count, its words may be those of a document that is gone.
    if summary.document_count == topic.documents and not summary.title:
        topic.label, topic.keywords, topic.headline = summary.label, list(summary.keywords), summary.headline
        topic.headline_id, topic.headlines = summary.headline_id, summary.headlines or topic.headlines
    if not known.is_live or (summary.status == "archived" and summary.document_count == topic.documents):
        topic.status = "archived"


def _tie_up(state: StreamState) -> None:
    """Each topic's facts were stored at its own last change, so two may not agree on being apart."""
    groups = state.constraints.groups
    for group in groups.values():
        group.apart = [number for number in group.apart if number in groups]
    for group in groups.values():
        state.constraints.part([group], [groups[number] for number in group.apart])
    sides = (abs(side) for topic in state.topics.values() for side in topic.sides)
    # Beyond any that was used before, since a new storyline's id is made from the next number.
    state.constraints.last_number = max([int(state.clock.now or 0), *groups, *(g.tie for g in groups.values()), *sides])
