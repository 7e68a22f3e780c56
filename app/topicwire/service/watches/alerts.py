"""Decides which `watch.matched` events a commit raises. They are written in that commit, so each is raised once.

Redis keeps a small record for each topic and each document that a watch has to do with. A *mark* stands for a watch
with its present query.

| Of a | Field | Holds |
|---|---|---|
| Document | `marks`, `passing` | The watches that it matches; those of them whose subject it only mentions |
| Document | `original` | The digest of the document that it copies |
| Topic | `waiting` | The marks of which it has a match, but too few sources |
| Either | `told` | The watches that have fired for it, or for a copy of it |

Nights and editors' corrections pass here too, and need no text.
"""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from topicwire.archive.archive import Archive
from topicwire.archive.documents import member_digests
from topicwire.archive.topics import read_topics
from topicwire.detection.state.constraints import PAST
from topicwire.domain.digests import id_digest
from topicwire.domain.watch import Watch
from topicwire.service.watches.watchlist import FOLLOWED, Watchlist, after_merges
from topicwire.service.writing.transaction import Transaction
from topicwire.store.errors import ArchiveUnavailable
from topicwire.store.watches import read_watched

_LISTS = ("marks", "passing", "waiting", "told")


class _Record:
    def __init__(
        self,
        marks: Iterable[str] = (),
        passing: Iterable[str] = (),
        waiting: Iterable[str] = (),
        told: Iterable[str] = (),
        original: str | None = None,
    ) -> None:
        self.marks, self.waiting, self.told, self.original = list(marks), set(waiting), set(told), original
        self.passing = set(passing)

    def as_json(self) -> dict[str, object]:
        values = {name: sorted(getattr(self, name)) for name in _LISTS} | {"original": self.marks and self.original}
        return {name: value for name, value in values.items() if value}


async def raise_alerts(archive: Archive, stream: str, watchlist: Watchlist, transaction: Transaction) -> None:
    """Call it last in a transaction."""
    changes = transaction.changes
    if transaction.watches_token and (
        changes.topics or changes.storyline_merges or transaction.matches or transaction.reweighed
    ):
        await watchlist.refresh(transaction)
        await _Alerts(archive, stream, watchlist.by_mark, transaction).raise_all()


