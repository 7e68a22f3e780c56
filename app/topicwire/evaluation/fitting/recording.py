"""A run of the detector that notes each choice it faced, and what the labels say it should have chosen.

Weights fitted on the true topics fail when the detector uses its own, because they have never met a topic with a
mistake in it. So they are fitted on the topics that the detector made itself.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np

from topicwire.detection.effects.changes import Changes
from topicwire.detection.engine import Engine
from topicwire.detection.placements import Placements
from topicwire.detection.recluster.pairs import PairJudge, Pairs
from topicwire.detection.recluster.plan import is_night_due
from topicwire.detection.scoring.features import DOCUMENT_FEATURES, PAIR_FEATURES
from topicwire.detection.scoring.meaning import MEANING_FEATURES
from topicwire.detection.scoring.weights import Weights
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.window import Window
from topicwire.domain.assignment import Assignment
from topicwire.domain.event import Notice
from topicwire.domain.settings import StreamSettings
from topicwire.evaluation.fitting.logit import Choices, Floats
from topicwire.evaluation.fitting.views import Labelled
from topicwire.text.prepared import Languages, Prepared, prepare

# Missing a first story costs more than a stray follow-up, and dense streams have few first stories to learn from.
FIRST_STORY_WEIGHT = 4.0
# The rest of an event follows its first story into the wrong topic, so a miss costs more the larger the event is.
_USUAL_STORY_SIZE, _STORY_SIZE_POWER = 3, 0.75
# A follow-up with no right topic in reach teaches little, and "new" is not quite the right answer for it.
_STRANDED_WEIGHT = 0.15
_HEAVIEST_PAIR = 30.0
_RULED_OUT = PAIR_FEATURES.index("ruled_out")
_MEANING_WIDTH = 1 + len(MEANING_FEATURES)
# The column is 0 for a candidate whose score the embeddings cannot change.
_TRUST = 1 + MEANING_FEATURES.index("constant")


@dataclass(frozen=True, slots=True)
class Recording:
    """The answers, where the documents ended up, each confirmed topic's story, and the choices that were faced."""

    assignments: list[Assignment]
    final_topics: list[str | None]
    announced: list[str]
    documents: Choices
    pairs: Choices
    # The story that each of those choices was about.
    document_stories: list[str]
    pair_stories: list[str]


class Post(NamedTuple):
    """The arguments of `Engine.decide`."""

    prepared: Prepared
    received_at: datetime | None = None
    follows: datetime | None = None


def recorded_run(stream: Labelled, settings: StreamSettings, weights: Weights) -> Recording:
    """The same run as `Detector` would make with these weights, and a last night."""
    posts = (Post(prepare(document, Languages(settings.language))) for document, _ in stream)
    return recorded_replay(posts, {document.id: label for document, label in stream}, settings, weights)


def recorded_replay(
    posts: Iterable[Post],
    labels: Mapping[str, str],
    settings: StreamSettings,
    weights: Weights,
    notes_meaning: bool = False,
) -> Recording:
    """The same for prepared documents. One without a label is assigned, and teaches nothing.

    With `notes_meaning`, the choices that are noted are those of `scoring/meaning.py`.
    """
    truth, notes = _Truth(labels), _Notes(_MEANING_WIDTH if notes_meaning else len(DOCUMENT_FEATURES))
    judge, state, assignments = _RecordingJudge(truth, weights, notes_meaning), StreamState(settings), []
    engine = Engine(state, weights, judge)
    for post in posts:
        day, decision, label = state.day, engine.decide(*post), labels.get(post.prepared.document.id)
        if label is not None and decision.verdict.features is not None and bool(decision.query.gist) == notes_meaning:
            topics = [truth.by_topic[state.topics[number].id] for number in decision.verdict.topics]
            features = decision.verdict.features
            allowed = (
                features[:, _TRUST] > 0 if notes_meaning else features[:, DOCUMENT_FEATURES.index("ruled_out")] == 0
            )
            _note_choice(notes, features, allowed.tolist(), topics, label, truth.first_story_weight(label))
        truth.record(decision.assignment)
        truth.follow(engine.apply(decision.effects))
        assignments.append(engine.labelled(decision.assignment))
        if is_night_due(state.day, day, settings):
            truth.follow(engine.apply(engine.plan_night()))
    truth.follow(engine.apply(engine.plan_night()))
    final = [truth.placements.current_topic_id(assignment.id) for assignment in assignments]
    return Recording(
        assignments, final, truth.announced, notes.choices(), judge.notes.choices(), notes.stories, judge.notes.stories
    )


