"""Coverage, on a small stream whose counts were worked out by hand."""

import pytest

from tests.support.command import json_lines, run
from tests.support.wire import stream_name
from topicwire.client import Client

WIRE = "The Nordlys car ferry ran aground off Skarvik in thick fog, with 212 people on board. Tugs are on their way."
AGROUND = "Nordlys ferry runs aground off Skarvik"
# Oslo's clocks go forward on 29 March.
WEEK = {"since": "2026-03-23", "until": "2026-03-30"}
NEWS = [
    ("2026-03-16T00:00", "Nordlys orders two electric ships", "", "Coast Post", None),
    ("2026-03-23T00:00", AGROUND, WIRE, "Coast Post", None),
    ("2026-03-23T01:00", AGROUND, WIRE, "Isle Echo", None),
    ("2026-03-23T02:00", f"Tugs reach the {AGROUND}", "", None, "https://www.coastpost.example/tugs"),
    ("2026-03-24T09:00", "Halvorsen bakers strike over flour", "", "Isle Echo", None),
    ("2026-03-29T23:59", "Nordlys chief resigns", "", "<b>Fjord Herald</b>", None),
    ("2026-03-30T00:00", "Nordlys shares fall", "", "Coast Post", None),
]


@pytest.fixture(scope="module")
def told(client):
    stream = f"/v1/streams/{stream_name()}"
    client.put(stream, json={"timezone": "Europe/Oslo"}).raise_for_status()
    records = [dict(zip(("published_at", "title", "text", "source", "url"), one, strict=True)) for one in NEWS]
    client.post(f"{stream}/documents/batch", json=records).raise_for_status()
    return stream


def coverage(client, stream, **wanted):
    return client.get(f"{stream}/coverage", params=wanted).raise_for_status().json()


def counts(item):
    return [item[name] for name in ("document_count", "pickup_count", "source_count", "topic_count", "share")]


def test_two_subjects_are_compared_with_each_other_and_with_the_week_before(client, told):
    found = coverage(client, told, q=["Nordlys", "Halvorsen"], limit=1, **WEEK)
    ferries, bakers = found["items"]
    assert (ferries["query"], counts(ferries), counts(bakers)) == ("Nordlys", [4, 1, 2, 2, 0.8], [1, 0, 1, 1, 0.2])
    assert (counts(ferries["previous"]), counts(bakers["previous"])) == ([1, 0, 1, 1, 1], [0] * 5)
    assert found["previous_since"] == "2026-03-15T23:00:00Z"
    assert [one["document_count"] for one in ferries["bins"]] == [3, 0, 0, 0, 0, 0, 1]
    assert ferries["bins"][0] == {"start": "2026-03-23T00:00:00+01:00", "document_count": 3, "pickup_count": 1}
    outlets = [tuple(one.values()) for one in ferries["sources"]]
    assert outlets == [("Coast Post", 2, 0), ("<b>Fjord Herald</b>", 1, 0), ("Isle Echo", 1, 1)]
    assert [(topic["matches"], AGROUND in topic["headline"]) for topic in ferries["topics"]] == [(3, True)]


@pytest.mark.parametrize(
    ("since", "until", "can_compare"),
    [
        ("2026-03-23", "2026-03-30", True),
        ("2026-03-22T06:00", "2026-03-29T06:00", True),
        ("2026-03-21", "2026-03-28", False),
        ("2026-03-16T01:00", "2026-03-16T03:00", False),
    ],
)
def test_a_period_is_compared_only_with_one_that_the_stream_reaches_back_over(client, told, since, until, can_compare):
    assert coverage(client, told, q="Nordlys", since=since, until=until)["can_compare"] is can_compare
    wanted = ("--stream", told.split("/")[-1], "--url", client.base_url, "--since", since, "--until", until)
    assert ("cannot be compared" in run("coverage", "Nordlys", *wanted, check=True).stderr) is not can_compare


