"""Takes one webhook through the event log. An attempt is noted after it is made, so a crash repeats it at worst."""

import asyncio
import logging
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from time import monotonic

import httpx

from topicwire.domain.event import Event
from topicwire.domain.webhook import Webhook
from topicwire.service.outbound.guard import GuardedNetwork
from topicwire.service.outbound.http import guarded_client
from topicwire.service.process.metrics import WEBHOOK_DELIVERIES
from topicwire.service.reading.events import with_words
from topicwire.service.service import Service
from topicwire.service.webhooks.request import send
from topicwire.service.webhooks.retries import pause_end, progress_after, retry_time
from topicwire.service.webhooks.threshold import GROWTH_TYPES, WATCHED_TYPES, Verdict, as_confirmation, weigh
from topicwire.store.errors import NotFound, StaleCursor
from topicwire.store.events import Logged, read_event, read_events, wait_for_event
from topicwire.store.jobs import read_job
from topicwire.store.redis.connection import Store
from topicwire.store.streams import read_stream
from topicwire.store.webhooks import Progress, Retry, WebhookRecord, edit_webhook, read_webhook

logger = logging.getLogger(__name__)

# A task waits this long for new events and sends them at once. Then it ends, to make room for other webhooks.
_TURN_SECONDS = 60
_LONGEST_WAIT_SECONDS = 2
_DOUBT_SECONDS = 0.5
_STRIDE = 32
_EVENTS_LOST = "some events left the log before they could be delivered"


def next_delivery(record: WebhookRecord, latest_cursor: str, now: float, delays: Sequence[float]) -> float:
    """When a webhook has something to send, if no more events come."""
    due = 0 if record.cursor != latest_cursor else retry_time(record, now, delays)
    return max(due, pause_end(record, now)) if record.webhook.enabled else math.inf


async def deliver(service: Service, stream: str, id: str) -> None:
    """Send what is due, and what falls due within one turn."""
    async with guarded_client(GuardedNetwork(service.config.allow_private_addresses)) as client:
        courier, until = _Courier(service, stream, client), monotonic() + _TURN_SECONDS
        while monotonic() < until and (record := await read_webhook(service.store, stream, id)).webhook.enabled:
            if progress := await courier.step(record):
                await edit_webhook(service.store, stream, id, progress)
            else:
                await courier.wait(record)


