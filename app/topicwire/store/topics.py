"""Topic summaries, and the orders that they can be listed in."""

import math
from collections.abc import AsyncGenerator, Collection, Iterable
from dataclasses import replace

import orjson
from pydantic import TypeAdapter

from topicwire.domain.storyline import Storyline
from topicwire.domain.topic import Topic, TopicOrder, TopicStatus, trend_at
from topicwire.store.errors import NotFound
from topicwire.store.redis.connection import Store
from topicwire.store.redis.layout import SORTABLE_LENGTH, keys_of, sortable
from topicwire.store.redis.pages import all_rows, read_index, read_rows

_LONGEST_STRIDE = 1024
_TOPIC_AND_HEAT = TypeAdapter(tuple[Topic, float | None])


def pack_summary(summary: Topic | Storyline, heat: float) -> bytes:
    return orjson.dumps([summary, float(heat)], option=orjson.OPT_UTC_Z)


def ranking_entries(topic: Topic, heat: float) -> list[str]:
    if not topic.document_count and not topic.merged_into:  # Emptied by erasure: its id resolves, but no list has it.
        return []
    return entries_by_order(topic, heat)


def entries_by_order(summary: Topic | Storyline, heat: float) -> list[str]:
    values: dict[TopicOrder, float] = {
        "trending": heat,
        "recent": summary.last_seen.timestamp(),
        "size": summary.document_count,
    }
    return [f"{summary.status}:{order}/{sortable(value)}{summary.id}" for order, value in values.items()]


async def read_topic(store: Store, stream: str, topic_id: str) -> Topic:
    for row in await all_rows(store, "read_topics", stream, [topic_id]):
        return _topic(*row)
    raise NotFound(f"stream {stream!r} has no topic {topic_id!r}")


async def read_topics(store: Store, stream: str, topic_ids: Iterable[str]) -> list[Topic]:
    """Those that exist."""
    return [_topic(*row) for row in await all_rows(store, "read_topics", stream, list(topic_ids))]


async def read_survivors(store: Store, stream: str, topic_ids: Iterable[str]) -> dict[str, str]:
    """The id that each stands for today."""
    survivors = await all_rows(store, "read_survivors", stream, ids := list(topic_ids))
    return {id: survivor.decode() for id, survivor in zip(ids, survivors, strict=True)}


async def read_summary(store: Store, stream: str, topic_id: str) -> tuple[Topic, float]:
    """A topic that is known to exist, and its heat, as they were put."""
    ((packed, _, storyline_id),) = await all_rows(store, "read_topics", stream, [topic_id])
    topic, heat = _unpack_topic(packed)
    return replace(topic, storyline_id=storyline_id.decode()), heat


async def read_family(store: Store, stream: str, topic_id: str) -> list[str]:
    """The id that this one stands for today, then all that were merged into it."""
    family = [topic.decode() for topic in await store.run("read_family", stream, topic_id)]
    if not family:
        raise NotFound(f"stream {stream!r} has no topic {topic_id!r}")
    return family


async def largest_share(store: Store, stream: str, latest: int) -> float:
    """Of the `latest` documents to arrive, the largest share that one topic has."""
    most, count = await store.run("read_largest_share", stream, latest)
    return float(most / max(count, 1))


async def scan_topics(
    store: Store,
    stream: str,
    statuses: Iterable[TopicStatus],
    order: TopicOrder,
    after: str | None,
    stride: int,
    among: Collection[str] | None = None,
) -> AsyncGenerator[tuple[str, Topic, int]]:
    """Topics from the highest down, each with its cursor and its bytes. Reads `stride` at first, then more.

    With `among`, only the topics of these ids are read.
    """
    index, groups = keys_of(stream).rankings, {f"{status}:{order}" for status in statuses}
    while among is None or among:
        in_redis = await read_index(store, stream, index, groups, after, stride, descending=True)
        # Second, since a topic is on the shelf before it leaves Redis.
        on_shelf = await _shelved_positions(store, stream, groups, after, stride, in_redis)
        if not (positions := sorted({*in_redis, *on_shelf}, reverse=True)[:stride]):
            return
        wanted = [position for position in positions if among is None or position[SORTABLE_LENGTH:] in among]
        unread, ids = iter(wanted), [position[SORTABLE_LENGTH:] for position in wanted]
        async for part in read_rows(store, "read_topics", stream, ids):
            for row, position in zip(part.rows, unread, strict=False):
                if row and (position not in on_shelf or _is_ranked_at(row[0], groups, position)):
                    yield position, _topic(*row), len(row[0])
        after, stride = positions[-1], min(4 * stride, _LONGEST_STRIDE)


async def _shelved_positions(
    store: Store, stream: str, groups: set[str], after: str | None, limit: int, in_redis: list[str]
) -> set[str]:
    """Those that may belong among the next positions, and that Redis did not give."""
    fields = ("epoch", "shelf_generation", *(f"highest_shelved:{group}" for group in groups))
    epoch, generation, *highest = await store.call("HMGET", keys_of(stream).meta, *fields)
    lowest = in_redis[-1] if len(in_redis) == limit else ""
    if not any(position and position.decode() > lowest for position in highest):
        return set()
    return {*await store.lender.ranked(stream, epoch.decode(), int(generation), groups, after, limit)} - {*in_redis}


def _is_ranked_at(packed: bytes, groups: set[str], position: str) -> bool:
    """The shelf also has the entries of topics' earlier versions."""
    return not {f"{group}/{position}" for group in groups}.isdisjoint(ranking_entries(*_unpack_topic(packed)))


def _topic(packed: bytes, clock: bytes, storyline_id: bytes) -> Topic:
    """A finished topic's summary is not written again when its storyline is merged."""
    topic, heat = _unpack_topic(packed)
    return replace(topic, trend=trend_at(heat, float(clock)), storyline_id=storyline_id.decode())


def _unpack_topic(packed: bytes) -> tuple[Topic, float]:
    topic, heat = _TOPIC_AND_HEAT.validate_json(packed)
    # JSON has no minus infinity, which is the heat of a topic without documents.
    return topic, -math.inf if heat is None else heat
