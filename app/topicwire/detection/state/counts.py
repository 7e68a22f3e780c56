"""Documents counted by hour or by source, as topics and storylines both count them."""

import math
from typing import TypeVar

from topicwire.detection.state.clock import HOUR
from topicwire.domain.topic import TREND_HALF_LIFE_SECONDS
from topicwire.text.source import UNNAMED_SOURCE

_Key = TypeVar("_Key")

# Hundreds of sources are counted again only when they have changed by one part in this many.
_RECOUNT_PARTS = 100


def count_up(counts: dict[_Key, int], key: _Key, count: int = 1) -> None:
    counts[key] = counts.get(key, 0) + count


def count_down(counts: dict[_Key, int], key: _Key, count: int = 1) -> None:
    if counts.get(key, 0) > count:
        counts[key] -= count
    else:
        counts.pop(key, None)


def move_counts(counts: dict[_Key, int], into: dict[_Key, int]) -> None:
    for key, count in counts.items():
        count_up(into, key, count)
    counts.clear()


def is_recount_due(sources: dict[str, int]) -> bool:
    """Ask it when a source has come or gone."""
    return len(sources) % max(len(sources) // _RECOUNT_PARTS, 1) == 0


def source_count_of(sources: dict[str, int], outlets: int | None, documents: int) -> int:
    """`outlets` is how many the named sources made when they were last counted."""
    unnamed = sources.get(UNNAMED_SOURCE, 0)
    named = len(sources) - bool(unnamed)
    return max(min(outlets or named, named) + unnamed, min(documents, 1))


def heat_of(hours: dict[int, int]) -> float:
    """See `trend_at`. A document counts from the start of its hour."""
    latest = max(hours, default=0)
    per_hour = HOUR / TREND_HALF_LIFE_SECONDS
    total = sum(count * 2 ** ((hour - latest) * per_hour) for hour, count in hours.items())
    return latest * per_hour + math.log2(total or 1)
