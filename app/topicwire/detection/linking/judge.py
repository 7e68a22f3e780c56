"""Whether a document, a topic or a storyline belongs to a storyline.

The index proposes topics, and their storylines are the candidates. A small network judges each of them twice over: as
a whole, by a few documents from each of its newest topics, and by the one topic that was proposed first. The whole
keeps a chain of look-alikes from growing, and the one topic finds a thread that is a small part of a long affair.
"""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.scoring.features import storyline_features
from topicwire.detection.scoring.meaning import MOST_PROPOSED, meaning_features
from topicwire.detection.scoring.network import Matrix
from topicwire.detection.scoring.probes import neighbours_of, probe_of
from topicwire.detection.scoring.rules import unchained
from topicwire.detection.scoring.signals import (
    MOST_CANDIDATES,
    SIGNALS,
    Candidates,
    Probe,
    as_table,
    measure,
    measure_groups,
)
from topicwire.detection.scoring.weights import Weights
from topicwire.detection.state.arrays import Records
from topicwire.detection.state.embeddings import Neighbours
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.window import Window

Topics = NDArray[np.int32]
# For a topic: its storyline's id, and that storyline's topics, newest first.
StorylineOf = Callable[[int], tuple[str, Topics]]

NO_TOPICS: Topics = np.zeros(0, np.int32)


class Links(NamedTuple):
    """Some topics, or with none a document that is arriving, against the topics of each of some storylines."""

    window: Window
    topics: Topics
    storylines: list[Topics]
    features: Matrix
    # Each storyline's topic that was proposed first, and its signals. Embeddings are compared with that one.
    firsts: Topics
    signals: Records
    neighbours: Neighbours | None


class StorylineJudge:
    """It gives the log odds of each candidate storyline, by id."""

    def __init__(self, weights: Weights) -> None:
        self._network, self._meaning_weights = weights.storylines, weights.meaning.storylines

    def of_document(
        self,
        state: StreamState,
        probe: Probe,
        near: Candidates,
        neighbours: Neighbours | None,
        storyline_of: StorylineOf,
    ) -> dict[str, float]:
        return self._judged(state, state.window, probe, NO_TOPICS, near, neighbours, storyline_of)

    def of_topics(
        self, state: StreamState, window: Window, topics: Topics, storyline_of: StorylineOf, also: Topics = NO_TOPICS
    ) -> dict[str, float]:
        """`storyline_of` must leave the topics themselves out. The storylines of `also` are judged, near or not."""
        probe, own = probe_of(state, window, topics), set(topics.tolist())
        most = MOST_CANDIDATES + min(len(own), 2 * MOST_CANDIDATES)
        found = state.index.search(window, probe.vector, probe.idfs, probe.time, state.revive_seconds, most)
        others = [topic for topic in found.tolist() if topic not in own][:MOST_CANDIDATES]
        if neighbours := neighbours_of(state, window, probe, int(topics[0])):
            others += neighbours.added_to(topics, MOST_PROPOSED)[len(topics) :].tolist()
        near = measure(probe, np.array(list(dict.fromkeys([*others, *also.tolist()])), np.int32), state, window)
        return self._judged(state, window, probe, topics, near, neighbours, storyline_of)

    def score(self, state: StreamState, links: Links) -> NDArray[np.float64]:
        features = self.meaning_features(state, links)
        return self._network.scores(links.features) if features is None else features @ self._meaning_weights

    def meaning_features(self, state: StreamState, links: Links) -> NDArray[np.float64] | None:
        embeddings, neighbours = state.embeddings, links.neighbours
        if not (embeddings and neighbours):
            return None
        nearness = embeddings.measure(links.window, neighbours.gist, links.firsts)
        words = self._network.scores(links.features)
        return meaning_features(embeddings, neighbours.crowd, nearness, links.signals, words)

    def _judged(
        self,
        state: StreamState,
        window: Window,
        probe: Probe,
        topics: Topics,
        near: Candidates,
        neighbours: Neighbours | None,
        storyline_of: StorylineOf,
    ) -> dict[str, float]:
        if not len(near.topics):
            return {}
        found = [storyline_of(topic) for topic in near.topics.tolist()]
        ids, storylines = [storyline_id for storyline_id, _ in found], dict(found)
        first_places = [ids.index(storyline_id) for storyline_id in storylines]
        firsts = near.signals.take(first_places)
        # The first stay zero for a document, since its signals against itself would say nothing.
        signals, groups = np.zeros(len(firsts) + 1, SIGNALS), [topics, *storylines.values()]
        (table := as_table(signals))[1:] = as_table(firsts)
        # A storyline of one topic has been measured already.
        if places := [place for place, group in enumerate(groups) if len(group) > (place > 0)]:
            table[places] = as_table(measure_groups(probe, [groups[place] for place in places], state, window))
        features = storyline_features(signals, firsts, list(Counter(ids).values()))
        links = Links(window, topics, groups[1:], features, near.topics.take(first_places), firsts, neighbours)
        return dict(zip(storylines, unchained(self.score(state, links), signals[1:]).tolist(), strict=True))