def test_a_day_has_the_hours_that_the_streams_clocks_show(client, told):
    (item,) = coverage(client, told, q="Nordlys", since="2026-03-29", until="2026-03-30", interval="hour")["items"]
    assert [one["start"][11:] for one in item["bins"][1:3]] == ["01:00:00+01:00", "03:00:00+02:00"]
    assert [one["document_count"] for one in item["bins"]] == [0] * 22 + [1]


def test_a_replay_is_counted_up_to_its_last_document(client, told):
    found = coverage(client, told, q="shares")
    assert (found["until"], found["items"][0]["document_count"]) == ("2026-03-29T22:00:01Z", 1)


def test_aliases_and_updates_change_the_outlets(client, stream):
    records = [
        {"id": name, "title": f"Nordlys: {name} asks why", "source": name} for name in ("Post", "Herald", "Echo")
    ]
    client.post(f"{stream}/documents/batch", json=records).raise_for_status()
    assert coverage(client, stream, q="Nordlys")["items"][0]["source_count"] == 3
    client.put(stream, json={"source_aliases": {"Herald": "Post"}}).raise_for_status()
    client.post(f"{stream}/documents?replace=true", json=records[2] | {"source": "Herald"}).raise_for_status()
    (item,) = coverage(client, stream, q="Nordlys")["items"]
    assert (item["source_count"], item["sources"]) == (
        1,
        [{"source": "Herald", "document_count": 3, "pickup_count": 0}],
    )


def test_an_empty_period_or_stream_gives_zeros(client, told, stream):
    client.put(stream, json={}).raise_for_status()
    for path, period in ((told, {"until": "2020-01-01"}), (told, {"since": "2999-01-01"}), (stream, {})):
        (item,) = coverage(client, path, q="Nordlys", **period)["items"]
        assert (counts(item), counts(item["previous"]), item["sources"], item["topics"]) == ([0] * 5, [0] * 5, [], [])
        assert {one["document_count"] for one in item["bins"]} == {0}


@pytest.mark.parametrize(
    ("query", "detail"),
    [
        ("", "q: "),
        ("q=a&" * 11, "q: List should have at most 10"),
        ("q=ferry&q=%3F", "q: number 2 has no word"),
        ("q=a&interval=month", "interval: "),
        (
            "q=a&interval=hour&since=2026-01-01T00:00&until=2026-02-11T16:01",
            "interval: the period has over 1,000 hours",
        ),
        ("q=a&since=0001-02-01&until=9999-01-01", "interval: the period has over 1,000 days"),
        ("q=a&since=2026-03-02&until=2026-03-02", "until: must be later"),
        ("q=a&since=0001-01-05&until=0001-02-01", "since: this period and the one before"),
        ("q=a&until=9999-12-31T23:00", "since: this period and the one before"),
    ],
)
def test_bad_parameters_are_refused(client, told, query, detail):
    answer = client.get(f"{told}/coverage?{query}")
    assert (answer.status_code, answer.json()["detail"][: len(detail)]) == (422, detail)


def test_the_most_queries_and_bins_are_allowed(client, told):
    period = {"since": "2026-01-01T00:00", "until": "2026-02-11T16:00", "interval": "hour"}
    assert [len(item["bins"]) for item in coverage(client, told, q=["a"] * 10, **period)["items"]] == [1000] * 10


def test_the_client_and_the_command_give_the_same(client, told):
    name, url = told.rpartition("/")[2], str(client.base_url)
    items = coverage(client, told, q=["Nordlys", "Halvorsen"], interval="week", **WEEK)["items"]
    options = ["--stream", name, "--url", url, "--interval", "week", "--since", WEEK["since"], "--until", WEEK["until"]]
    assert json_lines(run("coverage", "Nordlys", "Halvorsen", *options).stdout) == items
    with Client(name, url=url) as desk:
        assert [(item.query, item.share) for item in desk.coverage("Nordlys").items] == [("Nordlys", 1)]
