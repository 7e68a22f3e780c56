"""Shares what a process has little of between API keys: waiting room, searches and places for jobs.

Any key may use the whole `limit`, so a server with one key loses nothing. Beyond the limit lies a `reserve`. A key may
enter that only if it then holds at most half of what was left there. So a key that holds much is turned away first,
there is room for the next key, and keys that all ask for more end up with equal parts.
"""

import asyncio
from collections import Counter, deque
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from time import monotonic

from topicwire.service.errors import Overloaded

# Names the key of the request in hand. It is empty without keys, and for the service's own work.
ASKER: ContextVar[str] = ContextVar("asker", default="")


class _Shares:
    def __init__(self, limit: int, reserve: int) -> None:
        self.total = 0
        self._limit = limit
        self._reserve = reserve
        self._held: Counter[str] = Counter()

    def give_back(self, asker: str, amount: int = 1) -> None:
        self._add(asker, -amount)

    def _add(self, asker: str, amount: int) -> None:
        self.total += amount
        self._held[asker] += amount
        if not self._held[asker]:
            del self._held[asker]

    def _fits(self, asker: str, amount: int) -> bool:
        half_of_the_rest = (self._limit + self._reserve - self.total + 1) // 2
        return self.total + amount <= self._limit or self._held[asker] + amount <= half_of_the_rest

    def _next_in(self, line: Iterable[str]) -> str | None:
        """Who gets a place now, if anyone does: the first of those who hold least."""
        asker = min(line, key=lambda asker: self._held[asker], default=None)
        return asker if asker is not None and self._fits(asker, 1) else None


class Room(_Shares):
    """Turns away what does not fit. Its reserve is as large as its limit, and a lone request is always let in.

    >>> room = Room(10, "documents")
    >>> room.take("a", 10), room.take("b", 1)
    (None, None)
    >>> room.take("a", 1)
    Traceback (most recent call last):
    topicwire.service.errors.Overloaded: too many documents are waiting already
    """

    def __init__(self, limit: int, things: str) -> None:
        super().__init__(limit, limit)
        self._things = things

    def take(self, asker: str, amount: int, taken: int = 0) -> None:
        """`taken` is what the same request holds already."""
        if self.total > taken and not self._fits(asker, amount):
            raise Overloaded(f"too many {self._things} are waiting already")
        self._add(asker, amount)

    @contextmanager
    def holding(self, amount: int) -> Iterator[None]:
        self.take(asker := ASKER.get(), amount)
        try:
            yield
        finally:
            self.give_back(asker, amount)


class Turns(_Shares):
    """Places that callers wait for. Each key has its own line."""

    def __init__(self, limit: int, reserve: int) -> None:
        super().__init__(limit, reserve)
        self._lines: dict[str, deque[asyncio.Future[None]]] = {}

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        asker, called = ASKER.get(), asyncio.get_running_loop().create_future()
        self._lines.setdefault(asker, deque()).append(called)
        self._call_next()
        try:
            await called
            yield
        finally:
            if not called.cancelled():
                self.give_back(asker)
                self._call_next()

    def _call_next(self) -> None:
        while (asker := self._next_in(self._lines)) is not None:
            line = self._lines.pop(asker)
            if not (called := line.popleft()).cancelled():
                self._add(asker, 1)
                called.set_result(None)
            if line:
                self._lines[asker] = line  # It now comes last among equals.


class Places(_Shares):
    """Places for those who cannot wait, and ask again. A key keeps its turn if it does so within `patience` seconds."""

    def __init__(self, limit: int, reserve: int, patience: float) -> None:
        super().__init__(limit, reserve if limit else 0)
        self._patience = patience
        self._asked_at: dict[str, float] = {}

    def try_to_take(self, asker: str) -> bool:
        now = monotonic()
        self._asked_at = {one: at for one, at in (self._asked_at | {asker: now}).items() if at >= now - self._patience}
        if self.total + len(self._asked_at) > self._limit and self._next_in(self._asked_at) != asker:
            return False
        del self._asked_at[asker]
        self._add(asker, 1)
        return True
