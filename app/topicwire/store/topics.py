"""Topic summaries, and the orders that they can be listed in."""

import math
from collections.abc import AsyncGenerator, Iterable
from typing import Literal

import orjson
from pydantic import TypeAdapter

from topicwire.domain.topic import Topic, TopicStatus, trend_at
from topicwire.store.connection import Store
from topicwire.store.errors import NotFound
from topicwire.store.layout import SORTABLE_LENGTH, keys_of, sortable
from topicwire.store.pages import Json, read_index

TopicOrder = Literal["trending", "recent", "size"]

_LONGEST_STRIDE = 1024
_TOPIC = TypeAdapter(Topic)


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


async def read_topic(store: Store, stream: str, topic_id: str) -> Json:
    (topic,) = await _read(store, stream, [topic_id])
    if topic is None:
        raise NotFound(f"stream {stream!r} has no topic {topic_id!r}")
    return topic


async def read_summary(store: Store, stream: str, topic_id: str) -> tuple[Topic, float]:
    """A topic that is known to exist, and its heat, as they were put."""
    _, (packed,) = await store.run("read_topics", stream, topic_id)
    summary, heat = orjson.loads(packed)
    return _TOPIC.validate_python(summary), -math.inf if heat is None else heat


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
) -> AsyncGenerator[tuple[str, Json]]:
    """Topics from the highest down, each with its cursor. Reads `stride` at first, then more at a time."""
    index, groups = keys_of(stream).rankings, {f"{status}:{order}" for status in statuses}
    while positions := await read_index(store, stream, index, groups, after, stride, descending=True):
        topics = await _read(store, stream, [position[SORTABLE_LENGTH:] for position in positions])
        for position, topic in zip(positions, topics, strict=True):
            if topic:
                yield position, topic
        after, stride = positions[-1], min(4 * stride, _LONGEST_STRIDE)


async def _read(store: Store, stream: str, ids: list[str]) -> list[Json | None]:
    clock, summaries = await store.run("read_topics", stream, *ids)
    return [_topic(packed, float(clock)) if packed else None for packed in summaries]


def _topic(packed: bytes, clock: float) -> Json:
    summary, heat = orjson.loads(packed)
    # JSON has no minus infinity, which is the heat of a topic without documents.
    return {**summary, "trend": 0.0 if heat is None else trend_at(heat, clock)}
