"""Which of a feed's items are new or changed since its last poll.

Sending only these saves work. It also keeps an item that outlasts the stream's retention from coming back as news, and
two feeds with different texts for one link from overwriting each other at every poll.
"""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

import orjson
from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from topicwire.domain.addresses import without_tracking
from topicwire.domain.document import MAX_ID_LENGTH, Document, stored_fields
from topicwire.service.config import ServerConfig
from topicwire.service.feeds.download import Download
from topicwire.service.feeds.links import Links
from topicwire.sources.errors import BrokenInput, InvalidDocument
from topicwire.sources.feeds.items import with_readable_date
from topicwire.sources.feeds.parsing import as_first_released, parse_feed
from topicwire.sources.fields import find_parts
from topicwire.sources.input_record import over_limit
from topicwire.sources.records import day_order, parse_document

# Hashes of an item's id and of its fields.
_HASHES = struct.Struct(">QQ")
# A feed's memory is this, its `Links` as a line of JSON, and then its items' hashes.
_LINKS_FIRST = b"links 1:"


@dataclass(slots=True)
class Items:
    """`fresh` holds ids and records, in the feed's order. `edited` are those ids that the feed had before."""

    count: int
    fresh: list[tuple[str, object]] = field(default_factory=list)
    edited: set[str] = field(default_factory=set)
    faults: list[str] = field(default_factory=list)
    date_faults: list[str] = field(default_factory=list)
    memory: bytearray = field(default_factory=bytearray)


def find_fresh_items(download: Download, url: str, memory: bytes, zone: ZoneInfo, config: ServerConfig) -> Items:
    """`memory` is that of the last poll's `Items`. Raises `BrokenInput`."""
    records = parse_feed(download.content, url, charset=download.charset, final_url=download.final_url)
    items, (links, seen) = Items(len(records)), _unpack(memory)
    seen_ids = {id_hash for id_hash, _ in seen}

    def was_listed(id: str) -> bool:
        return xxh3_64_intdigest(id.encode(errors="replace")) in seen_ids

    listed, day_first = [], day_order(find_parts(record, {}) for record in records if isinstance(record, dict))
    for place, written in enumerate(records, 1):
        record, date_fault = with_readable_date(written, zone, day_first)
        try:
            listed.append((_parsed(record, zone, config), record))
            items.date_faults += [f"item {place}: {date_fault}"] if date_fault else []
        except InvalidDocument as error:
            items.faults.append(f"item {place}: {error}")
    if seen and not knows_links(memory):
        links.aliases = {own: id for own, id in _first_ids(download, url, records) if was_listed(id)}
    links.follow([document for document, _ in listed], was_listed)
    items.memory += _LINKS_FIRST + orjson.dumps(links) + b"\n"
    for document, record in listed:
        id = links.aliases.get(document.id, document.id)
        fields = stored_fields(document) | {"id": id, "url": document.url and without_tracking(document.url)}
        pair = xxh3_64_intdigest(id.encode()), xxh3_64_intdigest(orjson.dumps(fields))
        items.memory += _HASHES.pack(*pair)
        if pair not in seen:
            items.fresh.append((id, record | {"id": id} if id != document.id and isinstance(record, dict) else record))
            items.edited.update([id] if pair[0] in seen_ids else [])
    return items


def with_own_id(id: str, record: object, parts: Sequence[str]) -> object:
    """The item, with a hash of some of its parts after its id."""
    if not parts or not isinstance(record, dict):
        return record
    found = find_parts(record, {})
    own = xxh3_64_hexdigest(ascii([found.get(part) for part in parts]).encode())
    return record | {"id": f"{id[: MAX_ID_LENGTH - len(own) - 1]}#{own}"}


def knows_links(memory: bytes) -> bool:
    """Format 1 kept only the hashes."""
    return memory.startswith(_LINKS_FIRST)


def _first_ids(download: Download, url: str, records: list[object]) -> list[tuple[str, str]]:
    """Each item's id, and the one that release 0.1.0 made of it. They differ where it garbled a guid, link or title."""
    try:
        before = parse_feed(as_first_released(download.content, download.charset), url, final_url=download.final_url)
        pairs = list(zip(records, before, strict=True))
    except (BrokenInput, LookupError, ValueError):
        return []
    ids = ((now.get("id"), then.get("id")) for now, then in pairs if isinstance(now, dict) and isinstance(then, dict))
    return [(own, id) for own, id in ids if isinstance(own, str) and isinstance(id, str) and own != id]


def _unpack(memory: bytes) -> tuple[Links, set[tuple[int, int]]]:
    links = b"{}"
    if knows_links(memory):
        links, _, memory = memory.removeprefix(_LINKS_FIRST).partition(b"\n")
    return Links(**orjson.loads(links)), set(_HASHES.iter_unpack(memory))


def _parsed(record: object, zone: ZoneInfo, config: ServerConfig) -> Document:
    document = parse_document(record, zone, max_depth=config.max_metadata_depth)
    if len(orjson.dumps(stored_fields(document))) > config.max_document_bytes:
        raise InvalidDocument(None, over_limit(config.max_document_bytes))
    return document
