"""Confirmed topics as an Atom document (RFC 4287)."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from uuid import NAMESPACE_URL, uuid5

from topicwire.domain.watch import Watch
from topicwire.reports.rendering import render
from topicwire.service.reading.confirmed_topics import Article, ConfirmedTopic

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_WEB_LINK = re.compile(r"https?://[^\s\x00-\x1f]+", re.IGNORECASE)
_NEVER = datetime.fromtimestamp(0, UTC)


def write_feed(
    stream: str, watch: Watch | None, topics: Sequence[ConfirmedTopic], dashboard_url: str, own_url: str | None
) -> bytes:
    feed = render(
        "feed.xml",
        stream=stream,
        watch=watch,
        topics=topics,
        updated=topics[0].confirmed_at if topics else _NEVER,
        dashboard_url=dashboard_url,
        own_url=own_url,
        link_of=_link_of,
        permanent_id=_permanent_id,
    )
    return _NOT_IN_XML.sub(" ", feed).encode()


def _link_of(article: Article) -> str | None:
    return article.url if _WEB_LINK.fullmatch(article.url or "") else None


def _permanent_id(name: str) -> str:
    """It does not depend on the server's address, which may change."""
    return uuid5(NAMESPACE_URL, f"topicwire:{name}").urn
