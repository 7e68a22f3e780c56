"""A document has one time, by which search, exports and briefings all go."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support.wire import all_items, exported
from topicwire import Detector, Document

FERRY = {"id": "ferry", "title": "Ferry runs aground off Skarvik", "text": "Nordlys owns the ferry."}
START = datetime(2024, 3, 2, tzinfo=UTC)
HOUR, DAY = timedelta(hours=1), timedelta(days=1)


def post(client, stream, record, date=None):
    dated = record | {"published_at": date.isoformat()} if date else record
    return client.post(f"{stream}/documents", json=dated).raise_for_status().json()


def briefing(client, stream, **wanted):
    found = client.get(f"{stream}/briefing", params=wanted).raise_for_status().json()
    assert found["total"] == len(found["items"])
    return found


def told(found):
    return [article["id"] for item in found["items"] for article in item["articles"]]


def has_ferry(client, stream, since, until):
    """Whether it is in a period, on which all must agree."""
    period = {"since": since.isoformat(), "until": until.isoformat()}
    answers = {
        "search": bool(all_items(client, f"{stream}/search", q="nordlys", **period)),
        "export": "Nordlys" in client.get(f"{stream}/export", params=period).text,
        "briefing": "ferry" in told(briefing(client, stream, **period)),
        "briefing by query": "ferry" in told(briefing(client, stream, q="nordlys", match="mention", **period)),
    }
    assert len(set(answers.values())) == 1, answers
    return answers["search"]


@pytest.mark.parametrize("days", [3, 20, 390], ids=["in the window", "archived", "forgotten"])
@pytest.mark.parametrize("edit", [{}, {"title": "Ferry is still aground off Skarvik"}], ids=["date", "title too"])
def test_a_redated_article_moves_to_its_new_time(client, stream, days, edit):
    path = f"{stream}/topics/{post(client, stream, FERRY, START)['topic_id']}"
    then = START + days * DAY
    fillers = [{"title": f"Weather mild {n}", "published_at": (then + n * HOUR).isoformat()} for n in range(5)]
    client.post(f"{stream}/documents/batch", json=fillers).raise_for_status()
    post(client, stream, FERRY | edit, then)
    assert has_ferry(client, stream, then, then + HOUR)
    assert not has_ferry(client, stream, START, then)
    topic = client.get(path).json()
    assert (datetime.fromisoformat(topic["last_seen"]), topic["document_count"]) == (then, 1)
    assert [(datetime.fromisoformat(bin["start"]), bin["count"]) for bin in topic["timeline"]] == [(then, 1)]
    client.delete(f"{stream}/documents/ferry").raise_for_status()
    assert client.get(path).json()["timeline"] == []


def test_the_library_moves_it_too():
    detector = Detector()
    for date in (START, START + DAY):
        topic = detector.topic(detector.assign(Document(**FERRY, published_at=date)).topic_id)
        assert (topic.first_seen, topic.last_seen) == (date, date)


def test_a_date_in_the_future_counts_as_the_arrival(client, stream):
    before, mistyped = datetime.now(UTC), datetime(2072, 3, 2, 8, tzinfo=UTC)
    post(client, stream, FERRY, mistyped)
    assert has_ferry(client, stream, before, datetime.now(UTC))
    assert not has_ferry(client, stream, mistyped - DAY, mistyped + DAY)
    assert "2072" not in client.get(f"{stream}/briefing", params={"format": "markdown"}).text
    (stored,) = exported(client, stream)
    assert (stored["published_at"], stored["counted_at"]) == ("2072-03-02T08:00:00Z", stored["received_at"])


def test_todays_date_without_a_time_counts_as_the_arrival(client, stream):
    before = datetime.now(UTC)
    # Where it is about noon, so that the day cannot end during the test.
    client.put(stream, json={"timezone": f"Etc/GMT{before.hour - 12:+d}"}).raise_for_status()
    post(client, stream, FERRY, before.date())
    assert has_ferry(client, stream, before, datetime.now(UTC))
    assert not has_ferry(client, stream, before - DAY, before)


def test_an_undated_article_among_old_news_counts_with_it(client, stream):
    records = [{"title": "Bakers strike in Lindau", "published_at": START.isoformat()}, FERRY]
    client.post(f"{stream}/documents/batch", json=records).raise_for_status()
    assert has_ferry(client, stream, START, START + HOUR)


@pytest.mark.parametrize("wanted", [{}, {"q": "nordlys", "match": "mention"}], ids=["all", "by query"])
@pytest.mark.parametrize("delay", [timedelta(minutes=5), 3 * DAY], ids=["minutes", "days"])
def test_what_comes_too_late_for_one_briefing_is_in_the_next_alone(client, stream, wanted, delay):
    post(client, stream, {"id": "bakers", "title": "Bakers strike in Lindau", "text": "Nordlys has no bread."})
    first = briefing(client, stream, **wanted)
    post(client, stream, FERRY, datetime.now(UTC) - delay)
    post(client, stream, {"title": "Nordlys Line is founded in Karsund"}, datetime.now(UTC) - 400 * DAY)
    second = briefing(client, stream, since=first["until"], **wanted)
    third = briefing(client, stream, since=second["until"], **wanted)
    assert [told(found) for found in (first, second, third)] == [["bakers"], ["ferry"], []]
    (item,) = second["items"]
    assert (item["is_new"], item["period_document_count"]) == (True, 1)
    assert (item["match"] and item["match"]["id"]) == ("ferry" if wanted else None)


def test_a_late_article_goes_on_with_a_story_that_was_told(client, stream):
    post(client, stream, FERRY)
    first = briefing(client, stream)
    post(client, stream, FERRY | {"id": "late"}, datetime.now(UTC) - HOUR)
    post(client, stream, FERRY | {"id": "punctual"})
    (item,) = briefing(client, stream, since=first["until"])["items"]
    assert (item["is_new"], item["period_document_count"], item["document_count"]) == (False, 2, 3)