class _Truth:
    """The labels of each topic's documents."""

    def __init__(self, labels: Mapping[str, str]) -> None:
        self.labels = labels
        self.sizes = Counter(labels.values())
        self.seen: set[str] = set()
        self.by_topic: dict[str, Counter[str]] = defaultdict(Counter)
        self.placements = Placements()
        self.announced: list[str] = []

    def first_story_weight(self, label: str) -> float | None:
        """None if the story has had its first document."""
        if label in self.seen:
            return None
        return FIRST_STORY_WEIGHT * math.pow(max(self.sizes[label] / _USUAL_STORY_SIZE, 1), _STORY_SIZE_POWER)

    def record(self, assignment: Assignment) -> None:
        self.placements.record(assignment)
        if (label := self.labels.get(assignment.id)) is not None:
            self.seen.add(label)
            self.by_topic[assignment.topic_id or ""][label] += 1

    def follow(self, changes: Changes) -> None:
        for notice in changes.notices:
            self._follow(notice)

    def _follow(self, notice: Notice) -> None:
        data = notice.data
        self.placements.follow(notice)
        if notice.type == "topic.confirmed":
            self.announced += dict(self.by_topic[data["topic_id"]].most_common(1))
        elif notice.type == "topic.merged":
            self.by_topic[data["merged_into"]] += self.by_topic.pop(data["topic_id"], Counter())
        elif "document_ids" in data:
            labels = Counter(self.labels[id] for id in data["document_ids"] if id in self.labels)
            self.by_topic[data.get("from_topic_id", data["topic_id"])] -= labels
            self.by_topic[data.get("new_topic_id", data["topic_id"])] += labels


class _Notes:
    def __init__(self, width: int) -> None:
        self._features: list[Floats] = [np.empty((0, width))]
        self._targets: list[float] = []
        self._starts: list[int] = []
        self._weights: list[float] = []
        self.stories: list[str] = []

    def add(self, features: Floats, targets: list[float], weight: float, story: str) -> None:
        self.stories.append(story)
        self._starts.append(len(self._targets))
        self._features.append(features)
        self._targets += targets
        self._weights.append(weight)

    def choices(self) -> Choices:
        starts = np.array(self._starts, np.int64)
        return Choices(np.concatenate(self._features), np.array(self._targets), starts, np.array(self._weights))


def _note_choice(
    notes: _Notes,
    features: Floats,
    allowed: list[bool],
    topics: list[Counter[str]],
    label: str,
    first_story_weight: float | None,
) -> None:
    """Among pieces of the right story the largest and purest is best, or a story would stay in pieces."""
    # What a rule forbids is not the weights' to learn.
    purities = [labels[label] / max(labels.total(), 1) * may for labels, may in zip(topics, allowed, strict=True)]
    merits = [(labels[label] * purity**2) ** 2 for labels, purity in zip(topics, purities, strict=True)]
    joining, total = min(2 * max(purities), 1.0), sum(merits) or 1.0
    weight = first_story_weight or _STRANDED_WEIGHT + (1 - _STRANDED_WEIGHT) * joining
    notes.add(features, [joining * merit / total for merit in merits], weight, label)


class _RecordingJudge(PairJudge):
    def __init__(self, truth: _Truth, weights: Weights, notes_meaning: bool) -> None:
        super().__init__(weights)
        self.truth, self.notes_meaning = truth, notes_meaning
        self.notes = _Notes(_MEANING_WIDTH if notes_meaning else len(PAIR_FEATURES))

    def score(self, state: StreamState, pairs: Pairs) -> Floats:
        scores = super().score(state, pairs)
        features = self.meaning_features(state, pairs) if self.notes_meaning else pairs.features
        if features is None:
            return scores
        allowed = features[:, _TRUST] > 0 if self.notes_meaning else features[:, _RULED_OUT] == 0
        own = self._labels(state, pairs.window, pairs.topic)
        # Only the best partners can ever be chosen.
        for place in np.argsort(-scores, kind="stable")[:2].tolist():
            other = self._labels(state, pairs.window, pairs.others[place])
            if own and other and allowed[place]:
                # What the choice can gain or lose in B-cubed grows with the harmonic mean of the sizes.
                stake = min(2 / (1 / own.total() + 1 / other.total()), _HEAVIEST_PAIR)
                self.notes.add(features[place : place + 1], [_cosine(own, other) ** 2], stake, own.most_common(1)[0][0])
        return scores

    def _labels(self, state: StreamState, window: Window, topic: int) -> Counter[str]:
        if window is state.window:
            return self.truth.by_topic[state.topics[topic].id]
        labels = Counter[str]()
        for row in window.rows_of(topic).tolist():
            if member := state.members[row]:
                if member.id in self.truth.labels:
                    labels[self.truth.labels[member.id]] += 1
            else:
                labels.update(dict(self.truth.by_topic[state.topic_of(row).id].most_common(1)))
        return labels


def _cosine(one: Counter[str], other: Counter[str]) -> float:
    return (
        sum(count * other[label] for label, count in one.items())
        / math.hypot(*one.values())
        / math.hypot(*other.values())
    )
