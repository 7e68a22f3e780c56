"""What a webhook was sent, and what it has missed. The logs hold no words, so headlines are looked up for each read."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from topicwire.archive.archive import Archive
from topicwire.domain.page import Page
from topicwire.domain.webhook import PING_TYPE, Delivery, DeliveryOutcome, MissedEvent
from topicwire.service.reading.events import all_with_words
from topicwire.service.webhooks.messages import headlines_of
from topicwire.store.errors import ArchiveUnavailable
from topicwire.store.events import Logged, order_of, read_event
from topicwire.store.redis.connection import Store
from topicwire.store.webhooks import MOST_LOGGED, read_deliveries, read_retries, read_webhook


async def list_attempts(
    archive: Archive, stream: str, id: str, outcome: DeliveryOutcome | None, after: str | None, limit: int
) -> Page[Delivery]:
    """Newest first."""
    page = await read_deliveries(archive.store, stream, id, outcome, after, limit)
    logged = await _read(archive.store, stream, {one.event_id for one in page.items})
    headlines = await _headlines(archive, stream, logged)
    return replace(page, items=[replace(one, headline=headlines.get(one.event_id)) for one in page.items])


async def list_missed(archive: Archive, stream: str, id: str, after: str | None, limit: int) -> Page[MissedEvent]:
    """The events that wait for another attempt or were given up, oldest first."""
    store = archive.store
    record, last = await read_webhook(store, stream, id), await last_attempts(store, stream, id)
    due = {retry.event_id: max(retry.due, record.paused_until) for retry in await read_retries(store, stream, id)}
    missed = {*due, *(event_id for event_id, attempt in last.items() if attempt.outcome == "failed")}
    ids = sorted((one for one in missed if order_of(one) > order_of(after or "")), key=order_of)
    logged = await _read(store, stream, ids[:limit])
    headlines = await _headlines(archive, stream, logged)
    times = {id: datetime.fromtimestamp(time, UTC) for id, time in due.items() if record.webhook.enabled}
    items = [
        MissedEvent(
            event_id=event.id,
            type=last[event.id].type if event.id in last else event.type,
            headline=headlines.get(event.id),
            outcome="retrying" if event.id in due else "failed",
            error=last[event.id].error if event.id in last else None,
            next_attempt_at=times.get(event.id),
        )
        for event, *_ in logged
    ]
    return Page(items, ids[limit - 1] if len(ids) > limit else None)


async def last_attempts(store: Store, stream: str, id: str) -> dict[str, Delivery]:
    """By the event's id."""
    page = await read_deliveries(store, stream, id, None, None, MOST_LOGGED)
    return {one.event_id: one for one in reversed(page.items) if one.type != PING_TYPE}


async def _read(store: Store, stream: str, event_ids: Iterable[str]) -> list[Logged]:
    return [logged for id in event_ids if (logged := await read_event(store, stream, id))]


async def _headlines(archive: Archive, stream: str, logged: list[Logged]) -> dict[str, str]:
    with suppress(ArchiveUnavailable):  # The list is still of use without them.
        return await headlines_of(archive, stream, await all_with_words(archive, stream, logged))
    return {}
