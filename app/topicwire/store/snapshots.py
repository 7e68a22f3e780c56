"""A saved engine. The journal is kept from the snapshot before it, so that a process that lags need not load it.

A snapshot is named arrays. Their bytes are cut into *segments*, each stored under its own hash, and a table of
*contents* lists them. So a segment that has not changed is not written again. One writer at a time adds the new
segments, exchanges the contents in one step, and then drops the segments that are no longer listed.
"""

import asyncio
import io
import secrets
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import orjson
from numpy.lib.format import descr_to_dtype, dtype_to_descr
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest, xxh3_128_hexdigest

from topicwire.domain.compression import compressed, expanded, zstd
from topicwire.store.journal import Position
from topicwire.store.redis.connection import Command, Store
from topicwire.store.redis.layout import keys_of

# Small enough that no one command holds up other streams.
CHUNK_BYTES = 1024 * 1024
# A writer that has been silent for this long is taken to be dead.
PATIENCE_MILLISECONDS = 10_000

_DROPPED_AT_ONCE = 32
_READ_AT_ONCE = 4
_ABOUT = {"sequence", "token", "before", "contents"}
_CLAIM = ("writer", "heard_at", "backlog")

_Arrays = Iterable[tuple[str, NDArray[Any]]]


class Snapshot(NamedTuple):
    """`arrays` may be made as they are asked for, and can then be gone through only once."""

    position: Position
    arrays: _Arrays


class _Contents:
    """For each array: its name, its type, its shape and the names of its segments."""

    def __init__(self) -> None:
        self.lines: list[tuple[str, Any, tuple[int, ...], list[str]]] = []
        self.size = 0

    def new_segments(self, arrays: _Arrays, stored: set[str]) -> Iterator[tuple[str, bytes]]:
        """List the arrays, and give those of their segments that are not stored yet."""
        for name, array in arrays:
            data, names = _bytes_of(array), list[str]()
            self.lines.append((name, dtype_to_descr(array.dtype), array.shape, names))
            self.size += len(data)
            for start in range(0, len(data), CHUNK_BYTES):
                segment = data[start : start + CHUNK_BYTES]
                names.append(xxh3_128_hexdigest(segment))
                if names[-1] not in stored:
                    yield names[-1], compressed(bytes(segment))


async def write_snapshot(store: Store, stream: str, snapshot: Snapshot) -> bool:
    """False when it was not kept: one as new exists or is being written, or the journal is another by now.

    Every step is short, however large the snapshot. A purge that is cut short stays due, and is made again.
    """
    writer, position = secrets.token_hex(8), snapshot.position
    if not await store.run("claim_snapshot", stream, writer, *position, PATIENCE_MILLISECONDS):
        return False
    try:
        is_stored = await store.call("HGET", keys_of(stream).snapshot, "token") == position.token.encode()
        is_kept = not is_stored and await _publish(store, stream, writer, snapshot)
    finally:  # Also after a failure, or a Redis that is full would stay so.
        is_swept = await _sweep(store, stream, writer)
    while is_swept and await store.run("trim_journal", stream, position.token):
        pass
    return is_kept


def snapshot_commands(stream: str, snapshot: Snapshot) -> Iterator[Command]:
    """For a rebuild: the stream's journal begins again from this snapshot."""
    keys, (sequence, token), contents = keys_of(stream), snapshot.position, _Contents()
    yield ("UNLINK", keys.journal, keys.snapshot)
    yield ("XADD", keys.journal, f"{sequence}-0", "token", token, "previous", "rebuilt", "entry", "")
    yield from (("HSET", keys.snapshot, *segment) for segment in contents.new_segments(snapshot.arrays, set()))
    yield ("HSET", keys.snapshot, "sequence", sequence, "token", token, "contents", orjson.dumps(contents.lines))
    yield ("HSET", keys.meta, "sequence", sequence, "token", token, "backlog_bytes", 0, "snapshot_bytes", contents.size)


