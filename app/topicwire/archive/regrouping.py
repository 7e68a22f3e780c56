"""Repeats in an older database the merges, splits, moves and confirmations that it lacks, from their events.

Clients and watches have followed those events, so the database must agree. The rebuild then counts the topics again.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

import orjson

from topicwire.archive.apply import apply_changes
from topicwire.archive.changeset import Changeset, Summary
from topicwire.archive.documents import document_rows
from topicwire.archive.streams import afresh
from topicwire.archive.topics import read_topics
from topicwire.archive.view import View
from topicwire.domain.event import Event
from topicwire.domain.topic import Topic

REGROUPINGS = ("topic.merged", "topic.split", "topic.confirmed", "documents.moved", "storyline.changed")
_TOPIC = "WHERE stream_id = :stream AND id = :id"


def regroup(view: View, events: Sequence[Event], head: int) -> None:
    """They are in the log's form."""
    for event in events:
        data, changes = event.data, Changeset(head)
        target = data.get("merged_into") or data.get("new_topic_id") or data.get("topic_id")
        ids = {data["topic_id"], target} if target else set(data["topic_ids"])
        known = {topic.id for topic in read_topics(view, ids)}
        changes.topics = {id: empty_topic(id, event.timestamp) for id in ids - known}
        if not target:
            changes.links = dict.fromkeys(ids, data["storyline_id"])
            changes.storylines = dict.fromkeys(data["merged_ids"])
            changes.storyline_merges = dict.fromkeys(data["merged_ids"], data["storyline_id"])
        elif event.type == "topic.merged":
            changes.topics[data["topic_id"]] = empty_topic(data["topic_id"], event.timestamp, merged_into=target)
            changes.merges = [(data["topic_id"], target)]
        elif "document_ids" in data:
            rows = document_rows(view, data["document_ids"], with_text=False)
            changes.moves = [(orjson.loads(row.answer)["id"], target) for row in rows]
        apply_changes(view, [changes])
        view = afresh(view)
        if event.type == "topic.confirmed":  # It may have lost sources, and must not be confirmed again.
            facts = orjson.loads(view.column(f"SELECT facts FROM topicwire_topics {_TOPIC}", id=target)[0] or b"{}")
            packed = orjson.dumps(facts | {"confirmed": True})
            view.run(f"UPDATE topicwire_topics SET facts = :facts {_TOPIC}", id=target, facts=packed)


def empty_topic(id: str, time: datetime, merged_into: str | None = None, storyline_id: str = "") -> Summary:
    """Its id resolves, but it has no documents and no words."""
    topic = Topic(id, "merged" if merged_into else "archived", merged_into, "", [], "", 0, 0, time, time, 0.0, [])
    return Summary.of(replace(topic, storyline_id=storyline_id), -math.inf)
