"""Confirmed topics as an Atom document (RFC 4287)."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from html import escape
from uuid import NAMESPACE_URL, uuid5
from xml.etree.ElementTree import Element, SubElement, tostring

from topicwire.domain.storyline import Storyline
from topicwire.domain.watch import Watch
from topicwire.service.reading.confirmed_topics import Article, ConfirmedTopic

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_WEB_LINK = re.compile(r"https?://[^\s\x00-\x1f]+", re.IGNORECASE)
_STORYLINE_SCHEME = "urn:topicwire:storyline"
_NEVER = datetime.fromtimestamp(0, UTC)


def write_feed(
    stream: str, watch: Watch | None, topics: Sequence[ConfirmedTopic], dashboard_url: str, own_url: str | None
) -> bytes:
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _add(feed, "id", _permanent_id(f"{stream}/watches/{watch.id}" if watch else stream))
    _add(feed, "title", f"topicwire: {watch.name if watch else stream}")
    _add(feed, "updated", (topics[0].confirmed_at if topics else _NEVER).isoformat())
    _add(_add(feed, "author"), "name", "topicwire")
    _add(feed, "link", href=dashboard_url)
    if own_url:
        _add(feed, "link", rel="self", href=own_url)
    for confirmed in topics:
        _add_entry(feed, stream, confirmed, f"{dashboard_url}/topics/{confirmed.topic.id}", watch)
    return bytes(tostring(feed, "utf-8", xml_declaration=True))


def _add_entry(feed: Element, stream: str, confirmed: ConfirmedTopic, page_url: str, watch: Watch | None) -> None:
    """Its id and `updated` never change, or readers would show the story as unread again."""
    entry, topic = _add(feed, "entry"), confirmed.topic
    _add(entry, "id", _permanent_id(f"{stream}/{confirmed.announced_id}"))
    _add(entry, "title", (watch and confirmed.articles[0].title) or topic.headline or topic.label)
    _add(entry, "published", (confirmed.confirmed_at if watch else topic.first_seen).isoformat().replace("+00:00", "Z"))
    _add(entry, "updated", confirmed.confirmed_at.isoformat())
    _add(entry, "link", href=next(filter(None, map(_link_of, confirmed.articles)), page_url))
    _add(entry, "link", rel="related", href=page_url)
    for keyword in topic.keywords:
        _add(entry, "category", term=keyword)
    _add(entry, "category", scheme=_STORYLINE_SCHEME, term=topic.storyline_id)
    counts = f"Articles: {topic.document_count:,}. Sources: {topic.source_count:,}."
    quote = f"<blockquote>{escape(confirmed.snippet)}</blockquote>" if confirmed.snippet else ""
    articles = "".join(map(_list_item, confirmed.articles))
    _add(entry, "content", f"{quote}{_follow_up(confirmed.follows)}<p>{counts}</p><ul>{articles}</ul>", type="html")


def _follow_up(storyline: Storyline | None) -> str:
    if not storyline:
        return ""
    name = f": {escape(storyline.headline)}" if storyline.headline else "."
    return f"<p>Follows up a storyline that began on {storyline.first_seen:%Y-%m-%d}{name}</p>"


def _list_item(article: Article) -> str:
    title, link = escape(article.title or "Untitled"), _link_of(article)
    name = f'<a href="{escape(link)}">{title}</a>' if link else title
    return f"<li>{name} ({escape(article.source)})</li>" if article.source else f"<li>{name}</li>"


def _link_of(article: Article) -> str | None:
    return article.url if _WEB_LINK.fullmatch(article.url or "") else None


def _permanent_id(name: str) -> str:
    """It does not depend on the server's address, which may change."""
    return uuid5(NAMESPACE_URL, f"topicwire:{name}").urn


def _add(parent: Element, tag: str, text: str = "", **attributes: str) -> Element:
    child = SubElement(parent, tag, {name: _NOT_IN_XML.sub(" ", value) for name, value in attributes.items()})
    child.text = _NOT_IN_XML.sub(" ", text)
    return child
