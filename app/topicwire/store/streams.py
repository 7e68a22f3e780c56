"""Which streams there are, and what each holds."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from time import time

from topicwire.domain.settings import StreamSettings
from topicwire.store.errors import NeedsRepair, NotFound
from topicwire.store.pairing import note_deletion
from topicwire.store.redis.connection import Store, as_dict
from topicwire.store.redis.layout import STREAM_NAMES, keys_of


@dataclass(frozen=True, slots=True)
class StreamRecord:
    name: str
    epoch: str
    sequence: int  # of its last commit
    token: str
    is_stored: bool  # whether the database has that commit
    settings: StreamSettings
    created_at: datetime
    clock: datetime | None
    document_count: int
    topic_count: int  # as the database last had it
    backlog_bytes: int  # of journal since the newest snapshot
    snapshot_bytes: int
    is_live: bool
    day: int | None  # the clock's, as an ordinal in the stream's zone
    day_done: int | None  # the last one whose nightly step was done
    reclustered_at: datetime | None
    first_arrival: datetime | None  # No document came before it.
    last_arrival: datetime | None
    purge_by: datetime | None  # when erased text should have left the journal and the snapshots
    read_at: datetime

    @property
    def present(self) -> datetime:
        """What "a day ago" counts from. A replay is only as far as its documents."""
        return self.clock if self.clock and not self.is_live else self.read_at


async def register(store: Store, stream: str) -> None:
    await store.call("ZADD", STREAM_NAMES, time(), stream)


async def read_stream(store: Store, stream: str) -> StreamRecord:
    meta = as_dict(await store.run("read_stream", stream))
    return StreamRecord(
        name=stream,
        epoch=meta["epoch"].decode(),
        sequence=int(meta["sequence"]),
        token=meta["token"].decode(),
        is_stored=meta.get("outbox_trimmed") == meta["sequence"],
        settings=_settings(meta["settings"]),
        created_at=datetime.fromisoformat(meta["created_at"].decode()),
        clock=_moment(meta.get("clock")),
        document_count=int(meta.get("document_count", 0)),
        topic_count=int(meta.get("topic_count", 0)),
        backlog_bytes=int(meta["backlog_bytes"]),
        snapshot_bytes=int(meta.get("snapshot_bytes", 0)),
        is_live=meta.get("is_live") == b"1",
        day=int(meta["day"]) if "day" in meta else None,
        day_done=int(meta["day_done"]) if "day_done" in meta else None,
        reclustered_at=_moment(meta.get("reclustered_at")),
        first_arrival=_moment(meta.get("first_arrival")),
        last_arrival=_moment(meta.get("last_arrival")),
        purge_by=_moment(meta.get("purge_by")),
        read_at=store.clock.now(),
    )


async def read_meta(store: Store, stream: str) -> dict[str, bytes]:
    """As it is stored, also during a repair."""
    return {name.decode(): value for name, value in (await store.call("HGETALL", keys_of(stream).meta)).items()}


async def read_epoch(store: Store, stream: str) -> str | None:
    """The random mark that tells a stream from a deleted one of the same name. None if there is no stream."""
    epoch: bytes | None = await store.call("HGET", keys_of(stream).meta, "epoch")
    return epoch.decode() if epoch else None


async def stream_names(store: Store) -> list[str]:
    return sorted(name.decode() for name in await store.call("ZRANGE", STREAM_NAMES, 0, -1))


async def read_marks(store: Store) -> dict[str, float]:
    """By stream, a number that changes when it is written to."""
    return await store.scores(STREAM_NAMES)


async def pass_night(store: Store, stream: str, day: int) -> None:
    await store.run("pass_night", stream, day)


async def list_streams(
    store: Store, after: str | None, limit: int, is_shown: Callable[[str], bool]
) -> tuple[list[StreamRecord], str | None]:
    """Streams by name, and the cursor for the rest. Neither tells of a stream that is not to be shown."""
    names, records = [name for name in await stream_names(store) if name > (after or "") and is_shown(name)], []
    for name in names[:limit]:
        with suppress(NotFound, NeedsRepair):  # A name is listed just before its first commit, which may never come.
            records.append(await read_stream(store, name))
    return records, names[limit - 1] if len(names) > limit else None


async def delete_stream(store: Store, stream: str, epoch: str) -> None:
    await note_deletion(store, epoch)
    await store.run("delete_stream", stream, epoch)
    await store.call("ZREM", STREAM_NAMES, stream)
    if await store.call("EXISTS", keys_of(stream).meta):  # Someone has made it again already.
        await register(store, stream)


@lru_cache(maxsize=256)
def _settings(packed: bytes) -> StreamSettings:
    return StreamSettings.model_validate_json(packed)


def _moment(seconds: bytes | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(float(seconds), UTC)
