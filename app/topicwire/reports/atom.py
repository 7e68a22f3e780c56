"""Stories as an Atom document (RFC 4287)."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple
from uuid import NAMESPACE_URL, uuid5
from zoneinfo import ZoneInfo

from topicwire.reports.rendering import fit_for_xml, render
from topicwire.service.reading.entries import Entry

_NEVER = datetime.fromtimestamp(0, UTC)


class FeedHead(NamedTuple):
    """`identity` is whatever tells this feed from all others."""

    stream: str
    title: str
    identity: str
    zone: ZoneInfo
    dashboard_url: str
    own_url: str | None


def write_feed(head: FeedHead, entries: Sequence[Entry]) -> bytes:
    updated = max((entry.updated_at for entry in entries), default=_NEVER)
    return fit_for_xml(
        render("feed.xml", head=head, entries=entries, updated=updated, permanent_id=_permanent_id)
    ).encode()


def _permanent_id(name: str) -> str:
    """It does not depend on the server's address, which may change."""
    return uuid5(NAMESPACE_URL, f"topicwire:{name}").urn
