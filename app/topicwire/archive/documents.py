"""Reading stored documents, and the answers that they were given."""

import math
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple, TypeVar

import orjson
from pydantic import TypeAdapter

from topicwire.archive.cursors import cursor_of, read_cursor, read_number
from topicwire.archive.view import Row, View, batches
from topicwire.domain.digests import id_digest
from topicwire.domain.page import Page
from topicwire.domain.stored_document import ListedDocument, StoredDocument
from topicwire.store.errors import NotFound
from topicwire.store.redis.pages import PAGE_BYTES, Json

Kind = TypeVar("Kind", bound=ListedDocument)

# A document can have megabytes, so few are read at a time.
_AT_ONCE = 64
_SAMPLE = 500
_OWN = "FROM topicwire_documents WHERE stream_id = :stream"
_IN_PERIOD = f"{_OWN} AND topic_id = :topic AND time >= :since AND time < :until"
# Once an erasure has taken an answer's label, the present one of the document's topic stands in.
_READING = """
SELECT d.digest, d.position, d.time, d.trail, d.received_at, d.topic_id, t.storyline_id, c.fields, c.answer,
  coalesce(q.words, t.summary) AS words, {text}
FROM topicwire_documents d
JOIN topicwire_contents c ON c.stream_id = d.stream_id AND c.position = d.position
LEFT JOIN topicwire_topics t ON t.stream_id = d.stream_id AND t.id = d.topic_id
LEFT JOIN topicwire_quotes q ON q.stream_id = d.stream_id AND q.topic_id = d.first_topic_id AND q.name = d.label_name
WHERE d.stream_id = :stream AND d.{key} IN :ids
"""
# `|| ''` keeps the database from walking the whole topic for each document.
_IN_TOPIC = f"{_OWN} AND topic_id || '' = :topic"
_IS_FIRST_OF_ITS_TEXT = f"""AND (d.original IS NULL OR (
  NOT EXISTS (SELECT 1 {_IN_TOPIC} AND digest = d.original AND original IS NULL)
  AND NOT EXISTS (SELECT 1 {_IN_TOPIC} AND original = d.original AND position < d.position)
))"""
_ADAPTERS: dict[type, TypeAdapter[Any]] = {kind: TypeAdapter(kind) for kind in (ListedDocument, StoredDocument)}


class Heading(NamedTuple):
    """What a list needs to name a document. `text` is empty unless the title is blank."""

    id: str
    title: str
    source: str | None
    url: str | None
    text: str


class Growth(NamedTuple):
    """The last commit that touched one of a topic's documents, and when its last document arrived."""

    commit: int
    received_at: datetime


class Sample(NamedTuple):
    """The dates and sizes in bytes of some documents, which stand for `total`."""

    total: int
    documents: list[tuple[datetime | None, int]]


def document_rows(view: View, keys: Sequence[str] | Sequence[int], with_text: bool = True) -> Iterator[Row]:
    """By digest or by position, in the order given. Those that are gone are left out."""
    key = "digest" if keys and isinstance(keys[0], str) else "position"
    sql = _READING.format(key=key, text="c.text" if with_text else "NULL AS text")
    for part in batches(keys, _AT_ONCE):
        rows = {getattr(row, key): row for row in view.rows(sql, ids=part)}
        yield from (rows[one] for one in part if one in rows)


def document_of(row: Row, kind: type[Kind]) -> Kind:
    _, _, _, _, received_at, topic_id, storyline_id, fields, _, _, text = row
    now = {"received_at": datetime.fromtimestamp(received_at, UTC), "text": (text or b"").decode()}
    now |= {"current_topic_id": topic_id, "current_storyline_id": storyline_id}
    document: Kind = _ADAPTERS[kind].validate_python(orjson.loads(fields) | answer_of(row) | now)
    return document


def answer_of(row: Row) -> Json:
    answer: Json = orjson.loads(row.answer)
    return answer | {"label": orjson.loads(row.words)["label"]} if row.words else answer


def read_documents(view: View, keys: Sequence[str] | Sequence[int], kind: type[Kind]) -> Iterator[Kind]:
    return (document_of(row, kind) for row in document_rows(view, keys, kind is StoredDocument))


def read_document(view: View, document_id: str) -> StoredDocument:
    for document in read_documents(view, [id_digest(document_id)], StoredDocument):
        return document
    raise NotFound(f"stream {view.stream.name!r} has no document {document_id!r}")


def read_answers(view: View, ids: Iterable[str]) -> dict[str, bytes]:
    """As JSON and by id."""
    answers = map(answer_of, document_rows(view, [*map(id_digest, ids)], with_text=False))
    return {answer["id"]: orjson.dumps(answer) for answer in answers}


