"""How embeddings change the score that words have given a candidate topic or storyline.

The words' score is in log odds. Embeddings add a weighted sum of the features below, times the stream's `trust` in
its vectors. So a topic or a document without a vector keeps the words' score, and so does a stream of random vectors.

There are three cases.

- *In one language.* Words are the better evidence. The `native` features add the cosine to their score. In a stream of
  many languages, each one's common words look rare. There a cosine that is `far` below what the crowd calls for counts
  against a topic.
- *Headlines in one language.* The `brief` features do more of the same.
- *Across languages.* It says little that words differ, so the `foreign` features put the cosine in place of most of the
  words' score. That score also stood for the time between the two, and for their names, so those are weighed again.

A cosine says less the more topics come near by chance. That is the *crowd*, which every case is judged against.
"""

from inspect import unwrap
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import orjson
from numpy.typing import NDArray

from topicwire.detection.scoring.signals import SIGNALS
from topicwire.detection.state.arrays import Records
from topicwire.detection.state.embeddings import NEARNESS, Embeddings
from topicwire.text.compiled import compiled

Floats = NDArray[np.float64]
_Table = tuple[tuple[str, float], ...]

# The topics that embeddings propose, besides those that words do.
MOST_PROPOSED = 3
_WIDEST_SPREAD = 0.2
# The weights were fitted on crowds in this range, and a far larger window must not forbid every match.
_LEAST_CROWD, _MOST_CROWD = 0.1, 0.3
# On the scale of `_beyond`: cosines of about 0.45 and 0.65.
_NEAR, _SURE = 2.0, 3.0


@compiled
def _beyond(cosine: float, spread: float) -> float:
    """How far a cosine stands out of the stream's background, from 0 to 5."""
    return 5 * max(cosine - spread, 0.0) / (1 - spread)


@compiled
def _table(near: np.void, signal: np.void, words: float, spread: float, crowd: float, mixed: float) -> _Table:
    """`words` is the network's score."""
    nearest, mean = _beyond(near["nearest"], spread), _beyond(near["mean"], spread)
    centroid, expected = _beyond(near["centroid"], spread), min(4 * (crowd - _LEAST_CROWD), 0.6)
    # 1 if either side is a headline, and about 0.3 for articles.
    short = min(3 / np.sqrt(max(min(signal["terms"], signal["length"]), 1.0)), 1.0)
    foreign, native = near["foreign"], 1 - near["foreign"]
    brief = native * max(2 * short - 1, 0.0)
    return (
        ("constant", 1.0),
        ("far", native * mixed * 5 * max(expected - near["nearest"], 0.0)),
        ("far_centroid", native * mixed * 5 * max(expected - near["centroid"], 0.0)),
        ("native", native),
        ("native*nearest", native * nearest),
        ("native*centroid", native * centroid),
        ("native*crowd", native * 5 * crowd),
        ("brief", brief),
        ("brief*nearest", brief * min(nearest, _NEAR)),
        ("brief*mean", brief * mean),
        ("brief*crowd", brief * 5 * crowd),
        ("foreign", foreign),
        ("foreign*words", foreign * words),
        ("foreign*nearest", foreign * nearest),
        ("foreign*sure", foreign * max(nearest - _SURE, 0.0)),
        ("foreign*centroid", foreign * centroid),
        ("foreign*crowd", foreign * 5 * crowd),
        ("foreign*quiet", foreign * np.log1p(signal["quiet"] / 12)),
        ("foreign*naming", foreign * np.sqrt(abs(signal["naming"]))),
        ("foreign*other_names", foreign * signal["new_names"] * signal["lost_names"]),
        ("foreign*single", foreign / signal["size"]),
        ("foreign*short", foreign * short),
        ("foreign*short*mean", foreign * short * mean),
        ("foreign*short*single", foreign * short / signal["size"]),
    )


# The names are read off the table by running it once as plain Python.
MEANING_FEATURES = tuple(dict(unwrap(_table)(np.ones(1, NEARNESS)[0], np.ones(1, SIGNALS)[0], 0.0, 0.0, 0.0, 0.0)))
_WIDTH = len(MEANING_FEATURES)


class MeaningWeights(NamedTuple):
    """Each has a 1 for the score to start from, then a weight for each of `MEANING_FEATURES`."""

    documents: Floats
    pairs: Floats
    storylines: Floats

    @classmethod
    def from_tables(cls, tables: dict[str, dict[str, float]]) -> Self:
        """A feature or a table that is missing gets no weight."""
        parts = (tables.get(part, {}) for part in cls._fields)
        return cls(*(np.array([1.0, *(part.get(name, 0) for name in MEANING_FEATURES)]) for part in parts))

    def as_tables(self) -> dict[str, dict[str, float]]:
        return {
            part: dict(zip(MEANING_FEATURES, weights[1:].round(3).tolist(), strict=True))
            for part, weights in self._asdict().items()
        }


MEANING_FILE = Path(__file__).with_name("meaning.json")
SHIPPED_MEANING = MeaningWeights.from_tables(orjson.loads(MEANING_FILE.read_bytes()))


def meaning_features(
    embeddings: Embeddings, crowd: float, nearness: Records, signals: Records, words: Floats
) -> Floats:
    """A row for each candidate: the words' score, then `MEANING_FEATURES`."""
    trust, spread = embeddings.trust, min(embeddings.spread, _WIDEST_SPREAD)
    crowd, mixed = min(max(crowd, _LEAST_CROWD), _MOST_CROWD), min(2 * embeddings.background.mixture, 1.0)
    return _features(nearness, signals, words, trust, spread, crowd, mixed)


@compiled
def _features(
    nearness: Records, signals: Records, words: Floats, trust: float, spread: float, crowd: float, mixed: float
) -> Floats:
    features = np.zeros((len(nearness), 1 + _WIDTH))
    for i, near in enumerate(nearness):
        features[i, 0] = words[i]
        if near["members"]:
            table = _table(near, signals[i], words[i], spread, crowd, mixed)
            for j in range(_WIDTH):
                features[i, 1 + j] = trust * table[j][1]
    return features
