"""How a document enters its topic (lines 9 and 11 of Algorithm 1)."""

from topicwire.detection.effects.changes import Changes
from topicwire.detection.effects.kinds import Embedded, Filed
from topicwire.detection.effects.storylines import announce_start, start_in
from topicwire.detection.effects.topics import confirm_if_due, update_status
from topicwire.detection.labels import describe
from topicwire.detection.state.embeddings import Embeddings
from topicwire.detection.state.members import Member
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.topics import TopicState
from topicwire.detection.state.traits import traits_of
from topicwire.detection.state.vectors import vector_of
from topicwire.domain.topic import Headline

_LONGEST_LANGUAGE_LEAD = 100
# A description is redone when its topic has grown by this share, which keeps large topics cheap and their labels calm.
_GROWTH_TO_REDESCRIBE = 1.2


def file_document(state: StreamState, changes: Changes, filed: Filed) -> None:
    is_new = filed.topic_id not in state.topics_by_id
    topic = state.open_topic(filed.topic_id, filed.time) if is_new else state.topics_by_id[filed.topic_id]
    if is_new and filed.storyline_id:
        start_in(state, changes, topic, filed.storyline_id)
    _add_row(state, filed, topic)
    _hear_language(state, filed.language)
    state.outlets.learn(filed.credit or "")
    state.add_document(topic, filed.time, filed.credit or filed.source, filed.source_name)
    topic.add_language(filed.language)
    topic.headlines.setdefault(filed.language, Headline(filed.headline, filed.id))
    if len(filed.embedding):
        _add_embedding(state, filed, topic)
    state.count_outlets(topic)
    state.templates.remember(filed.id, filed.origins, filed.outline)
    if topic.documents >= topic.described_at * _GROWTH_TO_REDESCRIBE:
        describe(state, topic)
    if is_new:
        changes.announce(
            "topic.created",
            topic_id=topic.id,
            label=topic.label,
            document={"id": filed.id},
            storyline_id=topic.storyline_id,
        )
        announce_start(changes, topic)
    topic.has_late_documents |= filed.is_late
    update_status(state, changes, topic)
    confirm_if_due(state, changes, topic)
    changes.touch(topic)


def _add_row(state: StreamState, filed: Filed, topic: TopicState) -> None:
    vocabulary, clock = state.vocabulary, state.clock
    vector = vector_of(filed.terms, vocabulary.count(filed.terms, clock.hours))
    vocabulary.forms.update(zip(filed.terms["key"][: len(filed.forms)].tolist(), filed.forms, strict=True))
    state.trajectories.documents_today += 1
    norm = vocabulary.add_mass(vector)
    entered = filed.time if clock.now is None else max(filed.time, clock.now)
    state.filed += 1
    traits = traits_of(filed.remnant or filed.headline, filed.source)
    row = state.window.add(vector, topic.number, filed.time, entered, clock.hours, norm, 0, state.filed, traits)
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
            repeats=state.fingerprints.put_all(filed.fingerprints, row),
        )
    )
    state.index.catch_up(vocabulary.statistics.count)


def embed_document(state: StreamState, effect: Embedded) -> None:
    if (member := state.member(effect.id)) is None:
        return
    if state.embeddings is None or len(effect.references):
        state.embeddings = Embeddings(len(effect.embedding), effect.references)
    if not state.embeddings.has(row := state.rows_by_id[effect.id]):
        nth, is_copy = state.topic_of(row).documents, member.duplicate_of is not None
        state.embeddings.add(state.window, row, effect.embedding, member.language, nth, is_copy)


def _add_embedding(state: StreamState, filed: Filed, topic: TopicState) -> None:
    if state.embeddings is None or len(filed.references):
        state.embeddings = Embeddings(len(filed.embedding), filed.references)
    row, is_copy = state.rows_by_id[filed.id], filed.duplicate_of is not None
    state.embeddings.add(state.window, row, filed.embedding, filed.language, topic.documents, is_copy)


def _hear_language(state: StreamState, language: str) -> None:
    """A running majority vote."""
    state.language_lead += 1 if language == state.usual_language else -1
    state.language_lead = min(state.language_lead, _LONGEST_LANGUAGE_LEAD)
    if state.language_lead < 0:
        state.usual_language, state.language_lead = language, 1
