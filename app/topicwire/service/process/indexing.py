"""The rounds that look after the database: they follow every outbox, index for search, and purge the files."""

import asyncio
import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from time import monotonic, time
from weakref import WeakValueDictionary

from topicwire.archive.archive import Archive
from topicwire.archive.follower import DatabaseBehind
from topicwire.archive.index import Entry, Version, count_unindexed, read_unindexed, store_terms
from topicwire.archive.streams import sweep
from topicwire.archive.view import View
from topicwire.search.terms import document_terms
from topicwire.service.config import ServerConfig
from topicwire.service.process.agenda import Agenda
from topicwire.service.process.archivist import Archivist
from topicwire.service.process.metrics import ARCHIVE_LAG, STALLED_STREAMS
from topicwire.store.errors import NeedsRepair, NotFound, StoreError, UnusableStore
from topicwire.store.streams import StreamRecord, read_stream

logger = logging.getLogger(__name__)

_TURN_SECONDS = 2
# To index a full article costs as much as to post it.
_SHARE_WHILE_BUSY = 0.1
_LOOK_SECONDS = 0.25


class _Turn:
    """One step at a time indexes a stream. It leaves the next step's terms in `ahead`, for whoever makes that."""

    def __init__(self) -> None:
        self.lock = asyncio.Lock()
        self.ahead: dict[Version, Entry] = {}


class Index:
    """Brings streams' search indexes up to date, in this process."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._turns: WeakValueDictionary[str, _Turn] = WeakValueDictionary()

    async def catch_up(self, stream: StreamRecord, seconds: float) -> int:
        """Index for about so long at most. Gives how many of the record's documents are left."""
        deadline, archive = monotonic() + seconds, self._archive
        turn = self._turns.setdefault(f"{stream.name}/{stream.epoch}", _Turn())
        last = sys.maxsize  # Documents that come after the first look are not waited for.
        while monotonic() <= deadline:
            async with turn.lock:
                if turn.ahead and min(turn.ahead).position <= last:
                    terms = turn.ahead
                else:
                    last, terms = await archive.read(stream, _read_terms, stream, last, 0)
                if not terms:
                    return 0
                turn.ahead = {}
                # The database needs no interpreter's lock to store terms, so the next are made meanwhile.
                _, (last, turn.ahead) = await asyncio.gather(
                    archive.write(stream.name, partial(_store_terms, stream), terms),
                    archive.read(stream, _read_terms, stream, last, max(terms).position),
                )
        return await archive.read(stream, count_unindexed, last)


class Indexer:
    """Several processes may make rounds at once."""

    def __init__(self, archive: Archive, archivist: Archivist, config: ServerConfig) -> None:
        self._archive, self._archivist, self._index = archive, archivist, Index(archive)
        self._config = config
        self._complete_at = monotonic()
        self._agenda = Agenda(archive.store, config.upkeep_seconds)
        self._stalled: dict[str, str] = {}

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
                    is_expected = isinstance(error, StoreError)
                    cause = error if is_expected else type(error).__name__
                    logger.warning("Storing in the database waits: %s", cause, exc_info=not is_expected)
                trouble = str(error)
            rests_until = began + (monotonic() - began) / _SHARE_WHILE_BUSY
            await asyncio.sleep(self._config.upkeep_seconds if is_done else 0)
            while is_busy() and monotonic() < rests_until:  # noqa: ASYNC110
                await asyncio.sleep(_LOOK_SECONDS)

    async def make_round(self) -> bool:
        """Give a turn to every stream that may have changed, then tidy the database. False if there is more to do."""
        archive, began, is_complete, stalled = self._archive, monotonic(), True, {}
        due = await self._agenda.begin_round()
        await archive.pairing.check()
        await archive.pairing.save_keys()
        for stream in dict.fromkeys([*due, *self._agenda.streams.symmetric_difference(await archive.stream_names())]):
            try:
                with suppress(NotFound, UnusableStore):  # Deleted, or a later release's.
                    await archive.catch_up(stream)
                    if await self.catch_up(await read_stream(archive.store, stream), _TURN_SECONDS):
                        is_complete = False
                    else:
                        self._agenda.rest(stream)
            except (DatabaseBehind, NeedsRepair) as error:
                stalled[stream] = str(error)
                if stalled[stream] != self._stalled.get(stream):
                    logger.warning("A stream cannot be read: %s", error, extra={"stream": stream})
        self._stalled = stalled
        STALLED_STREAMS.set(len(stalled))
        if is_complete:
            self._complete_at = began
        return await self.tidy() and is_complete

    async def tidy(self) -> bool:
        """Delete a part of any deleted stream, and purge the files if that is due. False if there is more to do."""
        database = self._archive.database
        if await database.call(sweep, database):
            return False
        # At half the time, so that it has ended within the whole.
        if await database.call(database.is_purge_due, time() - self._config.archive_purge_seconds / 2):
            await database.purge(self._archive.store.rewrite_files)
        return True

    async def catch_up(self, stream: StreamRecord, seconds: float) -> int:
        """See `Index.catch_up`. The archivist does it, if there is one."""
        if not await self._archive.read(stream, count_unindexed, sys.maxsize):
            return 0
        left = await self._archivist.index(stream, seconds)
        return await self._index.catch_up(stream, seconds) if left is None else left


def _read_terms(view: View, stream: StreamRecord, last: int, after: int) -> tuple[int, dict[Version, Entry]]:
    documents, language = read_unindexed(view, last, after), stream.settings.language
    terms = {
        version: Entry.of(one, document_terms(one, one.current_topic_id, language))
        for version, one in documents.items()
    }
    return min(last, view.stream.positions), terms


def _store_terms(stream: StreamRecord, view: View, terms: dict[Version, Entry]) -> None:
    if view.stream.epoch == stream.epoch:
        store_terms(view, terms)
