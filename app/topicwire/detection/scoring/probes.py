"""The probe that stands for a topic or a storyline."""

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.scoring.signals import MOST_TRAITS, Probe, sampled_rows
from topicwire.detection.state.arrays import Records
from topicwire.detection.state.columns import Columns
from topicwire.detection.state.embeddings import Neighbours
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.traits import TRAITS
from topicwire.detection.state.vectors import MOST_TERMS, centroid_of
from topicwire.detection.state.window import Window
from topicwire.text.compiled import compiled

_MOST_TERMS = np.int64(MOST_TERMS)


@compiled
def probe_of(columns: Columns, topics: NDArray[np.int32]) -> Probe:
    """The centroid of some topics, at the time of their middle document."""
    members = sampled_rows(columns.rows, columns.newest, topics)
    vector, idfs, _ = centroid_of(
        columns.statistics, columns.places, columns.documents, columns.rows, columns.entries, members, _MOST_TERMS
    )
    for i, entry in enumerate(vector):
        idfs[i] /= entry["body"]
    traits = np.empty(min(len(members), MOST_TRAITS), TRAITS)
    for i in range(len(traits)):
        traits[i] = columns.traits[members[i]]
    return Probe(vector, idfs, _middle_time(columns.rows, members), traits)


@compiled
def _middle_time(rows: Records, members: NDArray[np.int32]) -> float:
    return float(rows[members[len(members) // 2]]["time"])


def neighbours_of(state: StreamState, window: Window, topics: NDArray[np.int32]) -> Neighbours | None:
    """What is near the first of some topics by its embeddings. None if it has none that can be used."""
    embeddings = state.embeddings
    if embeddings and embeddings.trust and (gist := embeddings.gist_of_rows(window, int(window.newest[topics[0]]))):
        time = _middle_time(window.rows.array, sampled_rows(window.rows.array, window.newest, topics))
        return embeddings.neighbours(window, gist, time, state.revive_seconds)
    return None
