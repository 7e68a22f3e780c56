"""The last time known, which lets a process that starts judge its system clock."""

from contextlib import suppress
from itertools import chain

from topicwire.store.errors import StoreError
from topicwire.store.redis.connection import Store
from topicwire.store.redis.layout import LAST_KNOWN_TIME
from topicwire.store.wall_clock import TOLERANCE_SECONDS, LastKnown, uptime


async def keep_time(store: Store) -> None:
    """The first call has the store's clock go on from the stored time. Call it before anything expires, and often."""
    clock = store.clock
    if clock.noted_at is None:
        stored = await store.call("HMGET", LAST_KNOWN_TIME, *LastKnown._fields)
        if all(stored):
            clock.resume(LastKnown(*map(float, stored)))
    elif uptime() - clock.noted_at < TOLERANCE_SECONDS / 2:
        return
    clock.noted_at = uptime()
    with suppress(StoreError):  # A full Redis needs its upkeep most of all.
        await store.call("HSET", LAST_KNOWN_TIME, *chain(*clock.last_known._asdict().items()))
