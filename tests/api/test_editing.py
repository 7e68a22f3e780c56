"""Editors' corrections, jobs, bursts and the export, through HTTP."""

from unittest.mock import ANY

import pytest

from tests.support.servers import wait_until
from tests.support.wire import START, all_items, exported, invented_records, rebuilt_topics, stream_name

FERRY = [
    "Ferry runs aground off Skarvik",
    "Skarvik ferry aground, passengers safe",
    "Tugs reach ferry aground off Skarvik",
    "Skarvik ferry still aground as tugs wait",
]
BAKERS = ["Bakers strike in Lindau", "Lindau bakers strike enters second day"]


@pytest.fixture
def answers(client, stream):
    records = [
        {"id": f"d{n}", "title": title, "source": f"outlet {n}", "published_at": f"2026-03-02T0{n}:00:00Z"}
        for n, title in enumerate(FERRY + BAKERS)
    ]
    return client.post(f"{stream}/documents/batch", json=records).json()["items"]


def current(client, stream):
    return {document["id"]: document["current_topic_id"] for document in exported(client, stream)}


def recluster(client, stream):
    accepted = client.post(f"{stream}/recluster")
    assert (accepted.status_code, accepted.json()["status"]) == (202, "queued")
    return wait_until(lambda: (job := client.get(accepted.headers["location"]).json())["finished_at"] and job)


def test_a_job_is_followed_to_its_end_and_announced(client, stream, answers):
    job = recluster(client, stream)
    assert (job["status"], job["progress"], job["error"]) == ("succeeded", 1, None)
    assert job["created_at"] <= job["started_at"] <= job["finished_at"]
    assert client.delete(f"{stream}/jobs/{job['id']}").json() == job
    (event,) = all_items(client, f"{stream}/events", types="recluster.finished")
    assert event["data"] == {"job_id": job["id"], "status": "succeeded"}


def test_a_merge_keeps_the_larger_id_and_may_be_sent_again(client, stream, answers):
    ferry, bakers = answers[0]["topic_id"], answers[-1]["topic_id"]
    for _ in range(2):
        merged = client.post(f"{stream}/topics/{bakers}/merge", json={"topic_id": ferry}).json()
        assert (merged["id"], merged["document_count"], merged["source_count"]) == (ferry, 6, 6)
    recluster(client, stream)
    assert client.get(f"{stream}/topics/{bakers}").json()["merged_into"] == ferry
    assert set(current(client, stream).values()) == {ferry}
    assert len(all_items(client, f"{stream}/events", types="topic.merged")) == 1


def test_a_split_stays_and_confirms_nothing_again(client, stream, answers):
    ferry = answers[0]["topic_id"]
    parts = client.post(f"{stream}/topics/{ferry}/split", json={"document_ids": ["d2", "d3"]}).json()
    assert (parts["topic"]["id"], parts["new_topic"]["document_count"]) == (ferry, 2)
    recluster(client, stream)
    events = all_items(client, f"{stream}/events")
    assert current(client, stream) == rebuilt_topics(answers, events)
    assert current(client, stream)["d3"] == parts["new_topic"]["id"]
    confirmed = [event["data"] for event in events if event["type"] == "topic.confirmed"]
    assert [(data["headline"], data["source_count"]) for data in confirmed] == [(FERRY[0], 2), (BAKERS[0], 2)]


@pytest.mark.parametrize(
    ("action", "body", "status", "code", "field"),
    [
        ("merge", {"topic_id": "nowhere"}, 404, "not_found", None),
        ("merge", {}, 422, "invalid_body", "topic_id"),
        ("merge", [], 422, "invalid_body", None),
        ("split", {"document_ids": []}, 422, "invalid_body", "document_ids"),
        ("split", {"document_ids": ["d5"]}, 409, "cannot_correct", None),
        ("split", {"document_ids": ["d0", "d1", "d2", "d3"]}, 409, "cannot_correct", None),
    ],
)
def test_a_bad_correction_changes_nothing(client, stream, answers, action, body, status, code, field):
    problem = client.post(f"{stream}/topics/{answers[0]['topic_id']}/{action}", json=body).json()
    assert (problem["status"], problem["code"], problem["field"]) == (status, code, field)
    assert current(client, stream) == rebuilt_topics(answers, [])


