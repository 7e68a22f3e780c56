"""A feed that a stream is subscribed to."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

FeedStatus = Literal["pending", "ok", "failing", "gone", "paused"]

DEFAULT_INTERVAL_SECONDS = 300
LONGEST_INTERVAL_SECONDS = 7 * 86400
LONGEST_NAME = 200
LONGEST_URL = 2048


@dataclass(frozen=True, slots=True, kw_only=True)
class Feed:
    """`failures` counts the polls that have failed in a row. Items are counted as the feed was last read.

    `key_id` is the stream key that it belongs to, if any. It is paused once that key is revoked or has expired.
    """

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
    folder: str | None = None
    title: str | None = None
    key_id: str | None = None


class Subscription(NamedTuple):
    """A feed, as an OPML file lists it."""

    url: str
    folder: str | None = None
    title: str | None = None


def tidy_folder(written: str) -> str | None:
    """
    >>> tidy_folder(" /News /  Far   East/"), tidy_folder("/")
    ('News/Far East', None)
    """
    return "/".join(filter(None, (" ".join(name.split()) for name in written.split("/")))) or None


def is_in_folder(folder: str | None, wanted: str) -> bool:
    """A folder holds those inside it, and can be named without those around it.

    >>> [is_in_folder("News/World/Asia", name) for name in ("news", "World", "News/World", "News/Asia", "New")]
    [True, True, True, False, False]
    """
    return folder is not None and f"/{tidy_folder(wanted) or ''}/".casefold() in f"/{folder}/".casefold()
