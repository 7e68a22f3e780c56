"""A `watch.matched` event holds no words. They are looked up when it is read, so an erasure has nothing to clean."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from topicwire.domain.event import Event
from topicwire.domain.stored_document import StoredDocument
from topicwire.domain.watch import Watch
from topicwire.search.conditions import condition_in
from topicwire.search.query import Or, parse_query
from topicwire.search.snippets import snippet_of
from topicwire.search.terms import language_of
from topicwire.store.documents import read_document
from topicwire.store.errors import NotFound
from topicwire.store.redis.connection import Store
from topicwire.store.watches import read_watches


async def add_snippets(store: Store, stream: str, events: Sequence[Event]) -> None:
    """Give each alert among the events its `snippet` and its `watch_name`."""
    by_document: dict[str, list[Event]] = {}
    for event in events:
        if event.type == "watch.matched":
            by_document.setdefault(event.data["document"]["id"], []).append(event)
    ids = {event.data["watch_id"] for alerts in by_document.values() for event in alerts}
    watches = {watch.id: watch for watch in await read_watches(store, stream, ids)}
    for document_id, alerts in by_document.items():
        document = None
        with suppress(NotFound):
            if "title" in alerts[0].data["document"]:  # An erased one has only its id.
                document = await read_document(store, stream, document_id)
        await asyncio.to_thread(_complete, alerts, watches, document)


def snippet_for(watch: Watch | None, document: StoredDocument) -> str:
    """The passage that matches. Once the watch is deleted, the document's opening."""
    language = language_of(document, "auto")
    condition = condition_in(language, parse_query(watch.query), {}) if watch else Or(())
    return snippet_of(document.title, document.text, language, condition).text


def _complete(alerts: list[Event], watches: dict[str, Watch], document: StoredDocument | None) -> None:
    for event in alerts:
        watch = watches.get(event.data["watch_id"])
        event.data.update(watch_name=watch and watch.name, snippet=snippet_for(watch, document) if document else "")