def test_nothing_here_creates_a_stream(client, stream):
    calls = ["POST recluster", "GET jobs/j", "DELETE jobs/j", "GET bursts", "GET export", "DELETE documents/d"]
    for method, path in map(str.split, calls):
        assert client.request(method, f"{stream}/{path}").status_code == 404, path
    assert client.post(f"{stream}/topics/a/merge", json={"topic_id": "b"}).status_code == 404
    assert client.get(stream).status_code == 404


def test_a_deleted_document_leaves_its_topic_and_does_not_come_back(client, stream, answers):
    url = "https://news.example/a?b=c"
    client.post(f"{stream}/documents", json={"url": url, "title": "Comet outshines Venus"})
    assert client.delete(f"{stream}/documents", params={"id": url}).status_code == 204
    assert [client.delete(f"{stream}/documents/d0").status_code for _ in range(2)] == [204, 404]
    assert client.post(f"{stream}/documents", json={"id": "d0", "title": FERRY[0]}).status_code == 410
    records = [{"url": url, "title": "Comet"}, {"title": BAKERS[0], "published_at": "2026-03-02T07:00:00Z"}]
    items = client.post(f"{stream}/documents/batch", json=records).json()
    assert items["items"][0]["error"]["code"] == "document_erased"
    assert [topic["document_count"] for topic in all_items(client, f"{stream}/topics")] == [3, 3]
    assert (client.get(stream).json()["document_count"], client.get(stream).json()["topic_count"]) == (6, 2)


def test_an_export_can_be_posted_again(client, stream):
    records = [record | {"published_at": record["published_at"][:10]} for record in invented_records(150)]
    records += [{"title": "the", "metadata": {"a": [1, "\u2028"]}}]
    answers = client.post(f"{stream}/documents/batch", json=records).json()["items"]
    documents, copy = exported(client, stream), f"/v1/streams/{stream_name()}"
    assert [document["id"] for document in documents] == [answer["id"] for answer in answers]
    assert documents[7] == client.get(f"{stream}/documents/d7").json() | {"cursor": ANY, "id_digest": ANY}
    body = client.get(f"{stream}/export").content
    for target, outcome in ((stream, "unchanged"), (copy, "created")):
        again = client.post(f"{target}/documents/batch", content=body).json()["items"]
        assert again == [answer | {"outcome": outcome} for answer in answers]
    assert exported(client, stream) == documents


def test_bursts_name_the_word_of_the_day(client, stream):
    records = invented_records(192)
    for record in records[-40::2]:
        record["title"] += " Zanzibar"
    client.post(f"{stream}/documents/batch", json=records)
    bursts = all_items(client, f"{stream}/bursts", limit=7)
    assert bursts == client.get(f"{stream}/bursts?limit=1000").json()["items"]
    assert bursts[0]["word"] == "Zanzibar"
    assert bursts[0]["trajectory"][0] == {"date": START.date().isoformat(), "count": 0, "share": 0}
    assert client.get(f"{stream}/bursts?after=x").json()["field"] == "after"


def test_a_title_outlasts_a_night_and_shows_wherever_the_headline_does(client, stream, answers):
    ferry, title = answers[0]["topic_id"], "Our own words"
    topic = client.post(f"{stream}/topics/{ferry}/retitle", json={"title": " Our own\n words "}).json()
    assert (topic["title"], topic["label"], topic["headline"]) == (title, title, title)
    recluster(client, stream)
    for route in ("topics", "search/topics?q=ferry", "topics.atom", "briefing", "briefing?since=2026-03-02T02:30"):
        assert title in client.get(f"{stream}/{route}").text, route
    assert client.post(f"{stream}/storylines/{ferry}/retitle", json={"title": "Ships"}).json()["headline"] == "Ships"
    for body in ({}, {"title": " "}, {"title": "x" * 201}):
        assert client.post(f"{stream}/topics/{ferry}/retitle", json=body).json()["field"] == "title"
    assert client.post(f"{stream}/topics/{ferry}/retitle", json={"title": None}).json()["headline"] in FERRY
