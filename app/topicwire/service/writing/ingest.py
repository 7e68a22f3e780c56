"""Documents that wait for one stream are decided together and committed as one."""

import asyncio
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import chain
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import orjson

from topicwire.archive.changeset import fingerprint
from topicwire.archive.documents import read_answers
from topicwire.domain.addresses import leaves_its_path
from topicwire.domain.assignment import Caveat
from topicwire.domain.document import Document, former_id
from topicwire.domain.receipt import IdConflict, Outcome
from topicwire.service.errors import DocumentErased, Refusal
from topicwire.service.process.compute import compute
from topicwire.service.watches.watchlist import Watchlist
from topicwire.service.writing.encoding import Encoded, StreamEncoding, refusal_of
from topicwire.service.writing.nights import Reclustering, start_night
from topicwire.service.writing.replica import Replica
from topicwire.service.writing.stream_clock import with_borrowed_time
from topicwire.service.writing.transaction import Transaction
from topicwire.service.writing.updates import (
    Repost,
    Updates,
    apply_updates,
    find_updates,
    further_conflicts,
    judge_reposts,
)
from topicwire.sources.errors import InvalidDocument
from topicwire.sources.ordering import with_last_dated
from topicwire.store.errors import ArchiveUnavailable, NotFound, StoreUnavailable
from topicwire.store.journal import ERASED
from topicwire.text.prepared import Languages, Prepared, prepare_many

# Larger groups would keep single posts waiting behind a batch.
GROUP_DOCUMENTS = 256
_ENCODED_GROUP_DOCUMENTS = 64
GROUP_BYTES = 1_000_000
# What any document costs to decide, as so many bytes of text.
_DOCUMENT_OVERHEAD_BYTES = 1000
# A part ends after so many matches of watches, so that no commit takes Redis long.
_MOST_MATCHES = 10_000
_DELETED = "the stream was deleted while these documents were being stored"


class PackedReceipt(NamedTuple):
    """A `Receipt` whose assignment is JSON, or empty for a feed's known item. `warnings` are about this sending."""

    assignment: bytes
    outcome: Outcome
    warnings: tuple[Caveat, ...] = ()

    @property
    def created(self) -> bool:
        return self.outcome == "created"

    def as_json(self) -> dict[str, Any]:
        fields: dict[str, Any] = orjson.loads(self.assignment)
        return fields | {"warnings": [*fields["warnings"], *self.warnings], "outcome": self.outcome}

    def as_bytes(self) -> bytes:
        if self.warnings:
            return orjson.dumps(self.as_json())
        return b'%b,"outcome":"%b"}' % (self.assignment[:-1], self.outcome.encode())


class _Known(NamedTuple):
    """A receipt that lacks its assignment, which the database has."""

    id: str
    outcome: Outcome = "unchanged"


Result = PackedReceipt | DocumentErased | IdConflict | InvalidDocument


class OtherZone(Exception):
    """The documents' dates were read in a zone that is not the stream's. Read them again in `Intake.zone`."""


class _OtherVersions(Refusal):
    """Updates keep stored fields that they left out, so these documents must be prepared in place of those sent."""

    def __init__(self, documents: list[list[Document]]) -> None:
        self.documents = documents


class _Found(NamedTuple):
    reposts: dict[str, Repost]
    updates: Updates


class _Stored(NamedTuple):
    """A part's results, and the epoch of the stream that has them.

    Updates are made first, so one may be `updated_ahead` of a night that leaves it without a result yet.
    """

    results: list[Result | _Known]
    epoch: str
    updated_ahead: set[str]
    is_night_due: bool


@dataclass(frozen=True, slots=True)
class _Part:
    """As many of one request's documents as fit in a group."""

    documents: list[Document]
    follows: list[datetime | None]  # for each, the last date up to it in its request
    size: int
    zone: ZoneInfo
    received_at: datetime
    trusted_at: datetime  # behind that, while the wall clock is in doubt
    offset: int  # in its request
    waits_for_nights: bool
    epoch: str | None  # of the only stream that may take it; with None, any will do, or a new one
    feed_id: str | None  # of the feed that brought the documents
    may_replace: bool
    receipts: asyncio.Future[_Stored]


