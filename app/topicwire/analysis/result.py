"""A finished analysis."""

from collections.abc import Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeVar, get_args
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from topicwire.analysis import tables
from topicwire.analysis.corpus import rounded
from topicwire.analysis.findings import Findings, load_findings, save_findings
from topicwire.analysis.inputs import Documents, documents_in
from topicwire.analysis.links import link_vectors
from topicwire.analysis.reader import count_known_words
from topicwire.domain.analysis import (
    LINK_THRESHOLD,
    AnalysisError,
    AnalysisSummary,
    DocumentMixture,
    LinkWeighting,
    ScoredDocument,
    TableName,
    TopicWeight,
)
from topicwire.frames import FrameLibrary, frame_of

T = TypeVar("T")

_UTC = ZoneInfo("UTC")


class Analysis:
    """Made by `analyze` or `Analysis.from_bytes`. An id that is not in the analysis raises `KeyError`.

    Release 0.1.0 saved no model. For such an analysis the matrices, and all that needs them, raise `AnalysisError`.
    """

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

    @property
    def vocabulary(self) -> list[str]:
        """The words, in the order of the columns of `topic_words`. The one that most documents use is first."""
        return list(_kept(self._findings.words))

    @property
    def document_ids(self) -> list[str]:
        """In the order of the rows of `document_topics`."""
        return list(self._findings.catalogue.ids)

    @cached_property
    def topic_words(self) -> NDArray[np.float64]:
        """Topics by words: the probability of each word in each topic. Each row sums to 1."""
        model = _kept(self._findings.model)
        return _as_distributions(model.by_word.T.toarray().astype(float) + model.beta)

    @cached_property
    def document_topics(self) -> NDArray[np.float64]:
        """Documents by topics. Each row sums to 1, and a document without a usable word has all topics equally."""
        return _as_distributions(_kept(self._findings.mixtures))

    def transform(self, documents: Documents, *, fields: Mapping[str, str] | None = None) -> NDArray[np.float64]:
        """As `document_topics`, for documents that the analysis has not seen. It takes what `analyze` does."""
        model = _kept(self._findings.model)
        _, counts = count_known_words(documents_in(documents, _UTC, fields), model.wording)
        return _as_distributions(model.mixtures(counts))

    def perplexity(self, documents: Documents, *, fields: Mapping[str, str] | None = None) -> float:
        """How badly the model predicts half of each new document's known words from the other half. Lower is better."""
        model = _kept(self._findings.model)
        _, counts = count_known_words(documents_in(documents, _UTC, fields), model.wording)
        return model.perplexity(counts)

    def to_frame(self, table: TableName, library: FrameLibrary = "pandas") -> Any:
        """One of the tables `topics`, `trends`, `documents` and `words`, as a DataFrame of this library."""
        return frame_of(self._table(table), library)

    def to_csv(self, folder: str | PathLike[str]) -> None:
        """Write the four tables into a folder, which is made if need be: `topics.csv` and so on."""
        columns = {path: self._table(name) for name, path in tables.table_paths(Path(folder)).items()}
        Path(folder).mkdir(parents=True, exist_ok=True)
        for path, table in columns.items():
            tables.write_csv(table, path)

    def to_pyldavis(self) -> dict[str, Any]:
        """The arguments of `pyLDAvis.prepare`. It numbers topics from 1, so its topic 1 is topic 0 here."""
        return {
            "topic_term_dists": self.topic_words,
            "doc_topic_dists": self.document_topics,
            "doc_lengths": self._uses(axis=1),
            "vocab": self.vocabulary,
            "term_frequency": self._uses(axis=0),
            "sort_topics": False,
        }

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

    def _uses(self, axis: int) -> NDArray[np.int64]:
        return np.asarray(self._findings.counts.astype(np.int64).sum(axis=axis))

    def _table(self, name: TableName) -> tables.Columns:
        match name:
            case "topics":
                return tables.topics_table(self.summary)
            case "trends":
                return tables.trends_table(self.summary)
            case "documents":
                return tables.documents_table(
                    self._findings.catalogue, self._findings.ranked[:, 0], self.document_topics
                )
            case "words":
                return tables.words_table(self.vocabulary, self._uses(axis=0), self.topic_words)
        raise ValueError(f"table: expected one of {', '.join(get_args(TableName))}, not {name!r}")

    def _mixture(self, row: int, top: int) -> DocumentMixture:
        findings, catalogue = self._findings, self._findings.catalogue
        pairs = zip(findings.ranked[row, :top].tolist(), findings.weights[row, :top].tolist(), strict=True)
        topics = [TopicWeight(topic, rounded(weight)) for topic, weight in pairs if weight > 0]
        return DocumentMixture(catalogue.ids[row], catalogue.headlines[row], catalogue.published_at(row), topics)


def _kept(part: T | None) -> T:
    if part is None:
        raise AnalysisError(
            "this analysis was saved by topicwire 0.1.0, which kept no vocabulary and no matrices:"
            " its summary, mixtures and links still work, but for this it must be run again"
        )
    return part


def _as_distributions(table: NDArray[np.floating]) -> NDArray[np.float64]:
    """Rows that sum to 1. A row of zeros is spread evenly."""
    rows = table.astype(float, order="C")
    rows[~rows.any(axis=1)] = 1
    rows /= rows.sum(axis=1, keepdims=True)
    return rows
