"""A briefing that is sent to a channel at a time of day."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, tzinfo
from typing import Literal, get_args

from topicwire.domain.search import MatchRule

Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
ScheduleStatus = Literal["waiting", "working", "failing", "paused", "watch_deleted"]

WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)


@dataclass(frozen=True, slots=True, kw_only=True)
class Schedule:
    """A briefing's parameters, and when and where it goes. `at` is in the stream's `timezone`.

    The next briefing begins at `covered_until`. `last_error` is cleared by a success.
    `key_id` is the stream key that it belongs to, if any. It is paused once that key is revoked or has expired.
    """

    id: str
    channel: str
    at: str
    days: list[Weekday]
    timezone: str
    watch: list[str]
    q: str | None
    match: MatchRule | None
    title: str | None
    exclude: list[str]
    limit: int
    enabled: bool
    status: ScheduleStatus
    created_at: datetime
    next_at: datetime | None
    covered_until: datetime | None
    last_sent_at: datetime | None
    last_error: str | None
    key_id: str | None = None


def slot_after(moment: datetime, at: str, days: Collection[Weekday], zone: tzinfo) -> datetime:
    """The first time after `moment` that a briefing is due. A day has one such *slot*, even when its clocks change.

    >>> from zoneinfo import ZoneInfo
    >>> str(slot_after(datetime(2026, 3, 27, 12, tzinfo=UTC), "07:30", ["mon"], ZoneInfo("Europe/Oslo")))
    '2026-03-30 05:30:00+00:00'
    """
    return min(slot for slot in _slots_around(moment, at, days, zone) if slot > moment)


def slot_before(moment: datetime, at: str, days: Collection[Weekday], zone: tzinfo) -> datetime:
    return max(slot for slot in _slots_around(moment, at, days, zone) if slot < moment)


def _slots_around(moment: datetime, at: str, days: Collection[Weekday], zone: tzinfo) -> Iterator[datetime]:
    """A time that comes twice counts the first time. One that the clocks skip is as much later as they skip."""
    today = moment.astimezone(zone).date()
    for day in (today + timedelta(days=distance) for distance in range(-8, 9)):
        if WEEKDAYS[day.weekday()] in days:
            yield datetime.combine(day, time.fromisoformat(at), zone).astimezone(UTC)