class Intake:
    """A stream's queue. Its own task empties it, so a caller who gives up cannot cut a commit short."""

    def __init__(self, replica: Replica, reclustering: Reclustering, encoding: StreamEncoding) -> None:
        self.zone = ZoneInfo("UTC")  # As last seen, which saves asking Redis before every post.
        self._languages = Languages()  # Likewise. If they were wrong, the engine prepares the document again.
        self._replica = replica
        self._reclustering = reclustering
        self._encoding = encoding
        self._waiting: deque[_Part] = deque()
        self._task: asyncio.Task[None] | None = None

    async def submit(
        self,
        documents: Sequence[Document],
        zone: ZoneInfo,
        received_at: datetime,
        epoch: str | None = None,
        feed_id: str | None = None,
        replace: bool = False,
    ) -> list[Result]:
        """Store documents in the order given. Others' documents may come between.

        A batch stops for a heavy night that is due, and runs it here: waiting for a worker could be for ever.
        All go into one stream: that of `epoch`, or else the one that takes the first. If it is deleted, the rest fail.
        """
        receipts: list[Result | _Known] = []
        updated_ahead: set[str] = set()
        trusted_at = self._replica.store.clock.trusted()
        dates = [dated.published_at if dated else None for _, dated in with_last_dated(documents)]
        while len(receipts) < len(documents):
            start = len(receipts)
            chosen, size = _first_part(documents[start : start + self._most_documents])
            follows = dates[start : start + len(chosen)]
            future: asyncio.Future[_Stored] = asyncio.get_running_loop().create_future()
            is_batch = len(documents) > 1
            self._waiting.append(
                _Part(
                    chosen,
                    follows,
                    size,
                    zone,
                    received_at,
                    trusted_at,
                    start,
                    is_batch,
                    epoch,
                    feed_id,
                    replace,
                    future,
                )
            )
            if self._task is None or self._task.done():
                self._task = asyncio.create_task(self._work())
            results, epoch, updated, is_night_due = await future
            for document, result in zip(chosen, results, strict=False):
                if document.id in updated_ahead and isinstance(result, _Known):
                    receipts.append(result._replace(outcome="updated"))
                else:
                    receipts.append(result)
                updated_ahead.discard(document.id)
            updated_ahead |= updated
            if len(results) < len(chosen) and is_night_due:
                await self._reclustering.run_due()
        return await self._with_assignments(receipts, are_wanted=feed_id is None)

    async def drain(self) -> None:
        if self._task:
            await self._task

    @property
    def _most_documents(self) -> int:
        return _ENCODED_GROUP_DOCUMENTS if self._encoding.may_have_encoder else GROUP_DOCUMENTS

    async def _with_assignments(self, receipts: list[Result | _Known], are_wanted: bool) -> list[Result]:
        """They are read after the commit, so that the stream's lock never waits for them."""
        ids, answers = [one.id for one in receipts if isinstance(one, _Known)], {}
        if ids and are_wanted:
            try:
                answers = await self._replica.archive.read_in_haste(self._replica.stream, read_answers, ids)
            except ArchiveUnavailable as error:
                raise ArchiveUnavailable(f"all were stored, but a known document's answer must wait: {error}") from None

        def completed(known: _Known) -> Result:
            if are_wanted and known.id not in answers:
                return DocumentErased()
            return PackedReceipt(answers.get(known.id, b""), known.outcome)

        return [completed(one) if isinstance(one, _Known) else one for one in receipts]

    async def _work(self) -> None:
        while self._waiting:
            group = self._next_group()
            try:
                outcomes = await self._commit_what_can_be(group)
            except Exception as error:
                if type(error) is StoreUnavailable:  # The rest would only time out one after another.
                    group += self._waiting
                    self._waiting.clear()
                outcomes = [error] * len(group)
            for part, outcome in zip(group, outcomes, strict=True):
                _settle(part.receipts, outcome)

    def _next_group(self) -> list[_Part]:
        """No id is in a group twice, so an update always finds the version before it stored."""
        group: list[_Part] = []
        ids: set[str] = set()
        count, size, most = 0, 0, max(self._most_documents, len(self._waiting[0].documents))
        while self._waiting and count + len(self._waiting[0].documents) <= most and size < GROUP_BYTES:
            if not ids.isdisjoint(own_ids := {document.id for document in self._waiting[0].documents}):
                break
            ids |= own_ids
            group.append(part := self._waiting.popleft())
            count, size = count + len(part.documents), size + part.size
        return group

    async def _commit_what_can_be(self, group: list[_Part]) -> list[_Stored | Exception]:
        """While the database is away, only the parts that need it fail."""
        try:
            return await self._commit(group)
        except ArchiveUnavailable as error:
            if len(group) == 1:
                return [error]
            return [outcome for part in group for outcome in await self._commit_what_can_be([part])]

    async def _commit(self, group: list[_Part]) -> list[_Stored | Exception]:
        documents = [part.documents for part in group]
        while True:
            try:
                return await self._commit_versions(group, documents)
            except _OtherVersions as other:
                documents = other.documents

    async def _commit_versions(self, group: list[_Part], documents: list[list[Document]]) -> list[_Stored | Exception]:
        flat, size = list(chain.from_iterable(documents)), sum(map(size_of, chain.from_iterable(documents)))
        ids = [*(document.id for document in flat), *filter(None, map(former_id, flat))]
        prepared = await compute(size, self._prepare, group, documents)

        async def commit(encoded: Encoded) -> list[_Stored | Exception]:
            look = partial(self._look, group, prepared, encoded)
            return await self._replica.change_after(look, partial(self._decide, group, prepared, encoded), ids, size)

        return await self._encoding.run(flat, commit)

    async def _look(
        self, group: list[_Part], prepared: list[list[Prepared]], encoded: Encoded, transaction: Transaction
    ) -> _Found:
        archive, stream = self._replica.archive, self._replica.stream
        prepared = encoded.into(prepared, transaction.engine.state.settings)
        sent = [document for part in group if not _refusal(transaction, part) for document in part.documents]
        replacing = {document.id for part in group if part.may_replace for document in part.documents}
        reposts = await judge_reposts(archive, stream, transaction, sent, replacing)
        for part in group:
            reposts |= further_conflicts(reposts, part.documents)
        new = {id: repost.update for id, repost in reposts.items() if repost.update}
        versions = [[new.get(document.id, document) for document in part.documents] for part in group]
        if versions != [[one.document for one in documents] for documents in prepared]:
            raise _OtherVersions(versions)
        await self._replica.watchlist.prepare(transaction, {one.language for one in chain.from_iterable(prepared)})
        await self._replica.watchlist.read_folders(
            chain((part.feed_id for part in group), (repost.filing.feed_id for repost in reposts.values()))
        )
        return _Found(reposts, await find_updates(archive, stream, transaction, reposts, chain.from_iterable(prepared)))

    def _prepare(self, group: list[_Part], documents: list[list[Document]]) -> list[list[Prepared]]:
        return [prepare_many(own, self._languages, part.feed_id) for part, own in zip(group, documents, strict=True)]

    def _decide(
        self,
        group: list[_Part],
        prepared: list[list[Prepared]],
        encoded: Encoded,
        found: _Found,
        transaction: Transaction,
    ) -> list[_Stored | Exception]:
        if transaction.creates_stream and all(part.epoch for part in group):
            raise NotFound(_DELETED)
        state = transaction.engine.state
        self.zone, self._languages = state.settings.zone, state.languages
        prepared = encoded.into(prepared, state.settings)
        apply_updates(transaction, updates := found.updates, max(part.received_at for part in group))
        acceptance = _Acceptance(transaction, self._replica.watchlist, found)
        for old in updates.old:
            new = updates.new[old.document.id]
            acceptance.match(new, old.topic_ids[0], old.duplicate_of, old.feed_id)
        stored = [
            _refusal(transaction, part) or acceptance.accept_part(part, documents)
            for part, documents in zip(group, prepared, strict=True)
        ]
        if arrivals := acceptance.arrivals:
            transaction.writes.count_arrivals(len(arrivals), min(arrivals), max(arrivals))
        return stored


