"""How embeddings change the score that words have given a candidate topic.

The words' score is in log odds. Embeddings add a weighted sum of the features below, times the stream's `trust` in
its vectors. So a topic or a document without a vector keeps the words' score, and so does a stream of random vectors.

Within one language, words are good evidence, and a cosine only adds to it. Across languages, it says little that words
differ, so the `foreign` features can take the words' score back and put the cosine in its place. They cannot take back
the time between the two, nor a rule that says "the same words about somebody else".
"""

from collections.abc import Sequence
from inspect import unwrap
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import orjson
from numpy.typing import NDArray

from topicwire.detection.scoring.rules import RULED_OUT_WEIGHT, is_about_another
from topicwire.detection.scoring.signals import SIGNALS
from topicwire.detection.state.arrays import Records
from topicwire.detection.state.embeddings import NEARNESS, Embeddings
from topicwire.text.compiled import compiled

Floats = NDArray[np.float64]
_Table = tuple[tuple[str, float], ...]

# The topics that embeddings propose, besides those that words do.
MOST_PROPOSED = 3
# The features of words whose part of the score stands, whatever the embeddings say.
_TIME_FEATURES = ("days", "span")
_WIDEST_SPREAD = 0.2


@compiled
def _beyond(cosine: float, spread: float) -> float:
    """How far a cosine stands out of the stream's background, from 0 to 5."""
    return 5 * max(cosine - spread, 0.0) / (1 - spread)


@compiled
def _crowd(nearness: Records, skipped: int) -> float:
    """How near the second nearest of the other candidates is. The nearest may be a piece of the same story."""
    first = second = 0.0
    for i in range(len(nearness)):
        if i != skipped:
            first, second = max(first, nearness[i]["nearest"]), max(second, min(first, nearness[i]["nearest"]))
    return second


@compiled
def _table(near: np.void, signal: np.void, words: float, is_doubted: bool, spread: float, crowd: float) -> _Table:
    """`words` is their score without time and rules. `is_doubted` if a rule found too few words in common."""
    nearest, mean = _beyond(near["nearest"], spread), _beyond(near["mean"], spread)
    foreign, native, short = near["foreign"], 1 - near["foreign"], min(3 / np.sqrt(signal["terms"]), 1.0)
    crowd = _beyond(crowd, spread)
    # `short` is 1 for a headline, and about 0.3 for an article.
    return (
        ("constant", 1.0),
        ("doubted", native * is_doubted),
        ("nearest", native * nearest),
        ("mean", native * mean),
        ("crowd", native * crowd),
        ("short", native * short),
        ("nearest*short", native * nearest * short),
        ("mean*short", native * mean * short),
        ("crowd*short", native * crowd * short),
        ("against*short", native * max(min(words + 2, 0.0), -6.0) * short),
        ("foreign", foreign * 3),
        ("foreign*words", foreign * words),
        ("foreign*against", foreign * min(words + 2, 0.0)),
        ("foreign*nearest", foreign * nearest),
        ("foreign*mean", foreign * mean),
        ("foreign*crowd", foreign * crowd),
        ("foreign*short", foreign * short),
    )


# The names are read off the table by running it once as plain Python.
MEANING_FEATURES = tuple(dict(unwrap(_table)(np.ones(1, NEARNESS)[0], np.ones(1, SIGNALS)[0], 0.0, False, 0.0, 0.0)))
_WIDTH = len(MEANING_FEATURES)


class MeaningWeights(NamedTuple):
    """Each has a 1 for the score to start from, then a weight for each of `MEANING_FEATURES`."""

    documents: Floats
    pairs: Floats

    @classmethod
    def from_tables(cls, tables: dict[str, dict[str, float]]) -> Self:
        """A feature that a table lacks gets no weight."""
        return cls(
            *(np.array([1.0, *(tables[part].get(name, 0) for name in MEANING_FEATURES)]) for part in cls._fields)
        )

    def as_tables(self) -> dict[str, dict[str, float]]:
        return {
            part: dict(zip(MEANING_FEATURES, weights[1:].round(3).tolist(), strict=True))
            for part, weights in self._asdict().items()
        }


MEANING_FILE = Path(__file__).with_name("meaning.json")
SHIPPED_MEANING = MeaningWeights.from_tables(orjson.loads(MEANING_FILE.read_bytes()))


class MeaningFeatures:
    """Makes the features on top of one table of the words' features, which have these names."""

    def __init__(self, names: Sequence[str]) -> None:
        self._is_time, self._rule_column = np.isin(names, _TIME_FEATURES), names.index("ruled_out")

    def of(self, embeddings: Embeddings, nearness: Records, signals: Records, words: Floats, weights: Floats) -> Floats:
        """A row for each candidate: the score to start from, then `MEANING_FEATURES`."""
        trust, spread = embeddings.trust, embeddings.spread
        return _features(nearness, signals, words, weights, self._is_time, self._rule_column, trust, spread)


@compiled
def _features(
    nearness: Records,
    signals: Records,
    word_features: Floats,
    word_weights: Floats,
    is_time: NDArray[np.bool_],
    rule_column: int,
    trust: float,
    spread: float,
) -> Floats:
    features = np.zeros((len(nearness), 1 + _WIDTH))
    for i, near in enumerate(nearness):
        ruling = word_features[i, rule_column] * word_weights[rule_column]
        score = timing = 0.0
        for j in range(len(word_weights)):
            score += word_features[i, j] * word_weights[j]
            timing += word_features[i, j] * word_weights[j] * is_time[j]
        features[i, 0] = score
        is_ruled_out = ruling <= RULED_OUT_WEIGHT
        if near["members"] and not (is_ruled_out and is_about_another(signals[i])):
            # Few words in common are no veto when the vectors can speak. The feature "doubted" takes the rule's place.
            features[i, 0] -= ruling * trust
            table = _table(
                near,
                signals[i],
                score - ruling - timing,
                is_ruled_out,
                min(spread, _WIDEST_SPREAD),
                _crowd(nearness, i),
            )
            for j in range(_WIDTH):
                features[i, 1 + j] = trust * table[j][1]
    return features
