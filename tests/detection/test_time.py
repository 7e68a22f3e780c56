from datetime import UTC, datetime, timedelta

import pytest

from tests.support.engine import ServedDetector
from tests.support.news import at, warm_up
from topicwire import Detector, Document, StreamSettings
from topicwire.detection.state.clock import StreamClock

FERRY = [
    "Ferry runs aground off Skarvik",
    "Skarvik ferry aground, passengers safe",
    "Tugs reach ferry aground off Skarvik",
]
# Within the window, a report with this text is a copy of an earlier one, however many days lie between.
REPORT = (
    "A passenger ferry ran aground off Skarvik in thick fog. The coastguard took all 212 passengers from the Havbris "
    "to shore. Captain Ingrid Solvang reported a steering fault before the grounding."
)


def watched(**settings):
    notices = []
    return Detector(StreamSettings(recluster=False, **settings), on_notice=notices.append), notices


def codes(assignment):
    return [warning.code for warning in assignment.warnings]


def archived(notices):
    return [notice.data["topic_id"] for notice in notices if notice.type == "topic.archived"]


def test_a_topic_is_archived_once_after_a_quiet_window():
    detector, notices = watched()
    ferry = detector.assign(Document(title=FERRY[0], published_at=at(0))).topic_id
    warm_up(detector, days=6.9)
    assert ferry not in archived(notices)
    warm_up(detector, days=8)
    warm_up(detector, days=9)
    assert archived(notices).count(ferry) == 1
    assert detector.topic(ferry).status == "archived"
    warm_up(detector, days=70)
    assert detector.topic(ferry) is None


@pytest.mark.parametrize(
    ("days", "code"), [(-400, "date_far_behind"), (100, "date_far_ahead"), (9000, "date_in_future")]
)
def test_one_wrong_date_moves_nothing(days, code):
    detector, notices = watched()
    ferry = warm_up(detector).assign(Document(title=FERRY[0], published_at=at(0)), at(200))
    odd = detector.assign(Document(title="Glassworks closes in Nordby", published_at=at(days)), at(200))
    assert odd.is_new
    assert codes(odd) == [code]
    later = detector.assign(Document(title=FERRY[1], published_at=at(hours=1)), at(200))
    assert (later.topic_id, codes(later)) == (ferry.topic_id, [])
    assert archived(notices) == ([odd.topic_id] if days < 0 else [])


def test_many_future_dates_move_nothing():
    detector, notices = watched()
    warm_up(detector)
    for number in range(9):
        detector.assign(Document(title=f"Glassworks {number} closes", published_at=at(9000)), at(200))
    assert archived(notices) == []


def test_a_late_batch_clusters_among_itself():
    detector, _ = watched()
    warm_up(detector, days=100)
    answers = [detector.assign(Document(title=title, published_at=at(hours=n))) for n, title in enumerate(FERRY)]
    assert [answer.is_new for answer in answers] == [True, False, False]


def test_an_undated_document_takes_arrival_also_in_a_replay():
    undated = Document(title=FERRY[0])
    replay = warm_up(ServedDetector())
    assert replay.time_of(undated, at(300)) == at(300)
    live = ServedDetector()
    live.assign(Document(title=FERRY[1], published_at=at(0)), at(hours=1))
    assert live.time_of(undated, at(300)) == at(300)


@pytest.mark.parametrize(
    ("received", "follows", "time", "warnings"),
    [
        (at(5), at(0), at(0), ["date_borrowed"]),
        (None, None, at(0), ["date_borrowed"]),
        (at(5), at(4.5), at(5), []),
        (at(5), None, at(5), []),
        (at(8), None, at(8), ["date_far_ahead"]),
        (at(300), None, at(300), ["date_far_ahead"]),
    ],
)
def test_an_undated_document_borrows_the_clock_only_among_old_news(received, follows, time, warnings):
    detector = warm_up(Detector())
    answer = detector.assign(Document(title=FERRY[0]), received, follows=follows)
    assert (detector.topic(answer.topic_id).first_seen, codes(answer)) == (time, warnings)