async def read_snapshot(store: Store, stream: str) -> Snapshot | None:
    """None also if it is damaged. If it is replaced while it is read, only the new segments are read again."""
    key, segments, tried = keys_of(stream).snapshot, dict[str, bytes](), None
    while True:
        sequence, token, contents = await store.call("HMGET", key, "sequence", "token", "contents")
        if sequence is None or token == tried:
            return None
        position, tried = Position(int(sequence), token.decode()), token
        with suppress(zstd.ZstdError, ValueError, KeyError):
            if contents is None:
                return Snapshot(position, await _read_in_format_2(store, key, position))
            missing = [name for name in _segments_in(contents) if name not in segments]
            for start in range(0, len(missing), _READ_AT_ONCE):
                names = missing[start : start + _READ_AT_ONCE]
                found = await asyncio.gather(*(store.call("HGET", key, name) for name in names))
                segments |= {name: one for name, one in zip(names, found, strict=True) if one}
            if segments.keys() >= set(missing):
                return Snapshot(position, await asyncio.to_thread(_assembled, contents, segments))


async def _publish(store: Store, stream: str, writer: str, snapshot: Snapshot) -> bool:
    contents = _Contents()
    segments = contents.new_segments(snapshot.arrays, await _fields(store, stream))
    while segment := await asyncio.to_thread(next, segments, None):
        if not await store.run("add_segment", stream, writer, *segment):
            return False
    about = (*snapshot.position, orjson.dumps(contents.lines), contents.size)
    return bool(await store.run("publish_snapshot", stream, writer, *about))


async def _sweep(store: Store, stream: str, writer: str) -> bool:
    """Drop what the contents do not list, and then the claim. False if another writer has taken over."""
    fields = await _fields(store, stream)
    if contents := await store.call("HGET", keys_of(stream).snapshot, "contents"):
        unused = [*fields.difference(_ABOUT, _CLAIM, _segments_in(contents))]
    else:  # There may be a snapshot of format 2, whose fields are not named as segments are.
        unused = [name for name in fields if len(name) == len(xxh3_128_hexdigest(b""))]
    for start in range(0, len(unused), _DROPPED_AT_ONCE):
        await store.run("drop_segments", stream, writer, *unused[start : start + _DROPPED_AT_ONCE])
    return bool(await store.run("drop_segments", stream, writer, *_CLAIM))


async def _fields(store: Store, stream: str) -> set[str]:
    return {name.decode() for name in await store.call("HKEYS", keys_of(stream).snapshot)}


def _segments_in(contents: bytes) -> list[str]:
    return [name for *_, names in orjson.loads(contents) for name in names]


def _assembled(contents: bytes, segments: dict[str, bytes]) -> _Arrays:
    arrays = []
    for name, layout, shape, names in orjson.loads(contents):
        array, start = np.zeros(shape, descr_to_dtype(layout)), 0
        for segment_name in names:
            if xxh3_128_hexdigest(segment := expanded(segments[segment_name])) != segment_name:
                raise ValueError("a segment is damaged")
            _bytes_of(array)[start : start + len(segment)], start = segment, start + len(segment)
        arrays.append((name, array))
    return arrays


def _bytes_of(array: NDArray[Any]) -> memoryview:
    return array.ravel().view(np.uint8).data


async def _read_in_format_2(store: Store, key: str, position: Position) -> _Arrays:
    """NumPy's archive, in numbered chunks. It stays until the stream's next snapshot."""
    chunks, checksum = await store.call("HMGET", key, "chunks", "checksum")
    names = (f"{position.token}:{number}" for number in range(int(chunks or 0)))
    data = b"".join([expanded(await store.call("HGET", key, name) or b"") for name in names])
    if xxh3_64_hexdigest(data).encode() != checksum:
        raise ValueError("the snapshot is damaged")
    return await asyncio.to_thread(lambda: list(np.load(io.BytesIO(data), allow_pickle=False).items()))
