"""A stream's own weights, and the editors' corrections that they are fitted to."""

from datetime import UTC, datetime
from typing import NamedTuple

import orjson

from topicwire.domain.old_formats import stored_weights
from topicwire.domain.tuning import TunedWeights
from topicwire.store.redis.connection import Store
from topicwire.store.redis.layout import keys_of

MOST_CORRECTIONS = 2000


class Correction(NamedTuple):
    """Two sets of documents were put together, or apart. Each side has the digests of a few of them, and no words."""

    is_merge: bool
    sides: list[list[str]]
    made_at: datetime

    def pack(self) -> bytes:
        return orjson.dumps(self._asdict())


async def count_corrections(store: Store, stream: str) -> int:
    return int(await store.call("ZCARD", keys_of(stream).corrections))


async def read_corrections(store: Store, stream: str) -> list[Correction]:
    """Oldest first."""
    records = map(orjson.loads, await store.call("ZRANGE", keys_of(stream).corrections, 0, -1))
    return [Correction(one["is_merge"], one["sides"], datetime.fromisoformat(one["made_at"])) for one in records]


async def trim_corrections(store: Store, stream: str, before: datetime) -> None:
    await store.call("ZREMRANGEBYSCORE", keys_of(stream).corrections, "-inf", f"({before.timestamp()}")


async def read_tuned(store: Store, stream: str) -> tuple[TunedWeights, datetime] | tuple[None, None]:
    """The stream's own weights, and when it got them. This is a copy for readers: engines follow the journal."""
    packed, time = await store.call("HMGET", keys_of(stream).meta, "weights", "tuned_at")
    weights = stored_weights(packed and orjson.loads(packed))
    return (weights, datetime.fromtimestamp(float(time), UTC)) if weights else (None, None)


async def arrival_before(store: Store, stream: str, time: datetime, count: int) -> datetime | None:
    """The time after which `count` documents arrived up to `time`. None if there were no more than that."""
    key = keys_of(stream).arrivals
    digests = await store.call("ZRANGE", key, time.timestamp(), "-inf", "BYSCORE", "REV", "LIMIT", count, 1)
    score = await store.call("ZSCORE", key, digests[0]) if digests else None
    return None if score is None else datetime.fromtimestamp(float(score), UTC)
