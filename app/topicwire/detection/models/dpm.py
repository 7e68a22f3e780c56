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
from topicwire.detection.scoring.features import document_features
from topicwire.detection.scoring.query import Query
from topicwire.detection.scoring.signals import MOST_CANDIDATES, Candidates, candidates_for, measure
from topicwire.detection.scoring.weights import Weights
from topicwire.detection.state.stream import StreamState
from topicwire.domain.settings import Granularity, ModelName
from topicwire.text.compiled import compiled

# A document moves only to a topic this many times likelier than its own, and than a new one.
_MOVE_ODDS = 3.0
# Weights that a user has edited must not overflow the odds.
_HIGHEST_SCORE = 600.0


class CalibratedDpm:
    name: ModelName = "dpm"

    def __init__(self, weights: Weights) -> None:
        self.thresholds: dict[Granularity, float] = {"event": 0.45, "broad": 0.23}
        self._weights = weights.documents

    def judge(self, query: Query, state: StreamState) -> Verdict:
        return self._weigh(candidates_for(query.probe, state, state.revive_seconds), state)

    def reassign(self, draft: Draft) -> None:
        """DPM's iteration: judge each new document again, left out of its topic, now that later ones are known."""
        state, window = draft.state, draft.window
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
            verdict = self._weigh(measure(probe, topics, state, window, row), state)
            staying = verdict.probabilities[verdict.topics.index(own)]
            if verdict.probabilities[0] > _MOVE_ODDS * max(staying, verdict.novelty):
                draft.move(np.array([row], np.int32), verdict.topics[0])

    def _weigh(self, near: Candidates, state: StreamState) -> Verdict:
        if not len(near.topics):
            return NOTHING_NEAR
        features = document_features(near.signals, state.settings.granularity == "event")
        chances = _chances(features, self._weights[state.settings.granularity])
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
