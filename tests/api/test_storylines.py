"""Storylines through HTTP. Editors make them here, of stories that have nothing in common."""

from xml.etree.ElementTree import fromstring

import pytest

from tests.support.wire import all_items, exported

STORIES = {
    "ferry": [
        "Ferry runs aground off Skarvik",
        "Skarvik ferry aground, passengers safe",
        "Skarvik ferry still aground",
    ],
    "bakers": ["Bakers strike in Lindau", "Lindau bakers strike enters second day"],
    "comet": ["Comet outshines Venus tonight"],
    "chess": ["Chess final ends drawn"],
}
ATOM = "{http://www.w3.org/2005/Atom}"


def post(client, stream, story, number, title=None):
    hour = list(STORIES).index(story) * 4 + number
    record = {"id": f"{story}{number}", "title": title or STORIES[story][number], "source": f"outlet {number}"}
    return client.post(f"{stream}/documents", json=record | {"published_at": f"2026-03-02T{hour:02}:00:00Z"}).json()


@pytest.fixture
def ids(client, stream):
    answers = {story: [post(client, stream, story, n) for n in range(len(titles))] for story, titles in STORIES.items()}
    return {story: its[0]["topic_id"] for story, its in answers.items()}


def move(client, stream, topic_id, storyline_id):
    answer = client.post(f"{stream}/topics/{topic_id}/move", json={"storyline_id": storyline_id})
    return answer.raise_for_status().json()["storyline_id"]


def listed(client, stream, **parameters):
    return [storyline["id"] for storyline in all_items(client, f"{stream}/storylines", limit=1, **parameters)]


def test_a_lone_topic_has_a_storyline_that_no_list_shows(client, stream, ids):
    storyline, topic = (client.get(f"{stream}/{kind}/{ids['ferry']}").json() for kind in ("storylines", "topics"))
    for field in ("id", "headline", "document_count", "source_count", "first_seen", "last_seen", "trend", "status"):
        assert storyline[field] == topic[field]
    assert storyline["topics"] == [topic | {"summary": None}]
    assert listed(client, stream) == []


def test_a_move_makes_a_storyline_and_may_be_sent_again(client, stream, ids):
    for _ in range(2):
        assert move(client, stream, ids["ferry"], ids["bakers"]) == ids["bakers"]
    storyline = client.get(f"{stream}/storylines/{ids['ferry']}").json()
    assert [topic["id"] for topic in storyline["topics"]] == [ids["ferry"], ids["bakers"]]
    assert (storyline["id"], storyline["document_count"], storyline["source_count"]) == (ids["bakers"], 5, 3)
    assert (storyline["first_seen"], storyline["last_seen"]) == ("2026-03-02T00:00:00Z", "2026-03-02T05:00:00Z")
    assert storyline["headline"] in STORIES["ferry"]
    assert all_items(client, f"{stream}/storylines") == [
        storyline | {"topics": None, "trend": pytest.approx(storyline["trend"])}
    ]
    document = client.get(f"{stream}/documents/ferry0").json()
    assert (document["storyline_id"], document["current_storyline_id"]) == (ids["ferry"], ids["bakers"])
    (event,) = all_items(client, f"{stream}/events", types="storyline.changed")
    assert event["data"] == {"storyline_id": ids["bakers"], "topic_ids": [ids["ferry"]], "merged_ids": [ids["ferry"]]}
    assert event not in all_items(client, f"{stream}/events")


def test_a_topic_leaves_to_stand_alone(client, stream, ids):
    move(client, stream, ids["bakers"], ids["ferry"])
    alone = move(client, stream, ids["ferry"], None)
    assert move(client, stream, ids["ferry"], None) == alone not in ids.values()
    for storyline_id, story in ((alone, "ferry"), (ids["ferry"], "bakers")):
        assert [topic["id"] for topic in client.get(f"{stream}/storylines/{storyline_id}").json()["topics"]] == [
            ids[story]
        ]
    assert listed(client, stream) == []


def test_a_lone_storylines_id_follows_its_topic_when_a_move_is_put_right(client, stream, ids):
    watch = client.post(f"{stream}/watches", json={"query": f"storyline:{ids['bakers']}"}).json()
    former_ids = [ids["bakers"]]
    for target in (ids["ferry"], None, ids["ferry"], ids["comet"], None):
        former_ids.append(now := move(client, stream, ids["bakers"], target))
        for id in set(former_ids) - {ids["ferry"], ids["comet"]}:
            assert client.get(f"{stream}/storylines/{id}").json()["id"] == now
    assert client.get(f"{stream}/storylines/{ids['ferry']}").json()["id"] == ids["ferry"]
    post(client, stream, "ferry", 3, "Skarvik ferry aground for a second night")
    post(client, stream, "bakers", 2, "Lindau bakers strike goes on")
    alerts = all_items(client, f"{stream}/events", watch=watch["id"])
    assert [alert["data"]["document"]["id"] for alert in alerts] == ["bakers2"]


