"""A stream's analyses."""

import time
from collections.abc import Iterable, Iterator, Set
from typing import Any

import orjson
from pydantic import TypeAdapter

from topicwire.client.batches import Postable, send_in_batches
from topicwire.client.connection import Connection, segment
from topicwire.client.errors import ServiceError
from topicwire.domain.analysis import AnalysisSummary, DocumentMixture, InferredMixture, LinkWeighting, ScoredDocument
from topicwire.domain.job import Job
from topicwire.frames import Frame, plain

_JOB, _SUMMARY = TypeAdapter(Job), TypeAdapter(AnalysisSummary)
_MIXTURE, _LINK = TypeAdapter(DocumentMixture), TypeAdapter(ScoredDocument)
_INFERRED = TypeAdapter(InferredMixture)
_POLL_SECONDS = 0.5


class Analyses:
    """`Client.analyses`. Iterating over it gives their jobs, newest first."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def __iter__(self) -> Iterator[Job]:
        return map(_JOB.validate_python, self._connection.items("/analyses"))

    def start(self, **options: object) -> Job:
        """Takes the fields of `AnalysisOptions`, and a search as `q`. The job's id is the analysis's."""
        # Stop words often come as a set.
        body = {name: sorted(value) if isinstance(value, Set) else plain(value) for name, value in options.items()}
        job = self._connection.request("POST", "/analyses", is_repeatable=False, content=orjson.dumps(body))
        return _JOB.validate_python(job)

    def job(self, id: str) -> Job:
        return _JOB.validate_python(self._connection.request("GET", f"/jobs/{segment(id)}"))

    def cancel(self, id: str) -> Job:
        return _JOB.validate_python(self._connection.request("DELETE", f"/jobs/{segment(id)}"))

    def result(self, id: str, *, timeout: float | None = None) -> AnalysisSummary:
        """Wait for the job. Raises `ServiceError` if it did not succeed, and `TimeoutError` after `timeout` seconds."""
        began = time.monotonic()
        while not (analysis := self._connection.request("GET", _path(id)))["finished_at"]:
            if timeout is not None and time.monotonic() - began >= timeout:
                raise TimeoutError(f"analysis {id} is still {analysis['status']}")
            time.sleep(_POLL_SECONDS)
        return _summary(analysis)

    def mixtures(self, id: str, *, top: int = 5) -> Iterator[DocumentMixture]:
        return map(_MIXTURE.validate_python, self._connection.items(f"{_path(id)}/documents", top=top, limit=1000))

    def links(
        self, id: str, document_id: str, *, threshold: float | None = None, weighting: LinkWeighting = "plain"
    ) -> Iterator[ScoredDocument]:
        """The documents on the same story as this one, likeliest first."""
        query = {"document_id": document_id, "threshold": threshold, "weighting": weighting, "limit": 100}
        return map(_LINK.validate_python, self._connection.items(f"{_path(id)}/links", **query))

    def infer(
        self, id: str, documents: Frame | Iterable[Postable], *, top: int = 5
    ) -> list[InferredMixture | ServiceError]:
        """The main topics of documents that the analysis has not seen, in the order given. Nothing is stored."""
        return send_in_batches(self._connection, f"{_path(id)}/infer", documents, _INFERRED, {"top": top})

    def delete(self, id: str) -> None:
        self._connection.delete(_path(id))


def _path(id: str) -> str:
    return f"/analyses/{segment(id)}"


def _summary(analysis: dict[str, Any]) -> AnalysisSummary:
    if analysis["status"] != "succeeded":
        raise ServiceError(None, "no_result", analysis["error"] or f"analysis {analysis['id']} was cancelled")
    return _SUMMARY.validate_python(analysis)
