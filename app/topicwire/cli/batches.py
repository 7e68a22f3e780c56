"""Documents in groups, for sending or writing."""

from collections.abc import Iterable, Iterator
from itertools import islice
from queue import Queue
from threading import Thread
from typing import TypeVar

Item = TypeVar("Item")


def in_batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def as_they_come(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """Whatever has arrived, up to `size`: a slow pipe's item is not kept waiting, and a fast pipe fills batches."""
    arrived: Queue[Item | Exception] = Queue(size)
    Thread(target=_pump, args=(items, arrived), daemon=True).start()
    while True:
        taken = [arrived.get() for _ in range(max(1, arrived.qsize()))]
        if batch := [item for item in taken if not isinstance(item, Exception)]:
            yield batch
        if isinstance(taken[-1], StopIteration):
            return
        if isinstance(taken[-1], Exception):
            raise taken[-1]


def _pump(items: Iterable[Item], arrived: Queue[Item | Exception]) -> None:
    rest = iter(items)
    try:
        while True:
            arrived.put(next(rest))
    except Exception as end:  # StopIteration too
        arrived.put(end)
