"""Watches, as a user of the API meets them."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from xml.etree import ElementTree

import httpx
import pytest

from tests.api.test_atom import ATOM, entries, texts
from tests.support.alerts import told_topics
from tests.support.servers import ApiProcess, wait_until
from tests.support.wire import all_items, frames, invented_records, tangled_records
from topicwire.domain.digests import erased_id, id_digest

FERRY = "Ferry runs aground off Skarvik"
BAKERS = "Bakers strike over flour prices in Lindau"
ENDINGS = ["in fog", "officials say", "at dawn", "on Monday", "police confirm", "again", "overnight", "witnesses say"]


class Desk:
    def __init__(self, client, stream):
        self.client, self.stream, self.count = client, stream, 0

    def send(self, method, path, body=None):
        answer = self.client.request(method, self.stream + path, json=body).raise_for_status()
        return answer.content and answer.json()

    def watch(self, query, **fields):
        return self.send("POST", "/watches", {"query": query, **fields})["id"]

    def post(self, id, story, text="", source="Courier", **fields):
        """Returns the topic's id. No two titles are the same."""
        self.count += 1
        title = f"{story}, {ENDINGS[self.count % len(ENDINGS)]}"
        return self.send("POST", "/documents", {"id": id, "title": title, "text": text, "source": source} | fields)[
            "topic_id"
        ]

    def events(self, watch):
        return [event["data"] for event in all_items(self.client, f"{self.stream}/events", watch=watch)]

    def alerts(self, watch):
        return [(data["topic_id"], data["document"]["id"]) for data in self.events(watch)]


@pytest.fixture
def desk(client, stream):
    return Desk(client, stream)


def test_a_watch_is_saved_listed_changed_and_deleted(client, stream, desk):
    answer = client.post(f"{stream}/watches", json={"query": "nordlys"})
    first = answer.json()
    assert (answer.status_code, answer.headers["location"]) == (201, f"{stream}/watches/{first['id']}")
    assert (first["name"], first["min_sources"], first["every"]) == ("nordlys", 1, "topic")
    others = [desk.watch(f"word{number}") for number in range(3)]
    assert [watch["id"] for watch in all_items(client, f"{stream}/watches", limit=3)] == [first["id"], *others]
    changes = {"name": 'Ships & "boats" ⛴', "min_sources": 3}
    assert desk.send("PATCH", f"/watches/{first['id']}", changes) == first | changes
    assert desk.send("GET", f"/watches/{first['id']}") == first | changes
    desk.send("DELETE", f"/watches/{first['id']}")
    paths = [f"{path}?watch=" for path in ("events", "events/live", "topics.atom", "briefing")]
    assert {client.get(f"{stream}/{path}{first['id']}").status_code for path in ["watches/", *paths]} == {404}
    assert client.get(f"{stream}/watches?page=2").status_code == 422


def test_a_watch_without_a_name_of_its_own_is_called_by_its_current_query(desk):
    unnamed, named = desk.send("POST", "/watches", {"query": "bakery"})["id"], desk.watch("bakery", name="Client")
    names = [desk.send("PATCH", f"/watches/{id}", {"query": "brewery"})["name"] for id in (unnamed, named)]
    assert names == ["brewery", "Client"]
    assert desk.send("PATCH", f"/watches/{unnamed}", {"query": "cider", "name": "Drinks"})["name"] == "Drinks"


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        *(({"query": query}, "query") for query in ("", "?!", "-merger", "NOT (a b)", "oil OR -palm", "x" * 1001, 7)),
        ({"min_sources": 0}, "min_sources"),
        ({"every": "day"}, "every"),
        ({"name": " "}, "name"),
        ({"q": "oil"}, "q"),
    ],
)
def test_bad_fields_are_refused(client, stream, desk, fields, field):
    id = desk.watch("oil")
    answers = (
        client.post(f"{stream}/watches", json={"query": "oil"} | fields),
        client.patch(f"{stream}/watches/{id}", json=fields),
    )
    assert [(answer.status_code, answer.json()["field"]) for answer in answers] == [(422, field)] * 2
    assert [watch["query"] for watch in all_items(client, f"{stream}/watches")] == ["oil"]


