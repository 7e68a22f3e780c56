"""When each publisher's host may be asked again. All streams and workers share this, since they share an address."""

import math

from topicwire.domain.digests import id_digest
from topicwire.store.redis.connection import Store
from topicwire.store.redis.layout import BUSY_HOST


async def take_turn(store: Store, host: str, seconds: float) -> float:
    """0 if the caller may ask now, and then nobody else may for `seconds`. Otherwise, how long to wait."""
    if await store.call("SET", _key(host), 1, "NX", "PX", math.ceil(1000 * seconds)):
        return 0
    return max(int(await store.call("PTTL", _key(host))), 1) / 1000


async def pause_host(store: Store, host: str, seconds: float) -> None:
    """A longer pause stays as it is."""
    if await take_turn(store, host, seconds):
        await store.call("PEXPIRE", _key(host), math.ceil(1000 * seconds), "GT")


def _key(host: str) -> str:
    return BUSY_HOST.format(id_digest(host))
