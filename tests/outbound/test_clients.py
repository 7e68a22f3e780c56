"""The `feeds` command and the Python client, against a real service."""

import pytest
from standardwebhooks import Webhook

from tests.support.command import json_lines, run
from tests.support.servers import wait_until
from topicwire.client import Client, ServiceError


@pytest.fixture
def news(client, stream):
    with Client(stream.rpartition("/")[2], url=str(client.base_url), api_key="w") as news:
        yield news


def test_feeds_are_imported_listed_and_removed(client, news, site):
    def feeds(*arguments, **options):
        return run("feeds", *arguments, "--stream", news.stream, "--url", client.base_url, "--api-key", "w", **options)

    site.pages["/a"] = 200, {}, b"<rss><channel><item><title>Ferry runs aground</title></item></channel></rss>"
    outlines = "".join(f'<outline xmlUrl="{url}"/>' for url in (site.url("/a"), "ada:s3cret@nowhere", site.url("/b")))
    imported = feeds("import", "-", input=f"<opml><body><outline>{outlines}</outline></body></opml>")
    assert (imported.returncode, len(json_lines(imported.stdout))) == (1, 2)
    assert "feed 2: url: expected an http" in imported.stderr and "s3cret" not in imported.stderr
    wait_until(lambda: [feed.status for feed in news.feeds] == ["ok", "failing"])
    first, second = json_lines(feeds("list").stdout)
    assert (first["item_count"], second["last_error"]) == (1, "answered 404 Not Found")
    assert feeds("add", site.url("/c"), "--interval-seconds", 60).returncode == 0
    assert feeds("remove", first["id"], second["url"]).returncode == 0
    (left,) = news.feeds
    assert (news.feeds.get(left.id).url, left.interval_seconds) == (site.url("/c"), 60)


def test_the_client_manages_webhooks(news, site):
    site.pages["/hook"] = 200, {}, b""
    news.post({"title": "Ferry runs aground off Skarvik"})
    hook = news.webhooks.add(site.url("/hook", "ada:pw@127.0.0.1"), types="topic.created")
    assert news.webhooks.change(hook.id, url=hook.url, max_age_seconds=600).types == ["topic.created"]
    assert news.webhooks.ping(hook.id).outcome == "delivered"
    news.webhooks.replay(hook.id, event_ids=[event.id for event in news.events(types="topic.created")])
    wait_until(lambda: len(list(news.webhooks.deliveries(hook.id, outcome="delivered"))) == 2)
    assert Webhook(hook.secret).verify(site.seen[1].body, site.seen[1].headers)["type"] == "topic.created"
    assert site.seen[1].headers["authorization"] == "Basic YWRhOnB3"
    assert list(news.webhooks) == [news.webhooks.get(hook.id)]
    news.webhooks.delete(hook.id)
    assert list(news.webhooks) == []


def test_adding_a_webhook_is_never_repeated(site):
    site.pages["/v1/streams/news/webhooks"] = 504, {}, b""
    with Client("news", url=site.url("")) as news, pytest.raises(ServiceError):
        news.webhooks.add(site.url("/hook"))
    assert len(site.seen) == 1
