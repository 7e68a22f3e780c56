"""Stored documents, and the answers that they were given."""

import math
from collections.abc import AsyncIterator, Iterable
from datetime import UTC, datetime
from typing import NamedTuple, Self

import orjson

from topicwire.domain.assignment import Assignment
from topicwire.domain.document import Document
from topicwire.store.connection import Store
from topicwire.store.errors import NotFound
from topicwire.store.layout import DIGEST_LENGTH, SORTABLE_LENGTH, digest, id_digest, keys_of, unsortable
from topicwire.store.pages import Json, Page, read_index
from topicwire.store.topics import read_family

_SCAN_STRIDE = 64


class Answer(NamedTuple):
    """A document's assignment as JSON, and a fingerprint of the fields last stored."""

    fingerprint: str
    assignment: bytes

    @classmethod
    def of(cls, fingerprint: str, assignment: Assignment) -> Self:
        return cls(fingerprint, orjson.dumps(assignment))

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        return cls(packed[:DIGEST_LENGTH].decode(), packed[DIGEST_LENGTH:])

    def pack(self) -> bytes:
        return self.fingerprint.encode() + self.assignment

    @property
    def has_topic(self) -> bool:
        return orjson.loads(self.assignment)["topic_id"] is not None


# All that a deleted document leaves, under the digest of its id.
BARRED = Answer("", b"")


class Filing(NamedTuple):
    """A stored document, the time that it counts at, and its topics: the current one, then any that it has left."""

    document: Document
    time: datetime
    topic_ids: list[str]
    is_copy: bool


def fingerprint(document: Document) -> str:
    """The same for the same fields, whatever the order of keys or the zone that the date is spelled in."""
    instant = document.published_at and document.published_at.timestamp()
    return digest(orjson.dumps(vars(document) | {"published_at": instant}, option=orjson.OPT_SORT_KEYS))


def pack_fields(document: Document) -> bytes:
    return orjson.dumps(
        {name: value for name, value in vars(document).items() if name != "text"}, option=orjson.OPT_UTC_Z
    )


async def read_document(store: Store, stream: str, document_id: str) -> Json:
    found = await _read(store, stream, [id_digest(document_id)], with_text=True)
    if not found:
        raise NotFound(f"stream {stream!r} has no document {document_id!r}")
    return found[0]


async def unknown_ids(store: Store, stream: str, ids: Iterable[str]) -> set[str]:
    return {id for id in ids if not await store.call("HEXISTS", keys_of(stream).answers, id_digest(id))}


async def read_members(
    store: Store,
    stream: str,
    topic_id: str,
    after: str | None,
    limit: int,
    descending: bool = False,
    with_text: bool = False,
) -> Page:
    """A topic's documents, oldest first unless `descending`. A merged id stands for its survivor."""
    family = await read_family(store, stream, topic_id)
    positions = await read_index(store, stream, keys_of(stream).members, family, after, limit + 1, descending)
    digests = [position[-DIGEST_LENGTH:] for position in positions[:limit]]
    items = await _read(store, stream, digests, with_text)
    return Page(items, positions[limit - 1] if len(positions) > limit else None)


async def read_headings(store: Store, stream: str, digests: Iterable[str]) -> dict[str, Json]:
    """By digest, those of the documents that are still stored. Only one without a title has its text."""
    found = {id_digest(stored["id"]): stored for stored in await _read(store, stream, digests, with_text=False)}
    if untitled := [digest for digest, stored in found.items() if not stored["title"].strip()]:
        found |= {id_digest(stored["id"]): stored for stored in await _read(store, stream, untitled, with_text=True)}
    return found


async def scan_documents(store: Store, stream: str, last_arrival: datetime | None) -> AsyncIterator[list[Json]]:
    """Pages of the documents received up to a time, in order of arrival, with their texts."""
    after, last = -math.inf, last_arrival.timestamp() if last_arrival else -math.inf
    while after < last:
        digests, edge = await store.run("read_arrivals", stream, after, last, _SCAN_STRIDE)
        after = float(edge)
        yield await _read(store, stream, digests, with_text=True)


async def arrived_before(store: Store, stream: str, time: datetime, limit: int) -> list[str]:
    """The digests of the first documents received before a time."""
    command = ("ZRANGE", keys_of(stream).arrivals, "-inf", f"({time.timestamp()}", "BYSCORE", "LIMIT", 0, limit)
    return [digest.decode() for digest in await store.call(*command)]


async def read_filings(store: Store, stream: str, digests: Iterable[str]) -> list[Filing]:
    return [_filing(*row) for row in await store.run("read_filings", stream, *digests)]


def _filing(fields: bytes, text: bytes, answer: bytes, place: bytes | None, topic_ids: list[bytes]) -> Filing:
    time = unsortable(place.decode().rpartition("/")[2][:SORTABLE_LENGTH]) if place else 0
    return Filing(
        Document(**orjson.loads(fields), text=text.decode()),
        datetime.fromtimestamp(time, UTC),
        [topic_id.decode() for topic_id in topic_ids],
        is_copy=orjson.loads(Answer.unpack(answer).assignment)["duplicate_of"] is not None,
    )


async def _read(store: Store, stream: str, digests: Iterable[str], with_text: bool) -> list[Json]:
    return [_document(*row) for row in await store.run("read_documents", stream, int(with_text), *digests)]


def _document(fields: bytes, text: bytes | None, answer: bytes, arrival: bytes, topic_id: bytes | None) -> Json:
    return {
        **orjson.loads(fields),
        **({} if text is None else {"text": text.decode()}),
        "received_at": datetime.fromtimestamp(float(arrival), UTC),
        **orjson.loads(Answer.unpack(answer).assignment),
        "current_topic_id": topic_id and topic_id.decode(),
    }
