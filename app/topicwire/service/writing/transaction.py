"""A commit in the making."""

import math
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

import orjson

from topicwire.archive.changeset import Changeset, Content, Origin, Summary, fingerprint, tagged_vector
from topicwire.detection.effects.kinds import Configured
from topicwire.detection.journal import JournalledEngine, News
from topicwire.detection.refiling import facts_of
from topicwire.domain.digests import id_digest
from topicwire.domain.event import EventType, Notice
from topicwire.domain.settings import StreamSettings
from topicwire.domain.topic import Topic
from topicwire.encoders.embedder import is_missed
from topicwire.store.events import CAPTION_FIELDS, for_the_log
from topicwire.store.jobs import JobEdit
from topicwire.store.journal import Nights
from topicwire.store.redis.pages import Json
from topicwire.store.writes import Writes
from topicwire.text.prepared import Prepared


class Matches(NamedTuple):
    """The watches that a document matches, each as its mark. It is about all but the `passing` ones.

    `original` is the digest of the document that it copies.
    """

    marks: list[str]
    passing: set[str]
    topic_id: str
    original: str | None


@dataclass(frozen=True, slots=True)
class Tokenised:
    """Stored words that a commit needs. Expiry fills it before the lock, since posts wait for that."""

    documents: dict[str, Prepared] = field(default_factory=dict)  # by digest
    quotes: dict[tuple[str, str], set[str | int]] = field(default_factory=dict)  # their words, by text and language


@dataclass(frozen=True, slots=True)
class Transaction:
    """The engine at the journal's head, what is known there, and all that is to be written.

    `writes` are for Redis and `changes` for the database. The last four fields are what watches must hear of.
    """

    engine: JournalledEngine
    fingerprints: dict[str, str]
    has_documents: bool
    creates_stream: bool
    epoch: str
    nights: Nights
    watches_token: str | None
    writes: Writes
    changes: Changeset
    sent_tag: bytearray  # that of the reference vectors which the database was last sent
    tokenised: Tokenised = field(default_factory=Tokenised)
    matches: dict[str, Matches] = field(default_factory=dict)
    regroupings: list[Notice] = field(default_factory=list)
    reweighed: set[str] = field(default_factory=set)
    followed: dict[str, str] = field(default_factory=dict)

    def configure(self, settings: StreamSettings) -> None:
        self.engine.apply([Configured(settings.model_dump(), at_once=True)])
        self.writes.set_settings(settings)

    def edit_job(self, *edits: JobEdit) -> None:
        """The job's event follows those of the changes so far."""
        self.record_news()
        for edit in edits:
            self.writes.edit_job(edit)

    def put_content(self, prepared: Prepared, feed_id: str | None, counted_at: datetime) -> None:
        """A new document or a new version."""
        document, origin = prepared.document, Origin(prepared.language, feed_id, counted_at)
        digest, own = id_digest(document.id), fingerprint(document)
        vector = tagged_vector(self.engine.state.settings.encoder, prepared.embedding)
        if vector and vector[:4] != self.sent_tag:
            self.changes.set_reference_vectors(prepared.embedding.references)
            self.sent_tag[:] = vector[:4]
        self.changes.contents[digest] = Content.of(document, origin, own, vector)
        if is_missed(prepared.embedding):
            self.writes.set_unencoded(digest, True)
        self.writes.set_fingerprint(digest, own)
        self.fingerprints[document.id] = own

    def remove_document(self, digest: str, is_erasure: bool) -> None:
        self.changes.removed[digest] = is_erasure
        self.writes.remove_document(digest, is_erasure)

    def put_topic(self, topic: Topic, heat: float) -> None:
        """One that the engine has forgotten."""
        self.changes.topics[topic.id] = Summary.of(topic, heat)

    def forget_topic(self, topic_id: str) -> None:
        self.changes.topics[topic_id] = None
        self.writes.set_watched(topic_id, None)

    def record_news(self) -> News:
        """Write what the engine has changed since the last call."""
        news = self.engine.take_news()
        add_news(self.changes, self.engine, news)
        for notice in news.notices:
            self.announce(notice)
        return news

    def announce(self, notice: Notice) -> None:
        changes, data = self.changes, notice.data
        if caption := {name: data[name] for name in CAPTION_FIELDS if name in data}:
            changes.quotes[f"{data['topic_id']}/{notice.type}"] = orjson.dumps(caption).decode()
        if notice.type in ("topic.split", "topic.merged"):
            self.regroupings.append(notice)
        if notice.type == "topic.merged":
            changes.merges.append((data["topic_id"], data["merged_into"]))
        elif notice.type == "storyline.changed":
            changes.storyline_merges |= dict.fromkeys(data["merged_ids"], data["storyline_id"])
        self.log(notice.type, for_the_log(data))

    def log(self, kind: EventType, logged: Json) -> None:
        """An event that is in the log's form already. It gets the time of its news."""
        content = self.changes.contents.get(logged.get("document", ""))
        topic = self.changes.topics.get(logged.get("merged_into") or logged.get("topic_id") or "")
        time = content.time if content else topic.last_seen if topic else None
        self.writes.add_event(kind, logged | {"at": [self.changes.sequence, time and math.ceil(time)]})

    def survivor_of(self, topic_id: str) -> str:
        """After this commit's merges."""
        for merged_id, survivor_id in self.changes.merges:
            topic_id = survivor_id if topic_id == merged_id else topic_id
        return topic_id


def add_news(changes: Changeset, engine: JournalledEngine, news: News) -> None:
    """All but the notices."""
    for topic, heat in news.topics:
        live = engine.state.topics_by_id.get(topic.id)
        changes.topics[topic.id] = Summary.of(topic, heat, facts_of(live) if live else None)
    changes.storylines |= {id: totals and Summary.of(*totals) for id, totals in news.storylines.items()}
    changes.links |= {link.topic_id: link.to_id for link in news.links}
    changes.moves += news.moves.items()
