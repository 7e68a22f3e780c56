"""The search for a better threshold.

Each threshold needs a run of its own, because an early decision changes the topics that later documents meet.
"""

import math
from collections.abc import Callable
from functools import cache

_STRIDES = (1.0, 0.5, 0.25)
# A smaller gain is noise, and no reason to change the threshold.
_SMALLEST_GAIN = 0.002
_MARGIN = 0.001


def shifted(threshold: float, log_odds: float) -> float:
    """A threshold moved by a step in log odds. Such a step is smaller near 0 and 1, so it suits every model.

    >>> shifted(0.5, 1.0), shifted(0.99, 1.0)
    (0.731, 0.996)
    """
    start = _inside(threshold)
    odds = start / (1 - start) * math.exp(log_odds)
    return _inside(round(odds / (1 + odds), 3))


def best_threshold(quality: Callable[[float], float], start: float) -> float:
    """Hill climbing: step up or down while `quality` improves, then do the same with shorter steps.

    >>> best_threshold(lambda threshold: -abs(threshold - 0.72), start=0.5)
    0.731
    """
    best, measure = start, cache(quality)
    for stride in _STRIDES:
        tried = best
        for step in (stride, -stride):
            while measure(candidate := shifted(best, step)) > measure(best) + _SMALLEST_GAIN:
                best = candidate
            if best != tried:
                break
    return best


def _inside(threshold: float) -> float:
    return min(max(threshold, _MARGIN), 1 - _MARGIN)
