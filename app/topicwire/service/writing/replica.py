"""A process's working copy of one stream's engine. Redis is the record; the copy can be dropped at any time."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from typing import TypeVar

from topicwire.archive.archive import Archive
from topicwire.archive.changeset import Changeset
from topicwire.detection.journal import JournalledEngine
from topicwire.detection.snapshot import arrays_of, state_from
from topicwire.detection.state.stream import StreamState
from topicwire.detection.still import still_to_save
from topicwire.domain.settings import StreamSettings
from topicwire.service.errors import Refusal
from topicwire.service.process.compute import compute
from topicwire.service.watches.alerts import raise_alerts
from topicwire.service.watches.watchlist import Watchlist
from topicwire.service.writing.transaction import Transaction
from topicwire.store.errors import Conflict, NotFound, StoreUnavailable, UnusableStore
from topicwire.store.journal import MOST_OUTBOX_BYTES, Entry, Journal, Position, Tail, Turn
from topicwire.store.snapshots import Snapshot, read_snapshot
from topicwire.store.writes import Writes

T = TypeVar("T")
Found = TypeVar("Found")

_ATTEMPTS = 5


_Look = Callable[[Transaction], Awaitable[Callable[[Transaction], T]]]


@dataclass(slots=True)
class _Copy:
    engine: JournalledEngine
    position: Position
    sent_tag: bytearray = field(default_factory=bytearray)
    checked_on: bytes | None = None  # see `Turn.server`

    def replay(self, entries: list[Entry]) -> bool:
        """False at a broken link: the journal was trimmed, rewound or begun again."""
        for entry in entries:
            if entry.previous_token != self.position.token:
                return False
            if entry.effects:
                self.engine.replay(entry.effects)
            self.position = entry.position
        return True


class Replica:
    """Lends out the engine, to one user at a time and always up to date. `encoder` is for a stream that it creates."""

    def __init__(
        self, archive: Archive, stream: str, encoder: str = "none", most_outbox_bytes: int = MOST_OUTBOX_BYTES
    ) -> None:
        self._encoder = encoder
        self.archive, self.store, self.stream = archive, archive.store, stream
        self.watchlist = Watchlist(archive, stream)
        self._journal = Journal(self.store, stream, most_outbox_bytes)
        self._lock = asyncio.Lock()
        # Taken out while in use, and put back only when it is known to match the journal.
        self._copy: _Copy | None = None

    async def consult(self, ask: Callable[[JournalledEngine], T], size: int) -> T:
        """Call a function that changes nothing. `size` is the bytes that it works on."""
        async with self._lock:
            copy = await self._current()
            copy.engine.state.put_away()
            return await compute(size, ask, copy.engine)

    async def snapshot(self) -> Snapshot:
        """Posts wait only while its still is made."""
        async with self._lock:
            copy = await self._current()
            return Snapshot(copy.position, arrays_of(await asyncio.to_thread(still_to_save, copy.engine.state)))

    async def change(self, decide: Callable[[Transaction], T], document_ids: Sequence[str] = (), size: int = 0) -> T:
        """Call `decide` and commit what it did. It is called again if another process gets in first."""

        async def no_look(_: Transaction) -> Callable[[Transaction], T]:
            return decide

        return await self._change(no_look, document_ids, size)

    async def change_after(
        self,
        look: Callable[[Transaction], Awaitable[Found]],
        decide: Callable[[Found, Transaction], T],
        document_ids: Sequence[str] = (),
        size: int = 0,
    ) -> T:
        """Like `change`, with what `look` reads. It must not change the engine."""

        async def look_first(transaction: Transaction) -> Callable[[Transaction], T]:
            return partial(decide, await look(transaction))

        return await self._change(look_first, document_ids, size)

    async def amend(self, decide: Callable[[Transaction], T], size: int = 0) -> T:
        """Like `change`, but raises `NotFound` rather than create the stream."""
        return await self.amend_after(partial(asyncio.sleep, 0), lambda _, transaction: decide(transaction), size)

    async def amend_after(
        self, look: Callable[[], Awaitable[Found]], decide: Callable[[Found, Transaction], T], size: int = 0
    ) -> T:
        """Like `amend`, with what `look` reads. No other commit comes between the reading and this one."""

        async def look_first(transaction: Transaction) -> Callable[[Transaction], T]:
            if transaction.creates_stream:
                raise NotFound(f"there is no stream {self.stream!r}")
            return partial(decide, await look())

        return await self._change(look_first, (), size)

    async def _change(self, look: _Look[T], document_ids: Sequence[str], size: int) -> T:
        async with self._lock:
            for _ in range(_ATTEMPTS):
                with suppress(Conflict):
                    return await self._try_change(look, document_ids, size)
        raise StoreUnavailable(f"other processes are keeping stream {self.stream!r} busy")

    async def _try_change(self, look: _Look[T], document_ids: Sequence[str], size: int) -> T:
        copy, turn = await self._begin(document_ids)
        transaction = Transaction(
            copy.engine,
            turn.fingerprints,
            turn.has_documents,
            copy.position.sequence == 0,
            turn.epoch or secrets.token_hex(4),
            turn.nights,
            turn.watches_token,
            Writes(self.stream),
            Changeset(copy.position.sequence + 1),
            copy.sent_tag,
        )
        try:
            # After a restart or a failover the database may be ahead, and would not take what is decided now.
            if copy.checked_on != turn.server or transaction.creates_stream:
                await self.archive.check_history(self.stream)
                copy.checked_on = turn.server
            decide = await look(transaction)
            self._copy = None
            result, effects = await compute(size, _decide, decide, transaction)
            await raise_alerts(self.archive, self.stream, self.watchlist, transaction)
        except Exception as error:
            if isinstance(error, Refusal) and not transaction.creates_stream:
                self._copy = copy
            await self._journal.release()
            raise
        if packed := _finish(transaction, effects):
            copy.position = await self._journal.commit(copy.position, effects, packed, transaction.writes.commands)
        else:
            await self._journal.release()
        self._copy = copy
        return result

    async def _begin(self, document_ids: Sequence[str]) -> tuple[_Copy, Turn]:
        copy = self._copy or await self._current()
        turn = await self._journal.begin(copy.position, document_ids)
        if await self._follow(copy, turn.tail) and copy.position.token == turn.tail.head_token:
            return copy, turn
        # Far behind, or on another history. Others need not wait while we load.
        await self._journal.release()
        await self._current()
        raise Conflict("the working copy was out of date")

    async def _current(self) -> _Copy:
        for _ in range(_ATTEMPTS):
            copy = self._copy or await self._load()
            while await self._follow(copy, tail := await self._journal.tail(copy.position)):
                if copy.position.token == tail.head_token:
                    return copy
        raise UnusableStore(f"the journal of stream {self.stream!r} has a gap: run `topicwire rebuild`")

    async def _follow(self, copy: _Copy, tail: Tail) -> bool:
        """Apply a tail, keeping the copy only if the tail continues it."""
        self._copy = None
        if not tail.entries and copy.position.token != tail.head_token:
            return False
        if await compute(sum(len(entry.effects) for entry in tail.entries), copy.replay, tail.entries):
            self._copy = copy
        return self._copy is not None

    async def _load(self) -> _Copy:
        if snapshot := await read_snapshot(self.store, self.stream):
            state = await asyncio.to_thread(state_from, dict(snapshot.arrays))
            return _Copy(JournalledEngine(state), snapshot.position)
        return _Copy(JournalledEngine(StreamState(StreamSettings(encoder=self._encoder))), Position())


def _decide(decide: Callable[[Transaction], T], transaction: Transaction) -> tuple[T, bytes]:
    if transaction.creates_stream:
        transaction.writes.create_stream(transaction.epoch, datetime.now(UTC))
        # Journalled, so that the stream keeps today's defaults when a later release has others.
        transaction.configure(transaction.engine.state.settings)
    result = decide(transaction)
    transaction.record_news()
    return result, transaction.engine.take_entry()


def _finish(transaction: Transaction, effects: bytes) -> bytes | None:
    """Gives the packed changeset, or None if there is nothing to commit."""
    state, writes, changes = transaction.engine.state, transaction.writes, transaction.changes
    if not effects and not writes.commands and changes.is_empty:
        return None
    writes.count_entry(effects)
    if state.clock.now is not None and state.day is not None:
        writes.set_clock(state.clock.now, state.day, state.clock.is_live)
        changes.clock = float(state.clock.now), bool(state.clock.is_live)
    return changes.pack()
