"""A real worker polls a real site."""

import gzip
import json
import threading
from base64 import b64encode
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.servers import wait_until
from tests.support.wire import all_items, exported

FERRY = {"guid": "1", "title": "Ferry runs aground off Skarvik", "pubDate": "Mon, 02 Mar 2026 08:15:00 EST"}
BAKERS = {"guid": "2", "title": "Bäcker streiken in Lindau", "pubDate": "Mon, 02 Mar 2026 09:00:00 +0100"}


def rss(*items, encoding="utf-8"):
    elements = ("".join(f"<{name}>{value}</{name}>" for name, value in item.items()) for item in items)
    return f"<rss><channel>{''.join(f'<item>{element}</item>' for element in elements)}</channel></rss>".encode(
        encoding
    )


def polled(client, stream, url):
    """Add the feed, or make it due again, and wait for the poll."""
    added = client.post(f"{stream}/feeds", json={"url": url}).raise_for_status()
    before = added.json()["last_success_at"], added.json()["last_error_at"]

    def outcome():
        feed = client.get(added.headers["location"]).json()
        return (feed["last_success_at"], feed["last_error_at"]) != before and feed

    return wait_until(outcome)


def pause_of(feed):
    return (datetime.fromisoformat(feed["next_poll_at"]) - datetime.fromisoformat(feed["last_error_at"])).seconds


def test_items_arrive_oldest_first_with_their_accents_and_dates(client, stream, site):
    headers = {"Content-Type": "text/xml; charset=iso-8859-15", "Content-Encoding": "gzip"}
    site.pages["/rss"] = (
        200,
        headers,
        gzip.compress(rss(FERRY, BAKERS | {"description": "3 €"}, encoding="iso-8859-15")),
    )
    feed = polled(client, stream, site.url("/rss"))
    assert (feed["status"], feed["item_count"], feed["last_error"]) == ("ok", 2, None)
    assert [(d["title"], d["text"], datetime.fromisoformat(d["published_at"])) for d in exported(client, stream)] == [
        (BAKERS["title"], "3 €", datetime(2026, 3, 2, 8, tzinfo=UTC)),
        (FERRY["title"], "", datetime(2026, 3, 2, 13, 15, tzinfo=UTC)),
    ]


def test_alerts_through_one_redirector_have_their_own_sources(client, stream, site):
    titles = {
        "coastherald": "Ferry runs aground off Skarvik",
        "fjordpost": "Tugs reach ferry aground off Skarvik",
        "valleytimes": "Skarvik ferry aground: passengers taken ashore",
    }
    link = "https://www.google.com/url?rct=j&amp;url=https://{}.example/a&amp;ct=ga"
    entries = (
        f'<entry><title>{title}</title><link href="{link.format(name)}"/></entry>' for name, title in titles.items()
    )
    site.pages["/atom"] = (200, {}, f'<feed xmlns="http://www.w3.org/2005/Atom">{"".join(entries)}</feed>'.encode())
    polled(client, stream, site.url("/atom"))

    def source_counts():
        return [topic["source_count"] for topic in client.get(f"{stream}/topics").json()["items"]]

    assert source_counts() == [3]
    assert [event["type"] for event in client.get(f"{stream}/events").json()["items"]].count("topic.confirmed") == 1
    client.put(stream, json={"source_aliases": {"fjordpost.example": "coastherald.example"}}).raise_for_status()
    assert source_counts() == [2]


def test_a_feed_is_polled_again_by_itself_and_only_if_changed(client, stream, site):
    validators = {"ETag": 'W/"1"', "Last-Modified": "Mon, 02 Mar 2026 09:00:00 GMT"}
    site.pages["/rss"] = lambda seen: (
        (304, {}, b"") if "if-none-match" in seen.headers else (200, validators, rss(FERRY))
    )
    path = client.post(f"{stream}/feeds", json={"url": site.url("/rss"), "interval_seconds": 1}).headers["location"]
    wait_until(lambda: len(site.seen) >= 3)
    assert [site.seen[2].headers[name] for name in ("if-none-match", "if-modified-since")] == list(validators.values())
    assert client.get(path).json().items() >= {"status": "ok", "item_count": 1, "last_error": None}.items()


