"""Following a stream's events as they happen."""

import asyncio
from collections import Counter
from collections.abc import AsyncGenerator
from dataclasses import dataclass
from typing import NamedTuple

from topicwire.archive.archive import Archive
from topicwire.domain.event import EventFilter, EventPage
from topicwire.service.reading.events import read_page
from topicwire.store.errors import NotFound, StaleCursor, StoreUnavailable, UnusableStore
from topicwire.store.events import check_cursor, latest_cursor, wait_for_event

_STRIDE = 256
_RETRY_SECONDS = 0.5
# Each page costs a write to every subscriber. Pausing this long for each keeps that to a tenth of the process's time.
_PAUSE_A_SUBSCRIBER = 0.0005
_LONGEST_PAUSE = 1.0


@dataclass(frozen=True, slots=True)
class Reset:
    """The subscriber's cursor was stale, so events may be missing. It goes on from `cursor`."""

    cursor: str
    detail: str


Step = EventPage | Reset | None


class _Place(NamedTuple):
    """Subscribers with the same place get the same next page."""

    stream: str
    wanted: EventFilter
    after: str | None


class Subscriptions:
    """Subscribers at the same place share one read. One that stalls falls behind alone, and nothing piles up."""

    def __init__(self, archive: Archive) -> None:
        self._archive, self._store = archive, archive.store
        self._reads: dict[_Place, asyncio.Task[Step]] = {}
        self._readers: Counter[_Place] = Counter()
        self._closed = False

    async def follow(self, stream: str, after: str | None, wanted: EventFilter) -> AsyncGenerator[Step]:
        """Yields at once, then at least every few seconds until closed: None when there is nothing to tell."""
        step = await self._start(stream, after)
        while not self._closed:
            yield step
            has_caught_up = isinstance(step, EventPage) and step.reaches_end and step.next != after
            if step:
                after = step.cursor if isinstance(step, Reset) else step.next
            read = self._shared_read(_Place(stream, wanted, after), has_caught_up)
            await asyncio.wait([read])  # Unlike a plain await, this leaves the read to the others if we are cancelled.
            step = None if read.cancelled() else read.result()

    async def close(self) -> None:
        self._closed = True
        for read in self._reads.values():
            read.cancel()
        await asyncio.gather(*self._reads.values(), return_exceptions=True)

    async def _start(self, stream: str, after: str | None) -> Step:
        try:
            if after is None:
                return await self._end_of_log(stream)
            await check_cursor(self._store, stream, after)
            return EventPage([], after, reaches_end=False)
        except StaleCursor as stale:
            return Reset(stale.nearest, str(stale))
        except StoreUnavailable:
            return None

    async def _end_of_log(self, stream: str) -> EventPage:
        return EventPage([], await latest_cursor(self._store, stream), reaches_end=True)

    def _shared_read(self, place: _Place, pauses: bool) -> asyncio.Task[Step]:
        if place not in self._reads:
            self._reads[place] = asyncio.create_task(self._read(place, pauses))
            self._reads[place].add_done_callback(lambda _: self._forget(place))
        self._readers[place] += 1
        return self._reads[place]

    def _forget(self, place: _Place) -> None:
        del self._reads[place], self._readers[place]

    async def _read(self, place: _Place, pauses: bool) -> Step:
        """With `pauses`, it first waits for more events to gather."""
        stream, wanted, after = place
        if pauses:
            await asyncio.sleep(min(self._readers[place] * _PAUSE_A_SUBSCRIBER, _LONGEST_PAUSE))
        try:
            if after is None:
                return await self._end_of_log(stream)
            page = await read_page(self._archive, stream, after, _STRIDE, wanted)
            if page.next == after:
                await wait_for_event(self._store, stream, after)
            return page
        except StaleCursor as stale:
            return Reset(stale.nearest, str(stale))
        except (StoreUnavailable, UnusableStore, NotFound):
            await asyncio.sleep(_RETRY_SECONDS)
            return None