def test_a_story_is_told_once_it_has_both_a_match_and_its_sources(desk):
    at_once, confirmed, late = (
        desk.watch("nordlys", name="Line"),
        desk.watch("nordlys", min_sources=2),
        desk.watch("tugs"),
    )
    ferry = desk.post("a", FERRY, "<p>The owner is Nordlys.</p>", url="https://courier.example/a")
    (event,) = desk.events(at_once)
    assert (event["watch_name"], event["snippet"], event["topic_id"]) == ("Line", "The owner is Nordlys.", ferry)
    assert event["label"].startswith(FERRY)
    assert (event["document"]["url"], "text" in event["document"]) == ("https://courier.example/a", False)
    desk.post("b", FERRY, "Nordlys apologised.")
    assert desk.alerts(confirmed) == []
    desk.post("c", FERRY, source="Herald")
    desk.post("d", FERRY, "Nordlys sent a tug.", source="Post")
    assert desk.alerts(at_once) == [(ferry, "a")]
    assert desk.alerts(confirmed) in ([(ferry, "a")], [(ferry, "b")])
    assert desk.alerts(late) == [(ferry, "d")]


def test_an_update_can_bring_a_match_or_withdraw_one_that_waits(desk):
    brought, withdrawn, erased = (
        desk.watch("nordlys"),
        desk.watch("tugs", min_sources=2),
        desk.watch("reef", min_sources=2),
    )
    ferry = desk.post("a", FERRY, "Tugs are coming.")
    desk.post("b", FERRY, "It hit a reef.")
    desk.send("DELETE", "/documents/b")
    for text in ("It is owned by Nordlys.", "Nordlys owns it."):
        desk.post("a", FERRY, text)
    desk.post("c", FERRY, source="Herald")
    assert [desk.alerts(watch) for watch in (brought, withdrawn, erased)] == [[(ferry, "a")], [], []]


def test_merges_and_splits_inherit_what_was_told_and_what_waits(desk):
    told, waiting = desk.watch("nordlys"), desk.watch("nordlys", min_sources=2)
    ferry, bakers = desk.post("a", FERRY, "Nordlys owns it."), desk.post("b", BAKERS, source="Herald")
    desk.post("c", BAKERS, source="Herald")
    assert desk.send("POST", f"/topics/{ferry}/merge", {"topic_id": bakers})["id"] == bakers
    desk.post("b", BAKERS, "Nordlys has no bread.", source="Herald")
    part = desk.send("POST", f"/topics/{bakers}/split", {"document_ids": ["a"]})["new_topic"]["id"]
    assert desk.post("d", FERRY, "Nordlys apologised.", source="Post") == part
    assert (desk.alerts(told), desk.alerts(waiting)) == ([(ferry, "a")], [(bakers, "a")])


def test_every_document_but_copies_is_told_once(desk):
    text = " ".join(f"Nordlys says that deck {word} of the ferry near Skarvik harbour is dry." for word in ENDINGS)
    each, second = desk.watch("nordlys", every="document"), desk.watch("nordlys", every="document", min_sources=2)
    ferry = desk.post("a", FERRY, text, title=FERRY)
    desk.post("copy", FERRY, text, source="Herald", title=FERRY)
    desk.post("a", FERRY, text + " More follows.", title=FERRY)
    desk.post("b", FERRY, "Nordlys sent a tug.")
    assert (desk.alerts(each), desk.alerts(second)) == ([(ferry, "a"), (ferry, "b")], [])
    desk.post("c", FERRY, source="Post")
    assert sorted(desk.alerts(second)) == desk.alerts(each)


def test_a_lower_min_sources_raises_the_matches_that_waited(desk):
    watch = desk.watch("nordlys", min_sources=3)
    ferry = desk.post("a", FERRY, "Nordlys owns it.")
    for fewest, alerts in [(2, []), (1, [(ferry, "a")]), (1, [(ferry, "a")])]:
        desk.send("PATCH", f"/watches/{watch}", {"min_sources": fewest})
        assert desk.alerts(watch) == alerts


