"""Connections to Kafka, with the settings that the bridge's guarantees rest on."""

import logging
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, Producer, TopicPartition

Say = Callable[[str], None]

_FIXED_FOR_CONSUMERS = {"enable.auto.commit": False, "enable.partition.eof": True}
_FIXED_FOR_PRODUCERS = {"enable.idempotence": True}  # It implies `acks=all`, and keeps the order through retries.
FIXED_PROPERTIES = {"bootstrap.servers", "group.id", *_FIXED_FOR_CONSUMERS, *_FIXED_FOR_PRODUCERS}
# A partition that is resumed holds up all others until its next fetch, so the usual waits are too long.
_CONSUMER_DEFAULTS = {"auto.offset.reset": "earliest", "fetch.wait.max.ms": 100, "fetch.queue.backoff.ms": 10}
# The partitioner of Java's clients, so that a key has the same partition in our topics as in theirs.
_PRODUCER_DEFAULTS = {"partitioner": "murmur2_random"}
_TOPIC_CREATION_SECONDS = 10


class BridgeError(Exception):
    """The bridge cannot go on. What it has not committed is read again at its next start."""


class _Log(logging.Handler):
    def __init__(self, say: Say) -> None:
        super().__init__()
        self._say = say

    def emit(self, record: logging.LogRecord) -> None:
        # One set of properties serves both kinds of client, and each would name those that are for the other.
        if not (text := record.getMessage()).startswith("CONFWARN"):
            self._say(f"Kafka: {text}")


@dataclass(frozen=True, slots=True)
class Cluster:
    """`properties` are librdkafka's, such as those for TLS and SASL."""

    brokers: str
    say: Say
    properties: Mapping[str, str] = field(default_factory=dict, repr=False)

    def consumer(self, group: str) -> Consumer:
        return Consumer({**_CONSUMER_DEFAULTS, **self._common(), **_FIXED_FOR_CONSUMERS, "group.id": group})

    def producer(self) -> Producer:
        return Producer({**_PRODUCER_DEFAULTS, **self._common(), **_FIXED_FOR_PRODUCERS})

    def check(self, topics: Iterable[str], seconds: float) -> None:
        """Fails unless the brokers answer and have these topics. Brokers that create topics on demand do so now."""
        producer = self.producer()
        try:
            for topic in topics:
                deadline = time.monotonic() + _TOPIC_CREATION_SECONDS
                while error := producer.list_topics(topic, max(seconds, 1)).topics[topic].error:
                    if time.monotonic() > deadline:
                        raise BridgeError(f"cannot use the Kafka topic {topic!r}: {error.str()}. Does it exist?")
                    time.sleep(0.2)
        except KafkaException as error:
            raise BridgeError(f"no answer from Kafka at {self.brokers}: {error.args[0].str()}") from None
        finally:
            producer.poll(0)  # Its log has the cause, such as a wrong password.

    def poll(self, consumer: Consumer, seconds: float) -> Message | None:
        """A message, or the mark of a partition's end. librdkafka itself mends any error that is not fatal."""
        message = consumer.poll(seconds)
        if message is None or not (error := message.error()) or error.code() == KafkaError._PARTITION_EOF:
            return message
        if error.fatal():
            raise KafkaException(error)
        self.say(f"warning: Kafka: {error.str()}")
        return None

    def commit(self, consumer: Consumer, offsets: list[TopicPartition]) -> None:
        """A commit that fails, as in a rebalance, loses nothing: at worst its messages are read again."""
        try:
            errors = [one.error for one in consumer.commit(offsets=offsets, asynchronous=False) if one.error]
        except KafkaException as error:
            errors = [error.args[0]]
        if errors:
            self.say(f"warning: could not commit, so some messages may be repeated: {errors[0].str()}")

    def _common(self) -> dict[str, object]:
        logger = logging.Logger("kafka")
        logger.addHandler(_Log(self.say))
        return {"client.id": "topicwire", **self.properties, "bootstrap.servers": self.brokers, "logger": logger}
