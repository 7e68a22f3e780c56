"""Requests to one host are spaced, since publishers block an address that asks for many feeds at once."""

import asyncio
from collections.abc import Mapping
from time import monotonic

import httpx

from topicwire.service.feeds.download import Download, fetch
from topicwire.service.outbound.guard import GuardedNetwork
from topicwire.service.outbound.http import RequestFailed
from topicwire.service.service import Service
from topicwire.store.hosts import pause_host, take_turn

# A poll that has waited so long gives its place in the queue to the feeds of other hosts.
_LONGEST_WAIT_SECONDS = 20
# After a 429 that names no time, and at the most. The refusal may be for one user's API key alone.
_USUAL_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 60, 3600


class HostBusy(Exception):
    """Nothing was asked. The host is free in `seconds`, at the earliest."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


async def fetch_in_turn(service: Service, url: str, conditions: Mapping[str, str]) -> Download | None:
    """Like `fetch`. It may also raise `HostBusy`."""
    store, config, host = service.store, service.config, httpx.URL(url).netloc.decode()
    pause, deadline = config.feed_spacing_seconds, monotonic() + _LONGEST_WAIT_SECONDS
    while wait := await take_turn(store, host, pause):
        if monotonic() + wait > deadline:
            raise HostBusy(wait)
        await asyncio.sleep(wait)
    try:
        download = await fetch(
            GuardedNetwork(config.allow_private_addresses), url, conditions, config.feed_timeout_seconds
        )
    except RequestFailed as error:
        if error.status == 429:
            pause = max(pause, min(error.retry_after or _USUAL_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS))
        await pause_host(store, host, pause)
        raise
    # Counted again from the answer, since the request may have been slow to arrive.
    await pause_host(store, host, pause)
    return download
