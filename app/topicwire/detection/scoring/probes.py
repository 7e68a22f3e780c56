"""The probe that stands for a topic or a storyline."""

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.scoring.signals import MOST_TRAITS, Probe, sampled_rows
from topicwire.detection.state.embeddings import Neighbours
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.vectors import MOST_TERMS
from topicwire.detection.state.window import Window


def probe_of(state: StreamState, window: Window, topics: NDArray[np.int32]) -> Probe:
    """The centroid of some topics as `window` has them, at the time of their middle document."""
    rows = sampled_rows(window.rows.array, window.newest, topics)
    vector, weights, _ = state.centroid(rows, MOST_TERMS)
    time = float(window.rows.array[rows[len(rows) // 2]]["time"])
    return Probe(vector, weights / vector["body"], time, window.traits.array.take(rows[:MOST_TRAITS]))


def neighbours_of(state: StreamState, window: Window, probe: Probe, topic: int) -> Neighbours | None:
    """What is near a topic by its embeddings. None if it has none that can be used."""
    embeddings = state.embeddings
    if embeddings and embeddings.trust and (gist := embeddings.gist_of_rows(window, int(window.newest[topic]))):
        return embeddings.neighbours(window, gist, probe.time, state.revive_seconds)
    return None
