"""What users do with a webhook."""

import secrets
from base64 import b64encode
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime
from typing import cast

from topicwire.domain.event import Event, EventType
from topicwire.domain.webhook import Delivery, NewWebhook
from topicwire.service.errors import LimitReached
from topicwire.service.outbound.guard import GuardedNetwork
from topicwire.service.outbound.http import guarded_client
from topicwire.service.outbound.urls import checked_url, shown_url
from topicwire.service.service import Service
from topicwire.service.webhooks.request import send
from topicwire.store.errors import NotFound
from topicwire.store.events import cursor_before, latest_cursor, read_event
from topicwire.store.redis.pages import Json
from topicwire.store.streams import read_stream
from topicwire.store.webhooks import (
    Progress,
    Retry,
    add_webhook,
    delete_webhook,
    edit_webhook,
    read_webhook,
    replace_secret,
)

MOST_WEBHOOKS = 100
MOST_OLD_SECRETS = 10
_PING_TYPE = "webhook.ping"


async def create_webhook(service: Service, stream: str, fields: Json, key_id: str | None = None) -> NewWebhook:
    """The new webhook gets the events from now on, for as long as the stream key `key_id` is valid."""
    id, secret = secrets.token_hex(8), _new_secret()
    fields = _checked(service, fields) | {"secret": secret, "key_id": key_id}
    if watch_id := fields.get("watch_id"):
        await service.queries.watch(stream, watch_id)
    while True:
        with suppress(NotFound):
            fields["cursor"] = await latest_cursor(service.store, stream)
            if await add_webhook(service.store, stream, id, fields, MOST_WEBHOOKS):
                webhook = (await read_webhook(service.store, stream, id)).webhook
                return NewWebhook(**asdict(webhook), secret=secret)
            raise LimitReached(f"a stream can have {MOST_WEBHOOKS} webhooks")
        await service.configure(stream, {})


async def change_webhook(service: Service, stream: str, id: str, changes: Json, key_id: str | None = None) -> None:
    """This also ends any pause after a failure, since the change may have fixed the cause.

    A webhook belongs to the key that last chose where events go: by adding it, changing its URL, or enabling it again.
    """
    webhook = (await read_webhook(service.store, stream, id)).webhook
    if changes.get("url") == shown_url(webhook.url, in_full=True):  # Sent back as shown, it keeps its credentials.
        changes = changes | {"url": webhook.url}
    if changes.get("watch_id") not in (None, webhook.watch_id):
        await service.queries.watch(stream, changes["watch_id"])
    changes = _checked(service, changes)
    if changes.get("url", webhook.url) != webhook.url or (changes.get("enabled") and not webhook.enabled):
        changes = {"enabled": webhook.enabled, "key_id": key_id} | changes
    await edit_webhook(service.store, stream, id, Progress(changes | {"paused_until": 0}))


async def rotate_secret(service: Service, stream: str, id: str, overlap_seconds: int) -> NewWebhook:
    """Every earlier secret signs for `overlap_seconds` more at most.

    Not only the last one: if an answer is lost and the caller asks again, the receiver still has the one before.
    """
    while True:
        record, secret, now = (
            await read_webhook(service.store, stream, id),
            _new_secret(),
            service.store.clock.seconds(),
        )
        last_end = now + overlap_seconds
        earlier = record.old_secrets_at(now) | {record.secret: last_end} if overlap_seconds else {}
        if len(earlier) > MOST_OLD_SECRETS:
            raise LimitReached(f"{MOST_OLD_SECRETS} old secrets still sign: wait, or rotate with no overlap")
        shown: Json = {"secret": secret, "overlap_ends_at": datetime.fromtimestamp(last_end, UTC)}
        old_secrets = {old: min(end, last_end) for old, end in earlier.items()}
        if await replace_secret(service.store, stream, record, shown | {"old_secrets": old_secrets}):
            return NewWebhook(**asdict(record.webhook) | shown)


async def remove_webhook(service: Service, stream: str, id: str) -> None:
    await delete_webhook(service.store, stream, id)


async def ping(service: Service, stream: str, id: str) -> Delivery:
    """One attempt, made now by this process, even if the webhook is disabled."""
    record, config = await read_webhook(service.store, stream, id), service.config
    event = Event(f"ping-{secrets.token_hex(8)}", cast(EventType, _PING_TYPE), service.store.clock.now(), stream, {})
    async with guarded_client(GuardedNetwork(config.allow_private_addresses)) as client:
        attempt = await send(client, record, event, event.timestamp, config.webhook_timeout_seconds)
    await edit_webhook(service.store, stream, id, Progress(delivery=attempt.delivery))
    return attempt.delivery


async def replay_since(service: Service, stream: str, id: str, since: datetime) -> None:
    since = since.replace(tzinfo=since.tzinfo or (await read_stream(service.store, stream)).settings.zone)
    record = await read_webhook(service.store, stream, id)
    # Never forward, which would pass over events that have yet to be sent.
    cursor = await cursor_before(service.store, stream, since, at_most=record.cursor)
    await change_webhook(service, stream, id, {"cursor": cursor})


async def replay_events(service: Service, stream: str, id: str, event_ids: Iterable[str]) -> None:
    now, ids = service.store.clock.seconds(), list(dict.fromkeys(event_ids))
    for event_id in ids:
        if not await read_event(service.store, stream, event_id):
            raise NotFound(f"stream {stream!r} has no event {event_id!r}")
    # A microsecond apart, to keep their order.
    retries = [Retry(now + place / 1e6, event_id, 0, now) for place, event_id in enumerate(ids)]
    await edit_webhook(service.store, stream, id, Progress({"paused_until": 0}, to_retry=retries))


def _new_secret() -> str:
    return f"whsec_{b64encode(secrets.token_bytes(32)).decode()}"


def _checked(service: Service, fields: Json) -> Json:
    if "url" not in fields:
        return fields
    return fields | {"url": str(checked_url(fields["url"], service.config.allow_private_addresses))}
