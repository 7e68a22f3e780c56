"""Two rules that overrule the networks. Labelled streams have too few cases to teach them.

Either makes a candidate unlikely. Both hold for an arriving document. The one against chains also holds between topics,
or a merge would add the link that it had just refused, and in a looser form for storylines.
"""

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.state.arrays import Records
from topicwire.text.compiled import compiled

# In log odds.
_DOUBTED = -2.0
_MOST_LINKS = 4


@compiled
def overruled(scores: NDArray[np.float64], signals: Records, is_document: bool | np.bool_) -> NDArray[np.float64]:
    """Changes `scores`, and returns them."""
    for i, signal in enumerate(signals):
        if (is_document and _is_passing_mention(signal)) or _is_next_link(signal):
            scores[i] = min(scores[i], _DOUBTED)
    return scores


@compiled
def storyline_ceiling(signal: np.void) -> float:
    """The highest score for a storyline. Its topics differ, so it is enough to be somewhat like a fifth of it."""
    return _DOUBTED if signal["topics"] >= 3 and _is_like_few(signal, 0.2) else np.inf


@compiled
def _is_passing_mention(signal: np.void) -> bool:
    """Two documents have one name or word in common, and nothing else: two stories about one country."""
    return bool(signal["size"] <= 1 and signal["shared_things"] <= 1 and signal["terms"] > signal["shared"] + 1)


@compiled
def _is_next_link(signal: np.void) -> bool:
    """Close to a few of a topic's documents and nothing like the rest: a chain that leads to another story."""
    return bool(signal["size"] >= 3 and signal["nearest"] >= 0.4 and _is_like_few(signal, 0.55))


@compiled
def _is_like_few(signal: np.void, most_support: float) -> bool:
    return bool(signal["support"] <= most_support and signal["support"] * signal["sample"] < _MOST_LINKS + 0.5)
