"""What users do with a webhook."""

import secrets
from base64 import b64encode
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import cast

from topicwire.domain.event import Event, EventType
from topicwire.domain.stream_key import StreamKey
from topicwire.domain.webhook import CHAT_MAX_AGE_SECONDS, NEWS_TYPES, PING_TYPE, Delivery, NewWebhook
from topicwire.service.errors import InvalidFields, LimitReached
from topicwire.service.outbound.channels import check_channel, check_may_send
from topicwire.service.outbound.guard import GuardedNetwork
from topicwire.service.outbound.http import guarded_client
from topicwire.service.outbound.urls import checked_url, with_kept_credentials
from topicwire.service.service import Service
from topicwire.service.webhooks.attempts import last_attempts
from topicwire.service.webhooks.request import send
from topicwire.service.webhooks.threshold import topics_past
from topicwire.store.errors import NotFound
from topicwire.store.events import cursor_before, latest_cursor, order_of, read_event
from topicwire.store.redis.pages import Json
from topicwire.store.streams import read_stream
from topicwire.store.webhooks import (
    Progress,
    Retry,
    WebhookRecord,
    add_webhook,
    delete_webhook,
    edit_webhook,
    read_retries,
    read_webhook,
    replace_secret,
)

MOST_WEBHOOKS = 100
MOST_OLD_SECRETS = 10
_DEFAULTS: Json = {
    "url": "",
    "channel": None,
    "types": [],
    "watch_id": None,
    "format": "event",
    "max_age_seconds": None,
    "min_sources": None,
    "enabled": True,
}


async def create_webhook(service: Service, stream: str, given: Json, key: StreamKey | None = None) -> NewWebhook:
    """The new webhook gets the events from now on, for as long as the stream `key` is valid."""
    id, secret = secrets.token_hex(8), _new_secret()
    fields: Json = _DEFAULTS | _checked(service, _DEFAULTS, given, key) | {"secret": secret, "key_id": key and key.id}
    if fields["format"] != "event" and "max_age_seconds" not in given:
        fields["max_age_seconds"] = CHAT_MAX_AGE_SECONDS
    if watch_id := fields["watch_id"]:
        await service.queries.watch(stream, watch_id)
    while True:
        with suppress(NotFound):
            told = await topics_past(service.archive, stream, fields["min_sources"]) if fields["min_sources"] else {}
            fields["cursor"] = await latest_cursor(service.store, stream)
            if await add_webhook(service.store, stream, id, fields, MOST_WEBHOOKS):
                await edit_webhook(service.store, stream, id, Progress(told=told))
                webhook = (await read_webhook(service.store, stream, id)).webhook
                return NewWebhook(**asdict(webhook), secret=secret)
            raise LimitReached(f"a stream can have {MOST_WEBHOOKS} webhooks")
        await service.configure(stream, {})


async def change_webhook(service: Service, stream: str, id: str, changes: Json, key: StreamKey | None = None) -> None:
    """This also ends any pause after a failure, since the change may have fixed the cause.

    A webhook belongs to the key that last chose where events go: by adding it, changing its address, or enabling it.
    """
    record = await read_webhook(service.store, stream, id)
    webhook, before = record.webhook, asdict(record.webhook)
    if changes.get("watch_id") not in (None, webhook.watch_id):
        await service.queries.watch(stream, changes["watch_id"])
    changes = _checked(service, before, changes, key)
    changed = {name for name, value in changes.items() if value != before[name]}
    has_moved, progress = bool(changed & {"url", "channel"}), Progress()
    if has_moved or changes.get("enabled"):
        progress = await _catching_up(service, stream, record, with_failed=True)
    if has_moved or ("enabled" in changed and changes["enabled"]):
        changes = {"enabled": webhook.enabled or record.gave_up, "key_id": key and key.id} | changes
    if "enabled" in changes:
        changes["gave_up"] = False
    if "min_sources" in changed:
        told = await topics_past(service.archive, stream, changes["min_sources"]) if changes["min_sources"] else {}
        progress = replace(progress, told=told, forgets_told=True)
    await edit_webhook(service.store, stream, id, replace(progress, changes=changes | {"paused_until": 0}))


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


