"""How a document enters its topic (lines 9 and 11 of Algorithm 1), is edited, and is erased."""

import numpy as np
import xxhash

from topicwire.detection.effects.changes import Changes
from topicwire.detection.effects.kinds import Erased, Filed, Retitled
from topicwire.detection.effects.topics import confirm_if_due, settle_after_loss, update_status
from topicwire.detection.labels import describe
from topicwire.detection.state.arrays import Records
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.topics import Member, TopicState
from topicwire.detection.state.vectors import vector_of
from topicwire.detection.state.vocabulary import log_documents
from topicwire.text.compiled import compiled
from topicwire.text.source import Credit

_LONGEST_LANGUAGE_LEAD = 100
# A description is redone when its topic has grown by this share, which keeps large topics cheap and their labels calm.
_GROWTH_TO_REDESCRIBE = 1.2


def file_document(state: StreamState, changes: Changes, filed: Filed) -> None:
    is_new = filed.topic_id not in state.topics_by_id
    topic = state.open_topic(filed.topic_id, filed.time) if is_new else state.topics_by_id[filed.topic_id]
    _add_row(state, filed, topic)
    _hear_language(state, filed.language)
    if filed.in_pairs:
        state.note_pairs(filed.time, filed.forms)
    state.outlets.learn(filed.credit or "")
    topic.add(filed.time, filed.credit or filed.source)
    state.count_outlets(topic)
    if topic.documents >= topic.described_at * _GROWTH_TO_REDESCRIBE:
        describe(state, topic)
    if is_new:
        changes.announce("topic.created", topic_id=topic.id, label=topic.label, document={"id": filed.id})
    topic.has_late_documents |= filed.is_late
    update_status(state, changes, topic)
    confirm_if_due(state, changes, topic)
    changes.touch(topic)


def _add_row(state: StreamState, filed: Filed, topic: TopicState) -> None:
    vocabulary, clock = state.vocabulary, state.clock
    vector = vector_of(filed.terms, vocabulary.count(filed.terms, clock.hours))
    vocabulary.forms.update(zip(filed.terms["key"][: len(filed.forms)].tolist(), filed.forms, strict=True))
    state.trajectories.documents_today += 1
    norm = _add_mass(vocabulary.statistics.array, vocabulary.documents, vector)
    entered = filed.time if clock.now is None else max(filed.time, clock.now)
    state.filed += 1
    row = state.window.add(vector, topic.number, filed.time, entered, clock.hours, norm, serial=state.filed)
    state.rows_by_id[filed.id] = row
    state.members.append(
        Member(
            filed.id,
            filed.time,
            filed.headline,
            filed.has_body,
            filed.language,
            filed.source,
            filed.duplicate_of,
            credit=filed.credit,
        )
    )
    state.index.catch_up(vocabulary.statistics.count)
    state.fingerprints.put(filed.fingerprints, np.full(len(filed.fingerprints), row, np.int32))


def _hear_language(state: StreamState, language: str) -> None:
    """A running majority vote."""
    state.language_lead += 1 if language == state.usual_language else -1
    state.language_lead = min(state.language_lead, _LONGEST_LANGUAGE_LEAD)
    if state.language_lead < 0:
        state.usual_language, state.language_lead = language, 1


@compiled
def _add_mass(statistics: Records, documents: float, vector: Records) -> float:
    """Returns the vector's TF-IDF norm."""
    total, log_total, squares = vector["body"].sum(), log_documents(documents), 0.0
    for entry in vector:
        term = statistics[entry["slot"]]
        term["mass"] += entry["body"] / total
        squares += (entry["body"] * (log_total - term["log_uses"])) ** 2
    return float(np.sqrt(squares))


def retitle_document(state: StreamState, changes: Changes, effect: Retitled) -> None:
    row = state.rows_by_id.get(effect.id)
    if row is not None and (member := state.members[row]):
        member.headline = effect.headline
        describe(state, state.topic_of(row))
        changes.touch(state.topic_of(row))


def text_hash(text: str) -> str:
    """Lets the journal name a text without keeping it."""
    return xxhash.xxh3_64_hexdigest(text.encode())


def erase_document(state: StreamState, changes: Changes, erased: Erased) -> None:
    """Its terms stay in the statistics for a while, as hashes. Nothing that can be read is left."""
    words = {state.vocabulary.forms.pop(key, None) for key in _own_keys(state, erased)}
    topic, time, source = state.topics_by_id.get(erased.topic_id), erased.time, erased.source
    if (row := state.rows_by_id.get(erased.id)) is not None and (member := state.members[row]):
        topic, time, source = state.topic_of(row), member.time, member.source_key
        state.drop_rows(np.array([row], np.int32))
    state.outlets.forget(source or "")
    if topic is None:
        return
    if source and source not in topic.sources:
        source = Credit.from_key(source).key_in_format_1
    topic.remove(time, source)
    topic.keywords = [word for word in topic.keywords if word not in words] if topic.documents else []
    if not topic.documents or text_hash(topic.headline) == erased.headline_hash or row is not None:
        topic.headline = topic.label = next(iter(topic.keywords), "")
    if not topic.documents:
        state.drop_rows(state.window.rows_of(topic.number))
    settle_after_loss(state, changes, topic)


def _own_keys(state: StreamState, erased: Erased) -> list[int]:
    slots = state.vocabulary.slots.get(erased.keys)
    keys, slots = erased.keys[slots >= 0], slots[slots >= 0]
    statistics = state.vocabulary.statistics.array
    statistics["documents"][slots] = np.maximum(statistics["documents"][slots] - 1, 0)
    return list(keys[statistics["documents"][slots] < 1].tolist())
