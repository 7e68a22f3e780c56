"""The calibrated DPM, which is the default.

DPM's time-aware term statistics give each candidate topic a posterior (Eq. 10). That is one of the features from
which a small network makes the topic's score s. With "a new topic" scoring 0, a topic's probability is
exp(s) / (1 + sum of exp(s)). What is left of 1 is the novelty, as in the paper's Property 2.

>>> _chances(np.log([3.0, 1.0])).round(2).tolist()  # two topics, then a new one
[0.6, 0.2, 0.2]
"""

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.models.base import NOTHING_NEAR, Verdict, bias_of
from topicwire.detection.recluster.draft import Draft
from topicwire.detection.recluster.pairs import PairJudge
from topicwire.detection.recluster.review import review_documents
from topicwire.detection.scoring.features import document_features
from topicwire.detection.scoring.meaning import MOST_PROPOSED, meaning_features
from topicwire.detection.scoring.network import Matrix, Network, scores_of
from topicwire.detection.scoring.query import Query
from topicwire.detection.scoring.rules import overruled
from topicwire.detection.scoring.signals import MOST_CANDIDATES, measure
from topicwire.detection.scoring.weights import Weights
from topicwire.detection.state.arrays import Records
from topicwire.detection.state.stream import StreamState
from topicwire.domain.settings import ModelName
from topicwire.text.compiled import compiled

# Weights that a user has edited must not overflow the odds.
_HIGHEST_SCORE = 600.0


class CalibratedDpm:
    name: ModelName = "dpm"
    # Under a half, since a wrong join draws more of its kind, while the pieces of a story can still be merged.
    threshold = 0.4

    def __init__(self, weights: Weights, judge: PairJudge) -> None:
        self._network, self._meaning_weights, self._judge = weights.documents, weights.meaning.documents, judge

    def judge(self, query: Query, state: StreamState) -> Verdict:
        """Weigh the topics that words propose, and those that the embedding does."""
        probe, window, reach, embeddings = query.probe, state.window, state.revive_seconds, state.embeddings
        topics = state.index.search(window, probe.vector, probe.idfs, probe.time, reach, MOST_CANDIDATES)
        neighbours = embeddings.neighbours(window, query.gist, probe.time, reach) if query.gist and embeddings else None
        if neighbours:
            topics = neighbours.added_to(topics, MOST_PROPOSED)
        if not len(topics):
            return NOTHING_NEAR
        near = measure(probe, topics, state, window)
        features: NDArray[np.floating]
        features, scores = _by_words(self._network, near.signals)
        if neighbours and embeddings:
            nearness = embeddings.measure(window, neighbours.gist, topics)
            features = meaning_features(embeddings, neighbours.crowd, nearness, near.signals, scores)
            scores = features @ self._meaning_weights
        order, likeliest, chances = _ranked(topics, scores)
        *probabilities, novelty = chances.tolist()
        return Verdict(likeliest.tolist(), probabilities, novelty, features.take(order, 0), near, neighbours)

    def reassign(self, draft: Draft) -> None:
        review_documents(draft, self._judge, bias_of(self, draft.state.settings))


@compiled
def _by_words(network: Network, signals: Records) -> tuple[Matrix, NDArray[np.float64]]:
    features = document_features(signals)
    return features, overruled(scores_of(network, features), signals, np.True_)


@compiled
def _ranked(
    topics: NDArray[np.int32], scores: NDArray[np.float64]
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.float64]]:
    """With the highest score first: the topics' places, the topics, and their `_chances`."""
    order, ranked, ranked_scores = np.empty(len(topics), np.int64), np.empty_like(topics), np.empty_like(scores)
    for i, score in enumerate(scores):
        rank = i
        while rank and ranked_scores[rank - 1] < score:
            order[rank], ranked[rank], ranked_scores[rank] = order[rank - 1], ranked[rank - 1], ranked_scores[rank - 1]
            rank -= 1
        order[rank], ranked[rank], ranked_scores[rank] = i, topics[i], score
    return order, ranked, _chances(ranked_scores)


@compiled
def _chances(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each topic's probability, then that of none."""
    odds = np.ones(len(scores) + 1)
    total = 1.0
    for i, score in enumerate(scores):
        odds[i] = np.exp(min(score, _HIGHEST_SCORE))
        total += odds[i]
    for i in range(len(odds)):
        odds[i] /= total
    return odds