def test_a_replay_that_goes_on_after_an_undated_document_keeps_its_time():
    detector = warm_up(ServedDetector())
    ferry = detector.assign(Document(title=FERRY[0], published_at=at(0)), at(20))
    (warning,) = detector.assign(Document(title="Glassworks closes in Nordby"), at(20)).warnings
    assert "now live" in warning.detail
    later = detector.assign(Document(title=FERRY[1], published_at=at(hours=1)), at(20))
    assert (later.topic_id, later.warnings, detector.engine.pass_time(at(21))) == (ferry.topic_id, [], [])


def test_an_undated_document_after_a_dated_one_without_words_takes_that_date():
    detector = Detector()
    answer = detector.assign(Document(title=FERRY[0]), at(300), follows=at(0))
    assert detector.topic(answer.topic_id).first_seen == at(0)


def test_a_stream_whose_clock_was_stopped_by_a_backlog_recovers():
    detector = ServedDetector()
    # As release 0.1.0 left it: live at first, and then it heard three old dates.
    detector.state.clock = StreamClock(at(0).timestamp(), 0, at(0).timestamp(), [0.0] * 5, [True, True] + [False] * 3)
    assert detector.engine.pass_time(at(9)) == []
    answer = detector.assign(Document(title=FERRY[0]), at(9))
    detector.engine.apply(detector.engine.pass_time(at(10)))
    assert (detector.topic(answer.topic_id).first_seen, detector.state.clock.now) == (at(9), at(10).timestamp())


def test_a_late_topic_is_archived_a_window_after_its_date_and_returns_with_fresh_news():
    detector, notices = watched(threshold=0.9)
    detector.assign(Document(title="Comet outshines Venus"), at(5))
    ferry = detector.assign(Document(title=FERRY[0], text=REPORT, published_at=at(0)), at(5)).topic_id
    assert archived(notices) == []
    warm_up(detector, days=8)
    assert archived(notices) == [ferry]
    assert detector.assign(Document(title=FERRY[2], text=REPORT), at(8)).topic_id == ferry
    assert detector.topic(ferry).status == "active"


def test_only_a_live_stream_is_advanced():
    live, replay = ServedDetector(), warm_up(ServedDetector())
    live.assign(Document(title=FERRY[0]), at(0))
    for detector in (live, replay):
        detector.engine.apply(detector.engine.pass_time(at(9)))
    assert (live.topics(), len(replay.topics())) == ([], 12)


def test_a_date_without_a_zone_is_in_the_streams():
    detector = Detector(StreamSettings(timezone="Asia/Tokyo"))
    answer = detector.assign(Document(title=FERRY[0], published_at=datetime(2026, 3, 2, 17)))  # noqa: DTZ001
    assert detector.topic(answer.topic_id).first_seen == at(0)


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Asia/Tokyo"])
@pytest.mark.parametrize("placeholder", [datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)])
def test_the_ends_of_the_calendar_do_not_overflow(zone, placeholder):
    detector = Detector(StreamSettings(timezone=zone))
    detector.assign(Document(title=FERRY[0], published_at=placeholder))
    assert detector.topics()[0].first_seen.year == placeholder.year


@pytest.mark.parametrize("zone", ["Asia/Kolkata", "Asia/Kathmandu", "America/St_Johns", "Pacific/Chatham", "UTC"])
def test_a_timeline_parts_days_at_local_midnight(zone):
    detector = Detector(StreamSettings(timezone=zone))
    days = [datetime(2026, 3, day, tzinfo=detector.settings.zone) for day in (2, 3, 6)]
    evening = [days[1] - timedelta(minutes=minutes) for minutes in (44, 30, 14, 0.1)]
    for number, moment in enumerate([*evening, days[1], days[1] + timedelta(minutes=14), days[2]]):
        answer = detector.assign(Document(id=str(number), title=FERRY[number % 3], published_at=moment))
    timeline = Detector.load(detector.save()).topic(answer.topic_id).timeline
    assert [(item.start, item.count) for item in timeline] == list(zip(days, [4, 2, 1], strict=True))


def test_a_timeline_has_midnight_in_its_own_day_where_the_zone_is_off_the_hour():
    detector = Detector(StreamSettings(timezone="Asia/Kolkata"))
    days = [datetime(2026, 3, day, tzinfo=detector.settings.zone) for day in (2, 4, 6)]
    [topic_id] = {
        detector.assign(Document(title=title, text=REPORT, published_at=day)).topic_id
        for title, day in zip(FERRY, days, strict=True)
    }
    assert [item.start for item in detector.topic(topic_id).timeline] == days
