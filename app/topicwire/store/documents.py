"""Stored documents, and the answers that they were given."""

import math
from collections.abc import AsyncIterator, Iterable, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple, Self

import orjson
from pydantic import TypeAdapter

from topicwire.domain.assignment import Assignment
from topicwire.domain.document import Document, stored_fields
from topicwire.domain.old_formats import stored_assignment
from topicwire.domain.page import Page
from topicwire.domain.stored_document import ListedDocument, StoredDocument
from topicwire.store.errors import NotFound, ShelfUnavailable
from topicwire.store.redis.connection import Store
from topicwire.store.redis.layout import (
    DIGEST_LENGTH,
    SORTABLE_LENGTH,
    digest,
    id_digest,
    keys_of,
    sortable,
    unsortable,
)
from topicwire.store.redis.pages import PAGE_BYTES, Json, all_rows, read_index, read_rows
from topicwire.store.shelf import unshelve
from topicwire.store.streams import read_stream
from topicwire.store.topics import read_family

_SCAN_STRIDE = 64
_COUNT_STRIDE = 1000
_WITHOUT_TEXT, _WITH_TEXT = 0, 1
_LISTED, _STORED = TypeAdapter(ListedDocument), TypeAdapter(StoredDocument)


class Answer(NamedTuple):
    """A document's assignment as JSON, and a fingerprint of the fields last stored."""

    fingerprint: str
    assignment: bytes

    @classmethod
    def of(cls, fingerprint: str, assignment: Assignment) -> Self:
        return cls(fingerprint, orjson.dumps(assignment))

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        return cls(packed[:DIGEST_LENGTH].decode(), stored_assignment(packed[DIGEST_LENGTH:]))

    def pack(self) -> bytes:
        return self.fingerprint.encode() + self.assignment

    @property
    def has_topic(self) -> bool:
        return orjson.loads(self.assignment)["topic_id"] is not None


# All that a deleted document leaves, under the digest of its id.
BARRED = Answer("", b"")


class Origin(NamedTuple):
    """What the service stores with a document's own fields. See `ListedDocument`."""

    detected_language: str
    feed_id: str | None
    counted_at: datetime


class Filing(NamedTuple):
    """A stored document, the time that it counts at, and its topics: the current one, then any that it has left.

    If the archive no longer has its record, it `is_lost`, and `document` is a blank.
    """

    digest: str
    document: Document
    time: datetime
    topic_ids: list[str]
    duplicate_of: str | None
    feed_id: str | None
    is_lost: bool = False
    detected_language: str | None = None

    @property
    def is_copy(self) -> bool:
        """A lost document's source is unknown, so like a copy it counts for none."""
        return self.is_lost or self.duplicate_of is not None


class Placed(NamedTuple):
    """A document, and the topic that it was put in, which may since have been merged."""

    document: StoredDocument
    topic_id: str | None


class Heading(NamedTuple):
    """What a list needs to name a document. `text` is empty unless the title is blank."""

    id: str
    title: str
    source: str | None
    url: str | None
    text: str


def fingerprint(document: Document) -> str:
    """The same for the same fields, whatever the order of keys or the zone that the date is spelled in."""
    instant = document.published_at and document.published_at.timestamp()
    return digest(orjson.dumps(stored_fields(document) | {"published_at": instant}, option=orjson.OPT_SORT_KEYS))


def pack_fields(document: Document, origin: Origin) -> bytes:
    fields = {name: value for name, value in stored_fields(document).items() if name != "text"}
    return orjson.dumps(fields | origin._asdict(), option=orjson.OPT_UTC_Z)


async def read_document(store: Store, stream: str, document_id: str) -> StoredDocument:
    for row in await all_rows(store, "read_documents", stream, [id_digest(document_id)], _WITH_TEXT):
        return _stored(*row)
    raise NotFound(f"stream {stream!r} has no document {document_id!r}")


async def unknown_ids(store: Store, stream: str, ids: Iterable[str]) -> set[str]:
    digests = {id: id_digest(id) for id in ids}
    stored = await _stored_among(store, stream, list(digests.values()))
    known = {*stored, *await barred_among(store, stream, list(set(digests.values()) - set(stored)))}
    return {id for id, digest in digests.items() if digest not in known}


async def _stored_among(store: Store, stream: str, digests: Sequence[str]) -> list[str]:
    arrivals = await store.call("ZMSCORE", keys_of(stream).arrivals, *digests) if digests else []
    return [digest for digest, arrival in zip(digests, arrivals, strict=True) if arrival is not None]


async def barred_among(store: Store, stream: str, digests: Sequence[str]) -> list[str]:
    answers = await store.call("HMGET", keys_of(stream).answers, *digests) if digests else []
    return [digest for digest, answer in zip(digests, answers, strict=True) if answer == BARRED.pack()]


