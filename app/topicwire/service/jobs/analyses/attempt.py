"""One attempt at an analysis, from the stream's documents to the end of its job."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from time import monotonic, sleep

from topicwire.analysis.pipeline import analyze_corpus
from topicwire.analysis.progress import Progress
from topicwire.analysis.reader import read_corpus
from topicwire.archive.archive import Archive
from topicwire.domain.analysis import AnalysisError, AnalysisOptions
from topicwire.domain.digests import id_digest
from topicwire.domain.document import Document
from topicwire.domain.job import Job
from topicwire.domain.stored_document import StoredDocument
from topicwire.service.jobs.analyses.stored_result import pack_result
from topicwire.service.reading.exports import export_lines
from topicwire.service.reading.selection import DocumentFilter
from topicwire.store import jobs
from topicwire.store.errors import Conflict, StoreFull, StoreUnavailable
from topicwire.store.results import Result, write_result
from topicwire.store.streams import StreamRecord, read_stream

_REPORT_SECONDS = 0.5
_READING = 0.15
_STORING_PAUSES = (1, 2, 4, 8, 16)


def attempt_analysis(
    runner: asyncio.Runner, archive: Archive, stream: str, job_id: str, number: int, memory_limit: int
) -> None:
    job = replace(runner.run(jobs.read_job(archive.store, stream, job_id)), attempts=number)
    _Attempt(runner, archive, runner.run(read_stream(archive.store, stream)), job).make(memory_limit)


@dataclass(slots=True)
class _Attempt:
    """Iterating over it gives the stream's documents, with digests as their ids."""

    runner: asyncio.Runner
    archive: Archive
    stream: StreamRecord
    job: Job
    reported_at: float = 0.0

    def make(self, memory_limit: int) -> None:
        try:
            self._keep(self._analyse(memory_limit))
            ending = jobs.ending(self.job.id, "succeeded")
        except (AnalysisError, StoreFull) as error:
            ending = jobs.ending(self.job.id, "failed", str(error))
        self._edit(ending)

    def __len__(self) -> int:
        return self.stream.document_count

    def __iter__(self) -> Iterator[Document]:
        run = self.runner.get_loop().run_until_complete
        query, count = self.job.parameters.get("q"), 0
        pages = run(export_lines(self.archive, self.stream, DocumentFilter(query)))
        while (page := run(anext(pages, None))) is not None:
            count += len(page)
            yield from (_with_digest_as_id(line.document) for line in page if line.document)
        if query and not count:
            raise AnalysisError("no document matches the query")

    def _analyse(self, memory_limit: int) -> Result:
        parameters = {name: value for name, value in self.job.parameters.items() if name != "q"}
        options, progress = AnalysisOptions.model_validate(parameters), Progress(self._report)
        corpus, warnings = read_corpus(self, options, progress.part(0, _READING), memory_limit)
        return pack_result(corpus, analyze_corpus(corpus, options, warnings, progress.part(_READING, 0.99)))

    def _keep(self, result: Result) -> None:
        """It may have taken hours, so it is worth waiting for Redis to come back or make room."""
        write = partial(write_result, self.archive.store, self.stream.name, self.job, result)
        for pause in _STORING_PAUSES:
            with suppress(StoreUnavailable, StoreFull):
                return self.runner.run(write())
            sleep(pause)
        return self.runner.run(write())

    def _report(self, share: float) -> None:
        if monotonic() - self.reported_at >= _REPORT_SECONDS:
            with suppress(StoreUnavailable, StoreFull):  # Redis may be well again by the end.
                self._edit(jobs.progress(self.job.id, round(share, 4)))
            self.reported_at = monotonic()

    def _edit(self, edit: jobs.JobEdit) -> None:
        job = self.runner.run(
            jobs.edit_job(self.archive.store, self.stream.name, edit._replace(attempt=self.job.attempts))
        )
        if job.attempts != self.job.attempts or job.status == "cancelled":
            raise Conflict("the job has been cancelled, or taken up by another worker")


def _with_digest_as_id(stored: StoredDocument) -> Document:
    return Document(
        id=id_digest(stored.id),
        title=stored.title,
        text=stored.text,
        published_at=stored.published_at,
        source=stored.source,
        url=stored.url,
        language=stored.language,
    )
