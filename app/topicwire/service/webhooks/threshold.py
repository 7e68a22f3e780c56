"""A webhook's own `min_sources`: it gets a topic's confirmation when the topic reaches that many.

The log has no event for that moment. So the events by which a topic can gain a source are looked at, and the first that
finds enough stands for the confirmation. Redis notes which event that was, so a topic is *told* once. The note follows
merges and splits, and ends when the topic is archived.
"""

from dataclasses import replace
from typing import NamedTuple

from topicwire.archive.archive import Archive
from topicwire.archive.lists import TopicFilter, list_ids
from topicwire.archive.storylines import read_topic_ids
from topicwire.archive.topics import read_topic, read_topics, survivor_of
from topicwire.archive.view import View
from topicwire.domain.event import Event
from topicwire.domain.topic import Topic
from topicwire.domain.webhook import Webhook
from topicwire.store.errors import NotFound
from topicwire.store.events import order_of
from topicwire.store.webhooks import read_told

GROWTH_TYPES = frozenset({"document.added", "topic.confirmed", "topic.merged", "documents.moved", "topic.split"})
WATCHED_TYPES = GROWTH_TYPES | {"topic.archived"}
# In place of an event's id, for a topic that needs no telling.
_KNOWN = "known"
_ALL = 2**31


class Verdict(NamedTuple):
    """`told` are the notes to change: an event's id by topic, or nothing to end a note."""

    is_due: bool
    told: dict[str, str]


async def topics_past(archive: Archive, stream: str, min_sources: int) -> dict[str, str]:
    """Notes for the topics that have enough sources already. They are no news to a new webhook."""
    wanted = TopicFilter(("active",), min_sources=min_sources)
    ids = await archive.read(stream, lambda view: list_ids(view, "topicwire_topics", wanted, "recent", None, _ALL))
    return dict.fromkeys(ids, _KNOWN)


async def weigh(archive: Archive, webhook: Webhook, event: Event) -> Verdict:
    """Whether one of the `WATCHED_TYPES` stands for a confirmation."""
    data, least = event.data, webhook.min_sources or 1
    if data.get("source_count", least) < least:
        return Verdict(False, {})
    old = data["topic_id"]
    new = data.get("merged_into") or data.get("new_topic_id") or old
    told = await read_told(archive.store, event.stream, webhook.id, {old, new})
    if event.type == "topic.archived":
        return Verdict(False, dict.fromkeys(told, ""))
    if told.get(new) == event.id:  # A replay.
        return Verdict(True, {})
    if told:
        ended = {old: ""} if event.type == "topic.merged" and old in told else {}
        return Verdict(False, ended | ({} if new in told else {new: _KNOWN}))
    try:
        topic = await archive.read(event.stream, _survivor, new)
    except NotFound:
        return Verdict(False, {})
    # The topic may have been merged since the event, and into one that is told.
    if topic.id != new and await read_told(archive.store, event.stream, webhook.id, [topic.id]):
        return Verdict(False, {})
    is_due = data.get("source_count", topic.source_count) >= least
    return Verdict(is_due, {topic.id: _KNOWN, new: event.id} if is_due else {})


async def as_confirmation(archive: Archive, webhook: Webhook, event: Event) -> Event:
    """With the topic as it is now. It is a follow-up if the webhook knows of another topic of its storyline."""
    data = event.data
    topic, others = await archive.read(event.stream, _with_siblings, data.get("merged_into") or data["topic_id"])
    ended = [one for one in others if one.status == "archived" and one.source_count >= (webhook.min_sources or 1)]
    told = await read_told(archive.store, event.stream, webhook.id, [one.id for one in others])
    confirmed = {
        "topic_id": topic.id,
        "label": topic.label,
        "headline": topic.headline,
        "source_count": topic.source_count,
        "storyline_id": topic.storyline_id,
        "is_follow_up": bool(ended) or any(id == _KNOWN or order_of(id) < order_of(event.id) for id in told.values()),
    }
    return replace(event, type="topic.confirmed", data=confirmed)


def _survivor(view: View, topic_id: str) -> Topic:
    return read_topic(view, survivor_of(view, topic_id))


def _with_siblings(view: View, topic_id: str) -> tuple[Topic, list[Topic]]:
    topic = _survivor(view, topic_id)
    siblings = read_topics(view, [id for id in read_topic_ids(view, [topic.storyline_id]) if id != topic.id])
    return topic, [one for one in siblings if one.document_count]
