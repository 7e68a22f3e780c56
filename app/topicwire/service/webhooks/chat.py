"""An event as a message for people, in Slack's form or Discord's."""

import html
from collections.abc import Callable
from contextlib import suppress

from topicwire.archive.archive import Archive
from topicwire.domain.event import Event
from topicwire.domain.webhook import WebhookFormat
from topicwire.service.reading.leads import best_link
from topicwire.store.errors import ArchiveUnavailable, NotFound
from topicwire.text.inert import markdown_text, web_link
from topicwire.text.markup import plain_text

_LONGEST_LINE = 300
_LONGEST_IN_DISCORD = 2000
_VERBS = {"topic.created": "New", "document.added": "Added", "document.updated": "Updated"}


async def link_for(archive: Archive, event: Event) -> str | None:
    """That of the event's document. A confirmation has its topic's, and so has an alert whose document has none."""
    link = web_link(event.data.get("document", {}).get("url"))
    with suppress(NotFound, ArchiveUnavailable):  # News does not wait for a link.
        if not link and event.type in ("topic.confirmed", "watch.matched"):
            return await archive.read_in_haste(event.stream, best_link, event.data["topic_id"])
    return link


def chat_message(event: Event, format: WebhookFormat, link: str | None) -> dict[str, object]:
    if format == "text":
        lines = [*_lines(event, _for_slack), html.escape(link or "", quote=False)]
        return {"text": "\n".join(filter(None, lines))}
    ending = f"\n{link}" if link else ""
    words = "\n".join(filter(None, _lines(event, _for_discord)))[: _LONGEST_IN_DISCORD - len(ending)]
    return {"content": words + ending, "allowed_mentions": {"parse": []}}


def _lines(event: Event, inert: Callable[[str], str]) -> list[str]:
    data, document, stream = event.data, event.data.get("document") or {}, inert(event.stream)
    words = inert(data.get("headline") or plain_text(document.get("title") or "") or data.get("label") or "")
    if event.type in _VERBS:
        return [f"{_VERBS[event.type]} in {stream}: {words}"]
    if event.type == "topic.confirmed":
        sources = f"{data['source_count']} source{'s' * (data['source_count'] != 1)}"
        verb = "Follow-up confirmed" if data["is_follow_up"] else "Confirmed"
        return [f"{verb} in {stream} by {sources}: {words}"]
    if event.type == "watch.matched":
        source = f" ({inert(document['source'])})" if document.get("source") else ""
        snippet = inert(data["snippet"])
        return [f"{inert(data['watch_name'] or 'A watch')} in {stream}: {words}{source}", snippet * (snippet != words)]
    details = (f"{name}={len(value) if isinstance(value, list) else value}" for name, value in data.items())
    return [inert(" ".join([f"{event.type} in {event.stream}", *details]))]


def _for_slack(text: str) -> str:
    """Slack reads links and mentions between angle brackets, and other chats read a bare mention or a Markdown link.

    >>> _for_slack("<!channel> AT&T\\n@here [a](b)").replace("\u2060", "·")
    '&lt;!channel&gt; AT&amp;T @·here [a]·(b)'
    """
    return html.escape(_line(text), quote=False).replace("@", "@\u2060").replace("](", "]\u2060(")


def _for_discord(text: str) -> str:
    return markdown_text(_line(text))


def _line(text: str) -> str:
    return " ".join(text.split())[:_LONGEST_LINE]
