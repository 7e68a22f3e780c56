"""An API key that opens only some streams."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from topicwire.domain.settings import STREAM_NAME_PATTERN

KeyAccess = Literal["read", "write"]

# A stream's name, the start of one followed by a star, or a star alone.
STREAMS_PATTERN = rf"{STREAM_NAME_PATTERN}\*?|\*"


@dataclass(frozen=True, slots=True, kw_only=True)
class StreamKey:
    """Each of `streams` is a name, or the start of one followed by `*`. Without `expires_at` it lasts until deleted.

    `channels` are those that it may send to. Without that list it has none, unless its `streams` have `*` alone.
    """

    id: str
    name: str
    streams: list[str]
    access: KeyAccess
    created_at: datetime
    expires_at: datetime | None
    channels: list[str] | None = None

    def opens(self, stream: str) -> bool:
        return any(stream.startswith(name[:-1]) if name.endswith("*") else stream == name for name in self.streams)

    def may_send_to(self, channel: str) -> bool:
        return "*" in self.streams if self.channels is None else channel in self.channels

    def is_expired(self, now: datetime) -> bool:
        return self.expires_at is not None and self.expires_at <= now


@dataclass(frozen=True, slots=True, kw_only=True)
class NewStreamKey(StreamKey):
    """With the `key` itself, which is shown this once."""

    key: str
