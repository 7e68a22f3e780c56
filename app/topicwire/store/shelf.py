"""Redis's side of the shelf: the part of the archive that holds whole documents, and finished topics.

A *record* is all that Redis had of one, as bytes. What stays is a *stub*, with the record's *version*: its checksum
and size. So Redis alone says what exists, and an old or foreign archive can bring nothing back. Scripts read through
stubs as if nothing had left: see `borrow` in the prelude.
"""

from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from topicwire.domain.record import Record, Stub
from topicwire.store.errors import NotFound
from topicwire.store.redis.connection import Store
from topicwire.store.redis.layout import SORTABLE_LENGTH, VERSION_LENGTH, deleted_key, keys_of, sortable
from topicwire.store.redis.pages import all_rows, read_index, read_rows
from topicwire.store.streams import stream_names

_STRIDE = 500


class ShelfState(NamedTuple):
    """What a stream knows of its shelf.

    Each batch of records that leaves Redis has a `generation`, so an archive with a lower one may lack some.
    `fence` is raised before records are deleted, and nothing that was copied under a lower one may leave. It is 0 in
    a stream that has no shelf. Retention has taken out documents that arrived before `expired_before`.
    """

    stream: str
    epoch: str
    generation: int
    fence: int
    expired_before: float


async def read_shelf_state(store: Store, stream: str) -> ShelfState:
    fields = ("epoch", "shelf_generation", "shelf_fence", "expired_before")
    epoch, generation, fence, expired_before = await store.call("HMGET", keys_of(stream).meta, *fields)
    if epoch is None:
        raise NotFound(f"there is no stream {stream!r}")
    return ShelfState(stream, epoch.decode(), int(generation or 0), int(fence or 0), float(expired_before or 0))


async def read_shelf_states(store: Store) -> list[ShelfState]:
    """Of the streams that have a shelf."""
    states = []
    for stream in await stream_names(store):
        with suppress(NotFound):
            states.append(await read_shelf_state(store, stream))
    return [state for state in states if state.fence]


async def raise_fence(store: Store, state: ShelfState) -> ShelfState:
    return state._replace(fence=await store.run("raise_fence", state.stream, state.epoch))


async def read_records(
    store: Store, stream: str, names: Sequence[str], only_finished: bool = False
) -> AsyncIterator[list[Record]]:
    """Of those digests and topics that are in Redis. A topic is finished once all its documents have left."""
    async for part in read_rows(store, "read_records", stream, names, int(only_finished)):
        if rows := [row for row in part.rows if row]:
            yield [
                Record(name.decode(), version.decode(), data, float(arrival), [entry.decode() for entry in entries])
                for name, version, data, arrival, entries in rows
            ]


async def read_versions(store: Store, state: ShelfState, names: Sequence[str]) -> dict[str, str | None]:
    """Empty for what was erased or merged, and None for what the stream does not know."""
    parts = read_rows(store, "read_versions", state.stream, names, state.epoch)
    versions = [None if row is None else row.decode() async for part in parts for row in part.rows]
    return dict(zip(names, versions, strict=True))


async def unshelve(store: Store, stream: str, names: Iterable[str]) -> None:
    """Bring documents back with their topics. Only a commit sends them away, so they stay until the head moves."""
    await all_rows(store, "unshelve", stream, list(names))


async def without_shelved(store: Store, stream: str, digests: Sequence[str]) -> list[str]:
    stubs = await store.call("HMGET", keys_of(stream).shelved, *digests) if digests else []
    return [digest for digest, stub in zip(digests, stubs, strict=True) if stub is None]


async def scan_old_documents(
    store: Store, stream: str, dated_before: float, arrived_before: float
) -> AsyncIterator[list[str]]:
    """The digests of those in Redis that are either, in no order."""
    cursor = None
    while cursor != b"0":
        cursor, old = await store.run("find_old_documents", stream, cursor or 0, sortable(dated_before), arrived_before)
        yield [digest.decode() for digest in old]


async def scan_old_topics(store: Store, stream: str, seen_before: float) -> AsyncIterator[list[str]]:
    """The ids of the archived topics in Redis that were last seen before a time."""
    index, after, end = keys_of(stream).rankings, None, sortable(seen_before)
    while positions := await read_index(store, stream, index, ["archived:recent"], after, _STRIDE):
        yield [position[SORTABLE_LENGTH:] for position in positions if position < end]
        if (after := positions[-1]) >= end:
            return


async def scan_stubs(store: Store, stream: str) -> AsyncIterator[list[Stub]]:
    for key in (keys_of(stream).shelved_topics, keys_of(stream).shelved):
        cursor = None
        while cursor != 0:
            cursor, stubs = await store.call("HSCAN", key, cursor or 0, "COUNT", _STRIDE)
            yield [Stub(name.decode(), stub[:VERSION_LENGTH].decode()) for name, stub in stubs.items()]


async def was_deleted(store: Store, stream: str, epoch: str) -> bool:
    return bool(await store.call("HEXISTS", deleted_key(stream), epoch))


async def forget_deletion(store: Store, stream: str, epoch: str) -> None:
    await store.call("HDEL", deleted_key(stream), epoch)
