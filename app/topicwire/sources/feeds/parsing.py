"""A fetched feed -> records, and a list of subscriptions -> URLs. Both raise `BrokenInput`, and do no I/O."""

import re
from itertools import islice

import listparser

from topicwire.sources.charsets import stated_encoding, xml_text
from topicwire.sources.errors import BrokenInput, InvalidDocument
from topicwire.sources.feeds.items import Origin
from topicwire.sources.feeds.xml_feeds import read_xml_feed
from topicwire.sources.files.unpacking import CHUNK_BYTES, Room, unpacked
from topicwire.sources.formats.json_files import PADDING, read_json

MAX_FEED_BYTES = 32 * 1024 * 1024
MAX_FEED_ITEMS = 20_000

# Counted in the bytes, since a parsed item costs a hundred times its smallest spelling.
_ITEM_TAG = re.compile(rb"<(?:\w{1,20}:)?(?:item|entry)[\s/>]", re.IGNORECASE)
# Some readers export feed://host, which means http, or feed:https://host.
_FEED_SCHEME = re.compile(r"^feed:(?=(//)?)", re.IGNORECASE)
# Exports leave quotes and links unescaped in a description, which would cost feeds. So only the URL is kept.
_IN_TAG = r"(?:(?!<outline\b).)*?"
_FEED_TAG = re.compile(
    rf"""<outline\b{_IN_TAG}\b(xmlUrl\s*=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]++)){_IN_TAG}(?:/?>|(?=<outline\b)|\Z)""",
    re.IGNORECASE | re.DOTALL,
)
# HTML would read the "&para" of a query as "¶".
_BARE_AMPERSAND = re.compile(r"&(?!#?\w+;)")
# listparser reads OPML as HTML, where a stray <script> or <title> would swallow all that follows.
_OTHER_TAG = re.compile(r"<(?!/?(?:opml|body|outline)\b|!--)", re.IGNORECASE)
_MAX_JSON_VALUES = 50 * MAX_FEED_ITEMS


def parse_feed(
    data: bytes, url: str, *, charset: str | None = None, final_url: str | None = None, max_bytes: int = MAX_FEED_BYTES
) -> list[object]:
    """The items of RSS, Atom, JSON Feed or a NewsAPI answer, gzipped or not, for `parse_document`.

    `url` scopes guids, so give the same one every time. Links are relative to `final_url`, where redirects have led.
    `charset` is that of the Content-Type. An item that cannot be read is an `InvalidDocument` in the list.
    """
    content, origin = _content(data, max_bytes), Origin.of(url, final_url or url)
    is_json = content.lstrip(PADDING).startswith((b"{", b"["))
    if _has_too_many_items(content, is_json):
        raise _too_many_items()
    records: list[object] = []
    # Nobody is there to name another encoding, and a summary cut inside a character must not cost the whole feed.
    for entry in read_json(content, origin) if is_json else read_xml_feed(content, origin, None, charset, "replace"):
        if is_json and entry.item is None:
            raise BrokenInput(str(entry.record) if _is_fault(entry.record) else "this JSON holds no list of items")
        records.append(entry.record)
        if len(records) > MAX_FEED_ITEMS:
            raise _too_many_items()
    if records and all(map(_is_fault, records)):
        raise BrokenInput(str(records[0]))
    return records


def as_first_released(data: bytes, charset: str | None) -> bytes:
    """A feed in UTF-8, decoded as release 0.1.0 did: by Python's meaning of the encoding's name. Raises `LookupError`.

    >>> as_first_released("镕".encode("gbk"), "gb2312").decode("utf-8-sig")
    '\ufffdF'
    """
    content = _content(data, MAX_FEED_BYTES)
    return content.decode(stated_encoding(content) or charset or "utf-8", "replace").encode("utf-8-sig", "replace")


def parse_opml(data: bytes) -> list[str]:
    """The URLs of the feeds, each once, from folders of any depth.

    >>> parse_opml(b'<opml><body><outline text="News"><outline xmlUrl="https://a.example/rss"/></outline></body></opml>')
    ['https://a.example/rss']
    """
    text = _BARE_AMPERSAND.sub("&amp;", xml_text(_content(data, MAX_FEED_BYTES), errors="replace"))
    text = _FEED_TAG.sub(r"<outline \1 />", _OTHER_TAG.sub("&lt;", text))
    # In bytes, since it would fetch a string that is a URL, and in ASCII, since it would guess their encoding.
    listed = listparser.parse(text.encode("ascii", "xmlcharrefreplace"))
    if not listed.version.startswith("opml"):
        raise BrokenInput("this is not OPML")
    if listed.feeds and "</opml" not in text.lower():
        raise BrokenInput("the OPML is cut short")
    urls = (feed.url for feed in listed.feeds)
    return list(dict.fromkeys(_FEED_SCHEME.sub(lambda found: "http:" * bool(found[1]), url) for url in urls))


def _is_fault(record: object) -> bool:
    return isinstance(record, InvalidDocument)


def _has_too_many_items(content: bytes, is_json: bool) -> bool:
    if is_json:
        return sum(map(content.count, b"{[,")) > _MAX_JSON_VALUES
    return any(islice(_ITEM_TAG.finditer(content), MAX_FEED_ITEMS, None))


def _too_many_items() -> BrokenInput:
    return BrokenInput(f"over the limit of {MAX_FEED_ITEMS:,} items a feed, or as much other data")


def _content(data: bytes, max_bytes: int) -> bytes:
    content, room = bytearray(), Room()
    chunks = (data[start : start + CHUNK_BYTES] for start in range(0, len(data), CHUNK_BYTES))
    for chunk in unpacked(room.earned_by(chunks), room):
        content += chunk
        if len(content) > max_bytes:
            raise BrokenInput(f"over the limit of {max_bytes:,} bytes a feed")
    return bytes(content)
