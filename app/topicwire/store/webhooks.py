"""A stream's webhooks: each one's place in the event log, the events that it is to get again, and its attempts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import orjson
from pydantic import TypeAdapter

from topicwire.domain.page import Page
from topicwire.domain.webhook import Delivery, Webhook
from topicwire.store.errors import NotFound
from topicwire.store.redis.connection import Argument, Store
from topicwire.store.redis.layout import SORTABLE_LENGTH, keys_of, sortable, unsortable
from topicwire.store.redis.pages import read_index
from topicwire.store.redis.records import pack_fields, unpack_fields
from topicwire.store.stream_keys import cause_of_pause

MOST_LOGGED = 1000
_STRIDE = 1000

_WEBHOOK, _DELIVERY = TypeAdapter(Webhook), TypeAdapter(Delivery)
_PAUSED = "it is paused, so events and replays wait: resume it, by setting enabled to true"
_WATCH_DELETED = "its watch was deleted, so it gets no more alerts: give it another watch, or delete it"
_UNUSED = {"skipped": 0, "paused_until": 0, "last_success_at": None, "last_error_at": None, "last_error": None}


class Retry(NamedTuple):
    """An event that is to be sent at `due`. It has had `attempts` since `began`. Times are epoch seconds."""

    due: float
    event_id: str
    attempts: int
    began: float

    @classmethod
    def unpack(cls, entry: bytes) -> Self:
        _, due, event_id, attempts, began = entry.decode().split("/")
        return cls(unsortable(due), event_id, int(attempts), unsortable(began))

    def pack(self, webhook_id: str) -> str:
        return f"{webhook_id}/{sortable(self.due)}/{self.event_id}/{self.attempts}/{sortable(self.began)}"


@dataclass(frozen=True, slots=True)
class WebhookRecord:
    """Every event up to `cursor` has been delivered, passed over, given up, or is among the retries."""

    webhook: Webhook = field(repr=False)
    secret: str = field(repr=False)
    cursor: str
    paused_until: float
    first_retry: Retry | None
    old_secrets: Mapping[str, float] = field(default_factory=dict, repr=False)  # each with the end of its overlap
    gave_up: bool = False  # It was disabled by its failures, and not by a user.

    def old_secrets_at(self, now: float) -> dict[str, float]:
        return {secret: end for secret, end in self.old_secrets.items() if end > now}


@dataclass(frozen=True, slots=True)
class Progress:
    """What is stored in one step. `moved` is the cursor before and after; it counts only if the first holds.

    The retries of the `unqueued` events end. `forgets_told` ends all notes of topics, and then `told` changes some.
    """

    changes: Mapping[str, object] = field(default_factory=dict)
    moved: tuple[str, str] = ("", "")
    retried: Retry | None = None
    to_retry: Sequence[Retry] = ()
    delivery: Delivery | None = None
    unqueued: Sequence[str] = ()
    told: Mapping[str, str] = field(default_factory=dict)
    forgets_told: bool = False


async def add_webhook(store: Store, stream: str, id: str, fields: Mapping[str, object], most: int) -> bool:
    """False if it would exceed `most`."""
    record = pack_fields({**_UNUSED, **fields, "id": id, "created_at": store.clock.now()})
    return bool(await store.run("add_record", stream, "webhooks", id, record, most))


async def read_webhook(store: Store, stream: str, id: str) -> WebhookRecord:
    for row in await store.run("read_webhooks", stream, id):
        return await _as_its_key_allows(store, _record(*row))
    raise _no_webhook(stream, id)


async def read_webhooks(store: Store, stream: str) -> list[WebhookRecord]:
    return [await _as_its_key_allows(store, _record(*row)) for row in await store.run("read_webhooks", stream)]


async def edit_webhook(store: Store, stream: str, id: str, progress: Progress) -> None:
    delivery, (before, after) = progress.delivery, progress.moved
    arguments: tuple[Argument, ...] = (
        pack_fields(progress.changes),
        orjson.dumps(before),
        pack_fields({"cursor": after}),
        progress.retried.pack(id) if progress.retried else "",
        f"{id}/{sortable(delivery.attempted_at.timestamp())}{_json(delivery)}" if delivery else "",
        MOST_LOGGED,
        orjson.dumps(dict.fromkeys(progress.unqueued, True)),
        orjson.dumps([retry.pack(id) for retry in progress.to_retry]),
        orjson.dumps(dict(progress.told)),
        int(progress.forgets_told),
    )
    if not await store.run("edit_webhook", stream, id, *arguments):
        raise _no_webhook(stream, id)


async def replace_secret(store: Store, stream: str, record: WebhookRecord, changes: Mapping[str, object]) -> bool:
    """False if the webhook has been deleted, or has another secret, since `record` was read."""
    id, was_secret = record.webhook.id, orjson.dumps(record.secret)
    return bool(await store.run("rotate_secret", stream, id, was_secret, pack_fields(changes)))


async def delete_webhook(store: Store, stream: str, id: str) -> None:
    if not await store.run("delete_webhook", stream, id):
        raise _no_webhook(stream, id)


async def read_deliveries(
    store: Store, stream: str, id: str, outcome: str | None, after: str | None, limit: int
) -> Page[Delivery]:
    """Newest first."""
    await read_webhook(store, stream, id)
    count = MOST_LOGGED if outcome else limit + 1
    entries = await read_index(store, stream, keys_of(stream).deliveries, [id], after, count, descending=True)
    logged = [(entry[:SORTABLE_LENGTH], _DELIVERY.validate_json(entry[SORTABLE_LENGTH:])) for entry in entries]
    wanted = [(cursor, delivery) for cursor, delivery in logged if outcome in (None, delivery.outcome)]
    return Page([delivery for _, delivery in wanted[:limit]], wanted[limit - 1][0] if len(wanted) > limit else None)


async def read_retries(store: Store, stream: str, id: str) -> list[Retry]:
    entries: list[str] = []
    while more := await read_index(store, stream, keys_of(stream).retries, [id], max(entries, default=None), _STRIDE):
        entries += more
    return [Retry.unpack(f"{id}/{entry}".encode()) for entry in entries]


async def read_told(store: Store, stream: str, id: str, topic_ids: Iterable[str]) -> dict[str, str]:
    """For each of these topics that the webhook has been told of, its note."""
    groups = [f"{id}/{topic_id}" for topic_id in topic_ids]
    entries = await read_index(store, stream, keys_of(stream).told, groups, None, len(groups)) if groups else []
    return dict(entry.split("/") for entry in entries)


async def _as_its_key_allows(store: Store, record: WebhookRecord) -> WebhookRecord:
    if not (cause := await cause_of_pause(store, record.webhook.key_id)):
        return record
    cause, now = f"{cause}. Check its URL, then enable it with a valid key", store.clock.now()
    paused = replace(record.webhook, enabled=False, status="paused", notice=cause, last_error=cause, last_error_at=now)
    return replace(record, webhook=paused)


def _json(delivery: Delivery) -> str:
    return orjson.dumps(delivery, option=orjson.OPT_UTC_Z).decode()


def _record(packed: bytes, retrying: int, retry: bytes | None, is_watch_gone: int | None) -> WebhookRecord:
    stored = unpack_fields(packed)
    webhook = _with_status(_WEBHOOK.validate_python(stored | {"retrying": retrying}), bool(is_watch_gone))
    first_retry = Retry.unpack(retry) if retry else None
    old_secrets = stored.get("old_secrets", {})
    return WebhookRecord(
        webhook,
        stored["secret"],
        stored["cursor"],
        stored["paused_until"],
        first_retry,
        old_secrets,
        stored.get("gave_up", False),
    )


def _with_status(webhook: Webhook, is_watch_gone: bool) -> Webhook:
    failed_at, succeeded_at = webhook.last_error_at, webhook.last_success_at
    if not webhook.enabled:
        return replace(webhook, status="paused", notice=_PAUSED)
    if is_watch_gone:
        return replace(webhook, status="watch_deleted", notice=_WATCH_DELETED)
    if failed_at and not (succeeded_at and succeeded_at >= failed_at):
        return replace(webhook, status="failing")
    return replace(webhook, status="working" if succeeded_at else "waiting")


def _no_webhook(stream: str, id: str) -> NotFound:
    return NotFound(f"stream {stream!r} has no webhook {id!r}")
