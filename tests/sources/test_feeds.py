import gzip
import json
import random
import re
from zoneinfo import ZoneInfo

import pytest

from topicwire.sources.errors import BrokenInput, InvalidDocument
from topicwire.sources.feeds.opml import parse_opml
from topicwire.sources.feeds.parsing import parse_feed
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


def test_a_bad_byte_costs_no_item_and_changes_no_other():
    items = [b"<title>F\xe4rja</title>", "<title>Grüße</title>".encode()]
    alone, both = (rss(*["%b"] * count).encode() % tuple(items[:count]) for count in (1, 2))
    assert [document.title for document in read(both)] == ["F\ufffdrja", "Grüße"]
    assert read(alone) == read(both)[:1]


def test_the_servers_charset_counts_when_the_feed_declares_none():
    assert read(rss("<title>Паром</title>").encode("koi8-r"), charset="KOI8-R")[0].title == "Паром"


def test_loose_ampersands_and_html_entities_lose_no_text():
    assert read(rss("<title>AT&T\x0b caf&eacute; &amp;#8217; &odd;</title>"))[0].title == "AT&T café ’ &odd;"


@pytest.mark.parametrize(
    ("label", "codec", "title"),
    [
        ("Shift_JIS", "cp932", "髙橋氏①"),
        ("EUC-KR", "cp949", "똠방각하"),
        ("GBK", "gb18030", "镕𠀀"),
        ("IBM850", "cp850", "Å"),
    ],
)
def test_an_encoding_means_what_it_does_in_a_browser(label, codec, title):
    feed = f'<?xml version="1.0" encoding="{label}"?>' + rss(f"<title>{title}</title>")
    assert read(feed.encode(codec))[0].title == title


@pytest.mark.parametrize(
    ("item", "title", "text"),
    [
        ("<title>A</title><description>One<br>two &amp; <p>three</description>", "A", "One<br>two & <p>three"),
        ("<title>1 < 2</title><description><![CDATA[</item>]]></description>", "1 < 2", "</item>"),
        ("<title>A &#55357;&#56832; &#xD800; &#99999999;</title>", "A 😀 \ufffd \ufffd", ""),
        ('<enclosure url="a.mp3"><title>A</title><image alt="the "x" y"/>', "A", ""),
        ("<title><![CDATA[<![CDATA[A]]>]]></title>", "A", ""),
        ("<title><![CDATA[A</title><description><![CDATA[B]]></description></b>", "A", "B"),
        ("<title><![CDATA[A&B&nbsp;C</title>", "A&B C", ""),
        ("<title>A</title><!-- a -- b <item> -->", "A", ""),
    ],
)
def test_a_broken_item_is_repaired_and_changes_no_other(item, title, text):
    first, mended, last = read(rss(ITEM, item + "<guid>8</guid>", "<title>Z</title><link>/?a=1&amp;b=2</link>"))
    assert (mended.title, mended.text, mended.id) == (title, text, *ids("<title>A</title><guid>8</guid>"))
    assert [first, last] == read(rss(ITEM, "<title>Z</title><link>/?a=1&amp;b=2</link>"))


@pytest.mark.parametrize("feed", [rss(ITEM), ATOM, RDF], ids=range(3))
def test_a_fault_outside_the_items_changes_none(feed):
    assert read("Warning: <b>no cache</b>\n" + feed) == read(feed)
    assert read(re.sub("(?=<item|<entry)", "<subtitle>News<br></subtitle>", feed)) == read(feed)


@pytest.mark.parametrize(
    ("feed", "cause"),
    [
        (rss(ITEM, "<title>Bakers<link>/b</link>"), "a tag is not closed, near 'Bakers'"),
        (rss(ITEM, "<title>Bakers strike</title><guid>12</guid>")[:-35], "cut short"),
    ],
    ids=["unclosed", "cut"],
)
def test_an_item_past_repair_is_named_and_the_others_are_read(feed, cause):
    good, bad = parse_feed(feed.encode(), URL)
    assert [good] == parse_feed(rss(ITEM).encode(), URL)
    with pytest.raises(InvalidDocument, match=cause):
        parse_document(bad, ZoneInfo("UTC"))


