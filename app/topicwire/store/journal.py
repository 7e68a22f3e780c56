"""A stream's journal: the one order in which everything happened to it."""

import asyncio
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from topicwire.domain.compression import compressed, expanded
from topicwire.domain.digests import id_digest
from topicwire.store.errors import Conflict, StoreUnavailable
from topicwire.store.redis.clients import TIMEOUT_SECONDS
from topicwire.store.redis.connection import Argument, Command, Store, as_dict, packed_commands
from topicwire.store.redis.layout import keys_of
from topicwire.store.redis.pages import read_fields
from topicwire.store.streams import register

# In place of a fingerprint.
ERASED = ""
MOST_OUTBOX_BYTES = 256 * 1024 * 1024

_LOCK_POLL_SECONDS = 0.003
_LOCK_PATIENCE_SECONDS = 6 * TIMEOUT_SECONDS
_RESEND_PAUSES = (0.0, 0.2)


class Position(NamedTuple):
    """A point in a journal. The random token tells apart two histories that reached the same sequence number."""

    sequence: int = 0
    token: str = ""


class Entry(NamedTuple):
    position: Position
    previous_token: str
    effects: bytes


class Tail(NamedTuple):
    """Some of the entries after a position, and the token of the very last."""

    entries: list[Entry]
    head_token: str


@dataclass(slots=True)
class Nights:
    """The last day whose nightly step was done, and how many plans have been begun."""

    day_done: int | None
    plans: int


@dataclass(frozen=True, slots=True)
class Turn:
    """What a writer learns as it takes the lock. It all holds as long as the head stays where it is."""

    tail: Tail
    fingerprints: dict[str, str]  # by id, of the documents that are known
    has_documents: bool
    nights: Nights
    epoch: str | None
    watches_token: str | None  # None without watches
    server: bytes  # changes when Redis restarts or fails over; empty if it will not say


class Journal:
    """One writer's access to a stream's journal. The lock only saves wasted work; safety lies in `commit`."""

    def __init__(self, store: Store, stream: str, most_outbox_bytes: int = MOST_OUTBOX_BYTES) -> None:
        self._most_outbox_bytes = most_outbox_bytes
        self._store = store
        self._stream = stream
        self._owner = secrets.token_hex(8)

    async def tail(self, after: Position) -> Tail:
        return _tail(await self._store.run("tail", self._stream, after.sequence))

    async def begin(self, after: Position, document_ids: Sequence[str] = ()) -> Turn:
        """Wait for the lock. Those who bring documents are refused when Redis is nearly full, or the outbox is."""
        digests = map(id_digest, document_ids)
        tail, known, document_count, meta, server = await self._lock(after.sequence, self._most_outbox_bytes, *digests)
        fingerprints = {id: one.decode() for id, one in zip(document_ids, known, strict=True) if one is not None}
        day, plans, epoch, watches = meta
        nights = Nights(int(day) if day else None, int(plans or 0))
        return Turn(
            _tail(tail),
            fingerprints,
            document_count > 0,
            nights,
            epoch and epoch.decode(),
            watches and watches.decode(),
            server,
        )

    async def release(self) -> None:
        await self._store.run("release", self._stream, self._owner)

    async def commit(self, head: Position, effects: bytes, changeset: bytes, writes: Sequence[Command]) -> Position:
        """Append an entry and make its writes, if `head` is still the head. Releases the lock."""
        new = Position(head.sequence + 1, secrets.token_hex(8))
        # The list of streams is in another slot. Before, in case we die; after, in case a deletion came between.
        await self._register_if_first(new)
        if not await self._send(self._owner, head.token, *new, compressed(effects), changeset, packed_commands(writes)):
            raise Conflict(f"another process wrote to stream {self._stream!r} first")
        await self._register_if_first(new)
        return new

    async def _lock(self, *arguments: Argument) -> Any:
        clock = asyncio.get_running_loop().time
        deadline = clock() + _LOCK_PATIENCE_SECONDS
        while clock() < deadline:
            if reply := await self._store.run("begin", self._stream, self._owner, *arguments):
                return reply
            await asyncio.sleep(_LOCK_POLL_SECONDS)
        raise StoreUnavailable(f"other processes are keeping stream {self._stream!r} busy")

    async def _send(self, *commit: Argument) -> Any:
        """With no reply the outcome is unknown. Resending is safe, since a commit knows its own token."""
        for pause in _RESEND_PAUSES:
            try:
                return await self._store.run("commit", self._stream, *commit)
            except StoreUnavailable:
                await asyncio.sleep(pause)
        return await self._store.run("commit", self._stream, *commit)

    async def _register_if_first(self, position: Position) -> None:
        if position.sequence == 1:
            await register(self._store, self._stream)


def _tail(reply: Any) -> Tail:
    head_token, entries = reply
    return Tail([entry_of(id, as_dict(fields)) for id, fields in entries], head_token.decode())


def entry_of(id: bytes, fields: dict[str, bytes]) -> Entry:
    position = Position(int(id.removesuffix(b"-0")), fields["token"].decode())
    return Entry(position, fields["previous"].decode(), expanded(fields["entry"]))


async def read_fingerprints(store: Store, stream: str, digests: Sequence[str]) -> dict[str, str]:
    """Of those that are stored or erased."""
    return {
        name: one.decode() for name, one in (await read_fields(store, keys_of(stream).fingerprints, digests)).items()
    }
