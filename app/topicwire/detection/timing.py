"""Which time a document gets, and whether the stream's clock hears of it."""

from datetime import datetime
from typing import Literal, NamedTuple

from topicwire.detection.state.clock import DAY, StreamClock
from topicwire.domain.assignment import Caveat
from topicwire.domain.document import EARLIEST, LATEST
from topicwire.domain.settings import StreamSettings

# The clock hears only the first two.
Arrival = Literal[
    "punctual",  # its time is about that of its arrival
    "replayed",  # it is old, and so is the stream's clock
    "backlog",  # it is old, and the stream is live
    "borrowed",  # it has no date to trust, and takes the clock's time
]

# Wrong zones and dates without a time put honest documents up to a day out.
_SLACK = DAY
_FAR_AHEAD_DAYS = 30
_FIRST_SECOND, _LAST_SECOND = EARLIEST.timestamp(), LATEST.timestamp()

_BORROWED = Caveat("date_borrowed", "The document has no published_at, so it took the time of the old news before it.")
_IN_FUTURE = "published_at is in the future, so the document took"


class Timing(NamedTuple):
    """A late document came well after the clock had passed its date."""

    time: float
    arrival: Arrival
    warnings: list[Caveat]
    is_late: bool = False


def timing_of(
    published_at: datetime | None,
    received_at: datetime | None,
    follows: datetime | None,
    clock: StreamClock,
    settings: StreamSettings,
) -> Timing:
    """Without `received_at` the wall clock is unknown, and every stream is a replay.

    `follows` is the last date before this document in its own batch or file.
    """
    received = None if received_at is None else seconds_of(received_at, settings)
    if published_at is None:
        return _undated(received, None if follows is None else seconds_of(follows, settings), clock, settings)
    time = seconds_of(published_at, settings)
    if received is None or time < received - _SLACK:
        return _old(time, received is not None and clock.is_live, clock, settings)
    if time <= received + _SLACK:
        moment = received if _names_only_the_day(time, received, settings) else min(time, received)
        return Timing(moment, "punctual", _distance_warnings(time, clock, settings))
    if clock.is_live or clock.now is None:
        return Timing(received, "punctual", [Caveat("date_in_future", f"{_IN_FUTURE} its time of arrival.")])
    # A few mistyped years must not carry a replay to the present.
    return Timing(clock.now, "borrowed", [Caveat("date_in_future", f"{_IN_FUTURE} the time of the stream's clock.")])


def seconds_of(moment: datetime, settings: StreamSettings) -> float:
    seconds = (moment if moment.tzinfo else moment.replace(tzinfo=settings.zone)).timestamp()
    return min(max(seconds, _FIRST_SECOND), _LAST_SECOND)


def _names_only_the_day(time: float, received: float, settings: StreamSettings) -> bool:
    """A date without a time is read as midnight. For today's news, the arrival is the better guess."""
    midnight = datetime.fromtimestamp(received, settings.zone).replace(hour=0, minute=0, second=0, microsecond=0)
    return time == midnight.timestamp()


def _old(time: float, is_live: bool, clock: StreamClock, settings: StreamSettings) -> Timing:
    behind = 0.0 if clock.now is None else clock.now - time
    warnings = _distance_warnings(time, clock, settings)
    if is_live and behind > 0:
        return Timing(time, "backlog", warnings, is_late=True)
    return Timing(time, "replayed", warnings, is_late=behind > settings.window_days * DAY)


def _undated(received: float | None, follows: float | None, clock: StreamClock, settings: StreamSettings) -> Timing:
    if received is None:
        return Timing(clock.now or 0.0, "borrowed", [] if clock.now is None else [_BORROWED])
    if follows is not None and follows < received - _SLACK:
        if clock.now is None:  # The dated documents had no words.
            return Timing(follows, "replayed", [_BORROWED])
        if not clock.is_live:
            return Timing(clock.now, "borrowed", [_BORROWED])
    return Timing(received, "punctual", _warnings_of_going_live(received, clock, settings))


def _warnings_of_going_live(received: float, clock: StreamClock, settings: StreamSettings) -> list[Caveat]:
    """A leap of more than a window will archive every topic of a replay."""
    if clock.is_live or clock.now is None or (days := (received - clock.now) / DAY) <= settings.window_days:
        return []
    message = (
        f"The document has no published_at, so it took its time of arrival, {days:.0f} days ahead of the stream. "
        "The stream is now live, and will archive its old topics. To go on with a replay, send its next document soon."
    )
    return [Caveat("date_far_ahead", message)]


def _distance_warnings(time: float, clock: StreamClock, settings: StreamSettings) -> list[Caveat]:
    days = 0.0 if clock.now is None else (time - clock.now) / DAY
    consequence = "so the document was compared with topics of its own time."
    if days < -settings.window_days:
        return [Caveat("date_far_behind", f"published_at is {-days:.0f} days behind the stream, {consequence}")]
    if days > max(_FAR_AHEAD_DAYS, settings.window_days):
        return [Caveat("date_far_ahead", f"published_at is {days:.0f} days ahead of the stream, {consequence}")]
    return []
