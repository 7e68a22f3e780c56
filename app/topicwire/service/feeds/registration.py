"""Adding a feed to a stream, and removing it."""

from contextlib import suppress

import xxhash

from topicwire.domain.feed import DEFAULT_INTERVAL_SECONDS, Feed
from topicwire.service.errors import LimitReached
from topicwire.service.outbound.urls import checked_url, has_credentials
from topicwire.service.service import Service
from topicwire.store import feeds
from topicwire.store.errors import NotFound

MOST_FEEDS = 5000


async def register_feed(service: Service, stream: str, written: str, interval_seconds: int | None) -> tuple[Feed, bool]:
    """Returns the feed, now due, and whether it is new. For a known URL, given credentials or an interval apply."""
    url = checked_url(written, service.config.allow_private_addresses)
    id = xxhash.xxh3_64_hexdigest(f"{url.scheme}://".encode() + url.netloc + url.raw_path)
    defaults = {"url": str(url), "interval_seconds": DEFAULT_INTERVAL_SECONDS}
    given = {"url": has_credentials(url) and str(url), "interval_seconds": interval_seconds}
    changes = {name: value for name, value in given.items() if value}
    while True:
        with suppress(NotFound):
            if added := await feeds.add_feed(service.store, stream, id, defaults, changes, MOST_FEEDS):
                return added
            raise LimitReached(f"a stream can have {MOST_FEEDS:,} feeds")
        await service.configure(stream, {})


async def remove_feed(service: Service, stream: str, id: str) -> None:
    await feeds.delete_feed(service.store, stream, id)
