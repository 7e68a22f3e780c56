"""The service's streams, as the bridge calls them."""

from collections.abc import Callable
from threading import Event
from typing import TypeVar

from topicwire.client import Client, ServiceError
from topicwire.client.retries import is_temporary
from topicwire.kafka.cluster import Say

T = TypeVar("T")

_MOST_CLIENTS = 100
_PAUSE_SECONDS = 1


class Stopped(Exception):
    """The bridge was told to stop while it waited for the service."""


class Streams:
    """For one thread. It waits out an outage of any length, since Kafka keeps what comes meanwhile."""

    def __init__(self, connect: Callable[[str], Client], stop: Event, say: Say) -> None:
        self._connect, self._stop, self._say = connect, stop, say
        self._clients: dict[str, Client] = {}

    def call(self, stream: str, request: Callable[[Client], T]) -> T:
        client = self._clients.pop(stream) if stream in self._clients else self._connect(stream)
        self._clients[stream] = client
        if len(self._clients) > _MOST_CLIENTS:
            self._clients.pop(next(iter(self._clients))).close()
        has_warned = False
        while True:
            try:
                return request(client)
            except ServiceError as error:
                if not is_temporary(error):
                    raise
                if not has_warned:
                    self._say(f"warning: {error}. Trying again until it works.")
                has_warned = True
            self.pause(_PAUSE_SECONDS)

    def pause(self, seconds: float) -> None:
        if self._stop.wait(seconds):
            raise Stopped

    def close(self) -> None:
        for client in self._clients.values():
            client.close()
