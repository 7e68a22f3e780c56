"""Algorithm 1 of the DPM paper, as two steps: deciding, which only reads, and applying, which is the only writer."""

from collections.abc import Iterable
from dataclasses import fields, replace
from datetime import datetime
from functools import partial
from typing import NamedTuple

import xxhash

from topicwire.detection.effects.apply import apply_effects
from topicwire.detection.effects.changes import Changes
from topicwire.detection.effects.kinds import Advanced, Effect, Filed, Linked, Merged, Tied
from topicwire.detection.judges import Judges
from topicwire.detection.labels import headline_terms, words_behind
from topicwire.detection.linking.arrival import storyline_for_document, storyline_to_follow
from topicwire.detection.models.base import NOTHING_NEAR, Verdict, bias_of
from topicwire.detection.models.choice import choose, online_models
from topicwire.detection.recluster.arrival import may_confirm, partner_on_arrival
from topicwire.detection.recluster.plan import plan_night
from topicwire.detection.scoring.query import Query, query_for
from topicwire.detection.scoring.tuned import with_tuned
from topicwire.detection.scoring.weights import SHIPPED_WEIGHTS, Weights
from topicwire.detection.state.bursts import bursts_now
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.topics import TopicState, by_seniority
from topicwire.detection.timing import Timing, timing_of
from topicwire.domain.assignment import Assignment, Candidate, Caveat, Match
from topicwire.domain.burst import Burst
from topicwire.domain.document import Document
from topicwire.domain.topic import Topic
from topicwire.text.embedding import NO_VECTOR
from topicwire.text.prepared import Prepared

_SHOWN_CANDIDATES = 5
REMEMBERED_FORMS = 16
_NO_WORDS = Caveat("no_words", "The document has only stop words, punctuation or emoji, so it has no topic.")


class Decision(NamedTuple):
    """The answer to a document, and the effects that make it true.

    The answer has no label yet, since that depends on the topic with the document in it.
    """

    assignment: Assignment
    effects: list[Effect]
    time: float
    query: Query
    verdict: Verdict


