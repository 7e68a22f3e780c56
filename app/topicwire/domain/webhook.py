"""A receiver of a stream's events, and an attempt to reach it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

WebhookFormat = Literal["event", "text", "discord"]
DeliveryOutcome = Literal["delivered", "retrying", "failed"]

DEFAULT_OVERLAP_SECONDS = 86400


@dataclass(frozen=True, slots=True, kw_only=True)
class Webhook:
    """Empty `types` means the default ones. `retrying` counts events that await an attempt, `skipped` those too old.

    `key_id` is the stream key that it belongs to, if any. It is paused once that key is revoked or has expired.
    """

    id: str
    url: str
    types: list[str]
    watch_id: str | None = None
    format: WebhookFormat
    max_age_seconds: int | None
    enabled: bool
    key_id: str | None = None
    created_at: datetime
    retrying: int
    skipped: int
    last_success_at: datetime | None
    last_error_at: datetime | None
    last_error: str | None
    overlap_ends_at: datetime | None = None  # when the secrets from before a rotation stop signing


@dataclass(frozen=True, slots=True, kw_only=True)
class NewWebhook(Webhook):
    """A webhook with its secret, which is shown this once."""

    secret: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Delivery:
    """One attempt. `status` is the receiver's HTTP status, if it answered."""

    event_id: str
    type: str
    attempt: int
    attempted_at: datetime
    duration_seconds: float
    outcome: DeliveryOutcome
    status: int | None
    error: str | None
    next_attempt_at: datetime | None
