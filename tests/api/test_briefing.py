"""A topic's link, sources and summary, and briefings made of them."""

from datetime import timedelta

import pytest
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from tests.support.command import json_lines, run
from tests.support.wire import START, all_items, stream_name
from topicwire.client import Client

COOKIES = "We use cookies to give you the best experience of our website.\n"
FERRY = {
    "Coastal Courier": (
        "Ferry runs aground off Skarvik",
        "A car ferry with 212 people on board ran aground off Skarvik in thick fog.",
    ),
    "Fjord Herald": (
        "Tugs reach ferry aground off Skarvik",
        "Two tugs from Karsund will try to pull the Skarvik ferry free at high tide.",
    ),
    "The Post": (
        "Captain of ferry aground off Skarvik is questioned",
        "Police have questioned the captain of the ferry aground near Skarvik about a faulty radar.",
    ),
}
COMET = ["Comet Halvorsen outshines Venus", "Comet Halvorsen outshines Venus for a third night"]


def record(id, title, hours, source="Coastal Courier", text="", **fields):
    when, url = (START + timedelta(hours=hours)).isoformat(), f"https://{source.split()[-1].lower()}.example/{id}"
    return {"id": id, "title": title, "text": text, "source": source, "url": url, "published_at": when} | fields


def news():
    return [
        record("comet-0", COMET[0], 0),
        record("chess", "Teenager wins the Karsund chess open", 1),
        record("comet-1", COMET[1], 47, "Star Courier"),
        record(
            "bakers", "Bakers strike over flour prices in Lindau", 48, text="Bakers in Lindau began a strike today."
        ),
        *(
            record(f"ferry-{place}", title, 49 + place, source, COOKIES + text)
            for place, (source, (title, text)) in enumerate(FERRY.items())
        ),
        record("ferry-3", "Ferry aground off Skarvik leaks no oil", 52, "Fjord Herald"),
    ]


def post(client, stream, records):
    answers = client.post(f"{stream}/documents/batch", json=records).raise_for_status().json()["items"]
    return {answer["id"]: answer["topic_id"] for answer in answers}


@pytest.fixture(scope="module")
def told(client):
    """A stream that no test changes, and each document's topic."""
    stream = f"/v1/streams/{stream_name()}"
    return stream, post(client, stream, news())


def briefing(client, stream, **wanted):
    return client.get(f"{stream}/briefing", params=wanted).raise_for_status()


def test_a_topic_has_its_link_first_report_sources_and_summary(client, told):
    stream, topics = told
    topic = client.get(f"{stream}/topics/{topics['ferry-0']}").json()
    assert {one["title"]: one["url"] for one in news()}[topic["headline"]] == topic["url"]
    first = {name: news()[4][name] for name in ("id", "title", "source", "url")}
    assert topic["first_document"] == first | {"published_at": "2026-03-04T01:00:00Z"}
    assert [tuple(one.values()) for one in topic["sources"]] == [
        ("Fjord Herald", 2),
        ("Coastal Courier", 1),
        ("The Post", 1),
    ]
    assert {(one["source"], one["text"], one["document_id"]) for one in topic["summary"]} == {
        (source, text, f"ferry-{place}") for place, (source, (_, text)) in enumerate(FERRY.items())
    }
    assert all_items(client, f"{stream}/topics", sort="size")[0] == topic | {"summary": None}
    assert all_items(client, f"{stream}/search/topics", q="radar") == [topic | {"summary": None, "matches": 1}]


def test_they_follow_aliases_splits_and_erasure(client, stream):
    path = f"{stream}/topics/{post(client, stream, news())['ferry-0']}"
    client.put(stream, json={"source_aliases": {"The Post": "Fjord Herald"}}).raise_for_status()
    assert client.get(path).json()["sources"][0] == {"source": "Fjord Herald", "count": 3}
    part = client.post(f"{path}/split", json={"document_ids": ["ferry-2"]}).json()["new_topic"]
    assert (part["sources"], part["url"]) == ([{"source": "The Post", "count": 1}], "https://post.example/ferry-2")
    client.delete(f"{stream}/documents/ferry-0").raise_for_status()
    answer = client.get(path)
    assert answer.json()["first_document"]["id"] == "ferry-1"
    assert [word for word in ("Courier", "ferry-0", "212", "Post") if word in answer.text] == []


def test_a_topic_that_the_detector_has_forgotten_loses_an_erased_source_too(client, stream):
    path = f"{stream}/topics/{post(client, stream, news())['ferry-0']}"
    post(client, stream, [record(f"later-{day}", f"Weather mild {day}", 24 * day) for day in range(10, 400, 10)])
    assert client.post(f"{path}/split", json={"document_ids": ["ferry-2"]}).status_code == 409
    client.delete(f"{stream}/documents/ferry-0").raise_for_status()
    post(client, stream, [news()[6] | {"source": "The Gazette"}])
    topic = client.get(path).json()
    assert [tuple(one.values()) for one in topic["sources"]] == [("Fjord Herald", 2), ("The Gazette", 1)]
    assert {one["title"]: one["url"] for one in news()[5:]}[topic["headline"]] == topic["url"]


