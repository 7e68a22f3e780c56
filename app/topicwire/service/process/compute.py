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


async def compute(size: int, work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """Call `work`, whose cost grows with `size` in bytes."""
    return work(*arguments) if size < _INLINE_BYTES else await asyncio.to_thread(work, *arguments)
