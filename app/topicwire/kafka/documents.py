"""Consumes documents, as one member of a consumer group.

One batch is posted at a time, in a second thread. Meanwhile this one reads ahead, and so stays in its group through an
outage of the service. An offset is committed only after the service has acknowledged its document and Kafka has stored
the assignment or the dead letter. After a crash the last batch is therefore posted again, which stores nothing twice.
"""

import math
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing
from threading import Event
from time import monotonic

from confluent_kafka import Consumer, TopicPartition

from topicwire.kafka.arrivals import Arrival, read_arrival
from topicwire.kafka.cluster import Cluster
from topicwire.kafka.merge import Partition, take_oldest
from topicwire.kafka.posting import Poster

_BATCH_DOCUMENTS = 256
_QUEUED_BYTES = 64_000_000
_READ_AT_ONCE = 64
# How long a partition that gives nothing, as when it has no leader, may hold up the others.
_PATIENCE_SECONDS = 30
_HANDOVER_SECONDS = 10


class DocumentConsumer:
    def __init__(self, cluster: Cluster, group: str, topics: list[str], poster: Poster) -> None:
        self._cluster, self._topics, self._poster = cluster, topics, poster
        self._consumer = cluster.consumer(group)
        self._partitions: dict[tuple[str | None, int | None], Partition] = {}
        self._is_assigned = False
        self._posting: Future[None] | None = None
        # For each partition in the batch that is being posted, the offset to go on from.
        self._reached: dict[Partition, int] = {}

    def run(self, stop: Event, until_end: bool) -> None:
        with ThreadPoolExecutor(1) as pool, closing(self._consumer):
            self._consumer.subscribe(self._topics, on_assign=self._assigned, on_revoke=self._revoked)
            try:
                while not stop.is_set() and not (until_end and self._is_at_end):
                    has_read = self._read(0 if self._posting else 0.02)
                    self._settle(0 if has_read else 0.02)
                    if not self._posting and (batch := self._next_batch()):
                        self._posting = pool.submit(self._poster.post, batch)
                self._settle(None)
            except BaseException:
                stop.set()  # Or else the pool would wait for a service that is away.
                raise

    @property
    def _is_at_end(self) -> bool:
        is_all_read = all(one.is_at_end and not one.queue for one in self._partitions.values())
        return self._is_assigned and is_all_read and not self._posting

    def _read(self, seconds: float) -> bool:
        """One at a time: a list from `consume` could hold messages from before a rebalance that it has served."""
        for count in range(_READ_AT_ONCE):
            if (message := self._cluster.poll(self._consumer, 0 if count else seconds)) is None:
                return count > 0
            if not (partition := self._partitions.get((message.topic(), message.partition()))):
                continue
            if message.error():
                partition.is_at_end, partition.awaited_since = True, math.inf
                continue
            partition.add(read_arrival(message, self._poster.default_stream))
            if partition.size > self._share:
                self._set_paused(partition, True)
        return True

    @property
    def _share(self) -> int:
        return _QUEUED_BYTES // len(self._partitions)

    def _next_batch(self) -> list[Arrival]:
        now, partitions = monotonic(), self._partitions.values()
        for one in partitions:
            if one.is_awaited:
                one.awaited_since = min(one.awaited_since, now)
                if now - one.awaited_since < _PATIENCE_SECONDS:
                    return []
                if one.awaited_since != -math.inf:
                    self._cluster.say(f"warning: {one.topic}[{one.number}] gives nothing. Going on without it.")
                    one.awaited_since = -math.inf
        taken = take_oldest(partitions, _BATCH_DOCUMENTS)
        self._reached = {partition: (arrival.message.offset() or 0) + 1 for partition, arrival in taken}
        for partition in self._reached:
            if partition.size <= self._share // 2:
                self._set_paused(partition, False)
        return [arrival for _, arrival in taken]

    def _settle(self, seconds: float | None) -> None:
        """Commit the batch that is being posted, if it is done within this time."""
        if (posting := self._posting) and wait([posting], seconds).done:
            self._posting = None
            posting.result()
            if offsets := [TopicPartition(one.topic, one.number, offset) for one, offset in self._reached.items()]:
                self._cluster.commit(self._consumer, offsets)

    def _set_paused(self, partition: Partition, is_paused: bool) -> None:
        if partition.is_paused != is_paused:
            partition.is_paused = is_paused
            change = self._consumer.pause if is_paused else self._consumer.resume
            change([TopicPartition(partition.topic, partition.number)])

    def _assigned(self, _: Consumer, assigned: list[TopicPartition]) -> None:
        self._is_assigned = True
        self._partitions |= {(one.topic, one.partition): Partition(one.topic, one.partition) for one in assigned}
        names = ", ".join(f"{topic}[{number}]" for topic, number in self._partitions)
        self._cluster.say(f"Reading {names}." if names else "Other bridges have all partitions. Standing by.")

    def _revoked(self, _: Consumer, revoked: list[TopicPartition]) -> None:
        """What was read ahead is dropped: the next owner begins at the committed offset."""
        self._is_assigned = False
        if self._posting and wait([self._posting], _HANDOVER_SECONDS).done and not self._posting.exception():
            self._settle(0)
        for one in revoked:
            if partition := self._partitions.pop((one.topic, one.partition), None):
                self._set_paused(partition, False)  # A pause would outlast the rebalance.
                self._reached.pop(partition, None)
