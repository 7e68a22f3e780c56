"""The engine as a library: a document in, its topic out."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice
from typing import Self

import orjson
import xxhash

from topicwire.detection.effects.changes import Changes
from topicwire.detection.effects.kinds import Tuned
from topicwire.detection.engine import Engine
from topicwire.detection.recluster.plan import is_night_due
from topicwire.detection.revisions import redating_of, revision_in_window
from topicwire.detection.scoring.tuned import weights_for
from topicwire.detection.snapshot import load_state, save_state
from topicwire.detection.state.members import Member
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.topics import TopicState
from topicwire.detection.storylines import has_active_topic, summary_of
from topicwire.domain.assignment import Assignment, Candidate, Caveat, Match
from topicwire.domain.burst import Burst
from topicwire.domain.document import Document, former_id
from topicwire.domain.event import Notice
from topicwire.domain.receipt import IdConflict, Outcome, Receipt
from topicwire.domain.settings import StreamSettings
from topicwire.domain.storyline import Storyline
from topicwire.domain.topic import Topic
from topicwire.encoders.local import embedder_in_process
from topicwire.sources.ordering import time_order, with_last_dated
from topicwire.text.embedding import NO_EMBEDDING, Embedding, InvalidEmbedding
from topicwire.text.prepared import Prepared, prepare, prepare_many
from topicwire.text.reposts import judge_repost, must_be_read_again, pack_version
from topicwire.text.wording import MOST_DOCUMENTS, Article, names_over, worded

Listener = Callable[[Notice], None]
Embed = Callable[[Sequence[Document]], list[Embedding]]

_BATCH = 200


class Detector:
    """Finds the stories in one stream of documents. Not safe to share between threads.

    >>> detector = Detector()
    >>> first = detector.assign(Document(title="Ferry runs aground off Skarvik"))
    >>> second = detector.assign(Document(title="Skarvik ferry aground, all passengers safe"))
    >>> first.is_new, second.topic_id == first.topic_id
    (True, True)
    """

    # The document that is about to be assigned, if it was prepared with its batch.
    _prepared: Prepared | None = None

    def __init__(
        self, settings: StreamSettings | None = None, *, on_notice: Listener | None = None, weights: bytes | None = None
    ) -> None:
        """`weights` is the content of a file from `topicwire tune`. Raises ValueError unless it suits the settings."""
        self._engine = Engine(StreamState(settings or StreamSettings()))
        self._on_notice, self._embed = on_notice, self._load_encoder()
        if weights is not None:
            self._engine.apply([Tuned(dataclasses.asdict(weights_for(self.settings, weights)))])

    @property
    def settings(self) -> StreamSettings:
        return self._engine.state.settings

    def assign(
        self,
        document: Document,
        received_at: datetime | None = None,
        *,
        follows: datetime | None = None,
        replace: bool = False,
    ) -> Receipt:
        """Put a document in a topic. An id that is still in the window gets its first assignment again.

        A new version takes the place of the old one, in the same topic. A different article raises `IdConflict`, and
        an older version changes nothing, unless `replace` is true.

        Give `received_at` on a live stream: undated documents take it, and future dates are held to it.
        `follows` is the last date before this document in its file. It keeps an undated one among the old news there.
        Raises ValueError, and changes nothing, if the encoder is `given` and the document's `embedding` is unusable.
        """
        state = self._engine.state
        if member := state.member(document.id):
            answer = member.answer
            return _receipt_in(answer, *self._repost(member, document, received_at, replace))
        if (id := former_id(document)) and (old := state.member(id)) and old.version == _hash_in_format_2(document):
            return _receipt_in(old.answer, "unchanged")
        return Receipt.of(self._file(document, received_at, follows), "created")

    def assign_many(
        self, documents: Iterable[Document], received_at: datetime | None = None, *, replace: bool = False
    ) -> list[Receipt | IdConflict | InvalidEmbedding]:
        """Assign documents oldest first, as the service does with a batch, and answer in the order given.

        An error takes the place of its document's answer. It is faster than `assign`, and much faster with an encoder.
        """
        given = list(documents)
        order, answers = time_order(given), dict[int, Receipt | IdConflict | InvalidEmbedding]()
        ready = with_last_dated(self._prepared_ahead(given[place] for place in order))
        for place, (document, dated) in zip(order, ready, strict=True):
            try:
                follows = dated.published_at if dated else None
                answers[place] = self.assign(document, received_at, follows=follows, replace=replace)
            except (IdConflict, InvalidEmbedding) as error:
                answers[place] = error
        return [answers[place] for place in range(len(given))]

    def match(self, document: Document, received_at: datetime | None = None) -> Match:
        """The assignment that a document would get, with the words behind it. Changes nothing."""
        return self._engine.match(self._prepare(document), self._arrival_of(document, received_at))

    def recluster(self) -> list[Notice]:
        """Run the nightly step now, as `assign` does whenever a day begins. Returns what it changed."""
        changes = self._engine.apply(self._engine.plan_night())
        self._tell(changes)
        return changes.notices

    def topic(self, topic_id: str) -> Topic | None:
        """A topic that is active, or archived for less than `revive_days`."""
        topic = self._engine.state.topics_by_id.get(topic_id)
        return self._shown(topic) if topic else None

    def topics(self) -> list[Topic]:
        """The active topics, highest trend first."""
        active = (topic for topic in self._engine.state.topics.values() if topic.status == "active")
        return sorted(map(self._shown, active), key=lambda topic: (-topic.trend, topic.id))

    def storyline(self, storyline_id: str) -> Storyline | None:
        """A storyline with those of its topics that `topic` gives, oldest first. A merged id leads to its survivor."""
        state = self._engine.state
        if not (storyline := state.storylines.follow(storyline_id)):
            return None
        topics = sorted(state.storylines.topics_in(storyline), key=lambda topic: (topic.first_seen, topic.id))
        shown = list(map(self._shown, topics))
        return dataclasses.replace(summary_of(state, storyline), topics=shown, names=names_over(shown))

    def storylines(self) -> list[Storyline]:
        """The active storylines of two topics or more, highest trend first."""
        state = self._engine.state
        active = [one for one in state.storylines.kept.values() if one.topic_count > 1 and has_active_topic(state, one)]
        wholes = filter(None, (self.storyline(one.id) for one in active))
        return sorted((dataclasses.replace(one, topics=None) for one in wholes), key=lambda one: (-one.trend, one.id))

    def bursts(self, limit: int = 20) -> list[Burst]:
        """The words that are bursting now, strongest first."""
        return self._engine.bursts(limit)

    def save(self) -> bytes:
        """The detector's whole state, which `load` continues from exactly."""
        return save_state(self._engine.state)

    @classmethod
    def load(cls, data: bytes, *, on_notice: Listener | None = None) -> Self:
        """Raises ValueError if the data is damaged, or from a newer version."""
        detector = cls.__new__(cls)
        detector._engine, detector._on_notice = Engine(load_state(data)), on_notice
        detector._embed = detector._load_encoder()
        return detector

    def _shown(self, topic: TopicState) -> Topic:
        """With the names in its latest documents that are still in the window."""
        state = self._engine.state
        members = filter(None, map(state.members.at, sorted(state.window.rows_of(topic.number).tolist())))
        latest = sorted(members, key=lambda member: member.time)[-MOST_DOCUMENTS:]
        versions = [(member.version or member.headline) + member.language for member in latest]
        shown = worded(self._engine.summary(topic), versions, lambda: list(map(_article_of, latest)))
        has_texts = all(member.version.startswith("{") for member in latest)
        return shown if has_texts else dataclasses.replace(shown, keywords=list(topic.keywords))

    def _file(self, document: Document, received_at: datetime | None, follows: datetime | None) -> Assignment:
        """Assign a document whose id is not in the window."""
        engine, day = self._engine, self._engine.state.day
        arrival = received_at if follows else self._arrival_of(document, received_at)
        decision = engine.decide(self._prepare(document), arrival, follows)
        changes = engine.apply(decision.effects)
        assignment = engine.labelled(decision.assignment)
        self._keep(document, assignment)
        self._tell(changes)
        if is_night_due(engine.state.day, day, self.settings):
            self.recluster()
        return assignment

    def _keep(self, document: Document, first_answer: Assignment | None = None) -> None:
        """Store what is needed if the document's id comes again."""
        if member := self._engine.state.member(document.id):
            member.version = pack_version(document)
            if first_answer:
                member.answer = orjson.dumps(first_answer).decode()

    def _load_encoder(self) -> Embed:
        if self.settings.encoder == "none":
            return lambda documents: [NO_EMBEDDING] * len(documents)
        embedder = embedder_in_process(self.settings.encoder)
        embedder.check()
        return embedder.embed

    def _prepare(self, document: Document) -> Prepared:
        ahead = self._prepared
        prepared = ahead if ahead and ahead.document is document else self._prepare_all([document])[0]
        if fault := self._engine.state.fault_of(prepared.embedding):
            raise InvalidEmbedding(f"embedding: {fault}")
        return prepared

    def _prepare_all(self, documents: Sequence[Document]) -> list[Prepared]:
        prepared = prepare_many(documents, self._engine.state.languages)
        pairs = zip(prepared, self._embed(documents), strict=True)
        return [one if embedding is NO_EMBEDDING else one._replace(embedding=embedding) for one, embedding in pairs]

    def _prepared_ahead(self, documents: Iterable[Document]) -> Iterator[Document]:
        """The same documents, to be assigned as they come. In a batch, each step's tables stay in the cache."""
        rest = iter(documents)
        while batch := list(islice(rest, _BATCH)):
            for prepared in self._prepare_all(batch):
                self._prepared = prepared
                yield prepared.document
        self._prepared = None

    def _arrival_of(self, document: Document, received_at: datetime | None) -> datetime | None:
        """Without any date time would stand still, so that no topic was archived and the window grew for ever."""
        punctual = self._engine.state.clock.punctual
        follows_dates = document.published_at or (punctual and not punctual[-1])
        return received_at or (None if follows_dates else datetime.now(UTC))

    def _repost(
        self, member: Member, sent: Document, received_at: datetime | None, replace: bool
    ) -> tuple[Outcome, Sequence[Caveat]]:
        stored = self._stored_version(member, sent)
        update, warnings = judge_repost(stored, sent, self.settings.zone, received_at, replace=replace)
        if update is None:
            return "unchanged", warnings
        prepared = self._prepare(update) if must_be_read_again(stored, update) else None
        self._keep(update)
        state = self._engine.state
        topic = state.topic_of(state.rows_by_id[member.id])
        revision = revision_in_window(state, prepared) if prepared else None
        redating = redating_of(state, stored, update, topic.id, member.time, received_at)
        changes = self._engine.apply([effect for effect in (revision, redating) if effect])
        changes.announce("document.updated", topic_id=topic.id, document={"id": member.id})
        self._tell(changes)
        return "updated", ()

    def _stored_version(self, member: Member, sent: Document) -> Document:
        """Format 2 kept only a hash and the headline, and format 1 only the headline."""
        if member.version.startswith("{"):
            return Document.model_validate_json(member.version)
        if member.version == _hash_in_format_2(sent):
            return sent
        if not member.version and prepare(sent, self._engine.state.languages).headline == member.headline:
            return sent
        return Document(id=member.id, title=member.headline or "?")

    def _tell(self, changes: Changes) -> None:
        if self._on_notice:
            for notice in changes.notices:
                self._on_notice(notice)