def test_a_copy_is_told_if_it_is_the_first_that_matches(client, stream, desk):
    text = " ".join(f"The owner says that deck {word} of the ferry near Skarvik harbour is dry." for word in ENDINGS)
    company, outlet = (
        desk.watch("nordlys", every="document", match="mention"),
        desk.watch("source:herald", every="document"),
    )
    ferry = desk.post("a", FERRY, text, title=FERRY)
    for id, source, added in [("b", "Herald", ""), ("c", "Post", " Nordlys owns it."), ("d", "Sun", " Nordlys too.")]:
        desk.post(id, FERRY, text + added, source=source, title=FERRY)
        assert desk.send("GET", f"/documents/{id}")["duplicate_of"] == "a"
    assert (desk.alerts(company), desk.alerts(outlet)) == ([(ferry, "c")], [(ferry, "b")])
    preview = desk.send("GET", "/watches/preview?query=nordlys&every=document&match=mention")
    assert [one["id"] for one in preview["items"]] == ["c"]


def test_fields_match_and_a_named_topic_is_followed_through_a_merge(desk):
    ferry, bakers = desk.post("a", FERRY), desk.post("b", BAKERS)
    desk.post("c", BAKERS)
    story, fields = desk.watch(f"topic:{ferry}", every="document"), desk.watch("source:herald metadata.desk:food")
    desk.post("d", FERRY, source="Herald")
    desk.post("e", BAKERS, source="Herald", metadata={"desk": "Food"})
    desk.post("f", BAKERS)
    desk.send("POST", f"/topics/{ferry}/merge", {"topic_id": bakers})
    desk.post("g", BAKERS)
    assert (desk.alerts(story), desk.alerts(fields)) == ([(ferry, "d"), (bakers, "g")], [(bakers, "e")])


def test_a_changed_watch_repeats_nothing_and_drops_what_only_its_old_query_matched(desk):
    changed, lowered = desk.watch("tugs", min_sources=2), desk.watch("tugs", min_sources=9)
    ferry = desk.post("a", FERRY, "Tugs are coming.")
    desk.send("PATCH", f"/watches/{changed}", {"query": "nordlys"})
    desk.send("PATCH", f"/watches/{lowered}", {"min_sources": 2})
    desk.post("b", FERRY, source="Herald")
    assert (desk.alerts(changed), desk.alerts(lowered)) == ([], [(ferry, "a")])
    desk.post("c", FERRY, "Nordlys owns it.")
    desk.send("PATCH", f"/watches/{changed}", {"query": "ferry"})
    desk.post("d", FERRY)
    assert desk.alerts(changed) == [(ferry, "c")]


def test_an_alert_outlives_its_watch_but_not_its_documents_words(client, stream, desk):
    watch = desk.watch("nordlys")
    desk.post("a", FERRY, "Nordlys owns it.")
    desk.send("DELETE", f"/watches/{watch}")
    (event,) = all_items(client, f"{stream}/events", types="watch.matched")
    assert (event["data"]["watch_name"], event["data"]["snippet"]) == (None, "Nordlys owns it.")
    desk.send("DELETE", "/documents/a")
    (event,) = all_items(client, f"{stream}/events", types="watch.matched")
    assert [event["data"][name] for name in ("document", "snippet", "label")] == [
        {"id": erased_id(id_digest("a"))},
        "",
        "",
    ]