def positions_of(view: View, digests: Iterable[str]) -> dict[str, int]:
    """Erased documents have one too."""
    return {row[0]: row[1] for row in view.rows_among(f"SELECT digest, position {_OWN} AND digest IN :ids", digests)}


def read_fields(view: View, digests: Iterable[str]) -> dict[str, bytes]:
    """All but the text, as JSON and by digest."""
    sql = "SELECT digest, fields FROM topicwire_documents JOIN topicwire_contents USING (stream_id, position)"
    return dict(view.rows_among(f"{sql} WHERE stream_id = :stream AND digest IN :ids", digests))


def read_rewritten(view: View, digests: Iterable[str]) -> dict[str, bool]:
    """Of those that are stored: whether an update has given it another text."""
    sql = f"SELECT digest, is_rewritten {_OWN} AND digest IN :ids AND received_at + 0 IS NOT NULL"
    return {row[0]: bool(row[1]) for row in view.rows_among(sql, digests)}


def read_headings(view: View, keys: Sequence[str] | Sequence[int]) -> Iterator[Heading]:
    for row in document_rows(view, keys, with_text=False):
        fields = orjson.loads(row.fields)
        texts = () if fields["title"].strip() else (one.text.decode() for one in document_rows(view, [row.position]))
        yield Heading(fields["id"], fields["title"], fields["source"], fields["url"], "".join(texts))


def read_members(
    view: View,
    topic_id: str,
    kind: type[Kind],
    after: str | None,
    limit: int,
    descending: bool = False,
    *,
    without_copies: bool = False,
) -> Page[Kind]:
    """A topic's documents, by time and then as they were assigned. A page ends early at `PAGE_BYTES`."""
    time, position = read_cursor(after) if after else (math.inf if descending else -math.inf, "0")
    beyond, order = ("<", "DESC") if descending else (">", "ASC")
    positions = view.column(
        "SELECT position FROM topicwire_documents d WHERE stream_id = :stream AND topic_id = :topic "
        f"AND (time, position) {beyond} (:time, :position) {_IS_FIRST_OF_ITS_TEXT if without_copies else ''} "
        f"ORDER BY time {order}, position {order} LIMIT :limit",
        **{"topic": topic_id, "time": time, "position": read_number(position), "limit": limit + 1},
    )
    items, size, cursor = list[Kind](), 0, None
    for row in document_rows(view, positions[:limit], kind is StoredDocument):
        items.append(document_of(row, kind))
        size, cursor = size + len(row.fields) + len(row.text or b""), cursor_of(row.time, row.position)
        if size >= PAGE_BYTES:
            break
    return Page(items, cursor if len(items) < len(positions) else None)


def latest_positions(
    view: View, topic_id: str, since: datetime | None, until: datetime | None, limit: int
) -> list[int]:
    """Of a topic's last documents in a period, newest first."""
    sql = f"SELECT position {_IN_PERIOD} ORDER BY time DESC, position DESC LIMIT :limit"
    return view.column(sql, topic=topic_id, limit=limit, **_span(since, until))


def latest_versions(view: View, topic_id: str, limit: int) -> dict[int, str]:
    """Of a topic's last documents, by position: a value that changes with any of its fields."""
    sql = f"SELECT position, digest, fingerprint {_OWN} AND topic_id = :topic ORDER BY time DESC, position DESC"
    return {row[0]: f"{row[1]} {row[2]}" for row in view.rows(f"{sql} LIMIT :limit", topic=topic_id, limit=limit)}


def count_members(
    view: View, topic_ids: Iterable[str], since: datetime | None, until: datetime | None
) -> dict[str, int]:
    """Of the topics that have documents in a period."""
    sql = f"SELECT topic_id, count(*) {_IN_PERIOD.replace('= :topic', 'IN :ids')} GROUP BY topic_id"
    return {row[0]: row[1] for row in view.rows_among(sql, topic_ids, **_span(since, until))}


def copy_positions(view: View, topic_id: str, document: ListedDocument) -> list[int]:
    """Of the topic's other documents that copy this one, or what it copies. Oldest first."""
    sql = f"SELECT position {_IN_TOPIC} AND original = :original AND digest != :own ORDER BY time, position"
    own, original = id_digest(document.id), id_digest(document.duplicate_of or document.id)
    return view.column(sql, topic=topic_id, original=original, own=own)


def member_digests(view: View, topic_id: str, count: int) -> list[str]:
    """Of a topic's first documents."""
    sql = f"SELECT digest {_OWN} AND topic_id = :topic ORDER BY time, position LIMIT :limit"
    return view.column(sql, topic=topic_id, limit=count)


