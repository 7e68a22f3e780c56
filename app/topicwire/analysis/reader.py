"""Reads documents into a corpus, one at a time, without keeping their text."""

import math
from array import array
from collections import Counter
from collections.abc import Iterable, Sized

import numpy as np
from scipy.sparse import csr_array

from topicwire.analysis.corpus import Catalogue, Corpus, document_frequencies
from topicwire.analysis.memory import MemoryLimit
from topicwire.analysis.progress import SILENT, Progress
from topicwire.analysis.vocabulary import Vocabulary
from topicwire.domain.analysis import AnalysisError, AnalysisOptions
from topicwire.domain.document import Document

# From this many documents on, a word that only one of them uses is left out: it links nothing.
_PRUNED_FROM = 100
# The years 2 to 9997. Dates end at the years 1 and 9999, and a trend needs room for one more bin on each side.
_VALID_TIMES = (-62_104_060_800, 253_339_228_800)
_UNDATED = "undated documents left out, since a period was given"
_REPEATED = "repeats of an id skipped"
_WORDLESS = "documents with no usable word, and so no topic"


def read_corpus(
    documents: Iterable[Document],
    options: AnalysisOptions,
    progress: Progress = SILENT,
    memory_limit: int | None = None,
) -> tuple[Corpus, list[str]]:
    """The documents of the period, and warnings about those that could not be used."""
    reader = _Reader(options, MemoryLimit(options, memory_limit))
    expected = len(documents) if isinstance(documents, Sized) else 0
    for seen, document in enumerate(documents):
        progress.report(seen / expected if expected else seen / (seen + 10_000))
        reader.add(document)
    corpus = reader.finish(progress.at(1))
    return corpus, [f"{what}: {count:,}" for what, count in reader.warnings.items() if count]


class _Reader:
    def __init__(self, options: AnalysisOptions, limit: MemoryLimit) -> None:
        self.warnings: Counter[str] = Counter()
        self._options, self._limit = options, limit
        self._since = options.seconds_of(options.since) if options.since else -math.inf
        self._until = options.seconds_of(options.until) if options.until else math.inf
        self._vocabulary = Vocabulary(options.language)
        self._headlines: dict[str, str] = {}
        self._times, self._starts, self._terms, self._counts = array("d"), array("i", [0]), array("i"), array("H")
        self._tokens = 0

    def add(self, document: Document) -> None:
        time = self._time_of(document)
        if math.isnan(time) and (self._options.since or self._options.until):
            self.warnings[_UNDATED] += 1
        elif document.id in self._headlines:
            self.warnings[_REPEATED] += 1
        elif math.isnan(time) or self._since <= time < self._until:
            self._count(document, time)

    def finish(self, progress: Progress) -> Corpus:
        self._require_words()
        shape = (len(self._times), len(self._vocabulary))
        counts = csr_array(tuple(map(np.asarray, (self._counts, self._terms, self._starts))), shape=shape)
        kept, written = _kept_terms(counts), self._vocabulary.written()
        progress.report()
        catalogue = Catalogue(list(self._headlines), list(self._headlines.values()), np.asarray(self._times))
        corpus = Corpus(catalogue, [written[term] for term in kept], counts[:, kept])
        self.warnings[_WORDLESS] = shape[0] - corpus.documents_with_words
        return corpus

    def _time_of(self, document: Document) -> float:
        time = self._options.seconds_of(document.published_at) if document.published_at else math.nan
        # Some exporters write the year 1 or 9999 for "unknown".
        return time if _VALID_TIMES[0] <= time < _VALID_TIMES[1] else math.nan

    def _count(self, document: Document, time: float) -> None:
        self._headlines[document.id], tokens = self._vocabulary.read(document)
        terms, counts = np.unique(tokens, return_counts=True)
        self._terms.frombytes(terms.tobytes())
        self._counts.frombytes(counts.astype(np.uint16).tobytes())
        self._starts.append(len(self._terms))
        self._times.append(time)
        self._tokens += len(tokens)
        self._limit.check(len(self._times), self._tokens, len(self._vocabulary))

    def _require_words(self) -> None:
        if not self._times:
            period = " in the period" if self._options.since or self._options.until else ""
            undated = f"; {_UNDATED}: {self.warnings[_UNDATED]:,}" if self.warnings[_UNDATED] else ""
            raise AnalysisError(f"there are no documents{period}{undated}")
        if not self._tokens:
            raise AnalysisError("no document has a usable word: function words and numbers do not count")


def _kept_terms(counts: csr_array) -> list[int]:
    """The terms to keep, starting with the one that most documents use."""
    frequencies = document_frequencies(counts)
    least = 2 if counts.shape[0] >= _PRUNED_FROM and frequencies.max() > 1 else 1
    kept: list[int] = np.argsort(-frequencies, kind="stable")[: np.count_nonzero(frequencies >= least)].tolist()
    return kept
