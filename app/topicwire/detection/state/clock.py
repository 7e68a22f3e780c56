"""The stream clock: it follows the documents' dates, and one wrong date cannot move it."""

from dataclasses import dataclass, field
from statistics import median_low

HOUR = 3600
DAY = 24 * HOUR
_DATES_HEARD = 5


@dataclass(slots=True)
class StreamClock:
    """The median of the last five dates. Once it has heard five, it never goes back.

    A live stream's clock does not hear the dates of a backlog (see `timing.py`), so only `turn_back` takes it back.

    `hours` counts the whole hours that have passed on it. Statistics decay by that count, so a few seconds'
    difference in arrival changes no answer.

    >>> clock = StreamClock()
    >>> for moment in (10, 11, 9_000_000, 12, 13):
    ...     clock.hear(moment)
    >>> clock.now
    12
    """

    now: float | None = None
    hours: int = 0
    hour_began: float = 0.0
    recent: list[float] = field(default_factory=list)
    punctual: list[bool] = field(default_factory=list)

    @property
    def is_live(self) -> bool:
        """Whether documents arrive about when they were published, rather than in a replay: the last one, or most."""
        return 2 * sum(self.punctual) >= len(self.punctual) or self.punctual[-1]

    def hear(self, moment: float, is_punctual: bool = False) -> None:
        self.punctual = [*self.punctual[1 - _DATES_HEARD :], is_punctual]
        self.recent = [*self.recent[1 - _DATES_HEARD :], moment]
        median = median_low(self.recent)
        if self.now is None or (len(self.recent) < _DATES_HEARD and median < self.now):
            self.now = self.hour_began = median
        self.advance(median)

    def turn_back(self, moment: float) -> None:
        """`hours` stays, since statistics that have decayed cannot grow again."""
        self.now = self.hour_began = moment
        self.recent = [min(heard, moment) for heard in self.recent]

    def advance(self, moment: float) -> None:
        if self.now is not None and moment > self.now:
            passed = int((moment - self.hour_began) // HOUR)
            self.now, self.hours, self.hour_began = moment, self.hours + passed, self.hour_began + passed * HOUR
