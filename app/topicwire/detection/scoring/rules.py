"""Two rules that overrule the network for an arriving document. Labelled streams have too few cases to teach them.

Either makes a candidate topic unlikely. A later document can still merge the two.
"""

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.state.arrays import Records
from topicwire.text.compiled import compiled

# In log odds.
_DOUBTED = -2.0


@compiled
def overruled(scores: NDArray[np.float64], signals: Records) -> NDArray[np.float64]:
    """Changes `scores`, and returns them."""
    for i, signal in enumerate(signals):
        if _is_passing_mention(signal) or _is_next_link(signal):
            scores[i] = min(scores[i], _DOUBTED)
    return scores


@compiled
def _is_passing_mention(signal: np.void) -> bool:
    """Two documents have one name or word in common, and nothing else: two stories about one country."""
    return bool(signal["size"] <= 1 and signal["shared_things"] <= 1 and signal["terms"] > signal["shared"] + 1)


@compiled
def _is_next_link(signal: np.void) -> bool:
    """Close to a small topic's latest documents and nothing like the rest: a chain that leads to another story."""
    return bool(3 <= signal["size"] <= 8 and signal["nearest"] >= 0.4 and signal["support"] <= 0.55)
