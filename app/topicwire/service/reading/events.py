"""Events with their words. The log holds none, so that an erasure has nothing to clean there.

The words of a new event are still in the outbox, so announcements go on while the database is away.
"""

import asyncio
from collections.abc import Mapping, Sequence

import orjson

from topicwire.archive.archive import Archive
from topicwire.archive.changeset import Changeset
from topicwire.archive.documents import document_rows, read_fields
from topicwire.archive.topics import read_quotes, read_survivors, read_topics
from topicwire.archive.view import View, batches
from topicwire.domain.digests import erased_id, id_digest
from topicwire.domain.event import ANY_EVENT, Event, EventFilter, EventPage
from topicwire.domain.watch import Watch
from topicwire.search.conditions import condition_in
from topicwire.search.query import Or, parse_query
from topicwire.search.snippets import snippet_of
from topicwire.service.process.compute import compute
from topicwire.store.events import CAPTION_FIELDS, Logged, read_events
from topicwire.store.outbox import read_changesets
from topicwire.store.redis.pages import PAGE_BYTES, Json
from topicwire.store.watches import read_watches
from topicwire.text.language import DEFAULT_LANGUAGE

# A document's fields can have megabytes.
_AT_ONCE = 100


async def read_page(
    archive: Archive, stream: str, after: str | None, limit: int, wanted: EventFilter = ANY_EVENT
) -> EventPage:
    """See `read_events`."""
    page, events, size = await read_events(archive.store, stream, after, limit, wanted), list[Event](), 0
    for part in batches(page.items, _AT_ONCE):
        for event, its_size in await _completed(archive, stream, part):
            if size >= PAGE_BYTES:
                return EventPage(events, events[-1].id, reaches_end=False)
            events.append(event)
            size += its_size
    return EventPage(events, page.next, page.reaches_end)


async def with_words(archive: Archive, logged: Logged) -> Event:
    ((event, _),) = await _completed(archive, logged.event.stream, [logged])
    return event


async def all_with_words(archive: Archive, stream: str, logged: Sequence[Logged]) -> list[Event]:
    return [event for part in batches(logged, _AT_ONCE) for event, _ in await _completed(archive, stream, part)]


def snippet_for(watch: Watch | None, title: str, text: str, language: str | None) -> str:
    """The passage that matches. Once the watch is deleted, the document's opening."""
    language = language or DEFAULT_LANGUAGE
    condition = condition_in(language, parse_query(watch.query), {}) if watch else Or(())
    return snippet_of(title, text, language, condition).text


async def _completed(archive: Archive, stream: str, logged: Sequence[Logged]) -> list[tuple[Event, int]]:
    words = _Words([one.event for one in logged])
    if words.are_lacking:
        record = await archive.record(stream)
        if not record.is_stored:
            async for packed in read_changesets(archive.store, stream, (one.commit for one in logged)):
                await compute(len(packed) // 8, words.take_from_outbox, packed)
        if words.are_lacking:
            await archive.read(record, words.take_from_database)
    if watch_ids := {one.event.data["watch_id"] for one in logged if one.event.type == "watch.matched"}:
        watches = {watch.id: watch for watch in await read_watches(archive.store, stream, watch_ids)}
        return await asyncio.to_thread(words.complete, watches)
    return words.complete({})


class _Words:
    """What some events need. A value is None until it is found."""

    def __init__(self, events: list[Event]) -> None:
        self._events = events
        self._fields: dict[str, str | bytes | None] = {
            one.data["document"]: None for one in events if "document" in one.data
        }
        self._texts: dict[str, str | None] = {
            one.data["document"]: None for one in events if one.type == "watch.matched"
        }
        self._ids: dict[str, str | None] = {
            digest: None for one in events for digest in one.data.get("document_ids", ())
        }
        self._captions: dict[str, Json | None] = {_caption_key(one): None for one in events if "label" in one.data}

    @property
    def are_lacking(self) -> bool:
        return any(None in part.values() for part in (self._fields, self._ids, self._captions))

    def take_from_outbox(self, packed: bytes) -> None:
        changes = Changeset.unpack(packed)
        for digest in _lacking(self._fields) & changes.contents.keys():
            self._fields[digest] = changes.contents[digest].fields
            if digest in self._texts:
                self._texts[digest] = changes.contents[digest].text
        self._ids |= {digest: id for id, _ in changes.moves if (digest := id_digest(id)) in self._ids}
        for key in _lacking(self._captions):
            topic_id, _, kind = key.partition("/")
            if quote := changes.quotes.get(key):
                self._captions[key] = orjson.loads(quote)
            elif kind == "watch.matched" and (topic := changes.topics.get(topic_id)) and not topic.merged_into:
                self._captions[key] = orjson.loads(topic.summary)

    def take_from_database(self, view: View) -> None:
        for row in document_rows(view, list(_lacking(self._texts))):
            self._fields[row.digest], self._texts[row.digest] = row.fields, row.text.decode()
        self._fields |= read_fields(view, _lacking(self._fields))
        for row in document_rows(view, list(_lacking(self._ids)), with_text=False):
            self._ids[row.digest] = orjson.loads(row.answer)["id"]
        parts = [key.partition("/") for key in _lacking(self._captions)]
        quotes = read_quotes(view, {topic_id for topic_id, _, _ in parts}, {name for _, _, name in parts})
        self._captions |= {key: orjson.loads(quotes[key]) for key in _lacking(self._captions) & quotes.keys()}
        # The topic's present words stand in for an alert's, and for those that an erasure has taken.
        survivors = read_survivors(view, {key.partition("/")[0] for key in _lacking(self._captions)})
        topics = {topic.id: topic for topic in read_topics(view, set(survivors.values()))}
        for key in _lacking(self._captions):
            if topic := topics.get(survivors.get(key.partition("/")[0], "")):
                self._captions[key] = {"label": topic.label, "headline": topic.headline}

    def complete(self, watches: dict[str, Watch]) -> list[tuple[Event, int]]:
        """Each event, and its size."""
        return [
            (
                Event(event.id, event.type, event.timestamp, event.stream, self._data(event, watches)),
                len(self._fields.get(event.data.get("document", "")) or ""),
            )
            for event in self._events
        ]

    def _data(self, event: Event, watches: dict[str, Watch]) -> Json:
        data = dict(event.data)
        if "label" in data and (caption := self._captions[_caption_key(event)]):
            for name in CAPTION_FIELDS:
                if name in data and name in caption:
                    data[name] = caption[name]
        if "document_ids" in data:
            data["document_ids"] = [self._ids[digest] or erased_id(digest) for digest in data["document_ids"]]
        if digest := data.get("document"):
            data["document"] = orjson.loads(fields) if (fields := self._fields[digest]) else {"id": erased_id(digest)}
        if event.type == "watch.matched":
            watch, document, text = watches.get(data["watch_id"]), data["document"], self._texts[event.data["document"]]
            snippet = (
                "" if text is None else snippet_for(watch, document["title"], text, document.get("detected_language"))
            )
            data.update(watch_name=watch and watch.name, snippet=snippet, is_about=data.get("is_about"))
        return data


def _caption_key(event: Event) -> str:
    return f"{event.data['topic_id']}/{event.type}"


def _lacking(found: Mapping[str, object]) -> set[str]:
    return {key for key, value in found.items() if value is None}
