"""What is about the whole server, and no one stream."""

from collections.abc import Iterator
from typing import Any

from topicwire.client.connection import Connection
from topicwire.domain.channel import Channel


class Server:
    """`Client.server`."""

    def __init__(self, server: Connection) -> None:
        self._server = server

    def streams(self) -> Iterator[dict[str, Any]]:
        """The settings and counts of each stream that the key opens, by name."""
        return self._server.items("/v1/streams")

    def channels(self) -> list[Channel]:
        """Those that the operator has set up, for webhooks and schedules."""
        return [Channel(one["name"], one["service"]) for one in self._server.request("GET", "/v1/channels")["items"]]

    def ping(self) -> None:
        """Returns once the process answers, even if it cannot reach Redis."""
        self._server.request("GET", "/healthz")

    def warnings(self) -> dict[str, str]:
        """The message for each code that applies. Raises `ServiceError` if the process is not ready."""
        return {warning["code"]: warning["message"] for warning in self._server.request("GET", "/readyz")["warnings"]}

    def metrics(self) -> str:
        """In Prometheus's text format."""
        return self._server.read_text("/metrics", "text/plain")
