"""Search. The archive says which documents match, and all that is shown of them comes from Redis."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import fields
from time import monotonic
from typing import Any, NamedTuple, TypeVar

from topicwire.archive.archive import Archive, IndexedStream, Selection
from topicwire.archive.dialects.dialect import PATIENCE_SECONDS
from topicwire.archive.errors import ArchiveUnavailable, QueryTooSlow
from topicwire.domain.search import FoundDocument, FoundTopic, SearchOrder, SearchPage
from topicwire.domain.stored_document import StoredDocument
from topicwire.search.conditions import condition_in_all
from topicwire.search.matcher import Matcher
from topicwire.search.query import And, Field
from topicwire.search.snippets import snippet_of
from topicwire.search.terms import language_of
from topicwire.service.config import ServerConfig
from topicwire.service.errors import NotFound
from topicwire.service.process.indexing import Indexer
from topicwire.service.process.shares import Room, Turns
from topicwire.service.reading.leads import with_leads
from topicwire.service.reading.selection import DocumentFilter, matcher_for
from topicwire.service.shelf import ShelfLink, open_database
from topicwire.store.documents import read_placed
from topicwire.store.redis.connection import Store
from topicwire.store.streams import read_stream
from topicwire.store.topics import read_family, read_topic
from topicwire.text.language import DEFAULT_LANGUAGE

T = TypeVar("T")

MOST_SEARCHES = 8
# With the indexer's four, these fill the database's pool of 15 connections.
_RESERVED_SEARCHES = 3
_MOST_WAITING = 64
_CATCH_UP_SECONDS = 2
_UNFINISHED = 0.99


class _Plan(NamedTuple):
    """A search of one stream, as the archive had it when the search began."""

    stream: IndexedStream
    matcher: Matcher
    wanted: DocumentFilter
    progress: float

    def selection(self) -> Selection:
        languages = self.stream.languages.copy()
        languages[DEFAULT_LANGUAGE] += 0  # An empty stream has none.
        since, until = (at.timestamp() if at else None for at in (self.wanted.since, self.wanted.until))
        condition = condition_in_all(languages, self.matcher.query, self.matcher.families)
        return Selection(self.stream.id, condition, since, until)

    def page(self, items: list[T], offset: int, limit: int, total: int, dropped: int) -> SearchPage[T]:
        return SearchPage(
            items, str(offset + limit) if offset + limit < total else None, total - dropped, self.progress
        )


class Search:
    """A search first lets the archive catch up. If that takes long, it goes ahead, and checks each result in Redis."""

    def __init__(self, store: Store, link: ShelfLink, config: ServerConfig) -> None:
        self._store = store
        self._seconds = config.search_timeout_seconds
        self.archive = Archive(open_database(config.database_url, config.data_dir))
        self._threads = ThreadPoolExecutor(MOST_SEARCHES + _RESERVED_SEARCHES, "search")
        self._turns = Turns(MOST_SEARCHES, _RESERVED_SEARCHES)
        self._room = Room(_MOST_WAITING, "searches")
        self.indexer = Indexer(store, self.archive, link, config)

    async def documents(
        self, stream: str, wanted: DocumentFilter, order: SearchOrder = "relevance", offset: int = 0, limit: int = 20
    ) -> SearchPage[FoundDocument]:
        plan = await self._plan(stream, wanted)
        digests, total = await self._ask(self.archive.find_documents, plan, order, offset, limit)
        items = await self._found(plan, digests)
        return plan.page(items, offset, limit, total, dropped=len(digests) - len(items))

    async def topics(
        self, stream: str, wanted: DocumentFilter, order: SearchOrder = "relevance", offset: int = 0, limit: int = 20
    ) -> SearchPage[FoundTopic]:
        plan = await self._plan(stream, wanted)
        rows, total = await self._ask(self.archive.find_topics, plan, order, offset, limit)
        items = []
        for topic_id, matches in rows:
            with suppress(NotFound):
                if plan.progress == 1 or await self._still_matches(plan, topic_id):
                    topic = await read_topic(self._store, stream, topic_id)
                    items.append(FoundTopic(**_fields_of(topic, type(topic)), matches=matches))
        items = await with_leads(self._store, stream, items)
        return plan.page(items, offset, limit, total, dropped=len(rows) - len(items))

    async def topic_ids(self, stream: str, q: str) -> set[str]:
        """Of all topics that have a matching document. A set cannot tell that it lacks some, so this waits longer."""
        plan = await self._plan(stream, DocumentFilter(q), self._seconds)
        if plan.progress < 1:
            raise ArchiveUnavailable(f"only about {plan.progress:.0%} of the stream is indexed so far: try again soon")
        rows, _ = await self._ask(self.archive.find_topics, plan, "recent", 0, plan.stream.languages.total())
        return {row.topic_id for row in rows}

    async def best_in_topics(
        self, stream: str, wanted: DocumentFilter, topic_ids: list[str]
    ) -> dict[str, FoundDocument]:
        """The most relevant document of each topic that has any, in the order given."""
        plan, best = await self._plan(stream, wanted), {}
        for topic_id in topic_ids:
            with suppress(NotFound):
                for document in await self._found_in(plan, topic_id, "relevance", 1):
                    best[topic_id] = document
        return best

    def close(self) -> None:
        self.indexer.close()
        self._threads.shutdown(wait=False, cancel_futures=True)
        self.archive.close()

    async def _plan(self, stream: str, wanted: DocumentFilter, more_seconds: float = 0) -> _Plan:
        catch_up_seconds = _CATCH_UP_SECONDS + more_seconds
        record = await read_stream(self._store, stream)
        matcher = await matcher_for(self._store, record, wanted.q or "")
        try:
            async with asyncio.timeout(catch_up_seconds + PATIENCE_SECONDS + self._seconds):
                indexed, is_complete = await self.indexer.catch_up(stream, catch_up_seconds)
        except TimeoutError:
            raise ArchiveUnavailable("the archive does not answer") from None
        share = min(round(indexed.languages.total() / max(record.document_count, 1), 2), _UNFINISHED)
        return _Plan(indexed, matcher, wanted.in_zone(record.settings.zone), 1 if is_complete else share)

    async def _ask(self, find: Callable[..., T], plan: _Plan, order: SearchOrder, offset: int, limit: int) -> T:
        def run() -> T:
            try:
                return find(plan.selection(), order, offset, limit, monotonic() + self._seconds)
            except TimeoutError:
                raise QueryTooSlow(f"was stopped after {self._seconds:g} seconds: use rarer words") from None

        try:
            with self._room.holding(1):
                async with self._turns.turn(), asyncio.timeout(2 * self._seconds + PATIENCE_SECONDS):
                    return await asyncio.get_running_loop().run_in_executor(self._threads, run)
        except TimeoutError:
            raise ArchiveUnavailable("the archive does not answer") from None

    async def _found(self, plan: _Plan, digests: list[str]) -> list[FoundDocument]:
        def describe(documents: list[StoredDocument]) -> list[FoundDocument]:
            still_matching = (one for one in documents if plan.progress == 1 or plan.matcher.matches(one))
            return [found_document(document, plan.matcher) for document in still_matching]

        found: list[FoundDocument] = []
        async for part in read_placed(self._store, plan.stream.name, digests):
            found += await asyncio.to_thread(describe, [placed.document for placed in part.values() if placed])
        return found

    async def _still_matches(self, plan: _Plan, topic_id: str) -> bool:
        """An archive that is behind may have found the topic by words that have been erased since."""
        return bool(await self._found_in(plan, topic_id, "recent", 3))

    async def _found_in(self, plan: _Plan, topic_id: str, order: SearchOrder, limit: int) -> list[FoundDocument]:
        field = Field("topic", topic_id)
        families = {**plan.matcher.families, field: await read_family(self._store, plan.stream.name, topic_id)}
        query = And((plan.matcher.query, field))
        within = plan._replace(matcher=Matcher(query, families, plan.matcher.language_setting))
        digests, _ = await self._ask(self.archive.find_documents, within, order, 0, limit)
        return await self._found(plan, digests)


def found_document(document: StoredDocument, matcher: Matcher) -> FoundDocument:
    language = language_of(document, matcher.language_setting)
    snippet = snippet_of(document.title, document.text, language, matcher.condition(language))
    return FoundDocument(**_fields_of(document, FoundDocument), snippet=snippet.text, highlights=snippet.highlights)


def _fields_of(value: object, kind: Any) -> dict[str, Any]:
    """Those fields of a dataclass that the value has."""
    return {field.name: getattr(value, field.name) for field in fields(kind) if hasattr(value, field.name)}
