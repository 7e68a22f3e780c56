"""How a document's text is taken back out of the state, to be replaced or erased.

The state keeps readable words in three places. A member's headline goes with its row. A term's form goes unless
another member has the term. A topic's description is made again: here if it has members, else by `Described`.
"""

from datetime import datetime

import numpy as np
import xxhash
from msgspec.structs import replace
from numpy.typing import NDArray

from topicwire.detection.effects.changes import Changes
from topicwire.detection.effects.expiry import SIGNATURE_TERMS
from topicwire.detection.effects.kinds import Described, Erased, Redated, Retitled, Revised
from topicwire.detection.effects.storylines import settle_storyline
from topicwire.detection.effects.topics import confirm_if_due, settle_after_loss
from topicwire.detection.labels import describe
from topicwire.detection.state.arrays import ABSENT, Records
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.topics import TopicState
from topicwire.detection.state.traits import traits_of
from topicwire.detection.state.vectors import vector_of
from topicwire.detection.state.vocabulary import MASS_HALF_LIFE_HOURS, SHARE_UNIT
from topicwire.domain.digests import erased_id, id_digest
from topicwire.text.source import Credit


def revise_document(state: StreamState, changes: Changes, revised: Revised) -> None:
    vocabulary, member, row = state.vocabulary, state.member(revised.id), state.rows_by_id.get(revised.id)
    topic = state.topics_by_id.get(revised.topic_id) if row is None else state.topic_of(row)
    is_today = row is not None and _came_today(state, row)
    old_slots = _withdraw(state, revised.id, revised.keys)
    slots = vocabulary.count(revised.terms, state.clock.hours)
    vocabulary.documents -= 1  # It was counted when it first came.
    state.trajectories.documents_today += is_today
    vocabulary.statistics.array["today"][slots] -= not is_today  # An earlier day's document is no news of today.
    vector = vector_of(revised.terms, slots)
    if member and topic and row is not None:
        vocabulary.forms.update(zip(revised.terms["key"].tolist(), revised.forms, strict=False))
        norm = vocabulary.add_mass(vector)
        entered, serial = state.window.rows.array[row][["entered", "serial"]].tolist()
        member.first_serial = member.first_serial or serial
        state.filed += 1  # So the next night looks at it again.
        hour, traits = state.clock.hours, traits_of(revised.remnant or revised.headline, revised.source)
        row = state.window.add(vector, topic.number, member.time, entered, hour, norm, 0, state.filed, traits)
        words = replace(member, headline=revised.headline, has_body=revised.has_body, language=revised.language)
        state.members.append(replace(words, source=revised.source, credit=revised.credit))
        state.fingerprints.put_all(revised.fingerprints, row)
        if state.embeddings and len(revised.embedding) == state.embeddings.dimensions:
            state.embeddings.add(state.window, row, revised.embedding, revised.language, topic.documents)
    elif topic:
        _drop_past_embeddings(state, topic)
        _revise_signature(state, topic, vector, vocabulary.slots.get(revised.lost_keys))
    state.index.catch_up(vocabulary.statistics.count)
    _release_forms(state, old_slots)
    if (old_credit := member.source_key if member else revised.old_credit) != revised.credit:
        _uncount(state, topic.id if topic else revised.topic_id, revised.time, old_credit)
        state.outlets.learn(revised.credit or "")
        if topic:
            state.add_document(topic, revised.time, revised.credit, revised.source_name)
            state.count_outlets(topic)
        else:
            state.storylines.count(revised.topic_id, 1, revised.time, revised.credit)
            settle_storyline(state, changes, revised.topic_id)
    if topic:
        topic.add_language(revised.language)
        topic.remove_language(member.language if member else revised.old_language)
        topic.headlines = {}
        describe(state, topic)
        changes.touch(topic)
        if member:
            confirm_if_due(state, changes, topic)


def redate_document(state: StreamState, changes: Changes, effect: Redated) -> None:
    topic, old_time = state.topics_by_id.get(effect.topic_id), effect.old_time
    if member := state.member(effect.id):
        row = state.rows_by_id[effect.id]
        topic, old_time = state.topic_of(row), member.time
        member.time = effect.time
        state.window.rows.array["time"][row] = effect.time
    if topic:
        state.add_document(topic, effect.time, None, "")
        state.remove_document(topic, old_time, None)
        topic.narrow(state.window.rows.array["time"][state.window.rows_of(topic.number)].tolist())
        # Of a document that has left the window, `narrow` knows only the hour.
        topic.last_seen = max(topic.last_seen, effect.time)
        changes.touch(topic)
    else:
        state.storylines.count(effect.topic_id, 1, effect.time, None)
        state.storylines.count(effect.topic_id, -1, old_time, None)
    settle_storyline(state, changes, topic.id if topic else effect.topic_id)