class Engine:
    """One stream's state, with the models that read it.

    >>> from topicwire.domain.settings import StreamSettings
    >>> from topicwire.text.prepared import prepare
    >>> engine = Engine(StreamState(StreamSettings()))
    >>> prepared = prepare(Document(title="Ferry runs aground off Skarvik"), engine.state.languages)
    >>> decision = engine.decide(prepared)
    >>> [notice.type for notice in engine.apply(decision.effects).notices]
    ['topic.created']
    """

    def __init__(self, state: StreamState, weights: Weights = SHIPPED_WEIGHTS, judges: Judges | None = None) -> None:
        self.state = state
        self._untuned, self._given_judges = weights, judges
        self._take_up_weights()

    def decide(
        self, prepared: Prepared, received_at: datetime | None = None, follows: datetime | None = None
    ) -> Decision:
        """Which topic a document belongs to. See `timing_of` for the two times.

        The caller must first refuse a document for which `StreamState.fault_of` finds a fault.
        """
        state, document = self.state, prepared.document
        timing = timing_of(document.published_at, received_at, follows, state.clock, state.settings)
        query = query_for(prepared.under(state.languages), timing.time, state)
        if not len(query.terms):
            warnings = [*timing.warnings, _NO_WORDS]
            assignment = Assignment(document.id, None, False, 0.0, [], state.settings.model, None, None, warnings)
            return Decision(assignment, [], timing.time, query, NOTHING_NEAR)
        model, verdict, is_new = choose(query, state, self._models)
        likeliest = zip(verdict.topics[:_SHOWN_CANDIDATES], verdict.probabilities, strict=False)
        candidates = [Candidate(state.topics[number].id, probability) for number, probability in likeliest]
        effects: list[Effect] = [Tied()] if state.was_broad else []
        if is_new:
            judge = self._judges.storylines
            storyline_id = storyline_for_document(state, query.probe, verdict.near, verdict.neighbours, judge)
        elif partner := self._partner(verdict, prepared):
            topics = by_seniority([state.topics[verdict.topics[0]], partner])
            ids, storyline_id = [topic.id for topic in topics], state.storylines.in_merge(*topics)[1].id
            effects, candidates = [*effects, Merged(ids)], _after_merge(candidates, ids)
        elif storyline_id := self._storyline_to_follow(state.topics[verdict.topics[0]], prepared):
            effects.append(Linked([candidates[0].topic_id], storyline_id))
        else:
            storyline_id = state.topics[verdict.topics[0]].storyline_id
        topic_id = self._new_topic_id(document) if is_new else candidates[0].topic_id
        copied = None if query.copied_row is None else state.members[query.copied_row]
        original = (copied.duplicate_of or copied.id) if copied else None
        warnings = [*timing.warnings, caveat] if (caveat := prepared.embedding.caveat) else timing.warnings
        assignment = Assignment(
            document.id,
            topic_id,
            is_new,
            verdict.novelty,
            candidates,
            model,
            None,
            original,
            warnings,
            storyline_id=storyline_id,
        )
        effects.append(filed_as(state, query, timing, topic_id, storyline_id if is_new else None, original))
        return Decision(assignment, effects, timing.time, query, verdict)

    def plan_night(self) -> list[Effect]:
        """Which topics to split and merge, and which documents to move."""
        return plan_night(self.state, self._models[self.state.settings.model], self._judges)

    def pass_time(self, moment: datetime) -> list[Effect]:
        """Whether the clock moves on without documents: it does on a live stream, and a replay keeps its own time."""
        clock = self.state.clock
        is_behind = clock.is_live and clock.now is not None and moment.timestamp() > clock.now
        return [Advanced(moment.timestamp())] if is_behind else []

    def apply(self, effects: Iterable[Effect]) -> Changes:
        tuned, settings = self.state.tuned, self.state.settings
        changes = apply_effects(self.state, effects)
        if self.state.tuned is not tuned or self.state.settings is not settings:
            self._take_up_weights()
        return changes

    def labelled(self, assignment: Assignment) -> Assignment:
        """A decision's answer with its topic's label and storyline, once its effects have been applied."""
        if assignment.topic_id is None:
            return assignment
        topic = self.state.topics_by_id[assignment.topic_id]
        return replace(assignment, label=topic.shown_label, storyline_id=topic.storyline_id)

    def match(self, prepared: Prepared, received_at: datetime | None = None) -> Match:
        """The answer that a document would get, with the words behind it."""
        decision = self.decide(prepared, received_at)
        topic = self.state.topics_by_id.get(decision.assignment.topic_id or "")
        words, label = words_behind(decision.query, self.state, topic)
        answer = replace(decision.assignment, label=label)
        return Match(**{field.name: getattr(answer, field.name) for field in fields(answer)}, words=words)

    def bursts(self, limit: int) -> list[Burst]:
        state = self.state
        in_headlines = partial(headline_terms, state)
        zone, language = state.settings.zone, state.usual_language
        return bursts_now(
            state.vocabulary, state.trajectories, state.window, state.day, zone, in_headlines, language, limit
        )

    def summary(self, topic: TopicState) -> Topic:
        return topic.summary(self.state.clock.now or 0.0, self.state.settings.zone)

    def _take_up_weights(self) -> None:
        weights = with_tuned(self._untuned, self.state.tuned, self.state.settings)
        self._judges = self._given_judges or Judges.of(weights)
        self._models = online_models(weights, self._judges.pairs)

    def _storyline_to_follow(self, topic: TopicState, prepared: Prepared) -> str | None:
        if not may_confirm(topic, prepared.credit, self.state.settings):
            return None
        return storyline_to_follow(self.state, topic, self._judges.storylines)

    def _partner(self, verdict: Verdict, prepared: Prepared) -> TopicState | None:
        settings = self.state.settings
        if not settings.recluster or settings.model != "dpm" or len(verdict.topics) < 2:
            return None
        return partner_on_arrival(
            self.state, verdict, prepared.credit, self._judges.pairs, bias_of(self._models["dpm"], settings)
        )

    def _new_topic_id(self, document: Document) -> str:
        """From the founding document and not a counter, which would rewind if a store lost its last writes."""
        topic_id = xxhash.xxh3_64_hexdigest(
            f"{document.id}\n{document.published_at}\n{document.title}\n{document.text[:200]}{self.state.id_salt}".encode()
        )
        while topic_id in self.state.topics_by_id or self.state.storylines.is_taken(topic_id):
            topic_id = xxhash.xxh3_64_hexdigest(topic_id.encode())
        return topic_id


def _after_merge(candidates: list[Candidate], merged_ids: list[str]) -> list[Candidate]:
    """The first of the ids survives."""
    chance = sum(candidate.probability for candidate in candidates if candidate.topic_id in merged_ids)
    others = [candidate for candidate in candidates if candidate.topic_id not in merged_ids]
    return [Candidate(merged_ids[0], min(chance, 1.0)), *others]


def filed_as(
    state: StreamState, query: Query, timing: Timing, topic_id: str, storyline_id: str | None, duplicate_of: str | None
) -> Filed:
    prepared = query.prepared
    return Filed(
        id=prepared.document.id,
        time=timing.time,
        arrival=timing.arrival,
        is_late=timing.is_late,
        headline=prepared.headline,
        remnant=prepared.remnant,
        has_body=query.screening.has_body,
        language=prepared.language,
        source=None if duplicate_of else prepared.source,
        credit=None if duplicate_of else prepared.credit.key,
        source_name=prepared.source_name,
        duplicate_of=duplicate_of,
        topic_id=topic_id,
        storyline_id=storyline_id,
        forms=query.words(REMEMBERED_FORMS),
        terms=query.terms,
        fingerprints=query.screening.fingerprints,
        embedding=prepared.embedding.vector,
        references=NO_VECTOR if state.fits(prepared.embedding) else prepared.embedding.references,
        origins=prepared.origins,
        outline=prepared.outline.hashes[: prepared.outline.kept],
    )
