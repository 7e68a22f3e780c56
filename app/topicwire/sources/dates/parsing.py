"""Dates as written -> instants. Nothing is guessed: every word must be understood, or the date is refused."""

import re
import reprlib
import unicodedata
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from topicwire.domain.document import EARLIEST, LATEST
from topicwire.sources.dates.days import UnclearDate, checked_year, order_shown_by, parse_day
from topicwire.sources.dates.zones import ZONE, in_zone

ROUNDED_NUMBER = re.compile(r"\d[.,]\d+E\+\d\d")

_LONGEST = 100
# `fromisoformat` takes any character between date and time: it reads the epoch time 1701011200123 as the year 1701.
# It also reads any fraction as one of a second: 08.15 as 08:00:00.15.
_ISO = re.compile(r"\d{4}-?\d\d-?\d\d(?:[T ](?:\d\d:?\d\d:?\d\d[.,]\d+|\d[\d:]*)(?:Z|[+-][\d:]+)?)?")
# Most dates are like this, and need no tidying.
_USUAL_ISO = re.compile(r"(?:19|20)\d\d-\d\d-\d\dT\d\d:\d\d:\d\d(?:Z|[+-]\d\d:\d\d)?", re.ASCII)
# As in Finland and Denmark. It must follow a whole date, since 17.03.26 may be one.
_DOTTED_TIME = re.compile(r"(?:(?<=\d{4})|(?<=\d{4}-\d\d-\d\d)) (\d\d?)\.(\d\d)(?:\.(\d\d))?$")
# Go and Java write the zone's name after its offset.
_NAME_AFTER_OFFSET = re.compile(r"(?:(?<=[+-]\d{4}) [A-Z]{3,5}|(?:(?<=Z)|(?<=[+-]\d\d:\d\d))\[[\w/+-]+\])$")
_TIME_ALONE = re.compile(r"\s*\d\d?(?::\d\d| ?[ap]\.?m\b)", re.IGNORECASE)
_LOCAL_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d)?")
# Times of day as other languages write them, and the same as `_TIME` reads them.
_LOCAL_CLOCKS: list[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]] = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r"(\d\d?) ?[時时点시] ?(\d\d?) ?[分분](?: ?(\d\d?) ?[秒초])?", lambda found: _clock(*found.groups())),
        (r"(?<= )(\d\d?) ?h ?(\d\d)\b", r"\1:\2"),
        (r"(?:午前|上午|오전) ?(\d\d?(?::\d\d){1,2})", r" \1 am"),
        (r"(?:午後|下午|오후) ?(\d\d?(?::\d\d){1,2})", r" \1 pm"),
        (r"(?<=[日일)])(?=\d\d?:)| (?:à|às|um|a las|alle|kl\.?|в|เวลา) (?=\d\d?[:.]\d\d)", " "),
        (r"(\d\d?)[:.](\d\d) ?(?:Uhr|น\.)$", r"\1:\2"),
    )
]
_NUMBER = re.compile(r"(\d+)(?:\.\d+)?")
_COMPACT = re.compile(r"((?:19|20)\d{6})(\d{4}|\d{6})")
_UNITS_A_SECOND = {9: 1, 10: 1, 12: 10**3, 13: 10**3, 15: 10**6, 16: 10**6, 18: 10**9, 19: 10**9}
_TIME = re.compile(
    r"(?:(?<=\d)T|(?:\bat |\s|^))(?P<hour>\d\d?)(?=:| ?[ap]\.?m\b)"
    r"(?::(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?)?"
    rf"(?: ?(?P<half>[ap])\.?m\b\.?)?(?: ?(?P<zone>{ZONE}))?(?: \([^()]*\)$)?",
    re.IGNORECASE,
)


