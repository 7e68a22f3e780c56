"""Reading storylines.

A storyline is the topics that have its id. One of two topics or more also has a row with its totals. That holds no
words, so an erasure need not look for any.
"""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

import orjson
from pydantic import TypeAdapter

from topicwire.archive.titles import read_titles
from topicwire.archive.topics import read_topics
from topicwire.archive.view import View
from topicwire.domain.storyline import Storyline
from topicwire.domain.topic import trend_at
from topicwire.store.errors import NotFound

_STORYLINE = TypeAdapter(Storyline)
_OWN = "FROM topicwire_storylines WHERE stream_id = :stream AND id IN :ids"


class StorylineRecord(NamedTuple):
    """`totals` is None for a single topic."""

    id: str
    totals: Storyline | None
    heat: float
    topic_ids: list[str]


def read_storyline(view: View, storyline_id: str) -> StorylineRecord:
    """A merged id stands for its survivor. An id that names no storyline may be a topic's, and then leads to its."""
    id, seen = storyline_id, set()
    while id not in seen:
        seen.add(id)
        rows = view.rows(f"SELECT merged_into, heat, summary {_OWN}", ids=[id])
        merged_into, heat, summary = rows[0] if rows else (None, 0.0, None)
        if not merged_into and (topic_ids := read_topic_ids(view, [id])):
            return StorylineRecord(id, _totals(view, heat, summary) if summary else None, heat, topic_ids)
        id = merged_into or next((topic.storyline_id for topic in read_topics(view, [id])), id)
    raise NotFound(f"stream {view.stream.name!r} has no storyline {storyline_id!r}")


def read_topic_ids(view: View, storyline_ids: Iterable[str]) -> list[str]:
    sql = "SELECT id FROM topicwire_topics WHERE stream_id = :stream AND storyline_id IN :ids AND merged_into IS NULL"
    return sorted(id for (id,) in view.rows_among(sql, storyline_ids))


def largest_topic_ids(view: View, storyline_id: str, limit: int) -> list[str]:
    sql = "SELECT id FROM topicwire_topics WHERE stream_id = :stream AND storyline_id = :id AND merged_into IS NULL"
    return view.column(f"{sql} ORDER BY documents + 0 DESC, id LIMIT :limit", id=storyline_id, limit=limit)


def earlier_topic_ids(view: View, storyline_id: str, before: datetime, limit: int) -> list[str]:
    """Of a storyline's topics that began before a time, those with the most sources first."""
    return view.column(
        "SELECT id FROM topicwire_topics WHERE stream_id = :stream AND storyline_id = :id AND merged_into IS NULL "
        "AND documents + 0 > 0 AND first_seen + 0 < :before ORDER BY sources DESC, last_seen + 0 DESC, id LIMIT :limit",
        **{"id": storyline_id, "before": before.timestamp(), "limit": limit},
    )


def storylines_of(view: View, topic_ids: Iterable[str]) -> set[str]:
    sql = "SELECT storyline_id FROM topicwire_topics WHERE stream_id = :stream AND id IN :ids"
    return {id for (id,) in view.rows_among(sql, topic_ids)}


def read_totals(view: View, storyline_ids: Iterable[str]) -> dict[str, Storyline]:
    """By id, of those that have two topics or more."""
    rows = view.rows_among(f"SELECT id, heat, summary {_OWN}", storyline_ids)
    totals = {id: _totals(view, heat, summary) for id, heat, summary in rows if summary}
    return totals | {id: replace(totals[id], title=title) for id, title in read_titles(view, totals).items()}


def _totals(view: View, heat: float, summary: bytes) -> Storyline:
    return _STORYLINE.validate_python(orjson.loads(summary) | {"trend": trend_at(heat, view.stream.clock or 0)})
