"""Spherical k-means (section 4.1.1).

By day it is Incre-mean. By night it raises Eq. 1, the sum of the cosines between documents and their topics' centroids,
by moving each document to the nearest centroid until none moves.
"""

from topicwire.detection.models.base import Verdict, topics_near
from topicwire.detection.models.incre_mean import verdict_by_centroid
from topicwire.detection.recluster.draft import Draft
from topicwire.detection.recluster.reassign import iterate
from topicwire.detection.scoring.query import Query
from topicwire.detection.state.stream import StreamState
from topicwire.domain.settings import ModelName


class SphericalKMeans:
    name: ModelName = "spk"

    def __init__(self) -> None:
        self.threshold = 0.83

    def judge(self, query: Query, state: StreamState) -> Verdict:
        return verdict_by_centroid(query.probe, topics_near(query.probe, state, state.window), state, state.window)

    def reassign(self, draft: Draft) -> None:
        iterate(draft, self, lambda probe, topics: verdict_by_centroid(probe, topics, draft.state, draft.window))
