"""Lists, a page at a time."""

from collections.abc import AsyncIterator, Iterable, Sequence
from typing import Any, NamedTuple

from topicwire.store.redis.connection import Argument, Store

Json = dict[str, Any]

# A page ends early once it holds this much, whatever its `limit`. Real pages of 1,000 items are far smaller.
PAGE_BYTES = 8 * 1024 * 1024


class Rows(NamedTuple):
    """What one run of a script read. A row is None where the stream has no such item."""

    rows: list[Any]
    size: int


async def read_rows(
    store: Store, script: str, stream: str, ids: Sequence[Argument], *options: Argument
) -> AsyncIterator[Rows]:
    """A row for each id, in order. The script reads a limited number of bytes, so it is run as often as needed."""
    while ids:
        part = Rows(*await store.run(script, stream, *options, *ids))
        yield part
        ids = ids[len(part.rows) :]


async def all_rows(store: Store, script: str, stream: str, ids: Sequence[Argument], *options: Argument) -> list[Any]:
    """The rows of those ids that the stream has."""
    return [row async for part in read_rows(store, script, stream, ids, *options) for row in part.rows if row]


async def read_index(
    store: Store,
    stream: str,
    index: str,
    groups: Iterable[str],
    after: str | None,
    limit: int,
    descending: bool = False,
) -> list[str]:
    """The next positions in some groups of an index, as if they were one group.

    An index is a sorted set of `group/position` entries, ordered as text. Positions are unique, so one
    serves as a cursor however many items tie, and whatever is added meanwhile.
    """
    positions = await store.run("read_index", stream, index, int(descending), after or "", limit, *groups)
    return [position.decode() for position in sorted(positions, reverse=descending)[:limit]]
