from xml.etree import ElementTree

from tests.support.wire import all_items, invented_records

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
    assert texts(entries(client, stream, limit=3), "title") == headlines[:3]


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
    assert entry.find("link", ATOM).get("href") == 'https://a.example/?a="&b'
    content = ElementTree.fromstring(f"<div>{texts([entry], 'content')[0]}</div>")
    assert [element.tag for element in content.iter()] == ["div", "p", "ul", "li", "li", "a"]
    for id in "01":
        client.delete(f"{stream}/documents/{id}")
    assert entries(client, stream) == []


def test_an_unchanged_feed_is_not_sent_again_and_holds_no_key(client, stream):
    first = client.get(url := f"{stream}/topics.atom?key=s3cret")
    again = {"If-None-Match": f"W/{first.headers['etag']}"}
    assert (client.get(url, headers=again).status_code, "s3cret" in first.text) == (304, False)
    story(client, stream, "Ferry runs aground off Skarvik")
    assert client.get(url, headers=again).status_code == 200
