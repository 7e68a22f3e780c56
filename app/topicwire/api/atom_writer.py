"""Stories as an Atom document (RFC 4287)."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from html import escape
from typing import NamedTuple
from uuid import NAMESPACE_URL, uuid5
from xml.etree.ElementTree import Element, SubElement, tostring

from topicwire.store.confirmations import Confirmation
from topicwire.store.pages import Json
from topicwire.text.markup import plain_text

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_WEB_LINK = re.compile(r"https?://[^\s\x00-\x1f]+", re.IGNORECASE)
_NEVER = datetime.fromtimestamp(0, UTC)


class Story(NamedTuple):
    confirmation: Confirmation
    topic: Json
    articles: list[Json]


def write_feed(stream: str, stories: Sequence[Story], dashboard_url: str, own_url: str | None) -> bytes:
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _add(feed, "id", _lasting_id(stream))
    _add(feed, "title", f"topicwire: {stream}")
    _add(feed, "updated", (stories[0].confirmation.time if stories else _NEVER).isoformat())
    _add(_add(feed, "author"), "name", "topicwire")
    _add(feed, "link", href=dashboard_url)
    if own_url:
        _add(feed, "link", rel="self", href=own_url)
    for story in stories:
        _add_entry(feed, stream, story, f"{dashboard_url}/topics/{story.topic['id']}")
    return bytes(tostring(feed, "utf-8", xml_declaration=True))


def _add_entry(feed: Element, stream: str, story: Story, page_url: str) -> None:
    """Its id and `updated` never change, or readers would show the story as unread again."""
    entry, topic = _add(feed, "entry"), story.topic
    _add(entry, "id", _lasting_id(f"{stream}/{story.confirmation.topic_id}"))
    _add(entry, "title", topic["headline"] or topic["label"])
    _add(entry, "published", topic["first_seen"])
    _add(entry, "updated", story.confirmation.time.isoformat())
    _add(entry, "link", href=next(filter(None, map(_link_of, story.articles)), page_url))
    _add(entry, "link", rel="related", href=page_url)
    for keyword in topic["keywords"]:
        _add(entry, "category", term=keyword)
    counts = f"Articles: {topic['document_count']:,}. Sources: {topic['source_count']:,}."
    _add(entry, "content", f"<p>{counts}</p><ul>{''.join(map(_list_item, story.articles))}</ul>", type="html")


def _list_item(article: Json) -> str:
    title, link = escape(plain_text(article["title"]) or "Untitled"), _link_of(article)
    name = f'<a href="{escape(link)}">{title}</a>' if link else title
    return f"<li>{name} ({escape(article['source'])})</li>" if article["source"] else f"<li>{name}</li>"


def _link_of(article: Json) -> str | None:
    return article["url"] if _WEB_LINK.fullmatch(article["url"] or "") else None


def _lasting_id(name: str) -> str:
    """It does not depend on the server's address, which may change."""
    return uuid5(NAMESPACE_URL, f"topicwire:{name}").urn


def _add(parent: Element, tag: str, text: str = "", **attributes: str) -> Element:
    child = SubElement(parent, tag, {name: _NOT_IN_XML.sub(" ", value) for name, value in attributes.items()})
    child.text = _NOT_IN_XML.sub(" ", text)
    return child
