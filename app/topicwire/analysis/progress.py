"""Telling the caller how far an analysis is, which is also its chance to stop it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

# Multiplications between two reports: about a tenth of a second of work.
_BLOCK_WORK = 200_000_000


@dataclass(frozen=True, slots=True)
class Progress:
    """A stage of the work, which spans `start` to `end` of the whole."""

    callback: Callable[[float], None] | None = None
    start: float = 0.0
    end: float = 1.0

    def report(self, done: float = 0.0) -> None:
        if self.callback:
            self.callback(self._overall(done))

    def part(self, start: float, end: float) -> "Progress":
        """A stage within this one.

        >>> Progress(print).part(0.5, 1).report(0.5)
        0.75
        """
        return Progress(self.callback, self._overall(start), self._overall(end))

    def at(self, done: float) -> "Progress":
        """A stage that always reports the same number, for work of unknown length."""
        return self.part(done, done)

    def blocks(self, starts: NDArray[np.integer], cost: int) -> Iterator[slice]:
        """Cut a table's rows into blocks of about equal work, and report before each block.

        Row i has the entries from `starts[i]` to `starts[i + 1]`. One entry takes `cost` multiplications.
        """
        rows = len(starts) - 1
        marks = np.arange(0, int(starts[-1]), max(_BLOCK_WORK // cost, 1))
        for first, last in pairwise(np.unique([0, *np.searchsorted(starts, marks), rows]).tolist()):
            self.report(first / rows)
            yield slice(first, last)

    def _overall(self, done: float) -> float:
        return min(self.start + (self.end - self.start) * done, self.end)


SILENT = Progress()
