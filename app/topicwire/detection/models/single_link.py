"""Single-Link: a document joins the topic of its nearest neighbour, if their cosine passes the threshold.

`single-link` (section 6.3.1) looks in the window. `single-link-all` (section 4.1.2) looks at every earlier document, so
its memory and its time for each document grow with the stream.
"""

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.models.base import NOTHING_NEAR, Verdict, topics_near, verdict_by_cosine
from topicwire.detection.scoring.query import Query
from topicwire.detection.scoring.signals import MOST_CANDIDATES, Probe, number_terms
from topicwire.detection.state.arrays import Places, Records
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.vocabulary import log_documents
from topicwire.detection.state.window import NONE
from topicwire.domain.settings import ModelName
from topicwire.text.compiled import compiled

# The newest of each topic. A chain of neighbours can grow one topic to the size of the window.
_MOST_MEMBERS = 250


class SingleLink:
    name: ModelName = "single-link"
    reassign = None

    def __init__(self) -> None:
        self.threshold = 0.76

    def judge(self, query: Query, state: StreamState) -> Verdict:
        probe, window = query.probe, state.window
        topics = topics_near(probe, state, window).tolist()
        if not topics:
            return NOTHING_NEAR
        rows = np.concatenate([window.rows_of(topic, _MOST_MEMBERS) for topic in topics])
        records = window.rows.array.take(rows)
        in_window = (records["folded"] == 0) & (abs(records["time"] - probe.time) <= state.window_seconds)
        return _verdict_by_nearest(probe, rows[in_window], state)


class SingleLinkAll:
    name: ModelName = "single-link-all"
    reassign = None

    def __init__(self) -> None:
        self.threshold = 0.72

    def judge(self, query: Query, state: StreamState) -> Verdict:
        rows = np.flatnonzero(state.window.rows.used["topic"] != NONE).astype(np.int32)
        return _verdict_by_nearest(query.probe, rows, state)


def _verdict_by_nearest(probe: Probe, rows: NDArray[np.int32], state: StreamState) -> Verdict:
    """Each topic is as near as the nearest of its documents among `rows`."""
    vocabulary, window = state.vocabulary, state.window
    by_topic = np.zeros(len(window.newest))
    _raise_to_cosines(
        by_topic,
        vocabulary.statistics.array,
        vocabulary.places,
        log_documents(vocabulary.documents),
        window.rows.array,
        window.entries.array,
        rows,
        probe.vector,
        probe.idfs,
    )
    topics = np.flatnonzero(by_topic).astype(np.int32)
    topics = topics[np.argsort(-by_topic[topics], kind="stable")[:MOST_CANDIDATES]]
    return verdict_by_cosine(topics, by_topic[topics])


@compiled
def _raise_to_cosines(
    by_topic: NDArray[np.float64],
    statistics: Records,
    places: Places,
    log_total: float,
    rows: Records,
    entries: Records,
    chosen: NDArray[np.int32],
    vector: Records,
    idfs: NDArray[np.float32],
) -> None:
    """Raise each topic's value to the highest cosine between the vector and one of its chosen rows."""
    weights = np.zeros(len(vector) + 1)  # by place, so the first is for the terms that the vector lacks
    for i in range(len(vector)):
        weights[i + 1] = vector[i]["body"] * idfs[i]
    number_terms(places, vector, 1)
    weights /= np.sqrt((weights**2).sum())
    for number in chosen:
        row, product, squares = rows[number], 0.0, 0.0
        for place in range(row["start"], row["start"] + row["length"]):
            term = statistics[entries[place]["slot"]]
            weight = entries[place]["body"] * (log_total - term["log_uses"])
            product, squares = product + weight * weights[places[entries[place]["slot"]]], squares + weight**2
        if product > 0:
            by_topic[row["topic"]] = max(by_topic[row["topic"]], product / np.sqrt(squares))
    number_terms(places, vector, 0)
