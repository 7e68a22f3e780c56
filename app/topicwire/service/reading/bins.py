"""Hours, days and weeks by a stream's own calendar, in which a day may have 23 or 25 hours."""

from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta, timezone
from itertools import count
from zoneinfo import ZoneInfo

from topicwire.domain.coverage import CoverageInterval


def bin_starts(since: datetime, until: datetime, interval: CoverageInterval, zone: ZoneInfo) -> Iterator[datetime]:
    """From the bin that holds `since` to the last that begins before `until`. Each has the zone's offset of its day.

    >>> since, until = datetime(2026, 3, 25, tzinfo=UTC), datetime(2026, 4, 1, tzinfo=UTC)
    >>> [start.isoformat() for start in bin_starts(since, until, "week", ZoneInfo("Europe/Oslo"))]
    ['2026-03-23T00:00:00+01:00', '2026-03-30T00:00:00+02:00']
    """
    local, last = since.astimezone(zone), None
    for number in count():
        if interval == "hour":
            start = local.replace(minute=0, second=0, microsecond=0).astimezone(UTC) + timedelta(hours=number)
        else:
            days = number if interval == "day" else 7 * number - local.weekday()
            start = datetime.combine(local.date() + timedelta(days), time(), zone).astimezone(UTC)
        if start.timestamp() >= until.timestamp():
            return
        if start != last:  # A zone that crosses the date line leaves out a day.
            yield start.astimezone(timezone(start.astimezone(zone).utcoffset() or timedelta()))
        last = start


def start_of_period_before(since: datetime, until: datetime, zone: ZoneInfo) -> datetime:
    """It is just as long. A period of whole days gets as many whole days, also when the clocks change."""
    first, last = since.astimezone(zone), until.astimezone(zone)
    if first.time() != last.time() or first.date() == last.date():
        first, last = since.astimezone(UTC), until.astimezone(UTC)
    return (first - (last - first)).astimezone(UTC)