def test_an_edited_or_redated_item_is_an_update_and_an_erased_one_stays_away(client, stream, site):
    site.pages["/rss"] = 200, {}, rss(FERRY, BAKERS)
    polled(client, stream, site.url("/rss"))
    bakers, ferry = exported(client, stream)
    client.delete(f"{stream}/documents", params={"id": bakers["id"]})
    edit = {"title": "Skarvik ferry is refloated", "pubDate": "Tue, 03 Mar 2026 08:15:00 GMT"}
    site.pages["/rss"] = 200, {}, rss(FERRY | edit, BAKERS | edit)
    assert polled(client, stream, site.url("/rss"))["last_error"] is None
    assert [(d["id"], d["title"], d["topic_id"]) for d in exported(client, stream)] == [
        (ferry["id"], edit["title"], ferry["topic_id"])
    ]
    assert len(all_items(client, f"{stream}/events", types="topic.created")) == 2


@pytest.mark.parametrize("link", ["", "https://courier.example/", "https://courier.example/story/{}"])
def test_a_guid_that_is_used_again_loses_no_item(client, stream, site, link):
    titles = [FERRY["title"], "Comet lights the northern sky", "Bakers strike in Lindau"]
    for place, title in enumerate(titles):
        for text in ("", "More follows."):
            site.pages["/rss"] = 200, {}, rss(FERRY | {"title": title, "link": link.format(place), "description": text})
            assert polled(client, stream, site.url("/rss"))["last_error"] is None
    assert [(d["title"], d["text"]) for d in exported(client, stream)] == [(one, "More follows.") for one in titles]


def test_a_bad_item_is_reported_and_the_rest_go_through(client, stream, site):
    site.pages["/rss"] = 200, {}, rss(FERRY, BAKERS | {"pubDate": "yesterday"}, {"title": "Fog<title>"}, {"guid": "9"})
    feed = polled(client, stream, site.url("/rss"))
    assert (feed["status"], len(exported(client, stream))) == ("ok", 3)
    assert feed["last_error"].startswith("skipped 1 of 4 items; item 4: title")
    assert "could not date 1 of 4 items; item 2: 'yesterday'" in feed["last_error"]


def test_a_feeds_other_dates_show_the_order_of_day_and_month(client, stream, site):
    site.pages["/rss"] = 200, {}, rss(FERRY | {"pubDate": "3/17/2026"}, BAKERS | {"pubDate": "3/2/2026"})
    assert polled(client, stream, site.url("/rss"))["last_error"] is None
    assert [document["published_at"][:10] for document in exported(client, stream)] == ["2026-03-02", "2026-03-17"]


def test_failures_back_off_and_a_success_ends_them(client, stream, site):
    site.pages["/rss"] = 500, {}, b""
    first, second = (polled(client, stream, site.url("/rss")) for _ in range(2))
    assert (second["status"], second["failures"], second["last_success_at"]) == ("failing", 2, None)
    assert 60 <= pause_of(first) < 120 <= pause_of(second)
    site.pages["/rss"] = 410, {}, b""
    assert polled(client, stream, site.url("/rss")).items() >= {"status": "gone", "next_poll_at": None}.items()
    site.pages["/rss"] = 200, {}, rss(FERRY)
    last = polled(client, stream, site.url("/rss"))
    assert (last["status"], last["failures"], last["last_error"]) == ("ok", 0, "answered 410 Gone")
    assert datetime.fromisoformat(last["next_poll_at"]) > datetime.fromisoformat(last["last_success_at"]) + timedelta(
        seconds=299
    )
    site.pages["/rss"] = 429, {"Retry-After": "7200"}, b""
    assert pause_of(polled(client, stream, site.url("/rss"))) >= 7200


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((200, {}, b"<!DOCTYPE html><p>Log in"), "a web page, not a feed"),
        ((200, {}, rss(FERRY)[:-30]), "broken XML"),
        ((200, {"Content-Length": "9999"}, rss(FERRY)), "broke off"),
        ((200, {}, iter(lambda: b" " * 2**20, None)), "over the limit"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 2**26, 1)), "grows more than"),
        ((304, {}, b""), "answered 304"),
        ((302, {"Location": "/rss"}, iter(lambda: b" " * 2**16, None)), "redirected more than 5 times"),
        ((302, {"Location": "gopher://news.invalid/"}, b""), "not http or https"),
    ],
)
def test_a_bad_answer_is_named_and_stores_nothing(client, stream, site, answer, cause):
    site.pages["/rss"] = answer
    feed = polled(client, stream, site.url("/rss"))
    assert (feed["status"], cause in feed["last_error"], exported(client, stream)) == ("failing", True, []), feed