def test_live_events_and_atom_follow_one_watch(client, stream, desk):
    ships, _ = desk.watch("nordlys", name="Ships"), desk.watch("flour")
    with client.stream("GET", f"{stream}/events/live", params={"watch": ships}) as live:
        desk.post("a", BAKERS)
        desk.post("b", FERRY)
        desk.post("c", FERRY, "Nordlys <XON> owns it.", url="https://courier.example/c")
        event = next(frame["data"] for frame in frames(live) if "data" in frame)
    assert (event["type"], event["data"]["snippet"]) == ("watch.matched", "Nordlys <XON> owns it.")
    feed = ElementTree.fromstring(client.get(f"{stream}/topics.atom", params={"watch": ships}).content)
    (entry,) = feed.findall("entry", ATOM)
    assert feed.findtext("title", namespaces=ATOM) == "topicwire: Ships"
    assert entry.find("link", ATOM).get("href") == "https://courier.example/c"
    assert "Nordlys &lt;XON&gt; owns it." in texts([entry], "content")[0]
    assert [len(entries(client, stream, **wanted)) for wanted in ({}, {"min_sources": 1}, {"min_sources": 2})] == [
        0,
        2,
        0,
    ]


def test_document_added_keeps_counts_current_and_reaches_only_those_who_name_it(client, stream, desk):
    ferry = desk.post("a", FERRY)
    desk.post("b", FERRY, source="Herald", title=f"{FERRY} today")
    desk.post("b", FERRY, source="Herald", title=f"{FERRY} today")
    added = [event["data"] for event in all_items(client, f"{stream}/events", types="document.added")]
    assert [
        (one["topic_id"], one["document"]["source"], one["document_count"], one["source_count"]) for one in added
    ] == [
        (ferry, "Courier", 1, 1),
        (ferry, "Herald", 2, 2),
    ]
    assert [event["type"] for event in all_items(client, f"{stream}/events")] == ["topic.created", "topic.confirmed"]


def test_a_preview_shows_last_weeks_alerts_and_saves_nothing(client, stream, desk):
    desk.post("old", "Comet outshines Venus", "Nordlys too.", published_at="2020-01-01T00:00Z")
    for id, story, source in (("a", FERRY, "Courier"), ("b", FERRY, "Herald"), ("c", BAKERS, "Courier")):
        desk.post(id, story, f"Nordlys {id}.", source=source)

    def preview(**wanted):
        found = client.get(f"{stream}/watches/preview", params={"query": "nordlys"} | wanted).json()
        assert found["is_complete"]
        return found["total"], [item["title"].partition(",")[0] for item in found["items"]]

    assert (preview(), preview(limit=1), preview(min_sources=2)) == ((2, [BAKERS, FERRY]), (2, [BAKERS]), (1, [FERRY]))
    assert preview(every="document", min_sources=2) == (2, [FERRY, FERRY])
    assert (preview(since="2019-01-01")[0], all_items(client, f"{stream}/watches")) == (3, [])


def test_through_nights_and_a_kill_each_story_that_a_search_finds_is_told_once(client, redis_url, stream):
    records = [*invented_records(300), *({**r, "id": f"t{r['id']}"} for r in tangled_records(300, seed=1))]
    records.sort(key=lambda record: record["published_at"])
    words = sorted({word for record in records for word in record["title"].split()})
    chance, desk = random.Random(0), Desk(client, stream)
    queries = [" OR ".join(chance.sample(words, 25)) for _ in range(6)]
    watches = {
        desk.watch(query, min_sources=1 + place % 3): (query, 1 + place % 3) for place, query in enumerate(queries)
    }
    with ApiProcess(redis_url) as doomed, ThreadPoolExecutor() as pool:
        posting = pool.submit(doomed.client.post, f"{stream}/documents/batch", json=records)
        wait_until(lambda: client.get(stream).json()["document_count"] > 0)
        doomed.kill()
        with suppress(httpx.TransportError):
            posting.result()
    assert client.get(stream).json()["document_count"] < len(records)
    desk.send("POST", "/documents/batch", records)
    events = all_items(client, f"{stream}/events", limit=1000)
    for watch, (query, min_sources) in watches.items():
        found = all_items(client, f"{stream}/search/topics", q=query, limit=1000)
        stories = {topic["id"] for topic in found if topic["source_count"] >= min_sources}
        told, twice = told_topics(events, watch)
        assert stories and stories <= told and not twice
        matching = {document["id"] for document in all_items(client, f"{stream}/search", q=query, limit=1000)}
        assert {id for _, id in desk.alerts(watch)} <= matching