class BatchDetector(Detector):
    """For callers that work ahead, in batches. `embedding_of` gives each embedding."""

    def __init__(
        self,
        settings: StreamSettings,
        embedding_of: Callable[[Document], Embedding],
        on_notice: Listener | None,
        weights: bytes | None,
    ) -> None:
        self._embedding_of = embedding_of
        super().__init__(settings, on_notice=on_notice, weights=weights)

    prepared_ahead = Detector._prepared_ahead

    def create(self, document: Document, received_at: datetime, follows: datetime | None) -> Assignment:
        """Assign a document that the caller takes for new."""
        return self.assign(document, received_at, follows=follows)

    def update(self, document: Document, received_at: datetime) -> None:
        """Put a version in the place of the stored one, if that is still in the window."""
        if member := self._engine.state.member(document.id):
            self._repost(member, document, received_at, replace=True)

    def _load_encoder(self) -> Embed:
        return lambda documents: list(map(self._embedding_of, documents))


class FileDetector(BatchDetector):
    """For a caller that holds all its documents, and never takes a known id for new. So no copies need be stored."""

    @cached_property
    def _versions(self) -> dict[str, Document]:
        return {}

    def create(self, document: Document, received_at: datetime, follows: datetime | None) -> Assignment:
        return self._file(document, received_at, follows)

    def _keep(self, document: Document, first_answer: Assignment | None = None) -> None:
        self._versions[document.id] = document

    def _stored_version(self, member: Member, sent: Document) -> Document:
        return self._versions[member.id]


def _article_of(member: Member) -> Article:
    """Where no version was kept, the headline stands for the article."""
    fields = orjson.loads(member.version) if member.version.startswith("{") else {"title": member.headline}
    return Article(fields["title"], fields.get("text", ""), member.language, fields.get("source"))


def _hash_in_format_2(document: Document) -> str:
    fields = [document.title, document.text, document.source, document.url, document.language]
    return xxhash.xxh3_64_hexdigest(orjson.dumps(fields))


def _receipt_in(answer: str, outcome: Outcome, warnings: Sequence[Caveat] = ()) -> Receipt:
    values = orjson.loads(answer)
    values["candidates"] = [Candidate(**candidate) for candidate in values["candidates"]]
    values["warnings"] = [*(Caveat(**warning) for warning in values["warnings"]), *warnings]
    return Receipt(**values, outcome=outcome)
