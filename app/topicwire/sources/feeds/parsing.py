"""A fetched feed -> records, without I/O. It raises `BrokenInput`."""

import re
from itertools import islice

from topicwire.sources.charsets import stated_encoding
from topicwire.sources.errors import BrokenInput, InvalidDocument
from topicwire.sources.feeds.items import Origin
from topicwire.sources.feeds.xml_feeds import read_xml_feed
from topicwire.sources.files.unpacking import CHUNK_BYTES, Room, unpacked
from topicwire.sources.formats.json_files import PADDING, read_json

MAX_FEED_BYTES = 32 * 1024 * 1024
MAX_FEED_ITEMS = 20_000

# Counted in the bytes, since a parsed item costs a hundred times its smallest spelling.
_ITEM_TAG = re.compile(rb"<(?:\w{1,20}:)?(?:item|entry)[\s/>]", re.IGNORECASE)
_MAX_JSON_VALUES = 50 * MAX_FEED_ITEMS


def parse_feed(
    data: bytes, url: str, *, charset: str | None = None, final_url: str | None = None, max_bytes: int = MAX_FEED_BYTES
) -> list[object]:
    """The items of RSS, Atom, JSON Feed or a NewsAPI answer, gzipped or not, for `parse_document`.

    `url` scopes guids, so give the same one every time. Links are relative to `final_url`, where redirects have led.
    `charset` is that of the Content-Type. An item that cannot be read is an `InvalidDocument` in the list.
    """
    content, origin = unpacked_content(data, max_bytes), Origin.of(url, final_url or url)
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
    content = unpacked_content(data, MAX_FEED_BYTES)
    return content.decode(stated_encoding(content) or charset or "utf-8", "replace").encode("utf-8-sig", "replace")


def _is_fault(record: object) -> bool:
    return isinstance(record, InvalidDocument)


def _has_too_many_items(content: bytes, is_json: bool) -> bool:
    if is_json:
        return sum(map(content.count, b"{[,")) > _MAX_JSON_VALUES
    return any(islice(_ITEM_TAG.finditer(content), MAX_FEED_ITEMS, None))


def _too_many_items() -> BrokenInput:
    return BrokenInput(f"over the limit of {MAX_FEED_ITEMS:,} items a feed, or as much other data")


def unpacked_content(data: bytes, max_bytes: int) -> bytes:
    content, room = bytearray(), Room()
    chunks = (data[start : start + CHUNK_BYTES] for start in range(0, len(data), CHUNK_BYTES))
    for chunk in unpacked(room.earned_by(chunks), room):
        content += chunk
        if len(content) > max_bytes:
            raise BrokenInput(f"over the limit of {max_bytes:,} bytes a feed")
    return bytes(content)
