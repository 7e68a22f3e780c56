"""Storylines: which topics each has, its totals, and the orders that they can be listed in.

A topic that is alone in the storyline of its own id, as every topic of an older release is, has nothing here. No words
are stored either, so an erasure need not look for any.

| In `storylines` | Holds |
|---|---|
| `of/TOPIC` | The topic's storyline, unless that has its own id |
| `into/ID` | The storyline that took a merged one |
| `totals/ID`, `ranks/ID` | With two topics or more: its totals and heat, and its entries in the rankings |

`storyline_index` has the reverse of the first two, as `topics:ID/TOPIC` and `merged:ID/ID`, and the rankings.
"""

from collections.abc import AsyncGenerator, Iterable
from dataclasses import replace
from typing import NamedTuple

from pydantic import TypeAdapter

from topicwire.domain.storyline import Storyline
from topicwire.domain.topic import TopicOrder, TopicStatus, trend_at
from topicwire.store.errors import NotFound
from topicwire.store.redis.connection import Store
from topicwire.store.redis.layout import SORTABLE_LENGTH, keys_of
from topicwire.store.redis.pages import all_rows, read_index, read_rows

_STRIDE = 256
_TOTALS_AND_HEAT = TypeAdapter(tuple[Storyline, float])


class StorylineRecord(NamedTuple):
    """`totals` has no words, and is None for a single topic.

    `families` are its topics with all that were merged into them. `ids` has its own, then those merged into it.
    """

    id: str
    totals: Storyline | None
    heat: float
    topic_ids: list[str]
    families: list[str]
    ids: list[str]


async def read_storyline(store: Store, stream: str, storyline_id: str) -> StorylineRecord:
    """A merged id stands for its survivor."""
    for row in await all_rows(store, "read_storylines", stream, [storyline_id], "whole"):
        return _record(*row)
    raise NotFound(f"stream {stream!r} has no storyline {storyline_id!r}")


async def read_storyline_survivors(store: Store, stream: str, storyline_ids: Iterable[str]) -> dict[str, str]:
    """The id that each stands for today, if there is such a storyline."""
    ids = list(storyline_ids)
    rows = [row async for part in read_rows(store, "read_storylines", stream, ids, "brief") for row in part.rows]
    return {id: row[0].decode() for id, row in zip(ids, rows, strict=True) if row}


async def read_totals(store: Store, stream: str, storyline_ids: Iterable[str]) -> dict[str, Storyline]:
    """By id, of those that have two topics or more."""
    rows = await all_rows(store, "read_storylines", stream, list(storyline_ids), "brief")
    return {record.id: record.totals for row in rows if (record := _record(*row)).totals}


async def read_topic_ids(store: Store, stream: str, storyline_ids: Iterable[str]) -> list[str]:
    """Of all these storylines together."""
    rows = await all_rows(store, "read_storylines", stream, list(storyline_ids), "whole")
    return [topic_id for row in rows for topic_id in _record(*row).topic_ids]


async def scan_totals(
    store: Store, stream: str, statuses: Iterable[TopicStatus], order: TopicOrder, after: str | None, stride: int
) -> AsyncGenerator[dict[str, Storyline]]:
    """By their cursors and from the highest down. Reads `stride` at first, then more."""
    index, groups = keys_of(stream).storyline_index, {f"{status}:{order}" for status in statuses}
    while positions := await read_index(store, stream, index, groups, after, stride, descending=True):
        ids = {position: position[SORTABLE_LENGTH:] for position in positions}
        totals = await read_totals(store, stream, ids.values())
        yield {position: totals[id] for position, id in ids.items() if id in totals}
        after, stride = positions[-1], _STRIDE


def _record(id: bytes, packed: bytes | None, clock: bytes, *lists: list[bytes]) -> StorylineRecord:
    totals, heat = _TOTALS_AND_HEAT.validate_json(packed) if packed else (None, 0.0)
    totals = totals and replace(totals, trend=trend_at(heat, float(clock)))
    return StorylineRecord(id.decode(), totals, heat, *([one.decode() for one in ids] for ids in lists))
