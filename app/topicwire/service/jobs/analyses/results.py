"""Reading what analyses found. Documents are shown as they are stored now, and erased ones are left out."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

from topicwire.analysis.findings import load_findings
from topicwire.analysis.result import Analysis
from topicwire.archive.archive import Archive
from topicwire.archive.documents import read_document, read_headings
from topicwire.archive.view import View, batches
from topicwire.domain.analysis import AnalysisSummary, DocumentMixture, InferredMixture, LinkWeighting, ScoredDocument
from topicwire.domain.digests import id_digest
from topicwire.domain.document import Document
from topicwire.domain.job import Job
from topicwire.domain.page import Page
from topicwire.service.errors import NoResult
from topicwire.service.jobs.analyses.rare_words import read_rare_words
from topicwire.service.jobs.analyses.stored_model import StoredModel
from topicwire.service.jobs.analyses.stored_result import unpack_summary
from topicwire.service.process.compute import compute
from topicwire.store.analyses import read_analysis
from topicwire.store.errors import NotFound, UnusableStore
from topicwire.store.redis.pages import PAGE_BYTES
from topicwire.store.results import read_part
from topicwire.text.headline import bare_headline, opening_sentence
from topicwire.text.markup import plain_text

_CACHE_BYTES = 64_000_000
_MOST_ROWS_A_READ = 4000
_HEADLINES_AT_ONCE = 128

Row = TypeVar("Row", DocumentMixture, ScoredDocument)


class _Loaded(NamedTuple):
    analysis: Analysis
    model: StoredModel | None
    size: int


class Results:
    """Keeps the archives that were read last in memory, since each page of links needs a whole archive."""

    def __init__(self, archive: Archive) -> None:
        self._archive, self._store = archive, archive.store
        self._loaded: dict[tuple[str, str], _Loaded] = {}
        self._loading = asyncio.Lock()

    async def describe(self, stream: str, analysis_id: str) -> tuple[Job, AnalysisSummary | None]:
        """The job, and its summary once it has succeeded."""
        job = await read_analysis(self._store, stream, analysis_id)
        if job.status != "succeeded":
            return job, None
        rare_words = await read_rare_words(self._archive, stream, analysis_id)
        packed = await read_part(self._store, stream, analysis_id, "summary")
        summary = await compute(len(packed), unpack_summary, packed, rare_words)
        topics = []
        for topic in summary.topics:
            typical = [row async for _, row in self._with_headlines(stream, topic.typical_documents)]
            topics.append(replace(topic, typical_documents=typical))
        return job, replace(summary, topics=topics)

    async def mixtures(self, stream: str, analysis_id: str, start: int, limit: int, top: int) -> Page[DocumentMixture]:
        analysis = (await self._result(stream, analysis_id)).analysis
        return await self._page(stream, partial(analysis.mixtures, top=top), start, limit)

    async def links(
        self,
        stream: str,
        analysis_id: str,
        document_id: str,
        start: int,
        limit: int,
        threshold: float,
        by: LinkWeighting,
    ) -> Page[ScoredDocument]:
        analysis = (await self._result(stream, analysis_id)).analysis
        await self._archive.read(stream, read_document, document_id)

        def read(start: int, count: int) -> list[ScoredDocument]:
            return analysis.links(id_digest(document_id), start + count, threshold=threshold, weighting=by)[start:]

        try:
            return await self._page(stream, read, start, limit)
        except KeyError:
            raise NotFound(f"document {document_id!r} is not in analysis {analysis_id!r}") from None

    async def infer(
        self, stream: str, analysis_id: str, documents: Sequence[Document], top: int
    ) -> list[InferredMixture]:
        if (model := (await self._result(stream, analysis_id)).model) is None:
            raise NoResult(f"analysis {analysis_id!r} was made by topicwire 0.1.0, which kept no model: run it again")
        return await model.infer(documents, top)

    async def _page(self, stream: str, read: Callable[[int, int], Sequence[Row]], start: int, limit: int) -> Page[Row]:
        """`read` gives a number of rows from a start. Rows of erased documents do not count towards `limit`."""
        items: list[Row] = []
        count, size = limit + 1, 0
        while rows := await asyncio.to_thread(read, start, count):
            async for index, row in self._with_headlines(stream, rows):
                if len(items) == limit or size >= PAGE_BYTES:
                    return Page(items, str(start + index))
                items.append(row)
                size += len(row.id) + len(row.headline)
            if len(rows) < count:
                break
            start, count = start + count, min(4 * count, _MOST_ROWS_A_READ)
        return Page(items, None)

    async def _with_headlines(self, stream: str, rows: Sequence[Row]) -> AsyncIterator[tuple[int, Row]]:
        """The rows whose documents are still stored, each with its index. A row's digest becomes the document's id."""
        indexes = {row.id: index for index, row in enumerate(rows)}
        for digests in batches(indexes, _HEADLINES_AT_ONCE):
            for id, headline in await self._archive.read(stream, _headlines, digests):
                index = indexes[id_digest(id)]
                yield index, replace(rows[index], id=id, headline=headline)

    async def _result(self, stream: str, analysis_id: str) -> _Loaded:
        job, key = await read_analysis(self._store, stream, analysis_id), (stream, analysis_id)
        if job.status != "succeeded":
            raise NoResult(f"analysis {analysis_id!r} has no result: its status is {job.status}")
        async with self._loading:
            self._loaded[key] = self._loaded.pop(key) if key in self._loaded else await self._load(*key)
            while len(self._loaded) > 1 and sum(loaded.size for loaded in self._loaded.values()) > _CACHE_BYTES:
                del self._loaded[next(iter(self._loaded))]
            return self._loaded[key]

    async def _load(self, stream: str, analysis_id: str) -> _Loaded:
        data = await read_part(self._store, stream, analysis_id, "archive")
        try:
            findings = await asyncio.to_thread(load_findings, data)
        except ValueError as error:
            raise UnusableStore(str(error)) from None
        if findings.model is None:
            return _Loaded(Analysis(findings), None, len(data))
        # In use, a model is a dense table of four bytes a cell.
        size = len(data) + 4 * findings.summary.vocabulary * len(findings.model.alphas)
        return _Loaded(Analysis(findings), StoredModel(self._archive, stream, analysis_id, findings.model), size)


def _headlines(view: View, digests: Sequence[str]) -> list[tuple[str, str]]:
    return [
        (one.id, bare_headline(plain_text(one.title), one.source) or opening_sentence(plain_text(one.text)))
        for one in read_headings(view, digests)
    ]
