"""Keeps the archive up to date with Redis. No write to a stream ever waits for it.

Each step reads a part of a stream's change log, and a part of its older documents if the archive has not had them all
yet. It stores them together with a bookmark, so a crash loses a step and repeats nothing. An archive whose bookmark is
not in the stream's history abandons what it has, and begins again.
"""

import asyncio
import logging
import math
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from time import monotonic, time
from typing import NamedTuple, Self, TypeVar
from weakref import WeakValueDictionary

from topicwire.archive.archive import Archive, IndexedDocument, IndexedStream
from topicwire.archive.errors import ArchiveUnavailable
from topicwire.search.terms import document_terms
from topicwire.service.config import ServerConfig
from topicwire.service.process.agenda import Agenda
from topicwire.service.process.metrics import ARCHIVE_LAG
from topicwire.service.shelf import ShelfLink
from topicwire.store.changes import Changes, read_changes, read_head, scan_merged_topics
from topicwire.store.documents import Placed, arrivals_after, barred_among, read_placed
from topicwire.store.errors import NotFound, ShelfUnavailable, StoreError, UnusableStore
from topicwire.store.journal import Position
from topicwire.store.redis.connection import Store
from topicwire.store.shelf import read_shelf_state, scan_old_topics
from topicwire.store.streams import read_stream
from topicwire.store.topics import read_family

logger = logging.getLogger(__name__)

T = TypeVar("T")

_SCAN_STRIDE = 256
_STEP_CHARACTERS = 8_000_000
_TURN_SECONDS = 2
_READ_SECONDS = 30
# To index a full article costs as much as to post it.
_SHARE_WHILE_BUSY = 0.1
_LOOK_SECONDS = 0.25


class _Bookmark(NamedTuple):
    """How far the archive has come in one stream."""

    applied: Position  # the last commit whose changes are stored
    seen: Position  # Documents are read as they are now, so they may be as new as this commit.
    has_merges: bool  # those from before the first commit applied
    scanned: float  # The documents that arrived after this time, up to `scan_end`, are still to be read.
    scan_end: float

    @classmethod
    def of(cls, stream: IndexedStream) -> Self:
        stored = cls(**stream.bookmark)
        return stored._replace(applied=Position(*stored.applied), seen=Position(*stored.seen))

    @property
    def is_scanning(self) -> bool:
        return self.scanned < self.scan_end or not self.has_merges


