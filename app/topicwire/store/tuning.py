"""A stream's own weights."""

from datetime import UTC, datetime

import orjson

from topicwire.domain.tuning import TunedWeights
from topicwire.store.redis.connection import Store
from topicwire.store.redis.layout import keys_of


async def read_tuned(store: Store, stream: str) -> tuple[TunedWeights, datetime] | tuple[None, None]:
    """The stream's own weights, and when it got them. This is a copy for readers: engines follow the journal."""
    packed, time = await store.call("HMGET", keys_of(stream).meta, "weights", "tuned_at")
    return (TunedWeights(**orjson.loads(packed)), datetime.fromtimestamp(float(time), UTC)) if packed else (None, None)