def test_an_item_that_lacks_its_end_tag_is_read():
    whole = rss(ITEM, "<title>Z</title>")
    assert read(whole.replace("</item>", "")) == read(whole)


def test_a_picture_does_not_beat_a_description():
    picture = "<c:encoded><![CDATA[<p><img src='a.jpg'>&nbsp;</p>]]></c:encoded><title>Ferry</title>"
    assert read(rss(picture + "<description>Tugs</description>"))[0].text == "Tugs"
    assert "a.jpg" in read(rss(picture))[0].text
    item = {"id": 1, "content_html": "<img src='a.jpg'>", "summary": "Tugs"}
    assert read(json.dumps(JSON_FEED | {"items": [item]}))[0].text == "Tugs"


def test_ids_are_those_of_the_first_release():
    """Another id would announce the item again. These were printed by release 0.1.0."""
    items = [
        "<guid>7</guid><title>A</title>",
        "<guid>https://a.example/?p=1&amp;b=2</guid><title>B&nbsp;</title>",
        "<link>https://a.example/?a=1&amp;amp;b=2</link><title>C</title>",
        "<title>D</title>",
        "<title>E</title><c:encoded>&lt;img src='1.jpg'></c:encoded><description>One</description>",
        "<title>E</title><description>Two</description>",
    ]
    feed = rss(*items).replace("<rss", '<rss xml:base="https://a.example/"')
    assert [document.id for document in read(feed)] == [
        "feed:c49558638d8a5ae6:7",
        "feed:c49558638d8a5ae6:https://a.example/?p=1&b=2",
        "https://a.example/?a=1&amp;b=2",
        "feed:c49558638d8a5ae6:cbcb1bf38c89196e",
        "feed:c49558638d8a5ae6:deb1a57b8fc71e57",
        "feed:c49558638d8a5ae6:89f011ca84e68ccf",
    ]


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
        (rss(ITEM + "<br>" * 200_000), "broken XML"),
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
    assert urls_in(f"<opml><body>{feeds * 2}</body></opml>".encode()) == [
        "https://a.example/?b=1&c=2",
        "https://b.example",
    ]
    old = b'<opml><outline xmlUrl="feed://a.example/"/><outline xmlUrl="feed:https://b.example/"/></opml>'
    assert urls_in(old) == ["http://a.example/", "https://b.example/"]
    with pytest.raises(BrokenInput, match="cut short"):
        urls_in(old[:-20])
    with pytest.raises(BrokenInput, match="not OPML"):
        urls_in(rss().encode())


def test_opml_loses_no_feed_to_markup_in_an_attribute():
    outlines = """<outline text="A "B"" title="<a href="/">us</a>." xmlUrl="https://a.example/å?b&copy=1"/>
    <!-- <outline xmlUrl="https://gone.example/"/> -->
    <outline xmlUrl='https://b.example/' text="<a href="/"><script>"/>"""
    many = "".join(f'<outline xmlUrl="https://c.example/{number}"/>' for number in range(3000))
    urls = urls_in(f"<opml><head><title/></head><body>{outlines}{many}</body></opml>".encode())
    assert (urls[:2], len(urls)) == (["https://a.example/å?b&copy=1", "https://b.example/"], 3002)


@pytest.mark.parametrize("rest", ['text="Use <a href="" x="/>', 'text="a=" b="c/>', 'text="&> null">', ""])
def test_opml_loses_no_feed_to_a_quote_after_the_url(rest):
    outlines = f'<outline xmlUrl="https://a.example/?b&para" {rest}<outline xmlUrl="https://b.example/"/>'
    assert urls_in(f"<opml><body>{outlines}</body></opml>".encode()) == [
        "https://a.example/?b&para",
        "https://b.example/",
    ]


@pytest.mark.parametrize("link", ["https://courier.example/", "https://www.courier.example/index.html"])
def test_items_whose_guid_and_link_are_a_front_page_have_their_own_ids(link):
    items = [f"<guid>{link}</guid><link>{link}</link><title>{title}</title>" for title in ("Ferry", "Comet", "Chess")]
    ids = [document.id for document in read(rss(*items))]
    assert len(set(ids)) == 3 and ids == [read(rss(item))[0].id for item in items]


