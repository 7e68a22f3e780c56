from xml.etree import ElementTree

import pytest

from tests.support.servers import ApiProcess
from tests.support.wire import all_items, invented_records
from topicwire.store.embedded.server import embedded_redis

ATOM = {"": "http://www.w3.org/2005/Atom"}


def entries(client, stream, **parameters):
    feed = ElementTree.fromstring(client.get(f"{stream}/topics.atom", params=parameters).raise_for_status().content)
    assert all(feed.findtext(name, namespaces=ATOM) for name in ("id", "title", "updated", "author/name"))
    return feed.findall("entry", ATOM)


def texts(found, name):
    return [entry.findtext(name, namespaces=ATOM) for entry in found]


def story(client, stream, title, **fields):
    posts = [{"title": f"{title}{more}", "source": more, **fields} for more in (" today", ", officials say")]
    return [client.post(f"{stream}/documents", json=post).json() for post in posts]


def test_confirmed_topics_are_listed_newest_first(client, stream):
    assert entries(client, stream) == []
    client.post(f"{stream}/documents/batch", json=invented_records(60, minutes_apart=1))
    confirmed = [event["data"]["topic_id"] for event in all_items(client, f"{stream}/events", types="topic.confirmed")]
    headlines = [client.get(f"{stream}/topics/{id}").json()["headline"] for id in reversed(confirmed)]
    assert len(headlines) > 3
    assert texts(entries(client, stream), "title") == headlines
    assert len(entries(client, stream, limit=3)) == 3


def test_a_story_keeps_one_entry_through_merges_and_splits(client, stream):
    ferry = story(client, stream, "Ferry runs aground off Skarvik")
    (first_id,) = texts(entries(client, stream), "id")
    bakers = story(client, stream, "Bakers strike over flour prices in Lindau")
    client.post(f"{stream}/documents", json={"title": "Bakers strike over flour prices in Lindau again"})
    both = texts(entries(client, stream), "id")
    assert len(both) == 2
    merged = client.post(f"{stream}/topics/{ferry[0]['topic_id']}/merge", json={"topic_id": bakers[0]["topic_id"]})
    assert (merged.json()["id"], texts(entries(client, stream), "id")) == (bakers[0]["topic_id"], [first_id])
    for part in (ferry, bakers[:2]):  # The first split undoes the merge.
        split = {"document_ids": [answer["id"] for answer in part]}
        client.post(f"{stream}/topics/{merged.json()['id']}/split", json=split).raise_for_status()
        assert texts(entries(client, stream), "id") == both


def test_titles_and_links_stay_inert_and_erased_stories_leave(client, stream):
    for number, url in enumerate(("javascript:alert(1)", 'https://a.example/?a="&b')):
        document = {"id": str(number), "url": url, "source": f"<i>{number}"}
        client.post(f"{stream}/documents", json=document | {"title": f"Ferry <XON> \x08 aground off Skarvik {number}"})
    (entry,) = entries(client, stream)
    assert entry.find("link", ATOM).get("href") == "https://a.example/?a=%22&b"
    content = ElementTree.fromstring(f"<div>{texts([entry], 'content')[0]}</div>")
    assert [element.tag for element in content.iter()] == ["div", "p", "a", "ul", "li", "li", "a"]
    for id in "01":
        client.delete(f"{stream}/documents/{id}")
    assert entries(client, stream) == []


def test_an_unchanged_feed_is_not_sent_again_and_holds_no_key(client, stream):
    first = client.get(url := f"{stream}/topics.atom?key=s3cret")
    again = {"If-None-Match": f"W/{first.headers['etag']}"}
    assert (client.get(url, headers=again).status_code, "s3cret" in first.text) == (304, False)
    story(client, stream, "Ferry runs aground off Skarvik")
    assert client.get(url, headers=again).status_code == 200


