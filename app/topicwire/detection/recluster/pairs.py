"""Whether two topics are one story.

A logistic model judges it, mainly by internal similarity: documents of one story are about as near across the two
topics as they are within each. The same model decides merges and splits, so the two cannot undo each other for ever.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.recluster.draft import Draft
from topicwire.detection.scoring.features import pair_features
from topicwire.detection.scoring.signals import MOST_CANDIDATES, Probe, measure
from topicwire.detection.scoring.weights import Weights
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.vectors import MOST_ENTRIES, MOST_TERMS
from topicwire.detection.state.window import Window


class Pairs(NamedTuple):
    """One topic against each of some others, as `window` has them."""

    window: Window
    topic: int
    others: NDArray[np.int32]
    features: NDArray[np.float64]


class PairJudge:
    """Its scores are log odds."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights.pairs

    def partners(self, draft: Draft, topic: int) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        """The topics nearest to one, each with its score."""
        state, window = draft.state, draft.window
        probe = _topic_probe(state, window, topic)
        near = state.index.search(window, probe.vector, probe.idfs, probe.time, state.revive_seconds, MOST_CANDIDATES)
        others = near[near != topic]
        return others, self.score(state, _pairs(state, window, probe, topic, others))

    def halves(self, draft: Draft, topic: int, other: int) -> float:
        """The score of two halves of one topic, which were chosen to differ and so look less alike."""
        state, window = draft.state, draft.window
        probe, others = _topic_probe(state, window, topic), np.array([other], np.int32)
        return float(self.score(state, _pairs(state, window, probe, topic, others, are_halves=True))[0])

    def bridged(
        self, state: StreamState, topic: int, others: NDArray[np.int32], bridges: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        """The scores of other topics, given the chance that a document which joins this one would have joined each."""
        probe = _topic_probe(state, state.window, topic)
        return self.score(state, _pairs(state, state.window, probe, topic, others, bridges=bridges))

    def score(self, state: StreamState, pairs: Pairs) -> NDArray[np.float64]:
        return pairs.features @ self._weights[state.settings.granularity]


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
    *,
    are_halves: bool = False,
    bridges: NDArray[np.float64] | None = None,
) -> Pairs:
    signals = measure(probe, np.array([topic, *others.tolist()], np.int32), state, window).signals
    features = pair_features(signals, are_halves, np.zeros(len(others)) if bridges is None else bridges)
    return Pairs(window, topic, others, features)
