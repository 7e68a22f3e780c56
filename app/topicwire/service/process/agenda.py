"""Which streams a round has to look at, so that idle ones cost next to nothing.

A write changes its stream's *mark* in the list of streams. A stream whose mark stands still may rest until the time
that its last look gave. A mark is sent apart from its write and may be lost, so no rest is longer than `_LONGEST_REST`.
"""

import math
from dataclasses import dataclass

from topicwire.store.redis.connection import Store
from topicwire.store.streams import read_marks

# A mark is sent as a write begins, and stands for the writes of the next second too. All have ended by then.
_AWAKE_SECONDS = 10
# In rounds.
_LONGEST_REST = 120


@dataclass(slots=True)
class _Entry:
    mark: float
    awake_until: float
    due_at: float = 0.0


class Agenda:
    """Each kind of round has one. A stream is due until it is told to `rest`, so a look that fails is repeated."""

    def __init__(self, store: Store, round_seconds: float) -> None:
        self._store = store
        self._round_seconds = round_seconds
        self._entries: dict[str, _Entry] = {}
        self._began = 0.0

    @property
    def streams(self) -> set[str]:
        """All that there were as the round began."""
        return set(self._entries)

    async def begin_round(self) -> list[str]:
        """The streams that are due. After Redis has been away all are, since it may have lost marks or writes."""
        known, self._entries = self._entries, {}
        marks, now = await read_marks(self._store), self._store.clock.seconds()
        if now < self._began:  # The clock has gone back, so the rests would be too long.
            known = {}
        self._began = now
        for stream, mark in marks.items():
            entry = known.get(stream)
            self._entries[stream] = (
                entry if entry and entry.mark == mark else _Entry(mark, self._began + _AWAKE_SECONDS)
            )
        return [stream for stream, entry in self._entries.items() if entry.due_at <= self._began]

    def rest(self, stream: str, until: float = math.inf) -> None:
        """Note that nothing is due in a stream before that time, unless it is written to."""
        if (entry := self._entries.get(stream)) and entry.awake_until <= self._began:
            entry.due_at = min(until, self._began + _LONGEST_REST * self._round_seconds)
