"""Features: the inputs of the three networks, each made of signals.

Similarities and shares go in as square roots, and counts and times as logs, so that they lie on like scales. Every
signal is a feature, so a new one needs only a new fit.
"""

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.scoring.network import Matrix
from topicwire.detection.scoring.signals import AMOUNTS, SHARES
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
_SIGNALS, _GROUP_WIDTH = len(DOCUMENT_FEATURES), len(_BETWEEN_GROUPS)
_PAIR_WIDTH, _STORYLINE_WIDTH = np.int64(len(PAIR_FEATURES)), np.int64(len(STORYLINE_FEATURES))


@compiled
def document_features(signals: Records) -> Matrix:
    """A row for each candidate."""
    features, values = np.empty((len(signals), _SIGNALS), np.float32), signals.view(np.float64)
    for i in range(len(signals)):
        for j in range(_SHARES):
            features[i, j] = np.sqrt(abs(np.float32(values[i * _SIGNALS + j])))
        for j in range(_SHARES, _SIGNALS):
            features[i, j] = np.log(np.float32(1 + values[i * _SIGNALS + j]))
    return features


@compiled
def pair_features(signals: Records, is_part: bool, bridges: NDArray[np.float64]) -> Matrix:
    """The first signals are of a topic against itself, and each of the others gets a row. `bridges` are 0 at night.

    If the topic `is_part` of the first of them, the two were chosen to differ, and look less alike than they are.
    """
    features = _between_groups(document_features(signals), _PAIR_WIDTH)
    for i in range(len(features)):
        features[i, -2], features[i, -1] = is_part and i == 0, bridges[i]
    return features


@compiled
def storyline_features(signals: Records, topic_signals: Records, candidates: NDArray[np.int64]) -> Matrix:
    """Like `pair_features`. `candidates` says how many of each storyline's topics the index proposed."""
    features = _between_groups(document_features(signals), _STORYLINE_WIDTH)
    of_topics = document_features(topic_signals)
    for i in range(len(features)):
        for j in range(_SIGNALS):
            features[i, _GROUP_WIDTH + j] = of_topics[i, j]
        features[i, -1] = np.log1p(candidates[i])
    return features


@compiled
def _between_groups(scaled: Matrix, width: np.int64) -> Matrix:
    features, own = np.zeros((len(scaled) - 1, width), np.float32), scaled[0]
    for i in range(len(features)):
        other = scaled[i + 1]
        for j in range(_SIGNALS):
            features[i, j] = other[j]
        for j, column in enumerate(_OWN_COLUMNS):
            features[i, _SIGNALS + j] = own[column]
        # The mean cosine across the two, over the geometric mean of that within each. In one story it is near to 1.
        within = np.sqrt(other[_COHESION] * own[_COHESION])
        features[i, _GROUP_WIDTH - 1] = other[_MEAN] * own[_MEAN] / (within + 1e-6)
    return features
