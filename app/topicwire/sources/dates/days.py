"""The calendar part of a written date, in numbers or with a month's name."""

import re
from collections import defaultdict
from datetime import date
from functools import cache

ORDER_ADVICE = "write the year first, or use --day-first or --month-first"

_LANGUAGES = "en pt es fr de it nl sv da nb fi pl cs sk hu ro el tr ru uk id ca ar hi th"
_ENGLISH_MONTHS = "january february march april may june july august september october november december"
_ENGLISH = {name[:length]: month for month, name in enumerate(_ENGLISH_MONTHS.split(), 1) for length in (3, 4, 9)}

# Thailand counts its years from 543 B.C. These are the years 1957 to 2056.
_BUDDHIST_YEARS, _BUDDHIST_LEAD = range(2500, 2600), 543
# The present, in the Persian and the Islamic calendar. Their months are not ours.
_HIJRI_YEARS = range(1300, 1500)
# Words that only say "year", in Thai and Russian.
_ERA = re.compile(r"[พค]\.ศ\. ?|(?<=\d{4}) ?г(?:ода|\.)")
# Thai abbreviates a month with dots inside it.
_THAI_DOT = re.compile(r"(?<=[\u0e00-\u0e7f])\.")
_LAST_WORD = re.compile(r"(?:(?<=[日일])|[ ,(]+)([^\s\d,.()]+)\)?$")

_WORD = r"[^\s\d,./-]+"
_WEEKDAY = rf"(?:{_WORD}(?:-feira)?\.?,? ?)?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?"
_GAP = r"[ ,./-]+(?:(?:of|de) )?"
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)[.日일]?")
_YEAR_LAST = re.compile(r"(?:[^\W\d]+, ?)?(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)\b")
_NAMED = [
    re.compile(rf"{_WEEKDAY}{_DAY}{_GAP}(?P<month>{_WORD}){_GAP}(?P<year>\d{{4}}|\d\d)"),
    re.compile(rf"(?:{_WORD}{_GAP})?(?P<month>{_WORD}){_GAP}{_DAY}{_GAP}(?P<year>\d{{4}})"),
    re.compile(rf"(?P<year>\d{{4}}){_GAP}(?P<month>{_WORD}){_GAP}{_DAY}"),
]


class UnclearDate(ValueError):
    """It is a date, but could be more than one. The message continues a sentence that begins with the date."""


def parse_day(written: str, day_first: bool | None) -> date:
    """
    >>> parse_day("Seg, 24 Set 2018", None), parse_day("02/03/2026", day_first=False)
    (datetime.date(2018, 9, 24), datetime.date(2026, 2, 3))
    """
    text = _without_last_weekday(_ERA.sub("", written).strip(" ,-|").casefold())
    text = _THAI_DOT.sub("", text)
    if found := _YEAR_FIRST.fullmatch(text):
        return date(checked_year(found[1]), int(found[2]), int(found[3]))
    if found := _YEAR_LAST.fullmatch(text):
        return _in_numbers(found, day_first)
    for pattern in _NAMED:
        if found := pattern.fullmatch(text):
            return date(checked_year(found["year"]), _month(found["month"]), int(found["day"]))
    raise ValueError(written)


def order_shown_by(written: str) -> bool | None:
    """Whether the day comes first, in a date that can be read one way only."""
    found = _YEAR_LAST.match(written.lstrip())
    if not found or len(found[3]) == 2:  # 26/03/02 may even begin with the year
        return None
    first_is_day, second_is_day = int(found[1]) > 12, int(found[2]) > 12
    return first_is_day if first_is_day != second_is_day else None


def _in_numbers(found: re.Match[str], day_first: bool | None) -> date:
    first, second = int(found[1]), int(found[2])
    if day_first is None:
        day_first = order_shown_by(found[0])
    if day_first is None and (first != second or len(found[3]) == 2):
        raise UnclearDate(f"has day and month in an unknown order: {ORDER_ADVICE}")
    return date(checked_year(found[3]), *((second, first) if day_first else (first, second)))


def full_year(digits: str) -> int:
    """Two digits mean 1969 to 2068, as in POSIX. A Buddhist year becomes ours.

    >>> full_year("26"), full_year("2026"), full_year("2569")
    (2026, 2026, 2026)
    """
    year = int(digits) if len(digits) == 4 else 1969 + (int(digits) - 69) % 100
    return year - _BUDDHIST_LEAD if year in _BUDDHIST_YEARS else year


def checked_year(digits: str) -> int:
    if int(digits) in _HIJRI_YEARS:
        raise UnclearDate("seems to be in the Persian or the Islamic calendar: convert it to the Gregorian one")
    return full_year(digits)


def _without_last_weekday(text: str) -> str:
    """Turkish and East Asian dates end with it."""
    last = _LAST_WORD.search(text)
    return text[: last.start()] if last and last[1] in _weekdays() else text


@cache
def _weekdays() -> set[str]:
    from babel import Locale

    widths = (Locale.parse(language).days["format"] for language in ("en", "tr", "ja", "ko", "zh", "zh_Hant"))
    return {name.casefold() for days in widths for width in ("wide", "abbreviated") for name in days[width].values()}


def _month(name: str) -> int:
    if month := _ENGLISH.get(name) or _foreign_months().get(name):
        return month
    raise ValueError(name)


@cache
def _foreign_months() -> dict[str, int]:
    """Feeds often write RFC 822 dates in their own language. A name that means two months is left out."""
    from babel import Locale

    meanings = defaultdict(set)
    for language in _LANGUAGES.split():
        months = Locale(language).months
        for names in (months[use][width] for use in ("format", "stand-alone") for width in ("wide", "abbreviated")):
            for month, name in names.items():
                word = _THAI_DOT.sub("", name.casefold()).rstrip(".")
                meanings[word].add(month)
                meanings[word[:3]].add(month)
    return {name: months.pop() for name, months in meanings.items() if len(months) == 1}
