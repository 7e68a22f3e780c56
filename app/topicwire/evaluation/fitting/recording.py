"""A run of the detector that notes each choice it faced, and what the labels say it should have chosen.

Weights fitted on the true topics fail when the detector uses its own, because they have never met a topic with a
mistake in it. So they are fitted on the topics that the detector made itself.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.effects.changes import Changes
from topicwire.detection.engine import Decision, Engine
from topicwire.detection.judges import Judges
from topicwire.detection.linking.judge import Links, StorylineJudge
from topicwire.detection.placements import Placements
from topicwire.detection.recluster.pairs import PairJudge, Pairs
from topicwire.detection.recluster.plan import is_night_due
from topicwire.detection.scoring.features import DOCUMENT_FEATURES, PAIR_FEATURES, STORYLINE_FEATURES
from topicwire.detection.scoring.meaning import MEANING_FEATURES
from topicwire.detection.scoring.weights import Weights
from topicwire.detection.state.stream import StreamState
from topicwire.domain.assignment import Assignment
from topicwire.domain.settings import StreamSettings
from topicwire.evaluation.fitting.cases import CaseNotes, Cases
from topicwire.evaluation.fitting.logit import Floats
from topicwire.evaluation.fitting.truth import Labels, Truth
from topicwire.text.prepared import Prepared

# A follow-up with no right topic in reach teaches little, and "new" is not quite the right answer for it.
_STRANDED_STAKE = 0.5
# One choice between two large groups must not outweigh all the rest.
_HIGHEST_STAKE = 20.0
_STORYLINE_PATIENCE = 0.5
_MEANING_WIDTH = 1 + len(MEANING_FEATURES)
_NO_LABELS: Mapping[str, str] = {}


class Announcement(NamedTuple):
    """A confirmation, with the labels that most of its topic had at that moment."""

    story: str | None
    storyline: str | None
    is_follow_up: bool


@dataclass(frozen=True, slots=True)
class Recording:
    """The answers, where the documents ended up, what was announced, and the cases that each network faced."""

    assignments: list[Assignment]
    final_topics: list[str | None]
    final_storylines: list[str | None]
    announcements: list[Announcement]
    documents: Cases
    pairs: Cases
    storylines: Cases


class Post(NamedTuple):
    """The arguments of `Engine.decide`."""

    prepared: Prepared
    received_at: datetime | None = None
    follows: datetime | None = None


def recorded_replay(
    posts: Iterable[Post],
    labels: Mapping[str, str],
    settings: StreamSettings,
    weights: Weights,
    storyline_labels: Mapping[str, str] = _NO_LABELS,
    notes_meaning: bool = False,
) -> Recording:
    """With `notes_meaning`, the cases have the features of embeddings."""
    truth, affairs = Truth(labels), Truth(storyline_labels, _STORYLINE_PATIENCE)
    state, placements = StreamState(settings), Placements()
    notes = CaseNotes(_MEANING_WIDTH if notes_meaning else len(DOCUMENT_FEATURES), is_exclusive=True)
    pairs = _NotingPairJudge(truth, weights, notes_meaning)
    storylines = _NotingStorylineJudge(affairs, weights, notes_meaning)
    engine, assignments, announcements = Engine(state, weights, Judges(pairs, storylines)), [], []

    def follow(changes: Changes) -> None:
        for notice in changes.notices:
            for follower in (placements, truth, affairs):
                follower.follow(notice)
            if notice.type == "topic.confirmed":
                topic_id, is_follow_up = notice.data["topic_id"], notice.data["is_follow_up"]
                announcements.append(Announcement(truth.main(topic_id), affairs.main(topic_id), is_follow_up))

    for post in posts:
        storylines.arriving_id = post.prepared.document.id
        day, decision = state.day, engine.decide(*post)
        if bool(decision.query.gist) == notes_meaning:
            _note_choice(notes, truth, state, decision)
        for follower in (placements, truth, affairs):
            follower.record(decision.assignment)
        follow(engine.apply(decision.effects))
        assignments.append(engine.labelled(decision.assignment))
        if is_night_due(state.day, day, settings):
            follow(engine.apply(engine.plan_night()))
    follow(engine.apply(engine.plan_night()))
    return Recording(
        assignments,
        [placements.current_topic_id(assignment.id) for assignment in assignments],
        [placements.current_storyline_id(assignment.id) for assignment in assignments],
        announcements,
        *(one.cases() for one in (notes, pairs.notes, storylines.notes)),
    )


def _note_choice(notes: CaseNotes, truth: Truth, state: StreamState, decision: Decision) -> None:
    """Among pieces of the right story the largest and purest is best, or a story would stay in pieces."""
    label, verdict = truth.labels.get(decision.assignment.id), decision.verdict
    if label is None or verdict.features is None:
        return
    topics = [truth.by_topic[state.topics[number].id] for number in verdict.topics]
    purities = [labels[label] / max(labels.total(), 1) for labels in topics]
    # With only some documents labelled, the likeliest topic may be right although nothing says so.
    if not max(purities) and not topics[0].total():
        return
    merits = [(labels[label] * purity**2) ** 2 for labels, purity in zip(topics, purities, strict=True)]
    joining, total = min(2 * max(purities), 1.0), sum(merits) or 1.0
    stake = _STRANDED_STAKE + (1 - _STRANDED_STAKE) * joining if label in truth.seen and not max(purities) else 1.0
    notes.add(verdict.features, [joining * merit / total for merit in merits], [stake] * len(topics), label)


def _note_gains(
    notes: CaseNotes, truth: Truth, features: NDArray[np.floating], own: Labels, others: Iterable[Labels]
) -> None:
    """Two groups should be joined if that raises the score, and it matters by as much as the score changes."""
    if own:
        gains = np.array([truth.gain(own, other) for other in others])
        stakes = np.minimum(abs(gains), _HIGHEST_STAKE)
        notes.add(features, (gains > 0).tolist(), stakes.tolist(), own.most_common(1)[0][0])


class _NotingPairJudge(PairJudge):
    def __init__(self, truth: Truth, weights: Weights, notes_meaning: bool) -> None:
        super().__init__(weights)
        self._truth, self._notes_meaning = truth, notes_meaning
        self.notes = CaseNotes(_MEANING_WIDTH if notes_meaning else len(PAIR_FEATURES))

    def score(self, state: StreamState, pairs: Pairs) -> Floats:
        features = self.meaning_features(state, pairs) if self._notes_meaning else pairs.features
        if features is not None and self._truth.labels:
            own, *others = (self._truth.of(state, pairs.window, [one]) for one in (pairs.topic, *pairs.others.tolist()))
            _note_gains(self.notes, self._truth, features, own, others)
        return super().score(state, pairs)


class _NotingStorylineJudge(StorylineJudge):
    def __init__(self, truth: Truth, weights: Weights, notes_meaning: bool) -> None:
        super().__init__(weights)
        self._truth, self._notes_meaning, self.arriving_id = truth, notes_meaning, ""
        self.notes = CaseNotes(_MEANING_WIDTH if notes_meaning else len(STORYLINE_FEATURES))

    def score(self, state: StreamState, links: Links) -> Floats:
        features = self.meaning_features(state, links) if self._notes_meaning else links.features
        if features is not None and (labels := self._truth.labels):
            own, *others = (
                self._truth.of(state, links.window, one.tolist()) for one in (links.topics, *links.storylines)
            )
            if not len(links.topics) and self.arriving_id in labels:
                own[labels[self.arriving_id]] = 1
            _note_gains(self.notes, self._truth, features, own, others)
        return super().score(state, links)
