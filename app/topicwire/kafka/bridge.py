"""Runs the bridge's two halves: documents in, and events out."""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from threading import Event

from confluent_kafka import KafkaException

from topicwire.client import Client
from topicwire.kafka.cluster import BridgeError, Cluster
from topicwire.kafka.documents import DocumentConsumer
from topicwire.kafka.events import EventRelay
from topicwire.kafka.posting import Poster
from topicwire.kafka.streams import Stopped, Streams
from topicwire.kafka.writer import Writer


@dataclass(frozen=True, slots=True, kw_only=True)
class Bridge:
    """The fields are the options of `topicwire kafka`. `connect` makes a client for a stream."""

    cluster: Cluster
    connect: Callable[[str], Client]
    group: str
    stream: str
    consume: list[str]
    produce: str | None
    dead_letters: str
    events: str | None
    events_of: list[str]
    types: list[str]
    replace: bool
    until_end: bool

    def run(self, stop: Event, check_seconds: float) -> Counter[str]:
        """Until `stop` is set, or either half fails. Returns what became of the messages."""
        finish = Event()
        try:
            topics = [*self.consume, self.produce, self.dead_letters, self.events]
            self.cluster.check(filter(None, topics), check_seconds)
            with ThreadPoolExecutor(1) as pool:
                relaying = pool.submit(self._relay_events, stop, finish)
                try:
                    counts = self._consume_documents(stop)
                except BaseException:
                    stop.set()
                    raise
                if self.until_end:
                    finish.set()
                relaying.result()
        except KafkaException as error:
            raise BridgeError(f"Kafka: {error.args[0].str()}") from None
        return counts

    def _consume_documents(self, stop: Event) -> Counter[str]:
        if not self.consume:
            return Counter()
        say, writer, relayed = self.cluster.say, Writer(self.cluster), set(self.events_of) if self.events else None
        with closing(Streams(self.connect, stop, say)) as streams:
            poster = Poster(streams, writer, say, self.stream, self.produce, self.dead_letters, relayed, self.replace)
            with suppress(Stopped):
                DocumentConsumer(self.cluster, self.group, self.consume, poster).run(stop, self.until_end)
        return poster.counts

    def _relay_events(self, stop: Event, finish: Event) -> None:
        if self.events:
            try:
                with closing(Streams(self.connect, stop, self.cluster.say)) as streams, suppress(Stopped):
                    EventRelay(self.cluster, self.group, self.events, streams, self.events_of, self.types).run(
                        stop, finish
                    )
            finally:
                stop.set()
