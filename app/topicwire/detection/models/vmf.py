"""A mixture of von Mises-Fisher distributions (section 4.2), one for each topic.

By day a document joins the topic with the highest density (Eq. 3), if their cosine passes the threshold. By night, EM
with hard assignments weighs each density by its topic's size (Eq. 5).
"""

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.models.base import NOTHING_NEAR, Verdict, topics_near, verdict_by_cosine
from topicwire.detection.recluster.draft import Draft
from topicwire.detection.recluster.reassign import iterate
from topicwire.detection.scoring.query import Query
from topicwire.detection.scoring.signals import Candidates, Probe, measure
from topicwire.detection.state.stream import StreamState
from topicwire.domain.settings import ModelName

# The expansion in `log_normaliser` needs some dimensions, and a language has more words than a young stream has met.
_FEWEST_DIMENSIONS = 100
# A topic of identical documents would have an infinite kappa.
_HIGHEST_COHESION = 0.99


class VonMisesFisher:
    """Each topic's kappa is estimated from its members."""

    name: ModelName = "vmf"

    def __init__(self) -> None:
        self.threshold = 0.83

    def judge(self, query: Query, state: StreamState) -> Verdict:
        topics = topics_near(query.probe, state, state.window)
        if not len(topics):
            return NOTHING_NEAR
        return self._weigh(measure(query.probe, topics, state, state.window), np.ones(len(topics)), state)

    def reassign(self, draft: Draft) -> None:
        def expect(probe: Probe, topics: NDArray[np.int32]) -> Verdict:
            near = measure(probe, topics, draft.state, draft.window)
            return self._weigh(near, draft.window.sizes_of(topics), draft.state)

        iterate(draft, self, expect)

    def _weigh(self, near: Candidates, priors: NDArray[np.float64], state: StreamState) -> Verdict:
        dimensions = max(state.vocabulary.statistics.count, _FEWEST_DIMENSIONS)
        cosines, kappas = near.signals["centroid"], self._kappas(near.signals["cohesion"], dimensions)
        return verdict_by_cosine(near.topics, cosines, posteriors(cosines, priors, kappas, dimensions))

    def _kappas(self, cohesions: NDArray[np.float64], dimensions: int) -> NDArray[np.float64]:
        return estimated_kappas(cohesions, dimensions)


class PrintedVonMisesFisher(VonMisesFisher):
    """Kappa is fixed at 1, as in the paper's experiments."""

    name: ModelName = "vmf-printed"

    def __init__(self) -> None:
        self.threshold = 0.83

    def _kappas(self, cohesions: NDArray[np.float64], dimensions: int) -> NDArray[np.float64]:
        return np.ones(len(cohesions))


def posteriors(
    cosines: NDArray[np.float64], priors: NDArray[np.float64], kappas: NDArray[np.float64], dimensions: int
) -> NDArray[np.float64]:
    """Eq. 5, in logs: the densities themselves overflow.

    >>> posteriors(np.array([0.5, 0.5]), np.array([3.0, 1.0]), np.full(2, 1e5), 50_000).round(3).tolist()
    [0.75, 0.25]
    """
    logs = np.log(priors) + log_normaliser(kappas, dimensions) + kappas * cosines
    odds = np.exp(logs - logs.max())
    return np.asarray(odds / odds.sum())


def estimated_kappas(cohesions: NDArray[np.float64], dimensions: int) -> NDArray[np.float64]:
    """The usual approximation r (n - r²) / (1 - r²). The mean cosine between members estimates r² without bias."""
    squares = np.minimum(cohesions, _HIGHEST_COHESION)
    return np.asarray(np.sqrt(squares) * (dimensions - squares) / (1 - squares))


def log_normaliser(kappas: NDArray[np.float64], dimensions: int) -> NDArray[np.float64]:
    """Log R of Eq. 3, with the Bessel function by the first term of its expansion for large orders."""
    order = dimensions / 2 - 1
    root = np.hypot(order, kappas)
    return np.asarray(order * np.log(order + root) - root + np.log(root) / 2 - (order + 0.5) * np.log(2 * np.pi))
