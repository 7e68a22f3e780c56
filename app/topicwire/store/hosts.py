"""When each publisher's host may be asked again. All streams and workers share this, since they share an address."""

import math

from topicwire.domain.digests import id_digest
from topicwire.store.redis.connection import Store
from topicwire.store.redis.layout import BUSY_HOST


async def take_turn(store: Store, host: str, seconds: float) -> float:
    """0 if the caller may ask now, and then nobody else may for `seconds`. Otherwise, how long to wait."""
    key, length = _key(host), math.ceil(1000 * seconds)
    if await store.call("SET", key, length, "NX", "PX", length):
        return 0
    left = int(await store.call("PTTL", key))
    # The key holds the whole length of its pause. More than that is left only if the system clock has gone back.
    if left > int(await store.call("GET", key) or left):
        await store.call("SET", key, length, "PX", length)
        return 0
    return max(left, 1) / 1000


async def pause_host(store: Store, host: str, seconds: float) -> None:
    """A longer pause stays as it is."""
    if 0 < await take_turn(store, host, seconds) < seconds:
        length = math.ceil(1000 * seconds)
        await store.call("SET", _key(host), length, "PX", length)


def _key(host: str) -> str:
    return BUSY_HOST.format(id_digest(host))
