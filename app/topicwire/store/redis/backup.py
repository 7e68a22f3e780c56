"""Redis's part of a backup is its own snapshot. It is fetched as a replica would, so it shows one moment."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, BinaryIO

from redis import exceptions
from redis.asyncio import Redis

from topicwire.store.embedded.program import EmbeddedServerError
from topicwire.store.embedded.server import embedded_redis
from topicwire.store.errors import StoreUnavailable, UnusableStore
from topicwire.store.redis.clients import close_client, open_client
from topicwire.store.redis.connection import Argument, Store
from topicwire.store.redis.failures import translated
from topicwire.store.redis.layout import (
    API_KEYS,
    FORMAT_VERSION,
    OUTBOUND_QUEUE_NAME,
    PAIRING,
    QUEUE_NAME,
    STREAM_NAMES,
)
from topicwire.store.stream_keys import add_key, read_key, read_key_records
from topicwire.store.streams import read_meta, stream_names

# While it writes a snapshot, the server sends an empty line every second.
_SILENCE_SECONDS = 60
_CHUNK_BYTES = 1024 * 1024
_STRIDE = 64
_DATABASES = 16


async def fetch_snapshot(url: str, file: BinaryIO) -> None:
    client = open_client(url, 1)
    try:
        if not isinstance(client, Redis):
            raise UnusableStore(
                "a Cluster has no single snapshot. Back up the database alone, as with pg_dump: "
                "`topicwire rebuild` makes Redis's state again from it"
            )
        with translated():
            connection: Any = await client.connection_pool.get_connection()  # type: ignore[no-untyped-call]
            # With "eof" the server need not leave a copy on its own disk.
            await connection.send_command("REPLCONF", "capa", "eof", "rdb-only", 1)
            try:
                await connection.read_response()
            except exceptions.ResponseError as error:
                raise _refused(str(error)) from None
            await connection.send_command("SYNC")
            # The client's parser cannot read this answer, and has no public way past itself.
            await _receive(connection._reader, file)
    finally:
        await close_client(client)


async def _receive(reader: asyncio.StreamReader, file: BinaryIO) -> None:
    line = b"\n"
    while line == b"\n":
        line = await asyncio.wait_for(reader.readline(), _SILENCE_SECONDS)
    if not line.startswith(b"$"):
        raise _refused(line.decode(errors="replace").strip("-\r\n") or "it closed the connection")
    # It gives either the length, or a mark that will follow the last byte.
    mark = line[5:].strip() if line.startswith(b"$EOF:") else b""
    length, tail = None if mark else int(line[1:]), b""
    while not (tail == mark if length is None else file.tell() >= length):
        if not (chunk := await asyncio.wait_for(reader.read(_CHUNK_BYTES), _SILENCE_SECONDS)):
            raise StoreUnavailable("Redis closed the connection before the end of its snapshot")
        file.write(chunk)
        tail = (tail + chunk)[-len(mark) :] if mark else b""
    file.truncate(length or file.tell() - len(mark))


def _refused(cause: str) -> UnusableStore:
    return UnusableStore(f"Redis will not send a snapshot ({cause}). Its user needs +sync and +replconf")


@contextmanager
def opened_snapshot(snapshot: IO[bytes], file: Path) -> Iterator[str]:
    """The URL of a private server that has loaded a snapshot, and so checked all of it. `file` is where it is from."""
    if not snapshot.read(6).startswith((b"REDIS", b"VALKEY")):
        raise UnusableStore(f"{file} is not a backup")
    snapshot.seek(0)
    with TemporaryDirectory(prefix="topicwire-") as name:
        (folder := Path(name) / "redis").mkdir()
        with (folder / "appendonly.aof").open("wb") as copy:  # With an append-only file, a server reads no other name.
            shutil.copyfileobj(snapshot, copy)
        try:
            with embedded_redis(folder.parent) as url:
                yield f"{url}?db={asyncio.run(_database_with_streams(url))}"
        except EmbeddedServerError as error:
            raise UnusableStore(f"{file} cannot be opened. It is damaged, or of a later server.\n{error}") from None


async def check_empty(target: Store, may_be_volatile: bool) -> None:
    await target.check(may_be_volatile)
    if await stream_names(target):
        raise UnusableStore("there are streams here already: restore into an empty data folder or an empty Redis")


async def copy_keys(source: Store, target: Store, keep_valid: bool) -> int:
    """Gives the number of valid keys that the copy has as expired. Any of them may have been revoked since the backup.

    They are not left out, so that the operator sees which to replace, and a server without keys still refuses to start.
    """
    now, ended = datetime.now(UTC), 0
    for record in await read_key_records(source):
        if keep_valid:
            await add_key(target, record)
        elif not await read_key(target, record.grant.id):  # What the target knows of a key is newer.
            is_valid = not record.grant.is_expired(now)
            await add_key(target, replace(record, grant=replace(record.grant, expires_at=now)) if is_valid else record)
            ended += is_valid
    return ended


async def copy_streams(source: Store, target: Store) -> None:
    """Copy with plain commands, which any server takes.

    A stream exists once it has its `meta`. Those come last, so a copy that was cut short can be made again.
    """
    keys = {key async for part in _scan(source, "SCAN", options=("MATCH", "topicwire:*")) for key in part}
    for key in sorted(
        keys - {API_KEYS.encode(), PAIRING.encode()},
        key=lambda key: (key == STREAM_NAMES.encode(), key.endswith(b":meta"), key),
    ):
        # Locks and drafts expire, and the next round of a worker queues what is due.
        if not key.decode().startswith((QUEUE_NAME, OUTBOUND_QUEUE_NAME)) and await source.call("TTL", key) == -1:
            await target.call("UNLINK", key)
            async for command in _commands(source, key):
                await target.call(*command)


async def _database_with_streams(url: str) -> int:
    found = []
    for number in range(_DATABASES):
        store = Store(f"{url}?db={number}")
        try:
            found += [number] if (streams := await stream_names(store)) else []
            if any([int((await read_meta(store, one)).get("format", 0)) > FORMAT_VERSION for one in streams]):
                raise UnusableStore("the backup was made by a later release: upgrade topicwire")
        finally:
            await store.close()
    if len(found) > 1:
        raise UnusableStore(f"the backup has streams in the databases {found}: restore it as the server's own file")
    return found[0] if found else 0


async def _commands(source: Store, key: bytes) -> AsyncIterator[tuple[Argument, ...]]:
    match await source.call("TYPE", key):
        case b"hash":
            async for fields in _scan(source, "HSCAN", key):
                yield ("HSET", key, *chain(*fields.items()))
        case b"zset":
            async for members in _scan(source, "ZSCAN", key):
                yield ("ZADD", key, *chain(*((score, member) for member, score in members)))
        case b"stream":
            start = b"-"
            while entries := await source.call("XRANGE", key, start, "+", "COUNT", _STRIDE):
                for id, fields in entries:
                    yield ("XADD", key, id, *chain(*fields.items()))
                start = b"(" + entries[-1][0]
        case other:
            raise UnusableStore(f"the backup has a key of the type {other.decode()}, which this release does not store")


async def _scan(source: Store, *command: Argument, options: tuple[Argument, ...] = ()) -> AsyncIterator[Any]:
    cursor = None
    while cursor != 0:
        cursor, part = await source.call(*command, cursor or 0, *options, "COUNT", _STRIDE)
        if part:
            yield part
