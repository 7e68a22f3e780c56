"""Keeps long computations off the event loop."""

import asyncio
from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

# Work on less than this takes some tens of milliseconds at most. In a thread, trading the interpreter's lock with the
# event loop would cost single posts a seventh of their rate.
_INLINE_BYTES = 128_000
# The size to give for work whose cost is not known.
LONG = _INLINE_BYTES

_compiling: list[object] = []


async def compute(size: int, work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """Call `work`, whose cost grows with `size` in bytes."""
    is_short = size < _INLINE_BYTES and not _compiling
    return work(*arguments) if is_short else await asyncio.to_thread(work, *arguments)


async def compile_in_background(work: Callable[[], None]) -> None:
    """Meanwhile no computation counts as short, since it may have to wait for a kernel."""

    def marked() -> None:  # In the thread, which goes on when this task is cancelled.
        _compiling.append(work)
        try:
            work()
        finally:
            _compiling.remove(work)

    await asyncio.to_thread(marked)
