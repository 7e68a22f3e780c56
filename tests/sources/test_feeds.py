import gzip
import json
import random
from zoneinfo import ZoneInfo

import pytest

from topicwire.sources.errors import BrokenInput, InvalidDocument
from topicwire.sources.feeds import parse_feed, parse_opml
from topicwire.sources.records import parse_document

URL = "https://courier.example/feeds/all?token=secret"
TITLE = "Färja “Åsa” aground"
ITEM = f"""<guid isPermaLink="false">7</guid><media:title>A photo</media:title><title>{TITLE}</title><link>/ferry</link>
<description>Short</description><c:encoded><![CDATA[<p>Tugs &amp; boats</p>]]></c:encoded>
<pubDate>Mon, 02 Mar 2026 03:15:00 EST</pubDate>"""
ATOM = f"""<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://courier.example/x/"><entry><id>7</id>
<title>{TITLE}</title><link rel="enclosure" href="a.mp3"/><link href="../ferry"/><updated>2026-04-01T00:00:00Z</updated>
<published>2026-03-02T08:15:00Z</published>
<content type="html">&lt;p>Tugs &amp;amp; boats&lt;/p></content></entry></feed>"""
RDF = f"""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/"
xmlns:dc="http://purl.org/dc/elements/1.1/"><channel/><item rdf:about="7"><title>{TITLE}</title><link>/ferry</link>
<description><![CDATA[<p>Tugs &amp; boats</p>]]></description><dc:date>2026-03-02T08:15Z</dc:date></item></rdf:RDF>"""
JSON_ITEM = {"id": 7, "title": TITLE, "url": "/ferry", "content_html": "<p>Tugs &amp; boats</p>"}
JSON_FEED = {
    "version": "https://jsonfeed.org/version/1.1",
    "items": [JSON_ITEM | {"date_published": "2026-03-02 08:15"}],
}


def rss(*items):
    body = "".join(f"<item>{item}</item>" for item in items)
    channel = f"<channel><title>Courier</title><link>https://courier.example/</link>{body}</channel>"
    return f'<rss xmlns:c="http://purl.org/rss/1.0/modules/content/">{channel}</rss>'


def read(feed, url=URL, **options):
    data = feed if isinstance(feed, bytes) else feed.encode()
    return [parse_document(record, ZoneInfo("UTC")) for record in parse_feed(data, url, **options)]


def ids(*items, url=URL):
    return [document.id for document in read(rss(*items), url)]


@pytest.mark.parametrize(
    "feed",
    [
        pytest.param(ATOM, id="Atom"),
        pytest.param(RDF, id="RSS 1.0"),
        pytest.param(json.dumps(JSON_FEED, indent=1), id="JSON Feed"),
        pytest.param(gzip.compress(rss(ITEM).encode()), id="gzip"),
        pytest.param(rss(ITEM).encode("cp1252"), id="undeclared Windows-1252"),
        pytest.param(('<?xml version="1.0" encoding="ISO-8859-1"?>' + rss(ITEM)).encode("cp1252"), id="called Latin-1"),
        pytest.param(rss(ITEM).encode("utf-16"), id="UTF-16"),
        pytest.param('\ufeff\n <?xml version="1.0"?>' + rss(ITEM) + "cached in 3 ms", id="padding"),
    ],
)
def test_every_kind_of_feed_gives_the_same_document(feed):
    (document,) = read(feed)
    assert [document] == read(rss(ITEM))
    assert (document.title, document.text) == (TITLE, "<p>Tugs &amp; boats</p>")
    assert (document.url, str(document.published_at)) == ("https://courier.example/ferry", "2026-03-02 08:15:00+00:00")


def test_the_servers_charset_counts_when_the_feed_declares_none():
    assert read(rss("<title>Паром</title>").encode("koi8-r"), charset="KOI8-R")[0].title == "Паром"


def test_loose_ampersands_and_html_entities_lose_no_text():
    assert read(rss("<title>AT&T\x0b caf&eacute; &amp;#8217; &odd;</title>"))[0].title == "AT&T café ’ &odd;"


def test_a_bad_date_spoils_its_item_and_is_not_dropped():
    with pytest.raises(InvalidDocument, match="'soon' is not a date"):
        read(rss("<title>Ferry</title><pubDate>soon</pubDate>"))


@pytest.mark.parametrize(
    ("kept", "edited"),
    [
        ("<guid>7</guid>", "<title>{0}</title><link>/{0}</link>"),
        ("<link>/a</link>", "<title>{0}</title>"),
        ("<title>A</title>", ""),
    ],
)
def test_an_edited_and_redated_item_keeps_its_id(kept, edited):
    item = kept + edited + "<description>{0}</description><pubDate>2026-03-0{0}</pubDate>"
    assert ids(item.format(1)) == ids(item.format(2), "<title>Other</title>")[:1]


