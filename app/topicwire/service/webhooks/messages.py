"""An event in words for a person."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from topicwire.archive.archive import Archive
from topicwire.archive.topics import read_survivors, read_topics
from topicwire.archive.view import View
from topicwire.domain.event import Event
from topicwire.domain.topic import Topic
from topicwire.domain.webhook import PING_TYPE
from topicwire.service.reading.leads import best_link
from topicwire.store.errors import ArchiveUnavailable, NotFound
from topicwire.text.headline import bare_headline, shown_headline
from topicwire.text.inert import inert, web_link
from topicwire.text.markup import plain_text

_LONGEST_LINE = 300
_MOST_OUTLETS = 5
_LINK = re.compile(r"https?://\S+")
_LEADS = {
    "topic.created": "New",
    "document.added": "Added",
    "document.updated": "Updated",
    "topic.merged": "Two stories became one",
    "topic.split": "A story was split",
    "documents.moved": "Articles moved to a story",
    "topic.archived": "Gone quiet",
    "topic.reactivated": "Back in the news",
    "storyline.changed": "Joined a storyline",
}
_JOBS = {"recluster.finished": "Tidying the topics", "analysis.finished": "An analysis", "tune.finished": "A tuning"}
_ENDINGS = {"succeeded": "has finished", "failed": "has failed", "cancelled": "was cancelled"}


class Message(NamedTuple):
    """Lines of plain text. `lead` says what happened, and `headline` to which story."""

    lead: str
    headline: str = ""
    detail: str = ""
    link: str | None = None


async def message_for(archive: Archive, event: Event) -> Message:
    topic, link = None, web_link(event.data.get("document", {}).get("url"))
    if _topic_id(event) and not (link and _own_headline(event)):
        with suppress(NotFound, ArchiveUnavailable):  # News does not wait for the database.
            topic, its_link = await archive.read_in_haste(event.stream, _topic_with_link, event)
            link = link or its_link
    headline = _own_headline(event) or _line(topic.headline if topic else "")
    detail = _line(_detail(event, topic, link))
    return Message(_line(_lead(event)), headline, "" if _repeats(detail, headline) else detail, link)


async def headlines_of(archive: Archive, stream: str, events: Sequence[Event]) -> dict[str, str]:
    """By the event's id, for those that are about a story."""
    headlines = {event.id: headline for event in events if (headline := _own_headline(event))}
    if others := [event for event in events if event.id not in headlines and _topic_id(event)]:
        topics = await archive.read_in_haste(stream, _topics_of, others)
        headlines |= {id: _line(topic.headline) for id, topic in topics.items()}
    return headlines


def _lead(event: Event) -> str:
    data, place = event.data, f"in {event.stream}"
    if event.type == "topic.confirmed":
        sources = f"{data['source_count']} source{'s' * (data['source_count'] != 1)}"
        return f"{'Follow-up confirmed' if data.get('is_follow_up') else 'Confirmed'} {place} by {sources}"
    if event.type == "watch.matched":
        return f"Alert for “{data['watch_name']}” {place}" if data["watch_name"] else f"Alert {place}"
    if event.type in _JOBS:
        return f"{_JOBS[event.type]} {place} {_ENDINGS[data['status']]}"
    if event.type == PING_TYPE:
        return f"This is a test. News from the stream {event.stream} will come here."
    return f"{_LEADS[event.type]} {place}"


def _detail(event: Event, topic: Topic | None, link: str | None) -> str:
    if event.type == "watch.matched":
        # A phone opens a message's first link, and a chat shows a preview of each.
        source, snippet = event.data["document"].get("source"), _LINK.sub("[link]", event.data["snippet"])
        if _repeats(snippet, _own_headline(event)):
            return str(source or "")
        return f"{source}: {snippet}" if source else snippet
    if event.type == "topic.confirmed" and topic:
        # The linked one comes first. The topic may have more by now than the event says.
        outlets = sorted((one.source for one in topic.sources if one.source), key=lambda name: name not in (link or ""))
        outlets = outlets[: event.data["source_count"]]
        return ", ".join(outlets[:_MOST_OUTLETS]) + " and others" * (len(outlets) > _MOST_OUTLETS)
    return ""


def _repeats(passage: str, headline: str) -> bool:
    """Whether a passage is the title again, perhaps with the outlet's name at its end."""
    return bool(headline) and headline in passage and len(passage) < 1.5 * len(headline)


def _own_headline(event: Event) -> str:
    document = event.data.get("document") or {}
    title = plain_text(document.get("title") or "")
    shown = title and shown_headline(title, bare_headline(title, document.get("source")), "")
    return _line(event.data.get("headline") or shown or event.data.get("label") or "")


def _topic_id(event: Event) -> str:
    return str(event.data.get("topic_id") or next(iter(event.data.get("topic_ids", ())), ""))


def _topics_of(view: View, events: Sequence[Event]) -> dict[str, Topic]:
    survivors = read_survivors(view, set(map(_topic_id, events)))
    topics = {topic.id: topic for topic in read_topics(view, set(survivors.values()))}
    return {event.id: topic for event in events if (topic := topics.get(survivors.get(_topic_id(event), "")))}


def _topic_with_link(view: View, event: Event) -> tuple[Topic | None, str | None]:
    return _topics_of(view, [event]).get(event.id), best_link(view, _topic_id(event))


def _line(text: str) -> str:
    line = " ".join(inert(text).split())
    return line if len(line) <= _LONGEST_LINE else f"{line[: _LONGEST_LINE - 1]}…"