async def read_answers(store: Store, stream: str, ids: Sequence[str]) -> dict[str, Answer]:
    """Of documents that are known to be stored."""
    rows = await all_rows(store, "read_answers", stream, [*map(id_digest, ids)])
    if len(rows) < len(ids):
        raise ShelfUnavailable("the archive has deleted one of these documents, and Redis has yet to follow")
    return dict(zip(ids, map(Answer.unpack, rows), strict=True))


async def read_members(store: Store, stream: str, topic_id: str, after: str | None, limit: int) -> Page[ListedDocument]:
    """A topic's documents, oldest first. A merged id stands for its survivor."""
    positions = await _member_positions(store, stream, topic_id, after, limit + 1)
    rows, cursor = await _page_of_rows(store, stream, positions, limit, _WITHOUT_TEXT)
    return Page([_LISTED.validate_python(_fields(*row)) for row in rows], cursor)


async def read_members_with_text(
    store: Store, stream: str, topic_id: str, after: str | None, limit: int, descending: bool
) -> Page[StoredDocument]:
    positions = await _member_positions(store, stream, topic_id, after, limit + 1, descending)
    rows, cursor = await _page_of_rows(store, stream, positions, limit, _WITH_TEXT)
    return Page([_stored(*row) for row in rows], cursor)


async def read_latest_members(
    store: Store, stream: str, topic_id: str, since: datetime | None, until: datetime | None, limit: int
) -> list[ListedDocument]:
    """A topic's last documents in a period, newest first."""
    first, last = _span(since, until)
    positions = [one for one in await _member_positions(store, stream, topic_id, last, limit, True) if one > first]
    rows, _ = await _page_of_rows(store, stream, positions, limit, _WITHOUT_TEXT)
    return [_LISTED.validate_python(_fields(*row)) for row in rows]


async def count_members(
    store: Store, stream: str, topic_ids: Sequence[str], since: datetime | None, until: datetime | None
) -> list[int]:
    """How many documents each topic has in a period."""
    counts: list[int] = []
    for start in range(0, len(topic_ids), _COUNT_STRIDE):
        parts = read_rows(
            store, "count_members", stream, topic_ids[start : start + _COUNT_STRIDE], *_span(since, until)
        )
        counts += [count async for part in parts for count in part.rows]
    return counts


async def earliest_members(store: Store, stream: str, topic_ids: Sequence[str]) -> dict[str, str]:
    """The digest of each topic's first document, if it has any."""
    positions = [row async for part in read_rows(store, "read_first_members", stream, topic_ids) for row in part.rows]
    return {id: one[-DIGEST_LENGTH:].decode() for id, one in zip(topic_ids, positions, strict=True) if one}


async def scan_listed(store: Store, stream: str, digests: Sequence[str]) -> AsyncIterator[list[ListedDocument]]:
    """Those of the documents that are still stored, a few at a time."""
    async for part in read_rows(store, "read_documents", stream, digests, _WITHOUT_TEXT):
        yield [_LISTED.validate_python(_fields(*row)) for row in part.rows if row]


async def first_member_digests(store: Store, stream: str, topic_id: str, count: int) -> list[str]:
    return [position[-DIGEST_LENGTH:] for position in await _member_positions(store, stream, topic_id, None, count)]


async def scan_headings(store: Store, stream: str, digests: Sequence[str]) -> AsyncIterator[list[Heading]]:
    """The headings of those documents that are still stored, in order, a few at a time."""
    async for part in read_rows(store, "read_headings", stream, digests):
        yield [_heading(*row) for row in part.rows if row]


async def scan_documents(
    store: Store, stream: str, last_arrival: datetime | None, received_after: datetime | None = None
) -> AsyncIterator[list[StoredDocument]]:
    """The documents received up to a time, in order of arrival, a few at a time."""
    after, last = (time.timestamp() if time else -math.inf for time in (received_after, last_arrival))
    while after < last:
        digests, after = await arrivals_after(store, stream, after, last, _SCAN_STRIDE)
        if not digests:
            await read_stream(store, stream)  # A stream that was deleted meanwhile must not pass for complete.
        async for part in read_rows(store, "read_documents", stream, digests, _WITH_TEXT):
            yield [_stored(*row) for row in part.rows if row]


async def arrivals_after(store: Store, stream: str, after: float, last: float, count: int) -> tuple[list[str], float]:
    """About `count` digests that arrived after one time and up to another, and the time to go on from."""
    digests, edge = await store.run("read_arrivals", stream, after, last, count)
    return [digest.decode() for digest in digests], float(edge)


