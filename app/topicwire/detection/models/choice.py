"""Which model judges a document, and whether it starts a topic (lines 7 and 8 of Algorithm 1)."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from topicwire.detection.models.base import OnlineModel, Verdict, threshold_of
from topicwire.detection.models.dpm import CalibratedDpm
from topicwire.detection.models.dpm_printed import PrintedDpm
from topicwire.detection.models.incre_mean import IncreMean
from topicwire.detection.models.lda import Lda
from topicwire.detection.models.single_link import SingleLink, SingleLinkAll
from topicwire.detection.models.spk import SphericalKMeans
from topicwire.detection.models.vmf import PrintedVonMisesFisher, VonMisesFisher
from topicwire.detection.recluster.pairs import PairJudge
from topicwire.detection.scoring.query import Query
from topicwire.detection.scoring.weights import SHIPPED_WEIGHTS, Weights
from topicwire.detection.state.stream import StreamState

Models = dict[str, OnlineModel]

# DPM has nothing to go on before this many documents, or when each word is in a third of all documents or more.
FALLBACK_DOCUMENTS = 5
DISCRIMINATIVE_IDF = float(np.log(3))
_SURE = 2 / 3


def online_models(weights: Weights, judge: PairJudge) -> Models:
    """Every online model, by name."""
    models: tuple[OnlineModel, ...] = (
        CalibratedDpm(weights, judge),
        PrintedDpm(),
        SingleLink(),
        SingleLinkAll(),
        IncreMean(),
        SphericalKMeans(),
        VonMisesFisher(),
        PrintedVonMisesFisher(),
        Lda(),
    )
    return {model.name: model for model in models}


MODELS = online_models(SHIPPED_WEIGHTS, PairJudge(SHIPPED_WEIGHTS))


class Choice(NamedTuple):
    model: str
    verdict: Verdict
    is_new: bool


def choose(query: Query, state: StreamState, models: Models) -> Choice:
    settings = state.settings
    model = models[settings.model]
    default, threshold = model.threshold, threshold_of(model, settings)
    if query.copied_row is not None:
        verdict = Verdict([state.window.topic_of(query.copied_row)], [1.0], 0.0)
    elif fallen_back := _fallbacks_verdict(query, state, models):
        model = models[settings.fallback]
        verdict = _rescaled(fallen_back, model.threshold, default)
    else:
        verdict = model.judge(query, state)
    return Choice(model.name, verdict, verdict.novelty > threshold or not verdict.topics)


def _fallbacks_verdict(query: Query, state: StreamState, models: Models) -> Verdict | None:
    """None if DPM has something to go on, as it has when it is sure that the fallback is wrong."""
    if not _needs_fallback(query, state):
        return None
    fallback = models[state.settings.fallback]
    verdict = fallback.judge(query, state)
    if state.settings.model != "dpm":
        return verdict
    novelty = models["dpm"].judge(query, state).novelty
    chance_wrong = 1 - novelty if verdict.novelty > fallback.threshold else novelty
    return None if chance_wrong > _SURE else verdict


def _needs_fallback(query: Query, state: StreamState) -> bool:
    if not state.settings.model.startswith("dpm") or state.settings.fallback == "none":
        return False
    is_vague = query.idfs[0] < DISCRIMINATIVE_IDF and query.idfs.max() < DISCRIMINATIVE_IDF  # The first is cheap.
    return state.vocabulary.documents < FALLBACK_DOCUMENTS or is_vague


def _rescaled(verdict: Verdict, own_threshold: float, threshold: float) -> Verdict:
    """Stretch a fallback's novelty so that one threshold serves the whole stream."""
    return replace(verdict, novelty=float(np.interp(verdict.novelty, [0, own_threshold, 1], [0, threshold, 1])))
