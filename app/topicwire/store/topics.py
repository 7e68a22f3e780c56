"""Topic summaries, and the orders that they can be listed in."""

import math
from collections.abc import AsyncGenerator, Iterable
from dataclasses import replace

import orjson
from pydantic import TypeAdapter

from topicwire.domain.topic import Topic, TopicOrder, TopicStatus, trend_at
from topicwire.store.connection import Store
from topicwire.store.errors import NotFound
from topicwire.store.layout import SORTABLE_LENGTH, keys_of, sortable
from topicwire.store.pages import all_rows, read_index, read_rows

_LONGEST_STRIDE = 1024
_TOPIC_AND_HEAT = TypeAdapter(tuple[Topic, float | None])


def pack_topic(topic: Topic, heat: float) -> bytes:
    return orjson.dumps([topic, float(heat)], option=orjson.OPT_UTC_Z)


def ranking_entries(topic: Topic, heat: float) -> list[str]:
    if not topic.document_count and not topic.merged_into:  # Emptied by erasure: its id resolves, but no list has it.
        return []
    values: dict[TopicOrder, float] = {
        "trending": heat,
        "recent": topic.last_seen.timestamp(),
        "size": topic.document_count,
    }
    return [f"{topic.status}:{order}/{sortable(value)}{topic.id}" for order, value in values.items()]


async def read_topic(store: Store, stream: str, topic_id: str) -> Topic:
    for row in await all_rows(store, "read_topics", stream, [topic_id]):
        return _topic(*row)
    raise NotFound(f"stream {stream!r} has no topic {topic_id!r}")


async def read_summary(store: Store, stream: str, topic_id: str) -> tuple[Topic, float]:
    """A topic that is known to exist, and its heat, as they were put."""
    ((packed, _),) = await all_rows(store, "read_topics", stream, [topic_id])
    return _unpack_topic(packed)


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
    store: Store, stream: str, statuses: Iterable[TopicStatus], order: TopicOrder, after: str | None, stride: int
) -> AsyncGenerator[tuple[str, Topic, int]]:
    """Topics from the highest down, each with its cursor and its bytes. Reads `stride` at first, then more."""
    index, groups = keys_of(stream).rankings, {f"{status}:{order}" for status in statuses}
    while positions := await read_index(store, stream, index, groups, after, stride, descending=True):
        unread, ids = iter(positions), [position[SORTABLE_LENGTH:] for position in positions]
        async for part in read_rows(store, "read_topics", stream, ids):
            for row, position in zip(part.rows, unread, strict=False):
                if row:
                    yield position, _topic(*row), len(row[0])
        after, stride = positions[-1], min(4 * stride, _LONGEST_STRIDE)


def _topic(packed: bytes, clock: bytes) -> Topic:
    topic, heat = _unpack_topic(packed)
    return replace(topic, trend=trend_at(heat, float(clock)))


def _unpack_topic(packed: bytes) -> tuple[Topic, float]:
    topic, heat = _TOPIC_AND_HEAT.validate_json(packed)
    # JSON has no minus infinity, which is the heat of a topic without documents.
    return topic, -math.inf if heat is None else heat
