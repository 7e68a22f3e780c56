"""Lists, a page at a time."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from topicwire.store.connection import Store

Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Page:
    items: list[Json]
    next: str | None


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
