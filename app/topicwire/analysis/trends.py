"""How much was written on each topic, in bins of the calendar."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import takewhile
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from topicwire.analysis.corpus import moment_of
from topicwire.analysis.fitted_model import Table, as_shares
from topicwire.domain.analysis import AnalysisError, AnalysisOptions, Interval, TrendBin

_DAYS: dict[Interval, float] = {"hour": 1 / 24, "day": 1, "week": 7, "month": 30.44, "year": 365.25}
_USUAL_BINS = 125
_MOST_BINS = 2000


@dataclass(frozen=True, slots=True)
class Calendar:
    """Bins from the first dated document to the last, empty ones included."""

    interval: Interval | None
    starts: list[datetime]

    def trends(self, times: NDArray[np.float64], shares: Table) -> Iterator[list[TrendBin]]:
        """Each topic's trend. A document adds its share of the topic to the bin that holds its time."""
        dated = np.flatnonzero(~np.isnan(times))
        bins = np.searchsorted([start.timestamp() for start in self.starts], times[dated], "right") - 1
        members = csr_array((np.ones(len(dated), np.float32), (bins, dated)), shape=(len(self.starts), len(times)))
        amounts = (members @ shares).astype(float)
        for documents, parts in zip(amounts.round(3).T, as_shares(amounts).astype(float).round(5).T, strict=True):
            yield list(map(TrendBin, self.starts, documents.tolist(), parts.tolist()))


def calendar_for(times: NDArray[np.float64], options: AnalysisOptions) -> Calendar:
    times = times[~np.isnan(times)]
    if not len(times):
        return Calendar(None, [])
    days = float(np.ptp(times)) / 86_400
    interval = options.interval or _default_interval(days, has_hours=bool(((times - times[0]) % 86_400).any()))
    if days / _DAYS[interval] > _MOST_BINS and interval != "year":
        raise AnalysisError(f"the period has over {_MOST_BINS:,} {interval}s: choose a longer interval")
    starts = _starts(moment_of(times.min()), interval, options.zone)
    last = times.max()
    return Calendar(interval, list(takewhile(lambda start: start.timestamp() <= last, starts)))


def peak_of(trend: list[TrendBin], totals: NDArray[np.float64]) -> datetime | None:
    """The start of the bin where a topic stood out most. `totals` has each bin's documents of all topics.

    That is where its share was highest. But one document of two is no peak, so each bin is first blended with a bin of
    the median size, in which the topic has its usual share.

    >>> days = [TrendBin(datetime(2026, 3, day), documents, 0) for day, documents in ((1, 100), (2, 20), (3, 1))]
    >>> peak_of(days, np.array([1000, 40, 1])).day
    2
    """
    documents = np.array([point.documents for point in trend])
    if not documents.any():
        return None
    blend = np.median(totals[totals > 0])
    shares = (documents + blend * documents.sum() / totals.sum()) / (totals + blend)
    # Of equal shares, as when there is one topic, the larger bin wins.
    return trend[int(np.lexsort((-documents, -shares.round(5)))[0])].start


def _default_interval(days: float, *, has_hours: bool) -> Interval:
    """The shortest interval that needs few enough bins. Hours are used only if the times of day differ."""
    fitting = (name for name, length in _DAYS.items() if days / length <= _USUAL_BINS and (has_hours or length >= 1))
    return next(fitting, "year")


def _starts(first: datetime, interval: Interval, zone: ZoneInfo) -> Iterator[datetime]:
    start = _start_of(first.astimezone(zone), interval)
    while True:
        yield start
        if interval == "hour":
            # In UTC, because a change of the clocks skips or repeats an hour.
            start = (start.astimezone(UTC) + timedelta(hours=1)).astimezone(zone)
        else:
            start = _start_of(start + timedelta(days=_DAYS[interval] * 1.1), interval)


def _start_of(moment: datetime, interval: Interval) -> datetime:
    hour = moment.replace(minute=0, second=0, microsecond=0)
    day = hour.replace(hour=0, fold=0)
    week = day - timedelta(days=day.weekday())
    return {"hour": hour, "day": day, "week": week, "month": day.replace(day=1), "year": day.replace(month=1, day=1)}[
        interval
    ]
