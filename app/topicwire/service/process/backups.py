"""Backing up and restoring all of a server's data.

A backup is a zip file with Redis's snapshot and the database. The database is read later, so it lacks nothing that had
left Redis. If it has more than the snapshot, the restore rebuilds that stream from it.

Data that has not been migrated is only read, since an older release may still be serving it.
"""

import asyncio
import math
import zlib
from collections.abc import Iterator
from contextlib import AsyncExitStack, ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from time import time
from typing import IO, BinaryIO, NamedTuple
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from topicwire.archive.archive import Archive
from topicwire.archive.database import Database, schema_version
from topicwire.archive.dumps import check_version, dump_lines, load_lines
from topicwire.archive.tables import SCHEMA_VERSION
from topicwire.migrations.formats import has_older_streams
from topicwire.migrations.shelves import check_shelves, dump_shelves, load_shelf
from topicwire.service.config import ServerConfig
from topicwire.service.process.recovery import all_streams, put_right
from topicwire.service.process.stores import opened_archive, running_store, with_store
from topicwire.store.embedded.server import server_folder
from topicwire.store.errors import NotFound, UnusableStore
from topicwire.store.pairing import read_pairing
from topicwire.store.redis.backup import check_empty, copy_keys, copy_streams, fetch_snapshot, opened_snapshot
from topicwire.store.redis.connection import Store
from topicwire.store.streams import stream_names

_SNAPSHOT = "redis.rdb"
_DATABASE = "database.jsonl"
_SHELVES = "shelves/"  # Release 0.2.0's part of the database.
_CHUNK_BYTES = 1024 * 1024
# The database's pairing until Redis is restored too. No service starts with it, and a restore may be made again.
_RESTORING = "restoring"

_DATABASE_IS_THERE = (
    "the database has this server's streams already, and may be newer than the backup. To make Redis again from it, "
    "run `topicwire rebuild`. To go back to the backup, restore into an empty data folder or an empty database"
)


class Restored(NamedTuple):
    streams: int
    expired_keys: int


class _Members(NamedTuple):
    snapshot: IO[bytes]
    database: IO[bytes] | None
    shelves: list[IO[bytes]]


def back_up(config: ServerConfig, file: BinaryIO, scratch_folder: Path) -> None:
    """An embedded server that is not running is started for it."""
    if config.redis_url is None and not (server_folder(config.data_dir) / "appendonlydir").is_dir():
        raise UnusableStore(f"{config.data_dir} holds no data: give --data-dir or --redis-url")
    with running_store(config) as running:
        asyncio.run(_back_up(running, file, scratch_folder))


def restore(config: ServerConfig, file: Path, with_keys: bool) -> Restored:
    """Nothing is written until the whole backup has been read."""
    with _members(file) as members, opened_snapshot(members.snapshot, file) as source, with_store(config) as target:
        return asyncio.run(_restore(target, source, members, with_keys))


async def _back_up(config: ServerConfig, file: BinaryIO, scratch_folder: Path) -> None:
    async with opened_archive(config) as archive:
        if is_in_use := await _is_in_use(archive):
            await archive.pairing.check()
            await _put_all_right(archive)  # A backup of a stream that waits for a repair could not be restored.
        with TemporaryFile(dir=scratch_folder) as snapshot, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as backup:
            began = time()
            await fetch_snapshot(str(config.redis_url), snapshot)
            if is_in_use:
                parts = {_DATABASE: _database_lines(archive.database)}
            else:
                await check_shelves(archive.store, archive.database)
                shelves = dump_shelves(archive.database, began)
                parts = {f"{_SHELVES}{id}.jsonl": lines for id, lines in shelves.items()}
            snapshot.seek(0)
            for name, chunks in (parts | {_SNAPSHOT: iter(partial(snapshot.read, _CHUNK_BYTES), b"")}).items():
                with backup.open(name, "w", force_zip64=True) as member:
                    member.writelines(chunks)
            if not is_in_use and await read_pairing(archive.store):
                raise UnusableStore("a migration began during the backup: make it again")


async def _is_in_use(archive: Archive) -> bool:
    """Whether this release has begun to use the database. It writes to neither store."""
    is_paired = bool(await read_pairing(archive.store))
    with archive.database.reading_untouched() as connection:
        has_tables = schema_version(connection) >= SCHEMA_VERSION
    if is_paired and not has_tables:
        raise UnusableStore("this Redis belongs with another database: give the service's --database-url or --data-dir")
    return is_paired or (has_tables and not await has_older_streams(archive.store))


def _database_lines(database: Database) -> Iterator[bytes]:
    with database.reading(math.inf) as connection:
        yield from dump_lines(connection)


async def _put_all_right(archive: Archive) -> None:
    for stream in await all_streams(archive):
        with suppress(NotFound):
            await put_right(archive, stream)


async def _restore(config: ServerConfig, source_url: str, members: _Members, with_keys: bool) -> Restored:
    async with opened_archive(config) as archive, AsyncExitStack() as stack:
        source, target = Store(source_url), archive.store
        stack.push_async_callback(source.close)
        await check_empty(target, config.allow_volatile_redis)
        await _load_database(archive, members, await read_pairing(source))
        await check_shelves(source, archive.database)
        expired_keys = await copy_keys(source, target, keep_valid=with_keys)
        await copy_streams(source, target)
        await archive.pairing.renew()
        await archive.pairing.save_keys()
        await _put_all_right(archive)
        return Restored(len(await stream_names(target)), expired_keys)


async def _load_database(archive: Archive, members: _Members, pairing: str | None) -> None:
    """`pairing` is that of the backup's Redis."""
    database, own = archive.database, await archive.pairing.read_own()
    has_streams, is_its_own = bool(await archive.stream_names()), pairing is not None and pairing == own
    if has_streams and not is_its_own and not (members.database and own == _RESTORING):
        raise UnusableStore("the database has other streams: restore into an empty data folder or an empty database")
    if has_streams and is_its_own and members.database:
        raise UnusableStore(_DATABASE_IS_THERE)
    if pairing and not members.database and not is_its_own:
        raise UnusableStore("this is only Redis's file, and the documents are in its database: give --database-url")
    with database.writing() as connection:
        if members.database:
            load_lines(connection, database.dialect, _RESTORING, members.database)
        for lines in members.shelves:
            load_shelf(connection, lines)


@contextmanager
def _members(file: Path) -> Iterator[_Members]:
    """Redis's own file is a backup too."""
    with ExitStack() as stack:
        plain = stack.enter_context(file.open("rb"))
        if plain.read(2) != b"PK":
            plain.seek(0)
            yield _Members(plain, None, [])
            return
        try:
            backup = stack.enter_context(ZipFile(plain))
            if damaged := backup.testzip():
                raise BadZipFile(damaged)
            snapshot = stack.enter_context(backup.open(_SNAPSHOT))
        except (BadZipFile, KeyError, EOFError, zlib.error):
            raise UnusableStore(f"{file} is damaged, or is not a backup") from None
        others = {name: stack.enter_context(backup.open(name)) for name in backup.namelist() if name != _SNAPSHOT}
        if _DATABASE in others:
            check_version(others[_DATABASE].readline())
        yield _Members(snapshot, others.get(_DATABASE), [others[name] for name in others if name.startswith(_SHELVES)])
