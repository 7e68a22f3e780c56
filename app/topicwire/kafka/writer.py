"""Writes to Kafka, and waits until the brokers have it."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import orjson
from confluent_kafka import KafkaError, KafkaException, Message

from topicwire.client import Event, ServiceError
from topicwire.kafka.cluster import BridgeError, Cluster

_OWN_HEADERS = "topicwire."
_LONGEST_DETAIL = 2000


class Letter(NamedTuple):
    """A message to write. If Kafka finds it too large, `shorter` goes in its place."""

    topic: str
    key: str | bytes | None
    value: bytes | None
    headers: list[tuple[str, Any]]
    shorter: "Letter | None" = None


def json_letter(topic: str, key: str, stream: str, value: object) -> Letter:
    return Letter(topic, key, orjson.dumps(value, option=orjson.OPT_UTC_Z), [("stream", stream)])


def event_letter(topic: str, stream: str, event: Event) -> Letter:
    """An event may list thousands of ids. If that is too much for Kafka, it goes without its lists."""
    data = {name: value for name, value in event.data.items() if not isinstance(value, list)}
    shorter = json_letter(topic, stream, stream, replace(event, data=data))
    shorter.headers.append((_OWN_HEADERS + "omitted", b"too large: read its lists from the service"))
    return json_letter(topic, stream, stream, event)._replace(shorter=shorter)


def dead_letter(topic: str, message: Message, error: ServiceError) -> Letter:
    """The message as it came, so that it can be mended and sent again. Headers tell its cause and its origin."""
    notes = {"code": error.code, "detail": error.detail[:_LONGEST_DETAIL], "field": error.field}
    origin = {"topic": message.topic(), "partition": message.partition(), "offset": message.offset()}
    own = [
        (_OWN_HEADERS + name, str(value).encode(errors="replace"))
        for name, value in (notes | origin).items()
        if value is not None
    ]
    headers = message.headers() or []
    pairs = headers.items() if isinstance(headers, dict) else headers
    kept = [(name, value) for name, value in pairs if not name.startswith(_OWN_HEADERS)]
    shorter = Letter(topic, None, b"", [*own, (_OWN_HEADERS + "omitted", b"too large: read it at its offset")])
    return Letter(topic, message.key(), message.value(), [*kept, *own], shorter)


class Writer:
    """For one thread."""

    def __init__(self, cluster: Cluster) -> None:
        self._producer = cluster.producer()

    def write(self, letters: Iterable[Letter]) -> None:
        """Returns once all are stored, or raises `BridgeError`."""
        failures: list[tuple[Letter, KafkaError]] = []

        def note(letter: Letter, error: KafkaError | None, _: Message | None = None) -> None:
            if error:
                failures.append((letter, error))

        def send(one: Letter) -> None:
            try:
                self._producer.produce(
                    one.topic, one.value, one.key, headers=one.headers, on_delivery=partial(note, one)
                )
            except KafkaException as refusal:
                send(_in_place_of(one, refusal.args[0]))  # At once, so that it keeps its place.

        for letter in letters:
            send(letter)
        self._producer.flush()
        for letter, error in failures:
            self.write([_in_place_of(letter, error)])


def _in_place_of(letter: Letter, error: KafkaError) -> Letter:
    if not (letter.shorter and error.code() == KafkaError.MSG_SIZE_TOO_LARGE):
        raise BridgeError(f"cannot write to the Kafka topic {letter.topic!r}: {error.str()}")
    return letter.shorter
