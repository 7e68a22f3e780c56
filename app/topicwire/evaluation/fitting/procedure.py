"""Linear fits to recorded cases: the last layer of a network, and the weights of embeddings.

The networks themselves are fitted by `benchmarks/training.py`.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from topicwire.detection.scoring.meaning import MEANING_FEATURES, MeaningWeights
from topicwire.detection.scoring.network import Network
from topicwire.detection.scoring.weights import Weights
from topicwire.evaluation.fitting.cases import Cases
from topicwire.evaluation.fitting.logit import Choices, Floats, fit_logit, pooled
from topicwire.evaluation.fitting.recording import Recording

_MEANING_RIDGE = 1e-4


def fit_near(start: Weights, documents: list[Cases], pairs: list[Cases], ridge: float) -> Weights:
    """Weights for one stream, from its cases in several runs. `ridge` holds them towards `start`."""

    def refitted(network: Network, runs: list[Cases]) -> Network:
        choices = [cases.choices(network) for cases in runs]
        return network._replace(last=_near(range(len(network.last)), choices, network.last, ridge))

    return replace(start, documents=refitted(start.documents, documents), pairs=refitted(start.pairs, pairs))


def widened(weights: Weights, log_odds: float) -> Weights:
    """Readier to join and to merge, or less ready if `log_odds` is negative."""
    documents, pairs = (
        network._replace(last=np.append(network.last[:-1], network.last[-1] + log_odds))
        for network in (weights.documents, weights.pairs)
    )
    return replace(weights, documents=documents, pairs=pairs)


def fit_meaning_near(start: Weights, documents: list[Cases], pairs: list[Cases], ridge: float) -> Weights:
    """Like `fit_near`, from runs with embeddings. The words' weights stay as they are."""

    def refitted(weights: Floats, runs: list[Cases]) -> Floats:
        return _near(range(1, len(weights)), [cases.choices() for cases in runs], weights, ridge)

    old = start.meaning
    new = old._replace(documents=refitted(old.documents, documents), pairs=refitted(old.pairs, pairs))
    return replace(start, meaning=new)


def widened_meaning(weights: Weights, log_odds: float) -> Weights:
    """Like `widened`, for a stream with embeddings. Across languages, the words' weights count for little."""
    shift = np.array([0.0, *(log_odds * (name == "constant") for name in MEANING_FEATURES)])
    old = weights.meaning
    return replace(weights, meaning=old._replace(documents=old.documents + shift, pairs=old.pairs + shift))


def _near(free: Sequence[int], runs: list[Choices], start: Floats, ridge: float) -> Floats:
    """The fewer choices there are, the less the weights move."""
    parts = [(choices, 1.0) for choices in runs if len(choices.starts)]
    if not parts:
        return start
    return fit_logit(pooled(parts), start, free, ridge / max(len(part.starts) for part, _ in parts)).round(3)


def fit_meaning(recordings: Sequence[tuple[Recording, float]]) -> MeaningWeights:
    """Each run with embeddings counts as much as its share. Weights near 0 leave the words' score as it is."""
    # Only a tuning moves the constant.
    free = [place for place, name in enumerate(MEANING_FEATURES, 1) if name != "constant"]

    def fitted(part: str, base: Floats) -> Floats:
        choices = [(getattr(run, part).choices(), share) for run, share in recordings]
        return fit_logit(pooled(choices), base, free, _MEANING_RIDGE).round(3)

    return MeaningWeights(*map(fitted, MeaningWeights._fields, MeaningWeights.from_tables({})))