async def ping(service: Service, stream: str, id: str, key: StreamKey | None) -> Delivery:
    """One attempt, made now by this process, even if the webhook is disabled. A success ends the retries' pauses."""
    record = await read_webhook(service.store, stream, id)
    check_may_send(key, record.webhook.channel)
    event = Event(f"ping-{secrets.token_hex(8)}", cast(EventType, PING_TYPE), service.store.clock.now(), stream, {})
    async with guarded_client(GuardedNetwork(service.config.allow_private_addresses)) as client:
        delivery, pause = await send(service, client, record, event)
    if delivery.error:
        progress = Progress({"last_error": delivery.error, "last_error_at": delivery.attempted_at})
    else:
        changes = {"last_success_at": delivery.attempted_at, "paused_until": service.store.clock.seconds() + pause}
        progress = replace(await _catching_up(service, stream, record, with_failed=False), changes=changes)
    await edit_webhook(service.store, stream, id, replace(progress, delivery=delivery))
    return delivery


async def replay_since(service: Service, stream: str, id: str, since: datetime, key: StreamKey | None) -> None:
    """No further back than the webhook's creation."""
    since = since.replace(tzinfo=since.tzinfo or (await read_stream(service.store, stream)).settings.zone)
    record = await read_webhook(service.store, stream, id)
    check_may_send(key, record.webhook.channel)
    # Never forward, which would pass over events that have yet to be sent.
    cursor = await cursor_before(service.store, stream, max(since, record.webhook.created_at), at_most=record.cursor)
    waiting = [retry.event_id for retry in await read_retries(service.store, stream, id)]
    covered = [event_id for event_id in waiting if order_of(event_id) > order_of(cursor)]
    await edit_webhook(service.store, stream, id, Progress({"cursor": cursor, "paused_until": 0}, unqueued=covered))


async def replay_events(
    service: Service, stream: str, id: str, event_ids: Iterable[str], key: StreamKey | None
) -> None:
    check_may_send(key, (await read_webhook(service.store, stream, id)).webhook.channel)
    ids = list(dict.fromkeys(event_ids))
    for event_id in ids:
        if not await read_event(service.store, stream, event_id):
            raise NotFound(f"stream {stream!r} has no event {event_id!r}")
    await edit_webhook(service.store, stream, id, replace(_queued_now(service, ids), changes={"paused_until": 0}))


async def _catching_up(service: Service, stream: str, record: WebhookRecord, with_failed: bool) -> Progress:
    """What the webhook has missed falls due, oldest first. What a replay will reach is left to that."""
    id = record.webhook.id
    missed = {retry.event_id for retry in await read_retries(service.store, stream, id)}
    if with_failed:
        attempts = (await last_attempts(service.store, stream, id)).values()
        failed = {attempt.event_id for attempt in attempts if attempt.outcome == "failed"}
        missed |= {event_id for event_id in failed if order_of(event_id) <= order_of(record.cursor)}
    return _queued_now(service, sorted(missed, key=order_of))


def _queued_now(service: Service, event_ids: list[str]) -> Progress:
    """In place of any retry that they have. They are a microsecond apart, to keep their order."""
    now, count = service.store.clock.seconds(), len(event_ids)
    retries = [Retry(now - (count - place) / 1e6, event_id, 0, now) for place, event_id in enumerate(event_ids)]
    return Progress(to_retry=retries, unqueued=event_ids)


def _new_secret() -> str:
    return f"whsec_{b64encode(secrets.token_bytes(32)).decode()}"


def _checked(service: Service, before: Json, changes: Json, key: StreamKey | None) -> Json:
    """The changes as they are stored. A URL takes the place of a channel, and a channel that of a URL."""
    if changes.get("url") and changes.get("channel"):
        raise InvalidFields("channel", "give either a url or a channel")
    if changes.get("url"):
        url = checked_url(changes["url"], service.config.allow_private_addresses)
        changes = changes | {"url": str(with_kept_credentials(url, before["url"])), "channel": None}
    elif changes.get("channel"):
        check_channel(service.config.channels, changes["channel"], key)
        changes = {"format": "text"} | changes | {"url": ""}
    after = before | changes
    if changes != {"enabled": False}:
        check_may_send(key, after["channel"])
    if not after["url"] and not after["channel"]:
        raise InvalidFields("url", "give either a url or a channel")
    if after["channel"] and after["format"] != "text":
        raise InvalidFields("format", "a channel takes only text")
    types = set(after["types"]) or {"watch.matched" if after["watch_id"] else "topic.confirmed"}
    if after["min_sources"] and not {"topic.confirmed"} <= types <= set(NEWS_TYPES):
        cause = "needs topic.confirmed in types, and at most watch.matched beside it. A watch has its own min_sources"
        raise InvalidFields("min_sources", cause)
    return dict(changes)
