"""The rounds in which an API process looks after the shelves. Several processes may make them at once."""

import asyncio
import logging
import math
from collections.abc import Callable
from functools import partial
from time import monotonic
from typing import NamedTuple

from topicwire.archive.archive import Archive
from topicwire.archive.errors import ArchiveUnavailable
from topicwire.archive.shelves import Shelf
from topicwire.service.audit import check_stubs, discard_stale
from topicwire.service.config import ServerConfig
from topicwire.service.process.agenda import Agenda
from topicwire.service.process.metrics import STALLED_SHELVES
from topicwire.service.shelf import ShelfLink
from topicwire.service.shelving import shelve_old
from topicwire.service.writing.erasure import erase_again
from topicwire.service.writing.replica import Replica
from topicwire.store.changes import read_head
from topicwire.store.errors import NotFound, StoreError
from topicwire.store.journal import Position
from topicwire.store.redis.connection import Store
from topicwire.store.shelf import forget_deletion, read_shelf_state, was_deleted
from topicwire.store.streams import read_epoch
from topicwire.store.timekeeping import keep_time

logger = logging.getLogger(__name__)

_TURN_SECONDS = 10
_READ_SECONDS = 30
# A look for old documents reads all that Redis has of a stream. It is followed by a pause of this many times its
# length, and of less if it sent many. If the stream has not changed, only the wall clock can make more of them old.
_PAUSE = 50
_MANY = 100
_UNCHANGED_SECONDS = 3600


class _Look(NamedTuple):
    """A stream's head before the last complete look for old documents, and when the next is due if it moves."""

    head: Position
    next_at: float


class ShelfUpkeep:
    def __init__(
        self, store: Store, link: ShelfLink, index: Archive, config: ServerConfig, replica_of: Callable[[str], Replica]
    ) -> None:
        self._store = store
        self._link = link
        self._index = index
        self._config = config
        self._replica_of = replica_of
        # An erasure is marked by one audit, and leaves the files after the next.
        self._audit_seconds = config.archive_purge_seconds / 2
        self._looks: dict[str, _Look] = {}
        self._troubles: dict[str, str] = {}
        self._strays: set[int] = set()
        self._agenda = Agenda(store, config.upkeep_seconds)

    async def follow(self) -> None:
        """Make rounds until cancelled."""
        while True:
            try:
                await self.make_round()
            except (ArchiveUnavailable, StoreError):  # The indexer reports that either is away.
                pass
            except Exception:
                logger.exception("The round of the shelves failed")
            await asyncio.sleep(self._config.upkeep_seconds)

    async def make_round(self) -> None:
        """One stream's trouble is logged when it begins, and does not stop the work on others."""
        await keep_time(self._store)
        troubles, due = {}, await self._agenda.begin_round()
        streams = self._agenda.streams
        resting, shelves = streams.difference(due), await self._link.call(self._link.shelves.all)
        await self.tidy_absent([shelf for shelf in shelves if shelf.stream not in resting or shelf.deleted_at])
        for stream in due:
            try:
                self._agenda.rest(stream, await self.tend(stream))
            except NotFound:
                pass
            except Exception as error:
                is_expected = isinstance(error, ArchiveUnavailable | StoreError | TimeoutError)
                cause = troubles[stream] = str(error) if is_expected else type(error).__name__
                if cause != self._troubles.get(stream):
                    extra = {"stream": stream}
                    logger.warning("Moving to the archive waits: %s", cause, extra=extra, exc_info=not is_expected)
        self._troubles, self._looks = troubles, {name: self._looks[name] for name in streams if name in self._looks}
        STALLED_SHELVES.set(len(troubles))

    async def tend(self, stream: str) -> float:
        """Do all that is due in one stream. Returns when more is, if nothing is written to it."""
        link, replica, clock = self._link, self._replica_of(stream), self._store.clock
        state = await read_shelf_state(self._store, stream)
        indexed = await link.call(self._index.stream, stream, monotonic() + _READ_SECONDS)
        # The index begins again whenever Redis has lost commits.
        may_be_restored = indexed is not None and not indexed.is_checked
        if may_be_restored:
            erased = await link.call(self._index.erasures, stream, state.epoch, monotonic() + _READ_SECONDS)
            await erase_again(replica, erased, clock.now())
        due = math.inf if indexed else 0
        if state.fence:
            state, shelf = await link.open(self._store, stream)
            due = min(due, shelf.audited_at + self._audit_seconds)
            is_audit_due = clock.has_passed(self._audit_seconds, shelf.audited_at)
            if is_audit_due:
                await discard_stale(self._store, link, state, shelf, self._audit_seconds)
            if is_audit_due or may_be_restored or shelf.generation < state.generation:
                await check_stubs(replica, link, state, shelf, self._config.accept_archive_loss)
        if may_be_restored:
            await link.call(self._index.note_checked, indexed)
        if self._config.memory_days is not None:
            due = min(due, clock.seconds() + await self._shelve_if_due(replica, self._config.memory_days))
        return due

    async def tidy_absent(self, shelves: list[Shelf]) -> None:
        """Empty the shelves of deleted streams, after the same wait as for an erasure. Keep all others."""
        link, clock = self._link, self._store.clock
        for shelf in shelves:
            if await was_deleted(self._store, shelf.stream, shelf.epoch):
                await link.call(partial(link.shelves.edit, shelf, deleted_at=clock.seconds()))
                await forget_deletion(self._store, shelf.stream, shelf.epoch)
            elif await read_epoch(self._store, shelf.stream) == shelf.epoch:
                if shelf.deleted_at is not None:  # Redis has lost the deletion.
                    await link.call(partial(link.shelves.edit, shelf, deleted_at=None))
            elif shelf.deleted_at is not None:
                is_due = clock.has_passed(self._audit_seconds, shelf.deleted_at)
                while is_due and await link.call(link.shelves.empty, shelf):
                    pass
            elif shelf.generation and shelf.id not in self._strays:
                self._strays.add(shelf.id)
                logger.warning(
                    "The archive keeps documents of a stream that Redis does not have. Is this the right Redis?",
                    extra={"stream": shelf.stream, "epoch": shelf.epoch},
                )

    async def _shelve_if_due(self, replica: Replica, days: float) -> float:
        """Returns the seconds until the next look."""
        head, began = await read_head(self._store, replica.stream), monotonic()
        last = self._looks.get(replica.stream)
        if last and began < (due := last.next_at + (_UNCHANGED_SECONDS if head == last.head else 0)):
            return due - began
        sent, is_complete = await shelve_old(replica, self._link, days, _TURN_SECONDS)
        if is_complete:
            self._looks[replica.stream] = _Look(head, began + (monotonic() - began) * _PAUSE / (1 + sent / _MANY))
        return 0
