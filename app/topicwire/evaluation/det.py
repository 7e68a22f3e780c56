"""The detection error trade-off (DET) between missed first stories and false alarms (section 6.3 of the DPM paper).

A first story is the earliest document of a story, and should be announced. Announcing more documents misses fewer first
stories, but raises more false alarms. The DET curve shows both rates for each cut of novelty. Eq. 17 joins them in one
cost.

>>> curve = det_curve([True, False, True, False], novelty=[0.9, 0.6, 0.5, 0.1])
>>> curve.misses.tolist(), curve.false_alarms.tolist(), curve.min_cost
([1.0, 0.5, 0.5, 0.0, 0.0], [0.0, 0.0, 0.5, 0.5, 1.0], 0.5)
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

# Eq. 17 with the TDT constants: a miss costs ten false alarms, and 2% of documents are taken to be first stories.
# Dividing by the cost of announcing nothing leaves 0.98 / (10 * 0.02) as the weight of a false alarm.
FALSE_ALARM_WEIGHT = 4.9

Rate = TypeVar("Rate", float, NDArray[np.float64])


def normalised_cost(miss: Rate, false_alarm: Rate) -> Rate:
    """0 is perfect, and announcing nothing costs 1.

    >>> round(normalised_cost(0.28, 0.003), 3)  # the paper's footnote 3
    0.295
    """
    return miss + FALSE_ALARM_WEIGHT * false_alarm


@dataclass(frozen=True, slots=True)
class DetCurve:
    """A point for each cut of novelty, from announcing nothing to announcing everything."""

    misses: NDArray[np.float64]
    false_alarms: NDArray[np.float64]

    @property
    def cheapest(self) -> int:
        """The index of the point with the lowest cost."""
        return int(normalised_cost(self.misses, self.false_alarms).argmin())

    @property
    def min_cost(self) -> float:
        return float(normalised_cost(self.misses, self.false_alarms).min())

    @property
    def false_alarms_at_zero_misses(self) -> float:
        return float(self.false_alarms[self.misses == 0].min())

    def corners(self) -> list[tuple[float, float]]:
        """The (false alarms, misses) points that draw the curve: none from inside a horizontal or vertical line."""
        points = np.column_stack([self.false_alarms, self.misses])
        is_corner = np.ones(len(points), np.bool_)
        is_corner[1:-1] = (points[:-2] != points[2:]).all(axis=1)
        return [(false_alarm, miss) for false_alarm, miss in points[is_corner].tolist()]


def det_curve(firsts: Sequence[bool], novelty: Sequence[float]) -> DetCurve:
    """`firsts` says which documents are first stories. Documents of equal novelty are announced together."""
    levels, ranks = np.unique(-np.asarray(novelty, np.float64), return_inverse=True)
    is_first = np.asarray(firsts, np.bool_)
    hits, alarms = (np.bincount(ranks[kind] + 1, minlength=len(levels) + 1).cumsum() for kind in (is_first, ~is_first))
    return DetCurve((hits[-1] - hits) / max(hits[-1], 1), alarms / max(alarms[-1], 1))
