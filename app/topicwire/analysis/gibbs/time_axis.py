"""Documents' times on the axis from 0 to 1 that TOT and LYNDA use."""

from datetime import datetime

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from topicwire.analysis.corpus import moment_of

# Times are rounded to this many steps, so that the priors are small tables. The paper uses about 120 days.
STEPS = 128
_WIDEST_GAP = 1 / 50
_USUAL_GAPS = 3


class TimeAxis:
    """Rounds the documents' times to `positions` from 0 to 1, and groups the documents by position.

    `groups` has each document's index into `positions`. Undated documents form one more group, after the last position.

    >>> axis = TimeAxis(np.array([10, 20, 50, 20, np.nan]), compress_gaps=False)
    >>> axis.positions.tolist(), axis.groups.tolist()
    ([0.0, 0.25, 1.0], [0, 1, 2, 1, 3])
    """

    def __init__(self, times: NDArray[np.float64], *, compress_gaps: bool) -> None:
        is_dated = ~np.isnan(times)
        self._times, places = np.unique(times[is_dated], return_inverse=True)
        gaps = _compressed(np.diff(self._times)) if compress_gaps else np.diff(self._times)
        self._axis = np.append(0, np.cumsum(gaps)) / gaps.sum()
        steps, groups, self.sizes = np.unique(np.rint(self._axis[places] * STEPS), False, True, True)
        self.positions: NDArray[np.float64] = steps / STEPS
        self.groups = np.full(len(times), len(steps))
        self.groups[is_dated] = groups
        # `members @ table` turns a table with a row for each document into one with a row for each position.
        entries = (np.ones(len(groups), np.float32), (groups, np.flatnonzero(is_dated)))
        self.members = csr_array(entries, shape=(len(steps), len(times)))

    def moment_at(self, position: float) -> datetime:
        return moment_of(np.rint(np.interp(position, self._axis, self._times)))


def has_time_axis(times: NDArray[np.float64]) -> bool:
    return len(np.unique(times[~np.isnan(times)])) > 1


def _compressed(gaps: NDArray[np.float64]) -> NDArray[np.float64]:
    """Shorten each gap to a fiftieth of the axis, but not below three times the median gap.

    Shortening gaps also shortens the axis, and so lowers the limit. The loop repeats until the limit has settled.
    """
    cap, least = gaps.max(), _USUAL_GAPS * np.median(gaps)
    for _ in range(40):
        cap = max(_WIDEST_GAP * np.minimum(gaps, cap).sum(), least)
    return np.asarray(np.minimum(gaps, cap))
