"""The calibrated DPM, which is the default.

DPM's time-aware term statistics give each candidate topic a posterior (Eq. 10). That is one of the features whose
weighted sum is the topic's score s. With "a new topic" scoring 0, a topic's probability is exp(s) / (1 + sum of
exp(s)). What is left of 1 is the novelty, as in the paper's Property 2.

>>> _chances(np.log([[3.0], [1.0]]), weights=np.ones(1)).round(2).tolist()  # two topics, then a new one
[0.6, 0.2, 0.2]
"""

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.models.base import NOTHING_NEAR, Verdict
from topicwire.detection.recluster.draft import Draft
from topicwire.detection.scoring.features import DOCUMENT_FEATURES, document_features
from topicwire.detection.scoring.meaning import MOST_PROPOSED, MeaningFeatures
from topicwire.detection.scoring.query import Query
from topicwire.detection.scoring.signals import MOST_CANDIDATES, Probe, measure
from topicwire.detection.scoring.weights import Weights
from topicwire.detection.state.embeddings import Gist
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.window import NONE, Window
from topicwire.domain.settings import ModelName
from topicwire.text.compiled import compiled

# A document moves only to a topic this many times likelier than its own, and than a new one.
_MOVE_ODDS = 3.0
# Weights that a user has edited must not overflow the odds.
_HIGHEST_SCORE = 600.0
_MEANING = MeaningFeatures(DOCUMENT_FEATURES)


class CalibratedDpm:
    name: ModelName = "dpm"

    def __init__(self, weights: Weights) -> None:
        self.threshold = 0.55
        self._weights, self._meaning_weights = weights.documents, weights.meaning.documents

    def judge(self, query: Query, state: StreamState) -> Verdict:
        probe, reach = query.probe, state.revive_seconds
        topics = state.index.search(state.window, probe.vector, probe.idfs, probe.time, reach, MOST_CANDIDATES)
        return self._weigh(probe, query.gist, topics, reach, state, state.window)

    def reassign(self, draft: Draft) -> None:
        """DPM's iteration: judge each new document again, left out of its topic, now that later ones are known."""
        state, window, embeddings = draft.state, draft.window, draft.state.embeddings
        for row in draft.fresh_rows.tolist():
            own = window.topic_of(row)
            # Where a lone document belongs is a question of merging.
            if len(window.rows_of(own, 2)) < 2:
                continue
            probe = draft.probe(row)
            near = state.index.search(
                window, probe.vector, probe.idfs, probe.time, state.window_seconds, MOST_CANDIDATES
            )
            topics = np.array(list(dict.fromkeys([own, *near.tolist()])), np.int32)
            gist = embeddings.gist_of_rows(window, row, 1) if embeddings and embeddings.trust else None
            verdict = self._weigh(probe, gist, topics, state.window_seconds, state, window, row)
            staying = verdict.probabilities[verdict.topics.index(own)]
            if verdict.probabilities[0] > _MOVE_ODDS * max(staying, verdict.novelty):
                draft.move(np.array([row], np.int32), verdict.topics[0])

    def _weigh(
        self,
        probe: Probe,
        gist: Gist | None,
        topics: NDArray[np.int32],
        reach: float,
        state: StreamState,
        window: Window,
        skipped_row: int = NONE,
    ) -> Verdict:
        """Weigh the topics that words propose, and those within `reach` that the embedding does."""
        embeddings, weights = state.embeddings, self._weights
        neighbours = embeddings.neighbours(window, gist, probe.time, reach) if gist and embeddings else None
        if neighbours:
            topics = neighbours.added_to(topics, MOST_PROPOSED)
        if not len(topics):
            return NOTHING_NEAR
        near = measure(probe, topics, state, window, skipped_row)
        features = document_features(near.signals)
        if neighbours and embeddings:
            nearness = embeddings.measure(window, neighbours.gist, topics, skipped_row)
            features = _MEANING.of(embeddings, neighbours.crowd, nearness, near.signals, features, weights)
            weights = self._meaning_weights
        chances = _chances(features, weights)
        order = (-chances[:-1]).argsort(kind="stable")
        return Verdict(
            near.topics[order].tolist(), chances[order].tolist(), float(chances[-1]), features.take(order, 0)
        )


@compiled
def _chances(features: NDArray[np.float64], weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each topic's probability, then that of none."""
    odds = np.ones(len(features) + 1)
    total = 1.0
    for i in range(len(features)):
        score = 0.0
        for j in range(len(weights)):
            score += features[i, j] * weights[j]
        odds[i] = np.exp(min(score, _HIGHEST_SCORE))
        total += odds[i]
    for i in range(len(odds)):
        odds[i] /= total
    return odds
