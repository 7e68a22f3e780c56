"""Backing up and restoring all of a server's data.

A backup is a zip file with Redis's snapshot, and then the archive's shelves. A record is on its shelf before it leaves
Redis, and stays for hours after Redis has no use for it. So shelves that are read after the snapshot hold all that
it points to. The search index is left out: it builds itself again.
"""

import asyncio
import shutil
import zlib
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from time import time
from typing import IO, BinaryIO, NamedTuple, TypeVar
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from topicwire.archive.copies import load_shelf, shelf_lines
from topicwire.archive.shelves import Shelves
from topicwire.service.config import ServerConfig
from topicwire.service.process.embedded_store import with_store
from topicwire.service.shelf import INCOMPLETE, open_database
from topicwire.store.embedded.server import server_folder, url_in
from topicwire.store.errors import StoreUnavailable, UnusableStore
from topicwire.store.redis.backup import check_empty, copy_keys, copy_streams, fetch_snapshot, opened_snapshot
from topicwire.store.redis.connection import Store
from topicwire.store.shelf import ShelfState, read_shelf_states

T = TypeVar("T")

_SNAPSHOT = "redis.rdb"
_SHELVES = "shelves/"


class Restored(NamedTuple):
    streams: int
    expired_keys: int


def back_up(config: ServerConfig, file: BinaryIO, scratch_folder: Path) -> None:
    began = time()
    with TemporaryFile(dir=scratch_folder) as snapshot, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as backup:
        states = _fetch(config, snapshot)
        snapshot.seek(0)
        with backup.open(_SNAPSHOT, "w", force_zip64=True) as member:
            shutil.copyfileobj(snapshot, member)
        # Redis may not know of a stream that was deleted a moment ago, so any archive that is there is read.
        if states or config.database_url or (config.data_dir / "archive").is_dir():
            with _shelves(config) as shelves:
                _check_complete(shelves, states)
                for shelf in shelves.all():
                    if shelf.deleted_at is None or shelf.deleted_at >= began:
                        with backup.open(f"{_SHELVES}{shelf.id}.jsonl", "w", force_zip64=True) as member:
                            member.writelines(shelf_lines(shelves, shelf))


def restore(config: ServerConfig, file: Path, with_keys: bool) -> Restored:
    """Nothing is written until the whole backup has been read."""
    with _members(file) as (snapshot, saved_shelves), opened_snapshot(snapshot, file) as source:
        states = _with_stores(read_shelf_states, source)
        if (saved_shelves or states) and config.redis_url and not config.database_url:
            raise UnusableStore("some of this backup belongs in the archive: give the service's --database-url")
        with with_store(config) as target, _shelves(config) as shelves:
            _with_stores(partial(check_empty, may_be_volatile=config.allow_volatile_redis), str(target.redis_url))
            for lines in saved_shelves:
                load_shelf(shelves, lines)
            _check_complete(shelves, states)
            expired_keys = _with_stores(partial(copy_keys, keep_valid=with_keys), source, str(target.redis_url))
            return Restored(_with_stores(copy_streams, source, str(target.redis_url)), expired_keys)


def _fetch(config: ServerConfig, snapshot: BinaryIO) -> list[ShelfState]:
    """An embedded server that is not running is started for it."""

    def fetch_from(url: str) -> list[ShelfState]:
        snapshot.seek(0)
        asyncio.run(fetch_snapshot(url, snapshot))
        return _with_stores(read_shelf_states, url)

    if config.redis_url is None:
        if not (server_folder(config.data_dir) / "appendonlydir").is_dir():
            raise UnusableStore(f"{config.data_dir} holds no data: give --data-dir or --redis-url")
        with suppress(StoreUnavailable):
            return fetch_from(url_in(config.data_dir))
    with with_store(config) as running:
        return fetch_from(str(running.redis_url))


@contextmanager
def _members(file: Path) -> Iterator[tuple[IO[bytes], list[IO[bytes]]]]:
    """The snapshot and the shelves. Redis's own file is a backup too, with no shelves."""
    with ExitStack() as stack:
        plain = stack.enter_context(file.open("rb"))
        if plain.read(2) != b"PK":
            plain.seek(0)
            yield plain, []
            return
        try:
            backup = stack.enter_context(ZipFile(plain))
            if damaged := backup.testzip():
                raise BadZipFile(damaged)
            snapshot = stack.enter_context(backup.open(_SNAPSHOT))
        except (BadZipFile, KeyError, EOFError, zlib.error):
            raise UnusableStore(f"{file} is damaged, or is not a backup") from None
        names = [name for name in backup.namelist() if name.startswith(_SHELVES)]
        yield snapshot, [stack.enter_context(backup.open(name)) for name in names]


def _shelves(config: ServerConfig) -> "closing[Shelves]":
    return closing(Shelves(open_database(config.database_url, config.data_dir)))


def _check_complete(shelves: Shelves, states: list[ShelfState]) -> None:
    for state in states:
        shelf = shelves.find(state.stream, state.epoch)
        if (shelf.generation if shelf else 0) < state.generation:
            raise UnusableStore(INCOMPLETE.format(state.stream))


def _with_stores(work: Callable[..., Awaitable[T]], *urls: str) -> T:
    async def run() -> T:
        async with AsyncExitStack() as stack:
            stores = [Store(url) for url in urls]
            for store in stores:
                stack.push_async_callback(store.close)
            return await work(*stores)

    return asyncio.run(run())
