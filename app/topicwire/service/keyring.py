"""Makes, recognises and revokes the keys that open only some streams."""

import asyncio
import re
import secrets
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from hashlib import sha256
from hmac import compare_digest
from time import monotonic

from topicwire.archive.pairing import Pairing
from topicwire.domain.stream_key import KeyAccess, NewStreamKey, StreamKey
from topicwire.service.errors import LimitReached, StoreError, UnusableStore
from topicwire.store.redis.connection import Store
from topicwire.store.stream_keys import KeyRecord, add_key, count_keys, delete_key, read_key

MOST_KEYS = 10_000

# A key holds its own id, so whoever finds one knows which to revoke.
_KEY = re.compile(r"twk_(?P<id>[0-9a-f]{16})_[0-9a-f]{64}")
# How long another process may go on taking a key that was revoked.
_MEMORY_SECONDS = 1


class Keyring:
    """All requests with one key share one read of its record a second."""

    def __init__(self, store: Store, pairing: Pairing) -> None:
        self._store, self._pairing = store, pairing
        self._reads: dict[str, asyncio.Task[KeyRecord | None]] = {}
        self._forget_at = 0.0
        self._found_none_at: float | None = None

    async def create(
        self,
        name: str,
        streams: list[str],
        access: KeyAccess,
        expires_at: datetime | None,
        channels: list[str] | None = None,
    ) -> NewStreamKey:
        if await count_keys(self._store) >= MOST_KEYS:
            raise LimitReached(f"a server can have {MOST_KEYS:,} keys, expired ones included: delete some")
        id, now = secrets.token_hex(8), self._store.clock.now()
        key = f"twk_{id}_{secrets.token_hex(32)}"
        grant = StreamKey(
            id=id, name=name, streams=streams, access=access, created_at=now, expires_at=expires_at, channels=channels
        )
        await add_key(self._store, KeyRecord(grant, _hashed(key)))
        await self._copy_to_database()
        return NewStreamKey(**asdict(grant), key=key)

    async def revoke(self, id: str) -> None:
        await delete_key(self._store, id)
        self._reads.pop(id, None)
        await self._copy_to_database()

    async def find(self, key: str) -> StreamKey | None:
        """None if it was never made, was revoked or has expired."""
        grant = await self._grant_of(key)
        return grant if grant and not grant.is_expired(self._store.clock.now()) else None

    async def has_expired(self, key: str) -> bool:
        """Only the whole key tells, so its id alone gives nothing away."""
        grant = await self._grant_of(key)
        return grant is not None and grant.is_expired(self._store.clock.now())

    async def check_none_stored(self) -> None:
        """For a process without keys of its own, which would give every customer all streams.

        While Redis is away the last answer stands. If there has been none, nothing is let through.
        """
        was_empty = self._found_none_at is not None
        if self._found_none_at is not None:
            if monotonic() < self._found_none_at + _MEMORY_SECONDS:
                return
            self._found_none_at = monotonic()  # Other requests need not wait for this look.
        try:
            count = await count_keys(self._store)
        except StoreError:
            if was_empty:
                return
            raise
        self._found_none_at = None if count else monotonic()
        if count:
            raise UnusableStore(
                "keys for streams are stored, and without TOPICWIRE_API_KEYS every stream would be open to all: "
                "set it. To run without keys, first revoke the stored ones with `topicwire keys remove`"
            )

    async def _copy_to_database(self) -> None:
        with suppress(StoreError):  # A later round does it.
            await self._pairing.save_keys()

    async def _grant_of(self, key: str) -> StreamKey | None:
        parts = _KEY.fullmatch(key)
        record = await self._read(parts["id"]) if parts else None
        return record.grant if record and compare_digest(record.sha256, _hashed(key)) else None

    async def _read(self, id: str) -> KeyRecord | None:
        if (now := monotonic()) >= self._forget_at:
            self._reads, self._forget_at = {}, now + _MEMORY_SECONDS
        if id not in self._reads:
            self._reads[id] = asyncio.create_task(read_key(self._store, id))
        return await asyncio.shield(self._reads[id])


def _hashed(key: str) -> str:
    """A key has 256 random bits. Unlike a password it cannot be guessed, so it needs no salt and no slow hash."""
    return sha256(key.encode()).hexdigest()
