"""Reading what analyses found. Documents are shown as they are stored now, and erased ones are left out."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import asdict

import orjson

from topicwire.analysis.result import Analysis
from topicwire.domain.analysis import LinkWeighting
from topicwire.service.analyses.stored_result import restore_words
from topicwire.service.compute import compute
from topicwire.service.errors import NoResult
from topicwire.store.analyses import read_analysis
from topicwire.store.connection import Store
from topicwire.store.documents import read_document, read_headings
from topicwire.store.errors import NotFound, UnusableStore
from topicwire.store.layout import id_digest
from topicwire.store.pages import Json, Page
from topicwire.store.results import read_part, read_rare_words
from topicwire.text.headline import bare_headline, opening_sentence
from topicwire.text.markup import plain_text

_CACHE_BYTES = 64_000_000
_STRIDE = 100
_LONGEST_STRETCH = 4000


class Results:
    """Keeps the archives that were read last in memory, since a page of links takes a whole one."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._loaded: dict[tuple[str, str], tuple[Analysis, int]] = {}
        self._loading = asyncio.Lock()

    async def describe(self, stream: str, analysis_id: str) -> Json:
        """The job, and once it has succeeded its summary too."""
        job = await read_analysis(self._store, stream, analysis_id)
        if job.status != "succeeded":
            return asdict(job)
        rare_words = await read_rare_words(self._store, stream, analysis_id)
        packed = await read_part(self._store, stream, analysis_id, "summary")
        summary: Json = await compute(len(packed), orjson.loads, packed)
        for topic in summary["topics"]:
            restore_words(topic, rare_words)
            topic["typical_documents"] = await self._named(stream, topic["typical_documents"])
        return asdict(job) | summary

    async def mixtures(self, stream: str, analysis_id: str, start: int, limit: int, top: int) -> Page:
        analysis = await self._analysis(stream, analysis_id)

        def stretch(start: int, count: int) -> list[Json]:
            return list(map(asdict, analysis.mixtures(start, count, top=top)))

        return await self._page(stream, stretch, start, limit)

    async def links(
        self,
        stream: str,
        analysis_id: str,
        document_id: str,
        start: int,
        limit: int,
        threshold: float,
        by: LinkWeighting,
    ) -> Page:
        analysis = await self._analysis(stream, analysis_id)
        await read_document(self._store, stream, document_id)

        def stretch(start: int, count: int) -> list[Json]:
            links = analysis.links(id_digest(document_id), start + count, threshold=threshold, weighting=by)
            return list(map(asdict, links[start:]))

        try:
            return await self._page(stream, stretch, start, limit)
        except KeyError:
            raise NotFound(f"document {document_id!r} is not in analysis {analysis_id!r}") from None

    async def _page(self, stream: str, stretch: Callable[[int, int], list[Json]], start: int, limit: int) -> Page:
        """Reads on past erased documents, so that only the last page is short."""
        items: list[Json] = []
        count = limit + 1
        while rows := await asyncio.to_thread(stretch, start, count):
            items += await self._named(stream, [row | {"place": place} for place, row in enumerate(rows, start)])
            if len(items) > limit or len(rows) < count:
                break
            start, count = start + count, min(4 * count, _LONGEST_STRETCH)
        places = [item.pop("place") for item in items]
        return Page(items[:limit], str(places[limit]) if len(items) > limit else None)

    async def _named(self, stream: str, rows: Sequence[Json]) -> list[Json]:
        named: list[Json] = []
        for start in range(0, len(rows), _STRIDE):
            part = rows[start : start + _STRIDE]
            stored = await read_headings(self._store, stream, [row["id"] for row in part])
            named += [row | _heading(stored[row["id"]]) for row in part if row["id"] in stored]
        return named

    async def _analysis(self, stream: str, analysis_id: str) -> Analysis:
        job, key = await read_analysis(self._store, stream, analysis_id), (stream, analysis_id)
        if job.status != "succeeded":
            raise NoResult(f"analysis {analysis_id!r} has no result: its status is {job.status}")
        async with self._loading:
            self._loaded[key] = self._loaded.pop(key) if key in self._loaded else await self._load(*key)
            while len(self._loaded) > 1 and sum(size for _, size in self._loaded.values()) > _CACHE_BYTES:
                del self._loaded[next(iter(self._loaded))]
            return self._loaded[key][0]

    async def _load(self, stream: str, analysis_id: str) -> tuple[Analysis, int]:
        data = await read_part(self._store, stream, analysis_id, "archive")
        try:
            return await asyncio.to_thread(Analysis.from_bytes, data), len(data)
        except ValueError as error:
            raise UnusableStore(str(error)) from None


def _heading(stored: Json) -> Json:
    title = bare_headline(plain_text(stored["title"]), stored["source"])
    return {"id": stored["id"], "headline": title or opening_sentence(plain_text(stored.get("text", "")))}