def test_credentials_go_to_the_publisher_and_into_no_document(client, stream, site):
    site.pages["/old"] = 301, {"Location": "/new/rss?token=s3cret"}, b""
    site.pages["/new/rss"] = 200, {}, rss(FERRY | {"link": "ferry"}, BAKERS | {"link": "#bakers"})
    for password in ("s3cret", "s3cret2"):
        polled(client, stream, site.url("/old?token=s3cret", f"ada:{password}@127.0.0.1"))
        assert site.seen[-1].headers["authorization"] == f"Basic {b64encode(f'ada:{password}'.encode()).decode()}"
    polled(client, stream, site.url("/old?token=s3cret", "***@127.0.0.1"))  # as the dashboard sends it back
    assert site.seen[-1].headers["authorization"] == site.seen[-3].headers["authorization"]
    documents = exported(client, stream)
    assert [document["url"] for document in documents] == [site.url("/new/rss#bakers"), site.url("/new/ferry")]
    assert "s3cret" not in json.dumps(documents)


def test_feeds_that_hang_delay_no_other_feed_and_no_job(client, stream, site):
    site.pages |= {"/hang": site.hang, "/rss": (200, {}, rss(FERRY))}
    for number in range(20):
        client.post(f"{stream}/feeds", json={"url": site.url(f"/hang?{number}")})
    wait_until(lambda: len(site.seen) == 20)
    polled(client, stream, site.url("/rss"))
    job = client.post(f"{stream}/recluster").headers["location"]
    wait_until(lambda: client.get(job).json()["status"] == "succeeded")
    assert not site.closing.is_set() and len(site.requests("/hang")) == 20


def test_a_poll_under_way_does_not_bring_a_deleted_stream_back(client, stream, site):
    deleted = threading.Event()
    site.pages["/rss"] = lambda _: deleted.wait(120) and (200, {}, rss(FERRY))
    client.post(f"{stream}/feeds", json={"url": site.url("/rss")})
    wait_until(lambda: site.seen)
    client.delete(stream)
    deleted.set()
    site.pages["/rss"] = 200, {}, rss(BAKERS)
    polled(client, stream, site.url("/rss"))  # This one has to wait for the first, which has the same key in the queue.
    assert [document["title"] for document in exported(client, stream)] == [BAKERS["title"]]


def test_an_error_does_not_repeat_the_key_in_the_url(client, stream, site):
    site.pages["/top"] = 200, {}, b'{"status": "error", "message": "s3cret-key is over its quota"}'
    assert polled(client, stream, site.url("/top?apiKey=s3cret-key"))["last_error"].endswith("*** is over its quota")


def test_a_document_names_its_feed_and_its_language_even_after_an_update(client, stream, site):
    site.pages["/rss"] = (200, {}, rss(FERRY))
    feed = polled(client, stream, site.url("/rss"))
    client.post(f"{stream}/documents", json={"title": "Bäcker streiken in Lindau", "language": "de-AT"})
    ferry, bakers = exported(client, stream)
    assert [(d["feed_id"], d["detected_language"]) for d in (ferry, bakers)] == [(feed["id"], "en"), (None, "de")]
    client.post(
        f"{stream}/documents", json=ferry | {"title": "Un ferry à Skarvik", "language": "fr"}
    ).raise_for_status()
    ferry, _ = exported(client, stream)
    assert (ferry["feed_id"], ferry["detected_language"], ferry["metadata"]) == (feed["id"], "fr", None)
