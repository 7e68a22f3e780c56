"""The zone at the end of a written time."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from topicwire.sources.dates.days import UnclearDate

ZONE = r"(?:GMT|UTC?)?[+-]\d\d?(?::?\d\d)?\b|[a-z]+(?:/[a-z_-]+)+|[a-z]{1,5}\b(?![ .]+\d\d?\b)"

_OFFSET = re.compile(r"(?:GMT|UTC?)?([+-])(\d\d?):?([0-5]\d)?")
# Those of RFC 822, and others that mostly mean one thing in news. IST, for one, is Indian, Irish and Israeli.
_HOURS = {
    **{"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2},
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "AKST": -9, "AKDT": -8},
    **{"HST": -10, "BRT": -3, "EET": 2, "EEST": 3, "MSK": 3, "WAT": 1, "CAT": 2, "SAST": 2, "EAT": 3, "PKT": 5},
    **{"WIB": 7, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AWST": 8, "ACST": 9.5, "ACDT": 10.5, "AEST": 10, "AEDT": 11},
    **{"NZST": 12, "NZDT": 13},
}
_PLACES = {"ET": "America/New_York", "CT": "America/Chicago", "MT": "America/Denver", "PT": "America/Los_Angeles"}


def in_zone(moment: datetime, written: str | None, home: ZoneInfo) -> datetime:
    """A local time in the zone written after it, else in `home`. An abbreviation means what it means at home.

    >>> in_zone(datetime(2026, 3, 2, 8), "CST", ZoneInfo("Asia/Shanghai")).isoformat()
    '2026-03-02T08:00:00+08:00'
    """
    if not written:
        return moment.replace(tzinfo=home)
    if zone := _at_home(written, moment, home) or _zone(written):
        return moment.replace(tzinfo=zone)
    raise UnclearDate(f"has a zone that is unknown or ambiguous: write {written!r} as an offset, or set the timezone")


def _at_home(written: str, moment: datetime, home: ZoneInfo) -> tzinfo | None:
    """The other season's abbreviation counts too, since some publishers keep one all year."""
    for local in (moment, moment.replace(month=1), moment.replace(month=7)):
        if home.tzname(local) == written.upper() and (offset := home.utcoffset(local)) is not None:
            return timezone(offset)
    return None


def _zone(written: str) -> tzinfo | None:
    name = written.upper()
    if offset := _OFFSET.fullmatch(name):
        return timezone(int(f"{offset[1]}1") * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)))
    if name in _HOURS:
        return timezone(timedelta(hours=_HOURS[name]))
    try:
        return ZoneInfo(_PLACES.get(name, written))
    except (KeyError, OSError):
        return None
