"""The documents of an analysis as a sparse table of word counts, and helpers for such tables."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from topicwire.domain.analysis import LeftOut, ScoredDocument

# A word in more documents than this is a fact about a stream, and stays in its analyses when they are erased.
RARE_UP_TO_DOCUMENTS = 10

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Catalogue:
    """What is shown of each document. `times` are in seconds, and NaN for the undated."""

    ids: list[str]
    headlines: list[str]
    times: NDArray[np.float64]

    def published_at(self, row: int) -> datetime | None:
        return None if np.isnan(self.times[row]) else moment_of(self.times[row])

    def best(self, scores: NDArray[np.floating], limit: int, above: float = 0.0) -> list[ScoredDocument]:
        """The documents that score highest. If two are equal, the one that was read first comes first."""
        rows = np.flatnonzero(scores > above)
        if len(rows) > limit > 0:
            rows = rows[scores[rows] >= np.partition(scores[rows], -limit)[-limit]]
        return [
            ScoredDocument(self.ids[row], self.headlines[row], self.published_at(row), rounded(min(scores[row], 1)))
            for row in rows[np.argsort(-scores[rows], kind="stable")[:limit]]
        ]


@dataclass(frozen=True)
class Wording:
    """How texts became terms, so that new documents can be read in the same way. It holds hashes, and no words."""

    # Each term's key. A key of 0 matches no word.
    keys: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    # The hashes of the sentences that are boilerplate.
    boilerplate: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    # The option, and the language of a text that is too short to tell.
    language: str = "auto"
    usual_language: str = "en"
    has_phrases: bool = False
    is_tokenised: bool = False


@dataclass(frozen=True)
class Corpus:
    """`counts` has a row for each document and a column for each of `words`, the most frequent first."""

    catalogue: Catalogue
    words: list[str]
    counts: csr_array
    wording: Wording = field(default_factory=Wording)
    # For each document, the row of the one that it is a copy of, or else its own. None if there are no copies.
    originals: NDArray[np.int64] | None = None
    # From 0 to 1 for each term: how much it tells a reader, whatever the topic.
    telling: NDArray[np.float32] | float = 1.0
    left_out: LeftOut = field(default_factory=LeftOut)
    # As `counts`, for the rare terms, and only where a document spells one as `words` does.
    rare_uses: csr_array = field(default_factory=lambda: csr_array((0, 0)))

    def part(self, rows: NDArray[np.int64]) -> "Corpus":
        """Some of the documents, with the same terms."""
        whole = self.catalogue
        ids, headlines = ([values[row] for row in rows] for values in (whole.ids, whole.headlines))
        return Corpus(Catalogue(ids, headlines, whole.times[rows]), self.words, self.counts[rows])

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return np.asarray(self.counts @ np.ones(len(self.words), np.int32), np.int64)

    @cached_property
    def tokens(self) -> int:
        return int(self.lengths.sum())

    @cached_property
    def documents_with_words(self) -> int:
        return int(np.count_nonzero(self.lengths))


def document_frequencies(counts: csr_array) -> NDArray[np.int64]:
    return np.bincount(counts.indices, minlength=counts.shape[1])


def by_entry(values: NDArray[np.generic], matrix: csr_array) -> NDArray[np.float32]:
    """Repeat each row's value once for each entry of that row, so that it lines up with `matrix.data`."""
    return np.repeat(values.astype(np.float32), np.diff(matrix.indptr))


def with_values(matrix: csr_array, values: NDArray[np.generic]) -> csr_array:
    """A table with entries in the same places as `matrix`, but with other values."""
    return csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def unit_rows(matrix: csr_array) -> csr_array:
    norms = np.sqrt(with_values(matrix, matrix.data**2) @ np.ones(matrix.shape[1], np.float32))
    return with_values(matrix, matrix.data / by_entry(np.where(norms > 0, norms, 1), matrix))


def moment_of(seconds: float) -> datetime:
    return _EPOCH + timedelta(seconds=float(seconds))


def rounded(value: float | np.floating) -> float:
    """Rounded to six significant digits, which is all that single precision holds."""
    return float(f"{value:.6g}")
