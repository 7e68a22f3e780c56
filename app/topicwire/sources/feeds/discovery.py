"""The feed that a web page names in a `link` element."""

from lxml import etree

from topicwire.sources.feeds.items import absolute
from topicwire.sources.feeds.parsing import MAX_FEED_BYTES, unpacked_content

# Not plain JSON or XML: sites name their APIs and sitemaps so.
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json", "application/rdf+xml")
_MOST_BYTES = 2_000_000


def feed_named_in(page: bytes, page_url: str) -> str | None:
    """The first, which by convention is the site's main feed. The page may be gzipped.

    >>> feed_named_in(b'<link rel="Alternate home" type="application/rss+xml" href="rss">', "https://a.example/news/")
    'https://a.example/news/rss'
    """
    root = etree.fromstring(unpacked_content(page, MAX_FEED_BYTES)[:_MOST_BYTES] + b"<p>", etree.HTMLParser())
    if root is None:
        return None
    base = next((absolute(one.get("href", "").strip(), page_url) for one in root.iter("base")), "") or page_url
    for link in root.iter("link"):
        is_feed = link.get("type", "").partition(";")[0].strip().lower() in _FEED_TYPES
        if is_feed and "alternate" in link.get("rel", "").lower().split() and (target := link.get("href", "").strip()):
            return absolute(target, base)
    return None
