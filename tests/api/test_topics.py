from collections import Counter
from dataclasses import fields

import pytest
from pydantic import TypeAdapter

from tests.support.wire import all_items, invented_records, rebuilt_topics, stream_name
from topicwire.domain.stored_document import ListedDocument
from topicwire.domain.topic import Topic


@pytest.fixture(scope="module")
def filled(client):
    """Twelve days of news, so that some topics are archived."""
    stream = f"/v1/streams/{stream_name()}"
    answers = client.post(f"{stream}/documents/batch", json=invented_records(150, minutes_apart=120)).json()["items"]
    return stream, answers, all_items(client, f"{stream}/topics")


def test_topics_agree_with_assignments(client, filled):
    stream, answers, topics = filled
    homes = rebuilt_topics(answers, all_items(client, f"{stream}/events"))
    assert {topic["id"]: topic["document_count"] for topic in topics} == Counter(homes.values())
    assert client.get(stream).json()["topic_count"] == len(topics)
    assert client.get(f"{stream}/topics/{topics[0]['id']}").json() == topics[0] | {"summary": []}
    TypeAdapter(list[Topic]).validate_python(topics)


@pytest.mark.parametrize(
    ("sort", "field"), [("trending", "trend"), ("recent", "last_seen"), ("size", "document_count")]
)
def test_pages_hold_each_topic_once_in_order(client, filled, sort, field):
    stream, _, topics = filled
    paged = all_items(client, f"{stream}/topics", sort=sort, limit=4)
    assert sorted(topic["id"] for topic in paged) == sorted(topic["id"] for topic in topics)
    assert [topic[field] for topic in paged] == sorted((topic[field] for topic in topics), reverse=True)


@pytest.mark.parametrize(
    ("query", "admits"),
    [
        ({"status": "active"}, lambda topic: topic["status"] == "active"),
        ({"status": "archived,merged"}, lambda topic: topic["status"] == "archived"),
        ({"min_sources": 4}, lambda topic: topic["source_count"] >= 4),
        ({"since": "2026-03-08"}, lambda topic: topic["last_seen"] >= "2026-03-08"),
        ({"until": "2026-03-08T01:00:00+01:00"}, lambda topic: topic["first_seen"] < "2026-03-08"),
    ],
)
def test_filters(client, filled, query, admits):
    stream, _, topics = filled
    expected = [topic for topic in topics if admits(topic)]
    assert 0 < len(expected) < len(topics)
    assert all_items(client, f"{stream}/topics", limit=3, **query) == expected


def test_search_ignores_case_accents_and_word_order(client, stream):
    client.post(f"{stream}/documents/batch", json=[{"title": "Café fire in Lindau"}, {"title": "Ferry runs aground"}])
    assert [t["headline"] for t in all_items(client, f"{stream}/topics", q="LINDAU cafe")] == ["Café fire in Lindau"]
    assert all_items(client, f"{stream}/topics", q="cafe ferry") == []


def test_q_is_a_query_over_whole_documents_and_keeps_the_order_and_the_pages(client, stream):
    texts = {"Ferry runs aground": "Tugs came.", "Comet seen at dawn": "It has a tail.", "Bakers strike": "No tugs."}
    records = [
        {"title": title, "text": text, "published_at": f"2026-03-02T0{hour}:00:00Z"}
        for hour, (title, text) in enumerate(texts.items())
    ]
    client.post(f"{stream}/documents/batch", json=records).raise_for_status()

    def found(q):
        return [
            topic["headline"].split()[0] for topic in all_items(client, f"{stream}/topics", q=q, sort="recent", limit=1)
        ]

    assert found("tug") == ["Bakers", "Ferry"]
    assert found("(tug OR tail) -title:bakers") == ["Comet", "Ferry"]
    assert (found("agro"), found("agro*"), len(found(" "))) == ([], ["Ferry"], 3)
    for route in ("topics", "storylines"):
        assert client.get(f"{stream}/{route}", params={"q": "?!"}).json()["code"] == "invalid_query"


def test_a_topics_documents_come_oldest_first(client, filled):
    stream, answers, topics = filled
    largest = max(topics, key=lambda topic: topic["document_count"])["id"]
    members = all_items(client, f"{stream}/topics/{largest}/documents", limit=2)
    assert [member["id"] for member in members] == [a["id"] for a in answers if a["topic_id"] == largest]
    assert members[0].keys() == {field.name for field in fields(ListedDocument)}


@pytest.mark.parametrize("path", ["/topics/none", "/topics/none/documents"])
def test_an_unknown_topic_is_not_found(client, filled, path):
    assert client.get(filled[0] + path).status_code == 404


def test_a_time_is_read_as_meant_or_refused(client, stream):
    client.post(f"{stream}/documents", json={"title": "Ferry runs aground", "published_at": "2026-03-02T08:15:00Z"})
    for since, count in [("2026-03-02T09:00:00+01:00", 1), ("2026-03-02T09:00:00.5+00:00", 0), ("2026-03-02 09:00", 0)]:
        assert len(client.get(f"{stream}/topics?since={since}").json()["items"]) == count
    assert client.get(f"{stream}/topics?until=20260303").json()["field"] == "until"
    assert client.post(f"{stream}/webhooks/any/replay", json={"since": 2026}).json()["field"] == "since"
