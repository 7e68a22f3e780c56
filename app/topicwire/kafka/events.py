"""Writes streams' events to a Kafka topic: in order, at least once, and from one bridge only.

The bridges join a second consumer group, on the events' own topic, and read nothing. The one that is given the first
partition does the writing. It commits the streams' cursors as that partition's metadata, for its successor.
"""

from contextlib import closing
from datetime import UTC, datetime
from threading import Event as Flag

import orjson
from confluent_kafka import Consumer, TopicPartition

from topicwire.client import Event, ServiceError
from topicwire.kafka.cluster import Cluster
from topicwire.kafka.streams import Streams
from topicwire.kafka.writer import Writer, event_letter

# Brokers keep 4,096 bytes of metadata with an offset, and a stream's name and cursor take up to 100.
MOST_STREAMS = 40
_PAUSE_SECONDS = 0.25


class EventRelay:
    def __init__(
        self, cluster: Cluster, group: str, topic: str, streams: Streams, names: list[str], types: list[str]
    ) -> None:
        self._cluster, self._topic, self._streams, self._names, self._types = cluster, topic, streams, names, types
        self._consumer, self._writer = cluster.consumer(f"{group}.events"), Writer(cluster)
        self._is_assigned = self._is_chosen = False
        self._cursors: dict[str, str] | None = None

    def run(self, stop: Flag, finish: Flag) -> None:
        """After `finish`, it ends once it has nothing left to write."""
        with closing(self._consumer):
            self._consumer.subscribe([self._topic], on_assign=self._assigned, on_revoke=self._revoked)
            is_behind = False
            while not stop.is_set():
                is_last = finish.is_set()
                if self._cluster.poll(self._consumer, 0 if is_behind else _PAUSE_SECONDS) is not None:
                    self._consumer.pause(self._consumer.assignment())
                is_behind = self._is_chosen and self._relay()
                if is_last and self._is_assigned and not is_behind:
                    return

    def _relay(self) -> bool:
        """A page of each stream. Returns whether any cursor has moved."""
        if self._cursors is None:
            (committed,) = self._consumer.committed([TopicPartition(self._topic, 0)])
            self._cursors = orjson.loads(committed.metadata or "{}")
        before, cursors = self._cursors, {}
        for name in self._names:
            events, cursors[name] = self._page(name, before.get(name, ""))
            self._writer.write(event_letter(self._topic, name, event) for event in events)
        if cursors != before:
            self._cursors = cursors
            self._cluster.commit(self._consumer, [TopicPartition(self._topic, 0, 0, orjson.dumps(cursors).decode())])
        return cursors != before

    def _page(self, name: str, cursor: str) -> tuple[list[Event], str]:
        try:
            return self._streams.call(name, lambda client: client.event_page(after=cursor or None, types=self._types))
        except ServiceError as error:
            if error.code == "not_found":  # Its first document has yet to come.
                return [], cursor
            if error.status != 410:
                raise
            self._cluster.say(f"warning: events of {name!r} may have been missed: {error}")
            return [Event(cursor, "stream.reset", datetime.now(UTC), name, {"detail": error.detail})], ""

    def _assigned(self, _: Consumer, assigned: list[TopicPartition]) -> None:
        self._is_assigned = True
        self._is_chosen |= any(one.partition == 0 for one in assigned)

    def _revoked(self, _: Consumer, revoked: list[TopicPartition]) -> None:
        self._is_assigned = False
        if any(one.partition == 0 for one in revoked):
            self._is_chosen, self._cursors = False, None
