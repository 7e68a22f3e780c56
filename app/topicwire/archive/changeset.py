"""What one commit changes in the database. It travels through the outbox as JSON, and `apply.py` stores it."""

from base64 import b64encode
from dataclasses import dataclass, field, fields
from datetime import datetime
from operator import attrgetter
from typing import Any, NamedTuple, Self

import orjson
import xxhash

from topicwire.domain.assignment import Assignment
from topicwire.domain.digests import digest, id_digest
from topicwire.domain.document import Document, stored_fields
from topicwire.domain.storyline import Storyline
from topicwire.domain.topic import Topic
from topicwire.text.embedding import Embedding, Packed

_ANSWER_FIELDS = [one.name for one in fields(Assignment)]
_answer_values = attrgetter(*_ANSWER_FIELDS)


class Origin(NamedTuple):
    """What the service stores with a document's own fields. See `ListedDocument`."""

    detected_language: str | None
    feed_id: str | None
    counted_at: datetime


class Content(NamedTuple):
    """A version of a document. `fields` is JSON, and has all but the text."""

    time: float
    fingerprint: str
    fields: str
    text: str
    vector: str

    @classmethod
    def of(cls, document: Document, origin: Origin, its_fingerprint: str, vector: bytes = b"") -> Self:
        own = stored_fields(document) | origin._asdict()
        text = own.pop("text")
        return cls(origin.counted_at.timestamp(), its_fingerprint, _json(own), text, b64encode(vector).decode())


class Answer(NamedTuple):
    """A document's arrival. `answer` is its assignment as JSON, whose label is among its topic's quotes."""

    received_at: float
    topic_id: str | None
    label_name: str | None
    original: str | None
    answer: str


class Summary(NamedTuple):
    """A topic's or a storyline's row. `summary` is JSON."""

    status: str | None
    merged_into: str | None
    heat: float | None  # JSON has no minus infinity, which is the heat of a topic without documents.
    first_seen: float
    last_seen: float
    documents: int
    sources: int
    summary: str
    storyline_id: str | None = None
    facts: str | None = None

    @classmethod
    def of(cls, one: Topic | Storyline, heat: float, facts: dict[str, Any] | None = None) -> Self:
        merged_into, storyline_id = (one.merged_into, one.storyline_id) if isinstance(one, Topic) else (None, None)
        status = one.status if one.document_count or merged_into else None
        counts = one.first_seen.timestamp(), one.last_seen.timestamp(), one.document_count, one.source_count
        known = None if facts is None else _json(facts)
        return cls(status, merged_into, float(heat), *counts, _json(one), storyline_id, known)


@dataclass(slots=True)
class Changeset:
    """Documents are named by digest. In a dict, only the last value counts, and None deletes."""

    sequence: int = 0
    clock: tuple[float, bool] | None = None  # with whether it is live
    reference_vectors: str | None = None
    removed: dict[str, bool] = field(default_factory=dict)  # True for an erasure
    contents: dict[str, Content] = field(default_factory=dict)
    answers: dict[str, Answer] = field(default_factory=dict)  # Other contents are updates.
    rewritten: list[str] = field(default_factory=list)
    moves: list[tuple[str, str]] = field(default_factory=list)  # a document's id, and its new topic
    merges: list[tuple[str, str]] = field(default_factory=list)
    topics: dict[str, Summary | None] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)  # topics' new storylines
    storylines: dict[str, Summary | None] = field(default_factory=dict)
    storyline_merges: dict[str, str | None] = field(default_factory=dict)
    storyline_titles: dict[str, str | None] = field(default_factory=dict)
    quotes: dict[str, str | None] = field(default_factory=dict)  # by `topic/name`
    alerts: list[tuple[str, float, str]] = field(default_factory=list)  # watch, time, document
    corrections: list[tuple[float, str]] = field(default_factory=list)
    expired_before: float | None = None

    def add_answer(self, assignment: Assignment, received_at: datetime) -> None:
        topic_id, name = assignment.topic_id, None
        if topic_id:
            name = xxhash.xxh3_64_hexdigest((words := _json({"label": assignment.label})).encode())
            self.quotes[f"{topic_id}/{name}"] = words
        original = assignment.duplicate_of and id_digest(assignment.duplicate_of)
        answer = _json(dict(zip(_ANSWER_FIELDS, _answer_values(assignment), strict=True), label=None))
        self.answers[id_digest(assignment.id)] = Answer(received_at.timestamp(), topic_id, name, original, answer)

    def set_reference_vectors(self, vectors: Packed) -> None:
        self.reference_vectors = b64encode(vectors.tobytes()).decode()

    @property
    def is_empty(self) -> bool:
        return not any(getattr(self, name) for name in _PARTS if name != "sequence")

    def pack(self) -> bytes:
        parts = {name: value for name in _PARTS if (value := getattr(self, name)) or value == ""}
        return orjson.dumps(parts, default=tuple)

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        parts = orjson.loads(packed)
        for name, kind in (("contents", Content), ("answers", Answer), ("topics", Summary), ("storylines", Summary)):
            parts[name] = {key: values and kind(*values) for key, values in parts.get(name, {}).items()}
        return cls(**parts)


_PARTS = [one.name for one in fields(Changeset)]


def fingerprint(document: Document) -> str:
    """The same for the same fields, whatever the order of keys or the zone that the date is spelled in."""
    instant = document.published_at and document.published_at.timestamp()
    return digest(orjson.dumps(stored_fields(document) | {"published_at": instant}, option=orjson.OPT_SORT_KEYS))


def vector_tag(encoder: str, references: Packed) -> bytes:
    """A stored vector begins with this, since only those of one encoder can be compared."""
    return xxhash.xxh32_digest(encoder.encode() + references.tobytes())


def tagged_vector(encoder: str, embedding: Embedding) -> bytes:
    return vector_tag(encoder, embedding.references) + embedding.vector.tobytes() if len(embedding.vector) else b""


def _json(value: object) -> str:
    return orjson.dumps(value, option=orjson.OPT_UTC_Z).decode()
