"""Every alert that a watch has raised, as the documents that matched."""

from dataclasses import replace
from typing import NamedTuple

from topicwire.archive.alerts import count_alerts, latest_alerts
from topicwire.archive.documents import read_documents
from topicwire.archive.view import View
from topicwire.domain.search import FoundDocument
from topicwire.domain.settings import StreamSettings
from topicwire.domain.stored_document import StoredDocument
from topicwire.domain.watch import Watch
from topicwire.search.matcher import Matcher
from topicwire.service.reading.search import found_document
from topicwire.service.reading.selection import matcher_for


class Alerts(NamedTuple):
    items: list[FoundDocument]
    total: int


def read_alerts(view: View, watch: Watch, settings: StreamSettings, offset: int, limit: int) -> Alerts:
    """Newest first. The marks are those of the query that the watch has now."""
    matcher = matcher_for(view, watch.query, settings)
    digests = [digest for _, digest in latest_alerts(view, watch.id, limit, offset)]
    items = [_marked(one, matcher) for one in read_documents(view, digests, StoredDocument)]
    return Alerts(items, count_alerts(view, watch.id))


def _marked(document: StoredDocument, matcher: Matcher) -> FoundDocument:
    """Where only the title matches, that is the snippet."""
    found = found_document(document, matcher)
    if found.highlights or not (title := found_document(replace(document, text=document.title), matcher)).highlights:
        return found
    return replace(found, snippet=title.snippet, highlights=title.highlights)
