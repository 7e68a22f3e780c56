"""Which of a feed's items are new or changed since its last poll.

Sending only these saves work. It also keeps an item that outlasts the stream's retention from coming back as news, and
two feeds with different texts for one link from overwriting each other at every poll.
"""

import struct
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

import orjson
from xxhash import xxh3_64_intdigest

from topicwire.service.config import ServerConfig
from topicwire.service.feeds.download import Download
from topicwire.sources.errors import InvalidDocument
from topicwire.sources.feeds import parse_feed
from topicwire.sources.input_record import over_limit
from topicwire.sources.records import parse_document

# Hashes of an item's id and of its fields.
_HASHES = struct.Struct(">QQ")


@dataclass(slots=True)
class Items:
    """`fresh` holds ids and records, in the feed's order. `edited` are those ids that the feed had before."""

    count: int
    fresh: list[tuple[str, object]] = field(default_factory=list)
    edited: set[str] = field(default_factory=set)
    faults: list[str] = field(default_factory=list)
    hashes: bytearray = field(default_factory=bytearray)


def find_fresh_items(download: Download, url: str, last_hashes: bytes, zone: ZoneInfo, config: ServerConfig) -> Items:
    """Raises `BrokenInput`."""
    records = parse_feed(download.content, url, charset=download.charset, final_url=download.final_url)
    items, seen = Items(len(records)), set(_HASHES.iter_unpack(last_hashes))
    seen_ids = {id_hash for id_hash, _ in seen}
    for place, record in enumerate(records, 1):
        try:
            id, pair = _hashed(record, zone, config)
        except InvalidDocument as error:
            items.faults.append(f"item {place}: {error}")
            continue
        items.hashes += _HASHES.pack(*pair)
        if pair not in seen:
            items.fresh.append((id, record))
            items.edited.update([id] if pair[0] in seen_ids else [])
    return items


def _hashed(record: object, zone: ZoneInfo, config: ServerConfig) -> tuple[str, tuple[int, int]]:
    document = parse_document(record, zone, max_depth=config.max_metadata_depth)
    fields = orjson.dumps(vars(document))
    if len(fields) > config.max_document_bytes:
        raise InvalidDocument(None, over_limit(config.max_document_bytes))
    return document.id, (xxh3_64_intdigest(document.id.encode()), xxh3_64_intdigest(fields))