def test_a_guid_is_scoped_to_its_feed_without_showing_its_url():
    assert ids(ITEM) != ids(ITEM, url="https://herald.example/rss")
    assert "secret" not in ids(ITEM)[0]


@pytest.mark.parametrize(
    "item",
    [
        "<guid>same</guid><link>/{0}</link><title>Ferry</title>",
        "<link>/same</link><title>{0}</title>",
        "<title>Weather</title><description>{0}</description>",
        "<guid>{0}" + "x" * 3000 + "</guid><title>Ferry</title>",
    ],
    ids=["guid", "link", "title", "long guid"],
)
def test_items_that_share_a_key_stay_apart(item):
    assert len(set(ids(item.format(1), item.format(2)))) == 2


def test_an_aggregators_item_has_the_outlet_as_its_source():
    assert read(rss(ITEM + '<source url="https://herald.example">Herald</source>'))[0].source == "Herald"


@pytest.mark.parametrize(
    ("feed", "cause"),
    [
        ('<!DOCTYPE rss [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]>' + rss("<title>&b;</title>"), "declares entities"),
        (gzip.compress(b" " * 30_000_000), "grows more than 100 times"),
        (rss("<a>" * 1000 + "</a>" * 1000), "broken XML"),
        (rss(ITEM)[:-40], "broken XML"),
        ("<!DOCTYPE html><html><p>Log in", "a web page"),
        ("<opml/>", "not RSS or Atom"),
        ('{"status": "error", "message": "Bad key"}', "Bad key"),
        ('{"title": "Not found"}', "no list of items"),
        ("", "XML"),
        (rss(*[""] * 20_001), "20,000 items"),
        ("[" + "{}," * 20_001 + "]", "20,000 items"),
        ('{"items": [' + "[]," * 1_000_000, "20,000 items"),
    ],
    ids=range(12),
)
def test_what_is_no_feed_is_refused_with_its_cause(feed, cause):
    with pytest.raises(BrokenInput, match=cause):
        read(feed)


@pytest.mark.parametrize("feed", [rss(ITEM, ITEM), ATOM, RDF, json.dumps(JSON_FEED)], ids=range(4))
def test_a_damaged_feed_gives_records_or_a_message(feed):
    chance, outcomes = random.Random(0), set()
    scraps = ["", "<", "&", '"', "[", "}", "&#0;", "&#xD800;", "\\ud83d", "//[", "<a:b/>", "<![CDATA[", "null,", "\0"]
    for _ in range(400):
        at = chance.randrange(len(feed))
        try:
            read(feed[:at] + chance.choice(scraps) + feed[at + chance.choice([0, 0, 1, 9]) :])
            outcomes.add("read")
        except (BrokenInput, InvalidDocument):
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


def test_a_feed_is_limited_by_its_unpacked_size():
    with pytest.raises(BrokenInput, match="limit of 1,000 bytes"):
        read(gzip.compress(rss(*[ITEM] * 9).encode()), max_bytes=1000)


def test_a_title_in_very_deep_markup_is_read():
    feed = f"<rss><channel><item><title><![CDATA[{'<ul><li>' * 15_000}{TITLE}]]></title></item></channel></rss>"
    assert [record["title"] for record in parse_feed(feed.encode(), URL)] == [TITLE]


@pytest.mark.parametrize(
    "attributes",
    [" ".join(f'xmlns:n{n}="a"' for n in range(400)), f'xmlns="{"a" * 4000}"', f'xml:base="{"a/" * 2001}"'],
    ids=["many namespaces", "a long namespace", "a long base"],
)
def test_what_every_element_inherits_is_limited(attributes):
    with pytest.raises(BrokenInput, match="limit of 4,000 characters"):
        parse_feed(f"<rss {attributes}><channel><item><title>Ferry</title></item></channel></rss>".encode(), URL)


def test_each_item_may_declare_its_own_namespaces():
    items = "".join(f'<item xmlns:n{n}="https://a.example/{n}"><title>Ferry {n}</title></item>' for n in range(500))
    assert len(parse_feed(f"<rss><channel>{items}</channel></rss>".encode(), URL)) == 500


def test_opml_gives_each_feed_once():
    feeds = '<outline xmlUrl="https://a.example/?b=1&c=2"/><outline><outline xmlurl=" https://b.example "/></outline>'
    assert parse_opml(f"<opml><body>{feeds * 2}</body></opml>".encode()) == [
        "https://a.example/?b=1&c=2",
        "https://b.example",
    ]
    old = b'<opml><outline xmlUrl="feed://a.example/"/><outline xmlUrl="feed:https://b.example/"/></opml>'
    assert parse_opml(old) == ["http://a.example/", "https://b.example/"]
    with pytest.raises(BrokenInput, match="not OPML"):
        parse_opml(rss().encode())
