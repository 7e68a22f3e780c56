"""Incre-mean (section 6.3.1): a document joins the active topic with the nearest centroid."""

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.models.base import Verdict, topics_near, verdict_by_cosine
from topicwire.detection.scoring.query import Query
from topicwire.detection.scoring.signals import Probe, measure
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.window import Window
from topicwire.domain.settings import ModelName


class IncreMean:
    name: ModelName = "incre-mean"
    reassign = None

    def __init__(self) -> None:
        self.threshold = 0.83

    def judge(self, query: Query, state: StreamState) -> Verdict:
        return verdict_by_centroid(query.probe, topics_near(query.probe, state, state.window), state, state.window)


def verdict_by_centroid(probe: Probe, topics: NDArray[np.int32], state: StreamState, window: Window) -> Verdict:
    return verdict_by_cosine(topics, measure(probe, topics, state, window).signals["centroid"])
