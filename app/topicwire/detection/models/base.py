"""What every online model offers, and what the paper's models have in common."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.recluster.draft import Draft
from topicwire.detection.scoring.query import Query
from topicwire.detection.scoring.signals import MOST_CANDIDATES, Candidates, Probe
from topicwire.detection.state.embeddings import Neighbours
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.window import Window
from topicwire.domain.settings import ModelName, StreamSettings


@dataclass(slots=True)
class Verdict:
    """Topics by number, likeliest first, with their probabilities; and how likely the document is a first story."""

    topics: list[int]
    probabilities: list[float]
    novelty: float
    # What a calibrated model weighed, a row for each topic. Fitting learns from them.
    features: NDArray[np.floating] | None = field(default=None, repr=False, compare=False)
    # What it measured, which need not be measured again to find the storyline.
    near: Candidates | None = field(default=None, repr=False, compare=False)
    neighbours: Neighbours | None = field(default=None, repr=False, compare=False)


NOTHING_NEAR = Verdict([], [], 1.0)
# In log odds. Two topics need as much evidence to merge as a document needs to join one under the default model.
_USUAL_BIAS = -0.4


class OnlineModel(Protocol):
    name: ModelName
    threshold: float

    @property
    def reassign(self) -> Callable[[Draft], None] | None:
        """The model's own part of line 5: it moves a draft's documents. A model without one has no nightly step."""

    def judge(self, query: Query, state: StreamState) -> Verdict:
        """Line 7 of Algorithm 1. It changes nothing."""


def verdict_by_cosine(
    topics: NDArray[np.int32], cosines: NDArray[np.float64], shares: NDArray[np.float64] | None = None
) -> Verdict:
    """Novelty is 1 minus the best topic's cosine. The topics are ranked by their shares, and divide the rest of 1.

    >>> verdict_by_cosine(np.array([7, 9]), np.array([0.25, 0.75]))
    Verdict(topics=[9, 7], probabilities=[0.5625, 0.1875], novelty=0.25)
    """
    if not cosines.any():
        return NOTHING_NEAR
    shares = cosines if shares is None else shares
    order = np.argsort(-shares, kind="stable")
    best = min(float(cosines[order[0]]), 1.0)
    return Verdict(topics[order].tolist(), (best * shares[order] / shares.sum()).tolist(), 1 - best)


def threshold_of(model: OnlineModel, settings: StreamSettings) -> float:
    return model.threshold if settings.threshold is None else settings.threshold


def bias_of(model: OnlineModel, settings: StreamSettings) -> float:
    """What is added to every pair's score. Topics that were started more readily must not be merged back."""
    return _log_odds(threshold_of(model, settings)) - _log_odds(model.threshold) + _USUAL_BIAS


def _log_odds(chance: float) -> float:
    return math.log((chance + 1e-9) / (1 - chance + 1e-9))


def topics_near(probe: Probe, state: StreamState, window: Window) -> NDArray[np.int32]:
    """The likeliest topics that have a document within the window of the probe's time."""
    return state.index.search(window, probe.vector, probe.idfs, probe.time, state.window_seconds, MOST_CANDIDATES)
