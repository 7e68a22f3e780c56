"""A feed that a stream is subscribed to."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

FeedStatus = Literal["pending", "ok", "failing", "gone"]

DEFAULT_INTERVAL_SECONDS = 300
LONGEST_INTERVAL_SECONDS = 7 * 86400


@dataclass(frozen=True, slots=True, kw_only=True)
class Feed:
    """`failures` counts the polls that have failed in a row. Items are counted as the feed was last read."""

    id: str
    url: str
    interval_seconds: int
    created_at: datetime
    status: FeedStatus
    item_count: int | None
    skipped_count: int | None = None
    failures: int
    last_success_at: datetime | None
    last_error_at: datetime | None
    last_error: str | None
    next_poll_at: datetime | None