def parse_date(written: str | float, zone: ZoneInfo, day_first: bool | None = None) -> datetime:
    """The instant, in UTC. A date that names no zone is in `zone`. `day_first` settles dates such as 02/03/2026.

    >>> parse_date("2026-03-02 08:15", ZoneInfo("Europe/Oslo")).isoformat()
    '2026-03-02T07:15:00+00:00'
    """
    try:
        is_tidy = isinstance(written, str) and _USUAL_ISO.fullmatch(written)
        moment = datetime.fromisoformat(str(written)) if is_tidy else _moment(_tidy(written), zone, day_first)
    except UnclearDate as error:
        raise ValueError(f"{_quoted(written)} {error}") from None
    except (ValueError, OverflowError):
        raise ValueError(f"{_quoted(written)} is not a date, such as 2026-03-02T08:15:00Z") from None
    return min(max(moment if moment.tzinfo else moment.replace(tzinfo=zone), EARLIEST), LATEST).astimezone(UTC)


def with_time(day: object, time: object) -> object:
    """A date, joined to the time of day if that stands in a field of its own.

    >>> with_time("2026-03-02", "8:15 PM"), with_time("2026-03-02 09:00", "8:15"), with_time("2026-03-02", "4 min")
    ('2026-03-02 8:15 PM', '2026-03-02 09:00', '2026-03-02')
    """
    if not (isinstance(day, str) and isinstance(time, str) and _TIME_ALONE.match(time)):
        return day
    return day if ":" in day or day.isdecimal() else f"{day} {time}"


def with_zone(date: object, zone: object) -> object:
    """A date and time, joined to its zone if that stands in a field of its own."""
    return f"{date} {zone}" if zone and isinstance(date, str) and _LOCAL_TIME.fullmatch(date) else date


def is_day_first(dates: Iterable[object]) -> bool | None:
    """The order that a file's dates show, if some can be read one way only and none only the other way.

    >>> is_day_first(["02/03/2026", "13/03/2026 08:15"]), is_day_first(["02/03/2026"])
    (True, None)
    """
    orders = {order_shown_by(written) for written in dates if isinstance(written, str)} - {None}
    return orders.pop() if len(orders) == 1 else None


def _tidy(written: str | float) -> str:
    text = str(written if isinstance(written, str) or written % 1 else int(written)).strip()
    if len(text) > _LONGEST:
        raise ValueError
    text = " ".join(unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-").split())
    if _ISO.fullmatch(text):
        return text
    for pattern, plain in _LOCAL_CLOCKS:
        text = pattern.sub(plain, text)
    return _DOTTED_TIME.sub(lambda time: " " + ":".join(filter(None, time.groups())), _NAME_AFTER_OFFSET.sub("", text))


def _clock(hour: str, minute: str, second: str | None) -> str:
    return f" {hour}:{minute:0>2}:{second or 0:0>2}"


def _quoted(written: str | float) -> str:
    return repr(written) if isinstance(written, str) and len(written) <= _LONGEST else reprlib.repr(written)


def _moment(text: str, zone: ZoneInfo, day_first: bool | None) -> datetime:
    if _ISO.fullmatch(text.upper()):
        return datetime.fromisoformat(f"{checked_year(text[:4]):04}{text[4:].upper()}")
    if number := _NUMBER.fullmatch(text):
        return _from_number(text, digits=len(number[1]))
    if ROUNDED_NUMBER.fullmatch(text):
        raise UnclearDate("is a number that a spreadsheet has rounded: format the column as text, and save again")
    if clock := _TIME.search(text):
        day = parse_day(f"{text[: clock.start()]} {text[clock.end() :]}", day_first)
        return in_zone(_at_time(day, clock), clock["zone"], zone)
    return datetime.combine(parse_day(text, day_first), time())


def _from_number(text: str, digits: int) -> datetime:
    """The unit shows in the length, for any time from 1973 to 2286."""
    if compact := _COMPACT.fullmatch(text):
        return datetime.fromisoformat("T".join(compact.groups()))
    if digits == 5:
        raise UnclearDate("looks like a spreadsheet's day number: format the column as dates, and save again")
    if digits not in _UNITS_A_SECOND:
        raise ValueError
    return datetime.fromtimestamp(float(text) / _UNITS_A_SECOND[digits], UTC)


def _at_time(day: date, clock: re.Match[str]) -> datetime:
    hour, seconds = int(clock["hour"]), float((clock["second"] or "0").replace(",", "."))
    if seconds >= 61 or (clock["half"] and hour > 12):
        raise ValueError
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"].lower() == "p")
    return datetime.combine(day, time(hour, int(clock["minute"] or 0))) + timedelta(seconds=seconds)
