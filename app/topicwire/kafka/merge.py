"""Merges partitions by time.

Kafka gives a long run of one partition, and then a run of another. In a backfill the stream's clock would race ahead
with the first, and the rest would come too late for their topics. So each partition has a queue here, and the next
message is the oldest of the queues' first ones. That can be known only while no queue is empty, unless its partition
has been read to the end. A partition's own order is kept, so one offset says how much of it is done.
"""

import heapq
import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from statistics import median_low

from topicwire.kafka.arrivals import UNDATED, Arrival

_NEIGHBOURS = 5
# What a parsed message takes in memory besides its text.
_OVERHEAD_BYTES = 1000


@dataclass(slots=True, eq=False)
class Partition:
    """`awaited_since` is when it began to hold up the others."""

    topic: str
    number: int
    queue: deque[Arrival] = field(default_factory=deque)
    size: int = 0
    is_at_end: bool = False
    is_paused: bool = False
    awaited_since: float = math.inf

    def add(self, arrival: Arrival) -> None:
        self.queue.append(arrival)
        self.size += len(arrival.message) + _OVERHEAD_BYTES
        self.is_at_end, self.awaited_since = False, math.inf

    def pop(self) -> Arrival:
        arrival = self.queue.popleft()
        self.size -= len(arrival.message) + _OVERHEAD_BYTES
        return arrival

    @property
    def is_awaited(self) -> bool:
        return not self.queue and not self.is_at_end

    @property
    def next_time(self) -> float:
        """No later than the usual time of the next few, so that one wrong date cannot hold back a partition."""
        times = [one.time for one in islice(self.queue, _NEIGHBOURS) if one.time != UNDATED]
        return min(self.queue[0].time, median_low(times or [UNDATED]))


def take_oldest(partitions: Iterable[Partition], most: int) -> list[tuple[Partition, Arrival]]:
    """As many as are certain to come next. The partitions that are given must not be awaited."""
    heads = [(one.next_time, place, one) for place, one in enumerate(partitions) if one.queue]
    heapq.heapify(heads)
    taken: list[tuple[Partition, Arrival]] = []
    while heads and len(taken) < most:
        _, place, partition = heapq.heappop(heads)
        taken.append((partition, partition.pop()))
        if partition.queue:
            heapq.heappush(heads, (partition.next_time, place, partition))
        elif partition.is_awaited:
            break
    return taken
