"""The documents that came too late for the briefing of their own time, and so belong in the next."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from topicwire.archive.documents import late_digests, read_documents
from topicwire.archive.view import View
from topicwire.domain.search import FoundDocument
from topicwire.domain.stored_document import ListedDocument, StoredDocument
from topicwire.service.reading.search import found_document
from topicwire.service.reading.selection import matcher_for
from topicwire.store.streams import StreamRecord


@dataclass(slots=True)
class LateArrivals:
    """All by topic. With a query, `hits` counts the documents that match, and `matches` has the first."""

    documents: dict[str, list[ListedDocument]] = field(default_factory=dict)
    hits: Counter[str] = field(default_factory=Counter)
    matches: dict[str, FoundDocument] = field(default_factory=dict)

    def of(self, topic_id: str) -> list[ListedDocument]:
        return self.documents.get(topic_id, [])


def find_late_arrivals(
    view: View, stream: StreamRecord, since: datetime, until: datetime | None, q: str | None
) -> LateArrivals:
    """Those that arrived in a period with a time before it. What is older than the window is history, and not news."""
    late = LateArrivals()
    # No briefing can have ended before the stream began.
    if stream.last_arrival is None or not stream.created_at < since <= stream.last_arrival:
        return late
    earliest = since - timedelta(days=stream.settings.window_days)
    digests = late_digests(view, since, until or stream.last_arrival, earliest)
    for listed in read_documents(view, digests, ListedDocument):
        late.documents.setdefault(listed.current_topic_id or "", []).append(listed)
    if q:
        matcher = matcher_for(view, q, stream.settings.language)
        for document in filter(matcher.matches, read_documents(view, digests, StoredDocument)):
            late.hits[topic_id := document.current_topic_id or ""] += 1
            if topic_id not in late.matches:
                late.matches[topic_id] = found_document(document, matcher)
    return late
