"""A stream's feeds."""

from collections.abc import Iterator

import orjson
from pydantic import TypeAdapter

from topicwire.client.connection import Connection, segment
from topicwire.domain.feed import Feed

_FEED = TypeAdapter(Feed)


class Feeds:
    """`Client.feeds`. Iterating over it gives them, oldest first."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def __iter__(self) -> Iterator[Feed]:
        return map(_FEED.validate_python, self._connection.items("/feeds", limit=1000))

    def add(
        self, url: str, *, interval_seconds: int | None = None, folder: str | None = None, title: str | None = None
    ) -> Feed:
        """A feed that is known is polled again now, and takes what is given. A `folder` of "" means none."""
        body = orjson.dumps({"url": url, "interval_seconds": interval_seconds, "folder": folder, "title": title})
        return _FEED.validate_python(self._connection.request("POST", "/feeds", content=body))

    def get(self, id: str) -> Feed:
        return _FEED.validate_python(self._connection.request("GET", f"/feeds/{segment(id)}"))

    def delete(self, id: str) -> None:
        self._connection.delete(f"/feeds/{segment(id)}")

    def opml(self) -> str:
        """The feeds in their folders, for a feed reader or for `topicwire feeds import`."""
        return self._connection.read_text("/feeds.opml", "text/x-opml")
