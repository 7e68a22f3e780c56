"""Starts repairs, unaided or for an operator: a migration from an older format, or a rebuild."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import TypeVar

from topicwire.archive.archive import Archive
from topicwire.archive.follower import DatabaseBehind
from topicwire.migrations.format_2 import migrate
from topicwire.migrations.formats import is_of_older_format
from topicwire.migrations.shelves import drop_emptied_shelves
from topicwire.service.config import ServerConfig
from topicwire.service.process.losses import Missing, find_missing
from topicwire.service.process.rebuild import rebuild
from topicwire.service.process.stores import opened_archive
from topicwire.store.errors import ArchiveUnavailable, NeedsRepair, NotFound, StoreError, UnusableStore
from topicwire.store.pairing import read_pairing
from topicwire.store.repairs import repairing
from topicwire.store.streams import read_meta, stream_names

logger = logging.getLogger(__name__)
T = TypeVar("T")

# A longer repair goes on while the other streams are served.
_START_SECONDS = 60
_POLL_SECONDS = 0.25
_DATABASE_PATIENCE_SECONDS, _DATABASE_POLL_SECONDS = 3600, 5


class Recovery:
    def __init__(self, archive: Archive, retry_seconds: float) -> None:
        self._archive, self._retry_seconds = archive, retry_seconds
        self._tasks: dict[str, asyncio.Task[None]] = {}
        archive.on_need_of_repair = self._begin

    async def start(self) -> None:
        """Raises `UnusableStore` if Redis and the database do not belong together."""
        await self._archive.pairing.check()
        for stream in await all_streams(self._archive):
            with suppress(NotFound, NeedsRepair, UnusableStore):
                await self._archive.check_history(stream)
        await self.wait(_START_SECONDS)
        await drop_emptied_shelves(self._archive)

    async def wait(self, seconds: float | None = None) -> None:
        if self._tasks:
            await asyncio.wait(list(self._tasks.values()), timeout=seconds)

    async def close(self) -> None:
        self._archive.on_need_of_repair = lambda _: None
        for task in self._tasks.values():
            task.cancel()
        await self.wait()

    def _begin(self, stream: str) -> None:
        if stream not in self._tasks:
            self._tasks[stream] = asyncio.create_task(self._run(stream))
            self._tasks[stream].add_done_callback(lambda _: self._tasks.pop(stream))

    async def _run(self, stream: str) -> None:
        try:
            with suppress(NotFound, DatabaseBehind):
                await put_right(self._archive, stream)
        except Exception as error:
            logger.warning(
                "The repair of stream %s failed: %s", stream, error, exc_info=not isinstance(error, StoreError)
            )
            await asyncio.sleep(self._retry_seconds)


async def rebuild_streams(
    config: ServerConfig, names: Sequence[str], accepts_loss: bool, tell: Callable[[Missing], None]
) -> list[str]:
    """Those named, or else all. What is missing is told first, since afterwards nothing knows of it."""
    async with opened_archive(config) as archive:
        await archive.store.check(config.allow_volatile_redis)
        known = await all_streams(archive)
        if unknown := sorted(set(names) - set(known)):
            raise NotFound(f"there is no stream {unknown[0]!r}")
        in_redis = await read_pairing(archive.store)
        is_paired = in_redis is not None and in_redis == await archive.pairing.read_own()
        streams = list(names) if names and is_paired else known
        missing = [one for stream in streams for one in await _patiently(partial(find_missing, archive, stream))]
        for one in missing:
            tell(one)
        if missing and not accepts_loss:
            raise UnusableStore(
                f"the database lacks the documents above ({len(missing):,}), so nothing was changed. Restore a later "
                "backup of it, or give --accept-loss and post them again"
            )
        if not is_paired:
            if in_redis and await archive.stream_names() and not accepts_loss:
                raise UnusableStore("this database belongs with another Redis. To join the two, give --accept-loss")
            await _patiently(archive.pairing.renew)
        for stream in streams:
            await _patiently(partial(_rebuild_stream, archive, stream, accepts_loss))
        return streams


async def _patiently(step: Callable[[], Awaitable[T]]) -> T:
    """A running service locks the database while it purges the file, and each rebuilt stream calls for a purge."""
    deadline = monotonic() + _DATABASE_PATIENCE_SECONDS
    while True:
        try:
            return await step()
        except ArchiveUnavailable as error:
            if monotonic() > deadline:
                raise
            logger.warning("The rebuild waits: %s", error)
            await asyncio.sleep(_DATABASE_POLL_SECONDS)


async def _rebuild_stream(archive: Archive, stream: str, accepts_loss: bool) -> None:
    meta = await read_meta(archive.store, stream)
    while not await _repair(archive, stream, meta, accepts_loss):
        await asyncio.sleep(_POLL_SECONDS)
        meta = await read_meta(archive.store, stream)
    if is_of_older_format(meta):  # A migration that has lost documents leads to a rebuild.
        await put_right(archive, stream, accepts_loss)


async def all_streams(archive: Archive) -> list[str]:
    """Those of either store."""
    return sorted({*await stream_names(archive.store), *await archive.stream_names()})


async def put_right(archive: Archive, stream: str, accepts_loss: bool = False) -> None:
    """Return once the stream needs no repair, whichever process has made it."""
    while True:
        meta = await read_meta(archive.store, stream)
        try:
            return await archive.catch_up(stream)
        except NeedsRepair:
            await archive.pairing.check()  # A Redis that has lost everything gets its keys back first.
        if not await _repair(archive, stream, meta, accepts_loss):
            await asyncio.sleep(_POLL_SECONDS)


async def _repair(archive: Archive, stream: str, meta: dict[str, bytes], accepts_loss: bool) -> bool:
    """Migrate the stream, or else rebuild it. False if another process is at it, or has been since `meta` was read."""
    is_old, bookmark = is_of_older_format(meta), meta.get("outbox_trimmed", b"")
    async with repairing(archive.store, stream, "migration" if is_old else "rebuild", bookmark) as repair:
        if repair is None:
            return False
        await (partial(migrate, accepts_loss=accepts_loss) if is_old else rebuild)(archive, repair)
    if is_old:
        await drop_emptied_shelves(archive)
    return True