class _Alerts:
    def __init__(self, archive: Archive, stream: str, watches: dict[str, Watch], transaction: Transaction) -> None:
        self._archive, self._stream, self._watches, self._transaction = archive, stream, watches, transaction
        self._records: dict[str, _Record] = defaultdict(_Record)
        self._stored: dict[str, dict[str, object]] = {}
        self._changed: set[str] = set()
        self._sources: dict[str, int] = {}

    async def raise_all(self) -> None:
        transaction, changes = self._transaction, self._transaction.changes
        homes = {digest: one.topic_id for digest, one in transaction.matches.items()}
        homes |= {id_digest(id): topic_id for id, topic_id in changes.moves}
        homes = {digest: transaction.survivor_of(topic_id) for digest, topic_id in homes.items()}
        topic_ids = [*(id for id, one in changes.topics.items() if one), *transaction.reweighed]
        # A new document has a record only if the database has lost it before, and needs that only if it matches.
        unmatched = {digest for digest, one in transaction.matches.items() if not one.marks} & changes.answers.keys()
        await self._load([*topic_ids, *homes.values(), *(homes.keys() - unmatched)])
        self._regroup()
        for digest, (marks, passing, _, original) in transaction.matches.items():
            record = self._change(digest)
            record.marks, record.passing, record.original = marks, passing, original
        await self._count_sources({*homes.values(), *(id for id in topic_ids if self._records[id].waiting)})
        for topic_id in topic_ids:
            await self._raise_waiting(topic_id)
        await self._load_originals(homes)
        for digest, topic_id in homes.items():
            self._raise_or_wait(digest, topic_id, self._records[digest].marks)
        for name in self._changed:
            if (values := self._records[name].as_json()) != self._stored.get(name, {}):
                transaction.writes.set_watched(name, values)
        await self._follow_merges()

    async def _load(self, names: Iterable[str]) -> None:
        new = [name for name in dict.fromkeys(names) if name not in self._records]
        self._stored |= (found := await read_watched(self._archive.store, self._stream, new))
        self._records |= {name: _Record(**found.get(name, {})) for name in new}

    async def _load_originals(self, digests: Iterable[str]) -> None:
        records = [self._records[digest] for digest in digests]
        await self._load([record.original for record in records if record.marks and record.original])

    def _change(self, name: str) -> _Record:
        self._changed.add(name)
        return self._records[name]

    def _regroup(self) -> None:
        """Both parts of a split count as told. A merged topic hands everything to its survivor."""
        for notice in self._transaction.regroupings:
            old = self._change(notice.data["topic_id"])
            new = self._change(notice.data.get("merged_into") or notice.data["new_topic_id"])
            new.told |= old.told
            if notice.type == "topic.merged":
                new.waiting |= old.waiting
                old.told, old.waiting = set(), set()

    async def _count_sources(self, topic_ids: set[str]) -> None:
        changes, live = self._transaction.changes, self._transaction.engine.state.topics_by_id
        self._sources = {id: live[id].source_count for id in topic_ids & live.keys()}
        self._sources |= {id: one.sources for id in topic_ids if (one := changes.topics.get(id))}
        if old := topic_ids - self._sources.keys():  # Only an update reaches one, and that has needed the database.
            topics = await self._archive.read(self._stream, read_topics, old)
            self._sources |= {topic.id: topic.source_count for topic in topics}

    def _is_ready(self, watch: Watch, topic_id: str) -> bool:
        return watch.min_sources == 1 or self._sources.get(topic_id, 0) >= watch.min_sources

    async def _raise_waiting(self, topic_id: str) -> None:
        """A topic's documents are looked at only when it gets enough sources, so waiting costs a post nothing."""
        waiting = self._records[topic_id].waiting
        due = {mark for mark in waiting if mark not in self._watches or self._is_ready(self._watches[mark], topic_id)}
        if not due:
            return
        digests, are_all = await self._members(topic_id)
        await self._load(digests)
        await self._load_originals(digests)
        for digest in sorted(digests, key=lambda one: bool(self._records[one].original)):  # Copies go last.
            self._raise_or_wait(digest, topic_id, [mark for mark in self._records[digest].marks if mark in due])
        if are_all:
            self._change(topic_id).waiting -= due

    async def _members(self, topic_id: str) -> tuple[list[str], bool]:
        """The digests of its documents, and whether those are all. Only the database knows those before the window."""
        state, changes = self._transaction.engine.state, self._transaction.changes
        ids = state.document_ids(topic)[::-1] if (topic := state.topics_by_id.get(topic_id)) else [PAST]
        digests = [id_digest(id) for id in ids if id != PAST]
        if PAST not in ids:
            return digests, True
        with suppress(ArchiveUnavailable):
            merged = [id for id, _ in changes.merges if self._transaction.survivor_of(id) == topic_id]
            stored = await self._archive.read_in_haste(
                self._stream,
                lambda view: [one for id in (topic_id, *merged) for one in member_digests(view, id, 2**31)],
            )
            elsewhere = {*changes.removed, *(id_digest(id) for id, _ in changes.moves)}
            return [*dict.fromkeys([*(one for one in stored if one not in elsewhere), *digests])], True
        return digests, False

    def _raise_or_wait(self, digest: str, topic_id: str, marks: list[str]) -> None:
        transaction, now = self._transaction, self._archive.store.clock.seconds()
        for mark in marks:
            is_about = mark not in self._records[digest].passing
            if not (watch := self._watches.get(mark)) or (watch.match == "about" and not is_about):
                continue
            # Of a document and its copies, the first that matches is told.
            names = [topic_id] if watch.every == "topic" else [digest, self._records[digest].original or digest]
            if any(watch.id in self._records[name].told for name in names):
                if watch.id not in self._records[names[0]].told:  # The original's record may be erased or expire.
                    self._change(names[0]).told.add(watch.id)
                continue
            if not self._is_ready(watch, topic_id):
                self._change(topic_id).waiting.add(mark)
                continue
            for name in names:
                self._change(name).told.add(watch.id)
            transaction.log(
                "watch.matched",
                {"watch_id": watch.id, "topic_id": topic_id, "label": "", "document": digest, "is_about": is_about},
            )
            transaction.changes.alerts.append((watch.id, now, digest))

    async def _follow_merges(self) -> None:
        transaction, changes = self._transaction, self._transaction.changes
        if transaction.followed or changes.merges or changes.storyline_merges:
            stored = (await read_watched(self._archive.store, self._stream, [FOLLOWED])).get(FOLLOWED, {})
            if (followed := after_merges(transaction.followed or stored, transaction)) != stored:
                transaction.writes.set_watched(FOLLOWED, followed)