def test_the_last_days_stories_come_most_reported_first_and_new_apart_from_continuing(client, told):
    stream, topics = told
    found = briefing(client, stream).json()
    counts = [
        (one["id"], one["is_new"], one["period_document_count"], one["period_source_count"]) for one in found["items"]
    ]
    assert counts == [(topics["ferry-0"], True, 4, 3), (topics["comet-0"], False, 1, 1), (topics["bakers"], True, 1, 1)]
    assert (found["items"][1]["headline"], found["items"][1]["url"]) == (COMET[1], "https://courier.example/comet-1")
    assert (briefing(client, stream, limit=1).json()["total"], found["until"]) == (3, "2026-03-04T04:00:00Z")
    earlier = briefing(client, stream, until="2026-03-03").json()["items"]
    assert [(one["headline"], one["is_new"]) for one in earlier] == [(COMET[0], True), (news()[1]["title"], True)]
    text = briefing(client, stream, format="markdown").text
    order = [
        "## New",
        "4 articles from 3 sources; first in Coastal Courier",
        "Bakers",
        "## Continuing",
        "2 in all since 2 Mar",
    ]
    assert sorted(order, key=text.index) == order
    assert "No stories." in briefing(client, stream, since="2030-01-01", format="html").text


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_one_sources_titles_are_told_apart(client, stream, format):
    titles = [f"Ferry runs aground off Skarvik, {ending}" for ending in ("crew safe", "tugs sent", "port shut")]
    client.post(f"{stream}/documents/batch", json=[{"title": title, "source": "Courier"} for title in titles])
    others = client.get(f"{stream}/briefing", params={"format": format}).text.partition("Also:")[2]
    assert [part.count("Ferry") for part in others.split("·")] == [1, 1]


def test_a_briefing_for_a_query_or_a_watch_shows_the_match(client, stream):
    topics = post(client, stream, news())
    watch = client.post(f"{stream}/watches", json={"name": "Risk", "query": "radar OR flour", "min_sources": 2}).json()
    found = briefing(client, stream, q=watch["query"], match="mention").json()["items"]
    assert {one["id"]: one["match"]["id"] for one in found} == {topics[id]: id for id in ("bakers", "ferry-2")}
    found = briefing(client, stream, watch=watch["id"], match="mention").json()
    assert (found["subject"], [one["id"] for one in found["items"]]) == ("Risk", [topics["ferry-2"]])


@pytest.mark.parametrize(
    "query",
    [
        *("page=2", "format=pdf", "q=%3F", "q=a&watch=b", "since=2026-03-03&until=2026-03-02", "until=0001-01-01"),
        *("watch=", "watch=a&" * 21, "exclude=a&" * 101, "title=" + "a" * 201, "match=all"),
    ],
    ids=lambda query: query[:20],
)
def test_bad_parameters_are_refused(client, told, query):
    assert client.get(f"{told[0]}/briefing?{query}").status_code == 422


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_articles_text_stays_text(client, stream, format):
    title = "# Ferry *aground* [off](javascript:x) `Skarvik` <XON> \\ ![a](b) _now_ #"
    text = "+ Ferry (a <script> tag) is **aground** off Skarvik &amp;lt; today."
    links = {"a": 'https://a.example/"><img/src=x>)[', "b": "javascript:alert(1)"}
    post(client, stream, [record(id, f"{title} {id}", 0, f"<i>{id}*", text, url=url) for id, url in links.items()])
    written = briefing(client, stream, format=format, q="ferry OR <u>*x*").text
    page = LexborHTMLParser(written if format == "html" else MarkdownIt().render(written))
    assert {node.tag for node in page.css("body *")} <= {"div", "h1", "h2", "h3", "p", "a", "blockquote"}
    assert {node.attributes["href"] for node in page.css("a")} == {"https://a.example/%22%3E%3Cimg/src=x%3E%29%5B"}
    assert page.css_first("h3").text().startswith(title)
    assert "+ Ferry (a <script> tag) is **aground** off Skarvik &lt; today. — <i>" in " ".join(page.text().split())


def test_the_client_and_the_commands_reach_watches_and_briefings(client, stream):
    name, url = stream.rpartition("/")[2], str(client.base_url)
    options = ["--stream", name, "--url", url]
    (added,) = json_lines(run("watches", "add", "radar", "--name", "Risk", "--match", "mention", *options).stdout)
    with Client(name, url=url) as desk, desk.subscribe(watch=added["id"]) as alerts:
        other = desk.watches.add("flour", every="document")
        desk.post_many(news())
        assert next(alerts).data["document"]["id"] == "ferry-2"
        assert desk.watches.change(other.id, name="Bread") == desk.watches.get(other.id) == list(desk.watches)[1]
        assert [found.id for found in desk.watches.preview("flour").items] == ["bakers"]
        desk.watches.delete(other.id)
        assert [watch.name for watch in desk.watches] == ["Risk"]
        (item,) = desk.briefing(watch=added["id"], match="mention").items
        assert [quote.text for quote in item.summary] == [FERRY["The Post"][1]]
        assert desk.briefing_text("html") == briefing(client, stream, format="html").text
    assert run("brief", "flour", *options).stdout == briefing(client, stream, format="markdown", q="flour").text
