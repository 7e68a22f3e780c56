"""A stream's webhooks."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

import orjson
from pydantic import TypeAdapter

from topicwire.client.connection import Connection, listed, segment
from topicwire.domain.webhook import (
    DEFAULT_OVERLAP_SECONDS,
    Delivery,
    DeliveryOutcome,
    MissedEvent,
    NewWebhook,
    Webhook,
    WebhookFormat,
)

_WEBHOOK, _NEW_WEBHOOK, _DELIVERY = TypeAdapter(Webhook), TypeAdapter(NewWebhook), TypeAdapter(Delivery)
_MISSED = TypeAdapter(MissedEvent)


class Webhooks:
    """`Client.webhooks`. Iterating over it gives them, oldest first."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def __iter__(self) -> Iterator[Webhook]:
        return map(_WEBHOOK.validate_python, self._connection.items("/webhooks"))

    def add(
        self,
        url: str = "",
        *,
        types: Iterable[str] = (),
        format: WebhookFormat = "event",
        max_age_seconds: int | None = None,
        watch_id: str | None = None,
        channel: str | None = None,
        min_sources: int | None = None,
        follow_ups: bool = True,
    ) -> NewWebhook:
        """Give a `url` or a `channel`, which always gets text. Only this answer has the `secret`."""
        given = {
            "url": url or None,
            "channel": channel,
            "types": listed(types),
            "format": None if channel else format,
            "max_age_seconds": max_age_seconds,
            "watch_id": watch_id or None,
            "min_sources": min_sources,
            "follow_ups": None if follow_ups else False,
        }
        fields = {name: value for name, value in given.items() if value is not None}
        return _NEW_WEBHOOK.validate_python(self._post_once("/webhooks", fields))

    def get(self, id: str) -> Webhook:
        return _WEBHOOK.validate_python(self._connection.request("GET", _path(id)))

    def change(self, id: str, **fields: object) -> Webhook:
        """Takes the arguments of `add`, and `enabled`."""
        if isinstance(types := fields.get("types"), Iterable):
            fields["types"] = listed(types)
        return _WEBHOOK.validate_python(self._connection.request("PATCH", _path(id), content=orjson.dumps(fields)))

    def delete(self, id: str) -> None:
        self._connection.delete(_path(id))

    def rotate(self, id: str, *, overlap_seconds: int = DEFAULT_OVERLAP_SECONDS) -> NewWebhook:
        """Only this answer has the new `secret`. The old one signs too, until the overlap ends."""
        fields = {"overlap_seconds": overlap_seconds}
        return _NEW_WEBHOOK.validate_python(self._post_once(f"{_path(id)}/rotate", fields))

    def ping(self, id: str) -> Delivery:
        return _DELIVERY.validate_python(self._post_once(f"{_path(id)}/ping", {}))

    def deliveries(self, id: str, *, outcome: DeliveryOutcome | None = None) -> Iterator[Delivery]:
        """The latest attempts, newest first."""
        return map(_DELIVERY.validate_python, self._connection.items(f"{_path(id)}/deliveries", outcome=outcome))

    def missed(self, id: str) -> Iterator[MissedEvent]:
        """The events that wait for another attempt or were given up, oldest first."""
        return map(_MISSED.validate_python, self._connection.items(f"{_path(id)}/missed"))

    def replay(self, id: str, *, since: datetime | None = None, event_ids: Iterable[str] | None = None) -> Webhook:
        fields = {"since": since, "event_ids": None if event_ids is None else listed(event_ids)}
        return _WEBHOOK.validate_python(self._post_once(f"{_path(id)}/replay", fields))

    def _post_once(self, path: str, fields: object) -> Any:
        """Sent again after a lost answer, it would do its work twice."""
        return self._connection.request("POST", path, is_repeatable=False, content=orjson.dumps(fields))


def _path(id: str) -> str:
    return f"/webhooks/{segment(id)}"
