"""Features: the inputs of the three networks, each made of signals.

Similarities and shares go in as square roots, and counts and times as logs, so that they lie on like scales. Every
signal is a feature, so a new one needs only a new fit.
"""

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.scoring.network import Matrix
from topicwire.detection.scoring.signals import AMOUNTS, SHARES, as_table
from topicwire.detection.state.arrays import Records
from topicwire.text.compiled import compiled

# A document against a topic.
DOCUMENT_FEATURES = (*SHARES, *AMOUNTS)
# Where the probe stands for several documents, these of its signals against itself say what it is like.
_OWN = ("size", "topics", "cohesion", "mean", "posterior", "span", "sources", "length", "letters_mean")
_OWN_COLUMNS = np.array([DOCUMENT_FEATURES.index(name) for name in _OWN])
_BETWEEN_GROUPS = (*DOCUMENT_FEATURES, *(f"own_{name}" for name in _OWN), "ratio")
# A topic against a topic.
PAIR_FEATURES = (*_BETWEEN_GROUPS, "rest", "bridge")
# A document, a topic or a storyline against a storyline, and against the likeliest of that storyline's topics.
STORYLINE_FEATURES = (*_BETWEEN_GROUPS, *(f"topic_{name}" for name in DOCUMENT_FEATURES), "candidates")

_SHARES, _MEAN, _COHESION = len(SHARES), DOCUMENT_FEATURES.index("mean"), DOCUMENT_FEATURES.index("cohesion")


def document_features(signals: Records) -> Matrix:
    """A row for each candidate."""
    return _scaled(as_table(signals))


def pair_features(signals: Records, is_part: bool, bridges: NDArray[np.float64]) -> Matrix:
    """The first signals are of a topic against itself, and each of the others gets a row. `bridges` are 0 at night.

    If the topic `is_part` of the first of them, the two were chosen to differ, and look less alike than they are.
    """
    features = _between_groups(document_features(signals), len(PAIR_FEATURES))
    features[:1, -2], features[:, -1] = is_part, bridges
    return features


def storyline_features(signals: Records, topic_signals: Records, candidates: list[int]) -> Matrix:
    """Like `pair_features`. `candidates` says how many of each storyline's topics the index proposed."""
    features = _between_groups(document_features(signals), len(STORYLINE_FEATURES))
    features[:, len(_BETWEEN_GROUPS) : -1], features[:, -1] = document_features(topic_signals), np.log1p(candidates)
    return features


@compiled
def _scaled(signals: NDArray[np.float64]) -> Matrix:
    features = np.empty(signals.shape, np.float32)
    for i in range(len(signals)):
        for j in range(signals.shape[1]):
            features[i, j] = np.sqrt(abs(signals[i, j])) if j < _SHARES else np.log1p(signals[i, j])
    return features


@compiled
def _between_groups(scaled: Matrix, width: int) -> Matrix:
    features, own, signals = np.zeros((len(scaled) - 1, width), np.float32), scaled[0], scaled.shape[1]
    for i in range(len(features)):
        other = scaled[i + 1]
        for j in range(signals):
            features[i, j] = other[j]
        for j, column in enumerate(_OWN_COLUMNS):
            features[i, signals + j] = own[column]
        # The mean cosine across the two, over the geometric mean of that within each. In one story it is near to 1.
        within = np.sqrt(other[_COHESION] * own[_COHESION])
        features[i, signals + len(_OWN_COLUMNS)] = other[_MEAN] * own[_MEAN] / (within + 1e-6)
    return features