class _Courier:
    def __init__(self, service: Service, stream: str, client: httpx.AsyncClient) -> None:
        self._store, self._config = service.store, service.config
        self._service, self._archive = service, service.archive
        self._now = service.store.clock.seconds
        self._stream = stream
        self._client = client
        self._was_refused = False

    async def step(self, record: WebhookRecord) -> Progress | None:
        """Make the next attempt, if one is due."""
        if record.paused_until > (now := self._now()):
            return None if pause_end(record, now) else Progress({"paused_until": 0})
        # After a refusal a new event goes first, or many refused ones could take every turn.
        # Events that a user has queued anew keep their order.
        is_mended = record.first_retry and not record.first_retry.attempts
        first, second = (
            (self._send_next, self._retry) if self._was_refused and not is_mended else (self._retry, self._send_next)
        )
        return await first(record) or await second(record)

    async def wait(self, record: WebhookRecord) -> None:
        """Wait for an event or a retry, but not for long, since the webhook may be changed meanwhile."""
        if (pause := record.paused_until - self._now()) > 0:
            await asyncio.sleep(min(pause, _LONGEST_WAIT_SECONDS))
            return
        seconds = self._until_retry(record)
        await wait_for_event(self._store, self._stream, record.cursor, min(seconds, _LONGEST_WAIT_SECONDS))

    def _until_retry(self, record: WebhookRecord) -> float:
        now = self._now()
        return retry_time(record, now, self._config.webhook_retry_seconds) - now

    async def _retry(self, record: WebhookRecord) -> Progress | None:
        if (retry := record.first_retry) is None or self._until_retry(record) > 0:
            return None
        logged = await read_event(self._store, self._stream, retry.event_id)
        if not logged or not (event := await self._as_sent(record.webhook, logged)):
            return Progress(_loss(self._store.clock.now()), retried=retry)
        return await self._attempt(record, event, retry)

    async def _send_next(self, record: WebhookRecord) -> Progress | None:
        """Send the next wanted event, and move the cursor past it and any that were skipped."""
        webhook, wanted = record.webhook, record.webhook.wanted
        limit = _STRIDE if webhook.max_age_seconds or webhook.min_sources else 1
        if webhook.min_sources:
            wanted = replace(wanted, types=wanted.types | WATCHED_TYPES)
        try:
            page = await read_events(self._store, self._stream, record.cursor, limit, wanted)
        except StaleCursor as stale:
            return Progress(_loss(self._store.clock.now()), (record.cursor, stale.nearest))
        skipped, cursor = webhook.skipped, record.cursor
        for logged in page.items:
            is_weighed = webhook.min_sources and logged.event.type in WATCHED_TYPES
            is_due, told = await weigh(self._archive, webhook, logged.event) if is_weighed else Verdict(True, {})
            fresh_until = await _fresh_until(self._store, logged, webhook.max_age_seconds) if is_due else math.inf
            # The age counts up to the event, not up to now. So a receiver's outage makes no event too old.
            if min(logged.event.timestamp.timestamp(), self._now()) > fresh_until:
                if self._store.clock.trusted().timestamp() <= fresh_until:  # It is old only by a clock in doubt.
                    await asyncio.sleep(_DOUBT_SECONDS)
                    return Progress({"skipped": skipped}, (record.cursor, cursor))
                skipped += 1
            elif is_due and (event := await self._as_sent(webhook, logged)) and _is_welcome(webhook, event):
                progress = await self._attempt(record, event)
                changes = {**progress.changes, "skipped": skipped}
                return replace(progress, changes=changes, moved=(record.cursor, event.id), told=told)
            cursor = logged.event.id
            if told:  # The next event is weighed by these notes.
                return Progress({"skipped": skipped}, (record.cursor, cursor), told=told)
        return Progress({"skipped": skipped}, (record.cursor, page.next)) if page.next != record.cursor else None

    async def _as_sent(self, webhook: Webhook, logged: Logged) -> Event | None:
        """None if its topic is gone."""
        if not (webhook.min_sources and logged.event.type in GROWTH_TYPES):
            return await with_words(self._archive, logged)
        with suppress(NotFound):
            return await as_confirmation(self._archive, webhook, logged.event)
        return None

    async def _attempt(self, record: WebhookRecord, event: Event, retry: Retry | None = None) -> Progress:
        attempt = await send(self._service, self._client, record, event)
        progress = progress_after(attempt, record.webhook, retry, self._config.webhook_retry_seconds)
        WEBHOOK_DELIVERIES.labels((progress.delivery or attempt.delivery).outcome).inc()
        if error := progress.changes.get("last_error"):
            logger.warning("Webhook %s of stream %s failed: %s", record.webhook.id, self._stream, error)
            if await self._has_moved(record.webhook):  # The old address's failure says nothing of the new one.
                now = self._now()
                again = Retry(now, event.id, 0, now)
                delivery = replace(attempt.delivery, outcome="retrying", next_attempt_at=self._store.clock.now())
                return Progress(retried=retry, to_retry=[again], delivery=delivery)
        # After a pause or a disabling, the failed event must still go first.
        self._was_refused = bool(progress.to_retry) and not progress.changes.keys() & {"paused_until", "enabled"}
        if attempt.pause and (not error or record.webhook.is_chat):
            return replace(progress, changes={"paused_until": self._now() + attempt.pause, **progress.changes})
        return progress

    async def _has_moved(self, webhook: Webhook) -> bool:
        now = (await read_webhook(self._store, self._stream, webhook.id)).webhook
        return (now.url, now.channel) != (webhook.url, webhook.channel)


def _is_welcome(webhook: Webhook, event: Event) -> bool:
    return webhook.follow_ups or not event.data.get("is_follow_up")


def _loss(now: datetime) -> dict[str, object]:
    return {"last_error": _EVENTS_LOST, "last_error_at": now}


async def _fresh_until(store: Store, logged: Logged, max_age_seconds: int | None) -> float:
    with suppress(NotFound):
        if max_age_seconds and (dated := await _date_of_news(store, logged)):
            return dated.timestamp() + max_age_seconds
    return math.inf


async def _date_of_news(store: Store, logged: Logged) -> datetime | None:
    event, data, stream = logged.event, logged.event.data, logged.event.stream
    if logged.news_time is not None:
        # Archiving falls due a window after the last document.
        days = (await read_stream(store, stream)).settings.window_days if event.type == "topic.archived" else 0
        return datetime.fromtimestamp(logged.news_time, UTC) + timedelta(days=days)
    # A job that a user asked for is never old. A night is as old as the day that it begins.
    if event.type == "recluster.finished" and (
        day := (await read_job(store, stream, data["job_id"])).parameters.get("day")
    ):
        return datetime.fromisoformat(day).replace(tzinfo=(await read_stream(store, stream)).settings.zone)
    return None
