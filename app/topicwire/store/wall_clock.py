"""What time it is. The system clock can be wrong for a while, as before it has met its time server.

So it is compared with the machine's uptime, which never jumps. A jump is trusted only when it has lasted.
"""

import logging
import math
import time
from datetime import UTC, datetime
from typing import NamedTuple

logger = logging.getLogger(__name__)

SETTLE_SECONDS = 600
# Machines' clocks may differ by this much, and a smaller step is no jump.
TOLERANCE_SECONDS = 60
# A clock that is ahead by less does little harm, and only a wrong one dates the past further ahead.
HARMLESS_SECONDS = 3600
_DAY = 86_400
# A virtual machine's uptime stands still while its host sleeps, so a jump this far ahead may well be right.
_LONGEST_SLEEP = 7 * _DAY
# Both count the time that the machine sleeps: the first on Linux, the second on macOS.
_UPTIME = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)


class LastKnown(NamedTuple):
    """What a process leaves for the next: the time that it trusted, and the first that its system clock showed."""

    trusted: float
    first_shown: float


class WallClock:
    """`now` is for dating things. `trusted` is for deleting them: it lags while a jump or a downtime is in doubt."""

    def __init__(self, settle_seconds: float = SETTLE_SECONDS) -> None:
        self._settle_seconds = settle_seconds
        self.noted_at: float | None = None  # by `keep_time`, as uptime
        # Each is a time less the uptime, so it changes only at a jump.
        self._trusted = self._shown = time.time() - uptime()
        self._shown_since = uptime()
        self._longest_lead: float = _LONGEST_SLEEP

    def now(self) -> datetime:
        shown, lead = self._read()
        return datetime.fromtimestamp(shown if 0 <= lead <= self._longest_lead else shown - lead, UTC)

    def seconds(self) -> float:
        return self.now().timestamp()

    def trusted(self) -> datetime:
        shown, lead = self._read()
        return datetime.fromtimestamp(shown - lead, UTC)

    def has_passed(self, seconds: float, since: float) -> bool:
        """Whether a wait is over. One that a wrong clock began in the future is, or it would last until then."""
        now = self.trusted().timestamp()
        return since <= now - seconds or (self.is_settled and since > now + HARMLESS_SECONDS)

    @property
    def is_settled(self) -> bool:
        return not self._read()[1]

    @property
    def last_known(self) -> LastKnown:
        return LastKnown(self.trusted().timestamp(), self._shown_since + self._shown)

    def resume(self, last: LastKnown) -> None:
        """Go on from an earlier process's time. At a start, a downtime and a wrong clock look the same."""
        shown = time.time()
        # Without this, a service that runs for a few minutes at a time would never delete anything.
        has_lasted = last.trusted <= last.first_shown <= shown - self._settle_seconds
        if 0 <= shown - last.trusted <= HARMLESS_SECONDS:  # An ordinary restart.
            return
        self._trusted = (last.first_shown if has_lasted else last.trusted) - uptime()
        if abs(lead := self._read()[1]) > _DAY:
            self._longest_lead = math.inf
            self._report("is %+.1f days from the last time known", lead)

    def _read(self) -> tuple[float, float]:
        """The system clock's time, and how far that is ahead of the trusted one."""
        shown, up = time.time(), uptime()
        if abs(jump := shown - up - self._shown) > TOLERANCE_SECONDS:
            self._shown_since = up
            self._report("has jumped by %+.2f days", jump)
        self._shown = shown - up
        if abs(self._shown - self._trusted) <= TOLERANCE_SECONDS or up - self._shown_since >= self._settle_seconds:
            self._trusted, self._longest_lead = self._shown, _LONGEST_SLEEP
        return shown, self._shown - self._trusted

    def _report(self, what: str, seconds: float) -> None:
        message = f"The system clock {what}. Nothing expires by a new time until it has held for %g seconds."
        logger.warning(message, seconds / _DAY, self._settle_seconds)


def uptime() -> float:
    return time.clock_gettime(_UPTIME)
