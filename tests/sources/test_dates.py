from contextlib import suppress
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topicwire.sources.dates.parsing import is_day_first, parse_date

OSLO = ZoneInfo("Europe/Oslo")
INSTANT = datetime(2026, 3, 17, 13, 15, tzinfo=UTC)
SPELLINGS = """
2026-03-17T13:15:00Z | 2026-03-17t13:15z | 2026-03-17 14:15 | 20260317T081500-0500 | 2026-03-17 13:15:00 UTC
2026-03-17 18:45:00 +05:30 | 2026-03-17 13:15:00+00 | 2026/3/17 14:15 | 2026年3月17日 14:15 | ２０２６-03-17 14:15
2026-03-17T08:15:00−05:00 | 20260317141500 | 1773753300 | 1773753300000 | 1773753300.0 | 2026-03-17T08:15:00 EST
Tue, 17 Mar 2026 13:15:00 GMT | Tue, 17 Mar 2026 08:15:00 EST | 17 Mar 26 06:15 PDT | Tue,17 Mar 2026 13:15:00 -0000
Tue, 17 Mar 2026 14:15:00 CET | Tue, 17 Mar 2026 14:15:00 +0100 (CET) | Tue Mar 17 13:15:00 +0000 2026
Tue Mar 17 14:15:00 2026 | Tue Mar 17 2026 14:15:00 GMT+0100 (Central European Standard Time) | 17-MAR-2026 14:15
March 17, 2026 2:15 PM | March 17th, 2026 at 9:15 a.m. ET | Tuesday, March 17, 2026 - 14:15 | 2:15pm, 17 March 2026
Mar. 17, 2026, 2:15\u202fPM | 17/03/2026 14:15 | 3/17/2026 2:15:00 PM | 17.03.2026 14:15 | 17. März 2026 14:15
Ter, 17 Mar 2026 10:15:00 -0300 | mar., 17 mars 2026 14:15 | 17 de marzo de 2026 14:15 | 17 марта 2026 16:15 MSK
2026-03-17 22:15 Asia/Tokyo | 14:15 March 17, 2026 | 2026-03-17 14.15 | 17.3.2026 14.15.00 | Tue, 03/17/2026 - 14:15
2026-03-17 08:15:00 -0500 CDT | 2026-03-17T22:15+09:00[Asia/Tokyo] | 2026-03-17T13:15Z[UTC] | 2026-03-17 14:15:00,000
2026.03.17. 오후 2:15 | 2026년 3월 17일 (화) 14시 15분 | 2026年3月17日（火）14時15分 | 2026年03月17日 星期二 下午2:15
2026年3月17日14:15 | 17 Mart 2026 Salı 14:15 | 17 มี.ค. 2569 14:15 น. | 17 มีนาคม พ.ศ. 2569 เวลา 14.15 น.
2569-03-17T14:15:00 | 17/03/2569 14:15 | 17 mars 2026 à 14h15 | 17. März 2026 um 14:15 Uhr | 17 марта 2026 г. в 14:15
"""


@pytest.mark.parametrize("written", [*SPELLINGS.strip().replace("\n", " | ").split(" | "), 1773753300, 1773753300e3])
def test_spellings_of_one_instant(written):
    assert parse_date(written, OSLO) == INSTANT


@pytest.mark.parametrize(
    ("written", "local"),
    [
        ("24 Set 2018", "2018-09-24 00:00"),
        ("Sept 4, 2018 12:05 AM", "2018-09-04 00:05"),
        ("4 Sep 98 12 pm", "1998-09-04 12:00"),
        ("03/03/2026", "2026-03-03 00:00"),
        ("29/02/2567", "2024-02-29 00:00"),
        ("2026.03.17. 오전 12:05", "2026-03-17 00:05"),
        (20260302, "2026-03-02 00:00"),
    ],
)
def test_local_times(written, local):
    assert f"{parse_date(written, OSLO).astimezone(OSLO):%Y-%m-%d %H:%M}" == local


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("02/03/2026", "--day-first or --month-first"),
        ("26/03/02", "--day-first or --month-first"),
        ("17 Mar 2026 18:45 IST", "write 'IST' as an offset"),
        ("1404/12/26", "Persian or the Islamic calendar"),
        ("1404-12-26T08:15:00", "Persian or the Islamic calendar"),
        ("17 March 2026 BC", "not a date"),
        ("1.77375E+12", "a spreadsheet has rounded"),
        ("46098.59", "spreadsheet's day number"),
        *((text, "not a date") for text in ("yesterday", "2026-02-30", "March 17", "March 2026", "14:15", "2026", 0)),
        *(
            (text, "not a date")
            for text in ("17 Mar 2026 14:15 PM", "17 Mar 2026 25:00", "2026-03-17T14:15.5", "9" * 5000)
        ),
    ],
)
def test_nothing_is_guessed(written, cause):
    with pytest.raises(ValueError, match=cause):
        parse_date(written, OSLO)


@pytest.mark.parametrize(
    ("written", "zone"),
    [
        ("18:45 IST", "Asia/Kolkata"),
        ("21:15 CST", "Asia/Shanghai"),
        ("21:15 pst", "Asia/Manila"),
        ("08:15 CST", "America/Havana"),  # in summer time by then
        ("14:15 IST", "Europe/Dublin"),  # still in winter time
        ("07:15 CST", "America/Chicago"),
        ("07:15 CST", "Europe/Oslo"),
        ("08:15 EST", "Asia/Shanghai"),
    ],
)
def test_an_abbreviation_means_what_it_means_in_the_streams_own_zone(written, zone):
    assert parse_date(f"17 Mar 2026 {written}", ZoneInfo(zone)) == INSTANT


def test_a_stated_order_is_kept_to():
    assert [parse_date("02/03/26 12:00", OSLO, day_first).month for day_first in (True, False)] == [3, 2]
    with pytest.raises(ValueError, match="not a date"):
        parse_date("03/17/2026", OSLO, day_first=True)


def test_a_file_that_mixes_orders_shows_none():
    assert is_day_first(["03/17/2026", "01/02/2026", 5]) is False
    assert is_day_first(["03/17/2026", "17/03/2026"]) is None


@settings(derandomize=True, deadline=None)
@given(
    st.integers(0, 3 * 10**9).map(lambda seconds: datetime.fromtimestamp(seconds, UTC)),
    st.sampled_from(["%a, %d %b %Y %H:%M:%S %z", "%B %d, %Y %I:%M:%S %p %Z", "%d/%m/%y %H:%M:%S Z", "%Y.%m.%d %X%z"]),
)
def test_a_written_instant_is_read_back(moment, pattern):
    assert parse_date(moment.strftime(pattern), OSLO, day_first=True) == moment


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*SPELLINGS.split(), "+9999", "a/b", "0001-01-01", "9999/12/31", "23:59:60"]), max_size=4)
)
def test_any_words_give_an_instant_or_a_message(words):
    with suppress(ValueError):
        assert parse_date(" ".join(words), OSLO).tzinfo is UTC
