"""Before format 3, the log of events held documents' ids, which an erasure could not reach. So it is written again."""

import math
from collections.abc import Sequence

import orjson

from topicwire.archive.archive import Archive
from topicwire.archive.documents import document_rows
from topicwire.archive.topics import read_topics
from topicwire.archive.view import View
from topicwire.store.events import for_the_log
from topicwire.store.redis.connection import Command
from topicwire.store.redis.layout import keys_of, stream_key
from topicwire.store.redis.pages import Json
from topicwire.store.repairs import Repair

_STRIDE = 500


async def copy_events(archive: Archive, repair: Repair) -> list[Command]:
    """Each keeps its position, so cursors hold. Gives the commands that put the copy in place of the log."""
    store, log, copy = repair.store, keys_of(repair.stream).events, stream_key(repair.stream, "migrated_events")
    last = next((position for position, _ in await store.call("XREVRANGE", copy, "+", "-", "COUNT", 1)), None)
    while entries := await store.call("XRANGE", log, b"(" + last if last else "-", "+", "COUNT", _STRIDE):
        events = [for_the_log(_with_storyline(one[b"type"], orjson.loads(one[b"data"]))) for _, one in entries]
        await archive.read_as_it_is(repair.stream, _add_times, events)
        await repair.write(
            ("XADD", copy, position, "type", fields[b"type"], "data", orjson.dumps(data))
            for (position, fields), data in zip(entries, events, strict=True)
        )
        last = entries[-1][0]
    return [("RENAME", copy, log)] if last else []


def _with_storyline(kind: bytes, data: Json) -> Json:
    """A topic was in the storyline of its own id."""
    if kind in (b"topic.created", b"topic.confirmed"):
        return (
            data | {"storyline_id": data["topic_id"]} | ({"is_follow_up": False} if kind == b"topic.confirmed" else {})
        )
    return data


def _add_times(view: View, events: Sequence[Json]) -> None:
    subjects = [data.get("document") or data.get("merged_into") or data.get("topic_id") or "" for data in events]
    times = {row.digest: row.time for row in document_rows(view, subjects, with_text=False)}
    times |= {topic.id: topic.last_seen.timestamp() for topic in read_topics(view, set(subjects))}
    for data, subject in zip(events, subjects, strict=True):
        data["at"] = [0, math.ceil(times[subject]) if subject in times else None]
