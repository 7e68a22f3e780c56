"""When to retry an event, pause a webhook or disable it. This does no I/O."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from topicwire.domain.webhook import Webhook
from topicwire.service.outbound.http import LONGEST_RETRY_AFTER
from topicwire.service.webhooks.request import Attempt
from topicwire.store.redis.pages import Json
from topicwire.store.wall_clock import TOLERANCE_SECONDS
from topicwire.store.webhooks import Progress, Retry, WebhookRecord

# These mean that the receiver is in trouble, so all its events wait. Any other failure delays only one event.
_DOWN_OR_BUSY = (None, 408, 429, 502, 503, 504)
# Discord bans a sender that goes on calling a deleted webhook, or one whose token is wrong.
_GONE = {"discord": (401, 404, 410)}
# After this long the next event is tried, in case the failed event was itself the cause.
_LONGEST_PAUSE_SECONDS = 60


def pause_end(record: WebhookRecord, now: float) -> float:
    failed_at = record.webhook.last_error_at
    return _unless_ahead(record.paused_until, failed_at.timestamp() if failed_at else 0, now, LONGEST_RETRY_AFTER)


def retry_time(record: WebhookRecord, now: float, delays: Sequence[float]) -> float:
    retry = record.first_retry
    return _unless_ahead(retry.due, retry.began, now, max([LONGEST_RETRY_AFTER, *delays])) if retry else math.inf


def _unless_ahead(due: float, began: float, now: float, longest_wait: float) -> float:
    """A wait that was set by a clock that was ahead is over."""
    return 0 if max(began, due - longest_wait) > now + TOLERANCE_SECONDS else due


def progress_after(attempt: Attempt, webhook: Webhook, retry: Retry | None, delays: Sequence[float]) -> Progress:
    """What to store after an attempt. `retry` is None for an event's first attempt."""
    delivery = replace(attempt.delivery, attempt=retry.attempts + 1 if retry else 1)
    if delivery.outcome == "delivered":
        return Progress({"last_success_at": delivery.attempted_at}, retried=retry, delivery=delivery)

    now = delivery.attempted_at.timestamp() + delivery.duration_seconds
    again = Retry(now, delivery.event_id, delivery.attempt, retry.began if retry else now)
    changes: Json = {"last_error": delivery.error, "last_error_at": delivery.attempted_at}
    if delivery.status in _GONE.get(webhook.format, (410,)):  # The event is kept for when it is enabled again.
        changes |= {"enabled": False, "gave_up": True, "last_error": f"disabled: {delivery.error}"}
        return Progress(changes, retried=retry, to_retry=[again], delivery=replace(delivery, outcome="retrying"))
    if delivery.attempt > len(delays):
        if not webhook.last_success_at or webhook.last_success_at.timestamp() < again.began:
            cause = f"disabled: no success in {delivery.attempt} attempts; the last: {delivery.error}"
            changes |= {"enabled": False, "gave_up": True, "last_error": cause}
        return Progress(changes, retried=retry, delivery=delivery)

    delay = delays[delivery.attempt - 1]
    again = again._replace(due=now + max(delay, attempt.pause))
    if delivery.status in _DOWN_OR_BUSY:
        changes["paused_until"] = now + max(min(delay, _LONGEST_PAUSE_SECONDS), attempt.pause)
    delivery = replace(delivery, outcome="retrying", next_attempt_at=datetime.fromtimestamp(again.due, UTC))
    return Progress(changes, retried=retry, to_retry=[again], delivery=delivery)