def first_image(view: View, topic_id: str, count: int) -> str | None:
    """Among a topic's first documents."""
    own = "SELECT fields FROM topicwire_contents c WHERE c.stream_id = d.stream_id AND c.position = d.position"
    members = "FROM topicwire_documents d WHERE d.stream_id = :stream AND topic_id = :topic"
    rows = view.column(f"SELECT ({own}) {members} ORDER BY time, position LIMIT :limit", topic=topic_id, limit=count)
    return next(filter(None, (orjson.loads(fields).get("image") for fields in rows if b'"image":' in fields)), None)


def read_growth(view: View, topic_ids: Iterable[str]) -> dict[str, Growth]:
    """Of the topics that have documents."""
    sql = f"SELECT topic_id, max(changed), max(received_at) {_OWN} AND topic_id IN :ids GROUP BY topic_id"
    return {row[0]: Growth(row[1], datetime.fromtimestamp(row[2], UTC)) for row in view.rows_among(sql, topic_ids)}


def current_topics(view: View, digests: Iterable[str]) -> dict[str, str]:
    """By digest, for the documents that are in one."""
    return {
        row[0]: row[1]
        for row in view.rows_among(f"SELECT digest, topic_id {_OWN} AND digest IN :ids", digests)
        if row[1]
    }


def earliest_members(view: View, topic_ids: Iterable[str]) -> dict[str, str]:
    """The digest of each topic's first document, if it has any."""
    first = f"SELECT digest {_OWN} AND topic_id = t.id ORDER BY time, position LIMIT 1"
    sql = f"SELECT id, ({first}) FROM topicwire_topics t WHERE t.stream_id = :stream AND id IN :ids"
    return {id: digest for id, digest in view.rows_among(sql, topic_ids) if digest}


def late_members(view: View, since: datetime, until: datetime, earliest: datetime) -> dict[str, list[int]]:
    """The documents that arrived in a period, and count before it but not before `earliest`.

    It gives their positions by topic, newest first.
    """
    rows = view.rows(
        f"SELECT topic_id, position {_OWN} AND received_at > :since AND received_at <= :until AND time >= :earliest "
        "AND time < :since AND topic_id || '' IS NOT NULL ORDER BY time + 0 DESC, position DESC",
        earliest=earliest.timestamp(),
        **_span(since, until),
    )
    late: dict[str, list[int]] = {}
    for topic_id, position in rows:
        late.setdefault(topic_id, []).append(position)
    return late


def first_arrivals(view: View, limit: int) -> dict[str, float]:
    """When the documents that came first did so, by digest."""
    sql = f"SELECT digest, received_at {_OWN} AND received_at IS NOT NULL ORDER BY received_at, position LIMIT :limit"
    return {row[0]: row[1] for row in view.rows(sql, limit=limit)}


def last_positions(view: View, until: datetime, count: int) -> list[int]:
    """Of the last documents that arrived up to a time, in their order."""
    sql = f"SELECT position {_OWN} AND received_at <= :until ORDER BY received_at DESC, position DESC LIMIT :limit"
    return view.column(sql, until=until.timestamp(), limit=count)[::-1]


def largest_share(view: View, latest: int) -> float:
    """Of the `latest` documents, the largest share that one topic has."""
    recent = f"SELECT topic_id {_OWN} AND received_at + 0 IS NOT NULL ORDER BY position DESC LIMIT :limit"
    counts = view.rows(f"SELECT count(topic_id), count(*) FROM ({recent}) recent GROUP BY topic_id", limit=latest)
    return float(max((row[0] for row in counts), default=0) / max(sum(row[1] for row in counts), 1))


def sample_documents(view: View, total: int) -> Sample:
    """Documents spread evenly over the order of arrival."""
    (first,) = view.column(f"SELECT position {_OWN} AND received_at + 0 IS NOT NULL ORDER BY position LIMIT 1") or [1]
    span = view.stream.positions + 1 - first
    rows = view.rows_among(
        "SELECT fields, length(text) FROM topicwire_contents WHERE stream_id = :stream AND position IN :ids",
        {first + int((number + 0.5) * span / _SAMPLE) for number in range(_SAMPLE)},
    )
    found = ((orjson.loads(fields), size) for fields, size in rows)
    dated = ((one["published_at"], len(one["title"]) + size) for one, size in found)
    return Sample(total, [(date and datetime.fromisoformat(date), size) for date, size in dated])


def _span(since: datetime | None, until: datetime | None) -> dict[str, float]:
    return {"since": since.timestamp() if since else -math.inf, "until": until.timestamp() if until else math.inf}