async def scan_late(
    store: Store, stream: str, since: datetime, until: datetime, earliest: datetime
) -> AsyncIterator[list[str]]:
    """The digests of the documents that arrived in a period, and count before it but not before `earliest`."""
    after, last = since.timestamp(), until.timestamp()
    while after < last:
        digests, after = await arrivals_after(store, stream, after, last, _COUNT_STRIDE)
        places = await store.call("HMGET", keys_of(stream).places, *digests) if digests else []
        yield [one for one, place in zip(digests, places, strict=True) if place and earliest <= _time_of(place) < since]


async def read_placed(store: Store, stream: str, digests: Sequence[str]) -> AsyncIterator[dict[str, Placed | None]]:
    """By digest and in order, a few at a time. None stands for a document that is gone."""
    unread = iter(digests)
    async for part in read_rows(store, "read_placed", stream, digests):
        placed = (row and Placed(_stored(*row[1:]), row[0] and row[0].decode()) for row in part.rows)
        yield {digest: one for one, digest in zip(placed, unread, strict=False)}


async def arrived_before(store: Store, stream: str, time: datetime, limit: int) -> list[str]:
    """The digests of the first documents received before a time."""
    command = ("ZRANGE", keys_of(stream).arrivals, "-inf", f"({time.timestamp()}", "BYSCORE", "LIMIT", 0, limit)
    return [digest.decode() for digest in await store.call(*command)]


async def read_filings(store: Store, stream: str, digests: Iterable[str]) -> list[Filing]:
    """For a writer: it first brings back what has left Redis of these documents and their topics."""
    await unshelve(store, stream, digests := list(digests))
    return [_filing(*row) for row in await all_rows(store, "read_filings", stream, digests)]


def _filing(
    digest: bytes, fields: bytes | None, text: bytes, answer: bytes, place: bytes | None, homes: list[bytes]
) -> Filing:
    time, topic_ids = _time_of(place), [topic_id.decode() for topic_id in homes]
    if fields is None:
        return Filing(digest.decode(), Document(title="?"), time, topic_ids, None, None, is_lost=True)
    stored = orjson.loads(fields)
    return Filing(
        digest.decode(),
        Document(**stored, text=text.decode()),
        time,
        topic_ids,
        duplicate_of=orjson.loads(Answer.unpack(answer).assignment)["duplicate_of"],
        feed_id=stored.get("feed_id"),
        detected_language=stored.get("detected_language"),
    )


def _time_of(place: bytes | None) -> datetime:
    seconds = unsortable(place.decode().rpartition("/")[2][:SORTABLE_LENGTH]) if place else 0
    return datetime.fromtimestamp(seconds, UTC)


def _span(since: datetime | None, until: datetime | None) -> tuple[str, str]:
    """The positions in `members` that a period's documents lie between."""
    return sortable(since.timestamp() if since else -math.inf), sortable(until.timestamp() if until else math.inf)


async def _member_positions(
    store: Store, stream: str, topic_id: str, after: str | None, count: int, descending: bool = False
) -> list[str]:
    family = await read_family(store, stream, topic_id)
    return await read_index(store, stream, keys_of(stream).members, family, after, count, descending)


async def _page_of_rows(
    store: Store, stream: str, positions: list[str], limit: int, text_option: int
) -> tuple[list[Any], str | None]:
    """The documents at the first positions, up to `limit` or `PAGE_BYTES`, and the cursor for the rest."""
    digests = [position[-DIGEST_LENGTH:] for position in positions[:limit]]
    rows: list[Any] = []
    size = 0
    async for part in read_rows(store, "read_documents", stream, digests, text_option):
        rows, size = rows + part.rows, size + part.size
        if size >= PAGE_BYTES:
            break
    return [row for row in rows if row], positions[len(rows) - 1] if len(rows) < len(positions) else None


def _heading(id: bytes, title: bytes, source: bytes | None, url: bytes | None, text: bytes | None) -> Heading:
    return Heading(
        id=id.decode(),
        title=title.decode(),
        source=None if source is None else source.decode(),
        url=None if url is None else url.decode(),
        text=text.decode() if text and not title.decode().strip() else "",
    )


def _stored(*row: Any) -> StoredDocument:
    return _STORED.validate_python(_fields(*row))


def _fields(
    fields: bytes, text: bytes | None, answer: bytes, arrival: bytes, topic_id: bytes | None, storyline_id: bytes | None
) -> Json:
    stored, received_at = orjson.loads(fields), datetime.fromtimestamp(float(arrival), UTC)
    if "counted_at" not in stored:  # before format 3
        date = stored["published_at"]
        stored["counted_at"] = min(datetime.fromisoformat(date), received_at) if date else received_at
    return {
        **stored,
        "text": (text or b"").decode(),
        "received_at": received_at,
        **orjson.loads(Answer.unpack(answer).assignment),
        "current_topic_id": topic_id and topic_id.decode(),
        "current_storyline_id": storyline_id and storyline_id.decode(),
    }
