"""Words of time, such as "yesterday" and "last week", in every language that the Unicode locale data knows."""

import re
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple

# These scripts put no space between words, or none before an ending.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af"
_SPACED_LETTER = f"[^\\W{_UNSPACED}]"


class Period(NamedTuple):
    """So many days, weeks, months or years before the present one."""

    unit: str
    back: int

    def bounds(self, now: datetime) -> tuple[datetime, datetime | None]:
        """Only a day has an end, since "last month" is also said of the past thirty days. A week is any seven days.

        >>> for period in (Period("day", 1), Period("week", 0), Period("month", 1), Period("year", 0)):
        ...     print(*(at and f"{at:%F %R}" for at in period.bounds(datetime(2024, 1, 10, 9))))
        2024-01-09 00:00 2024-01-10 00:00
        2024-01-03 09:00 None
        2023-12-01 00:00 None
        2024-01-01 00:00 None
        """
        today = now.replace(hour=0, minute=0, second=0, microsecond=0)
        if self.unit == "day":
            return today - timedelta(self.back), today - timedelta(self.back - 1) if self.back else None
        if self.unit == "week":
            return now - timedelta(weeks=self.back + 1), None
        years, month = divmod(now.month - 1 - self.back, 12) if self.unit == "month" else (-self.back, 0)
        return today.replace(year=now.year + years, month=month + 1, day=1), None


def without_period(text: str, languages: list[str]) -> tuple[str, Period | None]:
    """Takes out the words for a period. With a capital inside a sentence, they are part of a name.

    >>> without_period("Who won yesterday?", ["en"]), without_period("Who owns USA Today?", ["en"])[1]
    (('Who won  ?', Period(unit='day', back=1)), None)
    """
    found = []
    for words, period in {words: one for language in languages for words, one in _periods(language).items()}.items():
        for match in re.finditer(f"(?<!{_SPACED_LETTER}){re.escape(words)}(?!{_SPACED_LETTER})", text, re.IGNORECASE):
            if not (match.start() and match[0][0].isupper()):
                found.append((len(words), match.span(), period))
    if not found:
        return text, None
    _, (start, end), period = max(found)  # The longest, since "the day before yesterday" has "yesterday" in it.
    return f"{text[:start]} {text[end:]}", period


@cache
def _periods(language: str) -> dict[str, Period]:
    from babel import localedata  # slow to load, and seldom needed

    fields = localedata.load(language)["date_fields"] if localedata.exists(language) else {}
    return {
        words: Period(unit, -offset)
        for unit in ("day", "week", "month", "year")
        for offset, words in fields.get(unit, {}).get("relative", {}).items()
        if offset <= 0
    }