def test_lists_take_the_parameters_of_topics(client, stream, ids):
    large, late = move(client, stream, ids["bakers"], ids["ferry"]), move(client, stream, ids["chess"], ids["comet"])
    assert listed(client, stream, sort="size") == listed(client, stream, sort="recent")[::-1] == [large, late]
    for parameters in ({"q": "skarvik"}, {"q": "lindau"}, {"min_sources": 2}, {"until": "2026-03-02T06:00"}):
        assert listed(client, stream, **parameters) == [large]
    assert listed(client, stream, since="2026-03-02T06:00") == [late]
    assert listed(client, stream, status="archived") == []


def test_a_confirmation_and_its_atom_entry_say_that_it_follows_up(client, stream, ids):
    move(client, stream, ids["comet"], ids["ferry"])
    assert post(client, stream, "comet", 1, "Comet outshines Venus")["storyline_id"] == ids["ferry"]
    confirmed = [event["data"] for event in all_items(client, f"{stream}/events", types="topic.confirmed")]
    assert [(one["storyline_id"], one["is_follow_up"]) for one in confirmed] == [
        (ids["ferry"], False),
        (ids["bakers"], False),
        (ids["ferry"], True),
    ]
    entries = fromstring(client.get(f"{stream}/topics.atom").content).findall(f"{ATOM}entry")
    terms = [entry.find(f"{ATOM}category[@scheme='urn:topicwire:storyline']").get("term") for entry in entries]
    assert terms == [ids["ferry"], ids["bakers"], ids["ferry"]]
    follow_up, *others = (entry.findtext(f"{ATOM}content") for entry in entries)
    assert f"Follows up: {client.get(f'{stream}/topics/{terms[0]}').json()['headline']} (2026-03-02)" in follow_up
    assert not any("Follows up" in content for content in others)


def test_queries_name_a_storyline_by_any_of_its_ids(client, stream, ids):
    query = f"storyline:{ids['bakers']}"
    watch = client.post(f"{stream}/watches", json={"query": query, "every": "document"}).json()
    client.post(f"{stream}/topics/{ids['chess']}/merge", json={"topic_id": ids["ferry"]}).raise_for_status()
    move(client, stream, ids["bakers"], ids["chess"])
    post(client, stream, "ferry", 3, "Ferry aground off Skarvik for hours")
    post(client, stream, "comet", 1, "Comet outshines Venus")
    wanted = {one["id"] for one in exported(client, stream) if one["current_storyline_id"] == ids["ferry"]}
    found = all_items(client, f"{stream}/search", q=query)
    assert {(one["id"], one["current_storyline_id"]) for one in found} == {(id, ids["ferry"]) for id in wanted}
    assert len(wanted) == len(client.get(f"{stream}/export", params={"q": query}).content.splitlines()) == 7
    assert {one["id"] for one in all_items(client, f"{stream}/search", q=f"-{query} comet")} == {"comet0", "comet1"}
    briefing = client.get(f"{stream}/briefing", params={"q": query}).json()
    (item,) = briefing["items"]
    assert [one["id"] for one in (item, *item["developments"])] == [ids["ferry"], ids["bakers"]]
    alerts = all_items(client, f"{stream}/events", watch=watch["id"])
    assert [alert["data"]["document"]["id"] for alert in alerts] == ["ferry3"]
    assert all_items(client, f"{stream}/search", q="storyline:unknown") == []


def test_refusals(client, stream, ids):
    path = f"{stream}/topics/{ids['ferry']}/move"
    for body in ({}, {"storyline_id": 7}, {"storyline_id": None, "more": 1}):
        assert client.post(path, json=body).status_code == 422
    for unknown in ("unknown", "", "a/b"):
        assert client.post(path, json={"storyline_id": unknown}).status_code == 404
    assert client.post(f"{stream}/topics/unknown/move", json={"storyline_id": None}).status_code == 404
    for missing in (f"{stream}/storylines/unknown", "/v1/streams/never-made/storylines"):
        assert client.get(missing).status_code == 404
    assert client.get(f"{stream}/storylines", params={"colour": "red"}).status_code == 422
    problem = client.put(stream, json={"granularity": "broad"}).json()
    assert problem["field"] == "granularity" and "storylines" in problem["detail"]
