"""The ways of real publishers, and what they ask of us. A real worker polls them over TLS."""

import gzip
import ssl
import zlib
from itertools import pairwise
from time import monotonic

import pytest

from tests.outbound.test_polling import BAKERS, FERRY, polled, rss
from tests.support.certificates import self_signed
from tests.support.servers import ApiProcess, wait_until
from tests.support.site import running_site
from tests.support.wire import all_items, exported, stream_name
from topicwire.sources.feeds.parsing import MAX_FEED_BYTES
from topicwire.store.embedded.server import embedded_redis

SPACING = 0.1
COMET = {"guid": "3", "title": "Comet lights the northern sky"}


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    return self_signed(tmp_path_factory.mktemp("certificate"), "publisher", "IP:127.0.0.1")


@pytest.fixture(scope="module")
def client(certificate, tmp_path_factory):
    settings = {"upkeep_seconds": 0.1, "allow_private_addresses": "127.0.0.1", "feed_spacing_seconds": SPACING}
    with embedded_redis(tmp_path_factory.mktemp("publishers")) as url:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("SSL_CERT_FILE", str(certificate[0]))
            server = ApiProcess(url, no_worker=False, **settings)
        with server:
            yield server.client


@pytest.fixture
def site(certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*certificate)
    with running_site(context) as site:
        yield site


def address(site, path="/rss"):
    return site.url(path).replace("http:", "https:")


def titles(client, stream):
    return [document["title"] for document in exported(client, stream)]


def test_the_feeds_of_one_host_are_asked_for_one_at_a_time_whatever_their_stream(client, stream, site):
    times, other = [], f"/v1/streams/{stream_name()}"
    site.pages["/rss"] = lambda _: times.append(monotonic()) or (200, {}, rss())
    for number in range(30):
        client.post(f"{(stream, other)[number % 2]}/feeds", json={"url": address(site, f"/rss?{number}")})
    wait_until(
        lambda: all(feed["status"] == "ok" for one in (stream, other) for feed in all_items(client, f"{one}/feeds"))
    )
    client.delete(other)
    # A busy machine can delay a request until the next has its turn.
    assert len(times) == 30
    assert sum(later - earlier >= SPACING for earlier, later in pairwise(times)) >= 20


def test_a_refusal_pauses_the_whole_host_and_no_other(client, stream, site):
    site.pages |= {"/rss": (429, {"Retry-After": "600"}, b""), "/other": (200, {}, rss(FERRY))}
    assert polled(client, stream, address(site))["status"] == "failing"
    added = client.post(f"{stream}/feeds", json={"url": address(site, "/other")})
    due = added.json()["next_poll_at"]
    put_off = wait_until(lambda: (feed := client.get(added.headers["location"]).json())["next_poll_at"] > due and feed)
    assert (put_off["status"], put_off["failures"], len(site.seen)) == ("pending", 0, 1)
    assert "its host has answered 429" in put_off["last_error"]
    with running_site() as elsewhere:
        elsewhere.pages["/rss"] = 200, {}, rss(BAKERS)
        assert polled(client, stream, elsewhere.url("/rss"))["status"] == "ok"


def test_an_honest_etag_saves_all_but_one_download_in_twelve(client, stream, site):
    site.pages["/rss"] = lambda seen: (
        (304, {}, b"") if "if-none-match" in seen.headers else (200, {"ETag": '"1"'}, rss(FERRY))
    )
    client.post(f"{stream}/feeds", json={"url": address(site), "interval_seconds": 1})
    wait_until(lambda: len(site.seen) >= 14, 60)
    assert [seen.headers.get("if-none-match") for seen in site.seen[:14]] == [None, *['"1"'] * 11, None, '"1"']


@pytest.mark.parametrize(("header", "condition"), [("ETag", "if-none-match"), ("Last-Modified", "if-modified-since")])
def test_a_server_that_always_says_unchanged_is_not_asked_so_again(client, stream, site, header, condition):
    items = [FERRY]
    site.pages["/rss"] = lambda seen: (304, {}, b"") if condition in seen.headers else (200, {header: "1"}, rss(*items))
    polled(client, stream, address(site))
    items.append(BAKERS)
    client.post(f"{stream}/feeds", json={"url": address(site), "interval_seconds": 1})
    wait_until(lambda: len(site.seen) >= 3)
    items.append(COMET)
    wait_until(lambda: len(titles(client, stream)) == 3)
    assert not any(condition in seen.headers for seen in site.seen)


def test_a_page_leads_to_its_main_feed(client, stream, site):
    page = b"""<!-- cached --><!DOCTYPE html><html><head><base href="/news/"><title>A & B</title>
    <link rel="alternate" type="application/json" href="/api"><link rel=alternate hreflang=de href="/de">
    <LINK HREF='rss?a=1&amp;b=2' TYPE='application/RSS+xml' REL='alternate'>
    <link rel="alternate" type="application/rss+xml" href="/comments"></head><body><p>News"""
    site.pages |= {"/": (200, {"Content-Encoding": "gzip"}, gzip.compress(page)), "/news/rss": (200, {}, rss(FERRY))}
    for _ in range(2):
        feed = polled(client, stream, address(site, "/"))
        assert (feed["status"], feed["url"]) == ("ok", address(site, "/news/rss?a=1&b=2"))
    assert ([seen.path for seen in site.seen], titles(client, stream)) == (["/", *["/news/rss"] * 2], [FERRY["title"]])
    site.pages["/sport"] = 200, {}, rss(BAKERS)
    polled(client, stream, sport := address(site, "/sport"))
    site.pages["/sport"] = 200, {}, page
    assert polled(client, stream, sport).items() >= {"status": "failing", "url": sport}.items()


@pytest.mark.parametrize("target", ["/", "file:///feed.xml", "/missing"])
def test_a_page_that_names_no_real_feed_keeps_its_address(client, stream, site, target):
    site.pages["/"] = 200, {}, f'<html><link rel="alternate" type="application/rss+xml" href="{target}">'.encode()
    feed = polled(client, stream, address(site, "/"))
    assert (feed["status"], feed["url"], len(site.seen) <= 2) == ("failing", address(site, "/"), True)


def test_an_item_without_a_guid_is_one_document_however_its_link_is_dressed(client, stream, site):
    links = ["http://a.example/?p=1", *(f"https://a.example/?utm_source={n}&amp;p=1" for n in (1, 2, 3))]
    for link in links:
        site.pages["/rss"] = 200, {}, rss({"title": FERRY["title"], "link": link})
        assert polled(client, stream, address(site))["status"] == "ok"
    assert [document["id"] for document in exported(client, stream)] == links[:1]
    assert len(all_items(client, f"{stream}/events", types="document.updated")) == 1  # when it turned to https
    site.pages["/rss"] = 200, {}, rss({"title": FERRY["title"], "link": "https://a.example/?p=2"})
    polled(client, stream, address(site))
    assert len(titles(client, stream)) == 2


@pytest.mark.parametrize("bits", [15, -15, None])
def test_deflate_is_read_with_or_without_its_header(client, stream, site, bits):
    site.pages["/rss"] = (
        200,
        {"Content-Encoding": "deflate"},
        zlib.compress(rss(FERRY), wbits=bits) if bits else rss(FERRY),
    )
    assert (polled(client, stream, address(site))["status"], titles(client, stream)) == ("ok", [FERRY["title"]])


def test_deflate_has_the_limit_of_size(client, stream, site):
    site.pages["/rss"] = 200, {"Content-Encoding": "deflate"}, zlib.compress(b" " * (MAX_FEED_BYTES + 1))
    assert "over the limit" in polled(client, stream, address(site))["last_error"]