def size_of(document: Document) -> int:
    return len(document.title) + len(document.text) + _DOCUMENT_OVERHEAD_BYTES


def _first_part(documents: Sequence[Document]) -> tuple[list[Document], int]:
    part: dict[str, Document] = {}
    size = 0
    for document in documents:
        if document.id in part or size >= GROUP_BYTES:
            break
        part[document.id] = document
        size += size_of(document)
    return list(part.values()), size


def _settle(future: asyncio.Future[_Stored], outcome: _Stored | Exception) -> None:
    if future.cancelled():
        return
    if isinstance(outcome, Exception):
        future.set_exception(outcome)
    else:
        future.set_result(outcome)


def _refusal(transaction: Transaction, part: _Part) -> Exception | None:
    """Why none of a part's documents may be stored or updated, if that is so."""
    if part.epoch not in (None, transaction.epoch):
        return NotFound(_DELETED)
    if part.zone.key != transaction.engine.state.settings.zone.key:
        return OtherZone()
    return None


@dataclass(slots=True)
class _Acceptance:
    """The documents of one commit. `arrivals` are the times at which the new ones were received."""

    transaction: Transaction
    watchlist: Watchlist
    found: _Found
    arrivals: list[float] = field(default_factory=list)
    matches: int = 0

    def accept_part(self, part: _Part, documents: list[Prepared]) -> _Stored:
        """There are fewer results than documents if a night is due first, or if the commit is full."""
        results: list[Result | _Known] = []
        is_clear = start_night(self.transaction)
        for place, (one, follows) in enumerate(zip(documents, part.follows, strict=True), part.offset):
            if (part.waits_for_nights and not is_clear) or self.matches >= _MOST_MATCHES:
                break
            results.append(self._result_if_known(one.document) or self._accept(one, part, follows, place))
            is_clear = start_night(self.transaction)
        rest = {document.id for document in part.documents[len(results) :]}
        return _Stored(results, self.transaction.epoch, rest.intersection(self.found.updates.new), not is_clear)

    def match(self, prepared: Prepared, topic_id: str, duplicate_of: str | None, feed_id: str | None) -> None:
        self.matches += self.watchlist.match(self.transaction, prepared, topic_id, duplicate_of, feed_id)

    def _result_if_known(self, document: Document) -> Result | _Known | None:
        """None if the document has yet to be decided."""
        fingerprints, repost = self.transaction.fingerprints, self.found.reposts.get(document.id)
        if document.id not in fingerprints:
            known = fingerprints.get(id := former_id(document) or "")
            is_same = known and known == fingerprint(
                document.model_copy(update={"id": id, "author": None, "image": None})
            )
            return _Known(id) if is_same else None
        if fingerprints[document.id] == ERASED:
            return DocumentErased()
        if repost is None:
            return _Known(document.id)
        if isinstance(repost.ruling, IdConflict):
            return repost.ruling
        answer = orjson.dumps(repost.filing.answer)
        if repost.update is None:
            return PackedReceipt(answer, "unchanged", repost.ruling.warnings)
        return PackedReceipt(answer, "updated") if document.id in self.found.updates.new else None

    def _accept(self, prepared: Prepared, part: _Part, follows: datetime | None, place: int) -> Result:
        transaction, engine, document = self.transaction, self.transaction.engine, prepared.document
        outcome: Outcome = "updated" if document.id in transaction.fingerprints else "created"
        if leaves_its_path(document.id):
            return InvalidDocument("id", "HTTP clients would read this as a way out of /documents/: choose another")
        if refusal := refusal_of(engine.state, prepared):
            return refusal
        prepared = prepared.under(engine.state.languages)
        decision = engine.decide(prepared, part.received_at, follows)
        engine.apply(with_borrowed_time(decision.effects, document, part.trusted_at))
        assignment = engine.labelled(decision.assignment)
        # A microsecond apart, so that a batch's documents have arrived in the order of their assignment.
        received_at = part.received_at + timedelta(microseconds=place)
        transaction.put_content(prepared, part.feed_id, datetime.fromtimestamp(decision.time, UTC))
        transaction.changes.add_answer(assignment, received_at)
        if outcome == "created":
            self.arrivals.append(received_at.timestamp())
        if assignment.topic_id:
            topic = engine.state.topics_by_id[assignment.topic_id]
            counts = {"document_count": topic.documents, "source_count": topic.source_count}
            engine.announce("document.added", topic_id=topic.id, document={"id": document.id}, **counts)
            self.match(prepared, topic.id, assignment.duplicate_of, part.feed_id)
        return PackedReceipt(orjson.dumps(assignment), outcome)