def erase_document(state: StreamState, changes: Changes, erased: Erased) -> None:
    topic, time, credit = state.topics_by_id.get(erased.topic_id), erased.time, erased.source
    if member := state.member(erased.id):
        topic, time, credit = state.topic_of(state.rows_by_id[erased.id]), member.time, member.source_key
    words = _release_forms(state, _withdraw(state, erased.id, erased.keys))
    _uncount(state, topic.id if topic else erased.topic_id, time, credit)
    if topic is None:
        settle_storyline(state, changes, erased.topic_id)
        return
    topic.remove_language(member.language if member else erased.language)
    for row in state.window.rows_of(topic.number).tolist():
        if (copy := state.members[row]) and copy.duplicate_of == erased.id:
            copy.duplicate_of = erased_id(id_digest(erased.id))
    topic.headlines = {}
    if not member:
        _drop_past_embeddings(state, topic)
    # A journal of format 1 has no `Described` after this effect, and relies on these lines.
    topic.keywords = [word for word in topic.keywords if word not in words] if topic.documents else []
    if not topic.documents or text_hash(topic.headline) == erased.headline_hash or member:
        topic.headline = topic.label = " ".join(topic.keywords[:3])
    if not topic.documents:
        state.drop_rows(state.window.rows_of(topic.number))
    settle_after_loss(state, changes, topic)


def redescribe(state: StreamState, changes: Changes, described: Described) -> None:
    topic = state.topics_by_id[described.topic_id]
    topic.label, topic.keywords, topic.headline = described.label, list(described.keywords), described.headline
    topic.headline_id = described.headline_id
    topic.headlines = {}
    changes.touch(topic)


def retitle_document(state: StreamState, changes: Changes, effect: Retitled) -> None:
    row = state.rows_by_id.get(effect.id)
    if row is not None and (member := state.members[row]):
        member.headline = effect.headline
        describe(state, state.topic_of(row))
        changes.touch(state.topic_of(row))


def text_hash(text: str) -> str:
    """Lets the journal name a text without keeping it."""
    return xxhash.xxh3_64_hexdigest(text.encode())


def _withdraw(state: StreamState, document_id: str, keys: NDArray[np.int64]) -> NDArray[np.int32]:
    """Take a document's row out of the window, and its terms out of the statistics. Returns their slots."""
    vocabulary, was_today = state.vocabulary, False
    slots = vocabulary.slots.get(keys)
    if (row := state.rows_by_id.get(document_id)) is not None:
        vector, hour = state.window.vector(row), int(state.window.rows.array[row]["hour"])
        statistics, own = vocabulary.statistics.array, vector["slot"]
        decay = np.exp2(np.minimum(hour - statistics["hour"][own], 0) / MASS_HALF_LIFE_HOURS)
        statistics["mass"][own] = np.maximum(statistics["mass"][own] - decay * vector["share"] * SHARE_UNIT, 0)
        was_today = _came_today(state, row)
        state.trajectories.documents_today = max(state.trajectories.documents_today - was_today, 0)
        slots = np.concatenate([slots, own])
        state.drop_rows(np.array([row], np.int32))
    slots = np.unique(slots[slots != ABSENT])
    vocabulary.discount(slots, was_today)
    return slots


def _came_today(state: StreamState, row: int) -> bool:
    return datetime.fromtimestamp(state.window.rows.array[row]["entered"], state.settings.zone).toordinal() == state.day


def _drop_past_embeddings(state: StreamState, topic: TopicState) -> None:
    """A signature's embedding is a mean, and one document cannot be taken out of it. So all of it goes."""
    if state.embeddings:
        rows = state.window.rows_of(topic.number)
        state.embeddings.drop(rows[state.window.rows.array["folded"][rows] > 0])


def _release_forms(state: StreamState, slots: NDArray[np.int32]) -> set[str]:
    """Forget how these terms are written, unless a member has them. Returns the forms forgotten."""
    forms, keys = state.vocabulary.forms, state.vocabulary.statistics.array["key"][slots]
    return {
        forms.pop(key)
        for key, slot in zip(keys.tolist(), slots.tolist(), strict=True)
        if key in forms and not any(state.members[row] for row in state.index.rows_with(slot).tolist())
    }


def _uncount(state: StreamState, topic_id: str, time: float, credit: str | None) -> None:
    state.outlets.forget(credit or "")
    topic = state.topics_by_id.get(topic_id)
    counted = topic or state.storylines.kept_for(topic_id)
    if counted and credit and credit not in counted.sources:
        credit = Credit.from_key(credit).key_in_format_1
    if topic:
        state.remove_document(topic, time, credit)
    else:
        state.storylines.count(topic_id, -1, time, credit)


def _revise_signature(state: StreamState, topic: TopicState, vector: Records, lost: NDArray[np.int32]) -> None:
    """Make the topic's signature again, from what is left of it and a document's new version."""
    window = state.window
    rows = window.rows_of(topic.number)
    signatures = rows[window.rows.array["folded"][rows] > 0][:1]
    if not len(signatures):
        return
    time, entered, hour, folded = window.rows.array[signatures[0]][["time", "entered", "hour", "folded"]].tolist()

    def add(entries: Records, documents: int, norm: float = 1.0) -> int:
        state.members.append(None)
        return window.add(entries, topic.number, time, entered, hour, norm, documents)

    old = window.vector(int(signatures[0]))
    rest = old[~np.isin(old["slot"], lost)]
    parts = np.array([add(vector, 1), *([add(rest, folded - 1)] if folded > 1 and len(rest) else [])], np.int32)
    signature, weights, _ = state.centroid(parts, SIGNATURE_TERMS)
    state.drop_rows(np.concatenate([signatures, parts]))
    add(signature, folded, float(np.sqrt(weights @ weights)))
