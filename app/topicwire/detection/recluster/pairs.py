"""Whether two topics are one story.

A small network judges it, mainly by internal similarity: documents of one story are about as near across the two
topics as they are within each. The same model decides merges and splits, so the two cannot undo each other for ever.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.recluster.draft import Draft
from topicwire.detection.scoring.features import pair_features
from topicwire.detection.scoring.meaning import MOST_PROPOSED, meaning_features
from topicwire.detection.scoring.network import Matrix
from topicwire.detection.scoring.probes import neighbours_of, probe_of
from topicwire.detection.scoring.rules import overruled
from topicwire.detection.scoring.signals import MOST_CANDIDATES, Probe, measure
from topicwire.detection.scoring.weights import Weights
from topicwire.detection.state.arrays import Records
from topicwire.detection.state.columns import columns_of
from topicwire.detection.state.embeddings import Neighbours
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.window import Window


class Pairs(NamedTuple):
    """One topic against each of some others, as `window` has them."""

    window: Window
    topic: int
    others: NDArray[np.int32]
    features: Matrix
    signals: Records
    # None if the topic has no embeddings that can be used.
    neighbours: Neighbours | None
    # Whether the topic has just been taken out of the first of the others.
    is_part: bool


class PairJudge:
    """Its scores are log odds."""

    def __init__(self, weights: Weights) -> None:
        self._network, self._meaning_weights = weights.pairs, weights.meaning.pairs

    def partners(
        self, draft: Draft, topic: int, taken_from: int | None = None
    ) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        """The topics nearest to one, each with its score. The topic that it was `taken_from` comes first.

        Those that editors have parted from it are left out. As rivals, they would make its own story look like a theme.
        """
        state, window = draft.state, draft.window
        probe, neighbours = _probe_and_neighbours(state, window, topic)
        near = state.index.search(window, probe.vector, probe.idfs, probe.time, state.revive_seconds, MOST_CANDIDATES)
        if neighbours:
            near = neighbours.added_to(near, MOST_PROPOSED + 1)  # One more, since the topic will find itself.
        rest = [] if taken_from is None else [taken_from]
        allowed = [other for other in near.tolist() if other != topic and draft.may_join(topic, other)]
        others = np.array(list(dict.fromkeys([*rest, *allowed])), np.int32)
        pairs = _pairs(state, window, probe, topic, others, neighbours, is_part=bool(rest))
        return others, self.score(state, pairs)

    def bridged(
        self, state: StreamState, topic: int, others: NDArray[np.int32], bridges: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        """The scores of other topics, given the chance that a document which joins this one would have joined each."""
        probe, neighbours = _probe_and_neighbours(state, state.window, topic)
        return self.score(state, _pairs(state, state.window, probe, topic, others, neighbours, bridges=bridges))

    def score(self, state: StreamState, pairs: Pairs) -> NDArray[np.float64]:
        features = self.meaning_features(state, pairs)
        if features is None:
            return self._by_words(pairs)
        return features @ self._meaning_weights

    def meaning_features(self, state: StreamState, pairs: Pairs) -> NDArray[np.float64] | None:
        embeddings, neighbours = state.embeddings, pairs.neighbours
        if not (embeddings and neighbours):
            return None
        nearness = embeddings.measure(pairs.window, neighbours.gist, pairs.others)
        return meaning_features(embeddings, neighbours.crowd, nearness, pairs.signals, self._by_words(pairs))

    def _by_words(self, pairs: Pairs) -> NDArray[np.float64]:
        """The rules keep topics apart, but take none apart."""
        scores = self._network.scores(pairs.features)
        overruled(scores[pairs.is_part :], pairs.signals[pairs.is_part :], is_document=False)
        return scores


def _probe_and_neighbours(state: StreamState, window: Window, topic: int) -> tuple[Probe, Neighbours | None]:
    topics = np.array([topic], np.int32)
    return probe_of(columns_of(state, window), topics), neighbours_of(state, window, topics)


def _pairs(
    state: StreamState,
    window: Window,
    probe: Probe,
    topic: int,
    others: NDArray[np.int32],
    neighbours: Neighbours | None,
    *,
    is_part: bool = False,
    bridges: NDArray[np.float64] | None = None,
) -> Pairs:
    signals = measure(probe, np.array([topic, *others.tolist()], np.int32), state, window).signals
    features = pair_features(signals, is_part, np.zeros(len(others)) if bridges is None else bridges)
    return Pairs(window, topic, others, features, signals[1:], neighbours, is_part)
