"""A server's keys for streams."""

from collections.abc import Iterable, Iterator
from datetime import datetime

import orjson
from pydantic import TypeAdapter

from topicwire.client.connection import Connection, listed, segment
from topicwire.domain.stream_key import KeyAccess, NewStreamKey, StreamKey

_KEY, _NEW_KEY = TypeAdapter(StreamKey), TypeAdapter(NewStreamKey)


class Keys:
    """`Client.keys`, for a client with a key from `TOPICWIRE_API_KEYS`. Iterating over it gives them, oldest first."""

    def __init__(self, server: Connection) -> None:
        self._server = server

    def __iter__(self) -> Iterator[StreamKey]:
        return map(_KEY.validate_python, self._server.items("/v1/keys", limit=1000))

    def add(
        self,
        name: str,
        streams: Iterable[str],
        *,
        access: KeyAccess = "read",
        expires_at: datetime | None = None,
        channels: Iterable[str] | None = None,
    ) -> NewStreamKey:
        """Only this answer has the `key`. Without `channels` it may send to none, or to all if it opens `*`."""
        fields = {"name": name, "streams": listed(streams), "access": access, "expires_at": expires_at}
        body = orjson.dumps(fields | ({} if channels is None else {"channels": listed(channels)}))
        return _NEW_KEY.validate_python(self._server.request("POST", "/v1/keys", is_repeatable=False, content=body))

    def delete(self, id: str) -> None:
        self._server.delete(f"/v1/keys/{segment(id)}")