def test_an_entry_tells_its_story(client, stream):
    said = "A car ferry with 212 people on board ran aground off Skarvik on Monday."
    for number, more in enumerate(("in fog", "at dawn", "again")):
        host = f"https://outlet{number % 2}.example"
        fields = {"title": f"Ferry runs aground off Skarvik {more}", "url": f"{host}/{number}"}
        own = {"text": f"<p>{said}</p>", "image": f"{host}/ferry.jpg"} if number == 1 else {}
        client.post(f"{stream}/documents", json=fields | own).raise_for_status()
    comet = {"title": "Comet outshines Venus", "text": "Look west after dusk.", "source": "Sky", "author": "Ada"}
    client.post(f"{stream}/documents", json=comet)
    lone, ferry = entries(client, stream, min_sources=1)
    assert texts([lone, ferry], "summary") == [comet["text"], said]
    assert [name[-11:] for name in texts([lone, ferry], "author/name")] == ["Ada, Sky", "and 1 other"]
    content = ElementTree.fromstring(f"<div>{texts([ferry], 'content')[0]}</div>")
    assert content.find("p/img").get("src") == "https://outlet1.example/ferry.jpg"
    assert content.findtext("p/a") == "2 sources, 3 articles"
    outlets = [(link.text, link.get("href")) for link in content.iterfind("ul/li/a")]
    assert outlets == [(f"outlet{n}.example", f"https://outlet{n}.example/{n}") for n in (0, 1)]
    assert texts(entries(client, stream, min_sources=1, q="dusk"), "title") == [comet["title"]]
    assert (len(entries(client, stream, q="skarvik")), entries(client, stream, q="dusk")) == (1, [])
    assert client.get(f"{stream}/topics.atom", params={"q": "?"}).json()["field"] == "q"


def test_a_reader_misses_no_story_and_a_growing_one_comes_back(client, stream):
    story(client, stream, "Ferry runs aground off Skarvik")
    (before,) = entries(client, stream, min_sources=1)
    others = [{"title": " ".join(f"{letter}word{number}" for letter in "abcd")} for number in range(80)]
    client.post(f"{stream}/documents/batch", json=others).raise_for_status()
    assert len(entries(client, stream, min_sources=1)) == 81
    assert texts([before], "id")[0] not in texts(entries(client, stream, min_sources=1, limit=50), "id")
    client.post(f"{stream}/documents", json={"title": "Skarvik ferry runs aground in fog", "source": "Herald"})
    (after,) = entries(client, stream, min_sources=1, limit=1)
    assert texts([after], "id") == texts([before], "id")
    assert texts([after], "updated") > texts([before], "updated")
    assert "3 sources" in texts([after], "content")[0]


def test_each_feed_has_an_id_of_its_own(client, stream, tmp_path):
    def feed_id(client, **parameters):
        feed = ElementTree.fromstring(client.get(f"{stream}/topics.atom", params=parameters).content)
        return feed.findtext("id", namespaces=ATOM)

    client.put(stream, json={}).raise_for_status()
    ids = [feed_id(client, **own) for own in ({}, {"q": "a"}, {"q": "b"}, {"min_sources": 1}, {"limit": 5})]
    with embedded_redis(tmp_path) as url, ApiProcess(url) as other:
        other.client.put(stream, json={}).raise_for_status()
        ids.append(feed_id(other.client))
    story(client, stream, "Ferry runs aground off Skarvik")
    assert (len(set(ids)), feed_id(client, key="secret")) == (6, ids[0])


LEAD = "The comet can be seen with the naked eye in the west, for about an hour after dusk"


@pytest.mark.parametrize(
    ("text", "teaser"),
    [
        (f"<p>{LEAD}</p><p>Astronomers found it in May.</p>", LEAD),
        (f"<h1>Comet outshines Venus</h1><p>(Picture: Sky Agency)</p><p>{LEAD}</p>", LEAD),
        ('<a href="https://sky.example/1">Comet outshines Venus</a> Sky', None),
        ('<img src="comet.jpg">', None),
    ],
)
def test_a_lone_articles_teaser_is_its_first_paragraph_of_news(client, stream, text, teaser):
    client.post(f"{stream}/documents", json={"title": "Comet outshines Venus", "text": text}).raise_for_status()
    assert texts(entries(client, stream, min_sources=1), "summary") == [teaser]
