"""A stream's watches."""

from collections.abc import Iterator
from datetime import datetime

import orjson
from pydantic import TypeAdapter

from topicwire.client.connection import Connection, segment
from topicwire.domain.search import FoundDocument, MatchRule, SearchPage
from topicwire.domain.watch import Watch, WatchPreview, WatchUnit

_WATCH, _PREVIEW = TypeAdapter(Watch), TypeAdapter(WatchPreview)
_FOUND = TypeAdapter(SearchPage[FoundDocument])


class Watches:
    """`Client.watches`. Iterating over it gives them, oldest first."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def __iter__(self) -> Iterator[Watch]:
        return map(_WATCH.validate_python, self._connection.items("/watches", limit=1000))

    def add(
        self,
        query: str,
        *,
        name: str | None = None,
        min_sources: int = 1,
        every: WatchUnit = "topic",
        match: MatchRule = "about",
    ) -> Watch:
        """It is not sent again after a lost answer, since that could make two."""
        fields = {"query": query, "min_sources": min_sources, "every": every, "match": match}
        fields |= {"name": name} if name else {}
        answer = self._connection.request("POST", "/watches", is_repeatable=False, content=orjson.dumps(fields))
        return _WATCH.validate_python(answer)

    def preview(
        self,
        query: str,
        *,
        min_sources: int = 1,
        every: WatchUnit = "topic",
        match: MatchRule = "about",
        since: datetime | None = None,
        limit: int = 20,
    ) -> WatchPreview:
        """What such a watch would have matched, by default in the last week."""
        wanted = {"query": query, "min_sources": min_sources, "every": every, "match": match, "limit": limit}
        wanted |= {"since": since.isoformat()} if since else {}
        return _PREVIEW.validate_python(self._connection.request("GET", "/watches/preview", params=wanted))

    def get(self, id: str) -> Watch:
        return _WATCH.validate_python(self._connection.request("GET", _path(id)))

    def held_back(self, id: str, *, limit: int = 20, after: str | None = None) -> SearchPage[FoundDocument]:
        """A page of the passing mentions that raised no alert, newest first."""
        wanted = {"limit": limit} | ({"after": after} if after else {})
        return _FOUND.validate_python(self._connection.request("GET", f"{_path(id)}/held-back", params=wanted))

    def change(self, id: str, **fields: object) -> Watch:
        """Takes the arguments of `add`."""
        return _WATCH.validate_python(self._connection.request("PATCH", _path(id), content=orjson.dumps(fields)))

    def delete(self, id: str) -> None:
        self._connection.delete(_path(id))


def _path(id: str) -> str:
    return f"/watches/{segment(id)}"
