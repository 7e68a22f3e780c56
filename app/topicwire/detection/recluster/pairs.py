"""Whether two topics are one story.

A logistic model judges it, mainly by internal similarity: documents of one story are about as near across the two
topics as they are within each. The same model decides merges and splits, so the two cannot undo each other for ever.
"""

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.recluster.draft import Draft
from topicwire.detection.scoring.features import pair_features
from topicwire.detection.scoring.signals import MOST_CANDIDATES, Probe, measure
from topicwire.detection.scoring.weights import Weights


class PairJudge:
    """A logistic model. Its scores are log odds."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights.pairs

    def partners(self, draft: Draft, topic: int) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        """The topics nearest to one, each with its score."""
        topics, features = self._measure(draft, topic, None)
        return topics, self.score(draft, topic, topics, features)

    def halves(self, draft: Draft, topic: int, other: int) -> float:
        """The score of two halves of one topic, which were chosen to differ and so look less alike."""
        topics, features = self._measure(draft, topic, other)
        return float(self.score(draft, topic, topics, features)[0])

    def score(
        self, draft: Draft, topic: int, others: NDArray[np.int32], features: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        return features @ self._weights[draft.state.settings.granularity]

    def _measure(self, draft: Draft, topic: int, half: int | None) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        state, probe = draft.state, draft.topic_probe(topic)
        others = _near_topics(draft, probe) if half is None else [half]
        topics = np.array(list(dict.fromkeys([topic, *others])), np.int32)
        return topics[1:], pair_features(measure(probe, topics, state, draft.window).signals, half is not None)


def _near_topics(draft: Draft, probe: Probe) -> list[int]:
    index, reach = draft.state.index, draft.state.revive_seconds
    return list(index.search(draft.window, probe.vector, probe.idfs, probe.time, reach, MOST_CANDIDATES).tolist())
