"""Adding a feed to a stream, and removing it."""

from contextlib import suppress

import xxhash

from topicwire.domain.feed import DEFAULT_INTERVAL_SECONDS, Feed, Subscription, tidy_folder
from topicwire.domain.stream_key import StreamKey
from topicwire.service.errors import LimitReached
from topicwire.service.outbound.urls import checked_url, has_credentials
from topicwire.service.service import Service
from topicwire.store import feeds
from topicwire.store.errors import ArchiveUnavailable, NotFound
from topicwire.store.redis.pages import Json

MOST_FEEDS = 5000


async def register_feed(
    service: Service, stream: str, wanted: Subscription, interval_seconds: int | None, key: StreamKey | None = None
) -> tuple[Feed, bool]:
    """Returns the feed, now due, and whether it is new. For a known URL, whatever else is given applies.

    A feed belongs to the key that last chose to have it polled: by adding it, giving it a login, or resuming it.
    """
    url = checked_url(wanted.url, service.config.allow_private_addresses)
    id = xxhash.xxh3_64_hexdigest(f"{url.scheme}://".encode() + url.netloc + url.raw_path)
    defaults = {"url": str(url), "interval_seconds": DEFAULT_INTERVAL_SECONDS}
    given = {"url": has_credentials(url) and str(url), "interval_seconds": interval_seconds}
    changes: Json = {name: value for name, value in given.items() if value}
    changes["conditional_polls"] = 0
    if wanted.folder is not None:
        changes["folder"] = tidy_folder(wanted.folder)
    if wanted.title is not None:
        changes["title"] = " ".join(wanted.title.split()) or None
    if await _is_chosen_anew(service, stream, id, changes):
        changes["key_id"] = key.id if key else None
    while True:
        with suppress(NotFound):
            if not (added := await feeds.add_feed(service.store, stream, id, defaults, changes, MOST_FEEDS)):
                raise LimitReached(f"a stream can have {MOST_FEEDS:,} feeds")
            if "folder" in changes and not added[1]:  # Searches go by the database's copy of the feed.
                with suppress(ArchiveUnavailable):
                    await service.archive.catch_up(stream)
            return added
        await service.configure(stream, {})


async def remove_feed(service: Service, stream: str, id: str) -> None:
    await feeds.delete_feed(service.store, stream, id)


async def _is_chosen_anew(service: Service, stream: str, id: str, changes: Json) -> bool:
    with suppress(NotFound):
        feed = (await feeds.read_feed(service.store, stream, id)).feed
        return feed.status in ("paused", "gone") or changes.get("url", feed.url) != feed.url
    return True