def urls_in(opml):
    return [feed.url for feed in parse_opml(opml)]


def test_opml_keeps_folders_however_its_outlines_are_closed():
    opml = """<opml><body><outline xmlUrl="c"/><outline text="News &amp; views"><!-- <outline xmlUrl="off"/> -->
    <outline title="A" xmlUrl="a"></outline><outline text="Empty"/>
    <outline text="Världen"><outline text="B" description="a "b" <br/>" xmlUrl="b"/></outline>
    <outline xmlUrl="c"/></outline>
    <outline text="Sport"><outline xmlUrl="a"/></outline><outline xmlUrl="d"/></body></opml>"""
    assert sorted(parse_opml(opml.encode())) == [
        ("a", "News & views", "A"),
        ("b", "News & views/Världen", "B"),
        ("c", "News & views", None),
        ("d", None, None),
    ]


def credits_in(feed):
    documents = (parse_document(record, ZoneInfo("UTC")) for record in parse_feed(feed.encode(), URL))
    return [(document.author, document.image and document.image.rpartition("/")[2]) for document in documents]


def test_items_have_their_authors_and_pictures():
    items = [
        '<dc:creator>Ada</dc:creator><dc:creator>Jo</dc:creator><m:thumbnail url="s.jpg"/><m:content url="l.jpg"/>',
        '<author>jo@a.example (Jo)</author><enclosure url="a.mp3" type="audio/mpeg"/>',
        '<m:group><m:content url="1.jpg" width="90"/><m:content url="2" medium="image" width="900"/></m:group>',
        '<m:content url="film.mp4" medium="video"><m:thumbnail url="still"/></m:content>',
        '<description><![CDATA[<img src="p.gif" height="1"><img src="/text.png">]]></description>',
        '<enclosure url="javascript:alert(1)" type="image/png"/>',
        *['<enclosure url="logo.png" type="image/png"/>'] * 3,
    ]
    listed = "".join(f"<item><title>Story {place}</title>{item}</item>" for place, item in enumerate(items))
    names = 'xmlns:m="http://search.yahoo.com/mrss/" xmlns:dc="http://purl.org/dc/elements/1.1/"'
    authors, images = zip(*credits_in(f"<rss {names}><channel>{listed}</channel></rss>"), strict=True)
    assert authors == ("Ada, Jo", "Jo", *[None] * 7)
    assert images == ("l.jpg", None, "2", "still", "text.png", *[None] * 4)
    entries = """<entry><title>A</title><link rel="enclosure" type="image/png" href="a.png"/></entry>
    <entry><title>B</title><author><name>Jo</name><email>jo@a.example</email></author></entry>"""
    atom = f'<feed xmlns="http://www.w3.org/2005/Atom"><author><name>Desk</name></author>{entries}</feed>'
    assert credits_in(atom) == [("Desk", "a.png"), ("Jo", None)]
    item = '{"id": "1", "title": "A", "authors": [{"name": "Ada"}], "image": "/a.png"}'
    assert credits_in(f'{{"version": "https://jsonfeed.org/version/1.1", "items": [{item}]}}') == [("Ada", "a.png")]


@pytest.mark.parametrize(
    "fields",
    [
        {"author": "Ada", "urlToImage": "https://a.example/a.png"},
        {"creator": ["Ada"], "image_url": "https://a.example/a.png"},
        {"fields": {"byline": "Ada", "thumbnail": "https://a.example/a.png"}},
        {"byline": {"original": "Ada"}, "multimedia": {"default": {"url": "https://a.example/a.png"}}},
        {"story_authors": "Ada", "image_urls": ["https://a.example/a.png"]},
        {"author": {"name": "Ada"}, "visual": {"url": "https://a.example/a.png"}},
    ],
)
def test_exports_have_their_authors_and_pictures(fields):
    document = parse_document({"title": "Ferry"} | fields, ZoneInfo("UTC"))
    assert (document.author, document.image) == ("Ada", "https://a.example/a.png")
