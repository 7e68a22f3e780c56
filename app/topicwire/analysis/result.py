"""A finished analysis."""

from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from topicwire.analysis.corpus import rounded
from topicwire.analysis.findings import Findings, load_findings, save_findings
from topicwire.analysis.links import link_vectors
from topicwire.domain.analysis import (
    LINK_THRESHOLD,
    AnalysisSummary,
    DocumentMixture,
    LinkWeighting,
    ScoredDocument,
    TopicWeight,
)


class Analysis:
    """Made by `analyze` or `Analysis.from_bytes`. An id that is not in the analysis raises `KeyError`."""

    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self._vectors: dict[LinkWeighting, csr_array] = {}

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Raises `ValueError` for damaged data or a newer format."""
        return cls(load_findings(data))

    def to_bytes(self) -> bytes:
        return save_findings(self._findings)

    @property
    def summary(self) -> AnalysisSummary:
        return self._findings.summary

    def mixtures(self, start: int = 0, limit: int | None = None, *, top: int = 5) -> list[DocumentMixture]:
        """A page of the documents in the order that they were given, each with up to `top` topics (at most 20)."""
        if min(start, limit or 0, top) < 0:
            raise ValueError("start, limit and top cannot be negative")
        return [self._mixture(row, top) for row in range(self.summary.documents)[start:][:limit]]

    def mixture(self, document_id: str, *, top: int = 5) -> DocumentMixture:
        return self._mixture(self._rows[document_id], top)

    def links(
        self,
        document_id: str,
        limit: int = 20,
        *,
        threshold: float = LINK_THRESHOLD,
        weighting: LinkWeighting = "plain",
    ) -> list[ScoredDocument]:
        """The other documents on the same story, likeliest first: those whose similarity is over `threshold`."""
        scores = self.similarities(document_id, weighting=weighting)
        scores[self._rows[document_id]] = -np.inf
        return self._findings.catalogue.best(scores, max(limit, 0), threshold)

    def similarities(self, document_id: str, *, weighting: LinkWeighting = "plain") -> NDArray[np.float32]:
        """A document's cosine with every document, in the order of `mixtures`."""
        row = self._rows[document_id]
        if weighting not in self._vectors:
            self._vectors[weighting] = link_vectors(self._findings.counts, self._findings.log_probabilities, weighting)
        vectors = self._vectors[weighting]
        return np.asarray(vectors @ vectors[row : row + 1].toarray()[0])

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {document_id: row for row, document_id in enumerate(self._findings.catalogue.ids)}

    def _mixture(self, row: int, top: int) -> DocumentMixture:
        findings, catalogue = self._findings, self._findings.catalogue
        pairs = zip(findings.ranked[row, :top].tolist(), findings.weights[row, :top].tolist(), strict=True)
        topics = [TopicWeight(topic, rounded(weight)) for topic, weight in pairs if weight > 0]
        return DocumentMixture(catalogue.ids[row], catalogue.headlines[row], catalogue.published_at(row), topics)