class Indexer:
    """Several processes may index into one database: of two that make the same step, one is turned down."""

    def __init__(self, store: Store, archive: Archive, link: ShelfLink, config: ServerConfig) -> None:
        self._store = store
        self._archive = archive
        self._link = link
        self._config = config
        # Its own threads, so that a database that hangs takes none from posts.
        self._threads = ThreadPoolExecutor(4, "archive")
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._complete_at = monotonic()
        self._agenda = Agenda(store, config.upkeep_seconds)

    async def follow(self, is_busy: Callable[[], bool]) -> None:
        """Make rounds until cancelled. While the process `is_busy` with posts, they get most of its time."""
        ARCHIVE_LAG.set_function(lambda: monotonic() - self._complete_at)
        trouble = None
        while True:
            is_done, began = True, monotonic()
            try:
                is_done, trouble = await self.make_round(), None
            except Exception as error:
                if str(error) != trouble:
                    is_expected = isinstance(error, ArchiveUnavailable | StoreError)
                    cause = error if is_expected else type(error).__name__
                    logger.warning("Indexing for search waits: %s", cause, exc_info=not is_expected)
                trouble = str(error)
            rests_until = began + (monotonic() - began) / _SHARE_WHILE_BUSY
            await asyncio.sleep(self._config.upkeep_seconds if is_done else 0)
            while is_busy() and monotonic() < rests_until:  # noqa: ASYNC110
                await asyncio.sleep(_LOOK_SECONDS)

    async def make_round(self) -> bool:
        """Give a turn to every stream that may have changed, then tidy the database. False if there is more to do."""
        began, is_complete, trouble = monotonic(), True, None
        indexed = await self._call(self._archive.stream_names, began + _READ_SECONDS)
        due = await self._agenda.begin_round()
        for stream in dict.fromkeys([*due, *self._agenda.streams.symmetric_difference(indexed)]):
            try:
                if (await self.catch_up(stream, _TURN_SECONDS))[1]:
                    self._agenda.rest(stream)
                else:
                    is_complete = False
            except (NotFound, UnusableStore):  # Deleted, or a later release's.
                pass
            except ShelfUnavailable as error:  # It may lack only this stream's records.
                trouble = error
        is_tidy = await self.tidy()
        if trouble:
            raise trouble
        if is_complete:
            self._complete_at = began
        return is_complete and is_tidy

    async def tidy(self) -> bool:
        """Delete a part of any abandoned stream, and purge the files if that is due. False if there is more to do."""
        has_swept = await self._call(self._archive.sweep)
        await self._call(self._archive.purge, time() - self._config.archive_purge_seconds)
        return not has_swept

    async def catch_up(self, stream: str, seconds: float) -> tuple[IndexedStream, bool]:
        """Index for about so long at most. Also says whether the archive now has all that was committed before."""
        deadline = monotonic() + seconds
        goal = sys.maxsize
        turn = self._turns.setdefault(stream, asyncio.Lock())
        while True:
            async with turn:
                indexed, changes = await self._read_place(stream)
                goal = min(goal, changes.head.sequence)
                if _has_reached(indexed, goal):
                    return indexed, True
                if monotonic() > deadline:
                    return indexed, False
                await self._step(indexed, changes)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def _read_place(self, stream: str) -> tuple[IndexedStream, Changes]:
        """The stream as the archive has it, and the changes that come next."""
        while True:
            indexed = await self._call(self._archive.stream, stream, monotonic() + _READ_SECONDS)
            if indexed is None:
                await self._begin(stream)
                continue
            bookmark = _Bookmark.of(indexed)
            with suppress(NotFound):
                if changes := await read_changes(self._store, stream, bookmark.applied, bookmark.seen):
                    return indexed, changes
            await self._call(self._archive.abandon, indexed)

    async def _begin(self, stream: str) -> None:
        head = await read_head(self._store, stream)  # First, so that the log has whatever the scan misses.
        record = await read_stream(self._store, stream)
        scan_end = record.last_arrival.timestamp() + 1e-3 if record.last_arrival else 0
        await self._call(self._archive.begin_stream, stream, _Bookmark(head, head, False, 0, scan_end)._asdict())
        logger.info("Indexing a stream for search", extra={"stream": stream, "documents": record.document_count})

    async def _step(self, indexed: IndexedStream, changes: Changes) -> None:
        store, stream, old = self._store, indexed.name, _Bookmark.of(indexed)
        setting = (await read_stream(store, stream)).settings.language
        digests, scanned, survivors = changes.digests, old.scanned, await self._survivors(stream, changes.merged_topics)
        if not old.has_merges:
            async for merged in scan_merged_topics(store, stream):
                survivors |= await self._survivors(stream, [id for id in merged if id not in survivors])
        if scanned < old.scan_end:
            older, scanned = await arrivals_after(store, stream, scanned, old.scan_end, _SCAN_STRIDE)
            digests = list(dict.fromkeys(digests + older))
        state = await read_shelf_state(store, stream)
        if state.fence or self._config.memory_days is not None:
            # Long before they leave Redis, so that a backup of the archive alone has them in time.
            await self._link.copy(store, stream, digests + changes.closed_topics)
            if not old.has_merges:  # The first step: the log does not name the topics that were archived before.
                async for topic_ids in scan_old_topics(store, stream, math.inf):
                    await self._link.copy(store, stream, topic_ids)
        documents: dict[str, Placed | None] = {}
        size = 0
        async for part in read_placed(store, stream, digests):
            if erased := await barred_among(store, stream, [digest for digest, placed in part.items() if not placed]):
                await self._call(self._archive.note_erasures, indexed, state.epoch, erased)
            documents |= part
            size += sum(len(placed.document.text) for placed in part.values() if placed)
            if size > _STEP_CHARACTERS:  # Huge documents are stored ahead of the bookmark, which does no harm.
                ahead = old._replace(seen=await read_head(store, stream))
                if not (stored := await self._call(self._apply, indexed, ahead, documents, {}, setting)):
                    return
                indexed, documents, size = stored, {}, 0
        new = _Bookmark(changes.end, await read_head(store, stream), True, scanned, old.scan_end)
        await self._call(self._apply, indexed, new, documents, survivors, setting)

    def _apply(
        self,
        indexed: IndexedStream,
        bookmark: _Bookmark,
        documents: dict[str, Placed | None],
        survivors: dict[str, str],
        language_setting: str,
    ) -> IndexedStream | None:
        entries = {digest: placed and _entry(placed, language_setting) for digest, placed in documents.items()}
        return self._archive.apply(indexed, bookmark._asdict(), entries, survivors)

    async def _survivors(self, stream: str, merged_topics: Iterable[str]) -> dict[str, str]:
        """The last survivor of each of these topics, and of all others in their families."""
        survivors: dict[str, str] = {}
        for topic_id in merged_topics:
            if topic_id not in survivors:
                with suppress(NotFound):
                    survivor, *merged = await read_family(self._store, stream, topic_id)
                    survivors |= dict.fromkeys(merged, survivor)
        return survivors

    async def _call(self, function: Callable[..., T], *arguments: object) -> T:
        try:
            return await asyncio.get_running_loop().run_in_executor(self._threads, function, *arguments)
        except TimeoutError:
            raise ArchiveUnavailable("the archive does not answer") from None


def _has_reached(indexed: IndexedStream, sequence: int) -> bool:
    bookmark = _Bookmark.of(indexed)
    return not bookmark.is_scanning and bookmark.applied.sequence >= sequence


def _entry(placed: Placed, language_setting: str) -> IndexedDocument:
    document, topic_id = placed
    terms = document_terms(document, topic_id, language_setting)
    return IndexedDocument(topic_id, document.counted_at.timestamp(), terms)
