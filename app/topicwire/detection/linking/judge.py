"""Whether a document, a topic or a storyline belongs to a storyline.

The index proposes topics, and their storylines are the candidates. A small network judges each of them twice over: as
a whole, by a few documents from each of its newest topics, and by the one topic that was proposed first. The whole
keeps a chain of look-alikes from growing, and the one topic finds a thread that is a small part of a long affair.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.scoring.features import storyline_features
from topicwire.detection.scoring.meaning import MOST_PROPOSED, meaning_features
from topicwire.detection.scoring.network import Matrix, Network, scores_of
from topicwire.detection.scoring.probes import neighbours_of, probe_of
from topicwire.detection.scoring.rules import storyline_ceiling
from topicwire.detection.scoring.signals import MOST_CANDIDATES, SIGNALS, Candidates, Probe, measure_groups
from topicwire.detection.scoring.weights import Weights
from topicwire.detection.state.arrays import Records
from topicwire.detection.state.chains import Chains, Numbers, head_of, topics_of
from topicwire.detection.state.columns import Columns, columns_of
from topicwire.detection.state.embeddings import Neighbours
from topicwire.detection.state.index import search
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.window import NONE, Window
from topicwire.text.compiled import compiled

Floats = NDArray[np.float64]
# The last six fields of `Links`.
_Judged = tuple[Numbers, Numbers, Records, Matrix, Floats, Floats]

_NO_TOPICS: Numbers = np.zeros(0, np.int32)


class Links(NamedTuple):
    """Some topics, or with none a document that is arriving, against each of some storylines."""

    window: Window
    chains: Chains
    topics: Numbers
    neighbours: Neighbours | None
    heads: Numbers
    # Each storyline's topic that was proposed first, and its signals. Embeddings are compared with that one.
    firsts: Numbers
    signals: Records
    features: Matrix
    # The network's scores, and the highest that the rule against chains allows.
    by_words: Floats
    ceilings: Floats

    @property
    def storylines(self) -> list[Numbers]:
        """The topics of each that were judged."""
        own = int(self.topics[0]) if len(self.topics) else NONE
        return [topics_of(self.chains.links, head, own) for head in self.heads.tolist()]


class StorylineJudge:
    """It gives the log odds of each candidate storyline, by its head."""

    def __init__(self, weights: Weights) -> None:
        self._network, self._meaning_weights = weights.storylines, weights.meaning.storylines

    def of_document(
        self, state: StreamState, probe: Probe, near: Candidates, neighbours: Neighbours | None
    ) -> dict[int, float]:
        window, chains = state.window, state.storylines.chains
        judged = _judge(columns_of(state, window), chains.links, self._network, probe, _NO_TOPICS, *near)
        return self._by_head(state, Links(window, chains, _NO_TOPICS, neighbours, *judged))

    def of_topics(
        self, state: StreamState, window: Window, chains: Chains, topics: Numbers, also: int = NONE
    ) -> dict[int, float]:
        """One topic, which is then left out of its storyline, or all of a storyline's.

        The storyline of the topic `also` is judged, near or not.
        """
        more = _NO_TOPICS if also == NONE else np.array([also], np.int32)
        if neighbours := neighbours_of(state, window, topics):
            more = np.concatenate([neighbours.added_to(topics, MOST_PROPOSED)[len(topics) :], more])
        columns = columns_of(state, window)
        probe, near, signals = _find(columns, topics, more, state.revive_seconds)
        judged = _judge(columns, chains.links, self._network, probe, topics, near, signals)
        return self._by_head(state, Links(window, chains, topics, neighbours, *judged))

    def score(self, state: StreamState, links: Links) -> Floats:
        features = self.meaning_features(state, links)
        return links.by_words if features is None else features @ self._meaning_weights

    def meaning_features(self, state: StreamState, links: Links) -> Floats | None:
        embeddings, neighbours = state.embeddings, links.neighbours
        if not (embeddings and neighbours):
            return None
        nearness = embeddings.measure(links.window, neighbours.gist, links.firsts)
        return meaning_features(embeddings, neighbours.crowd, nearness, links.signals, links.by_words)

    def _by_head(self, state: StreamState, links: Links) -> dict[int, float]:
        if not len(links.heads):
            return {}
        scores = np.minimum(self.score(state, links), links.ceilings)
        return dict(zip(links.heads.tolist(), scores.tolist(), strict=True))


@compiled
def _find(columns: Columns, topics: Numbers, more: Numbers, reach: float) -> tuple[Probe, Numbers, Records]:
    """The probe of some topics, and its candidates: other topics that are near, and then `more`."""
    probe, most = probe_of(columns, topics), MOST_CANDIDATES + min(len(topics), 2 * MOST_CANDIDATES)
    lists, postings, places, rows = columns.lists, columns.postings, columns.places, columns.rows
    near, count = np.empty(MOST_CANDIDATES + len(more), np.int32), 0
    for topic in search(lists, postings, places, rows, probe.vector, probe.idfs, probe.time, reach, most):
        if count < MOST_CANDIDATES and _place_of(topic, topics) == len(topics):
            near[count], count = topic, count + 1
    for topic in more:
        if _place_of(topic, near[:count]) == count:
            near[count], count = topic, count + 1
    return probe, near[:count], measure_groups(columns, probe, near[:count], np.arange(1, count + 1))


@compiled
def _judge(
    columns: Columns,
    links: NDArray[np.int32],
    network: Network,
    probe: Probe,
    topics: Numbers,
    near: Numbers,
    near_signals: Records,
) -> _Judged:
    """Judge the storylines of the `near` topics."""
    heads, firsts, proposed = (
        np.empty(len(near), np.int32),
        np.empty(len(near), np.int32),
        np.zeros(len(near), np.int64),
    )
    first_signals, count = np.empty(len(near), SIGNALS), 0
    for i, topic in enumerate(near):
        head = np.int32(head_of(links, topic))
        place = _place_of(head, heads[:count])
        if place == count:
            heads[count], firsts[count], first_signals[count] = head, topic, near_signals[i]
            count += 1
        proposed[place] += 1
    heads, firsts, first_signals = heads[:count], firsts[:count], first_signals[:count]
    signals = _measure_storylines(columns, links, probe, topics, heads, first_signals)
    features, ceilings = storyline_features(signals, first_signals, proposed), np.empty(count)
    for i in range(count):
        ceilings[i] = storyline_ceiling(signals[i + 1])
    return heads, firsts, first_signals, features, scores_of(network, features), ceilings


@compiled
def _measure_storylines(
    columns: Columns, links: NDArray[np.int32], probe: Probe, topics: Numbers, heads: Numbers, first_signals: Records
) -> Records:
    """The probe's signals against its own topics, which stay zero for a document, and then against each storyline."""
    signals = np.zeros(len(heads) + 1, SIGNALS)
    # The groups to measure, one after another, and which of `signals` each is for.
    grouped, ends, places = topics, np.empty(len(signals), np.int64), np.zeros(len(signals), np.int64)
    ends[0], count = len(topics), int(len(topics) > 0)
    for i, head in enumerate(heads):
        group = topics_of(links, np.int64(head), np.int64(topics[0]) if len(topics) else np.int64(NONE))
        if len(group) > 1:
            grouped = _joined(grouped, group)
            ends[count], places[count], count = len(grouped), i + 1, count + 1
        else:
            signals[i + 1] = first_signals[i]
    if count:
        measured = measure_groups(columns, probe, grouped, ends[:count])
        for i in range(count):
            signals[places[i]] = measured[i]
    return signals


@compiled
def _place_of(topic: np.int32, topics: Numbers) -> int:
    """Their number if it is not among them."""
    place = 0
    while place < len(topics) and topics[place] != topic:
        place += 1
    return place


@compiled
def _joined(topics: Numbers, more: Numbers) -> Numbers:
    """Like `np.concatenate`, which is slow to compile."""
    joined = np.empty(len(topics) + len(more), np.int32)
    for i in range(len(joined)):
        joined[i] = topics[i] if i < len(topics) else more[i - len(topics)]
    return joined
