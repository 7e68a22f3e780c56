"""Search, in the database's index."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from typing import Any, TypeVar

from topicwire.archive.archive import Archive
from topicwire.archive.documents import read_documents
from topicwire.archive.index import Selection, find_documents, find_topic_ids, find_topics
from topicwire.archive.topics import read_family, read_topics
from topicwire.archive.view import View
from topicwire.domain.search import FoundDocument, FoundTopic, SearchOrder, SearchPage
from topicwire.domain.stored_document import StoredDocument
from topicwire.search.matcher import Matcher
from topicwire.search.query import And, Field, InvalidQuery, parse_query
from topicwire.search.snippets import snippet_of
from topicwire.search.terms import language_of
from topicwire.service.config import ServerConfig
from topicwire.service.errors import ArchiveUnavailable, NotFound, QueryTooSlow
from topicwire.service.process.indexing import Indexer
from topicwire.service.process.shares import Room, Turns
from topicwire.service.reading.leads import with_leads
from topicwire.service.reading.selection import DocumentFilter, matcher_for, selection_of
from topicwire.store.streams import StreamRecord

T = TypeVar("T")

MOST_SEARCHES = 8
_RESERVED_SEARCHES = 3
_MOST_WAITING = 64
_CATCH_UP_SECONDS = 2
_UNFINISHED = 0.99


@dataclass(frozen=True, slots=True)
class _Finder:
    """One search in one view. `progress` is the share of the stream that is indexed."""

    view: View
    matcher: Matcher
    wanted: DocumentFilter
    progress: float

    def documents(self, order: SearchOrder, offset: int, limit: int) -> SearchPage[FoundDocument]:
        positions, total = find_documents(self.view, self._selection(), order, offset, limit)
        items = [found_document(one, self.matcher) for one in read_documents(self.view, positions, StoredDocument)]
        return self._page(items, offset + limit, total)

    def topics(self, order: SearchOrder, offset: int, limit: int) -> SearchPage[FoundTopic]:
        rows, total = find_topics(self.view, self._selection(), order, offset, limit)
        return self._page(found_topics(self.view, dict(rows)), offset + limit, total)

    def topic_ids(self) -> set[str]:
        if self.progress < 1:
            raise ArchiveUnavailable(f"only about {self.progress:.0%} of the stream is indexed so far: try again soon")
        return find_topic_ids(self.view, self._selection())

    def best_in(self, topic_ids: Iterable[str]) -> dict[str, FoundDocument]:
        best, matcher = {}, self.matcher
        for topic_id in topic_ids:
            with suppress(NotFound):
                families = {**matcher.families, (field := Field("topic", topic_id)): read_family(self.view, topic_id)}
                within = Matcher(And((matcher.query, field)), families, matcher.language_setting)
                positions, _ = find_documents(self.view, replace(self, matcher=within)._selection(), "relevance", 0, 1)
                for document in read_documents(self.view, positions, StoredDocument):
                    best[topic_id] = found_document(document, matcher)
        return best

    def _selection(self) -> Selection:
        return selection_of(self.view, self.matcher, self.wanted)

    def _page(self, items: list[T], end: int, total: int) -> SearchPage[T]:
        return SearchPage(items, str(end) if end < total else None, total, self.progress)


class Search:
    """A search first lets the index catch up. If that takes long, it goes ahead with what is there."""

    def __init__(self, archive: Archive, indexer: Indexer, config: ServerConfig) -> None:
        self._archive, self._indexer = archive, indexer
        self._seconds = config.search_timeout_seconds
        self._threads = ThreadPoolExecutor(MOST_SEARCHES + _RESERVED_SEARCHES, "search")
        self._turns = Turns(MOST_SEARCHES, _RESERVED_SEARCHES)
        self._room = Room(_MOST_WAITING, "searches")

    async def documents(
        self, stream: str, wanted: DocumentFilter, order: SearchOrder = "relevance", offset: int = 0, limit: int = 20
    ) -> SearchPage[FoundDocument]:
        return await self._find(stream, wanted, lambda finder: finder.documents(order, offset, limit))

    async def topics(
        self, stream: str, wanted: DocumentFilter, order: SearchOrder = "relevance", offset: int = 0, limit: int = 20
    ) -> SearchPage[FoundTopic]:
        return await self._find(stream, wanted, lambda finder: finder.topics(order, offset, limit))

    async def topic_ids(self, stream: str, q: str) -> set[str]:
        """Of all topics that have a matching document. A set cannot tell that it lacks some, so this waits longer."""
        return await self._find(stream, DocumentFilter(q), _Finder.topic_ids, self._seconds)

    async def best_in_topics(
        self, stream: str, wanted: DocumentFilter, topic_ids: list[str]
    ) -> dict[str, FoundDocument]:
        """The most relevant document of each topic that has any, in the order given."""
        return await self._find(stream, wanted, lambda finder: finder.best_in(topic_ids))

    async def counts(self, stream: str, filters: Sequence[DocumentFilter]) -> tuple[list[int], float]:
        """How many documents each would find, and the share that is indexed. All have the time of one search."""
        record = await self._archive.record(stream)

        def count(view: View, wanted: DocumentFilter) -> int:
            matcher = matcher_for(view, wanted.q or "", record.settings, wanted.within)
            selection = selection_of(view, matcher, wanted.in_zone(record.settings.zone))
            return find_documents(view, selection, "recent", 0, 0)[1]

        return await self.read(record, [], lambda view, share: ([count(view, wanted) for wanted in filters], share))

    async def read(
        self, stream: StreamRecord, queries: Sequence[str], run: Callable[[View, float], T], more_seconds: float = 0
    ) -> T:
        """Any reading of the index, within the limits of one search. `run` also gets the share that is indexed."""
        for number, q in enumerate(queries, 1):
            try:
                parse_query(q)  # A bad one need not wait for the index.
            except InvalidQuery as error:
                raise InvalidQuery(f"number {number} {error}" if len(queries) > 1 else error) from None
        left = await self._indexer.catch_up(stream, _CATCH_UP_SECONDS + more_seconds)
        progress = max(0, min(round(1 - left / max(stream.document_count, 1), 2), _UNFINISHED)) if left else 1
        with self._room.holding(1):
            async with self._turns.turn():
                try:
                    return await self._archive.read_in(
                        self._threads, self._seconds, stream, lambda view: run(view, progress)
                    )
                except TimeoutError:
                    raise QueryTooSlow(f"was stopped after {self._seconds:g} seconds: use rarer words") from None

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def _find(
        self, stream: str, wanted: DocumentFilter, find: Callable[[_Finder], T], more_seconds: float = 0
    ) -> T:
        record = await self._archive.record(stream)

        def run(view: View, progress: float) -> T:
            matcher = matcher_for(view, wanted.q or "", record.settings, wanted.within)
            return find(_Finder(view, matcher, wanted.in_zone(record.settings.zone), progress))

        return await self.read(record, [wanted.q] if wanted.q else [], run, more_seconds)


def found_document(document: StoredDocument, matcher: Matcher) -> FoundDocument:
    language = language_of(document, matcher.language_setting)
    snippet = snippet_of(document.title, document.text, language, matcher.condition(language))
    own: dict[str, Any] = fields_of(document, FoundDocument) | {"is_about": matcher.matches(document, "about")}
    return FoundDocument(**own, snippet=snippet.text, highlights=snippet.highlights)


def found_topics(view: View, matches: Mapping[str, int]) -> list[FoundTopic]:
    """From their counts of matches, by id."""
    topics = [FoundTopic(**fields_of(one, type(one)), matches=matches[one.id]) for one in read_topics(view, matches)]
    return with_leads(view, topics)


def fields_of(value: object, kind: Any) -> dict[str, Any]:
    """Those fields of a dataclass that the value has."""
    return {field.name: getattr(value, field.name) for field in fields(kind) if hasattr(value, field.name)}
