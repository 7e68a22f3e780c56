"""What a writer must know of a stored document before it updates or removes it."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import orjson

from topicwire.archive.documents import answer_of, document_rows
from topicwire.archive.topics import read_survivors
from topicwire.archive.view import View
from topicwire.domain.document import Document
from topicwire.store.redis.pages import Json


class Filing(NamedTuple):
    """A stored document, and the time that it counts at.

    `topic_ids` are its current topic, then any others that it has left. `trail` has the ids that it was under before.
    """

    digest: str
    document: Document
    time: datetime
    topic_ids: list[str]
    trail: list[str]
    answer: Json
    feed_id: str | None
    detected_language: str | None

    @property
    def duplicate_of(self) -> str | None:
        original: str | None = self.answer["duplicate_of"]
        return original


def read_filings(view: View, keys: Sequence[str] | Sequence[int]) -> list[Filing]:
    """By digest or by position."""
    rows = list(document_rows(view, keys))
    survivors = read_survivors(view, {id for row in rows for id in row.trail.split()})
    filings = []
    for row in rows:
        stored, trail = orjson.loads(row.fields), row.trail.split()
        homes = [row.topic_id, *(survivors[id] for id in trail if id in survivors)] if row.topic_id else []
        filings.append(
            Filing(
                row.digest,
                Document(**stored, text=row.text.decode()),
                datetime.fromtimestamp(row.time, UTC),
                list(dict.fromkeys(homes)),
                trail,
                answer_of(row),
                stored.get("feed_id"),
                stored.get("detected_language"),
            )
        )
    return filings
