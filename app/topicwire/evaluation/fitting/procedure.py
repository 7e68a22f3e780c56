"""Weights from recorded runs."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from topicwire.detection.scoring.features import DOCUMENT_FEATURES, PAIR_FEATURES
from topicwire.detection.scoring.meaning import MEANING_FEATURES, MeaningWeights
from topicwire.detection.scoring.rules import RULED_OUT_WEIGHT
from topicwire.detection.scoring.weights import Weights
from topicwire.evaluation.fitting.logit import Choices, Floats, fit_logit, pooled
from topicwire.evaluation.fitting.recording import FIRST_STORY_WEIGHT, Recording

_RIDGE = 4e-5
# Few streams have many pairs to learn from. Ten times less fits them better, and fails on a stream that is left out.
_PAIR_RIDGE = 2e-4
_MEANING_RIDGE = 1e-4
# A document is measured by its nearest member, and a topic by its centroid. Only a tuning moves the constant.
_NOT_ON_ARRIVAL = ("constant", "far_centroid", "foreign*centroid", "foreign*short*single")
_NOT_FOR_PAIRS = (
    *("constant", "far", *(name for name in MEANING_FEATURES if name.startswith("brief"))),
    *("foreign*nearest", "foreign*sure", "foreign*short*mean"),
)
# Added to the fit, and chosen by free runs. The fit sees one choice at a time. It cannot see that a wrong join draws
# more of its kind, while pieces can still be merged. So a middling cosine between articles counts for less.
_CAUTION = MeaningWeights.from_tables(
    {
        "documents": {"foreign": -2.4, "foreign*short": 2.0, "foreign*sure": 1.4, "far": -1.0, "brief": -0.3},
        "pairs": {"foreign*centroid": 0.3, "far_centroid": -0.3},
    }
)
# The whole of the fitted `brief` weights does harm on streams that are left out of the fit.
_BRIEF_SHARE = 0.5

Recordings = Sequence[tuple[Recording, float]]


def first_guess() -> Weights:
    """Plain cosines with a threshold, for the first round to run with."""
    documents = _vector(DOCUMENT_FEATURES, {"constant": -6.1, "centroid": 20, "span": -1})
    pairs = _vector(PAIR_FEATURES, {"constant": -9, "ratio": 10, "days": -1, "halves": 3})
    return Weights(documents, pairs)


def fit_events(recordings: Recordings, without: Collection[str] = ()) -> Weights:
    """Each recording counts as much as its share. Features in `without` get no weight."""
    documents = _fitted(
        DOCUMENT_FEATURES, pooled([(run.documents, share) for run, share in recordings]), without, _RIDGE
    )
    pairs = _fitted(PAIR_FEATURES, pooled([(run.pairs, share) for run, share in recordings]), without, _PAIR_RIDGE)
    documents = documents + _recalibration()
    return Weights(documents, pairs)


def fit_near(start: Weights, documents: list[Choices], pairs: list[Choices], ridge: float) -> Weights:
    """Weights for one stream, from its choices in several runs. `ridge` holds them towards `start`."""
    base = start.documents - _recalibration()
    on_arrival = _near(_free(DOCUMENT_FEATURES, ()), documents, base, ridge) + _recalibration()
    between_topics = _near(_free(PAIR_FEATURES, ()), pairs, start.pairs, ridge)
    return replace(
        start,
        documents=on_arrival.round(3),
        pairs=between_topics.round(3),
    )


def widened(weights: Weights, log_odds: float) -> Weights:
    """Readier to join and to merge, or less ready if `log_odds` is negative."""
    shift = {"constant": log_odds, "ruled_out": 0}
    return replace(
        weights,
        documents=weights.documents + _vector(DOCUMENT_FEATURES, shift),
        pairs=weights.pairs + _vector(PAIR_FEATURES, shift),
    )


def fit_meaning_near(start: Weights, documents: list[Choices], pairs: list[Choices], ridge: float) -> Weights:
    """Like `fit_near`, from runs with embeddings. The words' weights stay as they are."""
    shift = _meaning_shift(math.log(FIRST_STORY_WEIGHT))
    on_arrival = _near(_meaning_free(), documents, start.meaning.documents - shift, ridge) + shift
    between_topics = _near(_meaning_free(), pairs, start.meaning.pairs, ridge)
    return replace(start, meaning=MeaningWeights(on_arrival.round(3), between_topics.round(3)))


def widened_meaning(weights: Weights, log_odds: float) -> Weights:
    """Like `widened`, for a stream with embeddings. Across languages, the words' weights count for little."""
    return replace(weights, meaning=MeaningWeights(*(part + _meaning_shift(log_odds) for part in weights.meaning)))


def _meaning_shift(log_odds: float) -> Floats:
    return np.array([0.0, *(log_odds * (name == "constant") for name in MEANING_FEATURES)])


def _near(free: Sequence[int], runs: list[Choices], start: Floats, ridge: float) -> Floats:
    """The fewer choices there are, the less the weights move."""
    parts = [(choices, 1.0) for choices in runs if len(choices.starts)]
    if not parts:
        return start
    return fit_logit(pooled(parts), start, free, ridge / max(len(part.starts) for part, _ in parts))


def first_meaning_guess() -> MeaningWeights:
    """Across languages, a cosine against the crowd. Within one, the words' score."""
    table = {"foreign": -2.5, "foreign*words": -0.8, "foreign*crowd": -1.8, "foreign*short": 1.5}
    return MeaningWeights.from_tables(
        {"documents": table | {"foreign*nearest": 1.8}, "pairs": table | {"foreign*centroid": 1.8}}
    )


def fit_meaning(recordings: Recordings) -> MeaningWeights:
    """From runs with embeddings. The weights are held towards 0, which leaves the words' score as it is."""
    base = MeaningWeights.from_tables({"documents": {}, "pairs": {}})
    shift = _meaning_shift(math.log(FIRST_STORY_WEIGHT))
    documents = pooled([(run.documents, share) for run, share in recordings])
    pairs = pooled([(run.pairs, share) for run, share in recordings])
    on_arrival = fit_logit(documents, base.documents - shift, _meaning_free(_NOT_ON_ARRIVAL), _MEANING_RIDGE) + shift
    between_topics = fit_logit(pairs, base.pairs, _meaning_free(_NOT_FOR_PAIRS), _MEANING_RIDGE)
    shares = [_BRIEF_SHARE if name.startswith("brief") else 1.0 for name in MEANING_FEATURES]
    for weights, caution in zip((on_arrival, between_topics), _CAUTION, strict=True):
        weights[1:] = weights[1:] * shares + caution[1:]
    return MeaningWeights(on_arrival.round(3), between_topics.round(3))


def _meaning_free(without: Collection[str] = ()) -> list[int]:
    return [place for place, name in enumerate(MEANING_FEATURES, 1) if name not in without]


def _recalibration() -> Floats:
    """Undoes the extra weight that first stories had in the fit, so that novelty is a probability again."""
    return np.array([math.log(FIRST_STORY_WEIGHT) * (name == "constant") for name in DOCUMENT_FEATURES])


def _fitted(names: Sequence[str], choices: Choices, without: Collection[str], ridge: float) -> Floats:
    return fit_logit(choices, _vector(names, {}), _free(names, without), ridge).round(3)


def _free(names: Sequence[str], without: Collection[str]) -> list[int]:
    return [place for place, name in enumerate(names) if name != "ruled_out" and name not in without]


def _vector(names: Sequence[str], weights: dict[str, float]) -> Floats:
    return np.array([({"ruled_out": RULED_OUT_WEIGHT} | weights).get(name, 0.0) for name in names], np.float64)
