"""Lists, a page at a time."""

from collections.abc import AsyncIterator, Iterable, Sequence
from typing import Any

from topicwire.store.redis.connection import Argument, Store

Json = dict[str, Any]

# A page ends early once it holds this much, whatever its `limit`. Real pages of 1,000 items are far smaller.
PAGE_BYTES = 8 * 1024 * 1024
_STRIDE = 500


async def all_rows(store: Store, script: str, stream: str, ids: Sequence[Argument]) -> list[Any]:
    """The rows of those ids that the stream has. A script reads only so many bytes, so it is run as often as needed."""
    rows: list[Any] = []
    while len(rows) < len(ids):
        rows += await store.run(script, stream, *ids[len(rows) :])
    return list(filter(None, rows))


async def scan_hash(store: Store, key: str) -> AsyncIterator[dict[str, bytes]]:
    """A few fields at a time. One may come twice."""
    cursor = None
    while cursor != 0:
        cursor, fields = await store.call("HSCAN", key, cursor or 0, "COUNT", _STRIDE)
        yield {name.decode(): value for name, value in fields.items()}


async def scan_stream(store: Store, key: str, stride: int) -> AsyncIterator[list[tuple[bytes, dict[str, bytes]]]]:
    """A few entries at a time, each with its id."""
    start = b"-"
    while entries := await store.call("XRANGE", key, start, "+", "COUNT", stride):
        yield [(id, {name.decode(): value for name, value in fields.items()}) for id, fields in entries]
        start = b"(" + entries[-1][0]


async def read_fields(store: Store, key: str, names: Sequence[str]) -> dict[str, bytes]:
    """Those that a hash has."""
    found: dict[str, bytes | None] = {}
    for start in range(0, len(names), _STRIDE):
        part = names[start : start + _STRIDE]
        found |= dict(zip(part, await store.call("HMGET", key, *part), strict=True))
    return {name: value for name, value in found.items() if value is not None}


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
