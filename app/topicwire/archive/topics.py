"""Reading topics, and the words of their past."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import orjson
from pydantic import TypeAdapter

from topicwire.archive.lists import with_merged
from topicwire.archive.view import View, batches
from topicwire.domain.topic import Topic, trend_at
from topicwire.store.errors import NotFound

_AT_ONCE = 128
_TOPIC = TypeAdapter(Topic)
_OWN = "FROM topicwire_topics WHERE stream_id = :stream AND id IN :ids"


class TopicRecord(NamedTuple):
    topic: Topic
    heat: float
    size: int  # in bytes


class Size(NamedTuple):
    """A topic's counts, and the storyline that they add to."""

    sources: int
    documents: int
    storyline_id: str


def read_records(view: View, topic_ids: Iterable[str]) -> Iterator[TopicRecord]:
    """Those that exist, in the order given."""
    for ids in batches(topic_ids, _AT_ONCE):
        rows = {
            row[0]: row for row in view.rows(f"SELECT id, merged_into, storyline_id, heat, summary {_OWN}", ids=ids)
        }
        for _, merged_into, storyline_id, heat, summary in (rows[id] for id in ids if id in rows):
            # A finished topic's summary is not written again when its storyline is merged.
            if merged_into and (survivor := read_survivors(view, [merged_into]).get(merged_into)):
                (storyline_id,) = view.column(f"SELECT storyline_id {_OWN}", ids=[survivor])
            now = {"trend": trend_at(heat, view.stream.clock or 0), "storyline_id": storyline_id}
            yield TopicRecord(_TOPIC.validate_python(orjson.loads(summary) | now), heat, len(summary))


def read_topics(view: View, topic_ids: Iterable[str]) -> list[Topic]:
    return [record.topic for record in read_records(view, topic_ids)]


def read_topic(view: View, topic_id: str) -> Topic:
    for topic in read_topics(view, [topic_id]):
        return topic
    raise _no_topic(view, topic_id)


def read_sizes(view: View, topic_ids: Iterable[str]) -> dict[str, Size]:
    """These cost far less to read than the topics' summaries."""
    rows = view.rows_among(f"SELECT id, sources, documents, storyline_id {_OWN}", topic_ids)
    return {id: Size(sources, documents, storyline_id or id) for id, sources, documents, storyline_id in rows}


def read_newest_time(view: View) -> float | None:
    """That of the last document that is in a topic."""
    sql = "SELECT max(last_seen) FROM topicwire_topics WHERE stream_id = :stream AND status = :status"
    return max(filter(None, (view.column(sql, status=status)[0] for status in ("active", "archived"))), default=None)


def count_begun(view: View, since: float, until: float, most: int) -> int:
    """How many topics began in a period. It stops counting at `most`."""
    (count,) = view.column(
        "SELECT count(*) FROM (SELECT 1 FROM topicwire_topics WHERE stream_id = :stream AND status IN "
        "('active', 'archived') AND first_seen >= :since AND first_seen < :until LIMIT :most) AS begun",
        **{"since": since, "until": until, "most": most},
    )
    return int(count)


def topic_before(view: View, topic: Topic) -> str | None:
    """The last that began before it in its storyline. One with several sources is preferred."""
    ids = view.column(
        "SELECT id FROM topicwire_topics WHERE stream_id = :stream AND storyline_id = :storyline AND id <> :id "
        "AND merged_into IS NULL AND documents > 0 AND first_seen + 0 < :start "
        "ORDER BY sources > 1 DESC, first_seen DESC, id LIMIT 1",
        storyline=topic.storyline_id,
        id=topic.id,
        start=topic.first_seen.timestamp(),
    )
    return next(iter(ids), None)


def read_survivors(view: View, topic_ids: Iterable[str]) -> dict[str, str]:
    """The id that each stands for today, if there is such a topic."""
    ids, leads = list(topic_ids), dict[str, str | None]()
    unread = set(ids)
    while unread:
        found = {row[0]: row[1] for row in view.rows_among(f"SELECT id, merged_into {_OWN}", unread)}
        leads |= found
        unread = {id for id in found.values() if id and id not in leads}

    def follow(id: str) -> str:
        for _ in leads:
            if not (later := leads.get(id)):
                break
            id = later
        return id

    return {id: survivor for id in ids if (survivor := follow(id)) in leads}


def survivor_of(view: View, topic_id: str) -> str:
    if survivor := read_survivors(view, [topic_id]).get(topic_id):
        return survivor
    raise _no_topic(view, topic_id)


def read_family(view: View, topic_id: str) -> list[str]:
    """The id that this one stands for today, then all that were merged into it."""
    return list(with_merged(view, "topicwire_topics", [survivor_of(view, topic_id)]))


def read_quotes(view: View, topic_ids: Iterable[str], names: Iterable[str] = ()) -> dict[str, bytes]:
    """As JSON, by `topic/name`. With `names`, only those."""
    sql = "SELECT topic_id, name, words FROM topicwire_quotes WHERE stream_id = :stream AND topic_id IN :ids"
    sql += " AND name IN :names" if (names := list(names)) else ""
    return {f"{topic_id}/{name}": words for topic_id, name, words in view.rows_among(sql, topic_ids, names=names)}


def _no_topic(view: View, topic_id: str) -> NotFound:
    return NotFound(f"stream {view.stream.name!r} has no topic {topic_id!r}")
