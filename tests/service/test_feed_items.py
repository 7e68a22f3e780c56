"""What a poll makes of a feed that release 0.1.0 polled last."""

from zoneinfo import ZoneInfo

from topicwire.service.config import ServerConfig
from topicwire.service.feeds.download import Download
from topicwire.service.feeds.items import find_fresh_items

URL = "https://a.example/rss"
# Python's GB2312 lacks 镕, which stands in a title, a guid and a link.
FEED = """<?xml version="1.0" encoding="GB2312"?><rss><channel><item><title>镕铸厂起火</title></item>
<item><title>罢工</title><guid>镕1</guid></item><item><title>渡轮</title><link>https://a.example/镕</link></item>
</channel></rss>"""
# What release 0.1.0 remembered of that feed.
MEMORY = bytes.fromhex(
    "536b11a1efe18a37e0cb89aaef21d1b682684e43e97295d688de32a217b7293cfcea8a97f52c92e44b4966e5b7d20ecc"
)


def poll(feed, memory):
    return find_fresh_items(Download(feed.encode("gbk"), None, URL, {}), URL, memory, ZoneInfo("UTC"), ServerConfig())


def test_an_item_that_was_garbled_is_mended_under_its_old_id():
    feed = FEED.replace("</channel>", "<item><guid>镕2</guid><title>新闻</title></item></channel>")
    first = poll(feed, MEMORY)
    old = ["feed:7fbd74b31abd0b22:2cfb6ab496b35dd2", "https://a.example/\ufffdF"]
    assert first.edited == set(old)
    assert {record["id"]: record["title"] for _, record in first.fresh} == {
        old[0]: "镕铸厂起火",
        old[1]: "渡轮",
        "feed:7fbd74b31abd0b22:镕2": "新闻",
    }
    assert poll(feed, bytes(first.memory)).fresh == []
