"""Whether two topics are one story.

A logistic model judges it, mainly by internal similarity: documents of one story are about as near across the two
topics as they are within each. The same model decides merges and splits, so the two cannot undo each other for ever.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.recluster.draft import Draft
from topicwire.detection.scoring.features import PAIR_FEATURES, pair_features
from topicwire.detection.scoring.meaning import MOST_PROPOSED, MeaningFeatures
from topicwire.detection.scoring.signals import MOST_CANDIDATES, Probe, measure
from topicwire.detection.scoring.weights import Weights
from topicwire.detection.state.arrays import Records
from topicwire.detection.state.embeddings import Neighbours
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.vectors import MOST_ENTRIES, MOST_TERMS
from topicwire.detection.state.window import Window

_MEANING = MeaningFeatures(PAIR_FEATURES)


class Pairs(NamedTuple):
    """One topic against each of some others, as `window` has them."""

    window: Window
    topic: int
    others: NDArray[np.int32]
    features: NDArray[np.float64]
    signals: Records
    # None if the topic has no embeddings that can be used.
    neighbours: Neighbours | None


class PairJudge:
    """Its scores are log odds."""

    def __init__(self, weights: Weights) -> None:
        self._weights, self._meaning_weights = weights.pairs, weights.meaning.pairs

    def partners(self, draft: Draft, topic: int) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        """The topics nearest to one, each with its score."""
        state, window = draft.state, draft.window
        probe = _topic_probe(state, window, topic)
        near = state.index.search(window, probe.vector, probe.idfs, probe.time, state.revive_seconds, MOST_CANDIDATES)
        if neighbours := _neighbours(state, window, probe, topic):
            near = neighbours.added_to(near, MOST_PROPOSED + 1)  # One more, since the topic will find itself.
        others = near[near != topic]
        return others, self.score(state, _pairs(state, window, probe, topic, others, neighbours))

    def halves(self, draft: Draft, topic: int, other: int) -> float:
        """The score of two halves of one topic, which were chosen to differ and so look less alike."""
        state, window = draft.state, draft.window
        probe, others = _topic_probe(state, window, topic), np.array([other], np.int32)
        neighbours = _neighbours(state, window, probe, topic)
        return float(self.score(state, _pairs(state, window, probe, topic, others, neighbours, are_halves=True))[0])

    def bridged(
        self, state: StreamState, topic: int, others: NDArray[np.int32], bridges: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        """The scores of other topics, given the chance that a document which joins this one would have joined each."""
        probe = _topic_probe(state, state.window, topic)
        neighbours = _neighbours(state, state.window, probe, topic)
        return self.score(state, _pairs(state, state.window, probe, topic, others, neighbours, bridges=bridges))

    def score(self, state: StreamState, pairs: Pairs) -> NDArray[np.float64]:
        features = self.meaning_features(state, pairs)
        if features is None:
            return pairs.features @ self._weights
        return features @ self._meaning_weights

    def meaning_features(self, state: StreamState, pairs: Pairs) -> NDArray[np.float64] | None:
        embeddings, neighbours = state.embeddings, pairs.neighbours
        if not (embeddings and neighbours):
            return None
        nearness = embeddings.measure(pairs.window, neighbours.gist, pairs.others)
        return _MEANING.of(embeddings, neighbours.crowd, nearness, pairs.signals, pairs.features, self._weights)


def _neighbours(state: StreamState, window: Window, probe: Probe, topic: int) -> Neighbours | None:
    embeddings = state.embeddings
    if embeddings and embeddings.trust and (gist := embeddings.gist_of_rows(window, int(window.newest[topic]))):
        return embeddings.neighbours(window, gist, probe.time, state.revive_seconds)
    return None


def _topic_probe(state: StreamState, window: Window, topic: int) -> Probe:
    """A topic's centroid, at the time of its middle document."""
    rows = window.rows_of(topic, MOST_ENTRIES)
    vector, weights, closeness = state.centroid(rows, MOST_TERMS)
    return Probe(vector, weights / vector["body"], float(window.rows.array[rows[len(closeness) // 2]]["time"]))


def _pairs(
    state: StreamState,
    window: Window,
    probe: Probe,
    topic: int,
    others: NDArray[np.int32],
    neighbours: Neighbours | None,
    *,
    are_halves: bool = False,
    bridges: NDArray[np.float64] | None = None,
) -> Pairs:
    signals = measure(probe, np.array([topic, *others.tolist()], np.int32), state, window).signals
    features = pair_features(signals, are_halves, np.zeros(len(others)) if bridges is None else bridges)
    return Pairs(window, topic, others, features, signals[1:], neighbours)
