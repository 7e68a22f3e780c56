"""A receiver of a stream's events, and an attempt to reach it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from topicwire.domain.event import EventFilter

WebhookFormat = Literal["event", "text", "discord"]
DeliveryOutcome = Literal["delivered", "retrying", "failed"]
WebhookStatus = Literal["waiting", "working", "failing", "paused", "watch_deleted"]

DEFAULT_OVERLAP_SECONDS = 86400
CHAT_MAX_AGE_SECONDS = 6 * 3600
NEWS_TYPES = ("topic.confirmed", "watch.matched")
PING_TYPE = "webhook.ping"


@dataclass(frozen=True, slots=True, kw_only=True)
class Webhook:
    """Empty `types` means the default ones. `retrying` counts events that await an attempt, `skipped` those too old.

    `key_id` is the stream key that it belongs to, if any. It is paused once that key is revoked or has expired.
    With a `channel`, its `url` is empty. `notice` says why it sends nothing, and what to do about that.
    """

    id: str
    url: str
    channel: str | None = None
    types: list[str]
    watch_id: str | None = None
    format: WebhookFormat
    max_age_seconds: int | None
    min_sources: int | None = None
    follow_ups: bool = True
    enabled: bool
    status: WebhookStatus = "waiting"
    notice: str | None = None
    key_id: str | None = None
    created_at: datetime
    retrying: int
    skipped: int
    last_success_at: datetime | None
    last_error_at: datetime | None
    last_error: str | None
    overlap_ends_at: datetime | None = None  # when the secrets from before a rotation stop signing

    @property
    def is_chat(self) -> bool:
        """Whether a person reads what it sends."""
        return self.format != "event"

    @property
    def wanted(self) -> EventFilter:
        is_quiet = (self.is_chat or self.min_sources) and not self.watch_id
        return EventFilter.of(self.types or (NEWS_TYPES if is_quiet else ()), self.watch_id)


@dataclass(frozen=True, slots=True, kw_only=True)
class NewWebhook(Webhook):
    """A webhook with its secret, which is shown this once."""

    secret: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Delivery:
    """One attempt. `status` is the receiver's HTTP status, if it answered. `headline` is its story's, if any."""

    event_id: str
    type: str
    attempt: int
    attempted_at: datetime
    duration_seconds: float
    outcome: DeliveryOutcome
    status: int | None
    error: str | None
    next_attempt_at: datetime | None
    headline: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class MissedEvent:
    """An event that has not arrived. It has no `next_attempt_at` once it has failed, or while the webhook is paused."""

    event_id: str
    type: str
    headline: str | None
    outcome: Literal["retrying", "failed"]
    error: str | None
    next_attempt_at: datetime | None
